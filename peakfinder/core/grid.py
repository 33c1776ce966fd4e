"""The windows that features and scores are computed in."""

from dataclasses import dataclass
from math import isfinite

import numpy as np

from peakfinder.core.limits import MAX_SECONDS, MAX_WINDOWS
from peakfinder.core.timeline import FRAMES_PER_SECOND, ROUNDING, Seconds, Span
from peakfinder.errors import InputError


@dataclass(frozen=True)
class WindowGrid:
    """The windows of a recording: the one owner of the arithmetic between times and rows.

    Windows start at 0, hop, 2 hop ... and end inside the recording. A recording shorter than one
    window has a single row, which ends with it.
    """

    duration: Seconds
    window: Seconds = 10.0
    hop: Seconds = 1.0

    def __post_init__(self) -> None:
        for name, value in (("window", self.window), ("hop", self.hop)):
            if not (isfinite(value) and value > 0):
                raise InputError(f"--{name} must be a positive number of seconds, not {value:g}.")
        if not 1 / FRAMES_PER_SECOND <= self.window <= MAX_SECONDS:
            raise InputError(
                f"--window must be from 0.01 to {MAX_SECONDS:.0f} seconds, not {self.window:g}."
            )
        if (self.duration - self.window) / self.hop >= MAX_WINDOWS:
            raise InputError(
                f"--hop {self.hop:g} makes more windows than the limit of {MAX_WINDOWS:,}. "
                "Use a longer hop."
            )

    def __len__(self) -> int:
        return 1 + int(max(self.duration - self.window + ROUNDING, 0) / self.hop)

    @property
    def start(self) -> np.ndarray:
        return np.round(np.arange(len(self), dtype=float) * self.hop, 9)

    @property
    def end(self) -> np.ndarray:
        return np.round(self.start + min(self.window, self.duration), 9)

    def spans(self, rows: list[int]) -> tuple[Span, ...]:
        """These rows' windows."""
        return tuple(map(Span, self.start[rows].tolist(), self.end[rows].tolist()))

    def overlapping(self, row: int) -> slice:
        """The rows whose windows share time with this row's, itself included."""
        reach = int(min((self.window - ROUNDING) / self.hop, len(self)))
        return slice(max(row - reach, 0), row + reach + 1)
