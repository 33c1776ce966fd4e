"""Our rankers as scikit-learn's users meet them."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.utils.estimator_checks import check_estimator

from peakfinder.ranking.additive import Additive
from peakfinder.ranking.paper import NaiveBayes, Tree

RANKERS = [NaiveBayes, Tree, Additive]
rng = np.random.default_rng(0)
X = rng.normal(size=(600, 3))
Y = X[:, 1] + rng.normal(0, 0.3, 600) > 1
X[:, 0] = np.where(~Y & (rng.random(600) < 0.1), 0, 5)  # seconds of speech, for Additive
X[rng.random(600) < 0.2, 2] = np.nan


@pytest.mark.filterwarnings("ignore:.*does not inherit from")
@pytest.mark.parametrize("ranker", RANKERS)
def test_check_estimator(ranker):
    check_estimator(ranker(), on_skip=None)


@pytest.mark.parametrize("scoring", [None, "roc_auc"])
@pytest.mark.parametrize("ranker", RANKERS)
def test_cross_val_score_with_empty_values_and_silent_windows(ranker, scoring):
    scores = cross_val_score(ranker(), X, Y, scoring=scoring, cv=3, error_score="raise")
    assert scores.min() > (0.9 if scoring else 0.6)


def test_a_grid_search_on_a_data_frame_with_named_labels():
    table, labels = pd.DataFrame(X, columns=list("abc")), np.where(Y, "peak", "other")
    search = GridSearchCV(Tree(), {"smoothing": [1.0, 1e6]}, cv=3).fit(table, labels)
    assert np.mean(search.predict(table) == labels) > 0.8


@pytest.mark.parametrize("ranker", RANKERS)
def test_a_stored_ranker_scores_without_scikit_learn(ranker):
    fitted = ranker().fit(X, Y)
    script = (
        f"import sys, numpy; from {ranker.__module__} import {ranker.__name__} as ranker; "
        f"scores = ranker.from_state({fitted.state()}).decision_function(numpy.ones((1, 3))); "
        "print(*scores, 'sklearn' in sys.modules)"
    )
    score, imported = subprocess.check_output(
        [sys.executable, "-"], input=script, text=True
    ).split()
    assert (float(score), imported) == (fitted.decision_function(np.ones((1, 3)))[0], "False")
