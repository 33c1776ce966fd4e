"""Scripts without spaces between words are cut into pieces of about a syllable.

Finding their real words would take a dictionary for each language. Pieces are enough to spread a
turn over its time, and `core.words.joined` puts them together again.
"""

import re
from collections.abc import Iterable

from peakfinder.core.words import UNSPACED, WIDE_PUNCTUATION

WORDS_PER_PIECE = 0.5  # a piece takes about half as long to say as an English word
LONGEST_WORD = 5  # pieces; a longer token is a phrase
_PHRASE_SHARE = 0.25  # of a file's pieces; from here on it is not written word by word

# Thai, Lao, Burmese and Khmer. They have no punctuation, and put a space between sentences.
_SOUTHEAST_ASIAN = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff"
# Vowel signs, tone marks and small kana belong to the letter before them.
_DEPENDENT = (
    "\u0e2f-\u0e3a\u0e45-\u0e4e\u0eaf-\u0ebd\u0ec6-\u0ecd\u102b-\u103e\u104a\u104b\u17b4-\u17d7"
    "ぁぃぅぇぉっゃゅょゎァィゥェォッャュョヮー・々\u3099-\u309e\uff67-\uff70\uff9e\uff9f"
)
_LEADING = "\u0e40-\u0e44\u0ec0-\u0ec4\u1039\u17d2"  # these belong to the letter after them
_OPENING = "〈《「『【〔〖（｢"
_CUT = re.compile(
    rf"(?<=[{UNSPACED}])(?<![{_LEADING}])(?=[{UNSPACED}])(?![{_DEPENDENT}])"
    rf"|(?<=[{WIDE_PUNCTUATION}])(?<![{_OPENING}])(?=[^\W_]|[{_OPENING}“])"
    rf"|(?<=[{UNSPACED}][,.?!])(?=[{UNSPACED}])|(?<=[{UNSPACED}])(?=[{_OPENING}])"
)


def pieces_of(token: str) -> list[str]:
    """A token's pieces. Latin letters and digits stay with the characters beside them."""
    pieces = [""]
    for piece in _CUT.split(token):
        if any(map(str.isalnum, piece)) and any(map(str.isalnum, pieces[-1])):
            pieces.append(piece)
        else:
            pieces[-1] += piece
    return pieces


def size_in_words(text: str) -> float:
    """About as many English words as take as long to say as `text`."""
    if text.isascii():
        return len(text.split())
    return len(text.split()) + WORDS_PER_PIECE * len(_CUT.findall(text))


def phrase_pieces(tokens: Iterable[str]) -> dict[str, list[str]]:
    """The pieces of each token that has several; none if the tokens are words already.

    The last piece of a Thai phrase keeps the space after it, so that quotes have it too.
    """
    has_script = re.compile(f"[{UNSPACED}]").search
    cut = {token: pieces_of(token) for token in tokens if has_script(token)}
    sizes = [len(pieces) for pieces in cut.values()]
    if sum(size for size in sizes if size > LONGEST_WORD) <= _PHRASE_SHARE * sum(sizes):
        return {}
    for pieces in cut.values():
        pieces[-1] += " " * bool(re.match(f"[{_SOUTHEAST_ASIAN}]", pieces[-1][-1]))
    return cut


def in_pieces(text: str, pieces: dict[str, list[str]]) -> list[str]:
    """A text's tokens, each as its `pieces`. A space between two phrases stays with the first."""
    tokens: list[str] = []
    for token, space in re.findall(rf"(\S+)((?<=[{UNSPACED}])[ \u3000](?=[{UNSPACED}]))?", text):
        tokens += pieces.get(token, [token])
        if space:
            tokens[-1] = tokens[-1].rstrip() + " "
    return tokens
