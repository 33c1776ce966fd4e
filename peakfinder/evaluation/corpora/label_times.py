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
from peakfinder.io.tables.rows import NUMBER, Rows

Durations = Callable[[int], Seconds]  # the length of a row's recording, or NaN; may open it

# How far past the end of its recording a mark may lie: rounding, and a window that overhangs.
_START_TOLERANCE: Seconds = 1.0
_END_TOLERANCE: Seconds = 30.0
# Peaks last about 10 s (Jochems et al. 2010, §4.1). Lengths outside this range are checked.
_SHORT_MARK: Seconds = 1.0
_LONG_MARK: Seconds = 180.0
_TYPED_DECIMALS = 5  # a number with more was computed by a program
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
    is_number = np.vectorize(lambda cell: bool(NUMBER.fullmatch(cell.replace(",", "."))))(cells)
    has_hours = np.vectorize(lambda cell: cell.count(":") == 2)(cells)
    annotators = np.array(rows.text("annotator"), object)
    for annotator in dict.fromkeys(annotators):  # each may have their own way to write times
        own = (annotators == annotator) & np.isfinite(start + end)
        for spelling, factors_of in ((is_number, _day_factors), (has_hours, _clock_factors)):
            chosen = np.flatnonzero(own & spelling.all(axis=0))
            if len(chosen) and (factors := factors_of(times[:, chosen])):
                times[:, chosen] = _fitting_times(rows, chosen, times, factors, duration_of)
                own[chosen] = False
                notes.add(
                    f"{rows.path}: a spreadsheet has changed its times, so "
                    f"{quoted(cells[0, chosen[0]])} is read as {times[0, chosen[0]]:g} s."
                )
        _refuse_minutes(rows, times, is_number & own, duration_of)
    return times[0], times[1]


def _day_factors(times: np.ndarray) -> list[float]:
    """If the numbers are fractions of a day: the factors to seconds, from 0:00:25 and from 0:25."""
    length = np.median(times[1] - times[0])
    if not 0 < length * 60 < _SHORT_MARK or (times.round(_TYPED_DECIMALS) == times).all():
        return []
    return [factor for factor in (_DAY, _DAY / 60) if length * factor >= _SHORT_MARK]


def _clock_factors(times: np.ndarray) -> list[float]:
    """If times such as 00:25:00 may have been typed as 0:25: the factors for both readings."""
    whole_minutes = not (times % 60).any()
    return [1.0, 1 / 60] if whole_minutes and np.median(times[1] - times[0]) >= _LONG_MARK else []


def _fitting_times(
    rows: Rows, chosen: np.ndarray, times: np.ndarray, factors: list[float], duration_of: Durations
) -> np.ndarray:
    """The chosen rows' times, under the only factor that keeps them inside their recordings."""
    durations = np.array([duration_of(row) for row in chosen.tolist()])
    readings = ((times[:, chosen] * factor).round(1) for factor in factors)
    fitting = [each for each in readings if not is_past_end(each[0], each[1], durations).any()]
    if len(fitting) != 1:
        raise _ambiguous(rows, chosen[0])
    return fitting[0]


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
