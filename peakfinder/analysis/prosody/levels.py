"""How loud the speech is around each frame: the reference for what counts as silence.

Praat takes the recording's largest sample, so one click unvoices quiet speech everywhere. Here only
sound that is periodic, lasts, rises and falls as syllables do, and has other syllables of about its
level nearby can set the reference.
"""

import numpy as np

from peakfinder.core.series import sliding

_SUSTAINED = 1  # frames to each side; a click is over sooner
_SWELL = 1.4  # how far a vowel's peak may stand above the frames beside it
_SYLLABLE = 40  # frames to each side, within which speech dips and a hum does not
_DIP = 3.0  # as a ratio of amplitudes
_NEARBY = 400  # frames of speech to each side; pauses do not count, so their length cannot matter
_LEEWAY = 3.0  # speech within this ratio of the loudest shares its reference, as it does in Praat
_LOWEST = 0.05  # of the loudest; anything fainter is background
_CELL = 25  # frames, about a syllable
_AROUND = 16  # cells of speech to each side
_COMPANY = 6  # cells; a knock or a beep fills fewer
_LONE = 4.0  # how far the loudest syllable stands above that many others, at most


def rises(amplitude: np.ndarray, reach: int = _SYLLABLE) -> np.ndarray:
    """Where the amplitude stands above a dip nearby, other than digital silence."""
    return amplitude > _DIP * sliding(np.minimum, np.where(amplitude > 0, amplitude, np.inf), reach)


def _lone(level: np.ndarray) -> np.ndarray:
    """The frames in and beside a brief sound that towers over the speech around it."""
    cells = np.maximum.reduceat(level, np.arange(0, len(level), _CELL))
    spoken = cells[cells > 0]
    around = np.lib.stride_tricks.sliding_window_view(np.pad(spoken, _AROUND), 2 * _AROUND + 1)
    company = np.sort(around)[:, -min(_COMPANY, len(spoken) // 4 + 1)]
    lone = cells > 0
    lone[cells > 0] = spoken > _LONE * company
    return sliding(np.maximum, lone, 1).repeat(_CELL)[: len(level)]


def speech_reference(amplitude: np.ndarray, periodic: np.ndarray) -> np.ndarray:
    """For each frame, the amplitude of loud speech around it."""
    sustained = sliding(np.minimum, amplitude * periodic, _SUSTAINED)
    sustained = np.minimum(amplitude, _SWELL * sustained)
    speech = (sustained > 0) & rises(amplitude)
    if not speech.any():
        return np.full_like(amplitude, sustained.max() or amplitude.max() or 1)
    if (usual := speech & ~_lone(sustained * speech)).any():
        speech = usual
    loudest = sustained[speech].max()
    nearby = sliding(np.maximum, sustained[speech], _NEARBY)
    reference = np.clip(nearby * _LEEWAY, loudest * _LOWEST, loudest)
    return reference[np.maximum(np.cumsum(speech, dtype=np.int32) - 1, 0)]
