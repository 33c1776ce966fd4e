"""Pitch, intensity and syllable nuclei over time: all that is kept of the audio."""

from dataclasses import dataclass
from math import log
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    pass
from peakfinder.core.timeline import FRAMES_PER_SECOND, Seconds


def energy(level_db: np.ndarray) -> np.ndarray:
    """Levels as energies, which add and average."""
    return np.exp(level_db * (log(10) / 10))


def decibels(energies: np.ndarray) -> np.ndarray:
    """Energies as levels; NaN where there is none."""
    return 10 * np.log10(np.where(energies > 0, energies, np.nan))


@dataclass(frozen=True, eq=False)
class Contours:
    """The voice on one track, or of one speaker, in frames of 10 ms from the recording's start."""

    pitch_hz: np.ndarray  # NaN where unvoiced
    voicing: np.ndarray  # the pitch's autocorrelation, 0 to 1; 0 where unvoiced
    intensity_db: np.ndarray  # NaN in digital silence, and where this speaker does not talk
    nuclei: np.ndarray  # True at a syllable nucleus
    cepstra: np.ndarray | None = None  # mel cepstra, a row per FRAMES_PER_CEPSTRUM frames
    speaker: str = ""
    pitch_range_hz: tuple[float, float] | None = None  # the floor and ceiling that were searched
    phase: Seconds = 0.005  # how far into its 10 ms each frame's pitch was measured
    intensity_phase: Seconds = 0.005  # and its intensity; Praat's two analyses may differ by 5 ms

    def __len__(self) -> int:
        return len(self.pitch_hz)

    @property
    def times(self) -> np.ndarray:
        """When each frame's pitch was measured."""
        return np.arange(len(self)) / FRAMES_PER_SECOND + self.phase
