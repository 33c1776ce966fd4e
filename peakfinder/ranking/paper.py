"""The two classifiers of Jochems et al. (2010), §3.2, after Weka's NaiveBayes and J48.

Both score a window by the log of how many times likelier it is to be a peak than an average one,
and both take NaN for an empty value. Scoring needs numpy alone.
"""

from collections.abc import Mapping
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike

from peakfinder.ranking.estimator import BinaryEstimator, finite_array

_MAX_TREE_ROWS = 30_000  # above both of the paper's corpora; neighbouring windows are nearly copies
_MIN_LEAF_WINDOWS = 2  # J48's default
_LEAF = -1  # in place of a child's number


class NaiveBayes(BinaryEstimator):
    """A normal distribution per class and feature. An empty value takes no part, as in Weka."""

    name: ClassVar[str] = "naive-bayes"

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Estimate the distributions. A feature that is empty throughout a class is ignored."""
        X, is_peak = self._training_data(X, y)
        self.mean_, self.deviation_ = np.zeros((X.shape[1], 2)), np.ones((X.shape[1], 2))
        for index, column in enumerate(np.ascontiguousarray(X.T)):
            known = ~np.isnan(column)
            classes = column[known & ~is_peak], column[known & is_peak]
            distinct = np.unique(column[known])
            if len(distinct) > 1 and all(map(len, classes)):
                # Weka's floor: a sixth of the mean step between the values.
                floor = np.ptp(distinct) / (len(distinct) - 1) / 6
                self.mean_[index] = [each.mean() for each in classes]
                self.deviation_[index] = [max(each.std(), floor) for each in classes]
        return self

    def _scores(self, X: np.ndarray) -> np.ndarray:
        """The log of the likelihood ratio of each window."""
        score = np.zeros(len(X))
        for column, mean, deviation in zip(X.T, self.mean_, self.deviation_, strict=True):
            other, peak = -(((column[:, None] - mean) / deviation) ** 2 / 2 + np.log(deviation)).T
            score += np.nan_to_num(peak - other)
        return score

    def state(self) -> dict[str, Any]:
        return {"mean": self.mean_.tolist(), "deviation": self.deviation_.tolist()}

    @classmethod
    def from_state(cls, state: Mapping[str, Any]) -> Self:
        ranker = cls._restored()
        ranker.mean_ = finite_array(state["mean"]).reshape(-1, 2)
        ranker.deviation_ = finite_array(state["deviation"]).reshape(ranker.mean_.shape)
        if (ranker.deviation_ <= 0).any():
            raise ValueError("a standard deviation is not positive")
        return ranker


class Tree(BinaryEstimator):
    """A pruned entropy tree, with each node's probability smoothed towards its parent's.

    `smoothing` is the parent's weight, in windows; it keeps small pure leaves from tying.
    An empty value takes the branch that such values took in training. Where there were none it
    takes both, weighted by their sizes, as in C4.5.
    """

    name: ClassVar[str] = "tree"

    def __init__(self, *, smoothing: float = 20.0) -> None:
        self.smoothing = smoothing

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Grow, prune and smooth. A large corpus is thinned to evenly spaced windows first."""
        from sklearn.tree import DecisionTreeClassifier

        X, is_peak = self._training_data(X, y)
        stride = (len(X) - 1) // _MAX_TREE_ROWS + 1
        X, is_peak = X[::stride], is_peak[::stride]
        count = len(X)
        # Pruning by description length: a split stays if it saves over log2(count) bits.
        tree = DecisionTreeClassifier(
            criterion="entropy",
            min_samples_leaf=_MIN_LEAF_WINDOWS,
            ccp_alpha=np.log2(count) / count,
            random_state=0,
        ).fit(X, is_peak)
        nodes = tree.tree_
        size = nodes.n_node_samples
        peaks = nodes.value[:, 0, -1] * size * is_peak.any()
        self.children_ = np.stack([nodes.children_left, nodes.children_right], axis=1)
        self.feature_ = nodes.feature.clip(0)
        self.threshold_ = np.nan_to_num(nodes.threshold)  # infinite where it splits off the empty
        seen_empty = tree.decision_path(X).T @ np.isnan(X)
        self.empty_left_ = np.where(
            seen_empty[np.arange(len(size)), self.feature_] > 0,
            nodes.missing_go_to_left,
            size[nodes.children_left] / size,
        ) * (nodes.children_left != _LEAF)
        self.probability_ = np.full(len(size), (peaks[0] + 1) / (count + 2))
        for node, children in enumerate(self.children_):  # parents come before their children
            if children[0] != _LEAF:
                smoothed = peaks[children] + self.smoothing * self.probability_[node]
                self.probability_[children] = smoothed / (size[children] + self.smoothing)
        return self

    def _scores(self, X: np.ndarray) -> np.ndarray:
        """The log of each window's probability over the root's."""
        probability = np.zeros(len(X))
        pending = [(0, np.arange(len(X)), np.ones(len(X)))]
        while pending:
            node, rows, weight = pending.pop()
            if self.children_[node, 0] == _LEAF:
                probability[rows] += weight * self.probability_[node]
                continue
            values = X[rows, self.feature_[node]].astype(np.float32)  # as they were when split
            left = np.where(
                np.isnan(values), self.empty_left_[node], values <= self.threshold_[node]
            )
            for child, share in zip(self.children_[node], (left, 1 - left), strict=True):
                if share.any():
                    pending.append((child, rows[share > 0], (weight * share)[share > 0]))
        return np.log(probability / self.probability_[0])

    def state(self) -> dict[str, Any]:
        names = "children", "feature", "threshold", "empty_left", "probability"
        return {name: getattr(self, f"{name}_").tolist() for name in names}

    @classmethod
    def from_state(cls, state: Mapping[str, Any]) -> Self:
        ranker = cls._restored()
        ranker.probability_ = finite_array(state["probability"]).ravel()
        count = len(ranker.probability_)
        ranker.children_ = finite_array(state["children"]).astype(int).reshape(count, 2)
        ranker.feature_ = finite_array(state["feature"]).astype(int).reshape(count)
        ranker.threshold_ = finite_array(state["threshold"]).reshape(count)
        ranker.empty_left_ = finite_array(state["empty_left"]).reshape(count)
        parents = np.flatnonzero(ranker.children_[:, 0] != _LEAF)
        children = ranker.children_[parents]
        if (
            sorted(children.ravel()) != list(range(1, count))
            or (children <= parents[:, None]).any()
            or (ranker.probability_ <= 0).any()
        ):
            raise ValueError("its nodes do not form a tree")
        return ranker
