"""Operations on a series of values: smoothing, running extremes and grouping."""

from collections.abc import Iterator

import numpy as np


def sigmoid(values: np.ndarray) -> np.ndarray:
    """The logistic function, which takes the place of every hard threshold."""
    return 0.5 + 0.5 * np.tanh(0.5 * values)


def moving_mean(values: np.ndarray, reach: int) -> np.ndarray:
    """The mean of each row and `reach` rows on either side, with zeros beyond the ends."""
    padding = [(reach + 1, reach)] + [(0, 0)] * (values.ndim - 1)
    total = np.pad(values, padding).cumsum(axis=0, dtype=float)
    return (total[2 * reach + 1 :] - total[: len(values)]).astype(np.float32) / (2 * reach + 1)


def sliding(operation: np.ufunc, values: np.ndarray, reach: int) -> np.ndarray:
    """The minimum or maximum of each value and its `reach` neighbours on either side."""
    result, covered = np.pad(values, reach, "edge"), 1
    while covered < 2 * reach + 1:
        step = min(covered, 2 * reach + 1 - covered)
        result, covered = operation(result[:-step], result[step:]), covered + step
    return result


def groups(labels: np.ndarray) -> Iterator[tuple[int, np.ndarray]]:
    """Each label that occurs, with its rows in order."""
    order = np.argsort(labels, kind="stable")
    for rows in np.split(order, np.flatnonzero(np.diff(labels[order])) + 1) if len(order) else ():
        yield int(labels[rows[0]]), rows
