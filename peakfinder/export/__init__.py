"""One writer per format, chosen by the file's extension and imported when it is first used."""

import json
from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path

import numpy as np

from peakfinder import __version__
from peakfinder.core import Findings, Peak, Table
from peakfinder.export.labels import reasons_text
from peakfinder.io.files import PathLike
from peakfinder.io.notes import Notes
from peakfinder.io.output import Drafts, check_suffix, write_text
from peakfinder.io.tables.writing import write_table

JSON_VERSION = 1

_EDITORS = (".edl", ".xml", ".otio")
SUFFIXES = (".csv", ".json", ".TextGrid", ".eaf", ".txt", ".srt", ".vtt", *_EDITORS)


def peaks_table(peaks: Iterable[Peak]) -> Table:
    """One row per peak. Its reasons share a cell, with semicolons between them."""
    rows = list(peaks)
    return {
        "rank": np.array([peak.rank for peak in rows], int),
        "start": np.array([peak.start for peak in rows], float),
        "end": np.array([peak.end for peak in rows], float),
        "score": np.array([peak.score for peak in rows], float),
        "speaker": np.array([peak.speaker or "" for peak in rows], object),
        "text": np.array([peak.text for peak in rows], object),
        "reasons": np.array([reasons_text(peak) for peak in rows], object),
        "tone": np.array([peak.tone or "" for peak in rows], object),
    }


def peaks_json(findings: Findings) -> str:
    """The peaks, the notes on them and the grid that they lie on, as a JSON document."""
    document = {
        "peaks": [asdict(peak) | {"score": round(float(peak.score), 4)} for peak in findings],
        "notes": findings.notes,
        "duration": round(float(findings.episode.duration), 3),
        "window": findings.grid.window,
        "hop": findings.grid.hop,
        "peakfinder": __version__,
        "format_version": JSON_VERSION,
    }
    return json.dumps(document, indent=2, ensure_ascii=False, default=np.generic.item) + "\n"


def check_peaks_format(path: PathLike) -> str:
    """The extension of `path`, as SUFFIXES spells it, where we can write peaks with it."""
    otherwise = "For a page use --report, and for a figure --plot."
    return check_suffix(path, "a file of peaks", SUFFIXES, otherwise)


def write_peaks(
    findings: Findings,
    path: PathLike,
    *,
    fps: float | str | None = None,
    timeline_start: str | None = None,
    drafts: Drafts | None = None,
    notes: Notes | None = None,
) -> None:
    """Write the format that the extension names. `fps` and `timeline_start` are for editors."""
    suffix = check_peaks_format(path)
    if suffix == ".csv":
        write_table(peaks_table(findings), path, drafts)
    elif suffix in _EDITORS:
        from peakfinder.export.editors import write_markers

        write_markers(
            findings, Path(path), fps=fps, timeline_start=timeline_start, drafts=drafts, notes=notes
        )
    else:
        from peakfinder.export import annotations, captions

        episode, tiers = findings.episode, annotations.peak_tiers(findings)
        render = {
            ".json": lambda: peaks_json(findings),
            ".TextGrid": lambda: annotations.textgrid(tiers, episode.duration),
            ".eaf": lambda: annotations.eaf(
                tiers, episode, Path(path).resolve().parent, linked=True
            ),
            ".txt": lambda: annotations.audacity_labels(findings),
            ".srt": lambda: captions.srt(captions.peak_cues(findings)),
            ".vtt": lambda: captions.webvtt(captions.peak_cues(findings)),
        }[suffix]
        write_text(path, render(), drafts)
