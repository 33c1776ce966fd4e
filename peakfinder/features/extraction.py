"""An analysis as a table, with a row per window, utterance, frame or word."""

from collections.abc import Callable, Sequence

import numpy as np

from peakfinder.core import Analysis, Table, WindowGrid, Words
from peakfinder.core.spans import SpanStatistics
from peakfinder.core.words import joined
from peakfinder.errors import InputError
from peakfinder.features.affect import affect_features
from peakfinder.features.paper import SpanWords, paper_features

FEATURE_CHOICES = ("paper", "affect")


def _columns(
    analysis: Analysis,
    features: Sequence[str],
    start: np.ndarray,
    end: np.ndarray,
    said: SpanWords | None = None,
) -> Table:
    sets: dict[str, Callable[[], Table]] = {
        "paper": lambda: paper_features(analysis, start, end, said=said),
        "affect": lambda: affect_features(analysis, start, end),
    }
    return {name: column for each in features for name, column in sets[each]().items()}


def window_table(
    analysis: Analysis, grid: WindowGrid, features: Sequence[str] = ("paper",)
) -> Table:
    """The features of each window."""
    start, end = grid.start, grid.end
    return {"start": start, "end": end} | _columns(analysis, features, start, end)


def utterance_table(analysis: Analysis, features: Sequence[str]) -> Table:
    """The features of each cue, sentence or turn, over its own words alone."""
    if (words := analysis.words) is None:
        raise InputError("--per utterance needs a transcript, or --transcribe.")
    utterance = words.utterance_by_speaker()
    words = words[np.argsort(utterance, kind="stable")]
    counts = np.bincount(utterance)
    stop = np.cumsum(counts)
    first = stop - counts
    start, end = words.start[first], np.maximum.reduceat(words.end, first)
    text = [joined(words.text[a:b]) for a, b in zip(first, stop, strict=True)]
    said = SpanWords(words, SpanStatistics.of_rows(first, stop), end - start)
    return {
        "start": start,
        "end": end,
        "speaker": words.speaker[first],
        "text": np.array(text, object),
    } | _columns(analysis, features, start, end, said)


def frame_table(analysis: Analysis) -> Table:
    """The contours, one track or speaker after the other."""
    if not analysis.contours:
        raise InputError(f"{analysis.id}: --per frame needs the recording as well.")
    tables = [
        {
            "time": each.times,
            "speaker": np.full(len(each), each.speaker, object),
            "pitch": each.pitch_hz,
            "voicing": each.voicing,
            "intensity": each.intensity_db,
            "intensity_time": each.times - each.phase + each.intensity_phase,
            "nucleus": each.nuclei,
        }
        for each in analysis.contours
    ]
    return {name: np.concatenate([table[name] for table in tables]) for name in tables[0]}


def word_table(words: Words) -> Table:
    """The words as they were read."""
    return {"start": words.start, "end": words.end, "speaker": words.speaker, "word": words.text}
