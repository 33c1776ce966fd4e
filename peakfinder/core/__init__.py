"""The records that carry a recording through peakfinder. Times are seconds from its start."""

from peakfinder.core.analysis import Analysis, Episode
from peakfinder.core.contours import Contours, decibels, energy
from peakfinder.core.grid import WindowGrid
from peakfinder.core.peaks import Findings, Peak
from peakfinder.core.sounds import SOUND_KINDS, Sound
from peakfinder.core.timeline import (
    FRAMES_PER_SECOND,
    FRAMES_PER_STEP,
    STEPS_PER_SECOND,
    Seconds,
    Span,
    Table,
    frame_at,
    rows_from,
    step_at,
    step_count,
)
from peakfinder.core.turns import Turns
from peakfinder.core.words import Words

__all__ = [
    "FRAMES_PER_SECOND",
    "FRAMES_PER_STEP",
    "SOUND_KINDS",
    "STEPS_PER_SECOND",
    "Analysis",
    "Contours",
    "Episode",
    "Findings",
    "Peak",
    "Seconds",
    "Sound",
    "Span",
    "Table",
    "Turns",
    "WindowGrid",
    "Words",
    "decibels",
    "energy",
    "frame_at",
    "rows_from",
    "step_at",
    "step_count",
]
