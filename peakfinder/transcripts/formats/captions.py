"""SRT, WebVTT and SBV, as editors, YouTube, Zoom, Teams and Whisper write them."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import accumulate, groupby, islice, pairwise, repeat
from math import nan
from operator import itemgetter

from peakfinder.io.times import parse_times
from peakfinder.transcripts.cues import (
    Cue,
    ParsedTranscript,
    TranscriptFile,
    cue_table,
    cues_from_rows,
    cues_of,
)
from peakfinder.transcripts.formats.speaker_labels import is_name, name_speakers, split_cue
from peakfinder.transcripts.tokens import glued, unescaped

_CLOCK = r"-?\d{1,4}+:\d[\d:.,]{0,20}+"
_SECONDS = r"\d{1,9}+(?:[.,]\d{1,20}+)?+"
_ARROW = r"(?:-{1,3}|[–—]) ?>"
# Bare seconds need the full arrow, since a caption may say "1 -> 2".
_TIMING = (
    rf"\n[ \t\ufeff]*+({_CLOCK}|{_SECONDS}(?=[ \t]*+-->))[ \t]*+{_ARROW}[ \t]*+"
    rf"({_CLOCK}|{_SECONDS})(?![^ \t\n])[^\n]*+"
)
_COMMENT = r"\n\nNOTE(?![^ \t\n])[^\n]*+(?:\n(?![^\n]*-->)[^\n]++)*+"  # WebVTT's
_SBV_TIMING = r"\n(\d++:\d\d:\d\d\.\d++),(\d++:\d\d:\d\d\.\d++) *+(?![^\n])"
_BROKEN_TIMING = r"\n[ \t]*+(?:\d[^\n>]{0,30}-->|[^\n]{0,30}--> *\d+:|\d+:\d\d:\d\d[.,]\d+ +[-\d])"
# What stands where a cue's times should: after its number, or an arrow after a blank line.
_MISSING_TIMING = r"\n\n(?:\d++ *+\n(?=.)|(?!NOTE)[^\n]{0,40}-->)"
_TAG = r"(?i)</?(?:[biusc]|font|lang|span|ruby|em|strong)(?:[. ][^<>\0]{0,200}+)?>"
_VOICE = re.compile(r"<v(?:\.[^\s<>]{0,99}+)?(?:[ \t]((?:[^<>]|<[^<>]{0,99}+>){0,200}+))?>|</v>")
_HIGHLIGHT = r"<(?:/?u|font [^<>\0]{0,99}+|/font)>"
_STAMP = "\x01"  # put on both sides of a time inside a cue's text, once the markup is gone
_LONGEST_WORD_S = 2.0  # a longer time to the next inline stamp includes a pause; set by hand


def read(source: TranscriptFile) -> ParsedTranscript:
    """Each word once, with its speaker, at its own time where the captions give one."""
    text = source.text
    cues = _cues(source)
    if not cues and text.strip() and not text.lstrip().startswith("WEBVTT"):
        expected = "a line of times such as 00:00:01,000 --> 00:00:04,000"
        raise source.unexpected(1, expected, text.strip().partition("\n")[0])
    if "<u>" in text or "<font" in text:
        cues = _without_highlights(cues)
    if cues and re.search(r"[<{\\]", text):
        cues = _without_markup(cues)
    if "<v" in text:
        cues = [part for cue in cues for part in _split_voices(cue)]
    if "&" in text:
        cues = unescaped(cues)
    if "X-TIMESTAMP-MAP" in text[:200]:  # a stream repeats the cues that span two of its segments
        cues = list({cue[:4]: cue for cue in cues}.values())
    cues = _without_rolled_lines(cues, automatic="Kind: captions" in text[:200])
    if "-->" in text and not re.match(r"\s*(?:WEBVTT|\d+\s*\n)", text):
        cues = _speakers_from_first_lines(cues)
    cues = name_speakers(cues)
    if any(_STAMP in cue.text for cue in cues):
        cues = glued(_split_at_stamps(cues))
    language = re.search(r"(?m)^Language: *(\S+)", text[:500].partition("-->")[0])
    unitless = re.search(r"-->[ \t]*+\d++[:.,]", text) is None and "-->" in text
    return ParsedTranscript(cues, language and language[1], unitless=unitless, timecode=True)


def _cues(source: TranscriptFile) -> Sequence[Cue]:
    text = "\n" + source.text
    if ".-" in text[:2000]:  # how Teams once wrote a time before the recording's start
        text = re.sub(r"\b0:0:-?\d+\.-\d+", "0:0:0.0", text)
    if text.lstrip().startswith("WEBVTT"):
        text = re.sub(_COMMENT, lambda match: "\n" * match[0].count("\n"), text)
    fields = re.split(_TIMING if re.search(_TIMING, text) else _SBV_TIMING, text)
    head, *bodies = fields[::3]
    lines = list(accumulate(body.count("\n") + 1 for body in fields[::3]))
    webvtt, numbered = head.lstrip().startswith("WEBVTT"), head.rstrip()[-1:].isdigit()
    for pattern in (_BROKEN_TIMING, _MISSING_TIMING):
        if re.search(pattern, "\n" + "\n".join(fields[::3])):
            for line, body in zip([-1, *lines], ["\n" + head, *bodies], strict=False):
                if broken := re.search(pattern, body):
                    raise _bad_timing(source, line + body.count("\n", 0, broken.end()))
    if bodies and not webvtt:
        source.skip_heading([line for line in head.split("\n") if any(map(str.isalpha, line))])
    start, end = (_seconds(stamps, fields[2::3][:50]) for stamps in (fields[1::3], fields[2::3]))
    if None in start or None in end:
        row = next(row for row, times in enumerate(zip(start, end, strict=True)) if None in times)
        raise _bad_timing(source, lines[row])
    texts = [_cue_text(body, webvtt, numbered) for body in bodies[:-1]]
    texts += [_cue_text(body + "\n\n0", webvtt, numbered) for body in bodies[-1:]]
    return cues_of(start, end, texts, repeat(""), lines)


def _bad_timing(source: TranscriptFile, line: int) -> Exception:
    found = source.text.split("\n", line)[line - 1]
    return source.unexpected(line, "two times such as 00:00:01,000 --> 00:00:04,000", found)


def _seconds(stamps: list[str], sample: list[str]) -> list[float | None]:
    # Teams once wrote every field as a plain number: 0:0:4.60 is 4.060 s, and 0:0:4.600 is 4.6 s.
    if any(re.fullmatch(r"\d:(?:\d:\d+|\d+:\d)\.\d\d0", stamp) for stamp in sample):
        stamps = [re.sub(r"(?<=\.)\d+", lambda m: m[0].zfill(3), stamp) for stamp in stamps]
    times = parse_times(stamps)
    if None in times:  # shifting captions too far leaves negative times
        unsigned = parse_times([stamp.removeprefix("-") for stamp in stamps])
        return [
            each and -each if time is None else time
            for time, each in zip(times, unsigned, strict=True)
        ]
    return times


def _cue_text(body: str, webvtt: bool, numbered: bool) -> str:
    """A cue's text, from what lies between its times and the next cue's."""
    # The usual case: the text, a blank line, and at most the next cue's identifier.
    text, blank, rest = (body + "\n").partition("\n\n")
    if (
        blank
        and rest.count("\n") <= 1
        and "NOTE" not in text
        and (webvtt or len(rest) < 2 or rest[:-1].isdigit())
    ):
        return text.strip()
    lines = body.split("\n")[1:]
    _drop_identifier(lines, webvtt, numbered)
    kept, comment, after_blank = [], False, False
    for line in map(str.strip, lines):
        if line and after_blank and webvtt:
            comment = re.match(r"\ufeff?(?:NOTE|STYLE|REGION|WEBVTT)(?:\s|$)", line) is not None
        if line and not comment:
            kept.append(line)
        after_blank = not line
    return "\n".join(kept)


def _drop_identifier(body: list[str], webvtt: bool, numbered: bool) -> None:
    """Remove the next cue's number or name from the lines that follow a cue's times."""
    last = len(body) - 1
    while last >= 0 and not body[last].strip():
        last -= 1
    if last < 0:
        return
    touches_timing = last == len(body) - 1
    after_blank = last > 0 and not body[last - 1].strip()
    if body[last].strip(" \t\ufeff").isdigit():
        # Some files have no blank lines between cues, and some have one after every line.
        is_identifier = (touches_timing and (after_blank or numbered)) or (
            numbered and after_blank and last > 1
        )
    else:
        # YouTube starts a cue with a line of one space.
        is_identifier = touches_timing and after_blank and (webvtt or " " not in body[last].strip())
        is_identifier = is_identifier and (last > 1 or not body[0])
    if is_identifier:
        del body[last:]


def _without_highlights(cues: Sequence[Cue]) -> Sequence[Cue]:
    """Merge the cues of Whisper's --highlight_words, one a word, into lines with inline times."""
    # All cues are searched as one string, in which "\2" stands on both sides of a highlight.
    marked = re.sub(_HIGHLIGHT, "\2", "\0".join([cue.text for cue in cues]))
    rows = zip(marked.replace("\2", "").split("\0"), marked.split("\0"), cues, strict=False)
    merged: list[Cue] = []
    for plain, group in groupby(rows, itemgetter(0)):
        repeats = list(group)
        marks = [(parts, cue) for _, text, cue in repeats if len(parts := text.split("\2")) == 3]
        if len(repeats) == 1 or not marks:
            merged += [cue for _, _, cue in repeats]
            continue
        pieces, done, time = [], 0, repeats[0][2].start
        for (before, word, _), cue in marks:
            if len(before) < done:  # the same line was said again
                pieces.append(plain[done:] + "\n")
                done = 0
            pieces += [
                plain[done : len(before)],
                f"<{cue.start}>" * (cue.start != time or not done),
            ]
            pieces.append(f"{word}<{cue.end}>")
            done, time = len(before) + len(word), cue.end
        text = "".join(pieces) + plain[done:]
        merged.append(repeats[0][2]._replace(end=repeats[-1][2].end, text=text))
    return merged


def _without_markup(cues: Sequence[Cue]) -> Sequence[Cue]:
    start, end, texts, speakers, lines, _ = cue_table(cues).columns
    text = re.sub(_TAG, "", "\0".join(texts).replace(_STAMP, ""))
    text = re.sub(r"<rt>[^<\0]*+(?:</rt>)?", "", re.sub(r"\{\\[^{}\0]{0,99}+\}", "", text))
    text = re.sub(r"(?i)<br ?/?>", "\n", text.replace("\\N", "\n"))
    text = _STAMP.join(re.split(r"<(\d++[:.][\d:.,]{1,20}+)>", text))
    return cues_of(start, end, map(str.strip, text.split("\0")), speakers, lines)


def _split_voices(cue: Cue) -> Sequence[Cue]:
    """A cue's parts by their <v Name> tags. They share its time."""
    if "<v" not in cue.text:
        return [cue]
    fields = ["", *_VOICE.split(cue.text)]
    pairs = zip(fields[::2], fields[1::2], strict=True)
    return split_cue(cue, [(name or "", text) for name, text in pairs if text.strip()])


def _without_rolled_lines(cues: Sequence[Cue], automatic: bool) -> Sequence[Cue]:
    """Where captions roll up, keep only the lines that are new in each cue."""
    if not any("\n" in cue.text for cue in cues):
        return cues
    bare = ("".join(cue.text.split(_STAMP)[::2]) for cue in cues)
    shown = [list(map(str.strip, text.split("\n"))) for text in bare]
    trimmed, rolls = [cues[0]], 0
    for (before, above), (cue, lines) in pairwise(zip(cues, shown, strict=True)):
        repeated = 0
        if lines[0] and lines[0] in above and _STAMP not in cue.text.partition("\n")[0]:
            # A screen holds at most four lines.
            sizes = [size for size in (3, 2, 1) if size < len(lines)]
            repeated = next((size for size in sizes if above[-size:] == lines[:size]), 0)
            rolls += repeated > 0 and lines != above
            if not repeated and above[-len(lines) :] == lines and cue.start - before.end < 0.1:
                repeated = len(lines)
                rolls += cue.end - cue.start < 0.05
        trimmed.append(
            cue._replace(text="\n".join(cue.text.split("\n")[repeated:])) if repeated else cue
        )
    enough = 1 if automatic and any(_STAMP in cue.text for cue in cues) else max(len(cues) / 4, 1)
    return trimmed if rolls >= enough else cues


def _speakers_from_first_lines(cues: Sequence[Cue]) -> Sequence[Cue]:
    """Take the speakers from the cues' first lines, where Teams' Word files put them."""
    parts = [cue.text.partition("\n") for cue in cues]
    heads = Counter(head for head, _, rest in parts if rest)
    plausible = sum(n for head, n in heads.items() if head[-1:] not in ".,:" and is_name(head))
    # A few first lines that recur throughout are names, whatever they look like.
    few = len(heads) < 10 and heads.total() == len(cues) > 5 * len(heads)
    if heads.total() < 0.6 * len(cues) or not (few or plausible >= len(cues) / 2):
        return cues
    names = {head for head in heads if head[-1:] != ":" and len(head.split()) <= 10}
    return [
        cue._replace(speaker=head, text=rest) if head in names else cue
        for cue, (head, _, rest) in zip(cues, parts, strict=True)
    ]


def _split_at_stamps(cues: Sequence[Cue]) -> Sequence[Cue]:
    """The words at the times inside their cues. Each lasts until the next, or until a pause."""
    split = [cue.text.split(_STAMP) for cue in cues]
    stamps = parse_times([stamp for fields in split for stamp in fields[1::2]])
    times = iter([nan if time is None else time for time in stamps])
    pieces = []
    for (start, end, _, speaker, line, _), fields in zip(cues, split, strict=True):
        inner = list(islice(times, len(fields) // 2))
        continues = False
        for first, last, piece in zip([start, *inner], [*inner, end], fields[::2], strict=False):
            if piece:
                if not 0 <= last - first <= _LONGEST_WORD_S and inner:
                    last = last if 0 < last - first <= _LONGEST_WORD_S * len(piece.split()) else nan
                pieces.append((first, last, piece, speaker, line, continues))
                continues = True
    return cues_from_rows(pieces)
