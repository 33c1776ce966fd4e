"""Operations on a series of values: smoothing, running extremes and grouping."""

from collections.abc import Iterator

import numpy as np


def sigmoid(values: np.ndarray) -> np.ndarray:
    """The logistic function."""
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


def numbered(values: np.ndarray) -> tuple[list, np.ndarray]:
    """The distinct values in order of appearance, and each value's place among them."""
    places: dict = {}
    numbers = [places.setdefault(value, len(places)) for value in values.tolist()]
    return list(places), np.array(numbers, int)


def in_ranges(first: np.ndarray, stop: np.ndarray, length: int) -> np.ndarray:
    """For each of `length` rows, whether any of the ranges from `first` up to `stop` holds it."""
    opens, closes = (np.bincount(each.clip(0, length), None, length + 1) for each in (first, stop))
    return (opens - closes).cumsum()[:length] > 0


def runs(mask: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The first row of each run of true values, and the row after its last."""
    edges = np.flatnonzero(np.diff(mask, prepend=False, append=False))
    return edges[::2], edges[1::2]


def nearest_label(labels: np.ndarray) -> np.ndarray:
    """The labels, with each negative one replaced by the nearest that is not."""
    known = np.flatnonzero(labels >= 0)
    if not len(known):
        return labels
    return labels[known[np.searchsorted((known[:-1] + known[1:]) / 2, np.arange(len(labels)))]]


def fitted_to(values: np.ndarray, length: int, fill: float) -> np.ndarray:
    """The values as float32, cut or filled up to `length`."""
    result = np.full(length, fill, np.float32)
    result[: len(values)] = values[:length]
    return result
