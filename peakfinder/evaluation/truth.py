"""The two kinds of ground truth of Jochems et al. (2010): from traces and from marked peaks."""

from collections.abc import Sequence

import numpy as np

from peakfinder.core import Span
from peakfinder.lexicon import affect_intensity

Trace = tuple[np.ndarray, np.ndarray]  # one rater's times and values, in order of time

_STEP = 0.5  # seconds between samples of the traces (§5.1)
_MAXIMA = 3
_APART = 10.0  # seconds; two maxima closer than the paper's window are one peak
_MERGING_OVERLAP = 2.0  # seconds (§4.1)


def peaks_from_traces(
    valence: Sequence[Trace], arousal: Sequence[Trace], speech: Sequence[Span]
) -> tuple[Span, ...]:
    """The instants of the three highest maxima of Eq. 1 on the raters' mean, during `speech`."""
    from scipy.signal import find_peaks

    times = np.arange(0, max((end for _, end in speech), default=0) + _STEP, _STEP)
    talking = np.zeros(len(times), bool)
    for start, end in speech:
        talking |= (start <= times) & (times <= end)
    intensity = affect_intensity(_mean(valence, times), _mean(arousal, times))
    rated = talking & ~np.isnan(intensity)
    # With the pauses closed up, a slope that merely runs into one is not a maximum.
    times, intensity = times[rated], intensity[rated].round(9)
    maxima = find_peaks(np.pad(intensity, 1, constant_values=-1))[0] - 1
    chosen: list[float] = []
    for time in times[maxima[np.argsort(-intensity[maxima], kind="stable")]].tolist():
        if len(chosen) < _MAXIMA and all(abs(time - other) >= _APART for other in chosen):
            chosen.append(time)
    return tuple(Span(time, time) for time in sorted(chosen))


def _mean(traces: Sequence[Trace], times: np.ndarray) -> np.ndarray:
    """At each time, over the raters whose trace covers it; NaN where none does."""
    values = np.array([np.interp(times, *trace, left=np.nan, right=np.nan) for trace in traces])
    with np.errstate(invalid="ignore"):
        return np.nansum(values, axis=0) / np.isfinite(values).sum(axis=0)


def agreed_peaks(marks: Sequence[tuple[str, Span]], agreement: int) -> tuple[Span, ...]:
    """Merge marks that overlap by 2 s, and keep those of at least `agreement` annotators.

    A mark shorter than 2 s merges with one that holds it. A merged peak spans all of its marks.
    """
    merged: list[tuple[set[str], Span]] = []
    within_reach: list[int] = []
    for annotator, mark in sorted(marks, key=lambda each: (each[1].start, -each[1].end)):
        within_reach = [index for index in within_reach if merged[index][1].end >= mark.start]
        needed = min(_MERGING_OVERLAP, mark.end - mark.start) - 1e-6
        for index in within_reach:
            annotators, peak = merged[index]
            if min(peak.end, mark.end) - mark.start >= needed:
                merged[index] = annotators | {annotator}, Span(peak.start, max(peak.end, mark.end))
                break
        else:
            within_reach.append(len(merged))
            merged.append(({annotator}, mark))
    return tuple(peak for annotators, peak in merged if len(annotators) >= agreement)
