"""How much a passage matters to its speaker, and whether it is pleasant or painful.

Significance is a logistic regression on the words around each word. It rises with the number of
kinds of word that meet there (death, a parent, "my", "never") and little with repeats of one kind.
That rating is then handed to the words that earned it, so that the mean over a passage still
estimates it and the highest words explain it. Case, punctuation and times play no part.
docs/passages.md describes the scales, and recipes/passages/ makes the tables.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from peakfinder.core import Words
from peakfinder.lexicon.passages.table import WordTable, passage_languages, shipped_table

__all__ = ["PassageRatings", "passage_languages", "rate_passages"]

# The tables were fitted with these, so a change needs new tables.
_TAPER = np.hanning(63)[1:-1]  # 30 words each way; 20 agreed less with held-out labels
_NEGATION_REACH = 3  # words, as in "not at all happy"
_NEGATED_VALENCE = -0.4  # the factor that fitted the labels: "not happy" is milder than "unhappy"
_LEAST_SALIENCE = 1e-6  # keeps a passage of function words alone from dividing by zero


@dataclass(frozen=True, eq=False)
class PassageRatings:
    """A value for each word. Single words go far beyond the ranges of a passage's mean."""

    significance: np.ndarray  # a passage's mean: 0 for small talk, 1 for what matters most
    valence: np.ndarray  # a passage's mean: -1 for painful, 1 for pleasant


def rate_passages(words: Words) -> PassageRatings | None:
    """Each word's share in the ratings of its passage, or None where the language has no table."""
    if words.language not in passage_languages():
        return None
    return rate_texts(words.text.tolist(), shipped_table(words.language))


def rate_texts(texts: Sequence[str], table: WordTable) -> PassageRatings:
    """The ratings of consecutive words, as written."""
    if not texts:
        return PassageRatings(np.zeros(0), np.zeros(0))
    kinds, (effect, salience, valence) = table.look_up(texts)
    logits = table.intercept + table.kind_effects @ kind_presence(kinds) + _mean_around(effect)
    rating = (1 + np.tanh(logits / 2)) / 2  # the logistic function, written not to overflow
    significance = salience * _sum_around(rating / (_sum_around(salience) + _LEAST_SALIENCE))
    return PassageRatings(significance, valence * negation_factors(kinds[table.negation_kind]))


def kind_presence(kinds: np.ndarray) -> np.ndarray:
    """By kind and word, the root of that kind's share among the words around."""
    return np.sqrt(_mean_around(kinds))


def negation_factors(negations: np.ndarray) -> np.ndarray:
    """What each word's valence is multiplied by, given which words negate."""
    before = np.convolve(negations, [0, *[1] * _NEGATION_REACH])[: len(negations)]
    return np.where(before > 0, _NEGATED_VALENCE, 1)


def _sum_around(values: np.ndarray) -> np.ndarray:
    reach = len(_TAPER) // 2
    return np.apply_along_axis(np.convolve, -1, values, _TAPER)[..., reach:-reach]


def _mean_around(values: np.ndarray) -> np.ndarray:
    return _sum_around(values) / _sum_around(np.ones(values.shape[-1]))
