"""Which parts of a recording its transcript covers."""

import numpy as np

from peakfinder.core import Seconds, Words, step_at
from peakfinder.core.series import in_ranges

# Both set by hand.
TIMING_ERROR: Seconds = 1.0  # how far a transcript's times may be out
_LONGEST_GAP: Seconds = 10.0  # between words; laughter and pauses are shorter


def near_words(words: Words, count: int) -> np.ndarray:
    """For each of `count` steps, whether a word is spoken at about that time."""
    return in_ranges(step_at(words.start - TIMING_ERROR), step_at(words.end + TIMING_ERROR), count)


def transcribed(words: Words, count: int) -> np.ndarray:
    """For each of `count` steps, whether it lies outside every long gap in the transcript."""
    opens = np.append(0, step_at(np.maximum.accumulate(words.end)))
    closes = np.append(step_at(words.start), count)
    long = closes - opens > step_at(_LONGEST_GAP)
    return near_words(words, count) | ~in_ranges(opens[long], closes[long], count)
