"""What the services' layouts share: lists of records with a text, times and a speaker."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import compress, repeat
from math import nan
from typing import Any, NamedTuple

import numpy as np

from peakfinder.core.limits import MAX_CHANNELS
from peakfinder.errors import quoted
from peakfinder.io.times import parse_time
from peakfinder.transcripts.cues import Cue, CueTable, cue_table, event_tag

Record = dict[str, Any]

# The keys under which services keep each field, best first.
TEXT_KEYS = (
    *("punctuated_word", "word", "text", "body", "value", "content", "transcript", "lines"),
    "alignedWord",
)
SPEAKER_KEYS = (
    *("speaker_name", "speakerName", "speaker", "speaker_label", "speakerLabel", "speaker_id"),
    *("speakerId", "participant", "spk", "channel_label", "channel"),
)
_START_KEYS = ("start", "start_time", "startTime", "ts", "begin", "timestamp")
_END_KEYS = ("end", "end_time", "endTime", "end_ts", "end_timestamp", "stop")
_LANGUAGE_KEYS = (
    *("language", "language_code", "languageCode", "detected_language", "locale", "lang"),
)
_EVENT_TYPES = ("tag", "audio_event")  # of records that describe a sound
_OPENING_MARKS = ("¿", "¡", "“", "„", "«", "(")


class LayoutError(Exception):
    """The JSON is valid, but not laid out as a transcript."""


def unexpected(place: str, expected: str, found: Any) -> LayoutError:
    """The error for a value that is not what its place calls for."""
    kinds = {type(None): "nothing", list: "a list", dict: "an object"}
    shown = kinds.get(type(found)) or quoted(found)
    return LayoutError(f"{place}: expected {expected}, but found {shown}.")


class Columns(NamedTuple):
    """The first four fields of cues, each as a list that may still be changed."""

    start: list[float]
    end: list[float]
    text: list[str]
    speaker: list[str]


def only_document(documents: list[Record]) -> Record:
    """The one document of a service that does not stream."""
    if len(documents) > 1:
        raise LayoutError("the file holds several transcripts. Split it into one file for each.")
    return documents[0]


def record_at(parent: Record, *keys: str) -> Record:
    """The object at the end of a path of keys; empty if there is none."""
    for key in keys:
        value = parent.get(key)
        parent = value if isinstance(value, dict) else {}
    return parent


def records_at(parent: Record, key: str) -> list[Record]:
    """The list of objects under a key; empty if there is none."""
    records = parent.get(key) or []
    if not isinstance(records, list):
        raise unexpected(f'"{key}"', "a list", records)
    if not set(map(type, records)) <= {dict}:
        number, odd = next(each for each in enumerate(records, 1) if type(each[1]) is not dict)
        raise unexpected(f'entry {number} of "{key}"', "an object with text and times", odd)
    return records


def records_from_rows(rows: Any, keys: tuple[str, str, str], place: str) -> list[Record]:
    """Records from a list of triples whose values are in the order of `keys`."""
    if not (isinstance(rows, list) and all(type(row) is list and len(row) == 3 for row in rows)):
        raise unexpected(place, f"entries of {', '.join(keys)}", rows)
    first, second, third = keys
    return [{first: a, second: b, third: c} for a, b, c in rows]


def best_alternative(parent: Record, key: str = "alternatives") -> Record:
    """The first of a recogniser's hypotheses; empty if there is none."""
    listed = parent.get(key)
    return listed[0] if type(listed) is list and listed and type(listed[0]) is dict else {}


def stated_language(*records: Record) -> str | None:
    """The first language that the records name."""
    values = (record.get(key) for record in records for key in _LANGUAGE_KEYS)
    return next((value for value in values if isinstance(value, str) and value), None)


def speaker_name(label: Any) -> str:
    """A speaker's name from a string, a number or an object."""
    if isinstance(label, dict):
        label = label.get("display_name") or label.get("name") or label.get("id")
    if type(label) is float and label.is_integer():
        return str(int(label))
    return str(label) if type(label) in (str, int) else ""


def columns_of(
    records: list[Record], name: str, *, per_second: float = 1, needs_text: bool = True
) -> Columns:
    """The fields of the records in the list `name`, whose times count `per_second` units."""
    keys: set[str] = set().union(*records)
    starts, ends = _values(records, _START_KEYS, keys), _values(records, _END_KEYS, keys)
    if keys.isdisjoint(_START_KEYS) and (others := _time_keys(keys, "start|begin|from")):
        starts = _values(records, others, keys)
        ends = _values(records, _time_keys(keys, "end|stop|to") or _END_KEYS, keys)
        per_second = 1000 if re.search("(?i)ms$|milli", others[0]) else per_second
    if "timestamp" in keys:  # transformers gives a pair
        for row, pair in enumerate(starts):
            if isinstance(pair, list) and len(pair) == 2:
                starts[row], ends[row] = pair
    start, end = _seconds(starts, name, per_second), _seconds(ends, name, per_second)
    if keys.isdisjoint(_END_KEYS) and "duration" in keys:
        lengths = _seconds(_values(records, ["duration"], keys), name, per_second)
        end = [first + length for first, length in zip(start, lengths, strict=True)]
    texts = _values(records, TEXT_KEYS, keys)
    if set(map(type, texts)) != {str}:
        texts = [
            _text(text, f'entry {number} of "{name}"') if needs_text or text else ""
            for number, text in enumerate(texts, 1)
        ]
    if "type" in keys:
        typed = zip(_values(records, ["type"], keys), texts, strict=True)
        texts = [event_tag(text) if kind in _EVENT_TYPES else text for kind, text in typed]
    labels = _values(records, SPEAKER_KEYS, keys)
    speakers = [
        label if type(label) is str else "" if label is None else speaker_name(label)
        for label in labels
    ]
    return Columns(start, end, texts, speakers)


def _values(records: list[Record], wanted: Sequence[str], present: set[str]) -> list[Any]:
    """Each record's value under the first of the `wanted` keys that it has."""
    best, *others = [key for key in wanted if key in present] or wanted[:1]
    values = list(map(dict.get, records, repeat(best)))
    for key in others:
        if None in values:
            pairs = zip(values, records, strict=True)
            values = [record.get(key) if value is None else value for value, record in pairs]
    return values


def _time_keys(keys: set[str], stems: str) -> list[str]:
    """The keys that are a stem with a unit, such as "start_ms" and "endSeconds"."""
    pattern = rf"(?i)(?:{stems})_?(?:time|offset)?_?(?:m?s|secs?|millis|(?:milli)?seconds)?"
    return sorted(key for key in keys if re.fullmatch(pattern, key))


def _seconds(values: list[Any], name: str, per_second: float) -> list[float]:
    """Times from numbers or strings; NaN where there is none."""
    if set(map(type, values)) <= {float, int, str, type(None)}:
        with suppress(ValueError, OverflowError):
            return (np.array(values, float) / per_second).tolist()
    times = []
    for number, value in enumerate(values, 1):
        if (time := nan if value is None else parse_json_time(value)) is None:
            raise unexpected(f'entry {number} of "{name}"', "a time in seconds", value)
        times.append(time / per_second)
    return times


def parse_json_time(value: Any) -> float | None:
    """A number, or a time spelled as a string; else None."""
    try:
        return None if isinstance(value, bool) else float(value)
    except (TypeError, ValueError, OverflowError):
        return parse_time(value) if isinstance(value, str) else None


def _text(value: Any, place: str) -> str:
    if isinstance(value, list) and all(isinstance(line, str) for line in value):
        return " ".join(value)
    if type(value) not in (str, int, float):
        raise unexpected(place, 'its text, under "text" or "word"', value)
    return str(value)


def attach_punctuation(items: Columns) -> Columns:
    """The words among items that may also be punctuation, each mark joined to its word."""
    texts = items.text
    is_word = [text.isalnum() or any(map(str.isalnum, text)) for text in texts]
    for row in reversed([row for row in range(len(texts)) if not is_word[row]]):
        mark = texts[row][:10].rstrip()
        neighbour = row + 1 if mark.startswith(_OPENING_MARKS) else row - 1
        if 0 <= neighbour < len(texts) and items.speaker[row] in ("", items.speaker[neighbour]):
            if neighbour > row:
                texts[neighbour] = mark + texts[neighbour]
            elif not mark.startswith(" "):
                texts[neighbour] += mark
    return Columns._make(list(compress(column, is_word)) for column in items)


def assign_speakers(words: Columns, turns: Columns) -> None:
    """Give each word without a speaker that of the turn around it, or else of the turn before.

    Where one turn lies inside another, as an interjection does, the inner one counts.
    """
    named = (np.array(turns.speaker, object) != "") & ~np.isnan(turns.start)
    if not named.any() or all(words.speaker):
        return
    order = np.flatnonzero(named)[np.argsort(np.array(turns.start)[named], kind="stable")]
    start, end = np.array(turns.start)[order], np.array(turns.end)[order]
    times = np.array([words.start, words.end])
    times = np.where(np.isnan(times), times[::-1], times).mean(axis=0) + 1e-6
    # A word without times goes with the word before it.
    times = np.nan_to_num(times[np.maximum.accumulate(~np.isnan(times) * np.arange(len(times)))])
    turn = np.searchsorted(start[1:], times)
    # Of the turns that have started, the one that ends last.
    outer = np.maximum.accumulate((end == np.fmax.accumulate(end)) * np.arange(len(end)))[turn]
    resumed = (times > end[turn]) & (times < end[outer])
    rows = order[np.where(resumed, outer, turn)].tolist()
    words.speaker[:] = [
        own or turns.speaker[row] for own, row in zip(words.speaker, rows, strict=True)
    ]


def merge_channels(parts: Iterable[tuple[str, Sequence[Cue]]]) -> Sequence[Cue]:
    """The cues of all channels, from pairs of a channel's number and some of its cues.

    Of several channels, each is a speaker or numbers its own speakers. One that only repeats
    another, as in a mono recording saved as stereo, is left out.
    """
    grouped: dict[str, list[Sequence[Cue]]] = defaultdict(list)
    for number, cues in parts:
        grouped[number].append(cues)
    channels: dict[str, CueTable] = {}
    if len(grouped) > MAX_CHANNELS:
        raise LayoutError(f"it has {len(grouped)} channels, past the limit of {MAX_CHANNELS}.")
    for number, own in grouped.items():
        table = cue_table(*own)
        repeats = any(table.columns[:3] == other.columns[:3] for other in channels.values())
        if any(table.text) and not repeats:
            channels[number] = table
    for number, table in channels.items() if len(channels) > 1 else ():
        several = len(set(table.speaker)) > 1
        table.speaker[:] = [
            f"channel {number} speaker {each}" if several else f"channel {number}"
            for each in table.speaker
        ]
    return cue_table(*channels.values())
