"""Sounds other than speech."""

from typing import NamedTuple

from peakfinder.core.timeline import Seconds

SOUND_KINDS = ("laughter", "crying", "scream", "applause", "cough", "music")


class Sound(NamedTuple):
    """One event, heard in the audio or marked in a transcript."""

    start: Seconds
    end: Seconds
    kind: str  # one of SOUND_KINDS
    confidence: float = 1.0  # 0 to 1; a transcript's marks have 1
