"""All that is known of one recording."""

from collections.abc import Iterable, Mapping
from dataclasses import KW_ONLY, dataclass, field, fields
from pathlib import Path
from typing import Self

import numpy as np

from peakfinder.core.contours import Contours
from peakfinder.core.sounds import Sound
from peakfinder.core.timeline import Seconds, Span
from peakfinder.core.turns import Turns
from peakfinder.core.words import Words


@dataclass(frozen=True, eq=False)
class Analysis:
    """One recording's contours, words, turns, sounds and notes. Nothing else is kept of its audio.

    Features, rankers, the report and the exports only read it.
    """

    id: str
    duration: Seconds
    contours: tuple[Contours, ...] = ()  # one per track; none without audio
    words: Words | None = None  # rated; None without a transcript
    _: KW_ONLY
    turns: Turns = field(default_factory=Turns.of)
    sounds: tuple[Sound, ...] = ()  # in order of their start
    arousal: np.ndarray | None = None  # per step, 0 to 1; only where it was asked for
    notes: tuple[str, ...] = ()
    media: tuple[Path, ...] = ()  # the audio or video files, where there are any
    media_starts: tuple[Seconds, ...] = ()  # where each begins; all at 0 unless they were joined
    media_channel: int | None = None  # `--channel` and `--track`, where they chose a part of them
    media_track: int | None = None


@dataclass(frozen=True, eq=False)
class Episode(Analysis):
    """An analysis with its true peaks, for `evaluate` and `train`."""

    truth: tuple[Span, ...] = ()
    groups: Mapping[str, str] = field(default_factory=dict)  # such as {"speaker": "03"}

    @classmethod
    def of(
        cls,
        analysis: Analysis,
        truth: Iterable[tuple[Seconds, Seconds]] = (),
        groups: Mapping[str, str] | None = None,
    ) -> Self:
        """The analysis with its labels. Spans are (start, end) in seconds."""
        known = {each.name: getattr(analysis, each.name) for each in fields(Analysis)}
        return cls(**known, truth=tuple(Span(*each) for each in truth), groups=groups or {})
