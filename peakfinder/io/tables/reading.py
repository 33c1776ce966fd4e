"""The one reader of tables as people save them: transcripts, manifests, lexicons, comments."""

import re
import unicodedata
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate, compress, islice, repeat
from operator import itemgetter

import numpy as np

from peakfinder.errors import mistake, quoted
from peakfinder.io.files import PathLike
from peakfinder.io.notes import Notes
from peakfinder.io.tables.rows import NUMBER, Rows
from peakfinder.io.tables.workbooks import WORKBOOK_SUFFIXES, is_workbook, workbook_text
from peakfinder.io.text import decode, read_bytes
from peakfinder.io.times import UNITS

Aliases = Mapping[str, Sequence[str]]
Cells = tuple[str, ...]  # a row; the garbage collector skips tuples of strings, unlike lists
Layouts = Sequence[Sequence[str]] | Callable[[list[list[str]]], Sequence[str] | None]

TABLE_SUFFIXES = (".csv", ".tsv", *WORKBOOK_SUFFIXES)
FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "\n")  # a spreadsheet would run such a cell
_SEPARATORS = ("\t", ";", ",", "|", " ")
_NO_SEPARATOR = "\r"  # for a table of one column; decoded text never holds it
_TOP_ROWS = 40  # the header is among these


@dataclass(frozen=True)
class Shape:
    """How a table is laid out."""

    separator: str
    first_line: int  # of the header, or of the data where there is none
    header: list[str]
    names: Sequence[str]
    below: Sequence[list[str]] = ()  # the first rows under the header


def read_table(
    path: PathLike,
    aliases: Aliases,
    *,
    required: Sequence[str] = (),
    headerless: Layouts = (),
    notes: Notes | None = None,
) -> Rows:
    """Read a workbook, or text with any separator, skipping a title, units and empty rows.

    `aliases` maps the name of each column that the caller knows to its other names, best first.
    Case, spaces, punctuation and a unit do not count: "Start Time (ms)" matches "start_time".
    Other columns are kept, under their heading in snake case ("Valence Std" is `valence_std`).

    The header is the first row that has all the `required` columns (with none required, any known
    column). Where there is no such row, the layout in `headerless` with as many names as the table
    has columns names them; or `headerless` is a function from the first rows to the names.

    Quoted cells may span lines. The apostrophe that guards a cell such as '=1+1 is removed. A
    table without data rows, and whatever is ambiguous, raises InputError.

    >>> rows = read_table("peaks.csv", {"start": ["begin"], "episode": []}, required=["start"])
    >>> rows.times("start"), rows.text("episode"), rows.numbers("score", allow_empty=True)
    """
    text = read_table_text(path, aliases, required=required, notes=notes)
    return parse_table(text, path, aliases, required=required, headerless=headerless)


def read_table_text(
    path: PathLike, aliases: Aliases, *, required: Sequence[str] = (), notes: Notes | None = None
) -> str:
    """A text file's content or, as CSV, a workbook's first sheet that has these columns."""
    data = read_bytes(path)
    if not is_workbook(data):
        return decode(data, path, notes=notes)

    def has_columns(text: str) -> bool:
        return find_shape(text, aliases, required=required) is not None

    return workbook_text(data, path, has_columns, Notes() if notes is None else notes)


def parse_table(
    text: str,
    path: PathLike,
    aliases: Aliases,
    *,
    required: Sequence[str] = (),
    headerless: Layouts = (),
) -> Rows:
    """`read_table` for text that has been read already."""
    shape = find_shape(text, aliases, required=required, headerless=headerless)
    if shape is None:
        first = next((line for line in text.split("\n", _TOP_ROWS) if line.strip()), "")
        names = ", ".join(required or aliases)
        problem = f"expected a header with the columns {names}, but it starts with {quoted(first)}."
        raise mistake(path, None, problem)
    return shaped_rows(text, path, shape)


def shaped_rows(text: str, path: PathLike, shape: Shape) -> Rows:
    """The rows of a table whose shape `find_shape` has found."""
    lines, body = _split(text, shape.separator, path, len(shape.names))
    top = bisect_left(lines, shape.first_line + bool(shape.header))
    filled = [False] * top + list(map(any, body[top:]))
    lines, body = list(compress(lines, filled)), list(compress(body, filled))
    columns = [list(map(str.strip, cells)) for cells in _by_column(body, lines, shape, path)]
    # Drop blank rows, a repeated header and code fences. The first cell rules out most rows.
    suspect = {"", "```", *shape.header[:1]}
    kept = [cell not in suspect for cell in columns[0]]
    for row in np.flatnonzero(np.logical_not(kept)).tolist():
        cells = [column[row] for column in columns]
        kept[row] = cells != shape.header and "".join(cells) not in ("", "```")
    if not all(kept):
        lines = list(compress(lines, kept))
        columns = [list(compress(column, kept)) for column in columns]

    headings = dict(zip(shape.names, shape.header, strict=False))
    units = {name: _split_unit(heading)[1] for name, heading in headings.items()}
    stop = len(lines) - _ends_in_total(columns)
    has_units = bool(lines and headings) and _is_units_row([column[0] for column in columns])
    if has_units:
        for name, column in zip(shape.names, columns, strict=True):
            units[name] = units[name] or UNITS.get(_snake_case(column[0]))
    sequences: list[list] = [lines, *columns]
    for each in sequences:
        del each[stop:], each[:has_units]
    if not lines:
        raise mistake(path, None, "the table has a header but no rows.")
    named = {name: column for name, column in zip(shape.names, columns, strict=True) if name}
    if re.search(rf"' *[{re.escape(''.join(FORMULA_STARTS))}]", text):
        named = {name: list(map(_without_formula_guard, cells)) for name, cells in named.items()}
    repeated = frozenset(name for name, count in Counter(shape.names).items() if count > 1)
    known_units = {name: unit for name, unit in units.items() if unit}
    return Rows(path, named, lines, headings, known_units, shape.separator, repeated)


def _by_column(
    body: list[Cells], lines: list[int], shape: Shape, path: PathLike
) -> Iterator[Iterator[str]]:
    """The cells of each column. Short rows are filled up; long ones are a mistake."""
    width = len(shape.names)
    for row in np.flatnonzero(np.fromiter(map(len, body), int) != width).tolist():
        if any(map(str.strip, body[row][width:])):
            problem = (
                f"the row has {len(body[row])} cells and the table {width} columns. "
                f"Put quotes around a cell that holds {shape.separator!r}."
            )
            raise mistake(path, lines[row], problem)
        body[row] += ("",) * (width - len(body[row]))
    return (map(itemgetter(column), body) for column in range(width))


def find_shape(
    text: str, aliases: Aliases, *, required: Sequence[str] = (), headerless: Layouts = ()
) -> Shape | None:
    """The separator and columns of a table, from its first rows; None if it is no such table."""
    hint = re.match(r'"?sep=([,;:|\t ])"?[,;\t ]*\n', text, re.IGNORECASE)
    top = "\n".join(text[: 2**17].split("\n", 20 * _TOP_ROWS)[: 20 * _TOP_ROWS])
    samples = {
        separator: list(islice(_filled_rows(top, separator), bool(hint), _TOP_ROWS))
        for separator in ([hint[1]] if hint else _SEPARATORS)
    }
    keys = {
        name: [_comparable(each) for each in (name, *aliases.get(name, ()))]
        for name in (*aliases, *required)
    }
    wanted = tuple(key for each in keys.values() for key in each)
    headers = []
    for separator, sample in samples.items():
        for row, (line, cells) in enumerate(sample, 1):
            if not any(_comparable(cell).startswith(wanted) for cell in cells[:100]):
                continue
            if any(re.fullmatch(r"-?\d+[.,:][\d.,:]+", cell) for cell in cells):
                continue  # a row of data in which someone says "start" or "word"
            cells = cells[1:] if separator == " " and cells[0] == "#" else cells
            names = _column_names(cells, keys)
            known = keys.keys() & names
            # Split at spaces, any sentence is a row, so most of its cells must be known names.
            enough = len(cells) / 2 if separator == " " else 0
            if known >= set(required) and len(known) > enough:
                used = _NO_SEPARATOR if len(cells) == 1 else separator
                rank = (-len(known), line, separator == " ", -len(cells))
                below = [cells for _, cells in sample[row:]]
                headers.append((rank, Shape(used, line, cells, names, below)))
                break
    if headers:
        return min(headers, key=lambda each: each[0])[1]
    for separator, sample in samples.items():
        # A row with a single cell is a title.
        rows = [(line, cells) for line, cells in sample if sum(map(bool, cells)) > 1]
        if 2 * len(rows) >= len(sample) > 0 and (layout := _headerless_names(rows, headerless)):
            return Shape(separator, rows[0][0], [], layout)
    return None


def _headerless_names(
    rows: list[tuple[int, list[str]]], headerless: Layouts
) -> Sequence[str] | None:
    if callable(headerless):
        return headerless([cells for _, cells in rows])
    widths = Counter(max(i for i, cell in enumerate(cells, 1) if cell) for _, cells in rows)
    return next((names for names in headerless if len(names) == widths.most_common()[0][0]), None)


def _filled_rows(text: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    """Each row that is not empty, with its line, however bad its quoting."""
    for line, raw in zip(*_split(text, separator, None, 0), strict=True):
        cells = [cell.strip() for cell in raw]
        if any(cells) and not cells[0].startswith("```"):
            yield line, cells


def _split(
    text: str, separator: str, path: PathLike | None, width: int
) -> tuple[list[int], list[Cells]]:
    """The line on which each row starts, and its cells. Bad quoting is an error, given a `path`."""
    if separator not in " \t" and '"' in text:
        return _split_quoted(text, separator, path)
    lines = text.removesuffix("\n").split("\n")
    if separator == " ":
        rows = [tuple(line.split(None, width - 1)) for line in lines]
    elif '"' not in text:
        rows = list(map(tuple, map(str.split, lines, repeat(separator))))
    elif len({line.count("\t") for line in lines if line.strip()}) == 1:
        # Each line is a whole row. Programs write these unquoted, so a quote may be speech.
        rows = [tuple(map(_unquoted, line.split("\t"))) for line in lines]
    else:
        return _split_quoted(text, separator, path)
    return list(range(1, len(rows) + 1)), rows


def _split_quoted(
    text: str, separator: str, path: PathLike | None
) -> tuple[list[int], list[Cells]]:
    """`_split` for text with quoted cells.

    The csv module refuses a cell over 128 kB, unless its limit is raised for the whole process.
    """
    opening = rf'([{separator}\n]) *+"'
    closing = rf'" *+(?![^{separator}\n])'
    pieces = re.split(rf'{opening}((?:[^"]++|"")*+){closing}', "\n" + text.removesuffix("\n"))
    # Set the quoted cells aside, split what remains, and put them back.
    inside = "\0".join(pieces[2::3]).replace('""', '"')
    quoted_cells = iter(inside.split("\0"))
    pieces[2::3] = "\0" * (len(pieces) // 3)
    outside = "".join(pieces)
    rows = [
        tuple([next(quoted_cells) if cell == "\0" else cell for cell in line.split(separator)])
        if "\0" in line
        else tuple(line.split(separator))
        for line in outside[1:].split("\n")
    ]
    lines = list(range(1, len(rows) + 1))
    if "\n" in inside:
        lines = list(accumulate(("".join(row).count("\n") + 1 for row in rows[:-1]), initial=1))
    if path is not None and '"' in outside and (unclosed := re.search(opening, outside)):
        problem = (
            "a cell opens with a quote and does not end with one. "
            'Put quotes around the whole cell, and write a quote inside it as "".'
        )
        raise mistake(path, lines[outside.count("\n", 1, unclosed.end())], problem)
    return lines, rows


def _unquoted(cell: str) -> str:
    inside = cell[1:-1]
    is_quoted = len(cell) > 1 and cell[0] == cell[-1] == '"' and '"' not in inside.replace('""', "")
    return inside.replace('""', '"') if is_quoted else cell


def _without_formula_guard(cell: str) -> str:
    guarded = cell[:1] == "'" and cell[1:].lstrip(" ").startswith(FORMULA_STARTS)
    return cell[1:].strip() if guarded else cell


def _snake_case(heading: str) -> str:
    heading = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", unicodedata.normalize("NFKC", heading))
    return re.sub(r"[\W_]+", "_", heading.casefold()).strip("_")


def _split_unit(heading: str) -> tuple[str, float | None]:
    """A heading without its unit or format of time, and the seconds in that unit."""
    name = _snake_case(heading)
    if clock := re.search(r"_(h+_)?(m+_)?ss(_ms|_msec|_ff|_mmm|_s+)?$", name):
        return name[: clock.start()], 1.0
    stem, _, last = name.rpartition("_")
    return (stem.removesuffix("_in"), UNITS[last]) if stem and last in UNITS else (name, None)


def _comparable(heading: str) -> str:
    """A heading's letters and digits, in lower case."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", heading[:80]).casefold()))


def _column_names(header: list[str], keys: Aliases) -> list[str]:
    """For each heading, the known column that it is an alias of, or else its own snake case."""
    names = [_snake_case(heading[:200]) for heading in header]
    whole = [name.replace("_", "") for name in names]
    stems = [_split_unit(name)[0].replace("_", "") for name in names]
    taken: set[int] = set()
    for name, aliases in keys.items():
        for alias in aliases:
            spellings = whole if alias in whole else stems
            found = [i for i, key in enumerate(spellings) if key == alias and i not in taken]
            if found:
                # The same time in several units, as ELAN exports it, is one column.
                for column in (i for i in found if whole[i] == whole[found[0]]):
                    names[column] = name
                    taken.add(column)
                break
    return names


def _is_units_row(cells: list[str]) -> bool:
    """Whether a row holds nothing but units of time and dashes."""
    units = ("-", "", "hh:mm:ss", "mm:ss", *UNITS)
    return len(cells) > 1 and all(cell.strip("()[]") in units for cell in cells)


def _ends_in_total(columns: list[list[str]]) -> bool:
    """Whether the last row only sums a column of the others."""
    if len(columns[0]) < 3 or columns[0][-1].lower().rstrip(":") not in ("total", "sum"):
        return False
    for column in columns:
        cells = [cell.replace(",", ".") or "0" for cell in column]
        if all(map(NUMBER.fullmatch, cells)):
            *values, total = map(float, cells)
            if total and abs(sum(values) - total) < 1e-6:
                return True
    return False
