"""From an analysis to its peaks."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from peakfinder.core import Analysis, Episode, Findings, Peak, WindowGrid
from peakfinder.features.cues import LEAST_SPEECH, Cues, measure_cues
from peakfinder.features.table import as_matrix, window_features
from peakfinder.ranking.model import Model, shipped_model
from peakfinder.ranking.picking import pick_windows
from peakfinder.ranking.reasons import LEAST_PART, Part, main_reasons, score_parts


@dataclass(frozen=True, eq=False)
class Evidence:
    """What something beside the recording, such as its viewers' comments, says of each window."""

    scores: np.ndarray  # added to the ranker's: 0 says nothing, 2 is as much as a clear cue
    reason: Callable[[int], str]  # for a row whose score is above 0


def in_speech(scores: np.ndarray, speech: np.ndarray) -> np.ndarray:
    """The scores, with NaN for each window that holds too little `speech` to be a peak."""
    return np.where(speech < LEAST_SPEECH, np.nan, scores)


def find_peaks(
    analysis: Analysis,
    grid: WindowGrid,
    *,
    k: int = 3,
    model: Model | None = None,
    evidence: Evidence | None = None,
) -> Findings:
    """The best `k` windows of speech that do not overlap, with speaker, words and reasons."""
    model = model or shipped_model()
    cues = measure_cues(analysis, grid)
    X = as_matrix(window_features(model.features, cues), model.columns)
    scores = model.ranker.decision_function(X) + (evidence.scores if evidence else 0)
    scores = in_speech(scores, cues.speech)
    rows = pick_windows(scores, grid, k)
    problem = "No speech was found, so there are no peaks." if not rows else ""
    if rows and np.isnan(X).all():
        missing = "a transcript" if analysis.contours else "the audio"
        problem = (
            f"The model has only {model.features} features, so without {missing} it finds nothing."
        )
    if problem:
        return Findings((), Episode.of(analysis), grid, scores, (*analysis.notes, problem))
    spans = grid.spans(rows)
    moments = list(map(cues.whole.within, spans))
    peaks: list[Peak] = []
    explained = score_parts(model, X, rows, moments)
    for row, span, moment, (parts, by_voice) in zip(rows, spans, moments, explained, strict=True):
        if evidence and evidence.scores[row] >= LEAST_PART:
            parts.append(Part(float(evidence.scores[row]), evidence.reason(row)))
        score, speaker = round(float(scores[row]), 2), moment.speaker(by_voice)
        peaks.append(Peak(len(peaks) + 1, *span, score, speaker, moment.text, main_reasons(parts)))
    notes = (*analysis.notes, *_notes(cues, model, peaks[0].score))
    return Findings(tuple(peaks), Episode.of(analysis), grid, scores, notes)


def _notes(cues: Cues, model: Model, best_score: float) -> list[str]:
    grid, notes = cues.grid, []
    if cues.analysis.contours and not cues.voice:
        notes.append("No speech was heard in the audio, so the peaks come from the words alone.")
    if grid.duration < 2 * grid.window:
        notes.append("The recording is too short to show what is usual in it, so scores run low.")
    # Windows much longer than the model's average a peak away, and always score low.
    elif best_score < model.flat_below and grid.window < 2 * model.window:
        notes.append(
            f"This recording is flat: nothing stands out much. Its best moment scores "
            f"{best_score:.1f}, and a clear peak scores {model.flat_below:g} or more."
        )
    return notes
