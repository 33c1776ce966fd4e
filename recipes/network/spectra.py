"""The networks' input in torch: 50 frames a second of 64 mel bands, in dB of full scale."""

from functools import cache

import numpy as np
import torch

from recipes.network.corpora import RATE_HZ

FRAME_RATE_HZ = 50
FRAMES_PER_STEP = 5
WINDOW_SAMPLES = 512
HOP_SAMPLES = RATE_HZ // FRAME_RATE_HZ
BANDS = 64
POWER_FLOOR = 1e-12
BIN_HZ = np.fft.rfftfreq(WINDOW_SAMPLES, 1 / RATE_HZ)
BAND_EDGES_HZ = np.geomspace(700 + 50, 700 + 7000, BANDS + 2) - 700  # even in HTK mels
BAND_HZ = BAND_EDGES_HZ[1:-1]


@cache
def mel_filters() -> torch.Tensor:
    """Return the triangular bands, of shape (bins, bands)."""
    corners = np.lib.stride_tricks.sliding_window_view(BAND_EDGES_HZ, 3)
    bands = [np.interp(BIN_HZ, edges, [0, 1, 0]) for edges in corners]
    return torch.tensor(np.stack(bands, axis=1), dtype=torch.float32)


def power_spectrum(samples: torch.Tensor | np.ndarray) -> torch.Tensor:
    """Turn (..., samples) at 16 kHz into power of shape (..., frames, bins)."""
    margin = (WINDOW_SAMPLES - HOP_SAMPLES) // 2
    padded = torch.nn.functional.pad(torch.as_tensor(samples), (margin, margin))
    window = torch.hann_window(WINDOW_SAMPLES)
    spectrum = torch.fft.rfft(padded.unfold(-1, WINDOW_SAMPLES, HOP_SAMPLES) * window)
    scale = 2 / (WINDOW_SAMPLES * window.square().sum())
    return (spectrum.real.square() + spectrum.imag.square()) * scale


def mel_power(samples: torch.Tensor | np.ndarray) -> torch.Tensor:
    """Turn (..., samples) at 16 kHz into power of shape (..., frames, bands)."""
    return power_spectrum(samples) @ mel_filters()


def to_decibels(power: torch.Tensor) -> torch.Tensor:
    return torch.log(power + POWER_FLOOR) * (10 / np.log(10))


def to_power(decibels: torch.Tensor) -> torch.Tensor:
    return torch.exp(decibels * (np.log(10) / 10))


def log_mel(samples: torch.Tensor | np.ndarray) -> torch.Tensor:
    """Turn (..., samples) at 16 kHz into the networks' input, (..., frames, bands)."""
    return to_decibels(mel_power(samples))
