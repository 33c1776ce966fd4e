"""Seconds, spans and frames."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

if TYPE_CHECKING:
    pass

Seconds = float
Table = dict[str, np.ndarray]  # named columns of equal length; a DataFrame without the import

FRAMES_PER_SECOND = 100
FRAMES_PER_CEPSTRUM = 10
ROUNDING = 1e-6  # seconds; keeps 0.1 * 3 on the same side of an edge as 0.3


def frame_at(seconds: ArrayLike) -> np.ndarray:
    """The frame edge nearest to each time. Frame i covers i / 100 to (i + 1) / 100 s."""
    return np.rint(np.multiply(seconds, FRAMES_PER_SECOND)).astype(np.int64)


def rows_from(times: np.ndarray, seconds: ArrayLike) -> np.ndarray:
    """For each of `seconds`, the first of the ascending `times` that is not before it."""
    return np.searchsorted(times, np.subtract(seconds, ROUNDING))


class Span(NamedTuple):
    """A stretch of a recording."""

    start: Seconds
    end: Seconds
