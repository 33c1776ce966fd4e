"""The two kinds of ground truth of Jochems et al. (2010): from traces and from marked peaks."""

import heapq
from collections.abc import Iterator, Sequence

import numpy as np

from peakfinder.core import Seconds, Span
from peakfinder.core.timeline import ROUNDING
from peakfinder.lexicon import affect_intensity

Trace = tuple[np.ndarray, np.ndarray]  # one rater's times and values, in order of time

_TRACE_HOP: Seconds = 0.5  # between samples of the traces (§5.1)
_MAXIMA = 3  # true peaks per session (§5.1)
_MIN_DISTANCE: Seconds = 10.0  # two maxima closer than the paper's window are one peak
_MIN_OVERLAP: Seconds = 2.0  # of marks that are merged (§4.1)


def peaks_from_traces(
    valence: Sequence[Trace], arousal: Sequence[Trace], speech: Sequence[Span]
) -> tuple[Span, ...]:
    """The instants of the three highest maxima of Eq. 1 on the raters' mean, during `speech`."""
    from scipy.signal import find_peaks

    times = np.arange(0, max((end for _, end in speech), default=0) + _TRACE_HOP, _TRACE_HOP)
    talking = np.zeros(len(times), bool)
    for start, end in speech:
        talking |= (start <= times) & (times <= end)
    intensity = affect_intensity(_raters_mean(valence, times), _raters_mean(arousal, times))
    rated = talking & ~np.isnan(intensity)
    # Pauses are cut out first, so that a trace that keeps rising across one has no maximum there.
    times, intensity = times[rated], intensity[rated].round(9)
    maxima = find_peaks(np.pad(intensity, 1, constant_values=-1))[0] - 1
    chosen: list[float] = []
    for time in times[maxima[np.argsort(-intensity[maxima], kind="stable")]].tolist():
        if len(chosen) < _MAXIMA and all(abs(time - other) >= _MIN_DISTANCE for other in chosen):
            chosen.append(time)
    return tuple(Span(time, time) for time in sorted(chosen))


def _raters_mean(traces: Sequence[Trace], times: np.ndarray) -> np.ndarray:
    """At each time, over the raters whose trace covers it; NaN where none does."""
    values = np.array([np.interp(times, *trace, left=np.nan, right=np.nan) for trace in traces])
    with np.errstate(invalid="ignore"):
        return np.nansum(values, axis=0) / np.isfinite(values).sum(axis=0)


def agreed_peaks(marks: Sequence[tuple[str, Span]], agreement: int) -> tuple[Span, ...]:
    """The peaks that at least `agreement` annotators marked, from (annotator, span) pairs.

    Marks are merged when the same 2 s lie in all of them, or the whole of a shorter mark does.
    Each mark joins one peak, and a peak spans all of its marks.
    """
    marks = sorted(marks, key=lambda each: (each[1].start, -each[1].end, each[0]))
    candidates = list(_overlapping([span for _, span in marks]))
    unused = set(range(len(marks)))

    def priority(index: int) -> tuple[int, int, int]:
        """The group with most annotators is merged first, then the largest, then the earliest."""
        group = candidates[index] & unused
        return -len({marks[each][0] for each in group}), -len(group), index

    peaks, queue = [], sorted(map(priority, unused))
    while queue:
        first = heapq.heappop(queue)
        annotators, index = -first[0], first[2]
        if index not in unused:
            continue
        if first != priority(index):  # some of its marks have joined another peak
            heapq.heappush(queue, priority(index))
            continue
        starts, ends = zip(*(marks[each][1] for each in candidates[index] & unused), strict=True)
        unused -= candidates[index]
        if annotators >= agreement:
            peaks.append(Span(min(starts), max(ends)))
    return tuple(sorted(peaks))


def _overlapping(spans: Sequence[Span]) -> Iterator[set[int]]:
    """For each of the sorted spans, the indices of those up to it that contain its first 2 s."""
    active: list[int] = []
    for index, (start, end) in enumerate(spans):
        active = [each for each in active if spans[each].end >= start] + [index]
        shared_end = min(start + _MIN_OVERLAP, end) - ROUNDING
        yield {each for each in active if spans[each].end >= shared_end}
