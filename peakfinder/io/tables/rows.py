"""The rows of a table that has been read, and its cells as numbers and times."""

import re
import unicodedata
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from peakfinder.errors import InputError, mistake, quoted
from peakfinder.io.files import PathLike
from peakfinder.io.times import parse_time, parse_times

_HUGE = 1e300  # a larger number counts as infinite
_DAY_S = 86_400.0
_MISSING = {"", "nan", "na", "n/a", "#n/a", "null", "none", "-", "--", "?"}
NUMBER = re.compile(r"[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d+)?")
# For each decimal mark, a number with marks between its thousands.
_WITH_THOUSANDS = {
    decimal: re.compile(rf"[-+]?[1-9]\d{{0,2}}(?:[{group} ']\d{{3}})+(?:[{decimal}]\d+)?")
    for decimal, group in (".,", ",.")
}


@dataclass(frozen=True)
class Rows:
    """The data rows of a table, by column. `name in rows` says whether a column is there."""

    path: PathLike
    columns: dict[str, list[str]]  # in the file's order
    lines: list[int]  # the line of the file on which each row starts
    headings: dict[str, str]  # each column's heading as written; empty without a header
    units: dict[str, float]  # seconds per unit, where the heading or a row of units gives one
    separator: str
    repeated: frozenset[str]  # names that several columns bear

    def __len__(self) -> int:
        return len(self.lines)

    def __contains__(self, name: str) -> bool:
        return name in self.columns

    def error(self, row: int, problem: str) -> InputError:
        """The error to raise for a problem in one row; it names the file and the line."""
        return mistake(self.path, self.lines[row], problem)

    def text(self, name: str) -> list[str]:
        """A column's cells, stripped. All are "" where the table has no such column."""
        if name in self.repeated:
            problem = f"several columns are named {quoted(self.headings[name])}. Keep one."
            raise mistake(self.path, None, problem)
        return self.columns.get(name) or [""] * len(self)

    def numbers(self, name: str, *, allow_empty: bool = False) -> np.ndarray:
        """A column as finite floats. With `allow_empty`, an empty cell or n/a is NaN."""
        return self._floats(name, allow_empty, "a number", 1.0, lambda cell: None)

    def times(self, name: str, *, allow_empty: bool = False, unit: float = 1.0) -> np.ndarray:
        """A column as seconds, in any spelling that `times.parse_time` knows.

        A bare number counts `unit` seconds, unless the heading names a unit, as in "start (ms)",
        or the numbers are a spreadsheet's fractions of a day.
        """
        cells = self.text(name)
        if all(":" in cell for cell in cells) and None not in (clocks := parse_times(cells)):
            times = np.array(clocks, float)
        elif (decimals := self._day_fraction_decimals(name)) is not None:
            return (self.numbers(name, allow_empty=allow_empty) * _DAY_S).round(decimals)
        else:
            expected, scale = "a time such as 62.5 or 1:02.5", self.units.get(name, unit)
            times = self._floats(name, allow_empty, expected, scale, parse_time)
        # Excel takes a typed 25:30 for hours and minutes, and from 24:00 on saves it as 25:30:00.
        late = np.flatnonzero(times >= _DAY_S)
        if len(late) and all(re.fullmatch(r"\d+:\d\d:00", cells[row]) for row in late):
            is_day_long = (times[times < _DAY_S] > _DAY_S / 2).any()
            times[late] /= 1 if is_day_long else 60
        return times

    def holds_day_fractions(self, name: str) -> bool:
        """Whether a column holds times as Excel stores them, in days: 0.000289352 is 0:00:25."""
        return self._day_fraction_decimals(name) is not None

    def _day_fraction_decimals(self, name: str) -> int | None:
        """To how many decimals of a second a column gives fractions of a day; None if it does not.

        They are all below 1, as are the table's starts and ends, and have many digits, which make
        whole seconds or milliseconds.
        """
        names = [each for each in {name, "start", "end"} if each in self]
        days, decimals = [], 0
        for cell in (cell for each in names for cell in self.columns[each]):
            if cell.lower() in _MISSING:
                continue
            if not NUMBER.fullmatch(cell := cell.replace(",", ".")) or not 0 <= float(cell) < 1:
                return None
            days.append(float(cell))
            decimals = max(decimals, len(f"{days[-1]:.12f}".rstrip("0")) - 2)
        if decimals < 5 or self.units.get(name, 1.0) != 1.0:
            return None
        seconds = np.array(days) * _DAY_S
        # Excel's General format keeps nine decimals, and fewer where the column is narrow.
        tolerance = _DAY_S * 0.51 * 10.0 ** -min(decimals, 9)
        fitting = (
            places
            for places in ((0, 3) if decimals >= 8 else (0,))
            if (abs(seconds - seconds.round(places)) <= tolerance).all()
        )
        return next(fitting, None)

    def _floats(
        self,
        name: str,
        allow_empty: bool,
        expected: str,
        scale: float,
        parse_other: Callable[[str], float | None],
    ) -> np.ndarray:
        cells = self.text(name)
        with suppress(ValueError):
            values = np.array(cells, float)
            if (abs(values) < _HUGE).all() and "_" not in "".join(cells):
                return values * scale
        values = np.full(len(cells), np.nan)
        grouped = "," in "".join(cells)  # then 1.234 may mean 1234
        for row, cell in enumerate(cells):
            value = float(cell) if NUMBER.fullmatch(cell) else None
            if ":" not in cell and (value is None or (grouped and cell[-4:-3] == ".")):
                value = self._local_number(name, row)
            value = parse_other(cell) if value is None else value * scale
            if value is not None and abs(value) < _HUGE:
                values[row] = value
            elif not (allow_empty and cell.lower() in _MISSING):
                found = quoted(cell) if cell else "an empty cell"
                heading = quoted(self.headings.get(name, name))
                raise self.error(row, f"expected {expected} under {heading}, but found {found}.")
        return values

    def _local_number(self, name: str, row: int) -> float | None:
        """A number that may have a decimal comma, marks between thousands or a long minus."""
        cell = self.text(name)[row]
        if not cell.isascii():
            cell = unicodedata.normalize("NFKC", cell).replace("\u2212", "-")
        marks = [mark for mark, pattern in _WITH_THOUSANDS.items() if pattern.fullmatch(cell)]
        if marks and cell.count(",") + cell.count(".") == 1 and not re.search("[ ']", cell):
            # With a single mark, as in 1,234, the other numbers tell what it means.
            decimal = self._decimal_mark(name)
            if decimal is None and "," in cell:
                problem = (
                    f"{quoted(cell)} may mean {cell.replace(',', '.')} or {cell.replace(',', '')}. "
                    "Write numbers with a decimal point and no mark between thousands."
                )
                raise self.error(row, problem)
            marks = [mark for mark in marks if mark == (decimal or ".")]
        if marks:
            cell = re.sub(rf"[^-\d{marks[0]}]", "", cell)
        cell = cell.replace(",", ".")
        return float(cell) if NUMBER.fullmatch(cell) else None

    @cached_property
    def _decimal_marks(self) -> dict[str, str | None]:
        """Each column's decimal mark, where a number shows it beyond doubt."""
        decimal = r"(?m)^[-+\u2212]?(?:(?:0?|\d{4,})([.,])\d+|\d[\d., \xa0]{0,20}([.,])"
        decimal += r"(?:\d\d?|\d{4,})|\d{1,3}(?:,\d{3})+(\.)\d+|\d{1,3}(?:\.\d{3})+(,)\d+)$"
        found = {name: re.search(decimal, "\n".join(cells)) for name, cells in self.columns.items()}
        return {name: match and match[match.lastindex or 0] for name, match in found.items()}

    def _decimal_mark(self, name: str) -> str | None:
        if self._decimal_marks[name]:
            return self._decimal_marks[name]
        others = set(self._decimal_marks.values()) - {None}
        if len(others) == 1:
            return others.pop()
        # Spreadsheets separate with semicolons where the comma is decimal.
        return "," if self.separator == ";" else None
