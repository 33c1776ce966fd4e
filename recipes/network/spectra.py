"""The networks' input in torch, as peakfinder/analysis/spectrogram.py defines it."""

import numpy as np
import torch

from peakfinder.analysis import network, spectrogram

FRAME_RATE_HZ = spectrogram.FRAME_RATE_HZ
FRAMES_PER_STEP = network.MEL_FRAMES_PER_STEP
WINDOW_SAMPLES = spectrogram.WINDOW_SAMPLES
HOP_SAMPLES = spectrogram.HOP_SAMPLES
BANDS = spectrogram.BANDS
POWER_FLOOR = spectrogram.POWER_FLOOR
BIN_HZ = spectrogram.BIN_HZ
BAND_EDGES_HZ = spectrogram.BAND_EDGES_HZ
BAND_HZ = BAND_EDGES_HZ[1:-1]


def mel_filters() -> torch.Tensor:
    """Return the triangular bands, of shape (bins, bands)."""
    return torch.from_numpy(spectrogram.mel_filters())


def power_spectrum(samples: torch.Tensor | np.ndarray) -> torch.Tensor:
    """Turn (..., samples) at 16 kHz into power of shape (..., frames, bins)."""
    margin = spectrogram.MARGIN_SAMPLES
    padded = torch.nn.functional.pad(torch.as_tensor(samples), (margin, margin))
    window = torch.from_numpy(spectrogram.WINDOW)
    spectrum = torch.fft.rfft(padded.unfold(-1, WINDOW_SAMPLES, HOP_SAMPLES) * window)
    return (spectrum.real.square() + spectrum.imag.square()) * spectrogram.POWER_SCALE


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
