"""The network that hears sounds, and in a smaller size arousal."""

from functools import partial

import torch
from torch import nn
from torch.nn import functional

from recipes.network.spectra import BANDS, FRAMES_PER_STEP

LEVEL_REACH_STEPS = 12
RANGE_DB = 60  # below the local peak; anything fainter is silence


def remove_level(log_mel: torch.Tensor) -> torch.Tensor:
    """Express dB relative to the loudest band nearby, scaled to about -1 to 1."""
    loudest = functional.max_pool1d(log_mel.amax(2)[:, None], FRAMES_PER_STEP)
    peak = functional.max_pool1d(loudest, 2 * LEVEL_REACH_STEPS + 1, 1, LEVEL_REACH_STEPS)
    peak = functional.avg_pool1d(peak, 5, 1, 2, count_include_pad=False)
    peak = functional.interpolate(peak, scale_factor=float(FRAMES_PER_STEP)).transpose(1, 2)
    return (log_mel - (peak - RANGE_DB / 2)).clamp(min=-RANGE_DB / 2) * (2 / RANGE_DB)


def _layer(convolution: nn.Conv2d) -> nn.Sequential:
    return nn.Sequential(convolution, nn.BatchNorm2d(convolution.out_channels), nn.ReLU(True))


class StepNetwork(nn.Module):
    """Map (examples, frames, bands) in dB to logits of shape (examples, steps, outputs).

    Three layers convolve over time and frequency; then residual layers widen the view in time.
    """

    def __init__(self, outputs: int, channels: int, width: int, dilations: tuple[int, ...]) -> None:
        super().__init__()
        conv, step = partial(nn.Conv2d, bias=False), FRAMES_PER_STEP
        self.spectral = nn.Sequential(
            _layer(conv(1, 16, (3, 5), stride=(1, 2), padding=(1, 2))),
            _layer(conv(16, channels, (step, 3), stride=(step, 2), padding=(0, 1))),
            _layer(conv(channels, channels, 3, stride=(1, 2), padding=1)),
        )
        self.merge = _layer(conv(channels * BANDS // 8, width, 1))
        self.temporal = nn.ModuleList(
            _layer(conv(width, width, (1, 3), padding=(0, d), dilation=(1, d))) for d in dilations
        )
        self.head = nn.Sequential(nn.Dropout(0.1), nn.Conv2d(width, outputs, 1))

    def forward(self, log_mel: torch.Tensor) -> torch.Tensor:
        image = remove_level(log_mel)[..., None].permute(0, 3, 1, 2)
        features = self.spectral(image).permute(0, 2, 3, 1).flatten(2)
        # Rows of height 1, with the channels last in memory, train twice as fast as other layouts.
        hidden = self.merge(features[:, None].permute(0, 3, 1, 2))
        for layer in self.temporal:
            hidden = hidden + layer(hidden)
        return self.head(hidden)[:, :, 0].transpose(1, 2)
