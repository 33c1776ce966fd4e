"""The JSON of recognisers, aligners and podcast hosts.

All of it is lists of records with a text, times and perhaps a speaker, under varying names. Only
AWS, Deepgram, Rev and whisper.cpp need more than those names.
"""

import re
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from itertools import chain, compress, repeat
from math import isnan, nan
from typing import Any, NamedTuple

import numpy as np

from peakfinder.errors import quoted
from peakfinder.io.text import parse_json
from peakfinder.io.times import parse_time
from peakfinder.transcripts.cues import Cue, ParsedTranscript, TranscriptFile, cues_of
from peakfinder.transcripts.tokens import glued

Record = dict[str, Any]

_SEGMENTS = (
    *("segments", "utterances", "sentences", "paragraphs"),
    *("speakers", "chunks", "fragments", "transcript"),
)
_WORDS = ("words", "word_segments", "result")
_TEXT = ("punctuated_word", "word", "text", "body", "value", "content", "transcript", "lines")
_START = ("start", "start_time", "startTime", "ts", "begin", "timestamp")
_END = ("end", "end_time", "endTime", "end_ts", "end_timestamp", "stop")
_SPEAKER = ("speaker_name", "speaker", "speaker_label", "speaker_id", "channel_label", "channel")
_EVENTS = ("tag", "audio_event")  # the types of record that describe a sound
_LANGUAGE = ("language", "language_code", "detected_language")


class _Misshapen(Exception):
    """A value is not what its place calls for. The arguments are: place, expected, found."""


class _Columns(NamedTuple):
    """The first fields of cues, as lists that may still be changed."""

    start: list[float]
    end: list[float]
    text: list[str]
    speaker: list[str]


def read(source: TranscriptFile) -> ParsedTranscript:
    """Each word once, from the finest list that the file has."""
    if re.match(r"\s*\{.*\}[ \t]*\n\s*\{", source.text[:20_000]):
        lines = enumerate(source.text.split("\n"), 1)
        root = [parse_json(line, source.path, number) for number, line in lines if line.strip()]
    else:
        root = parse_json(source.text, source.path)
    try:
        return _document(_unwrapped(root), source)
    except _Misshapen as error:
        place, expected, found = error.args
        kind = "a list" if isinstance(found, list) else "an object"
        shown = (
            "nothing"
            if found is None
            else kind
            if isinstance(found, list | dict)
            else quoted(found)
        )
        raise source.error(None, f"{place}: expected {expected}, but found {shown}.") from None


def _unwrapped(root: Any) -> Record:
    """The transcript itself, where a client has saved it in an envelope or message by message."""
    if isinstance(root, dict):
        inner = _record(root, "result") or _record(root, "data") or _record(root, "results")
        return inner if {"results", *_SEGMENTS} & inner.keys() and "channels" not in inner else root
    root = root if isinstance(root, list) else [root]
    messages = [each for each in root if isinstance(each, dict) and "is_final" in each]
    if not messages:
        return {"segments": root}
    # Deepgram's live results; it sends each again until it is final.
    finals = (_record(each, "channel") for each in messages if each["is_final"])
    return {"segments": [best for each in finals for best in _records(each, "alternatives")[:1]]}


def _document(root: Record, source: TranscriptFile) -> ParsedTranscript:
    results = _record(root, "results")
    # The language that Whisper names is the speech's, and its translation is English.
    translated = root.get("task") == "translate" or _record(root, "params").get("translate")
    language = "en" if translated else _language(root) or _language(_record(root, "result"))
    if isinstance(root.get("tiers"), dict):
        return _aligner_tiers(root["tiers"], source)
    if "items" in results or "channel_labels" in results:
        return ParsedTranscript(_aws(results), _language(results))
    if "channels" in results:
        channels = _records(results, "channels")
        return ParsedTranscript(_deepgram(channels), _language(*channels[:1]))
    if "monologues" in root:
        return ParsedTranscript(_rev(root), language)
    if isinstance(root.get("transcription"), list):
        return ParsedTranscript(_whisper_cpp(_records(root, "transcription")), language)

    present = [name for name in (*_SEGMENTS, *_WORDS) if isinstance(root.get(name), list)]
    filled = [name for name in present if root[name]]
    lists = [name for name in filled if _holds_text(root[name][0])] or filled
    if not lists:
        if isinstance(text := root.get("text", "" if present else None), str):
            return ParsedTranscript([Cue(text=text)], language)
        if root.get("error"):
            raise source.error(None, f"holds no transcript, but the error {quoted(root['error'])}.")
        keys = quoted(", ".join(list(root)[:10]))
        problem = f'expected a transcript, with a list such as "segments" or "words", not {keys}.'
        raise source.error(None, problem)
    nesting = [name for name in lists if name not in _WORDS and any(_nested(_records(root, name)))]
    name = (nesting or [name for name in lists if name in _WORDS] or lists)[0]
    records = _records(root, name)
    scale = 1000 if "audio_url" in root else 1  # AssemblyAI counts milliseconds
    if nesting:
        segments = _columns(records, name, scale, needs_text=False)
        nested = _nested(records)
        words = _columns(list(chain.from_iterable(nested)), "words", scale)
        cues = _inside(segments, words, list(map(len, nested)))
        # Whisper starts each word with a space, and lists the halves of "twenty-one" separately.
        if sum(text[:1] == " " for text in words.text[:99]) > len(words.text[:99]) / 3:
            cues = glued(cues)
    else:
        words = _columns(records, name, scale)
        if lists[0] != name:
            _share_speakers(words, _columns(_records(root, lists[0]), lists[0], scale))
        elif records and "body" in records[0]:  # a podcast may name a speaker only at a change
            _share_speakers(words, words)
        cues = cues_of(*words)
    whole = not any(cue.start % 1 > 0 or cue.end % 1 > 0 for cue in cues)
    return ParsedTranscript(cues, language, unitless=whole and scale == 1)


def _holds_text(record: Any) -> bool:
    return isinstance(record, dict) and any(name in record for name in (*_TEXT, *_WORDS))


def _language(record: Record | None = None) -> str | None:
    values = ((record or {}).get(name) for name in _LANGUAGE)
    return next((value for value in values if isinstance(value, str) and value), None)


def _record(parent: Record, name: str) -> Record:
    value = parent.get(name)
    return value if isinstance(value, dict) else {}


def _records(parent: Record, name: str) -> list[Record]:
    records = parent.get(name) or []
    if not isinstance(records, list):
        raise _Misshapen(f'"{name}"', "a list", records)
    if not set(map(type, records)) <= {dict}:
        number, odd = next(each for each in enumerate(records, 1) if type(each[1]) is not dict)
        raise _Misshapen(f'entry {number} of "{name}"', "an object with text and times", odd)
    return records


def _nested(segments: list[Record]) -> list[list[Record]]:
    """Each segment's words."""
    return [
        _records(each, "words" if "words" in each else "result")
        if "words" in each or "result" in each
        else []
        for each in segments
    ]


def _column(records: list[Record], names: Sequence[str], keys: set[str]) -> list[Any]:
    """Each record's value under the first of `names` that it has."""
    best, *others = [name for name in names if name in keys] or names[:1]
    values = list(map(dict.get, records, repeat(best)))
    for name in others:
        if None in values:
            pairs = zip(values, records, strict=True)
            values = [record.get(name) if value is None else value for value, record in pairs]
    return values


def _seconds(values: list[Any], name: str, scale: float) -> list[float]:
    """Times from numbers or strings; NaN where there is none."""
    if set(map(type, values)) <= {float, int, str, type(None)}:
        with suppress(ValueError, OverflowError):
            return (np.array(values, float) / scale).tolist()
    times = []
    for number, value in enumerate(values, 1):
        if (time := nan if value is None else _spelled(value)) is None:
            raise _Misshapen(f'entry {number} of "{name}"', "a time in seconds", value)
        times.append(time / scale)
    return times


def _spelled(value: Any) -> float | None:
    try:
        return None if isinstance(value, bool) else float(value)
    except (TypeError, ValueError, OverflowError):
        return parse_time(value) if isinstance(value, str) else None


def _columns(
    records: list[Record], name: str, scale: float = 1, needs_text: bool = True
) -> _Columns:
    """What the records of the list `name` say, whose times count `scale` to the second."""
    keys: set[str] = set().union(*records)
    starts, ends = _column(records, _START, keys), _column(records, _END, keys)
    if keys.isdisjoint(_START) and (named := _named(keys, "start|begin|from")):
        starts = _column(records, named, keys)
        ends = _column(records, _named(keys, "end|stop|to") or _END, keys)
        scale = 1000 if re.search("(?i)ms$|milli", named[0]) else scale
    if "timestamp" in keys:  # transformers gives a pair
        for row, pair in enumerate(starts):
            if isinstance(pair, list) and len(pair) == 2:
                starts[row], ends[row] = pair
    start, end = _seconds(starts, name, scale), _seconds(ends, name, scale)
    if keys.isdisjoint(_END) and "duration" in keys:
        lengths = _seconds(_column(records, ["duration"], keys), name, scale)
        end = [first + length for first, length in zip(start, lengths, strict=True)]
    texts = _column(records, (*_TEXT, "alignedWord"), keys)
    if set(map(type, texts)) != {str}:
        texts = [
            _text(text, f'entry {number} of "{name}"') if needs_text or text else ""
            for number, text in enumerate(texts, 1)
        ]
    if "type" in keys:
        kinds = _column(records, ["type"], keys)
        texts = ["" if kind in _EVENTS else text for kind, text in zip(kinds, texts, strict=True)]
    labels = _column(records, _SPEAKER, keys)
    speakers = [label if type(label) is str else _speaker(label) for label in labels]
    return _Columns(start, end, texts, speakers)


def _named(keys: set[str], side: str) -> list[str]:
    """The keys that spell a time's name in another way, as "start_ms" and "endSeconds" do."""
    name = rf"(?i)(?:{side})_?(?:time|offset)?_?(?:m?s|secs?|millis|(?:milli)?seconds)?"
    return sorted(key for key in keys if re.fullmatch(name, key))


def _speaker(label: Any) -> str:
    if isinstance(label, dict):
        label = label.get("display_name") or label.get("name") or label.get("id")
    if type(label) is float and label.is_integer():
        return str(int(label))
    return str(label) if type(label) in (str, int) else ""


def _text(value: Any, place: str) -> str:
    if isinstance(value, list) and all(isinstance(line, str) for line in value):
        return " ".join(value)
    if type(value) not in (str, int, float):
        raise _Misshapen(place, 'its text, under "text" or "word"', value)
    return str(value)


def _inside(segments: _Columns, words: _Columns, counts: list[int]) -> list[Cue]:
    """Each segment's words as an utterance, or the segment itself where it lists none.

    The words take from their segment what they do not have.
    """
    continues = [True] * len(words.text)
    bare = []
    first = 0
    for start, end, text, speaker, count in zip(*segments, counts, strict=True):
        last = first + count - 1
        if not count:
            bare.append((first, Cue(start, end, text, speaker)))
            continue
        continues[first] = False
        if isnan(words.start[first]):
            words.start[first] = start
        if isnan(words.end[last]) and not end < words.start[last]:
            words.end[last] = end
        own = words.speaker[first : last + 1]
        if len(set(own)) > 1:  # WhisperX gives an untimed word no speaker either
            for row in range(first, last + 1):
                words.speaker[row] = speaker = words.speaker[row] or speaker
                continues[row] &= speaker == words.speaker[row - 1]
        elif not own[0]:
            words.speaker[first : last + 1] = [speaker] * count
        first = last + 1
    listed = cues_of(*words, repeat(0), continues)
    cues: list[Cue] = []
    done = 0
    for row, segment in bare:
        cues += [*listed[done:row], segment]
        done = row
    return cues + listed[done:]


def _share_speakers(words: _Columns, turns: _Columns) -> None:
    """Give each word without a speaker that of the last turn to start before it."""
    pairs = zip(turns.start, turns.speaker, strict=True)
    if named := sorted((start, name) for start, name in pairs if name and not isnan(start)):
        rows = np.searchsorted([start - 1e-6 for start, _ in named[1:]], words.start).tolist()
        words.speaker[:] = [
            own or named[row][1] for own, row in zip(words.speaker, rows, strict=True)
        ]


def _punctuated(records: list[Record], name: str) -> _Columns:
    """The words among records that may also be punctuation, which joins the word before."""
    columns = _columns(records, name)
    spoken = [text.isalnum() or any(map(str.isalnum, text)) for text in columns.text]
    for row in reversed(range(1, len(records))):
        own = records[row].get("speaker") == records[row - 1].get("speaker")
        if not spoken[row] and own and columns.text[row][:1] not in " ¿¡“(":
            columns.text[row - 1] += columns.text[row][:10].rstrip()
    return _Columns._make(list(compress(column, spoken)) for column in columns)


def _aws(results: Record) -> list[Cue]:
    turns = _records(_record(results, "speaker_labels"), "segments")
    cues = []
    for channel in _records(_record(results, "channel_labels"), "channels") or [results]:
        items = _records(channel, "items")
        for item in items:
            match item.get("alternatives"):
                case [dict(best), *_]:
                    item["content"] = best.get("content")
            item["channel"] = channel.get("channel_label")
        words = _punctuated(items, "items")
        _share_speakers(words, _columns(turns, "segments", needs_text=False))
        cues += cues_of(*words)
    return cues


def _deepgram(channels: list[Record]) -> list[Cue]:
    cues = []
    for number, channel in enumerate(channels, 1):
        best = (_records(channel, "alternatives") or [{}])[0]
        words = _columns(_records(best, "words") or [best] * ("transcript" in best), "words")
        if len(channels) > 1:  # each channel numbers its own speakers
            several = len(set(words.speaker)) > 1
            words.speaker[:] = [
                f"channel {number}" + f" speaker {name}" * several for name in words.speaker
            ]
        cues += cues_of(*words)
    return cues


def _rev(root: Record) -> list[Cue]:
    """Rev AI's JSON, and that of Rev's transcribers, which lists the speakers' names at the top."""
    names = {_speaker(each.get("id")): _speaker(each) for each in _records(root, "speakers")}
    elements = []
    for monologue in _records(root, "monologues"):
        labels = map(_speaker, map(monologue.get, ("speaker_info", *_SPEAKER)))
        label = next(filter(None, labels), "")
        for element in _records(monologue, "elements"):
            if element.get("value") != " ":
                element["speaker"] = names.get(label, label)
                elements.append(element)
    return cues_of(*_punctuated(elements, "elements"))


def _whisper_cpp(segments: list[Record]) -> list[Cue]:
    def columns(records: list[Record], name: str) -> _Columns:
        for record in records:
            offsets = _record(record, "offsets")
            record["start"], record["end"] = offsets.get("from"), offsets.get("to")
            if record.get("speaker") == "?":
                del record["speaker"]
        return _columns(records, name, 1000)

    nested = [
        [token for token in _records(each, "tokens") if str(token.get("text"))[:2] != "[_"]
        for each in segments
    ]
    tokens = columns(list(chain.from_iterable(nested)), "tokens")
    whole = columns(segments, "transcription")
    if any(end > 0 for end in tokens.end):
        return glued(_inside(whole, tokens, list(map(len, nested))))
    if any(" " in text.strip() for text in whole.text):
        return cues_of(*whole)
    # With --max-len 1, each segment is a token.
    return [
        cue._replace(continues=False) for cue in glued(cues_of(*whole, repeat(0), repeat(True)))
    ]


def _aligner_tiers(tiers: Record, source: TranscriptFile) -> ParsedTranscript:
    """The Montreal Forced Aligner's JSON is a TextGrid in other clothes."""
    from peakfinder.transcripts.formats.tiers import Tier, spoken

    def entries(name: str) -> list[Cue]:
        rows = _record(tiers, name).get("entries")
        if not (
            isinstance(rows, list) and all(type(row) is list and len(row) == 3 for row in rows)
        ):
            raise _Misshapen(f"tier {quoted(name)}", "entries of start, end and label", rows)
        records = [{"start": start, "end": end, "text": text} for start, end, text in rows]
        return cues_of(*_columns(records, "entries"))

    intervals = [
        name for name in tiers if _record(tiers, name).get("type") not in ("point", "TextTier")
    ]
    return ParsedTranscript(
        spoken([Tier(name, partial(entries, name)) for name in intervals], source), tiered=True
    )
