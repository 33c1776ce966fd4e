"""Telling the speakers apart with a stronger embedder, which hears only a few windows."""

from collections.abc import Callable

import numpy as np

from peakfinder.analysis.speakers.diarization.clustering import agglomerate, totals, unit
from peakfinder.analysis.speakers.diarization.speaker_model import Spans
from peakfinder.analysis.speakers.diarization.speech import Speech
from peakfinder.core import STEPS_PER_SECOND
from peakfinder.core.series import groups

Embed = Callable[[Spans], np.ndarray]  # gives a row for each span

WINDOWS = 120
WINDOW_STEPS = 30
EMBEDDER_COSINE = 0.55


def regroup(
    speech: Speech, labels: np.ndarray, embed: Embed, count: int | None, fixed: int
) -> np.ndarray:
    """The speaker of each cluster in `labels`."""
    pieces = speech.pieces(labels, WINDOW_STEPS)
    first, sizes = np.flatnonzero(np.diff(pieces, prepend=-1)), np.bincount(pieces)
    each = max(WINDOWS // (labels.max() + 1), 1)
    longest = [rows[np.argsort(-sizes[rows])[:each]] for _, rows in groups(labels[first])]
    chosen = np.sort(np.concatenate(longest))
    starts, ends = speech.steps[first[chosen]], speech.steps[(first + sizes - 1)[chosen]] + 1
    spans = (np.column_stack([starts, ends]) / STEPS_PER_SECOND).tolist()
    sums = totals(labels[first[chosen]], unit(embed(spans)) * sizes[chosen, None])
    return agglomerate(
        sums,
        totals(labels[first[chosen]], sizes[chosen]),
        lambda cosines, sizes, others: cosines + np.sqrt(1 / sizes + 1 / others),
        count=count or 1,
        least=-np.inf if count else EMBEDDER_COSINE,
        fixed=fixed,
    )
