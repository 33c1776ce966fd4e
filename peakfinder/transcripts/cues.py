"""The records of reading: a file, the cues found in it, and the words that they become."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import compress, islice, repeat
from math import isnan, nan
from operator import itemgetter
from pathlib import Path
from typing import Any, Literal, NamedTuple, overload

import numpy as np

from peakfinder.core import Seconds, Words
from peakfinder.errors import InputError, mistake, quoted
from peakfinder.io.files import PathLike
from peakfinder.io.notes import Notes

# A last line such as "END OF RECORDING".
SIGN_OFF = r"(?i:\W*end of (?:the )?(?:transcript(?:ion)?|recording|audio|interview|file)[^\w.]*)"


@dataclass(frozen=True)
class TranscriptFile:
    """A transcript's text, and what the user said about it."""

    path: PathLike
    text: str
    tier: str | None = None
    media: Sequence[Path] = ()  # the recordings that were given with it
    notes: Notes = field(default_factory=Notes)

    def error(self, line: int | None, problem: str) -> InputError:
        return mistake(self.path, line, problem)

    def unexpected(self, line: int | None, expected: str, found: object) -> InputError:
        return self.error(line, f"expected {expected}, but found {quoted(found)}.")

    def skip_heading(self, lines: list[str]) -> None:
        """Say that the lines above the first time are not read."""
        if lines:
            self.notes.add(
                f"{self.path}: the {len(lines)} line(s) before the first time, from "
                f"{quoted(lines[0])} on, were taken as a heading and not as speech."
            )


class Cue(NamedTuple):
    """A word, a sentence or a turn. A time that the file does not give is NaN."""

    start: Seconds = nan
    end: Seconds = nan
    text: str = ""
    speaker: str = ""
    line: int = 0  # for messages; 0 where the format has no lines to speak of
    continues: bool = False  # part of the same utterance as the cue before


class CueTable(Sequence[Cue]):
    """Cues stored by column. With an object for each word, reading takes half as long again."""

    def __init__(self, columns: Iterable[list[Any]]) -> None:
        self.columns = list(columns)
        self.start, self.end, self.text, self.speaker, self.line, self.continues = self.columns

    def __len__(self) -> int:
        return len(self.start)

    def __iter__(self) -> Iterator[Cue]:
        return map(tuple.__new__, repeat(Cue), zip(*self.columns, strict=True))

    @overload
    def __getitem__(self, rows: int) -> Cue: ...
    @overload
    def __getitem__(self, rows: slice) -> "CueTable": ...
    def __getitem__(self, rows: int | slice) -> "Cue | CueTable":
        fields = [column[rows] for column in self.columns]
        return CueTable(fields) if isinstance(rows, slice) else Cue._make(fields)

    def where(self, kept: Sequence[object]) -> "CueTable":
        """The cues for which `kept` is true."""
        return self if all(kept) else CueTable(list(compress(each, kept)) for each in self.columns)


def cues_of(start: Iterable[object], *others: Iterable[object]) -> CueTable:
    """Cues from a column for each of their first fields. All but the first may be endless."""
    starts = list(start)
    rest = [*others, *map(repeat, Cue()[len(others) + 1 :])]
    return CueTable([starts, *(list(islice(each, len(starts))) for each in rest)])


def cues_from_rows(rows: Sequence[tuple[object, ...]]) -> CueTable:
    """Cues from plain tuples of their first fields."""
    width = len(rows[0]) if rows else 1
    return cues_of(*(map(itemgetter(place), rows) for place in range(width)))


def cue_table(*parts: Sequence[Cue]) -> CueTable:
    """The cues of one or more sequences, in one table."""
    if len(parts) == 1 and isinstance(parts[0], CueTable):
        return parts[0]
    columns: list[list[Any]] = [[] for _ in Cue._fields]
    for part in parts:
        for place, column in enumerate(columns):
            column += (
                part.columns[place] if type(part) is CueTable else map(itemgetter(place), part)
            )
    return CueTable(columns)


def event_tag(description: str) -> str:
    """A sound or other event as a tag in a cue's text, where it never counts as words."""
    return "<" + "-".join(re.findall(r"[^\W_]+", description))[:60] + ">"


@dataclass(frozen=True)
class ParsedTranscript:
    """All that a reader found, in the file's order."""

    cues: Sequence[Cue]
    language: str | None = None  # as the file spells it
    unitless: bool = False  # the times are bare whole numbers, so they may be milliseconds
    timecode: bool = False  # the times are clocks, so they may count from 01:00:00 or midnight
    tiered: bool = False  # the file has tiers, from which --tier chooses

    @property
    def timed(self) -> bool:
        return any(not (isnan(cue.start) and isnan(cue.end)) for cue in self.cues)


class SoundMark(NamedTuple):
    """A sound in a text, over the words from `first` up to `stop`, or just before word `first`."""

    kind: str
    first: int
    stop: int


# Where a transcript's times count from: the recording's start as far as the file shows, the
# user's --offset, or a time of day that only the audio can relate to the recording.
Origin = Literal["file", "offset", "time of day"]


@dataclass(frozen=True, eq=False, kw_only=True)
class CuedWords(Words):
    """Words as read from a file, with what it takes to fit them to the audio."""

    cue_start: np.ndarray  # of the cue that each word was spread over
    cue_end: np.ndarray  # for a cue without an end, the next one's start; inf for the last
    origin: Origin = "file"


@dataclass(frozen=True, eq=False)
class Untimed:
    """Words without times, in the order spoken, as arrays of equal length."""

    text: np.ndarray  # str objects, as written, with attached punctuation
    speaker: np.ndarray  # str objects; "" where nobody is named
    utterance: np.ndarray  # the number of the paragraph or turn that holds the word
    language: str | None = None
    sounds: tuple[SoundMark, ...] = ()

    def __len__(self) -> int:
        return len(self.text)
