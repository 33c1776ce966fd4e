"""Times that give an impossible pace of speech, and what takes their place."""

from math import isnan, nan

from peakfinder.core import Seconds

_SEGMENT_SLACK: Seconds = 0.5  # by which recognisers let a word stick out of its segment; by hand


def inside_segment(
    starts: list[Seconds], ends: list[Seconds], start: Seconds, end: Seconds
) -> tuple[list[Seconds], list[Seconds]]:
    """The times of a segment's words, given the segment's own `start` and `end`.

    Words that lie elsewhere as a whole are moved onto the segment: with --vad, whisper.cpp times
    them in the audio without its silences. A single word that lies outside loses its times.
    """
    timed = [(a, b) for a, b in zip(starts, ends, strict=True) if not isnan(a + b)]
    if not (timed and start < end):
        return starts, ends
    low, high = start - _SEGMENT_SLACK, end + _SEGMENT_SLACK
    first, last = timed[0][0], timed[-1][1]
    early = first < low and last < end - _SEGMENT_SLACK
    late = last > high and first > start + _SEGMENT_SLACK
    outside = [b < low or a > high for a, b in zip(starts, ends, strict=True)]
    if (early or late) and first < last:
        scale = (end - start) / (last - first)
        moved = [start + (time - first) * scale for time in starts + ends]
        return moved[: len(starts)], moved[len(starts) :]
    return (
        [nan if wrong else time for time, wrong in zip(starts, outside, strict=True)],
        [nan if wrong else time for time, wrong in zip(ends, outside, strict=True)],
    )
