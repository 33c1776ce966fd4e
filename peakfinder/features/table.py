"""The table of features, by the named sets that a ranker can be trained on."""

from collections.abc import Sequence

import numpy as np

from peakfinder.core import Table
from peakfinder.features.cues import CUES, Cues
from peakfinder.features.feature import Feature
from peakfinder.features.paper import ACOUSTIC, LEXICAL, paper_features

FEATURES: dict[str, dict[str, Feature]] = {
    name: {feature.name: feature for feature in features}
    for name, features in (
        ("acoustic", ACOUSTIC),
        ("lexical", LEXICAL),
        ("both", ACOUSTIC + LEXICAL),
        ("cues", CUES),
    )
}
# Each set's columns. The cues follow the window's seconds of speech, which is not a feature.
FEATURE_SETS = {
    name: ("speech",) * (name == "cues") + tuple(each) for name, each in FEATURES.items()
}
# Raise a number when a column's meaning changes: models made for the old one are then refused.
FEATURE_VERSIONS = {"acoustic": 1, "lexical": 1, "both": 1, "cues": 2}


def window_features(features: str, cues: Cues) -> Table:
    """The columns of one set, for the windows of `cues`. What cannot be measured is NaN."""
    if features == "cues":
        return cues.table
    table = paper_features(cues.analysis, cues.grid.start, cues.grid.end)
    return {name: table[name] for name in FEATURE_SETS[features]}


def as_matrix(table: Table, columns: Sequence[str]) -> np.ndarray:
    """The `X` that a ranker takes: these columns, in this order."""
    return np.stack([table[name] for name in columns], axis=1, dtype=float)
