"""A recording's peaks."""

from collections.abc import Iterator
from dataclasses import dataclass, field, fields
from typing import TYPE_CHECKING, Any

import numpy as np

from peakfinder.core.analysis import Episode
from peakfinder.core.grid import WindowGrid
from peakfinder.core.timeline import Seconds

if TYPE_CHECKING:
    import pandas as pd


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

    def __getitem__(self, index: Any) -> Any:
        return self.peaks[index]

    def to_frame(self) -> "pd.DataFrame":
        """One row per peak."""
        import pandas as pd

        return pd.DataFrame(list(self.peaks), columns=[each.name for each in fields(Peak)])
