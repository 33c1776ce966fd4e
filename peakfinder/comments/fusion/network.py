"""The multimodal transformer, MulT, of Tsai et al. (2019), at the sizes they give for MOSEI."""

from collections.abc import Sequence
from itertools import permutations
from math import sqrt

import torch
from torch import Tensor, nn

_KERNELS = (1, 3, 3)  # steps, of the temporal convolutions over text, audio and vision
_TEXT_DROPOUT = 0.3  # share of the text's features
_DROPOUT = 0.1  # share of units elsewhere


def _positions(unpadded: Tensor, width: int) -> Tensor:
    """Sinusoidal codes that count from each sequence's first unpadded step."""
    rates = 10_000 ** -(torch.arange(0, width, 2, device=unpadded.device) / width)
    angles = unpadded.cumsum(1).unsqueeze(-1) * rates
    return torch.cat([angles.sin(), angles.cos()], -1)


class _Block(nn.Module):
    """A target sequence attends to a source, or to itself where there is none."""

    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(width)
        self.attention = nn.MultiheadAttention(width, heads, batch_first=True)
        self.dropout = nn.Dropout(_DROPOUT)
        self.feed_forward = nn.Sequential(
            nn.LayerNorm(width),
            nn.Linear(width, 4 * width),
            nn.ReLU(),
            nn.Linear(4 * width, width),
        )

    def forward(self, target: Tensor, source: Tensor | None, unpadded: Tensor) -> Tensor:
        query = self.norm(target)
        keys = query if source is None else self.norm(source)
        attended, _ = self.attention(
            query, keys, keys, key_padding_mask=~unpadded, need_weights=False
        )
        target = target + self.dropout(attended)
        return target + self.dropout(self.feed_forward(target))


class _Transformer(nn.Module):
    """Every block reads the same low-level source, as in MulT's crossmodal transformers."""

    def __init__(self, width: int, heads: int, layers: int) -> None:
        super().__init__()
        self.blocks = nn.ModuleList(_Block(width, heads) for _ in range(layers))
        self.norm = nn.LayerNorm(width)

    def forward(self, target: Tensor, source: Tensor | None, unpadded: Tensor) -> Tensor:
        for block in self.blocks:
            target = block(target, source, unpadded)
        return self.norm(target)


class MulT(nn.Module):
    """Sentiment from unaligned text, audio and vision, and optionally a video's comments."""

    def __init__(
        self, features: Sequence[int], emotions: int, *, width: int, heads: int, layers: int
    ) -> None:
        super().__init__()
        self.width = width
        self.text_dropout = nn.Dropout(_TEXT_DROPOUT)
        self.convolutions = nn.ModuleList(
            nn.Conv1d(size, width, kernel, padding="same", bias=False)
            for size, kernel in zip((features[0] + emotions, *features[1:]), _KERNELS, strict=True)
        )
        self.pairs = list(permutations(range(3), 2))  # of modalities: the target and the source
        self.crossmodal = nn.ModuleList(_Transformer(width, heads, layers) for _ in self.pairs)
        self.self_attention = nn.ModuleList(
            _Transformer(2 * width, heads, layers) for _ in range(3)
        )
        self.residual = nn.Sequential(
            nn.Linear(6 * width, 6 * width),
            nn.ReLU(),
            nn.Dropout(_DROPOUT),
            nn.Linear(6 * width, 6 * width),
        )
        self.output = nn.Linear(6 * width, 1)

    def forward(self, sequences: Sequence[Tensor], emotions: Tensor) -> Tensor:
        """`sequences` are (segments, steps, features). Steps of zeros at either end are padding.

        `emotions` is (segments, dimensions), and has no columns for the model without comments.
        """
        unpadded = [sequence.any(-1) for sequence in sequences]
        for mask in unpadded:
            mask[:, -1] |= ~mask.any(1)  # an empty sequence keeps one step to attend to
        text = self.text_dropout(sequences[0])
        appended = emotions.unsqueeze(1).expand(-1, text.shape[1], -1)  # Ding et al., section 6.4
        inputs = (torch.cat([text, appended], -1), *sequences[1:])
        embedded = [
            sqrt(self.width) * convolve(each.mT).mT + _positions(mask, self.width)
            for convolve, each, mask in zip(self.convolutions, inputs, unpadded, strict=True)
        ]
        crossed = [
            transformer(embedded[target], embedded[source], unpadded[source])
            for (target, source), transformer in zip(self.pairs, self.crossmodal, strict=True)
        ]
        summaries = []
        for target, transformer in enumerate(self.self_attention):
            from_others = torch.cat(crossed[2 * target : 2 * target + 2], -1)
            states = transformer(from_others, None, unpadded[target])
            last = unpadded[target].cumsum(1).argmax(1)
            summaries.append(states[torch.arange(len(states)), last])
        summary = torch.cat(summaries, -1)
        return self.output(summary + self.residual(summary)).squeeze(-1)
