"""What is said in one peak, by whom, and how: the facts that a peak and its reasons quote."""

from dataclasses import dataclass
from typing import Self, TypeVar

import numpy as np

from peakfinder.core import Span, Words, rows_from, step_at
from peakfinder.core.series import numbered
from peakfinder.core.spans import SpanStatistics
from peakfinder.core.words import joined
from peakfinder.features.delivery import Delivery
from peakfinder.features.reactions import Reactions
from peakfinder.features.wording import Wording

Measures = TypeVar("Measures", Delivery, Wording, Reactions)
# Set by hand: what counts towards being a peak's speaker, beside a plain word's 1 ...
_EMOTIVE_WORD_WEIGHT, _EXCLAMATION_WEIGHT = 10, 5
_PLAIN_STEP_WEIGHT = 0.3  # ... and beside 1 for each semitone by which a step is raised
_SIGNIFICANT_WORD = 3.0
_SOUND_REACH = 2.0  # seconds outside a peak, within which a sound still belongs to it
# A sound's part in a peak's tone, beside the sum of its words' valence. Set by hand.
_SOUND_VALENCE = {"laughter": 3.0, "crying": -6.0}


@dataclass(frozen=True, eq=False)
class Moment:
    """One peak's rows of the measures; None where it has no voiced speech, words or sounds."""

    delivery: Delivery | None
    wording: Wording | None
    sounds: Reactions | None
    speakers: list[str]  # the names behind `delivery.speaker`

    def within(self, span: Span) -> Self:
        """The part of this moment that lies in the span."""
        steps = np.searchsorted(self.delivery.step, step_at(span)) if self.delivery else (0, 0)
        words = rows_from(self.wording.time, span) if self.wording else (0, 0)
        near = span.start - _SOUND_REACH, span.end + _SOUND_REACH
        sounds = rows_from(self.sounds.time, near) if self.sounds else (0, 0)
        parts = _rows(self.delivery, *steps), _rows(self.wording, *words)
        return type(self)(*parts, _rows(self.sounds, *sounds), self.speakers)

    @property
    def text(self) -> str:
        """The words. Where several people speak, each turn begins with its speaker's name."""
        turns = quoted_turns(self.wording.words) if self.wording else []
        named = len({turn.speaker[0] for turn in turns}) > 1
        return " ".join(
            f"{turn.speaker[0]}: " * bool(named and turn.speaker[0]) + joined(turn.text)
            for turn in turns
        )

    @property
    def tone(self) -> str | None:
        """Whether it is "pleasant" or "painful". The voice alone does not tell."""
        valence = float(self.wording.valence.sum()) if self.wording else 0.0
        kinds = set(self.sounds.kind.tolist()) if self.sounds else set()
        valence += sum(each for kind, each in _SOUND_VALENCE.items() if kind in kinds)
        return "pleasant" if valence > 0 else "painful" if valence < 0 else None

    def raised_speaker(self) -> int:
        """The speaker whose voice is raised most or, where none is, who is heard most."""
        assert self.delivery
        raised = _PLAIN_STEP_WEIGHT + np.maximum(self.delivery.phrase_pitch, 0)
        return int(np.bincount(self.delivery.speaker, self.delivery.weight * raised).argmax())

    def speaker(self, by_voice: bool) -> str | None:
        """Whose voice made the peak or, where the words did, who says them."""
        said = ""
        if wording := self.wording:
            names, numbers = numbered(wording.words.speaker)
            marked = np.fmax(wording.emotive, wording.significance / _SIGNIFICANT_WORD)
            extra = _EMOTIVE_WORD_WEIGHT * marked + _EXCLAMATION_WEIGHT * wording.exclaims
            said = names[np.bincount(numbers, 1 + extra).argmax()]
        heard = self.speakers[self.raised_speaker()] if self.delivery else ""
        return ((heard or said) if by_voice else (said or heard)) or None


def quoted_turns(words: Words) -> list[Words]:
    """The words by turns. Where people talk at once, each utterance stays whole."""
    words = words[np.lexsort((words.utterance, words.start))]
    order = np.argsort(words.utterance_by_speaker(), kind="stable")
    changes = np.flatnonzero(np.diff(numbered(words.speaker[order])[1])) + 1
    return [words[rows] for rows in np.split(order, changes) if len(rows)]


def loud_endings(wording: Wording, delivery: Delivery) -> np.ndarray:
    """For each word that ends a sentence, its loudness above half a deviation below the usual."""
    middle = step_at(wording.time)
    near = SpanStatistics.of_rows(*np.searchsorted(delivery.step, [middle - 1, middle + 2]))
    loudness = near.sum(delivery.weight * delivery.loudness) / (near.sum(delivery.weight) + 0.1)
    return wording.ends_sentence * np.maximum(loudness + 0.5, 0)


def _rows(record: Measures | None, first: int, stop: int) -> Measures | None:
    if record is None or first == stop:
        return None
    return type(record)(*(column[first:stop] for column in vars(record).values()))
