"""The JSON of recognisers, aligners and podcast hosts.

A service with a layout of its own has a module here, with `recognises(document)` and
`read(documents, source)`. There are several documents where a stream was saved message by message.
All other JSON is a list of segments or words, which `segments` reads.
"""

import re
from typing import Any

from peakfinder.io.text import parse_json
from peakfinder.transcripts.cues import ParsedTranscript, TranscriptFile
from peakfinder.transcripts.formats.services import (
    aws,
    azure,
    deepgram,
    google,
    mfa,
    rev,
    segments,
    speechmatics,
    watson,
    whisper_cpp,
)
from peakfinder.transcripts.formats.services.records import LayoutError, records_at

# Google's layout is Watson's without its distinctive keys, so it comes later.
_SERVICES = (mfa, aws, deepgram, rev, whisper_cpp, azure, speechmatics, watson, google)
_ENVELOPES = ("result", "data", "response")  # keys under which clients save a service's answer
_OPENING_MESSAGES = 20  # a stream's first result is among these


def read(source: TranscriptFile) -> ParsedTranscript:
    """Each word once, from the finest list that the file has."""
    if re.match(r"\s*\{.*\}[ \t]*\n\s*\{", source.text):  # JSON Lines
        lines = enumerate(source.text.split("\n"), 1)
        root = [parse_json(line, source.path, number) for number, line in lines if line.strip()]
    else:
        root = parse_json(source.text, source.path)
    try:
        return _read_value(root, source)
    except LayoutError as error:
        raise source.error(None, str(error)) from None


def _read_value(root: Any, source: TranscriptFile) -> ParsedTranscript:
    if isinstance(root, dict):
        inner = (root.get(name) for name in _ENVELOPES)
        root = next((each for each in inner if _is_transcript(each)), root)
        documents = [root]
    else:
        root = {"segments": root if isinstance(root, list) else [root]}
        documents = records_at(root, "segments")
    for service in _SERVICES:
        if any(map(service.recognises, documents[:_OPENING_MESSAGES])):
            return service.read(documents, source)
    return segments.read(root["results"] if _is_transcript(root.get("results")) else root, source)


def _is_transcript(value: Any) -> bool:
    return isinstance(value, dict) and not value.keys().isdisjoint(("results", *segments.SEGMENTS))
