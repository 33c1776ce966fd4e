"""A peak in words, for the formats that hold one piece of text per stretch of time."""

import re

from peakfinder.core import Peak

# C0 and C1 controls but tab and line feed, the bidirectional overrides, and the
# code points that XML or UTF-8 cannot hold.
_UNPRINTABLE = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)


def printable(text: str) -> str:
    """The text with line feeds as its only line breaks, and no control characters."""
    return _UNPRINTABLE.sub("", "\n".join(text.splitlines()))


def one_line(text: str) -> str:
    """The printable text with a single space for each run of white space."""
    return " ".join(printable(text).split())


def title(peak: Peak) -> str:
    """Such as "Peak 1 (Ana)"."""
    return f"Peak {peak.rank}" + (f" ({one_line(peak.speaker)})" if peak.speaker else "")


def reasons_text(peak: Peak) -> str:
    """The reasons, with semicolons between them."""
    return "; ".join(peak.reasons)
