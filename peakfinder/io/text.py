"""Files as text or JSON, however they were saved."""

import json
import unicodedata
from typing import Any

from peakfinder.core.limits import MAX_TEXT_BYTES
from peakfinder.errors import mistake
from peakfinder.io.files import PathLike, existing_file
from peakfinder.io.notes import Notes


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
    """Unicode or Windows-1252 bytes as text, with composed accents and "\\n" for line ends."""
    from charset_normalizer import from_bytes

    # With a sample of one character, the first encoding that fits all the bytes wins. Judged by
    # how they look, short files and emoji come out in the wrong alphabet.
    match = from_bytes(
        data,
        cp_isolation=["utf_8", "utf_16", "utf_32", "cp1252"],
        steps=1,
        chunk_size=1,
        threshold=10,
        preemptive_behaviour=False,
    ).best()
    if match is None:
        problem = "is not text in UTF-8, UTF-16 or Windows-1252. Save it as UTF-8 text or CSV."
        raise mistake(path, None, problem)
    return normalised(str(match))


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
