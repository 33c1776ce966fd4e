"""How loud the speech is around each frame: the reference for what counts as silence.

Praat takes the recording's largest sample, so one click unvoices quiet speech everywhere. Here only
sound that is periodic, lasts, rises and falls as syllables do, and has other syllables of about its
level nearby can set the reference.
"""

import numpy as np

from peakfinder.core.series import sliding

# All set by hand. Ratios are of amplitudes, and counts reach to each side of a frame.
_SUSTAINED_FRAMES = 1  # a click is shorter
_MAX_FRAME_RISE = 1.4  # a vowel's peak over the frames beside it
_DIP_FRAMES = 40  # within which speech dips and a hum does not
_DIP_RATIO = 3.0
_NEARBY_FRAMES = 400  # of speech; pauses do not count, so their length cannot matter
_SHARED_RATIO = 3.0  # speech this close to the loudest shares its reference, as it does in Praat
_MIN_REFERENCE_RATIO = 0.05  # of the loudest; anything fainter is background
_SEGMENT_FRAMES = 25  # a segment's whole length, about a syllable
_NEARBY_SEGMENTS = 16  # of speech
_OUTLIER_RANK = 6  # a knock or a beep fills fewer segments
_OUTLIER_RATIO = 4.0  # the loudest syllable over the nearby segment of that rank, at most


def above_dips(amplitude: np.ndarray, reach: int = _DIP_FRAMES) -> np.ndarray:
    """Where the amplitude stands above a dip nearby, other than digital silence."""
    dip = sliding(np.minimum, np.where(amplitude > 0, amplitude, np.inf), reach)
    return amplitude > _DIP_RATIO * dip


def _outliers(level: np.ndarray) -> np.ndarray:
    """The frames in and beside a brief sound that is far louder than the speech around it."""
    segments = np.maximum.reduceat(level, np.arange(0, len(level), _SEGMENT_FRAMES))
    spoken = segments[segments > 0]
    around = np.lib.stride_tricks.sliding_window_view(
        np.pad(spoken, _NEARBY_SEGMENTS), 2 * _NEARBY_SEGMENTS + 1
    )
    ranked = np.sort(around)[:, -min(_OUTLIER_RANK, len(spoken) // 4 + 1)]
    outlier = segments > 0
    outlier[segments > 0] = spoken > _OUTLIER_RATIO * ranked
    return sliding(np.maximum, outlier, 1).repeat(_SEGMENT_FRAMES)[: len(level)]


def speech_reference(amplitude: np.ndarray, periodic: np.ndarray) -> np.ndarray:
    """For each frame, the amplitude of loud speech around it."""
    sustained = sliding(np.minimum, amplitude * periodic, _SUSTAINED_FRAMES)
    sustained = np.minimum(amplitude, _MAX_FRAME_RISE * sustained)
    speech = (sustained > 0) & above_dips(amplitude)
    if not speech.any():
        return np.full_like(amplitude, sustained.max() or amplitude.max() or 1)
    if (usual := speech & ~_outliers(sustained * speech)).any():
        speech = usual
    loudest = sustained[speech].max()
    nearby = sliding(np.maximum, sustained[speech], _NEARBY_FRAMES)
    reference = np.clip(nearby * _SHARED_RATIO, loudest * _MIN_REFERENCE_RATIO, loudest)
    return reference[np.maximum(np.cumsum(speech, dtype=np.int32) - 1, 0)]
