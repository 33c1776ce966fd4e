"""What each word adds to the style of the talk. Nothing here knows a topic, or a word by name."""

from dataclasses import dataclass

import numpy as np

from peakfinder.analysis.speakers.attribution import speaker_numbers
from peakfinder.core import Words
from peakfinder.core.series import groups
from peakfinder.lexicon import affect_intensity
from peakfinder.lexicon.spelling import plain

CHARGED = 0.35  # the affect intensity (Eq. 1) that ordinary words stay below
_STRONG = 0.5  # this much more makes a word fully emotive
HORIZON = 1200.0  # seconds; a word with no other use this near is fresh
_ASIDE = 30.0  # uses this close together are one use
_CLOSERS = "\"'”’»)]"


@dataclass(frozen=True, eq=False)
class Wording:
    """A row per word, in order of the words' midpoints."""

    words: Words
    time: np.ndarray
    charge: np.ndarray  # 0 for an ordinary or unrated word, up to 1 for an emotive one
    liveliness: np.ndarray  # its arousal, in standard deviations above the talk's mean
    exclaims: np.ndarray
    asks: np.ndarray
    ends: np.ndarray  # it closes a sentence
    closes: np.ndarray  # the words in that sentence, or 0
    length: np.ndarray  # in letters
    pause: np.ndarray  # seconds until anybody speaks again
    fresh: np.ndarray  # it belongs to this moment, and not to the talk around


def wording_of(words: Words) -> Wording:
    """Each distinct spelling is looked at once."""
    words = words[np.argsort(words.midpoint, kind="stable")]
    forms: dict[str, int] = {}
    form = np.array([forms.setdefault(text, len(forms)) for text in words.text.tolist()], int)
    spellings: dict[str, int] = {}
    bare = [plain(text) for text in forms]
    spelling = np.array([spellings.setdefault(text, len(spellings)) for text in bare], int)[form]
    last = np.array([text.rstrip(_CLOSERS)[-1:] for text in forms], str)
    exclaims, asks = np.isin(last, list("!！"))[form], np.isin(last, list("?？؟"))[form]
    ends = exclaims | asks | np.isin(last, list(".。।"))[form]
    closes = np.zeros(len(words), int)
    for _, own in groups(speaker_numbers(words)[1]):  # people talk through each other's sentences
        closes[own[ends[own]]] = np.diff(np.flatnonzero(ends[own]), prepend=-1)
    arousal = np.nan_to_num(words.arousal)
    return Wording(
        words,
        words.midpoint,
        charge=_charge(np.nan_to_num(affect_intensity(words.valence, words.arousal))),
        liveliness=(arousal - arousal.mean()) / (arousal.std() + 0.01),
        exclaims=exclaims,
        asks=asks,
        ends=ends,
        closes=closes,
        length=np.array([len(text) for text in bare])[form],
        pause=np.append(words.start[1:] - np.maximum.accumulate(words.end)[:-1], 0),
        fresh=_fresh(spelling, words.midpoint),
    )


def _charge(intensity: np.ndarray) -> np.ndarray:
    """Some lexicons rate most words far from neutral; with those, the bar rises to suit."""
    plain_up_to = max(CHARGED, np.quantile(intensity, 0.8))
    return np.clip((intensity - plain_up_to) / _STRONG, 0, 1)


def _fresh(spelling: np.ndarray, time: np.ndarray) -> np.ndarray:
    """1 for the first of a word's uses in an aside, if it is not used again for a long while."""
    order = np.argsort(spelling, kind="stable")
    since = np.diff(time[order], prepend=-np.inf)
    since[1:][np.diff(spelling[order]) != 0] = np.inf
    opens = np.flatnonzero(since > _ASIDE)
    apart = np.minimum(since[opens], np.append(since[opens][1:], np.inf))
    fresh = np.zeros(len(order))
    fresh[order[opens]] = np.minimum(apart / HORIZON, 1) ** 2
    return fresh
