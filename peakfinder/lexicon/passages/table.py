"""The passage model's table for one language: its file, and how written words are found in it."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from pathlib import Path

import numpy as np

from peakfinder.lexicon.spelling import plain

TABLES = Path(__file__).parent / "tables"
COLUMNS = (
    "weight",  # what the word adds to significance in a wholly personal context
    "phrase",  # how much more personal it makes the few words next to it, in logits
    "passage",  # the same for the passage around it
    "valence",
    "negation",  # 1 for a word that negates those after it, else 0
)
_PART = re.compile(r"[^\W\d_]+")
_SHORTEST_STEM = 5  # letters; shorter beginnings are too often other words
_LONGEST_ENDING = 4  # letters, as in Polish "-ście" and Spanish "-ndo"


@dataclass(frozen=True, eq=False)
class WordTable:
    rows: Mapping[str, int]  # by plain spelling; two words that go together have a space between
    values: np.ndarray  # a row for each entry, with COLUMNS
    usual_context: float  # in logits: how personal a context of unknown words is
    negation_effect: float  # the share by which a negation changes valence

    def look_up(self, texts: Sequence[str]) -> np.ndarray:
        """A row of values for each word, as written. An unknown word has zeros."""
        found, positions = find_entries(texts, self.rows)
        values = np.array([self.values[rows].sum(axis=0, dtype=float) for rows in found])
        return values[positions]

    def save(self, path: Path) -> None:
        np.savez_compressed(
            path,
            entries=np.frombuffer("\n".join(self.rows).encode(), np.uint8),
            columns=self.values.T.astype(np.float16, order="C"),
            usual_context=self.usual_context,
            negation_effect=self.negation_effect,
        )


@cache
def passage_languages() -> tuple[str, ...]:
    """The languages whose passages can be rated."""
    return tuple(sorted(path.stem for path in TABLES.glob("*.npz")))


@cache
def shipped_table(language: str) -> WordTable:
    with np.load(TABLES / f"{language}.npz", allow_pickle=False) as stored:
        entries = stored["entries"].tobytes().decode().split("\n")
        return WordTable(
            dict(zip(entries, range(len(entries)), strict=True)),
            stored["columns"].T,
            float(stored["usual_context"]),
            float(stored["negation_effect"]),
        )


def find_entries(
    texts: Sequence[str], rows: Mapping[str, int]
) -> tuple[list[list[int]], np.ndarray]:
    """The rows of each distinct form among the words, and each word's position among the forms.

    Both words of a listed pair, such as "passed away", take the pair's row.
    """
    spelling = {text: plain(text) for text in set(texts)}
    spellings = [spelling[text] for text in texts]
    forms = spellings.copy()
    for index, pair in enumerate(map(" ".join, pairwise(spellings))):
        if pair in rows:
            forms[index] = forms[index + 1] = pair
    distinct: dict[str, int] = {}
    positions = np.array([distinct.setdefault(form, len(distinct)) for form in forms], int)
    return [_rows_of(form, rows) for form in distinct], positions


def _rows_of(form: str, rows: Mapping[str, int]) -> list[int]:
    """The form's own row, or else those of its parts, as in "l'enterrement" and "abraçou-me"."""
    if form in rows:
        return [rows[form]]
    stems = (_listed_stem(part, rows) for part in _PART.findall(form))
    return [rows[stem] for stem in stems if stem]


def _listed_stem(word: str, rows: Mapping[str, int]) -> str | None:
    """The word, or else its longest listed beginning, which serves for a rare inflection."""
    shortest = min(len(word), max(_SHORTEST_STEM, len(word) - _LONGEST_ENDING))
    beginnings = (word[:length] for length in range(len(word), shortest - 1, -1))
    return next((each for each in beginnings if each in rows), None)
