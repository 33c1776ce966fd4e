"""Arousal from the voice, on one scale for all speakers and recordings."""

import numpy as np

from peakfinder.core import STEPS_PER_SECOND, Analysis, Seconds, Table, step_at
from peakfinder.core.spans import SpanStatistics
from peakfinder.errors import InputError
from peakfinder.features.feature import VOICE, Feature, beside_usual, computed

_LEAST_SPEECH: Seconds = 0.2  # in a span that has an arousal; set by hand


class SpanArousal:
    """Each step's arousal and probability of speech, and the steps that each span holds."""

    def __init__(self, analysis: Analysis, start: np.ndarray, end: np.ndarray) -> None:
        if analysis.arousal is None:
            raise InputError(f"{analysis.id}: this analysis has no arousal. Give the recording.")
        self.arousal = analysis.arousal
        self.speech = np.max([each.speech for each in analysis.contours], axis=0)  # type: ignore[arg-type]
        first, stop = step_at([start, end]).clip(0, len(self.arousal) - 1)
        self.spans = SpanStatistics.of_rows(first, np.maximum(stop, first + 1))
        self.steps = np.maximum(stop - first, 1)


def _arousal(voice: SpanArousal) -> np.ndarray:
    """The mean over the speech."""
    speech = voice.spans.sum(voice.speech)
    enough = speech >= np.minimum(_LEAST_SPEECH * STEPS_PER_SECOND, voice.steps / 2)
    enough &= voice.spans.max(voice.speech) > 0.5
    return voice.spans.sum(voice.speech * voice.arousal) / np.where(enough, speech, np.nan)


AFFECT = (Feature("arousal", (VOICE,), _arousal, "", beside_usual("arousal")),)


def affect_features(analysis: Analysis, start: np.ndarray, end: np.ndarray) -> Table:
    """One row for each span from `start` to `end`; NaN where nobody speaks."""
    voice = SpanArousal(analysis, start, end) if analysis.contours else None
    return computed(AFFECT, {VOICE: voice}, len(start))
