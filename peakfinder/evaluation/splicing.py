"""Spliced episodes: clips end to end, so that it is known where the peaks lie."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from typing import NamedTuple

import numpy as np

from peakfinder.core import Seconds, Span, Words

RATE = 16_000  # Hz
PEAK_GAP: Seconds = 15.0  # of calm at least, so that each peak can have a window to itself
_PAUSES = (0.1, 0.6)  # the shortest and the longest, in seconds; set by hand
_PAUSE_RMS = 1e-4  # no real pause is digital silence


class Piece(NamedTuple):
    """One clip, as mono float32 at RATE, with what is said in it and by whom."""

    samples: np.ndarray
    text: str = ""
    speaker: str = ""


@dataclass(frozen=True, eq=False)
class Spliced:
    """An episode's sound, words and true peaks."""

    samples: np.ndarray
    words: Words  # unrated; each piece is one utterance, and its words are spread evenly
    truth: tuple[Span, ...]


def at_level(samples: np.ndarray, rms: float) -> np.ndarray:
    """The sound, scaled to this root mean square."""
    return (samples * (rms / max(np.sqrt(np.mean(samples**2)), 1e-9))).astype(np.float32)


def spliced(
    calm_turn: Callable[[], Iterable[Piece]],
    peaks: Sequence[Iterable[Piece]],
    rng: np.random.Generator,
    *,
    seconds: Seconds,
    language: str,
) -> Spliced:
    """About `seconds` of calm turns, with the peaks between them at random times."""
    stretches = len(peaks) + 1
    gaps = PEAK_GAP + max(seconds - PEAK_GAP * stretches, 0) * rng.dirichlet(np.ones(stretches))
    parts: list[np.ndarray] = []
    truth, rows, now = [], [], 0.0

    def add(turn: Iterable[Piece]) -> Span:
        nonlocal now
        start = end = now
        for samples, text, speaker in turn:
            pause = rng.normal(0, _PAUSE_RMS, int(rng.uniform(*_PAUSES) * RATE))
            end = now + len(samples) / RATE
            edges = np.linspace(now, end, len(text.split()) + 1)
            for place, word in enumerate(text.split()):
                rows.append((edges[place], edges[place + 1], word, speaker, len(parts) // 2))
            parts.extend([samples, pause.astype(np.float32)])
            now = end + len(pause) / RATE
        return Span(start, end)

    for gap, peak in zip_longest(gaps, peaks):
        until = now + gap
        while now < until:
            add(calm_turn())
        if peak is not None:
            truth.append(add(peak))
    columns = zip(*rows, strict=True) if rows else [()] * 3
    return Spliced(np.concatenate(parts), Words.of(*columns, language=language), tuple(truth))
