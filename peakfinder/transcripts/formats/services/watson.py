"""IBM Watson Speech to Text: a response, an asynchronous job, or the messages of a stream."""

from peakfinder.transcripts.cues import ParsedTranscript, TranscriptFile, cues_of
from peakfinder.transcripts.formats.services.records import (
    Record,
    assign_speakers,
    best_alternative,
    columns_of,
    records_at,
    records_from_rows,
)

_HESITATION = "%HESITATION"  # stands for "uh" and the like


def recognises(document: Record) -> bool:
    match document.get("results"):
        case [{"final": _} | {"result_index": _} | {"alternatives": [{"timestamps": _}, *_]}, *_]:
            return True
    return "result_index" in document


def read(documents: list[Record], source: TranscriptFile) -> ParsedTranscript:
    """The best alternative of each final result, with the speaker of each word."""
    # A job's "results" are whole responses.
    responses = documents + [
        inner for each in documents for inner in records_at(each, "results") if "results" in inner
    ]
    records = [
        record
        for each in responses
        for result in records_at(each, "results")
        if result.get("final", True)
        for record in _words(best_alternative(result))
    ]
    words = columns_of(records, "timestamps")
    words.text[:] = [text.replace(_HESITATION, "") for text in words.text]
    # A stream may revise a word's label. Of turns with one start, the last counts.
    labels = [label for each in responses for label in records_at(each, "speaker_labels")]
    assign_speakers(words, columns_of(labels, "speaker_labels", needs_text=False))
    return ParsedTranscript(cues_of(*words))


def _words(best: Record) -> list[Record]:
    """A record for each word, or one for the whole text if word times were not asked for."""
    if rows := best.get("timestamps"):
        return records_from_rows(rows, ("word", "start", "end"), '"timestamps"')
    return [{"text": best["transcript"]}] if "transcript" in best else []
