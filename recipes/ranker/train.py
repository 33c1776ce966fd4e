"""Make peakfinder/ranking/shipped.json, the model that `find` uses.

    python -m recipes.ranker.train ICSI_FOLDER EMODB_FOLDER SPEECH_FOLDER PASSAGES_FOLDER

It learns from the ICSI meetings, from spliced EmoDB, from life stories with model-labelled
passages, and from an even reading with one emotional passage in its transcript. None of these has
labelled reactions, or speech that is intense throughout, so those curves are set by hand.
"""

import argparse
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

import peakfinder
from peakfinder.core import Episode, Span, WindowGrid
from peakfinder.evaluation.corpora import emodb, icsi
from peakfinder.evaluation.matching import window_labels
from peakfinder.features.cues import CUES, LEAST_SPEECH, measure_cues
from peakfinder.features.table import FEATURE_SETS, as_matrix
from peakfinder.ranking.additive import KNOTS, Additive
from peakfinder.ranking.model import SHIPPED, Model
from recipes.ranker.episodes import (
    CONDITIONS,
    acted_episode,
    passages,
    subdued,
    with_arousal_error,
    with_passage,
)
from recipes.ranker.life_stories import as_recognised, life_stories
from recipes.ranker.meetings import flattened

# Rare words would make a long recording score higher than a short one, and add no precision.
COLUMNS = tuple(name for name in FEATURE_SETS["cues"] if name != "fresh_words")
# A man and a woman each. A fold holds out one pair, and a fifth of the other episodes.
PAIRS = (("03", "08"), ("10", "09"), ("11", "13"), ("12", "14"), ("15", "16"))
MEETINGS = ("ICSI", "ICSI flattened", "ICSI without punctuation")
LIFE_STORIES, CALM_WORDS = "life stories", "calm words"
# Each kind's weight, in windows, chosen by cross-validation on these same episodes.
_WEIGHTS = dict(zip(MEETINGS, (45_000, 35_000, 20_000), strict=True))
_WEIGHTS |= {LIFE_STORIES: 40_000, CALM_WORDS: 3_500}
_SPLICED_WEIGHT = 2_000
_PEAK_SHARE = 0.06  # the meetings' share of peak windows; all kinds are weighted to it
_UNLABELLED_STRIDE = 100  # one in so many unlabelled windows of a life story counts as ordinary
# Set by hand: the score that a cue adds at 1, 2 and 4, which is about 1, 3 and 10 s of a sound.
_GIVEN_CURVES = {
    "high_arousal": (1.0, 2.0, 3.0),
    "laughter": (0.9, 2.2, 4.0),
    "applause": (0.9, 2.2, 4.2),
    "crying": (1.5, 3.0, 4.5),
    "scream": (1.5, 2.5, 3.0),
}
FLAT = 3.0  # 20 times the usual odds
_INTENSE = 0.5  # the score that speech keeps up if it is intense throughout; set by hand
_ABOUT = {
    "made_by": "recipes/ranker/train.py",
    "sources": [
        "ICSI Meeting Corpus (Janin et al. 2003; hot spots by Wrede and Shriberg 2003 and "
        "Shriberg et al. 2004; prosody by Gabriel Murray), CC BY 4.0",
        "EmoDB (Burkhardt et al. 2005), spliced and degraded with synthetic sounds",
        "LJ Speech (Keith Ito, Linda Johnson), public domain, with model-written passages",
        "life stories and hearings with model-labelled passages (docs/passages.md)",
        "word ratings from lexicons/",
    ],
    "licence": "CC BY-SA 4.0",
    "flat_below": FLAT,
    "intense_from": _INTENSE,
}


@dataclass(frozen=True, eq=False)
class Example:
    """One episode's windows, ready for a ranker."""

    kind: str
    fold: int
    X: np.ndarray
    grid: WindowGrid
    truth: tuple[Span, ...]
    ordinary: Sequence[Span] = ()  # passages that are known to be no peak

    @classmethod
    def of(cls, kind: str, fold: int, episode: Episode, ordinary: Sequence[Span] = ()) -> "Example":
        grid = WindowGrid(episode.duration)
        X = as_matrix(measure_cues(episode, grid).table, COLUMNS).astype(np.float32)
        return cls(kind, fold, X, grid, episode.truth, ordinary)


def meeting_examples(folder: Path) -> Iterator[Example]:
    for number, meeting in enumerate(icsi.episodes(folder)):
        versions = meeting, flattened(meeting), as_recognised(meeting)
        for kind, episode in zip(MEETINGS, versions, strict=True):
            yield Example.of(kind, number % len(PAIRS), episode)


def spliced_examples(folder: Path, seed: int) -> Iterator[Example]:
    clips = emodb.clips(folder)
    for index, kind in enumerate(CONDITIONS):
        for fold, number in np.ndindex(len(PAIRS), 8):
            rng = np.random.default_rng([index, fold, number, seed])
            episode = acted_episode(clips, PAIRS[fold][:: 1 - 2 * (number % 2)], kind, rng)
            yield Example.of(kind, fold, with_arousal_error(episode, rng))
            if kind in ("level-normalised", "disturbed"):
                yield Example.of(
                    f"{kind}, subdued", fold, with_arousal_error(subdued(episode), rng)
                )


def life_story_examples(folder: Path) -> Iterator[Example]:
    for number, (story, ordinary) in enumerate(life_stories(folder)):
        episode = story if number % 3 else as_recognised(story)
        yield Example.of(LIFE_STORIES, number % len(PAIRS), episode, ordinary)


def calm_examples(folder: Path, use: str) -> Iterator[Example]:
    reading = Episode.of(peakfinder.analyse(folder / "reading.mp3", folder / "reading.srt"))
    rng = np.random.default_rng(list(use.encode()))
    for number, passage in enumerate(passages(use) * 3):
        yield Example.of(CALM_WORDS, number % len(PAIRS), with_passage(reading, passage, rng))


def training_examples(arguments: argparse.Namespace) -> list[Example]:
    return [
        *meeting_examples(arguments.icsi),
        *spliced_examples(arguments.emodb, seed=0),
        *life_story_examples(arguments.passages),
        *calm_examples(arguments.speech, "train"),
    ]


def fit(examples: Sequence[Example]) -> Additive:
    """Each kind of episode counts by its weight, however many windows it has."""
    parts = []
    for kind in dict.fromkeys(each.kind for each in examples):
        own = [_training_rows(each) for each in examples if each.kind == kind]
        X, y = map(np.concatenate, zip(*own, strict=True))
        weight = np.where(y, _PEAK_SHARE / y.sum(), (1 - _PEAK_SHARE) / (~y).sum())
        parts.append((X, y, weight * _WEIGHTS.get(kind, _SPLICED_WEIGHT)))
    ranker = Additive().fit(*map(np.concatenate, zip(*parts, strict=True)))
    for name, scores in _GIVEN_CURVES.items():
        ranker.curves_[COLUMNS.index(name) - 1] = np.interp(KNOTS, [0, 1, 2, 4], [0, *scores])
    return ranker


def _training_rows(example: Example) -> tuple[np.ndarray, np.ndarray]:
    """The windows to learn from, and their labels."""
    X, grid = example.X.copy(), example.grid
    y = window_labels(grid, example.truth)
    # Every kind has the same share of peaks, so only differences within an episode are evidence.
    for cue in (each for each in CUES if each.zero is not None):
        column = X[:, COLUMNS.index(cue.name)]
        column -= (
            column if cue.name in _GIVEN_CURVES else np.median(column[X[:, 0] >= LEAST_SPEECH])
        )
    if example.kind in MEETINGS:
        return X, y
    # It is known where these peaks are; a window that barely overlaps one teaches nothing.
    others = ~y
    if example.kind == LIFE_STORIES:
        others &= _centred(grid, example.ordinary) | (np.arange(len(y)) % _UNLABELLED_STRIDE == 0)
    kept = others | _centred(grid, example.truth)
    return X[kept], y[kept]


def _centred(grid: WindowGrid, spans: Sequence[Span]) -> np.ndarray:
    """Whether each window's middle lies within 3 s of a span's."""
    distances = (grid.start + grid.end)[:, None] / 2 - np.reshape(spans, (-1, 2)).mean(axis=1)
    return (np.abs(distances) <= 3).any(axis=1)


def folders(description: str) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("icsi", type=Path)
    parser.add_argument("emodb", type=Path)
    parser.add_argument("speech", type=Path, help="holds reading.mp3 and reading.srt")
    parser.add_argument("passages", type=Path, help="holds the transcripts of docs/passages.md")
    return parser.parse_args()


if __name__ == "__main__":
    ranker = fit(training_examples(folders(__doc__)))
    Model(ranker, "cues", COLUMNS, about=_ABOUT).save(SHIPPED)
