"""Times that give an impossible pace of speech, and what takes their place.

The arrays have a row per cue, in the file's order; NaN is a time that the file does not give. A
`size` is a number of words, and a pace is seconds a word. Cues without times between them are
spread as one, so a repair joins cues by removing those times.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from math import inf, isnan, nan

import numpy as np

from peakfinder.core import Seconds
from peakfinder.core.sentences import ends_sentence
from peakfinder.core.series import runs
from peakfinder.errors import mistake, quoted
from peakfinder.io.files import PathLike
from peakfinder.io.notes import Notes
from peakfinder.io.times import clock
from peakfinder.transcripts.cues import Cue

# All are set by hand. Conversation runs at about 150 words a minute.
USUAL_PACE = 0.4
FAST_PACE = 0.17
SLOW_PACE = 0.9
IMPOSSIBLE_PACE = 0.08
LONG_TURN = 8  # words; a shorter turn may be an interjection
_FEWEST_FOR_PACE = 3  # words; recognisers give one or two words next to no time
SPARE_TIME: Seconds = 15.0  # a cue with more than this left at a slow pace holds a silence
_JITTER: Seconds = 0.25  # recognisers let a word end up to this long before it starts
_SEGMENT_SLACK: Seconds = 0.5  # and stick out of its segment by this much
_MISTYPED: Seconds = 50.0  # a stamp this far out of order has a wrong minute or hour
_MOSTLY_REVERSED = 0.25  # of the cues; with more, the second time is no end


@dataclass(frozen=True, eq=False)
class CueTimes:
    """The columns of a file's cues. The repairs change `start` and `end` in place."""

    start: np.ndarray
    end: np.ndarray
    size: np.ndarray
    speaker: np.ndarray
    cues: Sequence[Cue]
    path: PathLike

    def place(self, rows: np.ndarray) -> str:
        """The file and line of the first of `rows`, for a note."""
        line = self.cues[rows[0]].line
        return f"{self.path}, line {line}" if line else str(self.path)


def runs_of(times: CueTimes) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The first row, last row and size of each run: the cues between two given times."""
    opens = ~np.isnan(times.start)
    opens[1:] |= ~np.isnan(times.end[:-1])
    opens[0] = True
    first = np.flatnonzero(opens)
    return first, np.append(first[1:], len(opens)) - 1, np.add.reduceat(times.size, first)


def repair(times: CueTimes, *, has_audio: bool, exact: bool, notes: Notes) -> None:
    """Correct the cues whose times cannot be right. All others keep theirs.

    The times are `exact` where someone drew them on the waveform; such a cue is never lengthened.
    """
    _repair_reversed(times, notes)
    _end_rolling_captions(times)
    _drop_mistyped_stamps(times, notes)
    _join_shared_times(times)
    _shorten_slow(times, has_audio, notes)
    _lengthen_fast(times, exact, notes)
    _drop_early_stamps(times)


def _others(rows: np.ndarray) -> str:
    return f" The same goes for {len(rows) - 1} more cue(s)." if len(rows) > 1 else ""


def _repair_reversed(times: CueTimes, notes: Notes) -> None:
    """Of a cue that ends before it starts, keep the times that fit between its neighbours."""
    start, end = times.start, times.end
    rows = np.flatnonzero((times.size > 0) & (end < start - _JITTER))
    if len(rows):
        cue = times.cues[rows[0]]
        problem = (
            f"{quoted(cue.text)} ends at {end[rows[0]]:g} s, before it starts at "
            f"{start[rows[0]]:g} s."
        )
        if len(rows) > max(_MOSTLY_REVERSED * len(start), 1):
            raise mistake(times.path, cue.line, f"{problem} Expected a start and then a later end.")
        notes.add(f"{times.place(rows)}: {problem} It was timed by its neighbours.{_others(rows)}")
    for row in rows.tolist():
        before = np.fmax(start[row - 1], end[row - 1]) if row else 0.0
        after = start[row + 1] if row + 1 < len(start) else inf
        needed = times.size[row] * USUAL_PACE
        if start[row] > after + _JITTER:
            start[row] = min(np.fmax(end[row] - needed, before), end[row])
        elif end[row] >= before - _JITTER and start[row] - end[row] < needed + SPARE_TIME:
            start[row], end[row] = end[row], start[row]
        else:
            end[row] = nan
    np.copyto(end, start, where=end < start)


def _end_rolling_captions(times: CueTimes) -> None:
    """End each cue at the next, where most stay on screen under it, as YouTube's do."""
    start, end = times.start, times.end
    following = np.append(start[1:], nan)
    after_next = np.append(following[1:], nan)
    overlaps = (start < following) & (following < end)
    rolling = overlaps & (times.size > 1) & (abs(end - after_next) < 0.05)
    if rolling.sum() >= max(2, len(start) / 2):
        end[overlaps] = following[overlaps]


def _drop_mistyped_stamps(times: CueTimes, notes: Notes) -> None:
    """Ignore a start without an end that lies far outside its neighbours, which are in order."""
    stamped = np.flatnonzero(~np.isnan(times.start))
    stamps = times.start[stamped]
    before, own, after = stamps[:-2], stamps[1:-1], stamps[2:]
    outside = np.maximum(before - own, own - after)
    wrong = (before <= after) & (outside > np.maximum(_MISTYPED, after - before))
    if len(rows := stamped[1:-1][wrong & np.isnan(times.end[stamped[1:-1]])]):
        notes.add(
            f"{times.place(rows)}: the time {clock(times.start[rows[0]])} is far out of order, so "
            f"its words were timed by their neighbours.{_others(rows)}"
        )
        times.start[rows] = nan


def _join_shared_times(times: CueTimes) -> None:
    """Cues with the same times follow one another, unless people may be talking at once."""
    start, end = times.start, times.end
    same_end = (end[1:] == end[:-1]) | (np.isnan(end[1:]) & np.isnan(end[:-1]))
    shared = (start[1:] == start[:-1]) & same_end
    for first, last in np.column_stack(runs(shared)).tolist():
        size = times.size[first : last + 1]
        speakers = times.speaker[first : last + 1][size > 0].tolist()
        long_turns = isnan(end[first]) and (size >= LONG_TURN).sum() > 1
        if len(set(speakers)) < len(speakers) or long_turns:
            start[first + 1 : last + 1] = end[first:last] = nan


def _shorten_slow(times: CueTimes, has_audio: bool, notes: Notes) -> None:
    """Shorten the cues that are far too long for their words.

    Such a cue ends where its speaker goes on. Then audio shows where its speech is. Without
    audio, the words lie at its start, or at its end if their sentence runs on into the next cue.
    """
    start, end, size = times.start, times.end, times.size
    first, last, words = runs_of(times)
    longest = words * SLOW_PACE + SPARE_TIME
    slow = (words > 0) & (end[last] - start[first] > longest)
    shortened = []
    for top, row, limit in zip(first[slow], last[slow], longest[slow], strict=True):
        follows = row + 1 < len(start) and times.speaker[row + 1] == times.speaker[row]
        runs_on = follows and abs(start[row + 1] - end[row]) < _JITTER
        if follows and start[top] < start[row + 1] < end[row]:
            end[row] = start[row + 1]
        if not has_audio and end[row] - start[top] > limit:
            needed = size[top : row + 1].sum() * USUAL_PACE
            opens = not top or ends_sentence(times.cues[top - 1].text)
            if opens and runs_on and not ends_sentence(times.cues[row].text):
                start[top] = end[row] - needed
            else:
                end[row] = start[top] + needed
            shortened.append(top)
    if shortened:
        rows = np.array(shortened)
        notes.add(
            f"{times.place(rows)}: {quoted(times.cues[rows[0]].text)} lasts far longer than its "
            "words take, so they were kept together at a usual pace. With the recording they are "
            f"placed on its speech.{_others(rows)}"
        )


def _too_fast(size: np.ndarray, length: np.ndarray) -> np.ndarray:
    return (size >= _FEWEST_FOR_PACE) & (length < (size - 1) * IMPOSSIBLE_PACE)


def _lengthen_fast(times: CueTimes, exact: bool, notes: Notes) -> None:
    """Let cues that are too short for their words take the free time after and before them."""
    start, end = times.start, times.end
    first, last, size = runs_of(times)
    fast = np.flatnonzero(_too_fast(size, end[last] - start[first])).tolist()
    if not fast:
        return
    top, length = first[fast[0]], end[last[fast[0]]] - start[first[fast[0]]]
    remedy = "Check the times." if exact else "They were spread over the free time around them."
    notes.add(
        f"{times.place(first[fast])}: {size[fast[0]]:.0f} words in {length:.2g} s at "
        f"{clock(start[top])} is an implausible rate, faster than anyone speaks. "
        f"{remedy}{_others(first[fast])}"
    )
    if exact:
        return
    # Neighbouring fast cues share their free time.
    blocks: list[tuple[int, int, Seconds]] = []
    for run in fast:
        top, bottom, needed = first[run], last[run], size[run] * USUAL_PACE
        if blocks and blocks[-1][1] == top - 1:
            above, _, taken = blocks[-1]
            if start[above] <= start[top] < start[above] + taken:
                top, needed = above, blocks.pop()[2] + needed
        blocks.append((top, bottom, needed))
    for top, bottom, needed in blocks:
        after = start[bottom + 1] if bottom + 1 < len(start) else inf
        before = end[top - 1] if top else 0.0
        # A cue that starts earlier than this one, or that it overlaps, does not limit it.
        limit = inf if after < end[bottom] or isnan(after) else after
        end[bottom] = max(end[bottom], min(start[top] + needed, limit))
        if not isnan(before):
            start[top] = min(start[top], max(end[bottom] - needed, before))
        start[top + 1 : bottom + 1] = end[top:bottom] = nan


def _drop_early_stamps(times: CueTimes) -> None:
    """Ignore a start that comes before the same speaker can have said the words above it."""
    start, end = times.start, times.end
    first, last, size = runs_of(times)
    unended = np.isnan(end[last])
    one_speaker = times.speaker[first[1:]] == times.speaker[last[:-1]]
    room = np.diff(start[first])
    may_join = unended[:-1] & unended[1:] & one_speaker & (room > 0)
    for run in np.flatnonzero(may_join & _too_fast(size[:-1], room)).tolist():
        words = size[run]
        for following in range(run + 1, len(first)):
            length = start[first[following]] - start[first[run]]
            if not (may_join[following - 1] and _too_fast(words, length)):
                break
            start[first[following]] = nan
            words += size[following]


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
