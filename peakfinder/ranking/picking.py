"""From a score per window to the best windows: the one rule for `find` and `evaluate`."""

import numpy as np

from peakfinder.core import WindowGrid

# Set by hand. A window on the slope of a long peak loses this many times what it would gain by
# moving a third of a window towards the top, so that a smaller peak elsewhere comes first.
_SLOPE_PENALTY = 2.0


def pick_windows(scores: np.ndarray, grid: WindowGrid, k: int) -> list[int]:
    """The rows of up to `k` windows that do not overlap, best first. NaN is never picked."""
    shift = max(round(grid.window / grid.hop / 3), 1) if grid.hop < grid.window else 0
    shift = min(shift, len(scores))
    padded = np.pad(scores, shift, constant_values=np.nan)
    highest = np.fmax(np.fmax(padded[: len(scores)], padded[2 * shift :]), scores)
    gain = np.subtract(highest, scores, where=highest > scores, out=np.zeros(len(scores)))
    order = np.argsort(_SLOPE_PENALTY * gain - scores, kind="stable")  # of ties, the earliest
    free = ~np.isnan(scores)
    rows: list[int] = []
    for row in order[: free.sum()]:
        if len(rows) >= k:
            break
        if free[row]:
            rows.append(int(row))
            free[grid.overlapping(row)] = False
    return sorted(rows, key=lambda row: -scores[row])
