"""Spectrograms and the teacher's scores, computed once for each source and kept in a cache."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from soundfile import LibsndfileError

from recipes.network.corpora import RATE_HZ, load
from recipes.network.spectra import log_mel
from recipes.sounds.teacher import Teacher

SHORTEST_S, LONGEST_S = 0.1, 90


class Stored(NamedTuple):
    name: str
    log_mel: np.ndarray  # (frames, bands), dB
    scores: np.ndarray  # the teacher's, (patches, classes)


def read(paths: Iterable[Path]) -> Iterator[tuple[str, np.ndarray]]:
    """Yield the name and the samples of each file that can be decoded."""
    for path in paths:
        try:
            yield path.name, load(path)[: LONGEST_S * RATE_HZ]
        except LibsndfileError:
            print(f"{path} is left out: it cannot be decoded")


def stored(root: Path, source: str, audio: Iterable[tuple[str, np.ndarray]]) -> list[Stored]:
    """Return a source's clips. `audio` is consumed only if `root`/cache lacks them."""
    file = root / "cache" / f"{source}.npz"
    if not file.exists():
        file.parent.mkdir(exist_ok=True)
        _compute(Teacher(root), audio, file)
    with np.load(file) as cache:
        spectrograms = np.split(cache["log_mel"], np.cumsum(cache["frames"])[:-1])
        scores = np.split(cache["scores"], np.cumsum(cache["patches"])[:-1])
        return list(map(Stored, cache["names"].tolist(), spectrograms, scores))


def _compute(teacher: Teacher, audio: Iterable[tuple[str, np.ndarray]], file: Path) -> None:
    clips = []
    for name, samples in audio:
        if len(samples) >= SHORTEST_S * RATE_HZ:
            spectrogram = log_mel(samples.astype(np.float32)).half().numpy()
            clips.append(Stored(name, spectrogram, teacher.score(samples)))
    np.savez(
        file,
        names=[clip.name for clip in clips],
        log_mel=np.concatenate([clip.log_mel for clip in clips]),
        frames=[len(clip.log_mel) for clip in clips],
        scores=np.concatenate([clip.scores for clip in clips]),
        patches=[len(clip.scores) for clip in clips],
    )
