"""A recording's speech, with the pauses taken out, and its division into short pieces."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from peakfinder.analysis.speakers.diarization.clustering import Clusters
from peakfinder.analysis.speakers.diarization.voices import SURE_CHANCE, Voices, smoothed

# Chosen on the tuning talks (recipes/speakers/talks.py).
LEAST_CHANCE = 0.3  # of speech
PAUSE_STEPS = 1  # a gap this long is a pause
DOUBTFUL_WEIGHT = 0.1  # of a step that is not surely speech, as evidence of a speaker
_BATCH_STEPS = 2**13  # widened to float32 at a time


@dataclass(frozen=True, eq=False)
class Speech:
    """A row for each step that is speech."""

    steps: np.ndarray  # ascending
    weights: np.ndarray  # as evidence of a speaker; low in a laugh, a sob or a stray sound
    voices: Voices

    @classmethod
    def of(cls, voices: Voices) -> Self:
        chance = smoothed(voices.speech)
        steps = np.flatnonzero(chance > LEAST_CHANCE)
        return cls(steps, np.where(chance[steps] > SURE_CHANCE, 1, DOUBTFUL_WEIGHT), voices)

    def __len__(self) -> int:
        return len(self.steps)

    def embeddings(self, rows: slice) -> np.ndarray:
        return self.voices.embeddings[self.steps[rows]].astype(np.float32)

    def after_pause(self) -> np.ndarray:
        """Whether each row follows a pause."""
        return np.diff(self.steps, prepend=-PAUSE_STEPS - 1) > PAUSE_STEPS

    def pieces(self, labels: np.ndarray, length: int) -> np.ndarray:
        """Number the pieces, row by row. A piece spans no pause and no change of label.

        What lies between two such edges is cut into equal parts of about `length` rows.
        """
        edge = self.after_pause() | (np.diff(labels, prepend=labels[:1]) != 0)
        first, run = np.flatnonzero(edge), edge.cumsum() - 1
        sizes = np.diff(first, append=len(self))
        parts = np.maximum(np.rint(sizes / length), 1).astype(int)
        part = (np.arange(len(self)) - first[run]) * parts[run] // sizes[run]
        return (parts.cumsum() - parts)[run] + part

    def clusters(self, labels: np.ndarray) -> Clusters:
        """The sums over each label's rows. Rows labelled -1 are left out."""
        sums = np.zeros((labels.max() + 2, self.voices.embeddings.shape[1]), np.float32)
        for start in range(0, len(self), _BATCH_STEPS):
            rows = slice(start, start + _BATCH_STEPS)
            first = np.flatnonzero(np.diff(labels[rows], prepend=-2))
            np.add.at(sums, labels[rows][first], np.add.reduceat(self.embeddings(rows), first))
        sizes = np.bincount(labels + 1, self.weights)
        efforts = np.bincount(labels + 1, self.weights * self.voices.effort[self.steps])
        return Clusters(sums[:-1], sizes[1:], efforts[1:])
