"""The report's timeline: lanes for the score, the pitch, the intensity, speakers and sounds."""

from dataclasses import dataclass

import numpy as np

from peakfinder.core import Findings, Peak
from peakfinder.export.overview import Overview
from peakfinder.report.drawing import WIDTH, Scale, Tick, area, clock_ticks, dots, line, pitch_ticks

# All set by hand.
COLUMNS = 500  # equal parts of the recording, each drawn as one value
_BADGE_ROWS = 3  # in which the peaks' numbers stand above the timeline
_BADGE_PERCENT = 7.0  # a number's width, of the timeline's on a phone


@dataclass(frozen=True)
class Marker:
    """Where a peak lies, in percent of the recording, and the row in which its number stands."""

    peak: Peak
    left: float
    width: float
    row: int


@dataclass(frozen=True)
class Timeline:
    """SVG paths, each empty where its lane has nothing to show, and their axes."""

    markers: list[Marker]
    score_area: str
    score_line: str
    pitch: list[str]  # one per speaker
    pitch_ticks: list[Tick]
    intensity: str
    intensity_ticks: list[Tick]
    speakers: list[tuple[str, str]]  # a name and its turns, one per speaker
    sounds: list[tuple[str, str]]  # likewise, one per kind
    ticks: list[Tick]


def _markers(findings: Findings) -> list[Marker]:
    rows: list[list[float]] = [[] for _ in range(_BADGE_ROWS)]
    markers = []
    for peak in findings:
        left, right = (
            100 * time / (findings.episode.duration or 1) for time in (peak.start, peak.end)
        )
        room = [min((abs(left - other) for other in row), default=100.0) for row in rows]
        row = int(np.argmax(np.minimum(room, _BADGE_PERCENT)))
        if room[row] > 1:  # so the rows stay short, however many peaks there are
            rows[row].append(left)
        markers.append(Marker(peak, round(left, 3), round(right - left, 3), row))
    return markers


def timeline(findings: Findings, summary: Overview) -> Timeline:
    """Draw an overview of COLUMNS columns."""
    step = WIDTH / COLUMNS
    x = (np.arange(COLUMNS) + 0.5) * step
    score = Scale.around(summary.score)(summary.score)
    octaves = np.log2([lane.pitch_hz for lane in summary.lanes])
    pitch = Scale.around(octaves, outliers=0.2, least=1)
    loudest = np.fmax.reduce(summary.intensity_db)
    level = Scale(max(np.fmin.reduce(summary.intensity_db) - 3, loudest - 30), loudest + 2)
    top_db = np.floor(level.high / 10 - 0.5) * 10
    heard = bool(np.isfinite(loudest))

    def bars(spans: np.ndarray) -> str:
        return "".join(f"M{first * step:g} 50H{stop * step:g}" for first, stop in spans.tolist())

    return Timeline(
        markers=_markers(findings),
        score_area=area(x, score),
        score_line=line(x, score),
        pitch=[dots(x, pitch(lane)) for lane in octaves] if np.isfinite(octaves).any() else [],
        pitch_ticks=pitch_ticks(pitch, gap=28),
        intensity=area(x, level(summary.intensity_db)) if heard else "",
        intensity_ticks=[
            Tick(float(level(db)), f"{db:.0f} dB") for db in (top_db, top_db - 10) if level(db) < 88
        ],
        speakers=[(lane.name, bars(lane.turns)) for lane in summary.lanes],
        sounds=[(kind, bars(spans)) for kind, spans in summary.sounds.items()],
        ticks=clock_ticks(0, findings.episode.duration, most=8),
    )
