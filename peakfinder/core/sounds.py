"""Sounds other than speech."""

from collections.abc import Iterable
from typing import NamedTuple

from peakfinder.core.timeline import Seconds

SOUND_KINDS = ("laughter", "crying", "scream", "applause", "cough", "music")


class Sound(NamedTuple):
    """One event, heard in the audio or marked in a transcript."""

    start: Seconds
    end: Seconds
    kind: str  # one of SOUND_KINDS
    confidence: float = 1.0  # 0 to 1; a transcript's marks have 1


def merged_sounds(sounds: Iterable[Sound]) -> list[Sound]:
    """In order of their start, with the sounds of one kind that touch or overlap joined."""
    joined: list[Sound] = []
    for each in sorted(sounds, key=lambda sound: (sound.kind, sound.start)):
        if joined and joined[-1].kind == each.kind and each.start <= joined[-1].end:
            last = joined.pop()
            confidence = max(last.confidence, each.confidence)
            each = Sound(last.start, max(last.end, each.end), each.kind, confidence)
        joined.append(each)
    return sorted(joined)
