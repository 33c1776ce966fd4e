"""The features of Jochems et al. (2010), Tables 2 and 3."""

from collections.abc import Callable

import numpy as np

from peakfinder.analysis.mix import mixed
from peakfinder.core import Contours, Episode, Table, Words, decibels, energy
from peakfinder.core.spans import SpanStatistics
from peakfinder.lexicon import affect_intensity

_CONTOURS = ("pitch", "intensity")
ACOUSTIC = (
    *(f"{name}_{each}" for name in _CONTOURS for each in ("mean", "min", "max", "range", "std")),
    *(f"{name}_delta_{side}" for name in _CONTOURS for side in ("prev", "next")),
    "syllables",
    "speech_rate",
)
LEXICAL = ("affect_intensity", "pronouns")


def paper_features(
    episode: Episode,
    start: np.ndarray,
    end: np.ndarray,
    *,
    own_words: tuple[Words, np.ndarray, np.ndarray] | None = None,
) -> Table:
    """One row for each span from `start` to `end`. What cannot be measured is NaN.

    A span has the words whose midpoint it holds, unless `own_words` gives the words, and each
    span's first and stop among them.
    """
    columns: Table = {}
    if episode.contours:
        columns |= _voice(mixed(episode.contours), start, end, episode.duration)
    if own_words is not None:
        columns |= _words(own_words[0], SpanStatistics.of_rows(*own_words[1:]), end - start)
    elif episode.words is not None:
        words = episode.words[np.argsort(episode.words.midpoint, kind="stable")]
        columns |= _words(words, SpanStatistics.of_times(start, end, words.midpoint), end - start)
    return {name: columns.get(name, np.full(len(start), np.nan)) for name in ACOUSTIC + LEXICAL}


def _voice(contours: Contours, start: np.ndarray, end: np.ndarray, duration: float) -> Table:
    length = end - start
    windows = SpanStatistics.of_frames(start, end, len(contours))
    # The spans, the adjoining ones before, and those after. A neighbour that the recording does
    # not hold whole is not a window, so there is no difference to take.
    starts = np.concatenate([start, start - length, end])
    ends = np.concatenate([end, start, end + length])
    whole = (starts.round(6) >= 0) & (ends.round(6) <= round(duration, 6))
    whole[: len(start)] = True
    neighbours = SpanStatistics.of_frames(starts, np.where(whole, ends, starts), len(contours))

    averages: dict[str, Callable[[np.ndarray], np.ndarray]] = {
        "pitch": neighbours.mean,
        "intensity": lambda level_db: decibels(neighbours.mean(energy(level_db))),
    }
    columns = {"syllables": windows.sum(contours.nuclei)}
    for name, values in zip(_CONTOURS, (contours.pitch_hz, contours.intensity_db), strict=True):
        mean, before, after = averages[name](values).reshape(3, -1)
        lowest, highest = windows.min(values), windows.max(values)
        columns |= {
            f"{name}_mean": mean,
            f"{name}_min": lowest,
            f"{name}_max": highest,
            f"{name}_range": highest - lowest,
            f"{name}_std": windows.std(values),
            f"{name}_delta_prev": mean - before,
            f"{name}_delta_next": mean - after,
        }
    return columns


def _words(words: Words, windows: SpanStatistics, length: np.ndarray) -> Table:
    columns = {
        "speech_rate": windows.count(words.start) / np.where(length > 0, length, np.nan),
        "affect_intensity": windows.mean(affect_intensity(words.valence, words.arousal)),
    }
    if not np.isnan(words.pronoun).any():
        columns["pronouns"] = windows.sum(words.pronoun)
    return columns
