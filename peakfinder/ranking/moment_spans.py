"""From the best windows to moments: whole sentences, for as long as the intensity lasts.

A moment holds its window's most intense instant. Among the spans of an allowed length, it is the
one that gathers the most intensity above a threshold, less the cost of its two cuts. All constants
are set by hand.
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
_THRESHOLD_SHARE = 0.45  # of the way from the usual intensity to the moment's highest
_SET_UP_WEIGHT = 0.6  # of calm talk before the highest point, against the same talk after it
# In seconds of full intensity, for each second of the shortest length: what it is worth to begin
# or end at a change of speaker or subject, and to begin with a question. Ending on one loses twice.
_STRUCTURE_WORTH = 0.15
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


class Intensity(NamedTuple):
    """A score for each instant, above the recording's usual."""

    time: np.ndarray
    value: np.ndarray

    def between(self, first: Seconds, last: Seconds) -> "Intensity":
        """From the instant before `first` to the one after `last`."""
        low, high = np.searchsorted(self.time, [first, last])
        return Intensity(*(column[max(low - 1, 0) : high + 1] for column in self))


def moment_spans(
    rows: Iterable[int],
    grid: WindowGrid,
    intensity: Intensity,
    cuts: tuple[Cuts, Cuts],
    length: Length,
    cores: np.ndarray | None = None,
) -> Iterator[tuple[int, Span]]:
    """Each of these windows that has room for a moment beside the earlier ones, with its span.

    Where a window has an instant in `cores`, its moment holds that in place of the most intense.
    """
    window_start, window_end = grid.start, grid.end
    taken = np.array([0, grid.duration])  # the edges of the free stretches, in pairs
    for row in rows:
        inside = intensity.between(window_start[row], window_end[row])
        core = np.clip(inside.time[inside.value.argmax()], window_start[row], window_end[row])
        if cores is not None and not np.isnan(cores[row]):
            core = cores[row]
        place = min(np.searchsorted(taken, core, "right"), len(taken) - 1)
        if place % 2 == 0:
            continue  # it is a part of a better moment
        room = Span(taken[place - 1], taken[place])
        span, cost = _best_span(core, Span(0, grid.duration), intensity, cuts, length)
        if span.start < room.start or span.end > room.end:
            span, cost_in_room = _best_span(core, room, intensity, cuts, length)
            if cost_in_room > cost + _WORSE_CUT or np.isinf(cost_in_room):
                continue
        taken = np.insert(taken, place, span)
        yield row, span


def _best_span(
    core: Seconds, room: Span, intensity: Intensity, cuts: tuple[Cuts, Cuts], length: Length
) -> tuple[Span, float]:
    """The span, and the cost of its cuts. Where none is long enough, it is all the room."""
    first, last = max(core - length.longest, room.start), min(core + length.longest, room.end)
    starts, ends = cuts[0].between(first, core), cuts[1].between(core, last)
    near = intensity.between(first, last)
    highest = max(float(np.interp(core, *near)), 0.1)
    excess = ((near.value / highest - _THRESHOLD_SHARE) / (1 - _THRESHOLD_SHARE)).clip(-1, 1)
    excess = np.where((excess < 0) & (near.time < core), _SET_UP_WEIGHT * excess, excess)
    edges = np.concatenate([[first], (near.time[:-1] + near.time[1:]) / 2, [last]]).clip(
        first, last
    )
    gathered = np.append(0, np.cumsum(excess * np.diff(edges)))
    worth = _STRUCTURE_WORTH * max(length.shortest, 1)
    opening = worth * (starts.change + starts.question) - np.interp(starts.time, edges, gathered)
    closing = worth * (ends.change - 2 * ends.question) + np.interp(ends.time, edges, gathered)
    opening, closing = opening - starts.cost, closing - ends.cost
    low = np.searchsorted(starts.time, ends.time - length.longest - ROUNDING)
    high = np.searchsorted(starts.time, ends.time - max(length.shortest, 0.1) + ROUNDING)
    total = closing + SpanStatistics.of_rows(low, high).max(opening)
    if np.isnan(total).all():
        return room, np.inf
    end = np.nanargmax(total)
    start = low[end] + opening[low[end] : high[end]].argmax()
    span = Span(float(starts.time[start]), float(ends.time[end]))
    return span, float(starts.cost[start] + ends.cost[end])
