"""How much a passage matters to its speaker, and whether it is pleasant or painful.

Each word gets a share of its passage's rating, so the mean over any passage estimates that rating.
A word's share is its own weight, scaled by how personal the words around it are: "lost" counts
beside "my" and "mother", and hardly beside "thanks" or "users". Case, punctuation and times play
no part. docs/passages.md describes the scales, and recipes/passages/ makes the tables.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from peakfinder.core import Words
from peakfinder.lexicon.passages.table import WordTable, passage_languages, shipped_table

__all__ = ["PassageRatings", "passage_languages", "rate_passages"]

# The share that each neighbour has in a word's context, from the earliest to the latest. The tables
# were fitted with these, so a change needs new tables.
PHRASE_SHARES = np.array([0.5, 1, 1, 0, 1, 0.5, 0.25])
PASSAGE_SHARES = np.hanning(43)[1:-1]  # 20 words each way, about 8 s of speech
NEGATION_SHARES = np.array([0.5, 1, 1, 0, 0, 0, 0])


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
    weight, phrase, passage, valence, negation = table.look_up(texts).T
    context = table.usual_context + _sum_around(phrase, PHRASE_SHARES) + _passage_mean(passage)
    personal = (1 + np.tanh(context / 2)) / 2  # the logistic function, which cannot overflow so
    significance = weight * personal
    significance /= np.hypot(1, _passage_mean(significance))  # so that a passage levels off near 1
    negated = np.minimum(_sum_around(negation, NEGATION_SHARES), 1)
    return PassageRatings(significance, valence * (1 + table.negation_effect * negated))


def _sum_around(values: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """For each word, the sum of its neighbours' values, each times its share."""
    return np.correlate(np.pad(values, len(shares) // 2), shares, "valid")


def _passage_mean(values: np.ndarray) -> np.ndarray:
    return _sum_around(values, PASSAGE_SHARES) / _sum_around(np.ones(len(values)), PASSAGE_SHARES)
