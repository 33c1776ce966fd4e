"""What is said in one window, by whom, and how: the facts that a peak and its reasons quote."""

from dataclasses import dataclass
from typing import Self, TypeVar

import numpy as np

from peakfinder.analysis.speakers.ticks import tick_at
from peakfinder.core import Span, rows_from
from peakfinder.features.cues import Cues
from peakfinder.features.delivery import Delivery
from peakfinder.features.wording import Wording

Measures = TypeVar("Measures", Delivery, Wording)


@dataclass(frozen=True, eq=False)
class Moment:
    """One window's rows of the measures; None where it has no voiced speech, or no words."""

    delivery: Delivery | None
    wording: Wording | None
    names: list[str]  # of the voices

    @classmethod
    def each_of(cls, cues: Cues, spans: list[Span]) -> list[Self]:
        names, nothing = [voice.name for voice in cues.voices], np.zeros((len(spans), 2), int)
        ticks = np.searchsorted(cues.delivery.tick, tick_at(spans)) if cues.delivery else nothing
        words = rows_from(cues.wording.time, spans) if cues.wording else nothing
        return [
            cls(_rows(cues.delivery, *heard), _rows(cues.wording, *said), names)
            for heard, said in zip(ticks, words, strict=True)
        ]

    @property
    def text(self) -> str:
        """The words, with each utterance kept whole where people talk at once."""
        if not self.wording:
            return ""
        utterances: dict[int, list[str]] = {}
        words = self.wording.words
        order = np.lexsort((words.utterance, words.start))
        for text, number in zip(words.text[order], words.utterance[order], strict=True):
            utterances.setdefault(number, []).append(text)
        return " ".join(text for each in utterances.values() for text in each)

    def raised_voice(self) -> int:
        """The voice that is raised most or, where none is, the one that is heard most."""
        assert self.delivery
        raised = self.delivery.weight * (0.3 + np.maximum(self.delivery.phrase_pitch, 0))
        return int(np.bincount(self.delivery.voice, raised).argmax())

    def speaker(self, by_voice: bool) -> str | None:
        """Whose voice made the peak or, where the words did, who says them."""
        shares: dict[str, float] = {}
        if self.wording:
            weights = 1 + 10 * self.wording.charge + 5 * self.wording.exclaims
            for name, weight in zip(self.wording.words.speaker, weights.tolist(), strict=True):
                shares[name] = shares.get(name, 0) + weight
        said = max(shares, key=shares.__getitem__, default="")
        heard = self.names[self.raised_voice()] if self.delivery else ""
        return ((heard or said) if by_voice else (said or heard)) or None


def _rows(record: Measures | None, first: int, stop: int) -> Measures | None:
    if record is None or first == stop:
        return None
    return type(record)(*(column[first:stop] for column in vars(record).values()))
