"""The Montreal Forced Aligner, whose JSON holds the tiers of a TextGrid."""

from collections.abc import Sequence
from functools import partial

from peakfinder.errors import quoted
from peakfinder.transcripts.cues import (
    Cue,
    ParsedTranscript,
    TranscriptFile,
    cues_of,
)
from peakfinder.transcripts.formats.services.records import (
    Record,
    columns_of,
    only_document,
    record_at,
    records_from_rows,
)


def recognises(document: Record) -> bool:
    return isinstance(document.get("tiers"), dict)


def read(documents: list[Record], source: TranscriptFile) -> ParsedTranscript:
    """The interval tiers that hold speech."""
    from peakfinder.transcripts.formats.tiers import Tier, speech_cues

    listed = only_document(documents)["tiers"]
    tiers = [
        Tier(name, partial(_intervals, record_at(listed, name), name))
        for name in listed
        if record_at(listed, name).get("type") not in ("point", "TextTier")
    ]
    return ParsedTranscript(speech_cues(tiers, source), tiered=True)


def _intervals(tier: Record, name: str) -> Sequence[Cue]:
    records = records_from_rows(
        tier.get("entries"), ("start", "end", "text"), f"tier {quoted(name)}"
    )
    return cues_of(*columns_of(records, "entries"))
