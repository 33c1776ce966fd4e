"""Agglomerative clustering of stretches of speech."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from math import ceil
from typing import NamedTuple

import numpy as np

BLOCK_ROWS = 256  # set by hand: merging takes time by the cube of this
# Chosen on the tuning talks (recipes/speakers/talks.py).
USUAL_EFFORT_GAP = 0.15  # between two calm voices
STRAY_STEPS = 10  # so much may be one odd word, and is no evidence
ENOUGH_STEPS = 600  # more speech is no more evidence, since a person's manner drifts
# A margin is stated for this much speech. More speech has more odd stretches, so it grows as a
# power of the length, up to a limit at which a short guest is still found.
MARGIN_STEPS, MARGIN_POWER, MOST_MARGIN_GROWTH = 1500, 0.25, 1.5


class Clusters(NamedTuple):
    """Sums over the steps of each cluster, so that clusters merge by adding."""

    embeddings: np.ndarray
    sizes: np.ndarray  # in steps
    efforts: np.ndarray

    def at(self, rows: np.ndarray | slice) -> "Clusters":
        return Clusters(*(each[rows] for each in self))

    def coherence(self) -> np.ndarray:
        """Within `agglomerate`: 1 if a cluster's members all point one way, and less otherwise."""
        return np.sqrt(np.vecdot(self.embeddings, self.embeddings)) / self.sizes

    def merged(self, labels: np.ndarray) -> "Clusters":
        """One cluster for each label."""
        totals = [np.zeros((labels.max() + 1, *each.shape[1:]), each.dtype) for each in self]
        for total, each in zip(totals, self, strict=True):
            np.add.at(total, labels, each)
        return Clusters(*totals)


# Scores some clusters (rows) against others (columns), given the cosines between them.
Likeness = Callable[[np.ndarray, Clusters, Clusters], np.ndarray]


def ward(cosines: np.ndarray, some: Clusters, others: Clusters) -> np.ndarray:
    """Ward's (1963) likeness, which keeps clusters compact and of like size."""
    return (cosines - 1) / np.add.outer(1 / some.sizes, 1 / others.sizes)


@dataclass(frozen=True)
class SameSpeaker:
    """A likeness that is above zero where two clusters seem to be one person.

    It starts halfway between the cosine of their centres, which rises as a cluster takes in
    other people, and the mean cosine of their members, which falls as it takes in other manners.
    """

    least_cosine: float  # between long stretches at the same effort
    margin: float  # in standard errors, since little speech is weak evidence of a difference
    effort_allowance: float  # by how much shouting lowers the cosine to one's own calm voice

    def in_speech_of(self, steps: int) -> "SameSpeaker":
        """The likeness for a recording with so many steps of speech."""
        growth = min((steps / MARGIN_STEPS) ** MARGIN_POWER, MOST_MARGIN_GROWTH)
        return replace(self, margin=self.margin * growth)

    def __call__(self, cosines: np.ndarray, some: Clusters, others: Clusters) -> np.ndarray:
        of_members = cosines * np.outer(some.coherence(), others.coherence())
        variances = (
            1 / (each.sizes - STRAY_STEPS).clip(1, ENOUGH_STEPS) for each in (some, others)
        )
        error = np.sqrt(np.add.outer(*variances))
        gap = np.abs(np.subtract.outer(some.efforts / some.sizes, others.efforts / others.sizes))
        allowance = self.margin * error + self.effort_allowance * (gap - USUAL_EFFORT_GAP).clip(0)
        return (cosines + of_members) / 2 + allowance - self.least_cosine


def unit(vectors: np.ndarray) -> np.ndarray:
    """The vectors scaled to length 1. A zero vector stays as it is."""
    return vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + 1e-12)


def agglomerate(
    clusters: Clusters, likeness: Likeness, count: int | None, fixed: int = 0
) -> np.ndarray:
    """Merge the likest pair until `count` are left or, without it, no pair is above zero.

    Returns each row's new number. The first `fixed` rows keep theirs, and so stay apart.
    """
    directions, into = unit(clusters.embeddings), np.arange(len(clusters.sizes))
    sizes, efforts = clusters.sizes.astype(np.float32), clusters.efforts.astype(np.float32)
    clusters = Clusters(directions * sizes[:, None], sizes, efforts)
    scores = likeness(directions @ directions.T, clusters, clusters).astype(np.float32)
    np.fill_diagonal(scores, -np.inf)
    scores[:fixed, :fixed] = -np.inf
    for _ in range(len(into) - max(count or 1, fixed)):
        kept, gone = sorted(divmod(int(scores.argmax()), len(into)))
        if count is None and scores[kept, gone] <= 0:
            break
        for each in clusters:
            each[kept] += each[gone]
        directions[kept], into[into == gone] = unit(clusters.embeddings[kept]), kept
        one = slice(kept, kept + 1)
        (row,) = likeness(directions[one] @ directions.T, clusters.at(one), clusters)
        row[np.isinf(scores[kept]) | np.isinf(scores[gone])] = -np.inf
        scores[kept] = scores[:, kept] = row
        scores[gone] = scores[:, gone] = -np.inf
    return np.unique(into, return_inverse=True)[1]


def agglomerate_in_blocks(clusters: Clusters, likeness: Likeness, share: float) -> np.ndarray:
    """Merge the rows down to `share` of their number, in linear time: only within blocks."""
    labels, count = np.empty(len(clusters.sizes), int), 0
    for rows in np.array_split(np.arange(len(labels)), ceil(len(labels) / BLOCK_ROWS)):
        labels[rows] = count + agglomerate(clusters.at(rows), likeness, ceil(share * len(rows)))
        count = labels[rows].max() + 1
    return labels
