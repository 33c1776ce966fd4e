"""Published word norms and users' own tables, brought to the scale of -1 to 1."""

import re

import numpy as np

from peakfinder.errors import mistake, quoted
from peakfinder.io.files import PathLike
from peakfinder.io.notes import Notes
from peakfinder.io.tables.reading import Rows, parse_table, read_table_text
from peakfinder.lexicon.ratings import Lexicon
from peakfinder.lexicon.spelling import plain

_COLUMNS = {
    "word": ["words", "term", "woord"],
    "valence": ["pleasantness", "pleas", "V.Mean.Sum", "VAL", "All M V"],
    "arousal": ["activation", "activ", "A.Mean.Sum", "AROU", "All M A"],
}
# The lowest and the highest rating of each published scale.
_WHISSELL, _NRC, _NINE_POINT, _MOORS, _SIGNED = (1, 3), (0, 1), (1, 9), (1, 7), (-1, 1)
_HEADER_CHARACTERS = 4096  # characters; enough for any title and header
_NUMBER = r"([-+]?\d+(?:\.\d+)?)"
_STATED_SCALE = re.compile(rf"(?im)^\W*scale[:= ]+{_NUMBER} ?(?:to|-|–|\.\.) ?{_NUMBER}\W*$")
_STATISTICS_ROW = re.compile(r"(?m)^(?:[^\w\n]+(?:M|SD|N))+[^\w\n]*$")
_SENSE = re.compile(r" ?\([^()]*\)$")
_STATE_THE_SCALE = 'Put a first line such as "scale: 1 to 9" or "scale: -1 to 1" above the table.'


def read_lexicon(path: PathLike, *, notes: Notes | None = None) -> Lexicon:
    """Read Whissell's, Warriner's, NRC's, Glasgow's or Moors's layout, or word,valence,arousal."""
    text = read_table_text(path, _COLUMNS, required=list(_COLUMNS), notes=notes)
    top = text[:_HEADER_CHARACTERS]
    stated = _STATED_SCALE.search(top.replace("\N{MINUS SIGN}", "-"))
    if stated:
        top = top[: stated.start()] + top[stated.end() :]
    top = _STATISTICS_ROW.sub("", top)  # the second header row of the Glasgow Norms
    for dimension in "VA":  # Moors et al. repeat each heading for women and for men
        top = re.sub(rf"(?i)\bM[ ._]{dimension}\b", f"All M {dimension}", top, count=1)
    rows = parse_table(
        top + text[_HEADER_CHARACTERS:],
        path,
        _COLUMNS,
        required=list(_COLUMNS),
        headerless=_without_header,
    )
    ratings = np.column_stack([rows.numbers("valence"), rows.numbers("arousal")])
    low, high = map(float, stated.groups()) if stated else _scale(rows, ratings)
    if low >= high:
        raise mistake(
            path, None, f"the scale must rise, not run from {low:g} to {high:g}. {_STATE_THE_SCALE}"
        )
    if (low, high) == _WHISSELL:
        ratings[~ratings.any(axis=1)] = np.nan  # her file gives zeros for a word that nobody rated
    for row, column in np.argwhere((ratings < low) | (ratings > high))[:1]:
        problem = f"{ratings[row, column]:g} lies outside the scale of {low:g} to {high:g}."
        raise rows.error(row, f"{problem} Correct it, or state the scale. {_STATE_THE_SCALE}")
    return _by_spelling(rows, (2 * ratings - low - high) / (high - low))


def _without_header(top: list[list[str]]) -> list[str] | None:
    """Whissell's file and NRC's both hold a word and three numbers, valence and arousal first."""
    widths = [len(cells) for cells in top]
    if max(widths, key=widths.count) == 4 and re.fullmatch(r"[\d.,]+", top[0][1]):
        return ["word", "valence", "arousal", "third"]
    return None


def _scale(rows: Rows, ratings: np.ndarray) -> tuple[float, float]:
    """The scale that the layout implies. One stray value does not change it; it is reported."""

    def mostly(scale: tuple[int, int]) -> bool:
        return bool(np.mean((scale[0] <= ratings) & (ratings <= scale[1])) > 0.5)

    heading = re.sub(r"[\W_]", "", rows.headings.get("valence", "")).lower()
    if not rows.headings:
        if rows.separator in " \t" and mostly(_WHISSELL):
            return _WHISSELL
        if rows.separator == "\t" and mostly(_NRC) and ratings.min() >= 0:
            return _NRC
        problem = "without a header, the columns could be in any order."
        raise mistake(rows.path, None, f"{problem} Add one, such as word,valence,arousal,imagery.")
    glasgow = {"valence_n", "imageability", "imag"} & set(rows.columns) and "length" in rows
    if heading.startswith("pleas") and ("imagery" in rows or "image" in rows):
        return _WHISSELL
    if heading == "vmeansum" or glasgow:
        return _NINE_POINT
    if heading == "allmv":
        return _MOORS
    if mostly(_SIGNED) and ratings.min() < 0:  # also the second version of NRC-VAD
        return _SIGNED
    if mostly(_NRC) and "dominance" in rows and rows.headings["word"].lower() == "word":
        return _NRC
    lowest, highest = ratings.argmin(), ratings.argmax()
    problem = (
        f"the ratings run from {ratings.min():g} (line {rows.lines[lowest // 2]}) to "
        f"{ratings.max():g} (line {rows.lines[highest // 2]}), which does not tell their scale."
    )
    raise mistake(rows.path, None, f"{problem} {_STATE_THE_SCALE}")


def _by_spelling(rows: Rows, ratings: np.ndarray) -> Lexicon:
    """Average the entries of one spelling. A sense, "bank (river)", counts only without "bank"."""
    entries = rows.text("word")
    if "" in entries:
        heading = quoted(rows.headings.get("word", "word"))
        raise rows.error(entries.index(""), f"no word under {heading}. Add it, or delete the row.")
    sense = np.array([entry.endswith(")") for entry in entries])
    index: dict[str, int] = {}
    stems = (_SENSE.sub("", entry) or entry if entry[-1] == ")" else entry for entry in entries)
    spelling = np.array([index.setdefault(plain(stem), len(index)) for stem in stems])
    counted = ~sense | (np.bincount(spelling, ~sense)[spelling] == 0)
    valence, arousal = (
        (np.bincount(spelling, column * counted) / np.bincount(spelling, counted)).tolist()
        for column in ratings.T
    )
    return Lexicon(index, valence, arousal)
