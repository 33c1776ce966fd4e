"""The features of Jochems et al. (2010), Tables 2 and 3."""

from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

import numpy as np

from peakfinder.analysis.mix import mixed
from peakfinder.core import Analysis, Contours, Seconds, Table, Words, decibels, energy
from peakfinder.core.spans import SpanStatistics
from peakfinder.features.feature import VOICE, WORDS, Feature, beside_usual, computed
from peakfinder.lexicon import affect_intensity


class SpanContour:
    """One contour over the spans. What several features use is computed once."""

    def __init__(self, values: np.ndarray, spans: SpanStatistics, means: np.ndarray) -> None:
        self.mean, self.mean_before, self.mean_after = means.reshape(3, -1)
        self.min, self.max, self.std = spans.min(values), spans.max(values), spans.std(values)


class SpanVoice:
    """The mix of all tracks over the spans from `start` to `end`."""

    def __init__(
        self, contours: Contours, start: np.ndarray, end: np.ndarray, duration: Seconds
    ) -> None:
        self.contours = contours
        self.spans = SpanStatistics.of_frames(start, end, len(contours))
        # The spans, the adjoining ones before, and those after. An adjoining span that reaches
        # outside the recording is left empty, so there is no difference to it.
        starts = np.concatenate([start, start - (end - start), end])
        ends = np.concatenate([end, start, end + (end - start)])
        inside = (starts.round(6) >= 0) & (ends.round(6) <= round(duration, 6))
        inside[: len(start)] = True
        ends = np.where(inside, ends, starts)
        self._with_adjoining = SpanStatistics.of_frames(starts, ends, len(contours))

    @cached_property
    def pitch(self) -> SpanContour:
        pitch_hz = self.contours.pitch_hz
        return SpanContour(pitch_hz, self.spans, self._with_adjoining.mean(pitch_hz))

    @cached_property
    def intensity(self) -> SpanContour:
        level_db = self.contours.intensity_db
        means = decibels(self._with_adjoining.mean(energy(level_db)))
        return SpanContour(level_db, self.spans, means)


class SpanWords(NamedTuple):
    """The words, and the rows among them that each span holds."""

    words: Words
    spans: SpanStatistics
    seconds: np.ndarray  # each span's length


def _speech_rate(said: SpanWords) -> np.ndarray:
    return said.spans.count(said.words.start) / np.where(said.seconds > 0, said.seconds, np.nan)


def _affect(said: SpanWords) -> np.ndarray:
    return said.spans.mean(affect_intensity(said.words.valence, said.words.arousal))


def _pronouns(said: SpanWords) -> np.ndarray:
    unknown = np.isnan(said.words.pronoun).any()  # the language has no list of pronouns
    return np.where(unknown, np.nan, said.spans.sum(said.words.pronoun))


def _syllables(voice: SpanVoice) -> np.ndarray:
    return voice.spans.sum(voice.contours.nuclei)


# Each gives a feature of pitch and one of intensity: its name's end, its function and its label.
Statistic = tuple[str, Callable[[SpanContour], np.ndarray], str]
_WITHIN_SPAN: tuple[Statistic, ...] = (
    ("mean", lambda contour: contour.mean, "mean {}"),
    ("min", lambda contour: contour.min, "lowest {}"),
    ("max", lambda contour: contour.max, "highest {}"),
    ("range", lambda contour: contour.max - contour.min, "range of {}"),
    ("std", lambda contour: contour.std, "variation in {}"),
)
_BETWEEN_SPANS: tuple[Statistic, ...] = (
    ("delta_prev", lambda each: each.mean - each.mean_before, "{} against the window before"),
    ("delta_next", lambda each: each.mean - each.mean_after, "{} against the window after"),
)


def _of_contour(contour: str, label: str, unit: str, statistic: Statistic) -> Feature:
    name, function, phrase = statistic
    reason = beside_usual(phrase.format(label))
    return Feature(
        f"{contour}_{name}", (VOICE,), lambda voice: function(getattr(voice, contour)), unit, reason
    )


ACOUSTIC = (
    *(
        _of_contour(*contour, statistic)
        for statistics in (_WITHIN_SPAN, _BETWEEN_SPANS)
        for contour in (("pitch", "pitch", "Hz"), ("intensity", "loudness", "dB"))
        for statistic in statistics
    ),
    Feature("syllables", (VOICE,), _syllables, "", beside_usual("syllables")),
    Feature("speech_rate", (WORDS,), _speech_rate, "words a second", beside_usual("speech rate")),
)
LEXICAL = (
    Feature("affect_intensity", (WORDS,), _affect, "on average", beside_usual("emotive words")),
    Feature("pronouns", (WORDS,), _pronouns, "", beside_usual("first and second person pronouns")),
)


def paper_features(
    analysis: Analysis, start: np.ndarray, end: np.ndarray, *, said: SpanWords | None = None
) -> Table:
    """One row for each span from `start` to `end`. What cannot be measured is NaN.

    A span has the words whose midpoint it holds, unless `said` gives each span's words.
    """
    voice = None
    if analysis.contours:
        voice = SpanVoice(mixed(analysis.contours), start, end, analysis.duration)
    if said is None and analysis.words is not None:
        words = analysis.words[np.argsort(analysis.words.midpoint, kind="stable")]
        said = SpanWords(words, SpanStatistics.of_times(start, end, words.midpoint), end - start)
    return computed(ACOUSTIC + LEXICAL, {VOICE: voice, WORDS: said}, len(start))
