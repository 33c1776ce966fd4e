"""When a window has found a true peak.

A window hits a true peak when they overlap by 2 s, or by the whole peak where that is shorter.
Windows and true peaks are matched one to one. Precision is all hits over k times the episodes, and
recall all hits over all true peaks.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from peakfinder.core import Span, WindowGrid
from peakfinder.core.timeline import ROUNDING

HIT_SECONDS = 2.0


def hits(start: ArrayLike, end: ArrayLike, peak: Span) -> np.ndarray:
    """Whether each window hits the peak. A peak that is an instant must lie in the window."""
    overlap = np.minimum(end, peak.end) - np.maximum(start, peak.start)
    return overlap >= min(HIT_SECONDS, peak.end - peak.start) - ROUNDING


def window_labels(grid: WindowGrid, truth: Sequence[Span]) -> np.ndarray:
    """True for each window of the grid that hits a true peak."""
    start, end, labels = grid.start, grid.end, np.zeros(len(grid), bool)
    for peak in truth:
        labels |= hits(start, end, peak)
    return labels


def count_hits(windows: Sequence[Span], truth: Sequence[Span]) -> int:
    """The most pairs of a window and a true peak that it hits, with neither used twice."""
    from scipy.optimize import linear_sum_assignment

    if not len(windows) or not len(truth):
        return 0
    start, end = np.transpose(windows)
    pairs = np.array([hits(start, end, peak) for peak in truth])
    return int(pairs[linear_sum_assignment(pairs, maximize=True)].sum())


def precision(found: ArrayLike, k: int) -> float:
    """Precision at k, from each episode's hits."""
    return float(np.asarray(found).mean() / k)


def recall(found: ArrayLike, true_peaks: ArrayLike) -> float:
    """Recall, from each episode's hits and its number of true peaks."""
    return float(np.sum(found) / max(np.sum(true_peaks), 1))
