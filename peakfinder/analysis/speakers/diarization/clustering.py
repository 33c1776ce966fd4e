"""Agglomerative clustering of embeddings, each the sum over a stretch of speech."""

from collections.abc import Callable

import numpy as np

# Scores each cluster of a first list against each of a second, from the cosines between them and
# from their sizes in steps, a column and a row. The highest pair merges first.
Likeness = Callable[[np.ndarray, np.ndarray, np.ndarray], np.ndarray]


def unit(vectors: np.ndarray) -> np.ndarray:
    """The vectors scaled to length 1. A zero vector stays as it is."""
    return vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + 1e-12)


def agglomerate(
    sums: np.ndarray,
    sizes: np.ndarray,
    likeness: Likeness,
    *,
    count: int = 1,
    least: float = -np.inf,
    fixed: int = 0,
) -> np.ndarray:
    """Merge until `count` clusters are left or no pair scores above `least`; number the rows.

    The first `fixed` rows never merge with each other, and keep their numbers.
    """
    sums, sizes = sums.copy(), sizes.astype(np.float32)
    directions, into = unit(sums), np.arange(len(sums))
    scores = likeness(directions @ directions.T, sizes[:, None], sizes)
    np.fill_diagonal(scores, -np.inf)
    scores[:fixed, :fixed] = -np.inf
    merged = np.zeros(len(sums), bool)
    for _ in range(len(sums) - count):
        kept, gone = sorted(divmod(int(scores.argmax()), len(sums)))
        if scores[kept, gone] <= least:
            break
        sums[kept] += sums[gone]
        sizes[kept] += sizes[gone]
        directions[kept] = unit(sums[kept])
        into[into == gone], merged[gone] = kept, True
        row = likeness(directions @ directions[kept], sizes[kept], sizes)
        row[merged] = row[kept] = -np.inf
        if kept < fixed:
            row[:fixed] = -np.inf
        scores[kept], scores[gone] = scores[:, kept], scores[:, gone] = row, -np.inf
    return np.unique(into, return_inverse=True)[1]


def totals(labels: np.ndarray, values: np.ndarray) -> np.ndarray:
    """The sum of the rows of `values` for each label."""
    result = np.zeros((labels.max() + 1, *values.shape[1:]), values.dtype)
    np.add.at(result, labels, values)
    return result
