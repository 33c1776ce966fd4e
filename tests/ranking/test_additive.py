import numpy as np
import pytest
from scipy.special import expit
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from peakfinder.ranking.additive import Additive

rng = np.random.default_rng(0)
CUES = rng.normal(size=(60_000, 3)).clip(-3, 3)


def spoken(cues):
    return np.column_stack([np.full(len(cues), 5.0), cues])


def drawn(odds):
    return np.random.default_rng(1).random(len(odds)) < expit(odds)


def test_stiff_curves_agree_with_scikit_learns_logistic_regression():
    y = drawn(CUES @ [1.0, -0.5, 0.0] - 2)
    slopes = LogisticRegression().fit(CUES, y).coef_[0]
    ranker = Additive(penalty=0.1, stiffness=1e5).fit(spoken(CUES), y)
    assert ranker.decision_function(spoken(np.eye(3))) == pytest.approx(slopes, abs=0.03)


def test_a_curve_bends_where_the_truth_does():
    ranker = Additive(penalty=1, stiffness=1).fit(spoken(CUES), drawn(np.abs(CUES[:, 0]) - 2))
    probes = spoken(np.outer([-1, 0, 1, 2], [1, 0, 0]))
    assert ranker.decision_function(probes) == pytest.approx([1, 0, 1, 2], abs=0.15)


def test_a_few_labelled_peaks_are_enough():
    y = drawn(2 * CUES[:, 0] - 5)
    assert y[:400].sum() < 25
    ranker = clone(Additive()).fit(spoken(CUES[:400]), y[:400])
    plain = LogisticRegression().fit(CUES[:400], y[:400]).decision_function(CUES[400:])
    ours = ranker.decision_function(spoken(CUES[400:]))
    assert roc_auc_score(y[400:], ours) > roc_auc_score(y[400:], plain) - 0.05


def test_empty_cues_are_usual_and_windows_without_speech_score_far_lower():
    holed = np.column_stack([CUES[:5000, :2], np.full(5000, np.nan)])
    ranker = Additive().fit(spoken(holed), drawn(CUES[:5000, 0]))
    scores = ranker.decision_function(np.array([[5, np.nan, np.nan, 8], [0, 3, 0, 0]]))
    assert scores[0] == 0
    assert -10 < scores[1] < -5


@pytest.mark.parametrize("label", [False, True])
def test_labels_that_are_all_alike_teach_nothing(label):
    ranker = Additive().fit(spoken(CUES[:200]), np.full(200, label))
    assert ranker.decision_function(spoken(CUES[:200])) == pytest.approx(0, abs=0.05)
