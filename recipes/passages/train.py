"""Makes the passage model's tables. docs/passages.md says what DATA holds.

python -m recipes.passages.train DATA WORK [--check]
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd

from peakfinder.lexicon.passages import rate_texts
from peakfinder.lexicon.passages.table import TABLES
from recipes.passages.emotions import emotion_directions
from recipes.passages.labels import (
    EVALUATION_ONLY,
    Passage,
    labelled_passages,
    parallel_passages,
    written_passages,
)
from recipes.passages.model import Inputs, Model, fit
from recipes.passages.vocabulary import KIND_LISTS, Vocabulary, read_vocabulary

_CLEARLY_FELT = 4 / 9  # the significance from which a passage's tone is checked


class Training:
    """The English passages with their inputs, to be fitted with any collection left out."""

    def __init__(self, passages: list[Passage], english: Vocabulary, emotions: np.ndarray) -> None:
        self.labels = pd.DataFrame(passages)
        self.english, self.emotions = english, emotions
        self.inputs = Inputs.of(self.labels.words, english)

    def fit(self, without: str = EVALUATION_ONLY) -> Model:
        used = ~self.labels.collection.isin([without, EVALUATION_ONLY]).to_numpy()
        return fit(self.inputs[used], self.labels[used], self.emotions)

    def check(self) -> pd.DataFrame:
        """Each collection's agreement with a model that was fitted on the others."""
        rows = {}
        for collection, labels in self.labels.groupby("collection"):
            table = self.fit(without=collection).table(self.english)
            ratings = [rate_texts(words, table) for words in labels.words]
            significance = [each.significance.mean() for each in ratings]
            agrees = np.array([each.valence.mean() for each in ratings]) * labels.valence > 0
            felt = labels.significance >= _CLEARLY_FELT
            rows[collection] = {
                "passages": len(labels),
                "correlation": np.corrcoef(significance, labels.significance)[0, 1],
                "mean error": np.abs(significance - labels.significance).mean(),
                "painful": (felt & (labels.valence < 0)).sum(),
                "told painful": (felt & (labels.valence < 0) & agrees).sum(),
                "pleasant": (felt & (labels.valence > 0)).sum(),
                "told pleasant": (felt & (labels.valence > 0) & agrees).sum(),
            }
        return pd.DataFrame(rows).T


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path, help="keeps word vectors between runs")
    parser.add_argument("--check", action="store_true", help="cross-validate by collection")
    options = parser.parse_args()

    english = read_vocabulary("en", options.data, options.work)
    passages = labelled_passages(options.data) + written_passages()
    training = Training(passages, english, emotion_directions(english, options.data))
    if options.check:
        print(training.check().round(2).to_string())
    model = training.fit()
    logits = model.logits(Inputs.of(parallel_passages("en"), english))
    for language in sorted(path.stem for path in KIND_LISTS.glob("*.txt")):
        vocabulary = read_vocabulary(language, options.data, options.work)
        # Languages that drop pronouns, for one, would otherwise rate lower.
        calibrated = model.calibrated(Inputs.of(parallel_passages(language), vocabulary), logits)
        calibrated.table(vocabulary).save(TABLES / f"{language}.npz")
        print(f"{language}: {len(vocabulary.rows):,} entries", flush=True)


if __name__ == "__main__":
    main()
