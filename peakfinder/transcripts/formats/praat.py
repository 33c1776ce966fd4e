"""Praat's TextGrids: long, short, chronological and binary.

Praat's own reader loses words without a message (an interval of no length, intervals past the
stated count), names no line and is not safe in threads, so the tests use it only to compare.
"""

import re
import struct
from collections.abc import Iterable, Sequence
from functools import partial
from itertools import repeat
from operator import itemgetter

from peakfinder.errors import quoted
from peakfinder.transcripts.cues import (
    Cue,
    ParsedTranscript,
    TranscriptFile,
    cues_from_rows,
    cues_of,
)
from peakfinder.transcripts.formats.tiers import Tier, speech_cues

BINARY_START = b"ooBinaryFile"
_NUMBER = r"(-?\d{1,20}+(?:[.,]\d{0,400}+)?+(?:[eE][-+]?\d{1,3})?+|-?\.\d{1,400}+)"
_STRING = r'"((?:[^"]++|"")*+)"'


def _value_prefix(name: str) -> str:
    """The space before a value, with the name that the long form gives it."""
    return rf"\s++(?:{name}\s*+=\s*+)?+"


_TIER = re.compile(
    rf'"(IntervalTier|TextTier)"{_value_prefix("name")}{_STRING}{_value_prefix("xmin")}\S++{_value_prefix("xmax")}\S++'
    rf"(?:{_value_prefix('(?:intervals|points): ?size')}(\d{{1,12}})\b)?"
)
_COMMENT = r"(?:\s*+![^\n]*+)*+"
_INTERVAL = re.compile(
    rf"{_COMMENT}(?:\s++intervals ?\[\d*+\]:?)?+{_value_prefix('xmin')}{_NUMBER}"
    rf"{_COMMENT}{_value_prefix('xmax')}{_NUMBER}{_COMMENT}{_value_prefix('text')}{_STRING}"
)
_EXPECTED = "an interval: its start, its end and its text in quotes"


def read(source: TranscriptFile) -> ParsedTranscript:
    """The words of the interval tiers that hold speech."""
    return ParsedTranscript(speech_cues(text_tiers(source), source), tiered=True)


def text_tiers(source: TranscriptFile) -> list[Tier]:
    """The interval tiers of a TextGrid in any of its text forms."""
    text = source.text
    if text.lstrip().startswith('"Praat chronological'):
        return _chronological(source)
    if '"TextGrid' not in text[:200]:
        expected = 'a TextGrid, which starts with File type = "ooTextFile"'
        raise source.unexpected(1, expected, " ".join(text[:200].split()))
    heads = list(_TIER.finditer(text))
    stated = re.search(r"<exists>\s*+(?:size ?= ?)?(\d{1,9})", text[:1000])
    if stated and len(heads) < int(stated[1]):
        problem = f"expected {stated[1]} tiers, but found {len(heads)}. The file is damaged or cut."
        raise source.error(text.count("\n") + 1, problem)
    stops = [*(head.start() for head in heads[1:]), len(text)]
    return [
        Tier(head[2].replace('""', '"'), partial(_intervals, source, head, stop))
        for head, stop in zip(heads, stops, strict=False)
        if head[1] == "IntervalTier"
    ]


def _cues(rows: list[tuple[str, ...]], lines: Iterable[int]) -> Sequence[Cue]:
    """Cues from the start, end and label of intervals, as they are written."""
    starts, ends, labels = (map(itemgetter(place), rows) for place in range(3))
    start, end = (map(float, " ".join(each).replace(",", ".").split()) for each in (starts, ends))
    return cues_of(start, end, "\0".join(labels).replace('""', '"').split("\0"), repeat(""), lines)


def _intervals(source: TranscriptFile, head: re.Match[str], stop: int) -> Sequence[Cue]:
    text, at = source.text, head.end()
    line = text.count("\n", 0, at) + 1
    rows, lines = [], []
    while match := _INTERVAL.match(text, at, stop):
        line += text.count("\n", at, at := match.end())
        rows.append(match.groups())
        lines.append(line)
    cues = _cues(rows, lines)
    rest = text[at:stop]
    if not re.fullmatch(rf"{_COMMENT}\s*+(?:item ?\[\d*\]:?\s*+class ?= ?)?", rest):
        line += rest.count("\n", 0, len(rest) - len(rest.lstrip()))
        raise source.unexpected(line, _EXPECTED, " ".join(rest[:200].split()))
    if len(cues) < int(head[3] or 0):
        problem = f"expected {head[3]} intervals in tier {quoted(head[2])}, but found {len(cues)}."
        raise source.error(line, problem + " The file is damaged or cut short.")
    return cues


def _chronological(source: TranscriptFile) -> list[Tier]:
    text = source.text
    heads = list(re.finditer(rf'"(IntervalTier|TextTier)" +{_STRING} +\S+ +\S+', text))
    entry = re.compile(rf"{_COMMENT}\s++(\d{{1,9}}) +{_NUMBER}(?: +{_NUMBER})?\s++{_STRING}")
    cues: dict[int, tuple[list, list]] = {number: ([], []) for number in range(1, len(heads) + 1)}
    at = heads[-1].end() if heads else 0
    line = text.count("\n", 0, at) + 1
    while (match := entry.match(text, at)) and int(match[1]) in cues:
        line += text.count("\n", at, match.end())
        rows, lines = cues[int(match[1])]
        rows.append((match[2], match[3] or match[2], match[4]))
        lines.append(line)
        at = match.end()
    if rest := text[at:].strip():
        raise source.unexpected(line + 1, "a tier's number and " + _EXPECTED, rest)
    return [
        Tier(head[2].replace('""', '"'), partial(_cues, *cues[number]))
        for number, head in enumerate(heads, 1)
        if head[1] == "IntervalTier"
    ]


def read_binary(data: bytes, source: TranscriptFile) -> ParsedTranscript:
    """As `read`, for the binary form."""
    return ParsedTranscript(speech_cues(binary_tiers(data, source), source), tiered=True)


def binary_tiers(data: bytes, source: TranscriptFile) -> list[Tier]:
    """The binary form has the same values in the same order, most significant byte first."""
    try:
        return _unpack_tiers(data, source)
    except struct.error:
        raise source.error(None, "the binary TextGrid is cut short. Save it again.") from None


def _unpack_tiers(data: bytes, source: TranscriptFile) -> list[Tier]:
    def string(at: int, size: int) -> tuple[str, int]:
        if size < 0xFFFF:
            return data[at : at + size].decode("latin-1"), at + size
        # UTF-16, counted in characters, of which some take two units.
        (size,) = struct.unpack_from(">H", data, at)
        text = data[at + 2 : at + 2 + 4 * size].decode("utf-16-be", "replace")[:size]
        return text, at + 2 + len(text.encode("utf-16-be"))

    if not data.startswith(header := BINARY_START + b"\x08TextGrid"):
        raise source.error(None, "this Praat file holds no TextGrid.")
    count = struct.unpack_from(">dd?i", data, len(header))[3]
    at, tiers = len(header) + 21, []
    for _ in range(count):
        kind, at = string(at + 1, *struct.unpack_from("B", data, at))
        name, at = string(at + 2, *struct.unpack_from(">H", data, at))
        size, at = struct.unpack_from(">ddi", data, at)[2], at + 20
        entry = struct.Struct(">ddH" if kind == "IntervalTier" else ">dH")
        rows = []
        for _ in range(size):
            fields = entry.unpack_from(data, at)
            label, at = string(at + entry.size, fields[-1])
            rows.append((fields[0], fields[1], label))
        if kind == "IntervalTier" and rows:
            tiers.append(Tier(name, partial(cues_from_rows, rows)))
    struct.unpack_from("0x", data, at)  # fails if the last label was cut
    return tiers
