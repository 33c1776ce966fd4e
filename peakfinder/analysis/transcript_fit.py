"""A timed transcript against its audio: whether the two belong together, and where words lie.

`speech` is a boolean for each step of 100 ms. Any detector may supply it, if it leaves pauses of
0.2 s open and knows nothing of the transcript.
"""

from collections.abc import Sequence
from dataclasses import fields, replace

import numpy as np

from peakfinder.analysis import rhythm
from peakfinder.analysis.silent_cues import moved_onto_speech
from peakfinder.audio import Recording
from peakfinder.core import (
    FRAMES_PER_STEP,
    STEPS_PER_SECOND,
    Contours,
    Seconds,
    Words,
    step_at,
)
from peakfinder.core.sentences import renumbered
from peakfinder.core.series import fitted_to, sliding
from peakfinder.errors import InputError
from peakfinder.io.notes import Notes
from peakfinder.io.times import clock
from peakfinder.transcripts.cues import CuedWords, Origin
from peakfinder.transcripts.origin import latest_time

# All are set by hand.
_NEAR: Seconds = 0.3  # a word this close to speech is in step with it
_CONTEXT: Seconds = 5.0  # on either side; levels are judged by the extremes within it
_VOICED_FRAMES = 2  # of a step's ten
_VOICED_DB = 6.0  # above the quietest step, voiced sound is speech and not hum or music under it
_UNVOICED_DB = 12.0  # the same for unvoiced sound,
_UNVOICED_RANGE_DB = 20.0  # which must also come this close to the loudest step: breaths do not


def voiced_speech(contours: Sequence[Contours]) -> np.ndarray:
    """For each step, whether any track has a voice, or a sound about as loud, above its floor."""
    count = max(map(len, contours)) // FRAMES_PER_STEP + 1

    def by_step(frames: np.ndarray) -> np.ndarray:
        return fitted_to(frames, count * FRAMES_PER_STEP, np.nan).reshape(count, -1).T.copy()

    speech = np.zeros(count, bool)
    for track in contours:
        voiced = (by_step(track.pitch_hz) > 0).sum(axis=0) >= _VOICED_FRAMES
        level = np.fmax.reduce(by_step(track.intensity_db))
        reach = int(step_at(_CONTEXT))
        floor, top = sliding(np.fmin, level, reach), sliding(np.fmax, level, reach)
        speech |= voiced & (level > np.minimum(floor + _VOICED_DB, top - _VOICED_DB))
        speech |= level > np.maximum(floor + _UNVOICED_DB, top - _UNVOICED_RANGE_DB)
    return speech


def check_length(words: Words, recording: Recording, name: str, notes: Notes) -> None:
    """Refuse a transcript that runs far past the audio, unless the audio may be a part of it."""
    duration = recording.duration
    if _origin(words) == "offset" and not len(words.within(0, duration)):
        raise InputError(
            f"{name}: with this --offset its words lie from {words.start[0]:.0f} to "
            f"{words.end.max():.0f} s, and none in {recording.name}, which ends at "
            f"{duration:.0f} s. For a section that starts 75 s in, give --offset -75."
        )
    whole = _origin(words) == "file" and not recording.cut_short
    if whole and _last_start(words) > latest_time(duration):
        raise InputError(
            f"{name}: the transcript runs to {clock(words.end.max())}, far past the end of "
            f"{recording.name} at {clock(duration)}. Check that the two belong together and that "
            "its times are in seconds. If the audio is a section, give its start as a negative "
            "--offset, such as --offset -75, or --offset 0."
        )


def fit_to_audio(
    words: Words, speech: np.ndarray, duration: Seconds, name: str, notes: Notes
) -> Words:
    """The recording's words, each on its cue's speech, with a note if they seem to be another's."""
    if len(words) and _origin(words) == "time of day":
        words = _synchronised(words, speech, name, notes)
    is_section = _origin(words) != "file" or _last_start(words) > latest_time(duration)
    moved = words
    if isinstance(words, CuedWords):
        moved = moved_onto_speech(words, speech, is_section=is_section)
    outside = _share_outside(moved.within(0, duration), speech)
    evidence = rhythm.evidence(words.within(0, duration), speech)
    # Captions that lag by a second or two may miss sparse speech, and still have its rhythm.
    if evidence < rhythm.MISMATCH or (outside > 0.5 and evidence < -rhythm.MISMATCH):
        notes.add(f"{name} {_mismatch(words, speech, outside)}", first=True)
    else:
        words = moved
    if early := int((words.midpoint < 0).sum()):
        notes.add(f"{name}: its first {early} word(s) lie before the start of the recording.")
    if late := int((words.midpoint > duration + _NEAR).sum()):
        notes.add(f"{name}: its last {late} word(s) lie past the audio's end at {clock(duration)}.")
    if is_section:
        words = _cropped(words, duration)
    return Words(**{each.name: getattr(words, each.name) for each in fields(Words)})


def _origin(words: Words) -> Origin:
    return words.origin if isinstance(words, CuedWords) else "file"


def _last_start(words: Words) -> Seconds:
    """The last time at which the transcript says that speech starts."""
    starts = words.start
    if isinstance(words, CuedWords):
        # One cue with an end far too late is no reason to refuse; a whole file in one cue is.
        starts = words.cue_start if len(words) and np.ptp(words.cue_start) else starts
    return float(starts.max(initial=0))


def _synchronised(words: Words, speech: np.ndarray, name: str, notes: Notes) -> Words:
    """Words with times of day, placed by their rhythm, or else starting with the first speech."""
    assert isinstance(words, CuedWords)
    shift = rhythm.best_shift(words, speech)
    reason = "where its pauses match the audio's"
    if shift is None:
        shift = int(speech.argmax()) / STEPS_PER_SECOND
        reason = "where the speech begins. Check that the transcript begins there too"
    notes.add(f"{name}: its first time of day was then placed at {shift:.1f} s, {reason}.")
    times = ("start", "end", "cue_start", "cue_end")
    return replace(
        words,
        sounds=tuple(s._replace(start=s.start + shift, end=s.end + shift) for s in words.sounds),
        **{column: (getattr(words, column) + shift).round(9) for column in times},
    )


def _share_outside(words: Words, speech: np.ndarray) -> float:
    """The share of the words that have no speech near them."""
    heard = np.append(0, speech.cumsum())
    first, last = step_at([words.start - _NEAR, words.end + _NEAR]).clip(0, len(speech) - 1)
    return float((heard[last + 1] == heard[first]).sum() / max(len(words), 1))


def _mismatch(words: Words, speech: np.ndarray, outside: float) -> str:
    """What is wrong with words that do not fit, and what to do, after the transcript's name."""
    if shift := rhythm.best_shift(words, speech):
        return (
            f"is out of step with the audio: its pauses match {abs(shift):.1f} s "
            f"{'later' if shift > 0 else 'earlier'}. Add {shift:.1f} to --offset."
        )
    finding = (
        f"is out of step with the audio: {outside:.0%} of its words fall outside the speech"
        if outside > 0.5
        else "may belong to another recording: its rhythm of speech and pauses does not match the "
        "audio's, so quotes and speakers may be wrong"
    )
    return f"{finding}. Check that the two belong together; --offset shifts its times."


def _cropped(words: Words, duration: Seconds) -> Words:
    """The words and sounds of a section of the transcript's recording."""
    words = words.within(0, duration)
    sounds = tuple(
        sound._replace(start=max(sound.start, 0.0), end=min(sound.end, duration))
        for sound in words.sounds
        if sound.end > 0 and sound.start < duration
    )
    start, end = words.start.clip(0), words.end.clip(max=duration)
    return replace(
        words, start=start, end=end, utterance=renumbered(words.utterance), sounds=sounds
    )
