"""whisper.cpp, with or without its tokens."""

import codecs
import re
from collections.abc import Sequence
from contextlib import suppress
from itertools import chain, repeat

from peakfinder.transcripts.cues import (
    Cue,
    ParsedTranscript,
    TranscriptFile,
    cues_of,
)
from peakfinder.transcripts.formats.services.records import (
    Columns,
    Record,
    columns_of,
    only_document,
    record_at,
    records_at,
    stated_language,
)
from peakfinder.transcripts.formats.services.segments import words_in_segments
from peakfinder.transcripts.tokens import glued


def recognises(document: Record) -> bool:
    return isinstance(document.get("transcription"), list)


def read(documents: list[Record], source: TranscriptFile) -> ParsedTranscript:
    """Words from the tokens where those have times, or else the segments."""
    root = only_document(documents)
    translated = record_at(root, "params").get("translate")
    language = "en" if translated else stated_language(root, record_at(root, "result"))
    records = records_at(root, "transcription")
    # Special tokens look like [_BEG_].
    nested = [
        [
            token
            for token in records_at(each, "tokens")
            if str(token.get("text"))[:2] not in ("", "[_")
        ]
        for each in records
    ]
    tokens = _columns(list(chain.from_iterable(nested)), "tokens")
    segments = _columns(records, "transcription")
    cues: Sequence[Cue]
    if any(end > 0 for end in tokens.end):
        cues = glued(words_in_segments(segments, tokens, list(map(len, nested))))
    elif any(" " in text.strip() for text in segments.text):
        cues = cues_of(*segments)
    else:  # with --max-len 1, each segment is a token
        pieces = cues_of(*segments, repeat(0), repeat(True)).where(segments.text)
        cues = cues_of(*glued(pieces).columns[:4])
    return ParsedTranscript(cues, language)


def _columns(records: list[Record], name: str) -> Columns:
    for record in records:
        if isinstance(offsets := record.get("offsets"), dict):
            record["start"], record["end"] = offsets.get("from"), offsets.get("to")
        if record.get("speaker") == "?":
            del record["speaker"]
    return columns_of(records, name, per_second=1000)


def join_split_characters(data: bytes) -> bytes:
    """The file with each UTF-8 character in one token. Older releases split some over two."""
    segments, tokens = (codecs.getincrementaldecoder("utf-8")() for _ in range(2))

    def whole_characters(match: re.Match[bytes]) -> bytes:
        decoder = segments if match[3] else tokens
        return match[1] + decoder.decode(match[2]).encode()

    try:
        data.decode()
    except UnicodeDecodeError:
        with suppress(UnicodeDecodeError):  # then the file has another encoding
            text = rb'("text": ?")((?:[^"\\]++|\\.)*+)(?=(",\s*"tokens")?)'
            return re.sub(text, whole_characters, data)
    return data
