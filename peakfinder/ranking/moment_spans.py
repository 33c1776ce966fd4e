"""From the best windows to moments: whole sentences, for as long as the score stays high.

A moment holds its anchor: the instant with its window's highest score. Among the spans of an
allowed length, it has the largest area of score above a threshold, less the cost of its cuts.
All constants are set by hand.
"""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from peakfinder.core import Seconds, Span, WindowGrid
from peakfinder.core.limits import MAX_SECONDS
from peakfinder.core.spans import SpanStatistics
from peakfinder.core.timeline import ROUNDING
from peakfinder.errors import InputError
from peakfinder.ranking.cuts import Cuts

FINE_WINDOW, FINE_HOP = 4.0, 0.5  # seconds; short enough to tell one sentence from the next
_THRESHOLD_SHARE = 0.45  # of the way from the usual score to the moment's highest
_SET_UP_WEIGHT = 0.6  # of calm talk before the highest point, against the same talk after it
# A share of the shortest length, in seconds at the highest score. It is the bonus for a cut at a
# change of speaker or subject, and for opening with a question. Ending on one costs twice as much.
_STRUCTURE_BONUS = 0.15
_WORSE_CUT = 15.0  # the most that a moment's cuts may worsen to make room for a better moment


class Length(NamedTuple):
    """How long a moment may be, in seconds."""

    shortest: Seconds = 5.0
    longest: Seconds = 20.0


def chosen_length(length: str | tuple[float, float] | None, *, window: bool) -> Length | None:
    """What `--length MIN-MAX` asks for. With a `window`, peaks are windows and this is None."""
    if length is None:
        return None if window else Length()
    if window:
        raise InputError("--length gives whole sentences, and --window fixed windows. Give one.")
    try:
        parts = (
            re.split(r"\s*(?:[-–]|to)\s*", length.strip()) if isinstance(length, str) else length
        )
        shortest, longest = map(float, parts)
    except (TypeError, ValueError):
        shortest = longest = np.nan
    if not (0 <= shortest <= longest - 1 and longest <= MAX_SECONDS):
        raise InputError(
            f"--length must be two numbers of seconds, at least 1 apart, such as 5-20, not "
            f"{length!r}. For one fixed length, use --window."
        )
    return Length(shortest, longest)


class ScoreCurve(NamedTuple):
    """A score for each instant, above the recording's usual."""

    time: np.ndarray
    value: np.ndarray

    def between(self, first: Seconds, last: Seconds) -> "ScoreCurve":
        """From the instant before `first` to the one after `last`."""
        low, high = np.searchsorted(self.time, [first, last])
        return ScoreCurve(*(column[max(low - 1, 0) : high + 1] for column in self))


def moment_spans(
    rows: Iterable[int],
    grid: WindowGrid,
    curve: ScoreCurve,
    cuts: tuple[Cuts, Cuts],
    length: Length,
    anchors: np.ndarray | None = None,
) -> Iterator[tuple[int, Span]]:
    """Each of these windows that has room for a moment beside the earlier ones, with its span.

    Where a window has an instant in `anchors`, its moment holds that in place of the most intense.
    """
    window_start, window_end = grid.start, grid.end
    taken = np.array([0, grid.duration])  # the edges of the free stretches, in pairs
    for row in rows:
        inside = curve.between(window_start[row], window_end[row])
        anchor = np.clip(inside.time[inside.value.argmax()], window_start[row], window_end[row])
        if anchors is not None and not np.isnan(anchors[row]):
            anchor = anchors[row]
        place = min(np.searchsorted(taken, anchor, "right"), len(taken) - 1)
        if place % 2 == 0:
            continue  # it is a part of a better moment
        free = Span(taken[place - 1], taken[place])
        span, cost = _best_span(anchor, Span(0, grid.duration), curve, cuts, length)
        if span.start < free.start or span.end > free.end:
            span, cost_inside = _best_span(anchor, free, curve, cuts, length)
            if cost_inside > cost + _WORSE_CUT or np.isinf(cost_inside):
                continue
        taken = np.insert(taken, place, span)
        yield row, span


def _best_span(
    anchor: Seconds, free: Span, curve: ScoreCurve, cuts: tuple[Cuts, Cuts], length: Length
) -> tuple[Span, float]:
    """The span, and the cost of its cuts. Where none is long enough, it is all that is free."""
    first, last = max(anchor - length.longest, free.start), min(anchor + length.longest, free.end)
    starts, ends = cuts[0].between(first, anchor), cuts[1].between(anchor, last)
    near = curve.between(first, last)
    highest = max(float(np.interp(anchor, *near)), 0.1)
    excess = ((near.value / highest - _THRESHOLD_SHARE) / (1 - _THRESHOLD_SHARE)).clip(-1, 1)
    excess = np.where((excess < 0) & (near.time < anchor), _SET_UP_WEIGHT * excess, excess)
    edges = np.concatenate([[first], (near.time[:-1] + near.time[1:]) / 2, [last]]).clip(
        first, last
    )
    cumulative = np.append(0, np.cumsum(excess * np.diff(edges)))
    bonus = _STRUCTURE_BONUS * max(length.shortest, 1)
    opening = bonus * (starts.change + starts.question) - np.interp(starts.time, edges, cumulative)
    closing = bonus * (ends.change - 2 * ends.question) + np.interp(ends.time, edges, cumulative)
    opening, closing = opening - starts.cost, closing - ends.cost
    low = np.searchsorted(starts.time, ends.time - length.longest - ROUNDING)
    high = np.searchsorted(starts.time, ends.time - max(length.shortest, 0.1) + ROUNDING)
    total = closing + SpanStatistics.of_rows(low, high).max(opening)
    if np.isnan(total).all():
        return free, np.inf
    end = np.nanargmax(total)
    start = low[end] + opening[low[end] : high[end]].argmax()
    span = Span(float(starts.time[start]), float(ends.time[end]))
    return span, float(starts.cost[start] + ends.cost[end])
