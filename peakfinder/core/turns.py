"""Who speaks when."""

from dataclasses import dataclass, fields
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from peakfinder.core.series import groups, nearest_label, numbered
from peakfinder.core.timeline import STEPS_PER_SECOND, Seconds, step_at

TURN_PAUSE: Seconds = 1.0  # set by hand: a shorter pause is part of the turn


@dataclass(frozen=True, eq=False)
class Turns:
    """Stretches of one speaker's speech in order of their start, as arrays of equal length."""

    start: np.ndarray
    end: np.ndarray
    speaker: np.ndarray  # str objects; a voice without a name is "Speaker 1", "Speaker 2" ...
    track: np.ndarray  # the place of the speaker's contours in the analysis

    @classmethod
    def of(
        cls,
        start: ArrayLike = (),
        end: ArrayLike = (),
        speaker: ArrayLike = (),
        track: ArrayLike = 0,
    ) -> Self:
        """Turns sorted by their start."""
        first = np.asarray(start, float)
        tracks = np.zeros(len(first), int) + np.asarray(track, int)
        turns = cls(first, np.asarray(end, float), np.asarray(speaker, object), tracks)
        return turns[np.argsort(first, kind="stable")]

    def __len__(self) -> int:
        return len(self.start)

    def __getitem__(self, rows: np.ndarray) -> Self:
        return type(self)(*(getattr(self, each.name)[rows] for each in fields(self)))

    @property
    def speakers(self) -> list[str]:
        """The speakers, in order of appearance."""
        return list(dict.fromkeys(self.speaker.tolist()))

    def rows_by_step(self, count: int) -> np.ndarray:
        """For each of `count` steps, the nearest turn. Of turns that overlap, the later one."""
        first = step_at(self.start + 0.5 / STEPS_PER_SECOND).clip(0, count - 1)
        stop = np.maximum(step_at(self.end + 0.5 / STEPS_PER_SECOND), first + 1)
        rows = np.full(count, -1)
        for row, steps in enumerate(map(slice, first.tolist(), stop.tolist())):
            rows[steps] = row
        return nearest_label(rows)

    def merged(self) -> Self:
        """With each turn joined to the next on its track, if one speaker only pauses briefly."""
        speaker, end = numbered(self.speaker)[1], self.end.copy()
        opens = np.ones(len(self), bool)
        for _, rows in groups(self.track):
            pause = self.start[rows[1:]] - self.end[rows[:-1]]
            opens[rows[1:]] = (np.diff(speaker[rows]) != 0) | (pause >= TURN_PAUSE)
            end[rows[opens[rows]]] = np.maximum.reduceat(end[rows], np.flatnonzero(opens[rows]))
        return type(self)(self.start, end, self.speaker, self.track)[opens]
