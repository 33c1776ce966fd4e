"""Contours summed up in ticks of 100 ms, the time scale of a syllable and of the cepstra."""

from dataclasses import dataclass

import numpy as np

from peakfinder.core import FRAMES_PER_CEPSTRUM, Contours

_JUMP = 2.0  # semitones from one frame to the next: a tracking error or a new note, not a glide
_HELD = 0.04  # semitones from one frame to the next: steadier than a speaking voice


@dataclass(frozen=True, eq=False)
class Ticks:
    """One track, a value per tick. All are 0 where there is nothing to measure."""

    voiced: np.ndarray  # the share of the tick with a pitch that runs on from the frame before
    semitones: np.ndarray  # the mean of that pitch, above 100 Hz
    voiced_db: np.ndarray  # the mean intensity of those frames
    voicing: np.ndarray  # their mean strength of voicing
    glide: np.ndarray  # their mean movement, in semitones a frame
    roughness: np.ndarray  # how much that movement itself changes from frame to frame
    held: np.ndarray  # the share of the tick in which the pitch stands still
    jumps: np.ndarray  # how often the pitch leaps, starts or stops
    rise_db: np.ndarray  # all the rises of the intensity, added up
    rising: np.ndarray  # the share of the tick in which the intensity rises
    nuclei: np.ndarray
    cepstra: np.ndarray | None

    def __len__(self) -> int:
        return len(self.voiced)


def ticks_of(contours: Contours, count: int) -> Ticks:
    """The first `count` ticks of a track."""
    size = count * FRAMES_PER_CEPSTRUM
    ones = np.ones(FRAMES_PER_CEPSTRUM, np.float32)

    def frames(values: np.ndarray, missing: float) -> np.ndarray:
        padded = np.full(size, missing, np.float32)
        padded[: len(values)] = values[:size]
        return padded

    def total(values: np.ndarray) -> np.ndarray:
        return np.einsum("ij,j", values.astype(np.float32, copy=False).reshape(count, -1), ones)

    pitch = frames(contours.pitch_hz, np.nan)
    sounds = pitch > 0
    pitch = 12 * np.log2(np.fmax(pitch, 1) / 100)  # no pitch is a leap away from any pitch
    slope = np.diff(pitch, prepend=pitch[:1])
    step = np.abs(slope)
    runs_on = (sounds & (step < _JUMP)).astype(np.float32)
    voiced = total(runs_on)

    def voiced_mean(values: np.ndarray) -> np.ndarray:
        return total(values * runs_on) / np.maximum(voiced, 1)

    level = frames(contours.intensity_db, np.nan)
    rise = np.fmax(np.diff(level, prepend=level[:1]), 0)
    level[np.isnan(level)] = 0
    cepstra = contours.cepstra
    if cepstra is not None:
        short = count - len(cepstra)
        cepstra = np.pad(cepstra, [(0, short), (0, 0)]) if short > 0 else cepstra[:count]
    return Ticks(
        voiced=voiced / FRAMES_PER_CEPSTRUM,
        semitones=voiced_mean(pitch),
        voiced_db=voiced_mean(level),
        voicing=voiced_mean(frames(contours.voicing, 0)),
        glide=voiced_mean(step),
        roughness=voiced_mean(np.minimum(np.abs(np.diff(slope, prepend=slope[:1])), 1)),
        held=total(runs_on / (1 + np.square(step / _HELD))) / FRAMES_PER_CEPSTRUM,
        jumps=total(step >= _JUMP),
        rise_db=total(np.minimum(rise, 3)),
        rising=total(np.minimum(rise * 4, 1)) / FRAMES_PER_CEPSTRUM,
        nuclei=total(frames(contours.nuclei, 0)),
        cepstra=cepstra,
    )
