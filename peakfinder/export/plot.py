"""A figure for a paper: the score, the pitch, the intensity, speakers and sounds over time."""

import io
import warnings
from collections.abc import Callable
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING

import numpy as np

from peakfinder import __version__
from peakfinder.core import Findings
from peakfinder.export.labels import one_line
from peakfinder.export.overview import Overview, overview
from peakfinder.features.speaker_steps import speaker_steps
from peakfinder.io.files import PathLike
from peakfinder.io.notes import Notes
from peakfinder.io.output import Drafts, check_suffix, replacing

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

SUFFIXES = (".png", ".pdf", ".svg")
_COLUMNS = 700  # equal parts of the recording: 100 to an inch
_WIDTH_INCHES = 7.0  # across both columns of a two-column paper
_LONGEST_NAME = 18  # characters of a speaker's name; set by hand
# Okabe and Ito's palette, which colour-blind readers can tell apart.
_PEAK_COLOUR, _SOUND_COLOUR = "#d55e00", "#555555"
_SPEAKER_COLOURS = (
    "#0072b2",
    "#009e73",
    "#cc79a7",
    "#e69f00",
    "#56b4e9",
    "#000000",
    "#b8ab00",
    "#999999",
)
# Matplotlib's own font, then those that Linux, macOS and Windows have for the scripts it lacks.
_FONTS = ("DejaVu Sans", "Noto Sans CJK SC", "Arial Unicode MS", "Microsoft YaHei", "Malgun Gothic")
_STYLE = {
    "font.size": 8,
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "text.parse_math": False,  # a name with dollar signs is a name
    "pdf.fonttype": 42,  # publishers refuse the default, Type 3
    "svg.fonttype": "none",
}
_styling = Lock()  # matplotlib's style and the warning filters are global while in force


def check_plot_format(path: PathLike) -> str:
    """The extension of `path`, where we can write a figure with it."""
    return check_suffix(path, "a figure", SUFFIXES)


def _draw_pitch(axes: "Axes", x: np.ndarray, summary: Overview) -> None:
    from matplotlib.ticker import LogLocator, NullLocator

    for lane, colour in zip(summary.lanes, _SPEAKER_COLOURS, strict=False):
        axes.plot(x, lane.pitch_hz, ".", color=colour, markersize=2.5, markeredgewidth=0)
    axes.set_yscale("log", base=2)
    low, high = axes.get_ylim()
    widening = np.sqrt(max(2.1 * low / high, 1))  # to over an octave, which holds two ticks
    axes.set_ylim(low / widening, high * widening)
    axes.yaxis.set_major_locator(LogLocator(2, subs=(100 / 64, 150 / 128), numticks=20))
    axes.yaxis.set_major_formatter("{x:.0f}")
    axes.yaxis.set_minor_locator(NullLocator())


def _draw_lanes(axes: "Axes", column_width: float, summary: Overview) -> None:
    speakers = zip(summary.lanes, _SPEAKER_COLOURS, strict=False)
    rows = [(one_line(lane.name) or "Unnamed", lane.turns, colour) for lane, colour in speakers]
    rows += [(f"[{kind}]", spans, _SOUND_COLOUR) for kind, spans in summary.sounds.items()]
    for row, (_, spans, colour) in enumerate(rows):
        bars = [(first, stop - first) for first, stop in (spans * column_width).tolist()]
        axes.broken_barh(bars, (row - 0.3, 0.6), color=colour, linewidth=0)
    names = [name for name, *_ in rows]
    short = [name if len(name) <= _LONGEST_NAME else f"{name[:_LONGEST_NAME]}…" for name in names]
    axes.set_yticks(range(len(names)), short)
    axes.set_ylim(len(names) - 0.4, -0.6)
    axes.tick_params(axis="y", length=0)


def _figure(findings: Findings) -> "Figure":
    from matplotlib.figure import Figure

    episode = findings.episode
    summary = overview(findings, speaker_steps(episode), _COLUMNS)
    unit, seconds = ("s", 1) if episode.duration <= 300 else ("min", 60)
    x, length = summary.times / seconds, (episode.duration or 1) / seconds
    heights = {"Score": 1.1}
    if any(np.isfinite(lane.pitch_hz).any() for lane in summary.lanes):
        heights["Pitch (Hz)"] = 0.9
    if np.isfinite(summary.intensity_db).any():
        heights["Intensity (dB)"] = 0.8
    if summary.sounds or any(lane.name for lane in summary.lanes):
        heights[""] = 0.1 + 0.15 * (len(summary.lanes) + len(summary.sounds))
    figure = Figure((_WIDTH_INCHES, sum(heights.values()) + 0.7), layout="constrained")
    column = figure.subplots(
        len(heights), sharex=True, squeeze=False, height_ratios=list(heights.values())
    )[:, 0]
    panels = dict(zip(heights, column, strict=True))

    # Scores stand at their windows' centres, so the curve stops short of the recording's ends.
    scored = abs(summary.times - episode.duration / 2) <= max(findings.grid.start[-1] / 2, 0.5)
    panels["Score"].plot(x[scored], summary.score[scored], color="black", linewidth=0.7)
    if axes := panels.get("Pitch (Hz)"):
        _draw_pitch(axes, x, summary)
    if axes := panels.get("Intensity (dB)"):
        level = summary.intensity_db
        floor = max(np.nanmin(level) - 3, np.nanmax(level) - 35)
        axes.fill_between(x, floor, np.maximum(level, floor), color="0.55", linewidth=0)
        axes.set_ylim(bottom=floor)
    if axes := panels.get(""):
        _draw_lanes(axes, length / _COLUMNS, summary)
    spans = [(peak.start / seconds, (peak.end - peak.start) / seconds) for peak in findings]
    for label, axes in panels.items():
        shade = {"color": _PEAK_COLOUR, "alpha": 0.18, "linewidth": 0.5, "zorder": 0}
        axes.broken_barh(spans, (0, 1), transform=axes.get_xaxis_transform(), **shade)
        axes.set(ylabel=label, xlim=(0, length))
    labelled: list[float] = []
    for peak, (start, width) in zip(findings, spans, strict=True):
        if all(abs(start - other) > length / 32 for other in labelled):  # the better peak stays
            labelled.append(start)
            place = start + width / 2, 1.02
            style = {"color": _PEAK_COLOUR, "weight": "bold", "ha": "center", "va": "bottom"}
            column[0].annotate(str(peak.rank), place, xycoords=("data", "axes fraction"), **style)
    column[-1].set_xlabel(f"Time ({unit})")
    figure.align_ylabels()
    return figure


def write_figure(
    draw: "Callable[[], Figure]",
    path: PathLike,
    drafts: Drafts | None = None,
    notes: Notes | None = None,
) -> None:
    """Draw in our style, and save as the extension says: PNG at 300 dots an inch, PDF or SVG."""
    suffix = check_plot_format(path)
    from matplotlib import font_manager, style

    image = io.BytesIO()
    # By this mark, io/overwriting.py tells our figures from a user's own.
    mark = {"Software" if suffix == ".png" else "Creator": f"peakfinder {__version__}"}
    fonts = {"font.family": [name for name in _FONTS if name in font_manager.get_font_names()]}
    with (
        _styling,
        style.context(["default", _STYLE, fonts]),
        warnings.catch_warnings(record=True) as caught,
    ):
        warnings.filterwarnings("always", "Glyph")
        # In memory first: on a full disk, matplotlib's PDF writer fails again while it cleans up.
        draw().savefig(image, dpi=300, format=suffix[1:], metadata=mark)
    with replacing(path, drafts) as draft:
        draft.write_bytes(image.getvalue())
    if any("Glyph" in str(each.message) for each in caught) and suffix != ".svg":
        (notes or Notes()).add(
            f"{Path(path).name}: no font here has every letter of the labels. An .svg keeps them."
        )


def write_plot(
    findings: Findings, path: PathLike, drafts: Drafts | None = None, notes: Notes | None = None
) -> None:
    """Write the figure of a recording's peaks."""
    write_figure(lambda: _figure(findings), path, drafts, notes)
