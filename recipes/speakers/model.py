"""The two networks in the shipped file. Both map (examples, frames, bands) in dB to steps."""

import torch
from torch import nn

from recipes.network.spectra import BANDS, FRAMES_PER_STEP

DIMENSIONS, FEATURES = 96, 512
LEVEL_STEPS = 9  # the level is the strongest band within this many steps
DEPTH_DB = 70  # below that level, all is alike


def relative_level(log_mel: torch.Tensor) -> torch.Tensor:
    """Return a one-channel image of the levels below the strongest nearby, from -2 to 2."""
    examples = log_mel.shape[0]
    steps = log_mel.reshape(examples, -1, FRAMES_PER_STEP * BANDS)
    level = torch.max_pool1d(steps.amax(2)[:, None], LEVEL_STEPS, 1, LEVEL_STEPS // 2)
    relative = (steps - level.transpose(1, 2)).clamp(min=-DEPTH_DB) * (4 / DEPTH_DB) + 2
    return relative.view(examples, 1, -1, BANDS)


class Convolution(nn.Module):
    """A layer over (frames, bands) that shrinks each by its stride, normalised and rectified."""

    def __init__(
        self, inputs: int, outputs: int, size: tuple[int, int], stride: tuple[int, int]
    ) -> None:
        super().__init__()
        self.shape, self.stride = (outputs, *size, inputs), stride
        self.padding = [(each - step + 1) // 2 for each, step in zip(size, stride, strict=True)]
        self.weight = nn.Linear(size[0] * size[1] * inputs, outputs).weight  # Muon needs a matrix
        self.norm = nn.BatchNorm2d(outputs)

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        kernel = self.weight.view(self.shape).permute(0, 3, 1, 2)
        return self.norm(torch.conv2d(x, kernel, None, self.stride, self.padding)).relu_()


class Layer(nn.Sequential):
    """A matrix product on the last axis, normalised and rectified."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__(
            nn.Linear(inputs, outputs, bias=False), nn.BatchNorm1d(outputs), nn.ReLU(True)
        )

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        return super().forward(x.flatten(0, 1)).view(x.shape[0], -1, self[0].out_features)


class Block(nn.Module):
    """A residual layer that first mixes each channel with itself `reach` steps away."""

    def __init__(self, width: int, reach: int = 1) -> None:
        super().__init__()
        self.reach = reach
        self.taps = nn.Parameter(torch.randn(2, width) * 0.3)
        self.layer = Layer(width, width)

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        padded = torch.cat([x[:, : self.reach], x, x[:, -self.reach :]], 1)
        before, after = padded[:, : -2 * self.reach], padded[:, 2 * self.reach :]
        taps = self.taps.to(x.dtype)
        return x + self.layer(x + before * taps[0] + after * taps[1])


class Embedder(nn.Module):
    """Gives DIMENSIONS values a step. A stretch of speech is embedded as the sum of its steps."""

    def __init__(self) -> None:
        super().__init__()
        self.convolutions = nn.Sequential(
            Convolution(1, 32, (3, 8), (1, 4)),
            Convolution(32, 64, (FRAMES_PER_STEP, 3), (FRAMES_PER_STEP, 2)),
            Convolution(64, 64, (1, 3), (1, 1)),
        )
        self.steps = nn.Sequential(Layer(FEATURES, 192), Block(192), Block(192), Block(192))
        self.last = Layer(192, 512)
        self.embedding = nn.Linear(512, DIMENSIONS)
        self.attention = nn.Linear(192, 1)

    def features(self, log_mel: torch.Tensor) -> torch.Tensor:
        """Return the convolutions' FEATURES values a step. They still show the vocal effort."""
        return self.convolutions(relative_level(log_mel)).permute(0, 2, 3, 1).flatten(2)

    def unweighted(self, features: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        """Return each step's embedding, and its weight from 0 to 1."""
        x = self.steps(features)
        return self.embedding(self.last(x)), torch.sigmoid(self.attention(x))

    def pooled(self, log_mel: torch.Tensor) -> torch.Tensor:
        """Return one embedding for each example: the weighted mean of its steps."""
        embeddings, weights = (each.float() for each in self.unweighted(self.features(log_mel)))
        return (embeddings * weights).sum(1) / (weights.sum(1) + 1e-6)


class SpeechDetector(nn.Module):
    """Gives the log odds that a step is speech."""

    def __init__(self) -> None:
        super().__init__()
        self.convolutions = nn.Sequential(
            Convolution(1, 16, (3, 8), (1, 4)),
            Convolution(16, 32, (FRAMES_PER_STEP, 2), (FRAMES_PER_STEP, 2)),
        )
        self.steps = nn.Sequential(Layer(256, 64), *(Block(64, reach) for reach in (1, 2, 4, 8)))
        self.odds = nn.Linear(64, 1)

    def forward(self, log_mel: torch.Tensor) -> torch.Tensor:
        x = self.convolutions(relative_level(log_mel)).permute(0, 2, 3, 1).flatten(2)
        return self.odds(self.steps(x))


class VoiceNetwork(nn.Module):
    """What is shipped. Its columns are the chance of speech, the effort, and the embedding."""

    def __init__(self, detector: SpeechDetector, embedder: Embedder, effort: nn.Linear) -> None:
        super().__init__()
        self.detector, self.embedder, self.effort = detector, embedder, effort

    def forward(self, log_mel: torch.Tensor) -> torch.Tensor:
        speech, features = torch.sigmoid(self.detector(log_mel)), self.embedder.features(log_mel)
        embeddings, weights = self.embedder.unweighted(features)
        return torch.cat([speech, self.effort(features), embeddings * weights], 2)
