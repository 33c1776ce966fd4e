"""What counts as a word: a token between spaces that has a letter or a digit, and was spoken."""

import re
import unicodedata
from collections.abc import Sequence
from enum import IntEnum
from math import isnan
from typing import NamedTuple

import numpy as np

from peakfinder.core.words import UNSPACED
from peakfinder.transcripts.brackets import (
    CUE_START,
    MUSIC_NOTE,
    NEW_UTTERANCE,
    SOUND,
    without_descriptions,
)
from peakfinder.transcripts.cues import Cue, CueTable, SoundMark, cue_table
from peakfinder.transcripts.unspaced import WORDS_PER_PIECE, in_pieces, phrase_pieces

ENTITY = r"&#?\w{1,30};"
# Aligners' labels for silence and noise.
_SILENCE = frozenset(("sil", "SIL", "!SIL", "!sil", "sp", "spn", "SPN", "nsn", "NSN"))
_INVISIBLE = (
    r"[\x01-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\xad"
    r"\u200b\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069\ufeff\ud800-\udfff]"
)
_STYLE = r"(?i)</?(?:[biusc]|em|strong|font|span)(?:[. ][^<>\0]{0,200}+)?>"


class _Kind(IntEnum):
    CUE_START = 0
    WORD = 1
    SILENCE = 2  # an aligner's label, where it stands alone
    PUNCTUATION = 3
    SOUND = 4


class Tokens(NamedTuple):
    """What the cues of a transcript hold."""

    text: np.ndarray  # the spoken words
    word_count: np.ndarray  # how many of them each cue has
    size: np.ndarray  # the same for judging a pace: pieces of unspaced text count less
    sounds: list[tuple[int, SoundMark]]  # each with the row of its cue
    doubtful: list[str]  # text in brackets that was left out, but may be speech


def visible(text: str) -> str:
    """Text without control codes and marks of no width, and with its accents composed."""
    uncoloured = re.sub(r"\x1b\[[\d;]{0,12}m", "", text)
    return unicodedata.normalize("NFC", re.sub(_INVISIBLE, "", uncoloured))


def unescaped(cues: Sequence[Cue]) -> list[Cue]:
    """Cues without HTML entities. html.unescape alone would turn "R&not" into a symbol too."""
    from html import unescape

    def plain(text: str) -> str:
        return re.sub(ENTITY, lambda match: unescape(match[0]), text)

    return [
        cue._replace(text=plain(cue.text), speaker=plain(cue.speaker))
        if "&" in cue.text + cue.speaker
        else cue
        for cue in cues
    ]


def tokenize(texts: Sequence[str], continues: Sequence[bool], speakers: Sequence[str]) -> Tokens:
    """The words and sounds in cues' texts. `continues` marks the cues that go on an utterance."""
    # All cues are cleaned as one string, which is many times faster than one by one.
    if CUE_START in "".join(texts):
        texts = [text.replace(CUE_START, "") for text in texts]
    parts = [""] * (2 * len(texts))
    parts[::2] = map((CUE_START + NEW_UTTERANCE, CUE_START + " ").__getitem__, continues)
    parts[1::2] = texts
    text = visible("".join(parts)).replace("**", "")
    if "<" in text:
        text = re.sub(_STYLE, "", text)
    text, doubtful = without_descriptions(text, speakers)
    text = text.replace(CUE_START, " " + CUE_START)
    tokens = text.split()
    spellings = set(tokens)
    pieces = {} if text.isascii() else phrase_pieces(spellings)
    if pieces:
        tokens = in_pieces(text, pieces)
        spellings = set(tokens)
    # Words repeat, so each spelling is judged once.
    kinds = {token: _kind(token) for token in spellings}
    kind = np.fromiter(map(kinds.__getitem__, tokens), np.int8, len(tokens))
    row = np.cumsum(kind == _Kind.CUE_START) - 1
    beside_others = np.bincount(row)[row] > 2
    spoken = (kind == _Kind.WORD) | ((kind == _Kind.SILENCE) & beside_others)
    words = np.array(tokens, object)[spoken]
    count = np.bincount(row[spoken], minlength=len(texts))
    size = count.astype(float)
    if pieces:
        weights = [WORDS_PER_PIECE if re.search(f"[{UNSPACED}]", word) else 1 for word in words]
        size = np.bincount(row[spoken], weights, len(texts))
    words_before, cue_stop = spoken.cumsum(), count.cumsum()
    sounds = []
    for at in np.flatnonzero(kind == _Kind.SOUND).tolist():
        cue, word = int(row[at]), int(words_before[at])
        if tokens[at] == MUSIC_NOTE:  # it marks its whole cue as sung
            mark = SoundMark("music", int(cue_stop[cue] - count[cue]), int(cue_stop[cue]))
        else:
            mark = SoundMark(tokens[at].removeprefix(SOUND), word, word)
        sounds.append((cue, mark))
    return Tokens(words, count, size, sounds, doubtful)


def _kind(token: str) -> _Kind:
    if token[0] in (SOUND, MUSIC_NOTE):
        return _Kind.SOUND
    if token.isalnum() or any(map(str.isalnum, token)):
        return _Kind.SILENCE if token in _SILENCE else _Kind.WORD
    return _Kind.CUE_START if token == CUE_START else _Kind.PUNCTUATION


def glued(pieces: Sequence[Cue]) -> CueTable:
    """Whole words from timed pieces of text in which only a space starts a new word."""
    table = cue_table(pieces)[:]
    end, text = table.end, table.text
    is_word = [True] * len(table)
    word = 0  # the row of the piece that the others join
    for row in range(1, len(table)):
        right = text[row][:1].strip()
        if right and table.continues[row] and _joins(text[word][-1:], right):
            if any(map(str.isalnum, text[row])) or isnan(end[word]):  # punctuation takes no time
                end[word] = end[row]
            text[word] += text[row]
            is_word[row] = False
        else:
            word = row
    return table.where(is_word)


def _joins(left: str, right: str) -> bool:
    """Whether two characters are of one word. Thai, Chinese and Japanese show no word's end."""
    unspaced = right.isalnum() and re.search(f"[{UNSPACED}]", left + right)
    return bool(left.strip()) and not unspaced
