"""Every transcript format becomes Words here, or Untimed where the text has no times.

A reader is a module in formats/ with `read(source)`. It only finds the pieces of text, their times
and their speakers; what counts as a word, and where each word lies, is decided once for all.
"""

import re
from codecs import BOM_UTF8
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from types import ModuleType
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
    reader: str  # a module of formats/, imported when it is needed
    suffixes: str
    signature: str = ""  # a pattern that the start of such a file holds, whatever its name


# In the order in which their signatures are tried.
FORMATS = (
    Format("services", ".json .jsonl", r'\A\s*(?:\{\s*["}]|\[\s*(?:[{\]]|\[\s*[\[\d"]))'),
    Format("praat", ".textgrid", r'\A\s*(?:File type *= *"ooTextFile|"Praat chronological)'),
    Format("elan", ".eaf", r"(?s)\A\s*(?:<[?!].*)?<ANNOTATION_DOCUMENT"),
    Format("noscribe", ".html .htm", r"""(?is)\A\s*<.*?<a\s[^<>]*?["'=#]ts_\d+_\d"""),
    Format("talkbank", ".cha", r"(?m)^@(?:UTF8|Begin *$|Participants:)"),
    Format(
        "captions",
        ".srt .vtt .sbv",
        r"(?m)\A\s*WEBVTT|^\d+:\d\d:\d\d\.\d+,\d+:\d\d:\d\d\.\d+ *$"
        r"|^[ \t]*+\d[\d:.,]*+[ \t]*-->[ \t]*[\d:.,]++(?: +\w+:\S+)*+[ \t]*$",
    ),
    Format("nist", ".ctm .stm"),
    Format("tabular", ".csv .tsv .tab .xlsx .xls .ods"),
    Format(
        "plain_text",
        ".txt .text .md .lab .aud .lrc .docx",
        r"\A\s*(?:\[\d+:[\d:.]+\] \w|[^\n\t,;]{1,60}  \d+:[\d:]+ *\n)",
    ),
)
TRANSCRIPT_SUFFIXES = frozenset(suffix for each in FORMATS for suffix in each.suffixes.split())

_SIGNATURE_CHARS = 20_000
_MARKUP_READERS = ("captions", "elan", "noscribe")  # these resolve entities themselves
_OLD_OFFICE = b"\xd0\xcf\x11\xe0"
_OTHER_DOCUMENTS = {  # which would otherwise pass for plain text
    b"%PDF-": "a PDF",
    b"{\\rtf": "rich text (RTF)",
    _OLD_OFFICE: "an old or encrypted Office file",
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
    shows whether captions that start at 01:00:00 count from there. `media` has the recording's
    paths, which choose the time origin where an ELAN file links several.
    """
    notes = Notes() if notes is None else notes
    cues = _parse_file(TranscriptFile(path, "", tier, media, notes))
    if tier is not None and not cues.tiered:
        notes.add(f"{path} has no tiers, so --tier changes nothing.")
    return place_words(cues, path, offset=offset, duration=duration, notes=notes)


def signature_reader(text: str) -> str | None:
    """The reader of the first format whose signature the text has."""
    top = text[:_SIGNATURE_CHARS]
    signed = (each for each in FORMATS if each.signature)
    return next((each.reader for each in signed if re.search(each.signature, top)), None)


def _parse_file(source: TranscriptFile) -> ParsedTranscript:
    """Read the binary formats, and turn the others into text."""
    path = source.path
    data = read_bytes(path)
    if data.startswith((b"PK\x03\x04", _OLD_OFFICE)):
        from peakfinder.io.tables.workbooks import is_workbook

        if is_workbook(data):
            return _parse_workbook(data, source)
    if data.startswith(b"PK\x03\x04"):
        return _parse_text(source, _reader("docx").document_text(data, path))
    if data.startswith(b"ooBinaryFile"):
        return _reader("praat").read_binary(data, source)
    for start, kind in _OTHER_DOCUMENTS.items():
        if data.startswith((start, BOM_UTF8 + start)):
            raise mistake(path, None, f"this is {kind}. Save it as SRT, .docx or plain text.")
    if b'"transcription": [' in data[:_SIGNATURE_CHARS]:
        data = _reader("services.whisper_cpp").join_split_characters(data)
    return _parse_text(source, decode(data, path, notes=source.notes))


def _parse_workbook(data: bytes, source: TranscriptFile) -> ParsedTranscript:
    from peakfinder.io.tables.workbooks import workbook_text

    def is_table(text: str) -> bool:
        return _reader("tabular").recognises(replace(source, text=text))

    text = workbook_text(data, source.path, is_table, source.notes)
    return _reader("tabular").read(replace(source, text=text))


def _reader(name: str) -> ModuleType:
    return import_module(f"{__name__}.formats.{name}")


def _parse_text(source: TranscriptFile, text: str) -> ParsedTranscript:
    """Choose a reader by a signature, else by trying those that have none, else by the suffix."""
    # Text copied from a terminal or a web page brings colours and no-break spaces along.
    source = replace(source, text=re.sub(r"\x1b\[[\d;]{0,12}m", "", text).replace("\xa0", " "))

    def read(name: str) -> ParsedTranscript:
        found = _reader(name).read(source)
        if name not in _MARKUP_READERS and re.search(ENTITY, text):
            return replace(found, cues=unescaped(found.cues))
        return found

    if reader := signature_reader(source.text):
        return read(reader)
    suffix = Path(source.path).suffix.lower()
    named = next((each.reader for each in FORMATS if suffix in each.suffixes.split()), "plain_text")
    for name in ("nist", "tabular"):
        if _reader(name).recognises(source):
            return read(name)
    if named != "plain_text":
        with suppress(InputError):
            if (cues := read("plain_text")).timed:
                return cues
    # Any text passes for untimed text, so let the reader for the suffix say what is wrong.
    return read(named)
