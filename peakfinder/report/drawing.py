"""SVG paths and axes. Paths lie in a box of WIDTH by HEIGHT that the page stretches to fit."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from peakfinder.core import Seconds
from peakfinder.core.series import runs
from peakfinder.io.times import clock

WIDTH, HEIGHT = 1000, 100
_CLOCK_STEPS = (1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 14400, 28800)
_ROUND_HZ = (50, 75, 100, 125, 150, 200, 250, 300, 400, 600, 800, 1200)


class Tick(NamedTuple):
    """A label, and how far along its axis it stands, in percent."""

    at: float
    label: str


@dataclass(frozen=True)
class Scale:
    """A vertical axis, from `low` at the bottom of the box to `high` at its top."""

    low: float
    high: float

    @classmethod
    def around(cls, values: np.ndarray, outliers: float = 0, least: float = 1e-9) -> Self:
        """The axis that holds all but a percentage of the values at either end, with a margin."""
        known = values[np.isfinite(values)]
        low, high = np.percentile(known, [outliers, 100 - outliers]) if len(known) else (0, 0)
        margin = max(0.08 * (high - low), (least - (high - low)) / 2)
        return cls(low - margin, high + margin)

    def __call__(self, values: ArrayLike) -> np.ndarray:
        return np.round(np.subtract(self.high, values) / (self.high - self.low) * HEIGHT, 1)


def _unbroken_points(x: np.ndarray, y: np.ndarray) -> list[list[str]]:
    """The points of each stretch without a NaN."""
    points = [f"{a:g} {b:g}" for a, b in zip(x.round(1).tolist(), y.tolist(), strict=True)]
    return [points[first:stop] for first, stop in zip(*runs(np.isfinite(y)), strict=True)]


def line(x: np.ndarray, y: np.ndarray) -> str:
    """A line that breaks at each NaN. A lone point shows as a dot."""
    return "".join(f"M{' '.join(run)}h0" for run in _unbroken_points(x, y))


def dots(x: np.ndarray, y: np.ndarray) -> str:
    """Strokes of no length, which round caps turn into dots."""
    return "".join(f"M{point}h0" for run in _unbroken_points(x, y) for point in run)


def area(x: np.ndarray, y: np.ndarray) -> str:
    """The filled area under a line."""
    floor = np.nan_to_num(np.minimum(y, HEIGHT), nan=HEIGHT)
    return f"M0 {HEIGHT}V{floor[0]:g}L{' '.join(_unbroken_points(x, floor)[0])}H{WIDTH}V{HEIGHT}z"


def clock_ticks(start: Seconds, end: Seconds, most: int) -> list[Tick]:
    """Round clock times, at most `most` of them, clear of the axis's end."""
    length = end - start or 1
    step = next((step for step in _CLOCK_STEPS if length / step <= most), _CLOCK_STEPS[-1])
    times = np.arange(np.ceil(start / step) * step, end - length / 12, step).tolist()
    return [Tick(round((time - start) / length * 100, 2), clock(time)) for time in times]


def pitch_ticks(octaves: Scale, gap: float) -> list[Tick]:
    """Round frequencies on an axis of log2 Hz, `gap` percent apart or more."""
    ticks: list[Tick] = []
    for hz in _ROUND_HZ:
        at = float(octaves(np.log2(hz)))
        if 8 < at < 92 and (not ticks or ticks[-1].at - at >= gap):
            ticks.append(Tick(at, f"{hz} Hz"))
    return ticks
