"""Life stories as episodes: real transcripts, synthetic times and model-labelled peaks."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from peakfinder.core import Episode, Span, Words
from peakfinder.lexicon import rate_words
from recipes.passages.corpora import read_documents
from recipes.passages.labels import EVALUATION_ONLY, HERE

SECONDS_PER_WORD = 0.38
_PEAK_LABEL, _ORDINARY_LABEL = 6, 3  # of 9: from the first up, and up to the second


def life_stories(data: Path) -> Iterator[tuple[Episode, list[Span]]]:
    """Each transcript that has a peak, and the passages in it that were labelled as ordinary."""
    labels = pd.read_csv(HERE / "labels.tsv", sep="\t").groupby(["collection", "document"])
    for collection, name, text in read_documents(data):
        if collection == EVALUATION_ONLY or (collection, name) not in labels.groups:
            continue
        own = labels.get_group((collection, name))
        spans = np.column_stack([own["first"], own["first"] + own.words]) * SECONDS_PER_WORD
        truth = tuple(Span(*each) for each in spans[own.significance >= _PEAK_LABEL])
        if truth:
            edges = np.arange(len(text) + 1) * SECONDS_PER_WORD
            words = rate_words(Words.of(edges[:-1], edges[1:], text), language="en")
            ordinary = [Span(*each) for each in spans[own.significance <= _ORDINARY_LABEL]]
            yield Episode(name, edges[-1], (), words, truth), ordinary


def as_recognised(episode: Episode) -> Episode:
    """As automatic captions have it: in lower case, with no punctuation."""
    text = np.array([word.lower().strip('.,;:?!"') or word for word in episode.words.text], object)
    return replace(episode, words=replace(episode.words, text=text))
