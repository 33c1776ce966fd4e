"""Every transcript format becomes Words here, or Untimed where the text has no times.

A reader is a module in formats/ with `read(source)`. It only finds the pieces of text, their times
and their speakers; what counts as a word, and where each word lies, is decided once for all.
"""

import gc
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

from peakfinder.core import Seconds, Words
from peakfinder.errors import InputError, mistake
from peakfinder.io.files import PathLike
from peakfinder.io.notes import Notes
from peakfinder.io.text import decode, read_bytes
from peakfinder.transcripts.cues import ParsedTranscript, TranscriptFile, Untimed
from peakfinder.transcripts.timing import place_words
from peakfinder.transcripts.tokens import ENTITY, unescaped

__all__ = ["TRANSCRIPT_SUFFIXES", "Untimed", "read_transcript"]


class Format(NamedTuple):
    reader: str  # a module of this package, imported when it is needed
    suffixes: str
    signature: str = ""  # a pattern that the start of such a file holds, whatever its name


# The first signature that fits chooses the reader. For files that fit none, see `_cues`.
FORMATS = (
    Format("services", ".json .jsonl", r'\A\s*(?:\{\s*["}]|\[\s*(?:[{\]]|\[\s*[\[\d"]))'),
    Format("praat", ".textgrid", r'\A\s*(?:File type *= *"ooTextFile|"Praat chronological)'),
    Format("elan", ".eaf", r"(?s)\A\s*(?:<[?!].*)?<ANNOTATION_DOCUMENT"),
    Format("talkbank", ".cha", r"(?m)^@(?:UTF8|Begin *$|Participants:)"),
    Format(
        "captions",
        ".srt .vtt .sbv",
        r"(?m)\A\s*WEBVTT|^\d+:\d\d:\d\d\.\d+,\d+:\d\d:\d\d\.\d+ *$"
        r"|^[ \t]*+\d++:[\d:.,]++ *--> *[\d:.,]++(?: +\w+:\S+)*+[ \t]*$",
    ),
    Format("nist", ".ctm .stm"),
    Format("tabular", ".csv .tsv .tab"),
    Format(
        "plain_text",
        ".txt .text .md .lab .aud .lrc .docx",
        r"\A\s*(?:\[\d+:[\d:.]+\] \w|[^\n\t,;]{1,60}  \d+:[\d:]+ *\n)",
    ),
)
TRANSCRIPT_SUFFIXES = frozenset(suffix for each in FORMATS for suffix in each.suffixes.split())

_SIGNATURE_CHARS = 20_000
_OTHER_DOCUMENTS = {  # which would otherwise pass for plain text
    b"%PDF-": "a PDF",
    b"{\\rtf": "rich text (RTF)",
    b"\xd0\xcf\x11\xe0": "an old or encrypted Office file",
    b"[Script Info]": "ASS subtitles",
}


def read_transcript(
    path: PathLike,
    *,
    tier: str | None = None,
    offset: Seconds | None = None,
    duration: Seconds | None = None,
    media: Sequence[Path] = (),
    notes: Notes | None = None,
) -> Words | Untimed:
    """The words of a transcript in any format that we know, told by its content.

    `tier` names tiers of a TextGrid, an ELAN file or a table, separated by commas. `offset` is
    added to every time. `duration` is the audio's: it closes a last turn that has no end, and
    shows whether captions that start at 01:00:00 count from there.
    """
    notes = notes or Notes()
    with _without_collection():
        cues = _any_cues(TranscriptFile(path, "", tier, media, notes))
        if tier is not None and not cues.tiered:
            notes.add(f"{path} has no tiers, so --tier changes nothing.")
        return place_words(cues, path, offset=offset, duration=duration, notes=notes)


@contextmanager
def _without_collection() -> Iterator[None]:
    """Reading makes many objects and no cycles; looking for cycles would take a third of it."""
    collecting = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if collecting:
            gc.enable()


def _any_cues(source: TranscriptFile) -> ParsedTranscript:
    path = source.path
    data = read_bytes(path)
    if data.startswith(b"PK\x03\x04"):
        from peakfinder.transcripts.formats.docx import document_text

        return _cues(source, document_text(data, path))
    if data.startswith(b"ooBinaryFile"):
        from peakfinder.transcripts.formats.praat import read_binary

        return read_binary(data, source)
    for start, kind in _OTHER_DOCUMENTS.items():
        if data.startswith(start, 3 * data.startswith(b"\xef\xbb\xbf")):
            raise mistake(path, None, f"this is {kind}. Save it as SRT, .docx or plain text.")
    return _cues(source, decode(data, path, notes=source.notes))


def _cues(source: TranscriptFile, text: str) -> ParsedTranscript:
    # Text copied from a terminal or a web page brings colours and no-break spaces along.
    source = replace(source, text=re.sub(r"\x1b\[[\d;]{0,12}m", "", text).replace("\xa0", " "))

    def read(reader: str) -> ParsedTranscript:
        found = import_module(f"{__name__}.formats.{reader}").read(source)
        # Captions and XML have their entities resolved already.
        if reader not in ("captions", "elan") and re.search(ENTITY, text):
            return replace(found, cues=unescaped(found.cues))
        return found

    top = source.text[:_SIGNATURE_CHARS]
    for each in FORMATS:
        if each.signature and re.search(each.signature, top):
            return read(each.reader)
    suffix = Path(source.path).suffix.lower()
    named = next((each.reader for each in FORMATS if suffix in each.suffixes.split()), "plain_text")
    for reader in ("nist", "tabular"):
        if import_module(f"{__name__}.formats.{reader}").recognises(source):
            return read(reader)
    if named != "plain_text":
        with suppress(InputError):
            if (cues := read("plain_text")).timed:
                return cues
    # Anything passes for untimed text, so the reader that the name promises says what is wrong.
    return read(named)
