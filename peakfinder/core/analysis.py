"""All that is known of one recording."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    pass
from peakfinder.core.contours import Contours
from peakfinder.core.timeline import Seconds, Span
from peakfinder.core.words import Words


@dataclass(frozen=True, eq=False)
class Episode:
    """All that is kept of one recording. A corpus adds its true peaks and its groups."""

    id: str
    duration: Seconds
    contours: tuple[Contours, ...] = ()  # one per track or speaker; none without audio
    words: Words | None = None  # rated; None without a transcript
    truth: tuple[Span, ...] = ()
    groups: Mapping[str, str] = field(default_factory=dict)  # such as {"speaker": "03"}
    media: tuple[Path, ...] = ()  # the audio or video files, where there are any
