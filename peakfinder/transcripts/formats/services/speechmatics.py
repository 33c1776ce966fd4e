"""Speechmatics: json-v2 from a batch job or a live stream, and the older layout."""

from peakfinder.transcripts.cues import ParsedTranscript, TranscriptFile, cue_table, cues_of
from peakfinder.transcripts.formats.services.records import (
    Columns,
    Record,
    assign_speakers,
    attach_punctuation,
    best_alternative,
    columns_of,
    only_document,
    record_at,
    records_at,
    stated_language,
)

_UNKNOWN_SPEAKER = "UU"
_SPOKEN_TYPES = ("word", "punctuation", "entity")  # its docs say to ignore any other


def recognises(document: Record) -> bool:
    match document:
        case {"results": [{"type": str(), "alternatives": [{"content": _}, *_]}, *_]}:
            return True
        case {"words": [{"name": _, "time": _}, *_]} | {"message": "RecognitionStarted"}:
            return True
    return False


def read(documents: list[Record], source: TranscriptFile) -> ParsedTranscript:
    """The words with their punctuation, under their speaker or channel."""
    root = documents[0]
    if "words" in root:
        return _older_layout(only_document(documents))
    items = [
        item
        for each in documents
        if each.get("message", "AddTranscript") == "AddTranscript"  # no partial results
        for item in records_at(each, "results")
        if item.get("type") in _SPOKEN_TYPES
    ]
    for item in items:
        best = best_alternative(item)
        speaker = best.get("speaker")
        item["text"] = best.get("content", "")
        item["speaker"] = None if speaker == _UNKNOWN_SPEAKER else speaker
    events = columns_of(
        [
            each | {"type": "audio_event", "text": each.get("type")}
            for each in records_at(root, "audio_events")
        ],
        "audio_events",
    )
    cues = cue_table(cues_of(*attach_punctuation(columns_of(items, "results"))), cues_of(*events))
    return ParsedTranscript(cues, stated_language(*map(best_alternative, items[:1])))


def _older_layout(root: Record) -> ParsedTranscript:
    """Words and speakers' turns are two lists of a name, a time and a duration."""

    def columns(name: str, field: str) -> Columns:
        records = [
            {"start": each.get("time"), "duration": each.get("duration"), field: each.get("name")}
            for each in records_at(root, name)
        ]
        return columns_of(records, name, needs_text=field == "text")

    words = attach_punctuation(columns("words", "text"))
    assign_speakers(words, columns("speakers", "speaker"))
    words.speaker[:] = ["" if each == _UNKNOWN_SPEAKER else each for each in words.speaker]
    return ParsedTranscript(cues_of(*words), stated_language(record_at(root, "job")))
