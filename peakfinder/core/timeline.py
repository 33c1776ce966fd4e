"""Seconds, spans, and the two fixed rates: frames of 10 ms and steps of 100 ms."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

Seconds = float
Table = dict[str, np.ndarray]  # named columns of equal length; a DataFrame without the import

FRAMES_PER_SECOND = 100  # pitch and intensity
STEPS_PER_SECOND = 10  # speech, speakers, sounds and the spectrum; a step is about half a syllable
FRAMES_PER_STEP = FRAMES_PER_SECOND // STEPS_PER_SECOND
ROUNDING: Seconds = 1e-6  # keeps 0.1 * 3 on the same side of an edge as 0.3


class Span(NamedTuple):
    """A stretch of a recording."""

    start: Seconds
    end: Seconds


def frame_at(seconds: ArrayLike) -> np.ndarray:
    """The frame edge nearest to each time. Frame i covers i / 100 to (i + 1) / 100 s."""
    return np.rint(np.multiply(seconds, FRAMES_PER_SECOND)).astype(np.int64)


def step_at(seconds: ArrayLike) -> np.ndarray:
    """The step that holds each time. Step i covers i / 10 to (i + 1) / 10 s."""
    return np.floor(np.multiply(seconds, STEPS_PER_SECOND) + ROUNDING).astype(np.int64)


def step_middle(steps: np.ndarray) -> np.ndarray:
    """The time in the middle of each step."""
    return (steps + 0.5) / STEPS_PER_SECOND


def step_count(duration: Seconds) -> int:
    """How many steps cover a recording, its last instant included."""
    return int(step_at(duration)) + 1


def rows_from(times: np.ndarray, seconds: ArrayLike) -> np.ndarray:
    """For each of `seconds`, the first of the ascending `times` that is not before it."""
    return np.searchsorted(times, np.subtract(seconds, ROUNDING))
