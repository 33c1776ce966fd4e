"""Giving each step of speech to one of some voices, by Viterbi's algorithm.

A step scores its embedding's projection on the voice, and every change of speaker has a cost.
"""

import numpy as np

from peakfinder.analysis.compiler import compiled
from peakfinder.analysis.speakers.diarization.speech import Speech

# In units of a usual step's embedding's length. Chosen on the tuning talks.
CHANGE_COST = 1.5
CHANGE_COST_AT_PAUSE = 0.7
_BLOCK_ROWS = 2**13  # decided together, so that memory does not grow with the recording
_FORBIDDEN = -1e4


def assign(speech: Speech, directions: np.ndarray, known: np.ndarray) -> np.ndarray:
    """For each row of `speech`, a row of `directions`: that in `known`, unless that is -1."""
    costs = np.where(speech.after_pause(), CHANGE_COST_AT_PAUSE, CHANGE_COST).astype(np.float32)
    labels = np.empty(len(speech), np.int64)
    for start in range(0, len(speech), _BLOCK_ROWS):
        rows = slice(start, start + _BLOCK_ROWS)
        embeddings = speech.embeddings(rows)
        scores = embeddings @ directions.T / (np.linalg.norm(embeddings, axis=1).mean() + 1e-12)
        given = np.flatnonzero(known[rows] >= 0)
        scores[given] = _FORBIDDEN
        scores[given, known[rows][given]] = 0
        _best_path(scores, costs[rows], labels[rows])
    return labels


@compiled
def _best_path(scores: np.ndarray, costs: np.ndarray, path: np.ndarray) -> None:
    """Fill `path`. A row of `scores` becomes the totals so far, less the best of them."""
    rows, voices = scores.shape
    for row in range(rows):
        best = 0
        for voice in range(voices):
            if row > 0:
                scores[row, voice] += max(scores[row - 1, voice], -costs[row])
            if scores[row, voice] > scores[row, best]:
                best = voice
        path[row], top = best, scores[row, best]
        for voice in range(voices):
            scores[row, voice] -= top
    for row in range(rows - 2, -1, -1):
        if scores[row, path[row + 1]] >= -costs[row + 1]:
            path[row] = path[row + 1]
