"""Mel cepstra, from the autocorrelations that the pitch search already has."""

import numpy as np

from peakfinder.analysis.spectrogram import mel_band_edges, triangular_bands

_BANDS = 24
_LOWEST_HZ, _HIGHEST_HZ = 60.0, 3800.0  # what a telephone recording has too
_MIN_BAND_SHARE = 1e-7  # of the frame's total; float32 correlations resolve no more


def band_matrix(rate: float, lags: int) -> np.ndarray:
    """The weights, (bands, lags), that turn an autocorrelation into energies in mel bands.

    This is Blackman and Tukey's estimate. Parzen's lag window keeps it from going negative.
    """
    hertz = np.arange(0, _HIGHEST_HZ, 10.0)
    triangles = triangular_bands(mel_band_edges(_LOWEST_HZ, _HIGHEST_HZ, _BANDS), hertz)
    x = np.arange(lags) / lags
    parzen = np.where(x < 0.5, 1 - 6 * x**2 * (1 - x), 2 * (1 - x) ** 3)
    parzen[1:] *= 2  # the negative lags
    cosines = np.cos(2 * np.pi / rate * np.outer(hertz, np.arange(lags)))
    return np.einsum("bf,fl->bl", triangles, cosines) * parzen * (2 * hertz[1] / rate)


def cepstra(bands: np.ndarray) -> np.ndarray:
    """The orthonormal DCT-II of the bands' levels in dB. Digital silence reads -100 dB."""
    floor = np.maximum(bands.sum(axis=1, keepdims=True) * _MIN_BAND_SHARE, 1e-10)
    basis = np.cos(np.pi / _BANDS * np.outer(np.arange(_BANDS), np.arange(_BANDS) + 0.5))
    basis /= np.linalg.norm(basis, axis=1, keepdims=True)
    return np.log10(np.maximum(bands, floor)) @ (10 * basis.T).astype(np.float32)
