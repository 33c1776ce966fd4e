"""Syllable nuclei after de Jong and Wempe (2009): voiced peaks of intensity between dips."""

import numpy as np

from peakfinder.analysis.prosody.levels import speech_reference
from peakfinder.core import energy

_SILENCE_DB = 25.0  # below loud speech; their script's default
_DIP_DB = 2.0  # after a peak; theirs too
# They measure intensity at a minimum pitch of 50 Hz. This Gaussian, in frames, widens ours to that.
_SMOOTHING = np.exp(-0.5 * (np.arange(-4, 5) / 1.23) ** 2, dtype=np.float32)
_SMOOTHING /= _SMOOTHING.sum()


def syllable_nuclei(pitch_hz: np.ndarray, intensity_db: np.ndarray) -> np.ndarray:
    """True in each frame that is a nucleus."""
    voiced = ~np.isnan(pitch_hz)
    power = np.fmax(energy(intensity_db), 0)
    smooth = np.convolve(np.pad(power, len(_SMOOTHING) // 2), _SMOOTHING, "valid")
    # Smoothing would spread a click into the voiced frames beside it, and make it loud speech.
    loud = np.square(speech_reference(np.sqrt(power), voiced))
    audible = smooth > loud * 10 ** (-_SILENCE_DB / 10)
    tops = (smooth[1:-1] > smooth[:-2]) & (smooth[1:-1] >= smooth[2:])
    peaks = np.flatnonzero(tops & audible[1:-1]) + 1
    nuclei = np.zeros(len(smooth), bool)
    if len(peaks):
        dips = np.minimum.reduceat(smooth, peaks)  # from each peak to the next
        nuclei[peaks] = voiced[peaks] & (smooth[peaks] > dips * 10 ** (_DIP_DB / 10))
    return nuclei
