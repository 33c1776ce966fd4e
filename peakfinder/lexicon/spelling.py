"""A word's plain spelling, under which it is looked up however it was typed."""

import re
import unicodedata

_TYPOGRAPHY = str.maketrans(
    dict.fromkeys("’‘‛ʼ´`′", "'")
    | dict.fromkeys("‐‑", "-")
    | dict.fromkeys("\N{SOFT HYPHEN}\N{ZERO WIDTH SPACE}\N{WORD JOINER}\ufeff")
)
_BREAK = re.compile(r"[\s,;:!?/–—]+|--+|\.\.+")


def plain(word: str) -> str:
    """Lower case and composed, with straight apostrophes and no attached punctuation."""
    if word.isascii() and word.isalpha():
        return word.lower()
    word = unicodedata.normalize("NFKC", word.translate(_TYPOGRAPHY)).casefold()
    marks = "".join(each for each in word if unicodedata.category(each)[0] not in "LMN")
    return word.strip(marks) or word


def pieces(word: str) -> list[str]:
    """The plain words that were typed without a space between them, as in "well—I"."""
    return [word] if word.isalpha() else [plain(each) for each in _BREAK.split(word) if each]
