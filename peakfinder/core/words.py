"""Timed words: what every transcript becomes."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from peakfinder.core.sentences import sentence_numbers
from peakfinder.core.series import numbered
from peakfinder.core.sounds import Sound
from peakfinder.core.timeline import ROUNDING, Seconds

# Scripts without spaces between words: Thai, Lao, Burmese, Khmer, kana and Han.
UNSPACED = (
    "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005-\u3007\u3040-\u30ff\u3400-\u9fff"
    "\uf900-\ufaff\uff66-\uff9f\U00020000-\U0003ffff"
)
WIDE_PUNCTUATION = "\u3001-\u3004\u3008-\u301f\uff01-\uff0f\uff1a-\uff20\uff5e-\uff65"
_NEEDLESS_SPACE = (
    # A piece of such text ends in a space where the transcript has one.
    rf"(?<= ) | $|(?<=[{WIDE_PUNCTUATION}]) | (?=[{WIDE_PUNCTUATION}])"
    rf"|(?<=[{UNSPACED}]) (?=[{UNSPACED}\d“‘])|(?<=[\d”’…]) (?=[{UNSPACED}])"
    rf"|(?<=[{UNSPACED}][,.?!]) (?=[{UNSPACED}])"
)


def joined(texts: Iterable[str]) -> str:
    """Words as running text, with no spaces added in scripts that have none."""
    text = " ".join(texts)
    return text if text.isascii() else re.sub(_NEEDLESS_SPACE, "", text)


@dataclass(frozen=True, eq=False)
class Words:
    """Timed words in order of their start, as arrays of equal length. Make them with `of`."""

    start: np.ndarray
    end: np.ndarray
    text: np.ndarray  # str objects, as written, with attached punctuation
    speaker: np.ndarray  # str objects; "" where nobody is named
    utterance: np.ndarray  # the number of the file's cue, segment or turn that holds the word
    valence: np.ndarray  # -1 to 1; NaN until the lexicon rates the word
    arousal: np.ndarray
    pronoun: np.ndarray  # 1 for a first or second person pronoun, else 0; NaN where unknown
    language: str | None = None
    sounds: tuple[Sound, ...] = ()  # those that the transcript marks; selecting words keeps all
    notes: tuple[str, ...] = ()  # of the run of `transcribe` that made them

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
        sounds: Iterable[Sound] = (),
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
            tuple(sounds),
        )
        return words[np.argsort(words.start, kind="stable")]

    def __len__(self) -> int:
        return len(self.start)

    def __getitem__(self, rows: np.ndarray | slice) -> Self:
        columns = (each.name for each in fields(self) if each.type is np.ndarray)
        return replace(self, **{name: getattr(self, name)[rows] for name in columns})

    @property
    def midpoint(self) -> np.ndarray:
        """A word belongs to the windows that hold this time."""
        return (self.start + self.end) / 2

    @cached_property
    def sentence(self) -> np.ndarray:
        """Each word's sentence, numbered from 0 in order of appearance among these words.

        A sentence is one speaker's. It ends at its punctuation, or at a long pause.
        """
        return sentence_numbers(self.start, self.end, self.text, self.speaker)

    @property
    def speakers(self) -> list[str]:
        """The named speakers, in order of appearance."""
        return [name for name in dict.fromkeys(self.speaker.tolist()) if name]

    def utterance_by_speaker(self) -> np.ndarray:
        """Each word's utterance, split where it has several speakers, in order of appearance."""
        speakers, speaker = numbered(self.speaker)
        return numbered(self.utterance * len(speakers) + speaker)[1]

    def within(self, start: Seconds, end: Seconds) -> Self:
        """The words whose midpoint lies from `start` up to `end`."""
        midpoint = self.midpoint + ROUNDING
        return self[(start <= midpoint) & (midpoint < end)]
