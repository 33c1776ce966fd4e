"""Measures of each word: how emotive and how rare it is, and the sentence and pause it ends.

The constants were set by hand, on the ICSI meetings. No word is known by name.
"""

from dataclasses import dataclass

import numpy as np

from peakfinder.core import Seconds, Words
from peakfinder.core.sentences import sentence_ends
from peakfinder.core.series import groups, numbered
from peakfinder.lexicon import affect_intensity
from peakfinder.lexicon.passages import rate_passages
from peakfinder.lexicon.spelling import plain

EMOTIVE_INTENSITY = 0.35  # the affect intensity (Eq. 1) that ordinary words stay below
_FULLY_EMOTIVE_MARGIN = 0.5  # of intensity above that
_ORDINARY_SHARE = 0.8  # of the words; some lexicons rate most words far from neutral
RARE_AFTER: Seconds = 1200.0  # a word with no other use this near is rare
_ONE_USE: Seconds = 30.0  # repetitions this close together count as one use
_CLOSING_MARKS = "\"'”’»)]"


@dataclass(frozen=True, eq=False)
class Wording:
    """A row per word, in order of the words' midpoints."""

    words: Words
    time: np.ndarray  # its midpoint
    emotive: np.ndarray  # 0 for an ordinary or unrated word, up to 1
    arousal: np.ndarray  # in standard deviations above the recording's mean
    exclaims: np.ndarray
    asks: np.ndarray
    sentence_length: np.ndarray  # in words, at a sentence's last word; else 0
    letters: np.ndarray
    pause: np.ndarray  # seconds until the next word of any speaker
    rarity: np.ndarray  # 1 for a word that is not used long before or after, down to 0
    significance: np.ndarray  # its part in how much its passage matters; NaN in other languages
    valence: np.ndarray  # likewise, of how pleasant that passage is; else the word's own, or 0

    @property
    def ends_sentence(self) -> np.ndarray:
        return self.sentence_length > 0


def measure_wording(words: Words) -> Wording:
    """The measures of one or more words."""
    words = words[np.argsort(words.midpoint, kind="stable")]
    forms, form = numbered(words.text)  # each distinct form is examined once
    spellings = [plain(text) for text in forms]
    last = np.array([text.rstrip(_CLOSING_MARKS)[-1:] for text in forms], str)
    sentence_length = np.zeros(len(words), int)
    for _, own in groups(numbered(words.speaker)[1]):  # people talk through each other's sentences
        ends = np.flatnonzero(sentence_ends(words.text[own]))
        sentence_length[own[ends]] = np.diff(ends, prepend=-1)
    arousal, passages = np.nan_to_num(words.arousal), rate_passages(words)
    emotive = _emotive(np.nan_to_num(affect_intensity(words.valence, words.arousal)))
    return Wording(
        words,
        words.midpoint,
        emotive=emotive,
        arousal=(arousal - arousal.mean()) / (arousal.std() + 0.01),
        exclaims=np.isin(last, list("!！"))[form],
        asks=np.isin(last, list("?？؟"))[form],
        sentence_length=sentence_length,
        letters=np.array(list(map(len, spellings)))[form],
        pause=np.append(words.start[1:] - np.maximum.accumulate(words.end)[:-1], 0),
        rarity=_rarity(numbered(np.array(spellings, object))[1][form], words.midpoint),
        significance=passages.significance if passages else np.full(len(words), np.nan),
        valence=passages.valence if passages else np.nan_to_num(words.valence) * emotive,
    )


def _emotive(intensity: np.ndarray) -> np.ndarray:
    ordinary = max(EMOTIVE_INTENSITY, np.quantile(intensity, _ORDINARY_SHARE))
    return np.clip((intensity - ordinary) / _FULLY_EMOTIVE_MARGIN, 0, 1)


def _rarity(spelling: np.ndarray, time: np.ndarray) -> np.ndarray:
    """By the time to the nearest other use of the same spelling. Close repetitions get 0."""
    order = np.argsort(spelling, kind="stable")
    since = np.diff(time[order], prepend=-np.inf)
    since[1:][np.diff(spelling[order]) != 0] = np.inf
    uses = np.flatnonzero(since > _ONE_USE)
    nearest = np.minimum(since[uses], np.append(since[uses][1:], np.inf))
    rarity = np.zeros(len(order))
    rarity[order[uses]] = np.minimum(nearest / RARE_AFTER, 1) ** 2
    return rarity
