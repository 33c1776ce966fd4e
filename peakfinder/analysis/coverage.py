"""Which parts of a recording its transcript covers."""

import numpy as np

from peakfinder.core import STEPS_PER_SECOND, Analysis, Seconds, Words, step_at
from peakfinder.core.series import in_ranges
from peakfinder.io.notes import Notes
from peakfinder.io.times import clock

# All set by hand.
TIMING_ERROR: Seconds = 1.0  # how far a transcript's times may be out
_LONGEST_GAP: Seconds = 10.0  # between words; laughter and pauses are shorter
_NOTABLE_SPEECH: Seconds = 10.0  # an input that leaves out this much gets a note


def near_words(words: Words, count: int) -> np.ndarray:
    """For each of `count` steps, whether a word is spoken at about that time."""
    return in_ranges(step_at(words.start - TIMING_ERROR), step_at(words.end + TIMING_ERROR), count)


def transcribed(words: Words, count: int) -> np.ndarray:
    """For each of `count` steps, whether it lies outside every long gap in the transcript."""
    opens = np.append(0, step_at(np.maximum.accumulate(words.end)))
    closes = np.append(step_at(words.start), count)
    long = closes - opens > step_at(_LONGEST_GAP)
    return near_words(words, count) | ~in_ranges(opens[long], closes[long], count)


def note_uncovered(analysis: Analysis, covered: np.ndarray, problem: str, notes: Notes) -> None:
    """Note how much speech lies outside the `covered` steps.

    `problem` opens the note, as in "talk.srt has no words".
    """
    heard = [each.speech > 0.5 for each in analysis.contours if each.speech is not None]
    missed = np.flatnonzero(np.any(heard, axis=0) & ~covered) / STEPS_PER_SECOND
    if (seconds := len(missed) / STEPS_PER_SECOND) >= _NOTABLE_SPEECH:
        between = f"{clock(missed[0])} and {clock(missed[-1])}"
        notes.add(f"{problem} for {seconds:.0f} s of the speech, between {between}.")
