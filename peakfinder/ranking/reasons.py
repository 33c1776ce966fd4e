"""Why a window scored as it did, whatever the ranker.

A feature's part in a score is what the score would lose if that feature were usual.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from peakfinder.features.feature import VOICE, Observation
from peakfinder.features.moments import Moment
from peakfinder.features.table import FEATURES
from peakfinder.ranking.model import Model

# All three are set by hand.
LEAST_PART = 0.05  # of a score, for a reason
_LEAST_SHARE = 0.15  # of the largest part
_MOST_REASONS = 4
_SMALL_REASONS = "a little livelier than the rest, in several ways"
_NO_REASON = "nothing stands out here; it is only the best of what is left"


class Part(NamedTuple):
    """A part of a score, and its reason."""

    size: float
    reason: str


def score_parts(
    model: Model, X: np.ndarray, rows: list[int], moments: list[Moment]
) -> Iterator[tuple[list[Part], bool]]:
    """For each picked row, the parts of its score, and whether the voice gives the largest."""
    picked, entries = X[rows], FEATURES[model.features]
    features = {place: entries[name] for place, name in enumerate(model.columns) if name in entries}
    usual = np.zeros(X.shape[1])  # as cues are by definition
    if model.features != "cues":
        usual = np.ma.median(np.ma.masked_invalid(X), axis=0).filled(np.nan)
    groups: dict[object, list[int]] = {}
    for place, feature in features.items():
        groups.setdefault(feature.reason, []).append(place)
    firsts = [places[0] for places in groups.values()]
    masks = [np.isin(np.arange(X.shape[1]), each) & ~np.isnan(picked) for each in groups.values()]
    score = model.ranker.decision_function
    sizes = score(picked) - np.array([score(np.where(mask, usual, picked)) for mask in masks])
    values = np.array([picked.max(axis=1, where=mask, initial=-np.inf) for mask in masks])
    for moment, size, value in zip(moments, sizes.T, values.T, strict=True):
        parts = []
        for group in np.flatnonzero(size >= LEAST_PART):
            feature = features[firsts[group]]
            seen = Observation(moment, value[group], usual[firsts[group]], feature.unit)
            if reason := feature.reason(seen):
                parts.append(Part(float(size[group]), reason))
        yield parts, features[firsts[size.argmax()]].inputs == (VOICE,)


def main_reasons(parts: list[Part], score: float) -> tuple[str, ...]:
    """The reasons of the largest parts, largest first. None only quotes the same words again."""
    reasons, quoted = [], set[str]()
    for part in sorted(parts, reverse=True):
        words = set(re.findall(r'"[^"]+"', part.reason))
        if part.size >= _LEAST_SHARE * max(parts).size and not (words and words <= quoted):
            reasons.append(part.reason)
            quoted |= words
    return tuple(reasons[:_MOST_REASONS]) or (_SMALL_REASONS if score >= 1 else _NO_REASON,)
