"""A comment as words for the GRUs, and as plain text for a pretrained encoder."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np

PAD, UNKNOWN, START, END = range(4)  # a vocabulary's words are numbered after these
RESERVED = 4
MAX_TOKENS = 64  # fifty words, the paper's limit, and their punctuation

_MAX_CHARACTERS = 2000  # read of a comment; set by hand
_MAX_SPELLED = 4  # distinct emoji of a comment that are replaced by their names; set by hand
_TOKEN = re.compile(r"\w+(?=n't\b)|n't\b|'(?:s|m|d|re|ve|ll)\b|\w+|\S")  # clitics as in GloVe
_REPEATED_LETTER = re.compile(r"(\D)\1{2,}")
_CAPITALS = re.compile(r"[A-Z]{2,}")
_EMOJI = re.compile("[\u2190-\u2bff\U0001f000-\U0001faff]")
_INVISIBLE = re.compile("[\ufe0f\u200d\ud800-\udfff\U0001f3fb-\U0001f3ff]")  # joiners, skin tones


def _plain(text: str) -> str:
    """NFKC turns decorative alphabets into letters."""
    text = unicodedata.normalize("NFKC", text.strip()[:_MAX_CHARACTERS])
    return _INVISIBLE.sub("", text).replace("’", "'")


def tokens(text: str) -> list[str]:
    """Lower-case words, marks and emoji; "soooo" and "sooo" both become "soo"."""
    return _TOKEN.findall(_REPEATED_LETTER.sub(r"\1\1", _plain(text).lower()))[:MAX_TOKENS]


def spelled(text: str) -> str:
    """The text with its emoji as their Unicode names, since encoders' vocabularies lack them."""
    seen: set[str] = set()

    def name(match: re.Match[str]) -> str:
        if match[0] in seen or len(seen) == _MAX_SPELLED:
            return " "
        seen.add(match[0])
        return f" {unicodedata.name(match[0], '').lower()} "

    return " ".join(_EMOJI.sub(name, _plain(text)).split())


def emphasis(text: str) -> list[float]:
    """What an uncased encoder misses: capitals, marks, repeated letters and emoji, from 0 to 1."""
    text = _plain(text)
    counts = (
        text.count("!"),
        text.count("?"),
        *(len(each.findall(text)) for each in (_REPEATED_LETTER, _EMOJI)),
    )
    capitals = sum(map(len, _CAPITALS.findall(text))) / max(len(text), 1)
    return [capitals, *(count / (count + 1) for count in counts)]


def common_words(texts: Iterable[str], size: int) -> list[str]:
    """The commonest tokens first. Those seen once are left to train the unknown word."""
    counts = Counter(token for text in texts for token in tokens(text))
    return [token for token, count in counts.most_common(size) if count > 1]


def word_ids(texts: Sequence[str], vocabulary: Sequence[str]) -> np.ndarray:
    """One row per text: its tokens' numbers, END, then PAD."""
    number = {word: index for index, word in enumerate(vocabulary, RESERVED)}
    ids = np.full((len(texts), MAX_TOKENS + 1), PAD, np.int32)
    for row, text in zip(ids, texts, strict=True):
        known = [*(number.get(token, UNKNOWN) for token in tokens(text)), END]
        row[: len(known)] = known
    return ids
