"""A lexicon in memory, and the ones that we ship."""

import hashlib
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import islice
from math import nan
from pathlib import Path

from peakfinder.lexicon.clitics import without_clitics
from peakfinder.lexicon.spelling import pieces

_PACKAGE = Path(__file__).parents[1]
# A wheel holds the folder inside the package, and a checkout beside it.
SHIPPED = (_PACKAGE if (_PACKAGE / "lexicons").is_dir() else _PACKAGE.parent) / "lexicons"
COMMON_WORDS = 10_000  # a shipped lexicon begins with at least so many, commonest first
_ENGLISH_CLITIC = re.compile(r"'(?:s|d|ll|re|ve)$")


@dataclass(frozen=True, eq=False)
class Lexicon:
    """Valence and arousal from -1 to 1. For speed, they may be text until looked up."""

    rows: Mapping[str, int]  # by plain spelling
    valence: Sequence[float | str]
    arousal: Sequence[float | str]

    def rate(self, word: str, language: str | None = None) -> tuple[float, float]:
        """A plain word's valence and arousal, or else the mean over its parts, or else NaN.

        The `language`'s clitics are no parts: "l'amour" is rated as "amour".
        """
        if (row := self.rows.get(word)) is not None:
            return float(self.valence[row]), float(self.arousal[row])
        if word.isalpha():
            return nan, nan
        if (host := without_clitics(word, language)) != word:
            return self.rate(host)
        parts = (part for piece in pieces(word) for part in piece.split("-"))
        stems = (part if part in self.rows else _ENGLISH_CLITIC.sub("", part) for part in parts)
        rated = [self.rate(stem) for stem in stems if stem in self.rows]
        if not rated:
            return nan, nan
        valence, arousal = zip(*rated, strict=True)
        return sum(valence) / len(rated), sum(arousal) / len(rated)

    def fingerprint(self) -> str:
        """A hash of the ratings, which does not depend on their file's layout."""
        entries = ("{} {:.4f} {:.4f}".format(word, *self.rate(word)) for word in sorted(self.rows))
        return hashlib.sha256("\n".join(entries).encode()).hexdigest()[:16]


@cache
def shipped_languages() -> tuple[str, ...]:
    """The codes of the languages that we have a lexicon for."""
    return tuple(sorted(path.stem for path in SHIPPED.glob("*.tsv")))


@cache
def shipped_lexicon(language: str) -> Lexicon:
    """Read without checks: the recipe wrote the file in plain spelling."""
    cells = (SHIPPED / f"{language}.tsv").read_text("utf-8").split()
    words = cells[3::3]
    return Lexicon(dict(zip(words, range(len(words)), strict=True)), cells[4::3], cells[5::3])


@cache
def common_words(language: str) -> frozenset[str]:
    """A shipped lexicon's commonest words, which are far quicker to read than all of it."""
    with (SHIPPED / f"{language}.tsv").open(encoding="utf-8") as lines:
        return frozenset(line.partition("\t")[0] for line in islice(lines, 1, COMMON_WORDS + 1))
