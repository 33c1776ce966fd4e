"""Make peakfinder/ranking/shipped.json, the model that `find` uses.

    python -m recipes.ranker.train ICSI_FOLDER EMODB_FOLDER SPEECH_FOLDER

It learns from the ICSI meetings, as they are and flattened; from spliced EmoDB, clean and degraded;
and from an even reading with one emotional passage in its transcript.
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
from peakfinder.features.cues import measure_cues
from peakfinder.features.table import FEATURE_SETS, as_matrix
from peakfinder.ranking.additive import Additive
from peakfinder.ranking.model import SHIPPED, Model
from recipes.ranker.episodes import CONDITIONS, acted_episode, passages, subdued, with_passage
from recipes.ranker.meetings import flattened

COLUMNS = FEATURE_SETS["cues"]
# A man and a woman each. A fold holds out one pair, a fifth of the meetings and of the passages.
PAIRS = (("03", "08"), ("10", "09"), ("11", "13"), ("12", "14"), ("15", "16"))
MEETINGS, CALM_WORDS = ("ICSI", "ICSI flattened"), "calm words"
# Each kind's weight, in windows. Only the meetings' peaks are natural, so they weigh most.
_WEIGHTS = {MEETINGS[0]: 60_000, MEETINGS[1]: 40_000, CALM_WORDS: 3_500}
_SPLICED_WEIGHT = 500
_PEAK_SHARE = 0.06  # the meetings' share of peak windows; all kinds are weighted to it
FLAT = 3.0  # 20 times the usual odds; benchmarks/ranker_precision.py shows how it divides
_ABOUT = {
    "made_by": "recipes/ranker/train.py",
    "sources": [
        "ICSI Meeting Corpus (Janin et al. 2003; hot spots by Wrede and Shriberg 2003 and "
        "Shriberg et al. 2004; prosody by Gabriel Murray), CC BY 4.0",
        "EmoDB (Burkhardt et al. 2005), spliced and degraded with synthetic sounds",
        "LJ Speech (Keith Ito, Linda Johnson), public domain, with model-written passages",
        "word ratings from lexicons/en.tsv",
    ],
    "licence": "CC BY-SA 4.0",
    "flat_below": FLAT,
}


@dataclass(frozen=True, eq=False)
class Example:
    """One episode's windows, ready for a ranker."""

    kind: str
    fold: int
    X: np.ndarray
    grid: WindowGrid
    truth: tuple[Span, ...]

    @classmethod
    def of(cls, kind: str, fold: int, episode: Episode) -> "Example":
        grid = WindowGrid(episode.duration)
        X = as_matrix(measure_cues(episode, grid).table, COLUMNS).astype(np.float32)
        return cls(kind, fold, X, grid, episode.truth)


def meeting_examples(folder: Path) -> Iterator[Example]:
    for number, meeting in enumerate(icsi.episodes(folder)):
        for kind, episode in zip(MEETINGS, (meeting, flattened(meeting)), strict=True):
            yield Example.of(kind, number % len(PAIRS), episode)


def spliced_examples(folder: Path, seed: int) -> Iterator[Example]:
    clips = emodb.clips(folder)
    for index, kind in enumerate(CONDITIONS):
        for fold, number in np.ndindex(len(PAIRS), 8):
            rng = np.random.default_rng([index, fold, number, seed])
            episode = acted_episode(clips, PAIRS[fold][:: 1 - 2 * (number % 2)], kind, rng)
            yield Example.of(kind, fold, episode)
            if kind in ("level-normalised", "disturbed"):
                yield Example.of(f"{kind}, subdued", fold, subdued(episode))


def calm_examples(folder: Path, use: str) -> Iterator[Example]:
    reading = Episode.of(peakfinder.analyse(folder / "reading.mp3", folder / "reading.srt"))
    rng = np.random.default_rng(list(use.encode()))
    for number, passage in enumerate(passages(use) * 3):
        yield Example.of(CALM_WORDS, number % len(PAIRS), with_passage(reading, passage, rng))


def training_examples(arguments: argparse.Namespace) -> list[Example]:
    return [
        *meeting_examples(arguments.icsi),
        *spliced_examples(arguments.emodb, seed=0),
        *calm_examples(arguments.speech, "train"),
    ]


def fit(examples: Sequence[Example]) -> Additive:
    """Each kind of episode counts by its weight, however many windows it has."""
    parts = []
    for kind in dict.fromkeys(each.kind for each in examples):
        own = [each for each in examples if each.kind == kind]
        X = np.concatenate([each.X for each in own])
        y = np.concatenate([window_labels(each.grid, each.truth) for each in own])
        if kind not in MEETINGS:
            # We know where these peaks are; a window that barely overlaps one teaches nothing.
            kept = ~y | np.concatenate([_centred(each) for each in own])
            X, y = X[kept], y[kept]
        weight = np.where(y, _PEAK_SHARE / y.sum(), (1 - _PEAK_SHARE) / (~y).sum())
        parts.append((X, y, weight * _WEIGHTS.get(kind, _SPLICED_WEIGHT)))
    return Additive().fit(*map(np.concatenate, zip(*parts, strict=True)))


def _centred(example: Example) -> np.ndarray:
    middles = (example.grid.start + example.grid.end) / 2
    return np.abs(middles[:, None] - np.mean(example.truth, axis=1)).min(axis=1) <= 3


def folders(description: str) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("icsi", type=Path)
    parser.add_argument("emodb", type=Path)
    parser.add_argument("speech", type=Path, help="holds reading.mp3 and reading.srt")
    return parser.parse_args()


if __name__ == "__main__":
    ranker = fit(training_examples(folders(__doc__)))
    Model(ranker, "cues", COLUMNS, about=_ABOUT).save(SHIPPED)
