"""The named sets of columns that a ranker can be trained on."""

import numpy as np

from peakfinder.core import Episode, Table, WindowGrid
from peakfinder.features import cues, paper

FEATURE_SETS: dict[str, tuple[str, ...]] = {
    "acoustic": tuple(paper.ACOUSTIC),
    "lexical": tuple(paper.LEXICAL),
    "both": (*paper.ACOUSTIC, *paper.LEXICAL),
    "cues": cues.COLUMNS,
}
# Raise a number when a column's meaning changes: models made for the old one are then refused.
FEATURE_VERSIONS = {"acoustic": 1, "lexical": 1, "both": 1, "cues": 2}


def window_features(features: str, episode: Episode, grid: WindowGrid) -> Table:
    """The columns of one set, with a row per window. What cannot be measured is NaN."""
    if features == "cues":
        return cues.measure_cues(episode, grid).table
    table = paper.paper_features(episode, grid.start, grid.end)
    return {name: table[name] for name in FEATURE_SETS[features]}


def as_matrix(table: Table, columns: tuple[str, ...]) -> np.ndarray:
    """The `X` that a ranker takes: these columns, in this order."""
    return np.stack([table[name] for name in columns], axis=1, dtype=float)
