"""Tables as CSV, Parquet or ARFF."""

import csv
from collections.abc import Iterator
from itertools import chain
from types import SimpleNamespace

import numpy as np
import orjson

from peakfinder.core import Table
from peakfinder.errors import InputError, require_extra
from peakfinder.io.files import PathLike
from peakfinder.io.output import Drafts, format_suffix, replacing
from peakfinder.io.tables.reading import FORMULA_STARTS

SUFFIXES = (".csv", ".parquet", ".arff")
_DECIMALS = 4
_ROWS = 20_000  # formatted at a time


def as_text(cell: str) -> str:
    """Keep a spreadsheet from running a cell as a formula, with its own mark: an apostrophe."""
    return f"'{cell}" if cell.lstrip(" ").startswith(FORMULA_STARTS) else cell


def _cells(column: np.ndarray) -> list[str]:
    if column.dtype.kind in "OU":
        return [as_text(cell) if isinstance(cell, str) else cell for cell in column.tolist()]
    if not len(column):
        return []
    whole = column.dtype.kind != "f"
    numbers = column.astype(int) if whole else column.astype(float).round(_DECIMALS) + 0.0
    # orjson writes numbers ten times as fast as repr does, and NaN as null.
    listed = orjson.dumps(numbers, option=orjson.OPT_SERIALIZE_NUMPY).decode()
    return listed[1:-1].replace("null", "").split(",")


def csv_text(table: Table) -> Iterator[str]:
    """The table as CSV, a piece at a time. What was not measured is empty."""
    # The csv module quotes a carriage return only if its line terminator has one. So it writes
    # "\r\n", and each row's end is then changed to "\n".
    rows: list[str] = []
    writer = csv.writer(SimpleNamespace(write=rows.append), lineterminator="\r\n")
    writer.writerow(map(as_text, table))
    for first in range(0, max(len(next(iter(table.values()))), 1), _ROWS):
        columns = (_cells(column[first : first + _ROWS]) for column in table.values())
        writer.writerows(zip(*columns, strict=True))
        yield "\n".join([row[:-2] for row in rows]) + "\n"
        rows.clear()


def _arff_text(table: Table) -> Iterator[str]:
    escapes = str.maketrans({"\\": "\\\\", "'": "\\'", "\n": "\\n", "\r": "\\r"})
    yield "@relation peakfinder\n\n"
    for name, column in table.items():
        yield f"@attribute {name} {'string' if column.dtype.kind in 'OU' else 'numeric'}\n"
    yield "\n@data\n"
    for first in range(0, len(next(iter(table.values()))), _ROWS):
        columns = [
            [f"'{cell.translate(escapes)}'" for cell in part]
            if part.dtype.kind in "OU"
            else [cell or "?" for cell in _cells(part)]
            for part in (column[first : first + _ROWS] for column in table.values())
        ]
        yield from (",".join(row) + "\n" for row in zip(*columns, strict=True))


def check_table_format(path: PathLike) -> str:
    """The extension of `path`, where we can write a table with it."""
    suffix = format_suffix(path)
    if suffix not in SUFFIXES:
        raise InputError(f"{path}: a table's name must end in one of {', '.join(SUFFIXES)}.")
    if suffix == ".parquet":
        require_extra("parquet", "pyarrow", purpose=f"{path}: writing Parquet")
    return suffix


def write_table(table: Table, path: PathLike, drafts: Drafts | None = None) -> None:
    """Write the format that the extension names."""
    suffix = check_table_format(path)
    with replacing(path, drafts) as draft:
        if suffix == ".parquet":
            import pandas as pd

            draft.write_bytes(pd.DataFrame(table).to_parquet(index=False))
            return
        # Excel reads accents only behind a byte order mark; other readers are better off without.
        text = (column for column in table.values() if column.dtype.kind in "OU")
        accents = not all(str(cell).isascii() for cell in chain(table, *text))
        encoding = "utf-8-sig" if accents and suffix == ".csv" else "utf-8"
        with draft.open("w", encoding=encoding, errors="replace", newline="") as file:
            file.writelines(csv_text(table) if suffix == ".csv" else _arff_text(table))
