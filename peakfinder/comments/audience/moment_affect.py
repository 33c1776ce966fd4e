"""How viewers feel at a moment: the mean affect of what they write about it."""

from collections.abc import Sequence
from typing import Literal, get_args

import numpy as np

from peakfinder.comments.affect.options import require_torch
from peakfinder.core import Words
from peakfinder.errors import InputError
from peakfinder.io.notes import Notes
from peakfinder.lexicon import affect_intensity, rate_words
from peakfinder.lexicon.choice import has_lexicon
from peakfinder.lexicon.language import detect_language
from peakfinder.lexicon.spelling import plain

AffectSource = Literal["model", "lexicon"]
Affect = tuple[float | None, float | None]  # valence and arousal

_MAX_TEXTS = 200  # rated for one moment; set by hand, for speed
_NEUTRAL = 0.1  # valence nearer to 0 is called neutral; set by hand
_MIN_WEIGHT = 0.01  # of a rated word, so that neutral words alone still have a mean


def check_affect(affect: str | None) -> None:
    """Refuse an unknown source of affect before any work is done."""
    if affect not in (None, *get_args(AffectSource)):
        raise InputError(f"--affect must be model or lexicon, not {affect!r}.")


def _by_lexicon(texts: list[str], context: Sequence[str], notes: Notes) -> np.ndarray:
    """Each text's words count by their intensity, so that "the" does not dilute "hilarious"."""
    spaced = " ".join(context[:: len(context) // _MAX_TEXTS + 1])
    language = detect_language(np.array([plain(word) for word in spaced.split()], object))
    if language is None or not has_lexicon(language):
        notes.add("The comments are in no language that has a word lexicon, so they get no affect.")
        return np.full((len(texts), 2), np.nan)
    split = [text.split() for text in texts]
    text_row = np.repeat(np.arange(len(texts)), [len(each) for each in split])
    said = Words.of(text_row, text_row, [word for each in split for word in each])
    words = rate_words(said, language=language, notes=notes)
    weight = np.nan_to_num(affect_intensity(words.valence, words.arousal) + _MIN_WEIGHT)
    sums = [
        np.bincount(text_row, weight * np.nan_to_num(each))
        for each in (words.valence, words.arousal)
    ]
    total = np.bincount(text_row, weight)
    return (sums / np.where(total > 0, total, np.nan)).T


def _by_model(texts: list[str]) -> np.ndarray:
    from peakfinder.comments.affect.model import load_affect_model

    return load_affect_model().score(texts)


def _rate(texts: list[str], context: Sequence[str], affect: str | None, notes: Notes) -> np.ndarray:
    if affect == "lexicon":
        return _by_lexicon(texts, context, notes)
    try:
        require_torch("Rating comments with the model")
        return _by_model(texts)
    except InputError as error:
        if affect == "model":
            raise
        notes.add(
            f"The comments' affect comes from the word lexicon, which knows no emoji. {error}"
        )
        return _by_lexicon(texts, context, notes)


def mean_affect(
    moments: Sequence[Sequence[str]], context: Sequence[str], affect: str | None, notes: Notes
) -> list[Affect]:
    """The valence and arousal of each moment's texts; None where none can be rated.

    The language is detected on `context`, all the comments, since a moment has too few words.
    """
    said = [[text for text in texts if text.strip()][:_MAX_TEXTS] for texts in moments]
    texts = [text for each in said for text in each]
    ratings = _rate(texts, context, affect, notes) if texts else np.empty((0, 2))
    means: list[Affect] = []
    for part in np.split(ratings, np.cumsum([len(each) for each in said], dtype=int))[:-1]:
        rated = part[~np.isnan(part).any(axis=1)].astype(float)
        valence, arousal = rated.mean(axis=0).round(2).tolist() if len(rated) else (None, None)
        means.append((valence, arousal))
    return means


def describe_affect(valence: float | None, arousal: float | None) -> list[str]:
    """A reason that gives the affect in words, where there is any."""
    if valence is None or arousal is None:
        return []
    tone = "neutral" if abs(valence) < _NEUTRAL else "positive" if valence > 0 else "negative"
    return [f"what viewers write is {tone} (valence {valence:+.2f}, arousal {arousal:+.2f})"]
