"""Turns and sounds as a table, RTTM, a TextGrid or an EAF file."""

from pathlib import Path

import numpy as np

from peakfinder.core import Analysis, Table
from peakfinder.core.series import groups, numbered
from peakfinder.core.sounds import merged_sounds
from peakfinder.export.annotations import Interval, eaf, textgrid
from peakfinder.export.labels import one_line
from peakfinder.io.files import PathLike
from peakfinder.io.output import check_suffix, write_text
from peakfinder.io.tables.writing import write_table

SUFFIXES = {
    "turns": (".csv", ".rttm", ".TextGrid", ".eaf"),
    "sounds": (".csv", ".TextGrid", ".eaf"),
}


def turns_table(analysis: Analysis) -> Table:
    """A row per turn."""
    turns = analysis.turns
    return {"start": turns.start, "end": turns.end, "speaker": turns.speaker}


def sounds_table(analysis: Analysis) -> Table:
    """A row per event. One that was both heard and marked in the transcript has one row."""
    sounds = merged_sounds(analysis.sounds)
    return {
        "start": np.array([each.start for each in sounds], float),
        "end": np.array([each.end for each in sounds], float),
        "sound": np.array([each.kind for each in sounds], object),
        "confidence": np.array([each.confidence for each in sounds], float).round(2),
    }


def check_spans_format(path: PathLike, kind: str) -> str:
    """The extension of `path`, where we can write "turns" or "sounds" with it."""
    return check_suffix(path, f"a file of {kind}", SUFFIXES[kind])


def write_spans(table: Table, analysis: Analysis, path: PathLike, kind: str) -> None:
    """Write one of the two tables. Annotation tools get a tier for each speaker or sound."""
    suffix = check_spans_format(path, kind)
    if suffix == ".csv":
        write_table(table, path)
        return
    start, end = table["start"].tolist(), table["end"].tolist()
    names, numbers = numbered(table["speaker" if kind == "turns" else "sound"])
    tiers = {
        names[number]: [Interval(start[row], end[row], names[number]) for row in rows]
        for number, rows in groups(numbers)
    }
    text = {
        ".rttm": lambda: _rttm(table, analysis.id),
        ".TextGrid": lambda: textgrid(tiers or {kind: []}, analysis.duration),
        ".eaf": lambda: eaf(tiers or {kind: []}, analysis, Path(path).resolve().parent),
    }[suffix]()
    write_text(path, text)


def _rttm(table: Table, recording: str) -> str:
    """NIST's Rich Transcription Time Marked format. Its fields hold no spaces."""

    def field(text: str) -> str:
        return one_line(text).replace(" ", "_") or "<NA>"

    return "".join(
        f"SPEAKER {field(recording)} 1 {start:.3f} {end - start:.3f} <NA> <NA> {field(speaker)} "
        "<NA> <NA>\n"
        for start, end, speaker in zip(*table.values(), strict=True)
    )
