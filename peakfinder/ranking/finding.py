"""From an episode to its peaks."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from peakfinder.core import Episode, Findings, Peak, Span, WindowGrid
from peakfinder.features.cues import LEAST_SPEECH, measure_cues
from peakfinder.features.sets import as_matrix, window_features
from peakfinder.ranking.model import Model, shipped_model
from peakfinder.ranking.moments import Moment
from peakfinder.ranking.picking import top_windows
from peakfinder.ranking.reasons import Reason, reasons_for

_MOST_REASONS = 4
_LEAST_PART = 0.05  # of a score, for a reason
_NO_REASON = "nothing stands out here; it is only the best of what is left"


@dataclass(frozen=True, eq=False)
class Evidence:
    """What something beside the recording, such as its viewers' comments, says of each window."""

    scores: np.ndarray  # added to the ranker's: 0 says nothing, 2 is as much as a clear cue
    reason: Callable[[int], str]  # for a row whose score is above 0


def find_peaks(
    episode: Episode,
    grid: WindowGrid,
    *,
    k: int = 3,
    model: Model | None = None,
    evidence: Evidence | None = None,
) -> Findings:
    """The best `k` windows of speech that do not overlap, with speaker, words and reasons."""
    model = model or shipped_model()
    cues = measure_cues(episode, grid)
    table = (
        cues.table if model.features == "cues" else window_features(model.features, episode, grid)
    )
    X = as_matrix(table, model.columns)
    scores = model.ranker.decision_function(X) + (evidence.scores if evidence else 0)
    scores[cues.table["speech"] < LEAST_SPEECH] = np.nan
    rows = summits(scores, grid, k)
    if not rows:
        return Findings((), episode, grid, scores, ("No speech was found, so there are no peaks.",))
    if model.features != "cues" and np.isnan(X).all():
        lack = "a transcript" if episode.contours else "the audio"
        blind = f"The model has only {model.features} features, so without {lack} it finds nothing."
        return Findings((), episode, grid, scores, (blind,))
    spans = list(map(Span, grid.start[rows].tolist(), grid.end[rows].tolist()))
    moments = Moment.each_of(cues, spans)
    peaks: list[Peak] = []
    explained = reasons_for(model, X, rows, moments, _LEAST_PART)
    for row, span, moment, (reasons, by_voice) in zip(rows, spans, moments, explained, strict=True):
        if evidence and evidence.scores[row] >= _LEAST_PART:
            reasons.append((float(evidence.scores[row]), evidence.reason(row)))
        score, speaker = round(float(scores[row]), 2), moment.speaker(by_voice)
        peaks.append(Peak(len(peaks) + 1, *span, score, speaker, moment.text, _chief(reasons)))
    notes = []
    if episode.contours and not cues.delivery:
        notes.append("No speech was heard in the audio, so the peaks come from the words alone.")
    if grid.duration < 2 * grid.window:
        notes.append("The recording is too short to show what is usual in it, so scores run low.")
    elif peaks[0].score < model.flat_below and grid.window < 2 * model.window:  # longer ones dilute
        notes.append(
            f"This recording is flat: nothing stands out much. Its best moment scores "
            f"{peaks[0].score:.1f}, and a clear peak scores {model.flat_below:g} or more."
        )
    return Findings(tuple(peaks), episode, grid, scores, tuple(notes))


def summits(scores: np.ndarray, grid: WindowGrid, k: int) -> list[int]:
    """Up to `k` rows that do not overlap, best first, passing over the flanks of a long peak.

    A flank is handicapped by twice what it would gain by sliding a third of a window uphill.
    """
    slide = max(round(grid.window / grid.hop / 3), 1) if grid.hop < grid.window else 0
    slide = min(slide, len(scores))
    padded = np.pad(scores, slide, constant_values=np.nan)
    uphill = np.fmax(np.fmax(padded[: len(scores)], padded[2 * slide :]), scores) - scores
    return sorted(top_windows(scores - 2 * uphill, grid, k), key=lambda row: -scores[row])


def _chief(reasons: list[Reason]) -> tuple[str, ...]:
    """The largest parts, less any that is slight beside the first."""
    chief = sorted(reasons, reverse=True)[:_MOST_REASONS]
    return tuple(text for part, text in chief if part >= 0.15 * chief[0][0]) or (_NO_REASON,)
