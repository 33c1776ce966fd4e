"""Merging clusters into speakers by a stronger embedder, which hears a few windows of each.

Windows are chosen by cluster, not by time, so that a guest who speaks once is heard too.
"""

from collections.abc import Callable

import numpy as np

from peakfinder.analysis.speakers.diarization.clustering import (
    SameSpeaker,
    agglomerate,
    unit,
)
from peakfinder.analysis.speakers.diarization.speaker_model import Spans
from peakfinder.analysis.speakers.diarization.speech import Speech
from peakfinder.core import STEPS_PER_SECOND
from peakfinder.core.series import groups

Embed = Callable[[Spans], np.ndarray]  # gives a row for each span

# Set by hand, for the time that they take.
MOST_CLUSTERS = 40
WINDOWS, MOST_WINDOWS_EACH = 120, 4  # in all, and of one cluster
WINDOW_STEPS = 25
# Chosen on the tuning talks, with CAM++.
SAME_TO_EMBEDDER = SameSpeaker(least_cosine=0.63, margin=1.2, effort_allowance=0.35)


def regroup(
    speech: Speech, labels: np.ndarray, embed: Embed, count: int | None, fixed: int
) -> np.ndarray:
    """The speaker of each cluster. `labels` has a cluster for each row of `speech`."""
    pieces = speech.pieces(labels, WINDOW_STEPS)
    windows, first = speech.clusters(pieces), np.flatnonzero(np.diff(pieces, prepend=-1))
    each = np.clip(WINDOWS // (labels.max() + 1), 1, MOST_WINDOWS_EACH)
    longest = [rows[np.argsort(-windows.sizes[rows])[:each]] for _, rows in groups(labels[first])]
    chosen = np.sort(np.concatenate(longest))
    last = np.append(first[1:], len(speech)) - 1
    steps = np.column_stack([speech.steps[first[chosen]], speech.steps[last[chosen]] + 1])
    embeddings = embed([(start, end) for start, end in (steps / STEPS_PER_SECOND).tolist()])
    # A rectified output makes all voices alike, unless each embedding's own mean is taken off.
    directions = unit(embeddings - embeddings.mean(axis=1, keepdims=True))
    heard = windows.at(chosen)._replace(embeddings=directions * windows.sizes[chosen, None])
    likeness = SAME_TO_EMBEDDER.in_speech_of(len(speech))
    return agglomerate(heard.merged(labels[first[chosen]]), likeness, count, fixed)
