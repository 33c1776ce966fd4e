"""Pitch, intensity and syllable nuclei on a 10 ms grid, and who is speaking."""

from typing import TYPE_CHECKING

from peakfinder.core import Contours
from peakfinder.settings import Settings

if TYPE_CHECKING:
    from peakfinder.audio import Recording


def measure(recording: "Recording", settings: Settings) -> tuple[Contours, ...]:
    """One set of contours for each voice of each stream."""
    from peakfinder.analysis.prosody.engine import stream_contours

    contours: list[Contours] = []
    for stream in recording.streams:
        voices = list(stream_contours(recording, stream, settings))
        if settings.engine == "praat":
            from peakfinder.analysis.prosody.praat import remeasured

            voices = list(remeasured(recording.name, stream, voices))
        contours += voices
    return tuple(contours)
