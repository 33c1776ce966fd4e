"""Sounds as evidence of a peak. Laughter and applause count for the words just before them.

All constants are set by hand.
"""

from dataclasses import dataclass

import numpy as np

from peakfinder.core import Analysis, Seconds, Sound
from peakfinder.core.series import numbered
from peakfinder.core.sounds import merged_sounds

_RESPONSES = ("laughter", "applause")
_RESPONSE_DELAY: Seconds = 2.5  # from the middle of a sentence to the laughter or applause after it
_LONGEST: Seconds = 10.0  # a longer sound counts no more
_SHORTEST_MARK: Seconds = 1.5  # a transcript's mark rarely has a length of its own
_RESUMES_WITHIN: Seconds = 20.0  # of its end, or an applause only welcomes or thanks a speaker
_LEAST_TALK: Seconds = 5.0  # on either side of such an applause
_WELCOME_WEIGHT = 0.1  # of an applause that only welcomes or thanks


@dataclass(frozen=True, eq=False)
class Reactions:
    """A row per sound, in order of `time`."""

    time: np.ndarray  # the time at which it counts
    kind: np.ndarray
    seconds: np.ndarray  # what it counts for: its length, times the confidence in it
    start: np.ndarray
    end: np.ndarray


def measure_reactions(analysis: Analysis) -> Reactions | None:
    """The sounds that say something of the speech, or None if there are none."""
    rows = sorted(
        (_time(each), each.kind, _seconds(each, analysis), each.start, each.end)
        for each in merged_sounds(analysis.sounds)
        if each.kind not in ("music", "cough")
    )
    return Reactions(*map(np.array, zip(*rows, strict=True))) if rows else None


def _time(sound: Sound) -> Seconds:
    return (
        max(sound.start - _RESPONSE_DELAY, 0)
        if sound.kind in _RESPONSES
        else (sound.start + sound.end) / 2
    )


def _seconds(sound: Sound, analysis: Analysis) -> Seconds:
    length = sound.end - sound.start
    length = max(length, _SHORTEST_MARK) if sound.confidence == 1 else length
    welcomes = sound.kind == "applause" and not _interrupts_a_speaker(sound, analysis)
    return min(length, _LONGEST) * sound.confidence * (_WELCOME_WEIGHT if welcomes else 1)


def _interrupts_a_speaker(sound: Sound, analysis: Analysis) -> bool:
    """Whether whoever talks most before the sound also does so after it."""
    talk = analysis.turns if analysis.contours and len(analysis.turns) else analysis.words
    if not talk:
        return False

    def main_speaker(first: Seconds, last: Seconds) -> str | None:
        seconds = np.minimum(talk.end, last) - np.maximum(talk.start, first)
        rows = np.flatnonzero(seconds > 0)
        if seconds[rows].sum() < _LEAST_TALK:
            return None
        names, numbers = numbered(talk.speaker[rows])
        return names[np.bincount(numbers, seconds[rows]).argmax()]

    before = main_speaker(sound.start - _RESUMES_WITHIN, sound.start)
    return before is not None and before == main_speaker(sound.end, sound.end + _RESUMES_WITHIN)
