"""What counts as a word: a token between spaces that has a letter or a digit, and was spoken."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from enum import IntEnum
from math import isnan

import numpy as np

from peakfinder.core.words import UNSPACED
from peakfinder.transcripts.cues import Cue

# All cues are cleaned as one string. Each starts with this mark, and then with "\v" where it opens
# an utterance and a space where it does not.
_EDGE = "\0"
ENTITY = r"&#?\w{1,30};"
_SILENCE = frozenset(("sil", "SIL", "!SIL", "!sil", "sp", "spn", "SPN", "nsn", "NSN"))
_INVISIBLE = (
    r"[\x01-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\xad"
    r"\u200b\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069\ufeff\ud800-\udfff]"
)
_STYLE = r"(?i)</?(?:[biusc]|em|strong|font|span)(?:[. ][^<>\0]{0,200}+)?>"
_NEVER_SPEECH = r"\[[^][]{0,400}+\]|\{[^{}]{0,100}+\}|<[^\s<>]{1,60}+>|\(\([^()]{0,200}+\)\)"
_PERHAPS_SPEECH = r"\([^()]{1,150}+\)|<[^\s\d<>][^<>]{1,80}+>|\*[^\s*][^*]{1,40}+\*"
# The starts of words that describe a sound, in English, Dutch, German, French and Spanish.
_SOUND = (
    r"(?i)\b(?:laugh|chuckl|giggl|sigh(?!t)|cough|applau|music|cheer|gasp|groan|grunt|sniff|sob"
    r"|cries|crying|scream|whisper|mumbl|mutter|clap|clears?\b|throat|inhal|exhal|breath|yawn"
    r"|sneez|scoff|inaudible|unintelligible|indistinct|indiscernible|unclear|crosstalk|overlap"
    r"|pause|silence|noise|beep|static|ring(?:s|ing)|nods|foreign|affirmative|phonetic|ph\b|sic\b"
    r"|lacht|gelach|lachen|zucht|onverstaanbaar|muziek|musik|seufzt|unv\b|unverständlich"
    r"|rires?\b|soupir|musique|risas?\b|aplausos|música|suspir)"
)
_KINDS = {
    "laughter": "laugh|chuckl|giggl",
    "crying": "cries|crying|sob|weep",
    "scream": "scream",
    "applause": "applau|clap",
    "cough": "cough",
    "music": "music",
}


class _Kind(IntEnum):
    EDGE = 0
    WORD = 1
    SILENCE = 2  # an aligner's label, where it stands alone
    PUNCTUATION = 3


def visible(text: str) -> str:
    """Text without control codes and marks of no width, and with its accents composed."""
    uncoloured = re.sub(r"\x1b\[[\d;]{0,12}m", "", text)
    return unicodedata.normalize("NFC", re.sub(_INVISIBLE, "", uncoloured))


def unescaped(cues: list[Cue]) -> list[Cue]:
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


def is_sound(description: str) -> bool:
    """Whether text in brackets names a sound."""
    return re.search(_SOUND, description) is not None


def sound_kind(description: str) -> str | None:
    """Which of SOUND_KINDS a description such as "laughs" names, if any."""
    return next(
        (kind for kind, stems in _KINDS.items() if re.search(rf"(?i)\b(?:{stems})", description)),
        None,
    )


def words_of(texts: Sequence[str], continues: Sequence[bool]) -> tuple[np.ndarray, np.ndarray]:
    """The spoken words, and how many each text has. `continues` marks those that go on."""
    pieces = [""] * (2 * len(texts))
    pieces[::2] = map((_EDGE + "\v", _EDGE + " ").__getitem__, continues)
    pieces[1::2] = [text.replace(_EDGE, "") for text in texts] if _EDGE in "".join(texts) else texts
    text = "".join(pieces)
    text = visible(text).replace("**", "")
    if "<" in text:
        text = re.sub(_STYLE, "", text)
    if re.search(r"[\[{<(*]", text):
        text = re.sub(_NEVER_SPEECH, _blank, text)
        text = re.sub(_PERHAPS_SPEECH, lambda m: _blank(m) if _describes(m) else m[0], text)
    tokens = text.replace(_EDGE, " " + _EDGE).split()
    # Words repeat, so each spelling is judged once.
    kinds = {token: _kind(token) for token in set(tokens)}
    kind = np.fromiter(map(kinds.__getitem__, tokens), np.int8, len(tokens))
    row = np.cumsum(kind == _Kind.EDGE) - 1
    beside_others = np.bincount(row)[row] > 2
    spoken = (kind == _Kind.WORD) | ((kind == _Kind.SILENCE) & beside_others)
    return np.array(tokens, object)[spoken], np.bincount(row[spoken], minlength=len(texts))


def _kind(token: str) -> _Kind:
    if token.isalnum() or any(map(str.isalnum, token)):
        return _Kind.SILENCE if token in _SILENCE else _Kind.WORD
    return _Kind.EDGE if token == _EDGE else _Kind.PUNCTUATION


def _blank(match: re.Match[str]) -> str:
    # An opening mark that closes only some utterances later is a stray one.
    if match[0].count(_EDGE + "\v") > 1:
        return match[0]
    return " " + f"{_EDGE} " * match[0].count(_EDGE)


def _describes(match: re.Match[str]) -> bool:
    """Whether text in parentheses describes a sound or a pause, and is no spoken aside."""
    inside = match[0][1:-1].replace(_EDGE, "").strip()
    count = len(inside.split())
    sound = is_sound(inside)
    if match[0][0] != "(":
        return sound or "=" in inside or inside.lower().startswith("no speech")
    if (sound and count <= 3) or re.fullmatch(r"\d{0,2}\.\d{0,2}|\d+:[\d:.]+", inside):
        return True
    before = match.string[max(match.start() - 40, 0) : match.start()]
    before = before.replace(_EDGE + " ", " ").rstrip(" \t\n")
    after = match.string[match.end() : match.end() + 8].replace(_EDGE + " ", " ").lstrip(" \t\n")
    opens = not before or before[-1] in '\v.!?…-–—>♪)"'
    if not opens or re.search(r"(?i)[!?]|\.$|\b(?:i|you|we|my)\b", inside):
        return count == 1 and inside.islower() and inside.endswith("ing")
    alone = not after or after[0] == _EDGE
    if sound or inside.isupper():
        return count <= 12
    return count <= (5 if alone else 1 if after[0].islower() else 4)


def glued(pieces: Iterable[Cue]) -> list[Cue]:
    """Whole words from timed pieces of text in which only a space starts a new word."""
    cues: list[Cue] = []
    for piece in pieces:
        right = piece.text[:1].strip()
        if right and cues and piece.continues and _joins((last := cues[-1]).text[-1:], right):
            # Punctuation takes no time.
            spoken = any(map(str.isalnum, piece.text))
            end = piece.end if spoken or isnan(last.end) else last.end
            cues[-1] = last._replace(end=end, text=last.text + piece.text)
        else:
            cues.append(piece)
    return cues


def _joins(left: str, right: str) -> bool:
    """Whether two characters are of one word. Thai, Chinese and Japanese show no word's end."""
    unspaced = right.isalnum() and re.search(f"[{UNSPACED}]", left + right)
    return bool(left.strip()) and not unspaced
