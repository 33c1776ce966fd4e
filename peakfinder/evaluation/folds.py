"""Cross-validation. A ranker is fitted on a fold's training episodes and sees nothing else."""

from collections import defaultdict
from collections.abc import Sequence
from copy import deepcopy
from typing import Any, NamedTuple

import numpy as np

from peakfinder.core import Span
from peakfinder.errors import InputError
from peakfinder.evaluation.examples import Example
from peakfinder.ranking.finding import in_speech
from peakfinder.ranking.picking import pick_windows

Picks = dict[Example, tuple[Span, ...]]  # each episode's peaks, best first


class Fold(NamedTuple):
    train: Sequence[Example]
    test: Sequence[Example]


def grouped(examples: Sequence[Example], group: str, option: str) -> dict[str, list[Example]]:
    """The episodes under each value of a group. An episode without one is a group by itself."""
    known = ["episode", *dict.fromkeys(name for each in examples for name in each.groups)]
    if group not in known:
        raise InputError(f"{option} {group}: this corpus can be divided by {', '.join(known)}.")
    members = defaultdict(list)
    for each in examples:
        members[each.groups.get(group) or each.id].append(each)
    return dict(members)


def leave_one_out(examples: Sequence[Example], group: str) -> list[Fold]:
    """A fold for each episode, or for each value of a group."""
    return [
        Fold([each for each in examples if each not in held], held)
        for held in grouped(examples, group, "--folds").values()
    ]


def fitted(ranker: Any, features: str, columns: Sequence[str], train: Sequence[Example]) -> Any:
    """A copy of the ranker, fitted to windows labelled by the hit rule."""
    X = np.concatenate([each.matrix(features, columns) for each in train])
    ranker = deepcopy(ranker)
    ranker.fit(X, np.concatenate([each.labels for each in train]).astype(int))
    return ranker


def held_out(ranker: Any, features: str, columns: Sequence[str], fold: Fold, k: int) -> Picks:
    """The peaks of a fold's test episodes. With nothing to learn from, they are random."""
    if not columns or not any(each.labels.any() for each in fold.train):
        draws = (np.random.default_rng(len(each.grid)).random(len(each.grid)) for each in fold.test)
        return {each: best_windows(next(draws), each, k) for each in fold.test}
    score = fitted(ranker, features, columns, fold.train).decision_function
    return {
        each: best_windows(score(each.matrix(features, columns)), each, k) for each in fold.test
    }


def best_windows(scores: np.ndarray, example: Example, k: int) -> tuple[Span, ...]:
    """The windows that `find` would pick with these scores."""
    return example.grid.spans(pick_windows(in_speech(scores, example.speech), example.grid, k))


class EstimatorRanker:
    """Any scikit-learn estimator as a ranker. It is given medians for NaN, unless it takes NaN."""

    def __init__(self, estimator: Any) -> None:
        self.estimator = estimator

    def fit(self, X: np.ndarray, y: np.ndarray) -> "EstimatorRanker":
        from sklearn.impute import SimpleImputer
        from sklearn.preprocessing import FunctionTransformer

        tags = getattr(self.estimator, "__sklearn_tags__", None)
        takes_nan = tags is None or tags().input_tags.allow_nan
        imputer = SimpleImputer(strategy="median", keep_empty_features=True)
        self.imputer = FunctionTransformer() if takes_nan else imputer
        self.estimator.fit(self.imputer.fit_transform(X), y)
        return self

    def decision_function(self, X: np.ndarray) -> np.ndarray:
        methods = ("decision_function", "predict_proba", "predict")
        method = next(name for name in methods if hasattr(self.estimator, name))
        scores = np.asarray(getattr(self.estimator, method)(self.imputer.transform(X)), float)
        return scores.reshape(len(X), -1)[:, -1]
