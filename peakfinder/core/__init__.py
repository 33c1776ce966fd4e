"""The records that carry a recording through peakfinder. Times are seconds from its start."""

from peakfinder.core.analysis import Episode
from peakfinder.core.contours import Contours, decibels, energy
from peakfinder.core.grid import WindowGrid
from peakfinder.core.peaks import Findings, Peak
from peakfinder.core.sounds import SOUND_KINDS, Sound
from peakfinder.core.timeline import (
    FRAMES_PER_CEPSTRUM,
    FRAMES_PER_SECOND,
    Seconds,
    Span,
    Table,
    frame_at,
    rows_from,
)
from peakfinder.core.words import Words

__all__ = [
    "FRAMES_PER_CEPSTRUM",
    "FRAMES_PER_SECOND",
    "SOUND_KINDS",
    "Contours",
    "Episode",
    "Findings",
    "Peak",
    "Seconds",
    "Sound",
    "Span",
    "Table",
    "WindowGrid",
    "Words",
    "decibels",
    "energy",
    "frame_at",
    "rows_from",
]
