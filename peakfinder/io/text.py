"""Files as text or JSON, however they were saved."""

import json
import re
import unicodedata
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from contextlib import suppress
from typing import Any

from peakfinder.core.limits import MAX_TEXT_BYTES
from peakfinder.errors import mistake
from peakfinder.io.files import PathLike, existing_file
from peakfinder.io.notes import Notes

# What Windows, macOS and subtitle editors save. With its rarer encodings too, chardet misreads more
# Western files (benchmarks/code_pages.py).
_LATIN = ("cp1250", "cp1252", "cp1254", "cp1257", "mac-roman", "iso8859-2")
_ENCODINGS = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be"),
    *_LATIN,
    *("cp1251", "cp1253", "cp1255", "cp1256", "cp874", "koi8-r"),
    *("gb18030", "big5hkscs", "cp932", "euc-jp", "cp949"),
)
# A word in another script is a run of such bytes, in Shift JIS and Big5 with ASCII between them. A
# lone "à" is a Russian word too, but no Russian text has only words of one letter.
_OTHER_SCRIPT = (
    rb"(?<![A-Za-z\x80-\xff])(?![\x85\xa0])[\x80-\xff]{2}(?![A-Za-z])"
    rb"|[\x80-\xff]{4}|(?<![A-Za-z])(?:[\x80-\xff][\x40-\xff]){2,}(?![A-Za-z])"
)
# Added to chardet's confidence in Windows-1252, for files with too few letters outside ASCII to
# tell. Chosen on the benchmark's first half.
_WESTERN_PRIOR = 0.01


def read_bytes(path: PathLike) -> bytes:
    """The content of a file that is within the limit for text."""
    try:
        file = existing_file(path)
        if file.stat().st_size > MAX_TEXT_BYTES:
            limit = MAX_TEXT_BYTES >> 20
            raise mistake(path, None, f"is larger than the limit for text, {limit} MB. Split it.")
        return file.read_bytes()
    except OSError as error:
        raise mistake(path, None, f"cannot be read ({error.strerror or error}).") from error


def decode(data: bytes, path: PathLike, *, notes: Notes | None = None) -> str:
    """Bytes in any usual encoding as normalised text. A note names one that is not Unicode."""
    notes = Notes() if notes is None else notes
    # No detector takes a file with one bad byte for UTF-8, so valid characters must only be in the
    # majority. UTF-16 may be valid UTF-8 too, but has null bytes.
    text = data.decode("utf-8-sig", "surrogateescape")
    stray = 0 if text.isascii() else len(data) - len(data.decode("utf-8", "ignore").encode())
    if "\0" in text.rstrip("\0") or (stray and 2 * stray > _count_non_ascii(text)):
        encoding = _detect_encoding(data, path)
        if not encoding.lower().startswith(("utf", "ascii")):
            notes.add(
                f"{path}: its encoding is not Unicode, and was read as {encoding}. If letters "
                "look wrong, save it as UTF-8."
            )
        return normalised(data.decode(encoding, "replace"))
    if stray:
        notes.add(f"{path}: {stray} byte(s) are not UTF-8, and were read as Windows-1252.")
        text = re.sub(
            "[\udc80-\udcff]+",
            lambda match: match[0].encode("utf-8", "surrogateescape").decode("cp1252", "ignore"),
            text,
        )
    return normalised(text)


def _count_non_ascii(text: str) -> int:
    return len(text) - len(text.encode("ascii", "ignore"))


def _detect_encoding(data: bytes, path: PathLike) -> str:
    import chardet

    # Times and repeated keys would outweigh the speech, so chardet gets each of the file's words
    # once. UTF-16 cannot be split byte by byte.
    is_wide = b"\0" in data or data.startswith((BOM_UTF16_LE, BOM_UTF16_BE))
    words = data if is_wide else b" ".join(dict.fromkeys(re.split(rb"[\x01-\x3f]+", data)))
    possible = _ENCODINGS if is_wide or re.search(_OTHER_SCRIPT, words) else _LATIN
    found = max(
        chardet.detect_all(
            words, ignore_threshold=True, max_bytes=len(words), include_encodings=possible
        ),
        key=lambda each: each["confidence"] + _WESTERN_PRIOR * (each["encoding"] == "Windows-1252"),
    )
    if found["encoding"] is None:
        raise mistake(path, None, "is not text in any usual encoding. Save it as UTF-8 or CSV.")
    return found["encoding"]


def normalised(text: str) -> str:
    """Text with composed accents and "\\n" for line ends, and without null characters."""
    text = text.replace("\0", "")
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    return unicodedata.normalize("NFC", text)


def read_text(path: PathLike, *, notes: Notes | None = None) -> str:
    """A text file's content, with composed accents and "\\n" for line ends."""
    return decode(read_bytes(path), path, notes=notes)


def parse_json(text: str, path: PathLike, first_line: int = 1) -> Any:
    """The value of JSON text that starts on `first_line` of a file."""
    import orjson

    # orjson is faster, but refuses the NaN and the raw line breaks that programs write.
    with suppress(orjson.JSONDecodeError):
        return orjson.loads(text)
    try:
        return json.loads(text, strict=False)
    except json.JSONDecodeError as error:
        problem = f"the JSON is broken at column {error.colno} ({error.msg}). Export it again."
        raise mistake(path, first_line + error.lineno - 1, problem) from None
    except RecursionError:
        problem = "the JSON is nested hundreds of levels deep, far beyond any real file."
        raise mistake(path, None, problem) from None
    except ValueError:
        raise mistake(path, None, "the JSON holds a number with thousands of digits.") from None


def read_json(path: PathLike, *, notes: Notes | None = None) -> Any:
    """The value in a JSON file."""
    return parse_json(read_text(path, notes=notes), path)
