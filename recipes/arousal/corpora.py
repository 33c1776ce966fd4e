"""The corpora of emotional speech that measure the networks. None of them trains one."""

from pathlib import Path
from typing import NamedTuple

from recipes.network import corpora
from recipes.network.corpora import Clip, files


class Contrast(NamedTuple):
    """Clips of high arousal (anger and joy) and of low arousal (neutral, calm and sadness)."""

    high: list[Clip]
    low: list[Clip]


def _contrast(clips: list[Clip], high: set[str], low: set[str]) -> Contrast:
    return Contrast([c for c in clips if c.emotion in high], [c for c in clips if c.emotion in low])


def spanish(root: Path) -> Contrast:
    """Sentences that amateurs recorded at home."""
    paths = files(root / "speech-emotion-recognition/data", "*/*_*.[Ww][Aa][Vv]")
    clips = [Clip(p, p.parent.name, p.stem.split("_")[0]) for p in paths]
    return _contrast(clips, {"Ira", "Alegria"}, {"Neutro", "Tristeza"})


def turkish(root: Path) -> Contrast:
    """TurEV-DB: single words by six amateurs."""
    paths = files(root / "TurEV-DB/Sound Source", "*/*.wav")
    clips = [Clip(p, p.stem.split("_")[0], p.parent.name) for p in paths]
    return _contrast(clips, {"Angry", "Happy"}, {"Calm", "Sad"})


def amharic(root: Path) -> Contrast:
    return _contrast(corpora.ased(root), {"a", "h"}, {"n", "s"})


def arabic(root: Path) -> Contrast:
    return _contrast(corpora.baved(root), {"2"}, {"0", "1"})


# Settings are chosen on the first two, and figures come from the others.
CORPORA = {"choose": (spanish, turkish), "report": (amharic, arabic)}
