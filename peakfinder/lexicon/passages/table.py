"""The passage model's table for one language: its file, and how written words are found in it."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import chain, compress, count, pairwise
from pathlib import Path

import numpy as np

from peakfinder.lexicon.spelling import plain

TABLES = Path(__file__).parent / "tables"
NO_KIND = -1
_PART = re.compile(r"[^\W\d_]+")
_SHORTEST_STEM = 5  # letters; shorter beginnings are too often other words
_LONGEST_ENDING = 4  # letters, as in Polish "-ście" and Spanish "-ando"


@dataclass(frozen=True, eq=False)
class WordTable:
    """For each entry, `values` holds three numbers.

    Its effect on significance beyond its kind's, in logits; its salience, by which words share a
    passage's rating; and its valence.
    """

    rows: Mapping[str, int]  # by plain spelling; two words that go together have a space between
    kinds: np.ndarray  # each entry's place in `kind_effects`, or NO_KIND
    values: np.ndarray  # three rows, with a column for each entry
    kind_effects: np.ndarray  # in logits
    intercept: float
    negation_kind: int

    def look_up(self, texts: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
        """The words' count of each kind and their values, a column a word. Unknown words have 0."""
        words, rows = find_entries(texts, self.rows)
        kinds = np.zeros((len(self.kind_effects), len(texts)))
        listed = self.kinds[rows] != NO_KIND
        np.add.at(kinds, (self.kinds[rows[listed]], words[listed]), 1)
        return kinds, np.array([np.bincount(words, each[rows], len(texts)) for each in self.values])

    def save(self, path: Path) -> None:
        entries = sorted(self.rows)  # forms of one word compress better side by side
        order = [self.rows[entry] for entry in entries]
        np.savez_compressed(
            path,
            entries=np.frombuffer("\n".join(entries).encode(), np.uint8),
            kinds=self.kinds[order].astype(np.int8),
            values=self.values[:, order].astype(np.float16, order="C"),
            kind_effects=self.kind_effects,
            intercept=self.intercept,
            negation_kind=self.negation_kind,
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
            stored["kinds"],
            stored["values"],
            stored["kind_effects"],
            float(stored["intercept"]),
            int(stored["negation_kind"]),
        )


def find_entries(texts: Sequence[str], rows: Mapping[str, int]) -> tuple[np.ndarray, np.ndarray]:
    """For each entry found among the words as written, the word's index and the entry's row.

    A listed pair, such as "passed away" or "mi manca", counts once, at its longer word.
    """
    spelling = {text: plain(text) for text in set(texts)}
    forms = [spelling[text] for text in texts]
    pairs = list(map(" ".join, pairwise(forms)))
    for index in compress(count(), map(rows.__contains__, pairs)):
        first, _, second = pairs[index].partition(" ")
        if forms[index] == first:  # else the pair before has taken this word
            pair = pairs[index]
            forms[index : index + 2] = (pair, "") if len(first) >= len(second) else ("", pair)
    rows_by_form = {form: _rows_of(form, rows) for form in set(forms)}
    found = [rows_by_form[form] for form in forms]
    words = np.repeat(np.arange(len(found)), np.fromiter(map(len, found), int))
    return words, np.fromiter(chain.from_iterable(found), int)


def _rows_of(form: str, rows: Mapping[str, int]) -> list[int]:
    """The form's own row, or else those of its parts, as in "l'enterrement" and "abraçou-me"."""
    if form in rows:
        return [rows[form]]
    return [rows[stem] for part in _PART.findall(form) if (stem := _listed_stem(part, rows))]


def _listed_stem(word: str, rows: Mapping[str, int]) -> str | None:
    """The word, or else its longest listed beginning, which serves for a rare inflection."""
    shortest = min(len(word), max(_SHORTEST_STEM, len(word) - _LONGEST_ENDING))
    for length in range(len(word), shortest - 1, -1):
        if word[:length] in rows:
            return word[:length]
    return None
