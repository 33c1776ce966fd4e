"""Episodes as rankers see them: a table of window features, and the true peaks."""

import hashlib
import logging
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, fields, replace
from functools import cache, cached_property, partial
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from peakfinder.analysis.mix import mixed
from peakfinder.core import Episode, Span, Table, WindowGrid
from peakfinder.core.spans import SpanStatistics
from peakfinder.errors import InputError
from peakfinder.evaluation.corpora.entries import Entry
from peakfinder.evaluation.matching import window_labels
from peakfinder.features.sets import FEATURE_SETS, window_features
from peakfinder.io.cache import cached
from peakfinder.io.files import content_hash
from peakfinder.io.notes import logger, note
from peakfinder.io.parallel import cores
from peakfinder.io.progress import progress
from peakfinder.lexicon.choice import load_lexicon
from peakfinder.lexicon.language import check_language
from peakfinder.ranking import Model, find_peaks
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


def measure(
    entries: Sequence[Entry],
    settings: Settings,
    features: set[str],
    models: Mapping[str, Model] | None = None,
    k: int = 3,
) -> tuple[list[Example], dict[str, str]]:
    """The episodes that can be loaded, and the cause for each one that cannot."""
    check_language(settings.language)
    if settings.lexicon is not None:
        load_lexicon(settings.lexicon)  # a mistake in it is no fault of the episodes

    def example(entry: Entry) -> Example | str:
        try:
            episode = entry.load(settings)
            grid = WindowGrid(episode.duration, settings.window, settings.hop)
        except (InputError, OSError) as error:
            return str(error)
        found = {
            name: tuple(Span(p.start, p.end) for p in find_peaks(episode, grid, k=k, model=model))
            for name, model in (models or {}).items()
        }
        content = _content(episode)
        tables, level = _features(episode, content, grid, features), _loudness(episode, grid)
        return Example(entry.id, content, grid, episode.truth, episode.groups, tables, level, found)

    with _each_note_once():
        results = in_threads("Measuring", [partial(example, each) for each in entries])
    pairs = zip(entries, results, strict=True)
    left_out = {entry.id: cause for entry, cause in pairs if isinstance(cause, str)}
    examples = [each for each in results if isinstance(each, Example)]
    if not examples:
        causes = {cause: f"\nepisode {name}: {cause}" for name, cause in left_out.items()}
        raise InputError(f"No episode can be used.{''.join(list(causes.values())[:10])}")
    for name, cause in left_out.items():
        note(f"episode {name} is left out: {cause}")
    return examples, left_out


def measured_columns(examples: Sequence[Example], features: str) -> tuple[str, ...]:
    """The set's columns that have a value in some window."""
    return tuple(
        name
        for name in FEATURE_SETS[features]
        if not all(np.isnan(each.features[features][name]).all() for each in examples)
    )


def _features(episode: Episode, content: str, grid: WindowGrid, sets: set[str]) -> dict[str, Table]:
    key = _code_hash(), content, episode.words is None, grid

    def table(name: str) -> Table:
        return cached("features", (*key, name), lambda: window_features(name, episode, grid))

    within_both = {"acoustic": "both", "lexical": "both"}
    tables = {name: table(name) for name in {within_both.get(each, each) for each in sets}}
    return {name: tables[within_both.get(name, name)] for name in sets}


def _loudness(episode: Episode, grid: WindowGrid) -> np.ndarray:
    if not episode.contours:
        return np.full(len(grid), np.nan)
    voice = mixed(episode.contours)
    level_db = np.where(np.isnan(voice.pitch_hz), np.nan, voice.intensity_db)
    return SpanStatistics.of_frames(grid.start, grid.end, len(voice)).mean(level_db)


def _content(episode: Episode) -> str:
    """A hash of all that features are made from."""
    digest = hashlib.sha256()
    records: list[Any] = [*episode.contours, episode.words]
    for record in filter(None, records):
        for value in (getattr(record, each.name) for each in fields(record)):
            if isinstance(value, np.ndarray) and value.dtype != object:
                digest.update(np.ascontiguousarray(value).data)
            else:
                digest.update(repr(np.asarray(value, object).tolist()).encode())
    return digest.hexdigest()


@cache
def _code_hash() -> list[str]:
    """So that whoever edits a feature never evaluates its old values."""
    package = Path(__file__).parents[1]
    sources = [*package.glob("features/*.py"), *package.glob("analysis/**/*.py")]
    return [content_hash(path) for path in sorted(sources)]


@contextmanager
def _each_note_once() -> Iterator[None]:
    """What holds for a whole corpus, such as its lack of a lexicon, is not said per episode."""
    said: dict[str, logging.LogRecord] = {}

    def is_new(record: logging.LogRecord) -> bool:
        return said.setdefault(record.getMessage(), record) is record

    logger.addFilter(is_new)
    try:
        yield
    finally:
        logger.removeFilter(is_new)
