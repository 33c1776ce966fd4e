"""peakfinder's own ranker: logistic regression with one piecewise linear curve per cue.

A window's score is the sum of its cues' curves, so each cue's part in it can be read off exactly.
"""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike

from peakfinder.core import FRAMES_PER_SECOND, Seconds
from peakfinder.features.cues import LEAST_SPEECH
from peakfinder.ranking.estimator import BinaryEstimator, finite_array

if TYPE_CHECKING:
    from sklearn.utils import Tags

# Cues are scaled so that 0 is usual and 1 is a common departure. A curve is 0 at 0, straight
# between these knots, and level beyond them, so that no single cue can dominate the score.
KNOTS = np.array([-3.0, -1.0, 0.0, 1.0, 2.0, 4.0, 8.0, 16.0])
_ZERO_KNOT = 2  # its index
_FULL_SPEECH: Seconds = 1.0  # of voiced speech; a window with less scores lower. Set by hand.
_ONE_FRAME: Seconds = (
    1 / FRAMES_PER_SECOND
)  # a silent window counts as this, so its score is finite
_MAX_OTHER_WINDOWS = 30_000  # that are no peak; they overlap, so a weighted sample is enough


class Additive(BinaryEstimator):
    """Ranks windows by their cues. Column 0 of `X` is the seconds of speech in the window.

    `penalty` is a ridge penalty on the slopes, and `stiffness` one on their changes at the knots.
    With few true peaks the curves stay straight, and the ranker is a plain weighted sum.
    """

    name: ClassVar[str] = "additive"

    def __init__(self, *, penalty: float = 20.0, stiffness: float = 2000.0) -> None:
        self.penalty, self.stiffness = penalty, stiffness

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Fit the curves on the windows with speech. Empty values count as usual."""
        from scipy.optimize import minimize
        from scipy.special import expit

        X, is_peak = self._training_data(X, y)
        weight = np.ones(len(X)) if sample_weight is None else np.asarray(sample_weight, float)
        if weight.shape != is_peak.shape or not weight.any():
            raise ValueError("sample_weight needs one weight for each window, and not all zero.")
        stride = int(np.count_nonzero(~is_peak)) // _MAX_OTHER_WINDOWS + 1
        sampled = is_peak | (np.arange(len(X)) % stride == 0)
        rows = np.flatnonzero(sampled & (X[:, 0] >= LEAST_SPEECH))
        weight, target = (weight * np.where(is_peak, 1, stride))[rows], is_peak[rows]
        cues = np.nan_to_num(X[rows, 1:]).astype(np.float32)
        low, high = KNOTS[:-1].astype(np.float32), KNOTS[1:].astype(np.float32)
        segments = cues[:, :, None].clip(low, high) - np.clip(0, low, high)
        shape = segments.shape[1:]
        segments = segments.reshape(len(rows), shape[0] * shape[1])
        segments -= (weight @ segments / max(weight.sum(), 1e-9)).astype(np.float32)
        # Scaling each parameter by the loss's curvature saves L-BFGS most of its steps.
        curvature = np.einsum(
            "ij,ij,i->j", segments, segments, weight * (target + 0.02), dtype=float
        )
        of_slopes = curvature / 4 + self.penalty + 2 * self.stiffness
        scale = np.append(of_slopes, weight @ target + 1) ** -0.5

        def loss(scaled: np.ndarray) -> tuple[float, np.ndarray]:
            values = scaled * scale
            slopes = values[:-1].reshape(shape)
            log_odds = (segments @ values[:-1].astype(np.float32)).astype(float) + values[-1]
            error = weight * (expit(log_odds) - target)
            slope_changes = np.diff(slopes, axis=1)
            total = weight @ (np.logaddexp(0, log_odds) - target * log_odds)
            total += (
                self.penalty * np.sum(slopes**2) + self.stiffness * np.sum(slope_changes**2)
            ) / 2
            shrinkage = self.penalty * slopes - self.stiffness * np.diff(
                slope_changes, prepend=0, append=0
            )
            gradient = error.astype(np.float32) @ segments + shrinkage.ravel()
            return total, np.append(gradient, error.sum()) * scale

        start = np.zeros(len(scale))
        start[-1] = np.log((weight @ target + 1) / (weight @ ~target + 1)) / scale[-1]
        found = minimize(loss, start, jac=True, method="L-BFGS-B", tol=1e-7).x
        rises = (found * scale)[:-1].reshape(shape) * np.diff(KNOTS)
        curves = np.pad(rises.cumsum(axis=1), [(0, 0), (1, 0)])
        self.curves_ = (curves - curves[:, [_ZERO_KNOT]]).round(4) + 0.0
        return self

    def _scores(self, X: np.ndarray) -> np.ndarray:
        score = 2 * np.log(np.fmax(X[:, 0], _ONE_FRAME).clip(max=_FULL_SPEECH) / _FULL_SPEECH)
        for cue, curve in zip(X.T[1:], self.curves_, strict=True):
            score += np.interp(np.nan_to_num(cue), KNOTS, curve)
        return score

    def __sklearn_tags__(self) -> "Tags":
        tags = super().__sklearn_tags__()
        tags.classifier_tags.poor_score = True  # on arbitrary data, whose column 0 is not speech
        return tags

    def state(self) -> dict[str, Any]:
        return {"knots": KNOTS.tolist(), "curves": self.curves_.tolist()}

    @classmethod
    def from_state(cls, state: Mapping[str, Any]) -> Self:
        ranker = cls._restored()
        ranker.curves_ = finite_array(state["curves"]).reshape(-1, len(KNOTS))
        if state["knots"] != KNOTS.tolist():
            raise ValueError("its curves are not at the expected knots")
        return ranker
