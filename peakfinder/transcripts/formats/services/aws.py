"""Amazon Transcribe."""

from peakfinder.transcripts.cues import ParsedTranscript, TranscriptFile, cue_table, cues_of
from peakfinder.transcripts.formats.services.records import (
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


def recognises(document: Record) -> bool:
    return not record_at(document, "results").keys().isdisjoint(("items", "channel_labels"))


def read(documents: list[Record], source: TranscriptFile) -> ParsedTranscript:
    """The items of each channel, or of the whole recording with its speaker labels."""
    results = record_at(only_document(documents), "results")
    labels = records_at(record_at(results, "speaker_labels"), "segments")
    turns = columns_of(labels, "segments", needs_text=False)
    parts = []
    for channel in records_at(record_at(results, "channel_labels"), "channels") or [results]:
        items, label = records_at(channel, "items"), channel.get("channel_label")
        for item in items:
            item["text"] = best_alternative(item).get("content")
            item["channel"] = label
        words = attach_punctuation(columns_of(items, "items"))
        assign_speakers(words, turns)
        parts.append(cues_of(*words))
    return ParsedTranscript(cue_table(*parts), stated_language(results))
