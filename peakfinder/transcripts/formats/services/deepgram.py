"""Deepgram: the answer for a recording, or the messages of a live stream."""

from peakfinder.transcripts.cues import ParsedTranscript, TranscriptFile, cues_of
from peakfinder.transcripts.formats.services import segments
from peakfinder.transcripts.formats.services.records import (
    Record,
    best_alternative,
    columns_of,
    merge_channels,
    only_document,
    record_at,
    records_at,
    stated_language,
)


def recognises(document: Record) -> bool:
    is_live = "is_final" in document and "channel" in document
    return is_live or "channels" in record_at(document, "results")


def read(documents: list[Record], source: TranscriptFile) -> ParsedTranscript:
    """The best alternative of each channel."""
    if any("is_final" in each for each in documents):
        # A live result is sent again until it is final.
        finals = [record_at(each, "channel") for each in documents if each.get("is_final")]
        return segments.read(
            {"segments": list(filter(None, map(best_alternative, finals)))}, source
        )
    channels = records_at(record_at(only_document(documents), "results"), "channels")
    parts = []
    for number, best in enumerate(map(best_alternative, channels), 1):
        words = records_at(best, "words") or ([best] if "transcript" in best else [])
        parts.append((str(number), cues_of(*columns_of(words, "words"))))
    return ParsedTranscript(merge_channels(parts), stated_language(*channels[:1]))
