"""Episodes as rankers see them: a table of window features, and the true peaks."""

import hashlib
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, fields, replace
from functools import cached_property, partial
from typing import Any, TypeVar

import numpy as np

from peakfinder.analysis.mix import mixed
from peakfinder.analysis.speakers.turns import with_turns
from peakfinder.core import Episode, Span, Table, WindowGrid
from peakfinder.core.spans import SpanStatistics
from peakfinder.errors import InputError
from peakfinder.evaluation.corpora.entries import Entry
from peakfinder.evaluation.matching import window_labels
from peakfinder.features.cues import Cues, measure_cues
from peakfinder.features.table import FEATURE_SETS, window_features
from peakfinder.io.notes import Notes
from peakfinder.io.parallel import cores
from peakfinder.io.progress import progress
from peakfinder.lexicon.choice import load_lexicon
from peakfinder.lexicon.language import check_language
from peakfinder.ranking.finding import find_peaks
from peakfinder.ranking.model import Model
from peakfinder.settings import Settings

T = TypeVar("T")
_MOST_THREADS = 8  # each holds an episode or a fold's windows


@dataclass(frozen=True, eq=False)
class Example:
    """What is kept of an episode once it is measured."""

    id: str
    content: str  # a hash of its contours and words
    grid: WindowGrid
    truth: tuple[Span, ...]
    groups: Mapping[str, str]
    speech: np.ndarray  # each window's seconds of voiced speech
    features: dict[str, Table]  # by the name of the set
    loudness_db: np.ndarray  # each window's mean level over its voiced frames
    found: dict[str, tuple[Span, ...]]  # the peaks of each model that is trained already

    @cached_property
    def labels(self) -> np.ndarray:
        """Whether each window hits a true peak."""
        return window_labels(self.grid, self.truth)

    def matrix(self, features: str, columns: Sequence[str]) -> np.ndarray:
        """A row per window. There may be no columns."""
        table = self.features[features]
        return np.reshape([table[name] for name in columns], (len(columns), len(self.grid))).T

    def shuffled(self, rng: np.random.Generator) -> "Example":
        """The same episode with each true peak moved to a random time."""
        lengths = [end - start for start, end in self.truth]
        starts = [round(rng.uniform(0, max(self.grid.duration - each, 0)), 2) for each in lengths]
        moved = (Span(start, start + each) for start, each in zip(starts, lengths, strict=True))
        return replace(self, truth=tuple(sorted(moved)))


def in_threads(label: str, jobs: Sequence[Callable[[], T]]) -> list[T]:
    """Each job's result, in order, with progress. numpy and scikit-learn release the GIL."""
    results, pool = [], ThreadPoolExecutor(min(cores(), _MOST_THREADS))
    try:
        with progress(label, len(jobs)) as advance:
            for future in [pool.submit(job) for job in jobs]:
                results.append(future.result())
                advance(1)
    finally:
        pool.shutdown(cancel_futures=True)
    return results


def measure_episodes(
    entries: Sequence[Entry],
    settings: Settings,
    features: set[str],
    notes: Notes,
    models: Mapping[str, Model] | None = None,
    k: int = 3,
) -> tuple[list[Example], dict[str, str]]:
    """The episodes that can be loaded, and the cause for each one that cannot."""
    check_language(settings.language)
    if settings.lexicon is not None:
        load_lexicon(settings.lexicon)  # a mistake in it is no fault of the episodes

    def example(entry: Entry) -> Example | str:
        try:
            episode = _ready_for_ranking(entry.load(settings))
            grid = WindowGrid(episode.duration, settings.window, settings.hop)
        except (InputError, OSError) as error:
            return str(error)
        notes.extend(episode.notes)
        found = {
            name: tuple(Span(p.start, p.end) for p in find_peaks(episode, grid, k=k, model=model))
            for name, model in (models or {}).items()
        }
        cues = measure_cues(episode, grid)
        measured = cues.speech, _features(cues, features), _loudness(episode, grid), found
        return Example(
            entry.id, _content_hash(episode), grid, episode.truth, episode.groups, *measured
        )

    results = in_threads("Measuring", [partial(example, each) for each in entries])
    pairs = zip(entries, results, strict=True)
    left_out = {entry.id: cause for entry, cause in pairs if isinstance(cause, str)}
    examples = [each for each in results if isinstance(each, Example)]
    if not examples:
        causes = {cause: f"\nepisode {name}: {cause}" for name, cause in left_out.items()}
        raise InputError(f"No episode can be used.{''.join(list(causes.values())[:10])}")
    for name, cause in left_out.items():
        notes.add(f"episode {name} is left out: {cause}")
    return examples, left_out


def measured_columns(examples: Sequence[Example], features: str) -> tuple[str, ...]:
    """The set's columns that have a value in some window."""
    return tuple(
        name
        for name in FEATURE_SETS[features]
        if not all(np.isnan(each.features[features][name]).all() for each in examples)
    )


def _features(cues: Cues, sets: set[str]) -> dict[str, Table]:
    within_both = {"acoustic": "both", "lexical": "both"}  # so that they are measured once
    tables = {name: window_features(name, cues) for name in {within_both.get(s, s) for s in sets}}
    return {name: tables[within_both.get(name, name)] for name in sets}


def _ready_for_ranking(episode: Episode) -> Episode:
    """With turns, and without the sounds that a transcriber marked, which can leak the labels."""
    if not len(episode.turns):
        episode = Episode.of(with_turns(episode), episode.truth, episode.groups)
    marked = set(episode.words.sounds if episode.words is not None else ())
    return replace(episode, sounds=tuple(each for each in episode.sounds if each not in marked))


def _loudness(episode: Episode, grid: WindowGrid) -> np.ndarray:
    if not episode.contours:
        return np.full(len(grid), np.nan)
    voice = mixed(episode.contours)
    level_db = np.where(np.isnan(voice.pitch_hz), np.nan, voice.intensity_db)
    return SpanStatistics.of_frames(grid.start, grid.end, len(voice)).mean(level_db)


def _content_hash(episode: Episode) -> str:
    """A hash of the contours and the words, by which an episode is known under any name."""
    digest = hashlib.sha256()
    records: list[Any] = [*episode.contours, episode.words]
    for record in filter(None, records):
        for value in (getattr(record, each.name) for each in fields(record)):
            if isinstance(value, np.ndarray) and value.dtype != object:
                digest.update(np.ascontiguousarray(value).data)
            else:
                digest.update(repr(np.asarray(value, object).tolist()).encode())
    return digest.hexdigest()
