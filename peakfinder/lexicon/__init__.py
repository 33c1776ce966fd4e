"""Affect ratings and pronouns for words, by language."""

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from peakfinder.core import Words
from peakfinder.io.files import PathLike
from peakfinder.io.notes import Notes
from peakfinder.lexicon.choice import choose_lexicon
from peakfinder.lexicon.language import check_language, detect_language, language_code
from peakfinder.lexicon.pronouns import holds_pronoun, listed_pronouns, polite_german_pronouns
from peakfinder.lexicon.spelling import plain


def affect_intensity(valence: ArrayLike, arousal: ArrayLike) -> np.ndarray:
    """Eq. 1 of Jochems et al. (2010): distance from neutral, where only active arousal counts."""
    return np.hypot(valence, np.maximum(arousal, 0))


def rate_words(
    words: Words,
    *,
    language: str | None = None,
    lexicon: PathLike | None = None,
    notes: Notes | None = None,
) -> Words:
    """The words with their valence, arousal, pronoun marks and language.

    The language is `language`, else the transcript's own, else detected. What no lexicon or list
    of pronouns covers is NaN.
    """
    check_language(language)
    notes = notes or Notes()
    if not len(words):
        return words
    forms: dict[str, int] = {}
    rows = np.array([forms.setdefault(text, len(forms)) for text in words.text.tolist()])
    spellings = np.array([plain(form) for form in forms], object)
    language = language_code(language or words.language or "") or detect_language(spellings[rows])

    valence = arousal = pronoun = np.full(len(words), np.nan)
    if chosen := choose_lexicon(lexicon, language, notes):
        valence, arousal = np.array([chosen.rate(word, language) for word in spellings])[rows].T
    if listed := listed_pronouns(language, notes):
        marked = np.array([holds_pronoun(word, listed, language) for word in spellings])[rows]
        if language == "de":
            marked |= polite_german_pronouns(words)
        pronoun = marked.astype(float)
    return replace(words, valence=valence, arousal=arousal, pronoun=pronoun, language=language)
