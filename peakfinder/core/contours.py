"""Pitch, intensity and syllable nuclei over time: all that is kept of the audio."""

from dataclasses import dataclass
from math import log
from typing import Self

import numpy as np

from peakfinder.core.series import fitted_to
from peakfinder.core.timeline import FRAMES_PER_SECOND, FRAMES_PER_STEP, Seconds

# Between two frames. Set by hand: a larger change is a tracking error or a new note, not a glide.
PITCH_JUMP_SEMITONES = 2.0
_REFERENCE_HZ = 100  # as in Praat


def semitones(pitch_hz: np.ndarray) -> np.ndarray:
    """Pitch in semitones above 100 Hz."""
    return 12 * np.log2(pitch_hz / _REFERENCE_HZ)


def hertz(pitch_semitones: np.ndarray | float) -> np.ndarray:
    """The inverse of `semitones`."""
    return _REFERENCE_HZ * np.exp2(np.divide(pitch_semitones, 12))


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
    cepstra: np.ndarray | None = None  # mel cepstra, a row per step
    speaker: str = ""
    pitch_range_hz: tuple[float, float] | None = None  # the floor and ceiling that were searched
    phase: Seconds = 0.005  # how far into its 10 ms each frame's pitch was measured
    intensity_phase: Seconds = 0.005  # and its intensity; Praat's two analyses may differ by 5 ms
    speech: np.ndarray | None = None  # per step: the probability that this track's speaker talks

    def __len__(self) -> int:
        return len(self.pitch_hz)

    @property
    def times(self) -> np.ndarray:
        """When each frame's pitch was measured."""
        return np.arange(len(self)) / FRAMES_PER_SECOND + self.phase


@dataclass(frozen=True, eq=False)
class VoicedSteps:
    """A track's voiced frames, averaged over each step. All are 0 in a step that has none."""

    share: np.ndarray  # of the step's frames
    semitones: np.ndarray  # above 100 Hz
    level_db: np.ndarray

    @classmethod
    def of(cls, contours: Contours, count: int) -> Self:
        """The first `count` steps. A frame counts only if its pitch continues the one before."""
        pitch_hz = fitted_to(contours.pitch_hz, count * FRAMES_PER_STEP, np.nan)
        level_db = fitted_to(contours.intensity_db, len(pitch_hz), 0)
        level_db[np.isnan(level_db)] = 0
        pitch = semitones(np.fmax(pitch_hz, 1))  # an unvoiced frame is a jump away from any pitch
        continues = np.abs(np.diff(pitch, prepend=pitch[:1])) < PITCH_JUMP_SEMITONES
        counted = ((pitch_hz > 0) & continues).astype(np.float32).reshape(count, -1)
        frames = np.einsum("ij->i", counted)

        def mean(values: np.ndarray) -> np.ndarray:
            return np.einsum("ij,ij->i", values.reshape(count, -1), counted) / np.maximum(frames, 1)

        return cls(frames / FRAMES_PER_STEP, mean(pitch), mean(level_db))
