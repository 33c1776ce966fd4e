"""Timed words against the audio."""

from collections.abc import Sequence

import numpy as np

from peakfinder.audio import Recording
from peakfinder.core import Contours, Seconds, Words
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


def voiced_speech(contours: Sequence[Contours]) -> np.ndarray:
    """For each 100 ms, whether any track has voiced speech."""
    from peakfinder.analysis.speakers.speech import speech_share
    from peakfinder.analysis.speakers.ticks import ticks_of

    steps = max(map(len, contours)) // 10 + 1
    shares = [speech_share(ticks_of(each, steps), np.float32(2)) for each in contours]
    return np.max(shares, axis=0) > 0.1


def fit_to_audio(
    words: Words, speech: np.ndarray, duration: Seconds, name: str, notes: Notes
) -> Words:
    words = words[words.start < duration]
    times = (np.flatnonzero(speech) + 0.5) / 10
    outside = int(
        (
            np.searchsorted(times, words.start - _NEAR) == np.searchsorted(times, words.end + _NEAR)
        ).sum()
    )
    if outside > len(words) / 2:
        notes.add(
            f"{name} is out of step with the audio: {outside / len(words):.0%} of its words fall "
            "outside the speech. Check that the two belong together; --offset shifts its times."
        )
    return words
