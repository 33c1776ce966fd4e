"""Rev AI, and Rev's transcribers, whose files list the speakers' names at the top."""

from peakfinder.transcripts.cues import ParsedTranscript, TranscriptFile, cues_of
from peakfinder.transcripts.formats.services.records import (
    SPEAKER_KEYS,
    Record,
    attach_punctuation,
    columns_of,
    only_document,
    records_at,
    speaker_name,
    stated_language,
)
from peakfinder.transcripts.formats.services.segments import listed_names


def recognises(document: Record) -> bool:
    return "monologues" in document


def read(documents: list[Record], source: TranscriptFile) -> ParsedTranscript:
    """The elements of each monologue, under its speaker."""
    root = only_document(documents)
    elements = []
    for monologue in records_at(root, "monologues"):
        labels = map(speaker_name, map(monologue.get, ("speaker_info", *SPEAKER_KEYS)))
        label = next(filter(None, labels), "")
        for element in records_at(monologue, "elements"):
            if element.get("value") != " ":
                element["speaker"] = label
                elements.append(element)
    cues = cues_of(*attach_punctuation(columns_of(elements, "elements")))
    return ParsedTranscript(listed_names(cues, root), stated_language(root))
