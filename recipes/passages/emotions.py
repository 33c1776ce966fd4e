"""The directions among word vectors that go with people's ratings of emotion in text."""

import csv
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.linear_model import Ridge

from peakfinder.lexicon.passages.table import find_entries
from recipes.lexicon.sources import emobank
from recipes.passages.vocabulary import Vocabulary

_PENALTY = 10  # set by hand; with thousands of texts it matters little


def emotion_directions(english: Vocabulary, data: Path) -> np.ndarray:
    """A column for each label of GoEmotions, MOSEI and EmoBank, along which words spread by 1."""
    reddit = pd.read_csv(
        data / "goemotions" / "train.tsv", sep="\t", header=None, quoting=csv.QUOTE_NONE, dtype=str
    )
    mosei = pd.read_csv(data / "mosei" / "segments.csv", keep_default_na=False)
    corpora = [
        (reddit[0], reddit[1].str.get_dummies(",")),
        (mosei.text, mosei.loc[:, "sentiment":]),
        emobank(data, "train"),
    ]
    fits = [
        Ridge(_PENALTY).fit(_text_vectors(pd.Series(texts), english), labels)
        for texts, labels in corpora
    ]
    directions = np.vstack([fit.coef_ for fit in fits]).T.astype(np.float32)
    return directions / (english.vectors @ directions).std(axis=0)


def _text_vectors(texts: pd.Series, vocabulary: Vocabulary) -> np.ndarray:
    """The sum of each text's word vectors, over the root of their number."""
    words = texts.astype(str).str.split().explode().dropna()
    found, rows = find_entries(words.tolist(), vocabulary.rows)
    text = words.index.to_numpy()[found]
    shares = np.bincount(text)[text].astype(np.float32) ** -0.5
    counts = sparse.csr_array((shares, (text, rows)), (len(texts), len(vocabulary.rows)))
    return counts @ vocabulary.vectors
