"""Timed words: what every transcript becomes."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from typing import TYPE_CHECKING, Self

import numpy as np
from numpy.typing import ArrayLike

if TYPE_CHECKING:
    pass
from peakfinder.core.timeline import ROUNDING, Seconds


@dataclass(frozen=True, eq=False)
class Words:
    """Timed words in order of their start, as arrays of equal length. Make them with `of`."""

    start: np.ndarray
    end: np.ndarray
    text: np.ndarray  # str objects, as written, with attached punctuation
    speaker: np.ndarray  # str objects; "" where nobody is named
    utterance: np.ndarray  # the number of the cue, sentence or turn that holds the word
    valence: np.ndarray  # -1 to 1; NaN until the lexicon rates the word
    arousal: np.ndarray
    pronoun: np.ndarray  # 1 for a first or second person pronoun, else 0; NaN where unknown
    language: str | None = None

    @classmethod
    def of(
        cls,
        start: ArrayLike,
        end: ArrayLike,
        text: Sequence[str] | np.ndarray,
        speaker: Sequence[str] | np.ndarray | None = None,
        utterance: ArrayLike | None = None,
        *,
        language: str | None = None,
    ) -> Self:
        """Unrated words, sorted by their start."""
        count = len(text)
        unrated = np.full(count, np.nan)
        words = cls(
            np.asarray(start, float),
            np.asarray(end, float),
            np.asarray(text, object),
            np.asarray([""] * count if speaker is None else speaker, object),
            np.zeros(count, int) if utterance is None else np.asarray(utterance, int),
            unrated,
            unrated,
            unrated,
            language,
        )
        return words[np.argsort(words.start, kind="stable")]

    def __len__(self) -> int:
        return len(self.start)

    def __getitem__(self, rows: np.ndarray | slice) -> Self:
        columns = (each.name for each in fields(self) if each.name != "language")
        return replace(self, **{name: getattr(self, name)[rows] for name in columns})

    @property
    def midpoint(self) -> np.ndarray:
        """A word belongs to the windows that hold this time."""
        return (self.start + self.end) / 2

    @property
    def speakers(self) -> list[str]:
        """The named speakers, in order of appearance."""
        return [name for name in dict.fromkeys(self.speaker.tolist()) if name]

    def within(self, start: Seconds, end: Seconds) -> Self:
        """The words whose midpoint lies from `start` up to `end`."""
        midpoint = self.midpoint + ROUNDING
        return self[(start <= midpoint) & (midpoint < end)]
