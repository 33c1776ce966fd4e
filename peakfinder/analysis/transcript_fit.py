"""Timed words against the audio."""

from peakfinder.audio import Recording
from peakfinder.core import Contours, Seconds, Words
from peakfinder.core.spans import SpanStatistics
from peakfinder.errors import InputError
from peakfinder.io.notes import Notes
from peakfinder.io.times import clock

_OVERRUN: Seconds = 10.0  # or a twentieth of the audio, by which a transcript may outlast it
_NEAR: Seconds = 0.3  # a word this close to voiced sound is in step with it


def check_length(words: Words, recording: Recording, name: str, notes: Notes) -> None:
    duration = recording.duration
    whole = not recording.cut_short
    if whole and words.start[-1] > duration + max(_OVERRUN, duration / 20):
        raise InputError(
            f"{name}: the transcript runs to {clock(words.end.max())}, far past the end of "
            f"{recording.name} at {clock(duration)}. Check that the two belong together and that "
            "its times are in seconds; --offset shifts them."
        )
    if late := int((words.midpoint > duration + _NEAR).sum()):
        notes.add(f"{name}: its last {late} word(s) lie past the audio's end at {clock(duration)}.")


def fit_to_audio(
    words: Words, contours: Contours, duration: Seconds, name: str, notes: Notes
) -> Words:
    words = words[words.start < duration]
    around = SpanStatistics.of_frames(words.start - _NEAR, words.end + _NEAR, len(contours))
    outside = int((around.count(contours.pitch_hz) == 0).sum())
    if outside > len(words) / 2:
        notes.add(
            f"{name} is out of step with the audio: {outside / len(words):.0%} of its words fall "
            "outside the speech. Check that the two belong together; --offset shifts its times."
        )
    return words
