"""Statistics of a series over many spans at once, in time linear in the series and the spans.

A span is the rows from `first` up to `stop`. NaN values are left out, and a span with no value
gives NaN.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from peakfinder.core.timeline import frame_at, rows_from


@dataclass(frozen=True, eq=False)
class SpanStatistics:
    """Spans over the rows of a series: frames of a contour, or words in order of their time."""

    edges: np.ndarray  # every row at which a span starts or stops; they cut the series in pieces
    first: np.ndarray  # each span's first piece
    stop: np.ndarray

    @classmethod
    def of_rows(cls, first: np.ndarray, stop: np.ndarray) -> Self:
        edges, pieces = np.unique(np.concatenate([first, stop]), return_inverse=True)
        return cls(edges, pieces[: len(first)], pieces[len(first) :])

    @classmethod
    def of_frames(cls, start: np.ndarray, end: np.ndarray, frames: int) -> Self:
        """Spans in seconds, over a contour of so many frames."""
        return cls.of_rows(frame_at(start).clip(0, frames), frame_at(end).clip(0, frames))

    @classmethod
    def of_times(cls, start: np.ndarray, end: np.ndarray, times: np.ndarray) -> Self:
        """Spans in seconds, over events at these ascending times."""
        return cls.of_rows(rows_from(times, start), rows_from(times, end))

    def _reduce(self, operation: np.ufunc, values: np.ndarray, empty: float) -> np.ndarray:
        # Each span is a sum of runs of 1, 2, 4 ... pieces. Unlike a difference of running totals,
        # this loses no precision in a quiet window that follows hours of loud ones.
        result = np.full(len(self.first), empty)
        if len(self.edges) < 2:
            return result
        runs = operation.reduceat(values[: self.edges[-1]], self.edges[:-1], dtype=float)
        at, left, length = self.first.copy(), self.stop - self.first, 1
        while length <= left.max():
            rows = np.flatnonzero(left & length)
            result[rows] = operation(result[rows], runs[at[rows]])
            at[rows] += length
            runs = operation(runs[:-length], runs[length:])
            length *= 2
        return result

    def sum(self, values: np.ndarray) -> np.ndarray:
        """The sum; here a span with no value gives 0."""
        if values.dtype.kind == "f":
            values = np.where(np.isnan(values), 0, values)
        return self._reduce(np.add, values, 0.0)

    def count(self, values: np.ndarray) -> np.ndarray:
        """How many values are not NaN."""
        return self.sum(~np.isnan(values))

    def mean(self, values: np.ndarray) -> np.ndarray:
        count = self.count(values)
        return self.sum(values) / np.where(count > 0, count, np.nan)

    def std(self, values: np.ndarray) -> np.ndarray:
        """The sample standard deviation, as Praat gives it; it needs two values."""
        count = self.count(values)
        count[count < 2] = np.nan
        spread = self.sum(np.square(values, dtype=float)) - self.sum(values) ** 2 / count
        return np.sqrt(np.maximum(spread, 0) / (count - 1))

    def min(self, values: np.ndarray) -> np.ndarray:
        return self._reduce(np.fmin, values, np.nan)

    def max(self, values: np.ndarray) -> np.ndarray:
        return self._reduce(np.fmax, values, np.nan)
