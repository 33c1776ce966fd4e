"""NIST's CTM (a word a line) and STM (a segment a line), as the scoring toolkit SCTK reads them."""

import re
from collections.abc import Sequence
from math import nan

from peakfinder.errors import quoted
from peakfinder.transcripts.cues import (
    Cue,
    ParsedTranscript,
    TranscriptFile,
    cues_from_rows,
    event_tag,
)

_TIME = r"-?(?:\d{1,12}(?:[.,]\d*+)?|\.\d++)(?:[eE][-+]?\d\d?)?|\*"
_CTM = re.compile(
    rf"\s*+(\S++)\s++(\S++)\s++({_TIME})\s++({_TIME})\s++(\S++)((?:\s++\S++){{0,3}})\s*$"
)
_STM = re.compile(
    rf"\s*+(\S++)\s++(\S++)\s++(\S++)\s++({_TIME})\s++({_TIME})(?:\s++<[^\s<>]*+>)?(\s.*|)"
)
_CHANNEL = r"(?:\d\d?|[A-Z]|NA)"
_RTTM = r"SPEAKER \S+ \S+ [\d.]+ [\d.]+ <NA>"


def _lines(text: str) -> list[tuple[int, str]]:
    lines = enumerate(text.split("\n"), 1)
    return [(number, line) for number, line in lines if line.strip() and line[:2] != ";;"]


def recognises(source: TranscriptFile) -> bool:
    """Whether text starts as a CTM or STM file does: a name, a channel, and times in place."""
    lines = [line for _, line in _lines(source.text[:20_000])[:10]] or [""]
    if str(source.path).lower().endswith((".ctm", ".stm")):
        return bool(_CTM.match(lines[0]) or _STM.match(lines[0]))
    # With another suffix be stricter: "Speaker 1 0.5 2.0 good morning" is plain text, not CTM.
    word = rf"(?![\d.,:]+\s+\d)\S++\s++{_CHANNEL}(?:\s++(?:{_TIME})){{2}}\s++\S++\s*(?:$|[\d.]|NA)"
    segment = rf"\S++\s++{_CHANNEL}\s++\S++(?:\s++(?:{_TIME})){{2}}(?:\s|$)"
    patterns = (_RTTM, word, segment)
    return any(all(re.match(pattern, line) for line in lines) for pattern in patterns)


def read(source: TranscriptFile) -> ParsedTranscript:
    """The words of the one recording that the file describes."""
    lines = _lines(source.text)
    if lines and re.match(_RTTM, lines[0][1]):
        problem = "this is RTTM, which says who spoke when but holds no words. Give it to --turns."
        raise source.error(None, problem)
    sample = [line for _, line in lines[:50]]
    # A speaker may be a number, so a line of STM can also look like one of CTM.
    as_stm = sum(_STM.match(line) is not None for line in sample)
    is_stm = as_stm > len(sample) / 2 or (not as_stm and str(source.path).lower().endswith(".stm"))
    if len(sample) < 3 and str(source.path).lower().endswith(".ctm"):
        is_stm = False
    matches: list[tuple[int, tuple[str, ...]]] = []
    for number, line in lines:
        if not (match := (_STM if is_stm else _CTM).match(line)):
            fields = "speaker, start, end and text" if is_stm else "start, duration and word"
            raise source.unexpected(number, f"recording, channel, {fields}", line)
        if matches and match[1] != matches[0][1][0]:
            problem = (
                f"the file holds several recordings ({quoted(matches[0][1][0])} and "
                f"{quoted(match[1])}). Split it into one file for each."
            )
            raise source.error(number, problem)
        matches.append((number, match.groups()))
    return ParsedTranscript(_segments(matches) if is_stm else _words(matches))


def _seconds(field: str) -> float:
    return nan if field == "*" else float(field.replace(",", "."))


def _said(text: str) -> str:
    """Text without the marks for scoring: alternatives, optional words, pronunciation numbers."""
    if "{" in text:
        text = re.sub(r"\{([^{}/]*+)/[^{}]*+\}", r"\1", text)
    if "(" in text or "%" in text:
        text = re.sub(r"(?<![^\s(])%([A-Za-z]++)", lambda match: event_tag(match[1]), text)
        text = re.sub(r"\(\d++\)|[()]", "", text)
    return "" if text.strip().lower() == "ignore_time_segment_in_scoring" else text


def _segments(rows: list[tuple[int, tuple[str, ...]]]) -> Sequence[Cue]:
    # A segment's id may close its text, as in (talk-1.0-3.0-F0).
    return [
        Cue(_seconds(start), _seconds(end), _said(text.partition(f" ({name}-")[0]), speaker, line)
        for line, (name, _, speaker, start, end, text) in rows
    ]


def _words(rows: list[tuple[int, tuple[str, ...]]]) -> Sequence[Cue]:
    several = len({fields[1] for _, fields in rows}) > 1
    words = []
    alternative = False  # only the first of several readings counts
    for line, (_, channel, start, length, word, rest) in rows:
        if word.startswith("<ALT"):
            alternative = word == "<ALT>"
        elif not alternative:
            # The long form goes on with a confidence, a type and a speaker.
            extra = rest.split()
            named = len(extra) > 2 and extra[2].lower() not in ("na", "null", "unknown")
            speaker = extra[2] if named else channel * several
            begin = _seconds(start)
            words.append((begin, begin + _seconds(length), _said(word), speaker, line))
    return cues_from_rows(words)
