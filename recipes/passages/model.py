"""Fits the passage model on English, and turns it into a table of words for any language."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.linalg import block_diag
from sklearn.linear_model import LogisticRegression, Ridge

from peakfinder.lexicon.passages import kind_presence, negation_factors
from peakfinder.lexicon.passages.table import NO_KIND, WordTable, find_entries
from recipes.passages.labels import RANDOM, WRITTEN
from recipes.passages.vocabulary import (
    CHARGED_KINDS,
    KINDS,
    PAINFUL_KINDS,
    PLEASANT_KINDS,
    Vocabulary,
)

# Chosen by `train.py --check`. Each group of inputs is scaled to this spread over the passages,
# so a smaller one is penalised more.
_EMOTION_SPREAD = 0.5
_VECTOR_SPREAD = 0.7
_SIGNIFICANCE_PENALTY = 1.0
_VALENCE_PENALTY = 30.0
_PLEASANT_WEIGHT = 2.5  # at 1, only 60% of clearly pleasant passages are told right
_CHARGED_OWN_SHARE = 0.4
_WRITTEN_WEIGHT = 4.0  # the few written passages stand for much that the corpora lack

_PASSAGE_WORDS = 40  # the labelled passages' mean length
_LEAST_GAIN = 0.03  # logits; every quotable word has this much claim on its passage's rating
_NEGATION = KINDS.index("negation")


@dataclass(frozen=True, eq=False)
class Inputs:
    """What the model sees of some passages, a row for each."""

    kinds: np.ndarray  # mean presence
    vectors: np.ndarray  # mean word vector
    signed_kinds: np.ndarray  # the share of words of each kind, where negated words count against
    signed_vectors: np.ndarray

    @classmethod
    def of(cls, passages: Sequence[list[str]], vocabulary: Vocabulary) -> "Inputs":
        rows = [_inputs(texts, vocabulary) for texts in passages]
        return cls(*(np.array(each, float) for each in zip(*rows, strict=True)))

    def __getitem__(self, rows: np.ndarray) -> "Inputs":
        return Inputs(*(each[rows] for each in vars(self).values()))


def _inputs(texts: list[str], vocabulary: Vocabulary) -> tuple[np.ndarray, ...]:
    words, rows = find_entries(texts, vocabulary.rows)
    kinds = np.array(
        [
            np.bincount(words[vocabulary.kinds[rows] == place], minlength=len(texts))
            for place in range(len(KINDS))
        ]
    )
    factors = negation_factors(kinds[_NEGATION]) / len(texts)
    vectors = vocabulary.vectors[rows]
    presence = kind_presence(kinds).mean(axis=1)
    return presence, vectors.sum(axis=0) / len(texts), kinds @ factors, factors[words] @ vectors


@dataclass(frozen=True, eq=False)
class Model:
    kind_effects: np.ndarray
    direction: np.ndarray  # among word vectors, toward significance
    intercept: float
    kind_valence: np.ndarray
    valence_direction: np.ndarray

    def logits(self, inputs: Inputs) -> np.ndarray:
        return self.intercept + inputs.kinds @ self.kind_effects + inputs.vectors @ self.direction

    def calibrated(self, inputs: Inputs, logits: np.ndarray) -> "Model":
        """Shifted and stretched, so that these passages' logits get that mean and spread."""
        own = self.logits(inputs)
        stretch = logits.std() / own.std()
        return self.rescaled(stretch, logits.mean() - own.mean() * stretch)

    def rescaled(self, stretch: float, shift: float) -> "Model":
        return replace(
            self,
            kind_effects=self.kind_effects * stretch,
            direction=self.direction * stretch,
            intercept=self.intercept * stretch + shift,
        )

    def table(self, vocabulary: Vocabulary) -> WordTable:
        def by_kind(values: np.ndarray) -> np.ndarray:
            return np.where(vocabulary.kinds == NO_KIND, 0, values[vocabulary.kinds])

        effect = vocabulary.vectors @ self.direction.astype(np.float32)
        # What one such word adds to the logit of a passage that has no other of its kind.
        gain = by_kind(self.kind_effects) / _PASSAGE_WORDS**0.5 + effect / _PASSAGE_WORDS
        salience = (np.maximum(gain, 0) ** 2 + _LEAST_GAIN**2) * vocabulary.quotable
        valence = vocabulary.vectors @ self.valence_direction.astype(np.float32)
        values = np.array(
            [effect.round(1), salience.round(3), (valence + by_kind(self.kind_valence)).round(1)]
        )
        return WordTable(
            vocabulary.rows, vocabulary.kinds, values, self.kind_effects, self.intercept, _NEGATION
        )


def fit(inputs: Inputs, labels: pd.DataFrame, emotions: np.ndarray) -> Model:
    """Both regressions see the kinds, the vectors, and the vectors along people's emotions."""
    weights = np.where(labels.collection == WRITTEN, _WRITTEN_WEIGHT, 1.0)
    significance = labels.significance.to_numpy()
    model = Model(
        *_fit_significance(inputs, significance, weights, emotions),
        *_fit_valence(inputs, labels.valence.to_numpy(), weights, emotions),
    )
    # Most passages were picked for looking charged, so only the random ones can set the scale.
    random = (labels["sample"] == RANDOM).to_numpy()
    stretch, shift = _logistic(model.logits(inputs[random])[:, None], significance[random], 1)
    return model.rescaled(stretch[0], shift)


def _logistic(
    columns: np.ndarray, ratings: np.ndarray, weights: np.ndarray | float
) -> tuple[np.ndarray, float]:
    """Coefficients and intercept. A rating from 0 to 1 counts partly as a yes, partly as a no."""
    fitted = LogisticRegression(C=1 / _SIGNIFICANCE_PENALTY, solver="newton-cholesky").fit(
        np.vstack([columns, columns]),
        np.repeat([1, 0], len(columns)),
        np.r_[ratings * weights, (1 - ratings) * weights],
    )
    return fitted.coef_[0], fitted.intercept_[0]


def _fit_significance(
    inputs: Inputs, significance: np.ndarray, weights: np.ndarray, emotions: np.ndarray
) -> tuple[np.ndarray, np.ndarray, float]:
    # The charged kinds share most of their effect. Left apart, anger, fear and violence get almost
    # none, because these corpora have them mostly in film reviews and in lawyers' speeches.
    charged = np.isin(KINDS, CHARGED_KINDS)
    kind_basis = np.c_[np.diag(np.where(charged, _CHARGED_OWN_SHARE, 1)), charged]
    basis = _scaled_basis(inputs.kinds, kind_basis, inputs.vectors, emotions)
    columns = np.hstack([inputs.kinds, inputs.vectors]) @ basis
    coefficients, intercept = _logistic(columns, significance, weights)
    return *np.split(basis @ coefficients, [len(KINDS)]), intercept


def _fit_valence(
    inputs: Inputs, valence: np.ndarray, weights: np.ndarray, emotions: np.ndarray
) -> list[np.ndarray]:
    # Most labelled passages are painful. So that "I", "mother" and unknown words do not learn to
    # be, there is no intercept, and only the charged kinds count, in two groups.
    weights = weights * np.where(valence > 0, _PLEASANT_WEIGHT, 1)
    kind_basis = np.c_[np.isin(KINDS, PAINFUL_KINDS), np.isin(KINDS, PLEASANT_KINDS)]
    basis = _scaled_basis(inputs.signed_kinds, kind_basis, inputs.signed_vectors, emotions)
    columns = np.hstack([inputs.signed_kinds, inputs.signed_vectors]) @ basis
    linear = Ridge(_VALENCE_PENALTY, fit_intercept=False).fit(columns, valence, weights)
    return np.split(basis @ linear.coef_, [len(KINDS)])


def _scaled_basis(
    kinds: np.ndarray, kind_basis: np.ndarray, vectors: np.ndarray, emotions: np.ndarray
) -> np.ndarray:
    """The matrix that turns kinds and vectors into the three groups of inputs, each scaled."""

    def scaled(values: np.ndarray, basis: np.ndarray, spread: float) -> np.ndarray:
        return basis * spread / (values @ basis).var(axis=0).sum() ** 0.5

    along_emotions = scaled(vectors, emotions, _EMOTION_SPREAD)
    as_they_are = scaled(vectors, np.eye(vectors.shape[1]), _VECTOR_SPREAD)
    return block_diag(scaled(kinds, kind_basis, 1), np.hstack([along_emotions, as_they_are]))
