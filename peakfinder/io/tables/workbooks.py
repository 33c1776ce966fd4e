"""A sheet of a workbook as CSV text, with its times as the spreadsheet shows them."""

import csv
import io
import re
from collections.abc import Callable
from datetime import datetime, time, timedelta
from typing import TYPE_CHECKING, Any

from peakfinder.core.limits import MAX_SHEET_CELLS
from peakfinder.errors import mistake, quoted
from peakfinder.io.files import PathLike
from peakfinder.io.notes import Notes
from peakfinder.io.text import normalised

if TYPE_CHECKING:
    from python_calamine import CalamineSheet

WORKBOOK_SUFFIXES = (".xlsx", ".xls", ".ods")
_XLS_START = b"\xd0\xcf\x11\xe0"
_TIME_TYPES = (time, timedelta)


def is_workbook(data: bytes) -> bool:
    """Whether the bytes are an .xlsx, .ods or .xls file."""
    if data.startswith(b"PK\x03\x04"):
        return b"xl/workbook." in data or b"opendocument.spreadsheet" in data[:200]
    return data.startswith(_XLS_START) and "Workbook".encode("utf-16-le") in data


def workbook_text(
    data: bytes, path: PathLike, is_wanted: Callable[[str], bool], notes: Notes
) -> str:
    """The first visible sheet whose text `is_wanted`, or else the first that is not empty."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    from peakfinder.io.zipped import open_zip

    if not data.startswith(_XLS_START):
        with open_zip(data, path):
            pass  # this refuses an archive that is damaged or too large
    try:
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
        visible = (
            workbook.get_sheet_by_name(each.name, load_merged_cells=False)
            for each in workbook.sheets_metadata
            if each.visible == SheetVisibleEnum.Visible and each.typ == SheetTypeEnum.WorkSheet
        )
        texts = {sheet.name: _sheet_text(sheet, data, path) for sheet in visible if sheet.end}
    except CalamineError as error:
        problem = f"the workbook cannot be read ({error}). Save it again, or as CSV."
        raise mistake(path, None, problem) from None
    if not texts:
        raise mistake(path, None, "the workbook is empty.")
    chosen = next((name for name in texts if is_wanted(texts[name])), next(iter(texts)))
    if others := [quoted(name) for name in texts if name != chosen]:
        notes.add(f"{path}: read the sheet {quoted(chosen)} and left out {', '.join(others)}.")
    return texts[chosen]


def _sheet_text(sheet: "CalamineSheet", data: bytes, path: PathLike) -> str:
    last_row, last_column = sheet.end or (0, 0)
    if (last_row + 1) * (last_column + 1) > MAX_SHEET_CELLS:
        problem = (
            f"the sheet {quoted(sheet.name)} spans more than the limit of {MAX_SHEET_CELLS:,} "
            "cells. Delete stray cells far from the table, or save it as CSV."
        )
        raise mistake(path, None, problem)
    values = sheet.to_python(skip_empty_area=False)
    rows = [[each if type(each) is str else _cell_text(each) for each in row] for row in values]
    # Excel stores a typed 1:23 as an hour and 23 minutes, and shows it as typed. Only the cell's
    # format tells it from 1:23:00, and reading formats is slow.
    whole_minutes = [
        (row, column)
        for row, cells in enumerate(values)
        for column, value in enumerate(cells)
        if type(value) in _TIME_TYPES and rows[row][column].endswith(":00")
    ]
    if whole_minutes and not data.startswith(b"mimetype", 30):  # .ods shows the seconds
        for row, column in _shown_without_seconds(whole_minutes, sheet.name, data, path):
            rows[row][column] = rows[row][column].removesuffix(":00")
    text = io.StringIO()
    csv.writer(text).writerows(row[(sheet.start or (0, 0))[1] :] for row in rows)
    return normalised(text.getvalue())


def _cell_text(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.15g}"  # the digits that Excel keeps
    if isinstance(value, time):
        value = datetime.combine(datetime.min, value) - datetime.min
    if isinstance(value, timedelta):
        minutes, milliseconds = divmod(round(abs(value.total_seconds()) * 1000), 60_000)
        seconds = f"{milliseconds / 1000:06.3f}".removesuffix(".000")
        return f"{'-' * (value.days < 0)}{minutes // 60}:{minutes % 60:02}:{seconds}"
    return str(value)


def _shown_without_seconds(
    cells: list[tuple[int, int]], sheet: str, data: bytes, path: PathLike
) -> list[tuple[int, int]]:
    """Those of the cells (row and column, from 0) whose number format has no seconds."""
    if data.startswith(_XLS_START):
        problem = "this old format does not tell us a time of 1:23 from 1:23:00. Save it as .xlsx."
        raise mistake(path, cells[0][0] + 1, problem)
    from openpyxl import load_workbook

    try:
        workbook = load_workbook(io.BytesIO(data), read_only=True, keep_links=False)
        width = max(column for _, column in cells) + 1
        rows = workbook[sheet].iter_rows(1, cells[-1][0] + 1, 1, width)
        formats = [[cell.number_format or "" for cell in row] for row in rows]
        # Brackets hold a locale or a colour, and quotes hold literal text.
        codes = (re.sub(r'\[[^]]{3,}\]|"[^"]*"', "", formats[row][column]) for row, column in cells)
        return [cell for cell, code in zip(cells, codes, strict=True) if "s" not in code.lower()]
    except Exception as error:  # openpyxl has no error class of its own for a damaged file
        problem = f"the formats of its times cannot be read ({error}). Save it again, or as CSV."
        raise mistake(path, None, problem) from None
