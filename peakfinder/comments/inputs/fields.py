"""Values that tables and JSON spell alike."""

import re

from peakfinder.core import Seconds

_MICROSECONDS = re.compile(r"\d{16}(\.\d+)?")


def is_true(value: object) -> bool:
    """Whether a flag is set."""
    return str(value).lower() in ("true", "yes", "1", "1.0")


def microsecond_stamp(value: object) -> Seconds | None:
    """chat-downloader's `timestamp`, in microseconds since 1970, as seconds.

    Any other value gives None: yt-dlp has the same key, in seconds, on comments that are no chat.
    """
    return float(str(value)) / 1e6 if _MICROSECONDS.fullmatch(str(value)) else None
