"""Google Cloud Speech-to-Text, versions 1 and 2, from its REST API or a client library."""

from collections import defaultdict
from collections.abc import Sequence
from math import isnan, nan
from typing import Any

from peakfinder.transcripts.cues import Cue, ParsedTranscript, TranscriptFile
from peakfinder.transcripts.formats.services.records import (
    Record,
    best_alternative,
    merge_channels,
    only_document,
    parse_json_time,
    record_at,
    records_at,
    speaker_name,
    stated_language,
    unexpected,
)

# Version 1 says "Time" and version 2 "Offset". Client libraries may write snake case.
_START_KEYS = ("startTime", "startOffset", "start_time", "start_offset")
_END_KEYS = ("endTime", "endOffset", "end_time", "end_offset")
_RESULT_END_KEYS = ("resultEndTime", "resultEndOffset", "result_end_time", "result_end_offset")
_SPEAKER_KEYS = ("speakerLabel", "speakerTag", "speaker_label", "speaker_tag")
_CHANNEL_KEYS = ("channelTag", "channel_tag")


def recognises(document: Record) -> bool:
    return any("alternatives" in each for each in _results(document))


def read(documents: list[Record], source: TranscriptFile) -> ParsedTranscript:
    """The best alternative of each result. Without word times, it lasts from the one before."""
    results = [result for each in documents for result in _results(each)]
    parts: list[tuple[str, Sequence[Cue]]] = []
    ends: dict[str, float] = defaultdict(float)  # of each channel's last result
    for result in results:
        best = best_alternative(result)
        channel = speaker_name(_first(result, _CHANNEL_KEYS))
        end = _seconds(_first(result, _RESULT_END_KEYS))
        if cues := _words(records_at(best, "words")):
            parts.append((channel, cues))
        elif isinstance(text := best.get("transcript"), str):
            parts.append((channel, [Cue(nan if isnan(end) else ends[channel], end, text)]))
        ends[channel] = end
    cues = merge_channels(_without_repeats(parts))
    return ParsedTranscript(cues, stated_language(*results))


def _results(document: Record) -> list[Record]:
    """A response's results. Version 2's batch response has them under the recording's address."""
    files = record_at(document, "results")
    paths = (("inlineResult", "transcript"), ("inline_result", "transcript"), ("transcript",))
    found = {
        address: transcript
        for address in files
        for path in paths
        if "results" in (transcript := record_at(files, address, *path))
    }
    document = only_document(list(found.values())) if found else document
    results = document.get("results")
    return [each for each in results if isinstance(each, dict)] if isinstance(results, list) else []


def _first(record: Record, keys: tuple[str, ...]) -> Any:
    """The first value that is set. Protocol buffers write 0 or "" for one that is not."""
    return next(filter(None, map(record.get, keys)), None)


def _seconds(duration: Any) -> float:
    """A Duration, written as "1.400s" or as its seconds and nanos."""
    if duration is None:
        return nan
    if isinstance(duration, dict):
        whole, nanos = (parse_json_time(duration.get(key) or 0) for key in ("seconds", "nanos"))
        time = None if whole is None or nanos is None else whole + nanos / 1e9
    else:
        time = parse_json_time(duration.removesuffix("s") if type(duration) is str else duration)
    if time is None:
        raise unexpected('"results"', 'a time such as "1.400s"', duration)
    return time


def _words(records: list[Record]) -> Sequence[Cue]:
    cues: list[Cue] = []
    for record in records:
        start, end = _seconds(_first(record, _START_KEYS)), _seconds(_first(record, _END_KEYS))
        if not isinstance(word := record.get("word", ""), str):
            raise unexpected('"words"', 'a text under "word"', word)
        # A start of zero is left out. A Japanese word has its reading after a bar.
        start = 0.0 if isnan(start) and not isnan(end) and not cues else start
        speaker = speaker_name(_first(record, _SPEAKER_KEYS))
        cues.append(Cue(start, end, word.partition("|")[0], speaker))
    return cues


def _without_repeats(parts: list[tuple[str, Sequence[Cue]]]) -> list[tuple[str, Sequence[Cue]]]:
    """With diarization, version 1's last result has all the words again, now with speakers."""
    if len(parts) < 2 or not any(cue.speaker for cue in parts[-1][1]):
        return parts
    *earlier, (_, last) = parts
    opening = earlier[0][1][0]
    # Without word times, only the text shows that the last result starts again from the top.
    if not opening.speaker and opening.text.strip().startswith(last[0].text):
        earlier = [(channel, cues) for channel, cues in earlier if channel != earlier[0][0]]
    timed = {cue[:3] for cue in last if not isnan(cue.start)}
    return [(channel, cues) for channel, cues in earlier if cues[0][:3] not in timed] + parts[-1:]
