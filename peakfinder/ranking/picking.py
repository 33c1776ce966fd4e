"""From a score per window to the best windows: the one rule for `find` and `evaluate`."""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from peakfinder.core import WindowGrid

# Set by hand. A window on the slope of a long peak loses this many times what it would gain by
# moving a third of a window towards the top, so that a smaller peak elsewhere comes first.
_SLOPE_PENALTY = 2.0


def pick_windows(scores: np.ndarray, grid: WindowGrid, k: int) -> list[int]:
    """The rows of up to `k` windows that do not overlap, best first. NaN is never picked."""
    return sorted(islice(best_windows_in_turn(scores, grid), k), key=lambda row: -scores[row])


def best_windows_in_turn(scores: np.ndarray, grid: WindowGrid) -> Iterator[int]:
    """The row of each next best window that overlaps none before it."""
    shift = max(round(grid.window / grid.hop / 3), 1) if grid.hop < grid.window else 0
    shift = min(shift, len(scores))
    padded = np.pad(scores, shift, constant_values=np.nan)
    highest = np.fmax(np.fmax(padded[: len(scores)], padded[2 * shift :]), scores)
    gain = np.subtract(highest, scores, where=highest > scores, out=np.zeros(len(scores)))
    order = np.argsort(_SLOPE_PENALTY * gain - scores, kind="stable")  # of ties, the earliest
    free = ~np.isnan(scores)
    for row in order[: free.sum()].tolist():
        if free[row]:
            yield row
            free[grid.overlapping(row)] = False
