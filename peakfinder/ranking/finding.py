"""From an analysis to its peaks."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import islice

import numpy as np

from peakfinder.analysis.transcript_fit import voiced_speech
from peakfinder.core import Analysis, Episode, Findings, Peak, Span, WindowGrid
from peakfinder.features.cues import CUES, LEAST_SPEECH, Cues, measure_cues
from peakfinder.features.table import as_matrix, window_features
from peakfinder.ranking.cuts import possible_cuts
from peakfinder.ranking.model import Model, shipped_model
from peakfinder.ranking.moment_spans import FINE_HOP, FINE_WINDOW, Length, ScoreCurve, moment_spans
from peakfinder.ranking.picking import best_windows_in_turn, pick_windows
from peakfinder.ranking.reasons import LEAST_PART, Part, main_reasons, score_parts


@dataclass(frozen=True, eq=False)
class Evidence:
    """What something beside the recording, such as its viewers' comments, says of each window."""

    scores: np.ndarray  # added to the ranker's: 0 says nothing, 2 is as much as a clear cue
    reason: Callable[[int], str]  # for a row whose score is above 0
    instants: np.ndarray | None = None  # the time in each such window that its moment must hold


def in_speech(scores: np.ndarray, speech: np.ndarray) -> np.ndarray:
    """The scores, with NaN for each window that holds too little `speech` to be a peak."""
    return np.where(speech < LEAST_SPEECH, np.nan, scores)


def find_peaks(
    analysis: Analysis,
    grid: WindowGrid,
    *,
    k: int = 3,
    length: Length | None = None,
    model: Model | None = None,
    evidence: Evidence | None = None,
) -> Findings:
    """The best `k` peaks that do not overlap, with speaker, words and reasons.

    They are moments of this `length` or, without one, windows of the grid.
    """
    model = model or shipped_model()
    cues = measure_cues(analysis, grid)
    X = as_matrix(window_features(model.features, cues), model.columns)
    scores = model.ranker.decision_function(X) + (evidence.scores if evidence else 0)
    scores = in_speech(scores, cues.speech)
    if length is None or np.isnan(scores).all():
        rows = pick_windows(scores, grid, k)
        spans = grid.spans(rows)
    else:
        rows, spans = _pick_moments(scores, cues, model, length, k, _anchors(evidence, grid))
    problem = "No speech was found, so there are no peaks." if not rows else ""
    if rows and np.isnan(X).all():
        missing = "a transcript" if analysis.contours else "the audio"
        problem = (
            f"The model has only {model.features} features, so without {missing} it finds nothing."
        )
    if problem:
        return Findings((), Episode.of(analysis), grid, scores, (*analysis.notes, problem))
    moments = list(map(cues.whole.within, spans))
    peaks: list[Peak] = []
    explained = score_parts(model, X, rows, moments)
    for row, span, moment, (parts, by_voice) in zip(rows, spans, moments, explained, strict=True):
        if evidence and evidence.scores[row] >= LEAST_PART:
            parts.append(Part(float(evidence.scores[row]), evidence.reason(row)))
        score, speaker = round(float(scores[row]), 2), moment.speaker(by_voice)
        reasons, text = main_reasons(parts, score), moment.text
        peaks.append(Peak(len(peaks) + 1, *span, score, speaker, text, reasons, tone=moment.tone))
    notes = (*analysis.notes, *_notes(cues, model, X, scores))
    return Findings(tuple(peaks), Episode.of(analysis), grid, scores, notes)


def _anchors(evidence: Evidence | None, grid: WindowGrid) -> np.ndarray:
    """For each window, the instant that its evidence is about; NaN where that is no reason."""
    if evidence is None or evidence.instants is None:
        return np.full(len(grid), np.nan)
    return np.where(evidence.scores >= LEAST_PART, evidence.instants, np.nan)


def _pick_moments(
    scores: np.ndarray, cues: Cues, model: Model, length: Length, k: int, anchors: np.ndarray
) -> tuple[list[int], tuple[Span, ...]]:
    """The rows of the best windows, best first, and the moment that each holds."""
    analysis, grid = cues.analysis, cues.grid
    cuts = possible_cuts(analysis, voiced_speech(analysis.contours) if cues.voice else None)
    curve = _score_curve(scores, cues, model if model.features == "cues" else shipped_model())
    found = moment_spans(best_windows_in_turn(scores, grid), grid, curve, cuts, length, anchors)
    rows, spans = zip(*sorted(islice(found, k), key=lambda each: -scores[each[0]]), strict=True)
    return list(rows), spans


def _score_curve(scores: np.ndarray, cues: Cues, model: Model) -> ScoreCurve:
    """The windows' scores, which place a moment, plus short windows', which show its edges."""

    def above_usual(values: np.ndarray, grid: WindowGrid) -> ScoreCurve:
        usual = np.nanmedian(values) if not np.isnan(values).all() else 0
        return ScoreCurve((grid.start + grid.end) / 2, np.nan_to_num(values - usual))

    fine = cues.on(WindowGrid(cues.grid.duration, FINE_WINDOW, FINE_HOP))
    fine_scores = model.ranker.decision_function(as_matrix(fine.table, model.columns))
    time, detail = above_usual(in_speech(fine_scores, fine.speech), fine.grid)
    return ScoreCurve(time, detail + np.interp(time, *above_usual(scores, cues.grid)) / 2)


def _is_intense_throughout(model: Model, X: np.ndarray) -> bool:
    """Whether four windows in five score high on the cues that compare between recordings."""
    relative = np.isin(model.columns, [cue.name for cue in CUES if cue.zero is None])
    scores = model.ranker.decision_function(np.where(relative, 0, X))
    return bool(np.quantile(scores, 0.2) >= model.intense_from)


def _notes(cues: Cues, model: Model, X: np.ndarray, scores: np.ndarray) -> list[str]:
    grid, notes, best_score = cues.grid, [], np.nanmax(scores)
    if cues.analysis.contours and not cues.voice:
        notes.append("No speech was heard in the audio, so the peaks come from the words alone.")
    if _is_intense_throughout(model, X[~np.isnan(scores)]):
        notes.append(
            "This recording is intense throughout. These moments stand out even from that."
        )
    elif grid.duration < 2 * grid.window:
        notes.append("The recording is too short to show what is usual in it, so scores run low.")
    # Windows much longer than the model's average a peak away, and always score low.
    elif best_score < model.flat_below and grid.window < 2 * model.window:
        notes.append(
            f"This recording is flat: nothing stands out much. Its best moment scores "
            f"{best_score:.1f}, and a clear peak scores {model.flat_below:g} or more."
        )
    return notes
