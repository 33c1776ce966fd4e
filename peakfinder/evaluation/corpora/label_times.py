"""The times in a table of labelled peaks, where they may not be the seconds that they look like.

People type 0.25 for 0:25. A spreadsheet takes 0:25 for 25 minutes, and saves it as 00:25:00 or
as 0.017361 of a day. The lengths of the marks show these cases, and the lengths of the recordings
show which reading is possible. Where more than one is, the table is refused.
"""

import re
from collections.abc import Callable

import numpy as np

from peakfinder.core import Seconds
from peakfinder.errors import InputError, quoted
from peakfinder.io.notes import Notes
from peakfinder.io.tables.rows import Rows
from peakfinder.io.times import clock

Durations = Callable[[int], Seconds]  # the length of a row's recording, or NaN; may open it

# How far past the end of its recording a mark may lie: rounding, and a window that overhangs.
_START_TOLERANCE: Seconds = 1.0
_END_TOLERANCE: Seconds = 30.0
# Peaks last about 10 s (Jochems et al. 2010, §4.1). Lengths outside this range are checked.
_SHORT_MARK: Seconds = 1.0
_LONG_MARK: Seconds = 180.0
_DAY: Seconds = 86_400.0


def is_past_end(start: np.ndarray, end: np.ndarray, duration: np.ndarray | Seconds) -> np.ndarray:
    """Whether each mark lies beyond the end of its recording."""
    return np.maximum(start - _START_TOLERANCE, end - _END_TOLERANCE) > duration


def mark_times(rows: Rows, duration_of: Durations, notes: Notes) -> tuple[np.ndarray, np.ndarray]:
    """Each row's start and end in seconds, or NaN where they are empty."""
    start = rows.times("start", allow_empty=True)
    end = rows.times("end", allow_empty=True, unit=rows.units.get("start", 1.0))
    if "start" in rows.units and not re.search(r"(?i)m\W?ss", rows.headings["start"]):
        return start, end  # the heading names the unit
    times = np.array([start, end])
    cells = np.array([rows.text("start"), rows.text("end")], object)
    in_days = rows.holds_day_fractions("start")
    is_number = _cells_matching(cells, r"[\d.,]+(?:[eE][-+]?\d+)?") & (not in_days)
    has_hours = _cells_matching(cells, r"\d+:\d+:.*").all(axis=0) | in_days
    whole_minutes = times % 60 == 0 if in_days else _cells_matching(cells, r".*:00\D*")
    # The times if hours stand for minutes. From 24:00:00 on, `Rows.times` has assumed that already.
    typed = np.where(_cells_matching(cells, r"(?:2[4-9]|[3-9]\d|\d{3,}):.*"), times, times / 60)
    annotators = np.array(rows.text("annotator"), object)
    for annotator in dict.fromkeys(annotators):  # each may have their own way to write times
        own = (annotators == annotator) & np.isfinite(start + end)
        chosen = np.flatnonzero(own & has_hours)
        if len(chosen) and whole_minutes[:, chosen].all():
            saved_length = 60 * np.median(typed[1, chosen] - typed[0, chosen])
            if in_days and saved_length / _DAY * 60 >= _SHORT_MARK:  # decimal minutes, perhaps
                raise _ambiguous(rows, chosen[0])
            if in_days or saved_length >= _LONG_MARK:
                _check_minutes_and_seconds(rows, chosen, typed[:, chosen], duration_of, notes)
                times[:, chosen] = typed[:, chosen]
        _refuse_minutes(rows, times, is_number & own, duration_of)
    return times[0], times[1]


def _cells_matching(cells: np.ndarray, pattern: str) -> np.ndarray:
    return np.vectorize(lambda cell: bool(re.fullmatch(pattern, cell)), otypes=[bool])(cells)


def _check_minutes_and_seconds(
    rows: Rows, chosen: np.ndarray, typed: np.ndarray, duration_of: Durations, notes: Notes
) -> None:
    """Refuse unless the times fit their recordings as minutes and seconds, and not as hours."""
    durations = np.array([duration_of(row) for row in chosen.tolist()])
    start, end = typed
    fits, fits_as_hours = (not is_past_end(start * k, end * k, durations).any() for k in (1, 60))
    if fits_as_hours or not fits:
        raise _ambiguous(rows, chosen[0])
    notes.add(
        f"{rows.path}: a spreadsheet took its minutes and seconds for hours and minutes, so "
        f"{quoted(rows.text('start')[chosen[0]])} is read as {clock(start[0])}."
    )


def _refuse_minutes(
    rows: Rows, times: np.ndarray, is_number: np.ndarray, duration_of: Durations
) -> None:
    """Refuse marks such as 0.25 to 0.32 or 0.55 to 1:03, if most could be minutes."""
    start, end = times
    has_fraction = is_number & (times % 1 > 0)
    too_short = has_fraction.any(axis=0) & (end - start < _SHORT_MARK)
    ends_as_clock = has_fraction[0] & ~is_number[1] & (start * 60 <= end)
    doubtful = np.flatnonzero(too_short | ends_as_clock).tolist()
    as_minutes = 60 * np.where(is_number[1], end, start)
    fitting = [row for row in doubtful if as_minutes[row] <= duration_of(row) + _START_TOLERANCE]
    if len(fitting) > len(doubtful) / 2:
        raise _ambiguous(rows, fitting[0])


def _ambiguous(rows: Rows, row: int) -> InputError:
    start, end = (quoted(rows.text(name)[row]) for name in ("start", "end"))
    return rows.error(
        row,
        f"the times {start} and {end} are ambiguous: they may be minutes and seconds, or a "
        "spreadsheet may have saved them as fractions of a day or as hours and minutes. Write "
        "them as 0:00:25, or name the unit in the headings, as in start_s or start_min.",
    )
