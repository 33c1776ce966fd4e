"""Azure AI Speech: batch and fast transcription, and the results of its SDK."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import chain

from peakfinder.transcripts.cues import Cue, ParsedTranscript, TranscriptFile
from peakfinder.transcripts.formats.services.records import (
    Columns,
    Record,
    best_alternative,
    columns_of,
    merge_channels,
    only_document,
    records_at,
    speaker_name,
    stated_language,
)
from peakfinder.transcripts.formats.services.segments import copy_punctuation, words_in_segments

_TICKS_PER_SECOND = 10_000_000
# Batch transcription gives each time both in ticks and as an ISO 8601 duration; the SDK in ticks.
_UNITS = {"InTicks": _TICKS_PER_SECOND, "Milliseconds": 1000, "": 1}
_TEXT_KEYS = ("display", "Display", "displayText", "DisplayText", "text", "word", "Word")


def recognises(document: Record) -> bool:
    keys = ("recognizedPhrases", "combinedPhrases", "RecognitionStatus", "NBest")
    is_fast = "phrases" in document and "durationMilliseconds" in document
    return is_fast or not document.keys().isdisjoint(keys)


def read(documents: list[Record], source: TranscriptFile) -> ParsedTranscript:
    """The best hypothesis for each phrase, by the word where it has word times."""
    root = documents[0]
    if name := next((each for each in ("recognizedPhrases", "phrases") if each in root), None):
        documents = records_at(only_document(documents), name)
    channels: dict[str, list[Record]] = defaultdict(list)
    for phrase in documents:
        channels[speaker_name(phrase.get("channel", phrase.get("Channel")))].append(phrase)
    cues = merge_channels((number, _phrases(phrases)) for number, phrases in channels.items())
    return ParsedTranscript(cues, stated_language(*documents[:1]))


def _phrases(phrases: list[Record]) -> Sequence[Cue]:
    best = [
        each | (best_alternative(each, "nBest") or best_alternative(each, "NBest"))
        for each in phrases
    ]
    nested = [
        records_at(each, "displayWords") or records_at(each, "words") or records_at(each, "Words")
        for each in best
    ]
    segments = _columns(best, "phrases")
    labels = (speaker_name(each.get("speaker", each.get("SpeakerId"))) for each in best)
    segments.speaker[:] = ["" if label == "Unknown" else label for label in labels]
    words = _columns(list(chain.from_iterable(nested)), "words")
    cues = words_in_segments(segments, words, list(map(len, nested)))
    return copy_punctuation(cues, " ".join(segments.text))


def _columns(records: list[Record], name: str) -> Columns:
    keys: set[str] = set().union(*records)
    unit = next(each for each in _UNITS if not each or f"offset{each}" in keys)
    offset, duration, per_second = f"offset{unit}", f"duration{unit}", _UNITS[unit]
    if "Offset" in keys:
        offset, duration, per_second = "Offset", "Duration", _TICKS_PER_SECOND
    text_keys = [key for key in _TEXT_KEYS if key in keys]
    fields = [
        {
            "start": each.get(offset),
            "duration": each.get(duration),
            "text": next(filter(None, map(each.get, text_keys)), ""),
        }
        for each in records
    ]
    return columns_of(fields, name, per_second=per_second)
