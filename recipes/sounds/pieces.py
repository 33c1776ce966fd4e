"""Finding the sound in a stored clip, and what the teacher heard there."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from recipes.network.spectra import FRAME_RATE_HZ
from recipes.sounds.store import Stored
from recipes.sounds.teacher import PATCH_HOP_S, class_names

TEACHER_CLASSES = {
    "laughter": (
        *("Laughter", "Baby laughter", "Giggle", "Snicker", "Belly laugh", "Chuckle, chortle"),
    ),
    "crying": ("Crying, sobbing", "Baby cry, infant cry", "Whimper"),
    "scream": ("Screaming",),
    "applause": ("Applause", "Clapping"),
    "cough": ("Cough", "Throat clearing"),
    "music": ("Music",),
    "speech": ("Speech",),
}
SOUNDING_WITHIN_DB = 28  # of a clip's loudest frame
LONGEST_PAUSE_FRAMES = 25  # inside one event
MARGIN_FRAMES = 20  # of a clip's own background, kept around its sound


class Piece(NamedTuple):
    """A stretch of a clip. Its sound lies in the frames from `first` up to `last`."""

    log_mel: np.ndarray
    first: int
    last: int


def sounding_spans(log_mel: np.ndarray) -> list[tuple[int, int]]:
    """Return the runs of frames that stand out of a clip's background, with short pauses closed."""
    level = log_mel.astype(np.float32).max(axis=1)
    background = min(np.percentile(level, 10) + 8, level.max() - 15)
    frames = np.flatnonzero(level > max(level.max() - SOUNDING_WITHIN_DB, background))
    runs = np.split(frames, np.flatnonzero(np.diff(frames) > LONGEST_PAUSE_FRAMES) + 1)
    return [(int(run[0]), int(run[-1]) + 1) for run in runs]


def cut(clip: Stored, first: int, last: int) -> Piece:
    start = max(first - MARGIN_FRAMES, 0)
    return Piece(clip.log_mel[start : last + MARGIN_FRAMES], first - start, last - start)


def whole(clip: Stored) -> Piece:
    spans = sounding_spans(clip.log_mel)
    return cut(clip, spans[0][0], spans[-1][1])


@cache
def _columns(root: Path) -> dict[str, list[int]]:
    names = class_names(root)
    return {kind: list(map(names.index, classes)) for kind, classes in TEACHER_CLASSES.items()}


def heard(root: Path, clip: Stored, first: int = 0, last: int = 10**9) -> dict[str, float]:
    """Return the teacher's highest score for each kind, between two frames."""
    hop = int(PATCH_HOP_S * FRAME_RATE_HZ)
    highest = clip.scores[first // hop : last // hop + 1].max(axis=0).tolist()
    return {kind: max(highest[i] for i in columns) for kind, columns in _columns(root).items()}
