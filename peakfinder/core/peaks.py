"""A recording's peaks."""

from collections.abc import Iterator
from dataclasses import dataclass, field, fields
from typing import TYPE_CHECKING, overload

import numpy as np

from peakfinder.core.analysis import Episode
from peakfinder.core.grid import WindowGrid
from peakfinder.core.timeline import Seconds
from peakfinder.errors import InputError

if TYPE_CHECKING:
    import pandas as pd


def check_k(k: int) -> None:
    """Refuse a number of peaks to find that is not positive."""
    if k < 1:
        raise InputError(f"-k must be at least 1, not {k}.")


@dataclass(frozen=True)
class Peak:
    """A moment, or a window of the grid, that stands out, and why."""

    rank: int
    start: Seconds
    end: Seconds
    score: float
    speaker: str | None
    text: str
    reasons: tuple[str, ...]
    tone: str | None = field(default=None, kw_only=True)  # "pleasant" or "painful", if it is known


@dataclass(frozen=True, eq=False)
class Findings:
    """A recording's peaks, best first, with what they were found in. Iterate for the peaks."""

    peaks: tuple[Peak, ...]
    episode: Episode = field(repr=False)  # the recording's analysis
    grid: WindowGrid
    scores: np.ndarray = field(repr=False)  # one per window; NaN where there is no speech
    notes: tuple[str, ...] = ()  # the analysis's, then those on the peaks

    def __len__(self) -> int:
        return len(self.peaks)

    def __iter__(self) -> Iterator[Peak]:
        return iter(self.peaks)

    @overload
    def __getitem__(self, index: int) -> Peak: ...
    @overload
    def __getitem__(self, index: slice) -> tuple[Peak, ...]: ...
    def __getitem__(self, index: int | slice) -> Peak | tuple[Peak, ...]:
        return self.peaks[index]

    def in_time_order(self) -> list[Peak]:
        """The peaks by their start."""
        return sorted(self.peaks, key=lambda peak: peak.start)

    def to_frame(self) -> "pd.DataFrame":
        """One row per peak."""
        import pandas as pd

        return pd.DataFrame(list(self.peaks), columns=[each.name for each in fields(Peak)])
