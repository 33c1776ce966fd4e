"""scikit-learn's interface of a binary classifier, for rankers that score without importing it.

Importing scikit-learn takes longer than `find` does on a short recording, so our rankers cannot
inherit from its BaseEstimator. They import it to fit, and to check unusual input.
"""

from abc import ABC, abstractmethod
from inspect import signature
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import ArrayLike

if TYPE_CHECKING:
    from sklearn.utils import Tags

_FLOATS = (np.float64, np.float32)  # other types become the first


class BinaryEstimator(ABC):
    """Tells peaks, the greater of two labels, from other windows. `X` may hold NaN."""

    classes_: np.ndarray

    @abstractmethod
    def _scores(self, X: np.ndarray) -> np.ndarray:
        """`decision_function` for a matrix that has been checked."""

    def decision_function(self, X: ArrayLike) -> np.ndarray:
        """The log of how many times likelier each window is to be a peak than a usual one."""
        if not (
            isinstance(X, np.ndarray)
            and (X.ndim, X.dtype.kind) == (2, "f")
            and self.__sklearn_is_fitted__()
            and X.shape[1] == getattr(self, "n_features_in_", X.shape[1])
        ):
            from sklearn.utils.validation import check_is_fitted, validate_data

            check_is_fitted(self)
            X = validate_data(self, X, reset=False, dtype=_FLOATS, ensure_all_finite="allow-nan")
        return self._scores(np.asarray(X))

    def predict(self, X: ArrayLike) -> np.ndarray:
        """The peaks' label for each window that scores above 0, and else the other label."""
        is_peak = self.decision_function(X) > 0
        return self.classes_[np.where(is_peak, -1, 0)]

    def score(self, X: ArrayLike, y: ArrayLike) -> float:
        """The accuracy of `predict`. Peaks are rare, so scoring="roc_auc" says more."""
        return float(np.mean(self.predict(X) == np.ravel(y)))

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {name: getattr(self, name) for name in signature(type(self)).parameters}

    def set_params(self, **params: object) -> Self:
        if unknown := sorted(params.keys() - self.get_params().keys()):
            raise ValueError(f"Invalid parameter {unknown[0]!r} for estimator {self!r}.")
        vars(self).update(params)
        return self

    def __repr__(self) -> str:
        params = ", ".join(f"{name}={value!r}" for name, value in self.get_params().items())
        return f"{type(self).__name__}({params})"

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "classes_")

    def __sklearn_tags__(self) -> "Tags":
        from sklearn.utils import ClassifierTags, InputTags, Tags, TargetTags

        return Tags(
            estimator_type="classifier",
            target_tags=TargetTags(required=True),
            classifier_tags=ClassifierTags(multi_class=False),
            input_tags=InputTags(allow_nan=True),
        )

    def _training_data(self, X: ArrayLike, y: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
        """Check the data and note its shape and labels. Return `X`, and which rows are peaks."""
        from sklearn.utils.multiclass import check_classification_targets
        from sklearn.utils.validation import validate_data

        matrix, labels = validate_data(self, X, y, dtype=_FLOATS, ensure_all_finite="allow-nan")
        check_classification_targets(labels)
        classes, numbers = np.unique(labels, return_inverse=True)
        if len(classes) > 2:
            raise ValueError("Only binary classification is supported: a window is a peak or not.")
        self.classes_ = classes
        return matrix, numbers == 1

    @classmethod
    def _restored(cls) -> Self:
        """An instance that counts as fitted, for `from_state` to fill in."""
        ranker = cls()
        ranker.classes_ = np.array([0, 1])
        return ranker


def finite_array(values: ArrayLike) -> np.ndarray:
    """A model file's numbers as an array."""
    array = np.array(values, float)
    if not np.isfinite(array).all():
        raise ValueError("it holds something other than finite numbers")
    return array
