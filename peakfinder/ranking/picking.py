"""From a score per window to the best windows."""

import numpy as np

from peakfinder.core import WindowGrid


def top_windows(scores: np.ndarray, grid: WindowGrid, k: int) -> list[int]:
    """The rows of up to `k` windows that do not overlap, best first. NaN is never picked."""
    free = ~np.isnan(scores)
    rows: list[int] = []
    for row in np.argsort(-scores, kind="stable")[: free.sum()]:
        if len(rows) >= k:
            break
        if free[row]:
            rows.append(int(row))
            free[grid.overlapping(row)] = False
    return rows
