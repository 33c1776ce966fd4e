"""Where a sentence ends: the one rule for ranking, quotes, clips and captions."""

import re
from collections.abc import Sequence
from enum import IntEnum

import numpy as np

from peakfinder.core.series import numbered
from peakfinder.core.timeline import Seconds

# All three are set by hand.
_PAUSE: Seconds = 1.0  # ends a sentence in text without punctuation
_PAUSE_DESPITE_PUNCTUATION: Seconds = 3.0  # orators pause for 2 s inside a sentence
_LONGEST_SENTENCE = 60  # words; a longer stretch without a mark counts as unpunctuated

# Latin, CJK, Arabic, Urdu, Devanagari, Armenian, Ethiopic, Burmese and Khmer, then closing quotes.
_FINAL_MARK = r"([.?!…‽。．｡？！؟۔।॥։።။។]+)([\"'”“’‘»«›‹)\]}」』）】》*_]*)$"

# The lists cover English, Dutch, German, French, Spanish, Italian, Portuguese and Polish.
# Abbreviations that lead up to another word. Those that are also words are listed capitalised.
_LEADING = (
    r"(?i:mrs?|ms|mx|messrs|dra?|drs|profa?|mt|lt|sgt|capt|cpl|supt|vs|cf|approx|e\.g|i\.e"
    r"|dhr|mevr|mw|bijv|bv|d\.w\.z|o\.a|hrn?|frl|bzw|z\.b|d\.h|u\.a|vgl|ggf|evtl|inkl|sog"
    r"|mmes?|mlles?|mgr|sra|srta|sres|dña|avda|p\.ej|dott|ssa|dott\.ssa|avv|sig\.ra|exm[oa]"
    r"|np|tzw|tzn|m\.in|inż|ks|ul)"
    r"|Rev|Gen|Gov|Sen|Rep|Col|Maj|Hon|Pres|Fr|Ir|Ing|Sig|Lic|Ste|Sta|MM"
)
# Abbreviations and initials that may close a sentence too.
_AMBIGUOUS = (
    r"(?i:etc|jr|sr|st|inc|ltd|corp|dept|ave|blvd|ph\.d|enz|usw|ecc|itd|itp|uds?)|Co|Bros|ca|v"
    r"|(?:[^\W\d_]\.-?)+[^\W\d_]|[A-ZÀ-ÞĄĆĘŁŃŚŹŻА-Я]"
)
_BEFORE_NUMBER = r"(?i:nos?|nr|núm|vol|fig|pp?|pag|art|ca|jan|feb|aug|sept?|oct|nov|dec)"
# After these, a German number with a full stop is an ordinal: "am 3. Oktober".
_BEFORE_ORDINAL = r"(?i:am|im|vom|zum|zur|beim|der|dem|den|das|des)"
# Capitalised, these words open a sentence and are no part of a name.
_OPENER = (
    r"(?:A|An|The|I|You|He|She|It|We|They|This|That|There|These|Those|And|But|So|Then|Now|Well"
    r"|Yes|Yeah|No|Oh|Okay|If|When|What|Why|How|Who|Where|In|On|At|My|Our|Because|After"
    r"|Ik|Het|Een|Wij|Dat|Maar|En|Ich|Wir|Sie|Er|Es|Das|Die|Der|Und|Aber|Dann|Je|Il|Elle|Nous"
    r"|Et|Mais|Yo|Pero|Y|Io|Ma|Eu|Mas|Ja|To|Ale)(?![\w.-])"
)


class _Ending(IntEnum):
    NONE = 0
    FINAL = 1
    SOFT = 2  # an ellipsis, or a mark inside quotes: the sentence may go on in lower case
    ABBREVIATION = 3
    BEFORE_NUMBER = 4
    NUMBER = 5


def sentence_ends(words: Sequence[str] | np.ndarray) -> np.ndarray:
    """Whether each word closes a sentence, by punctuation alone.

    `words` are texts in the order spoken, such as `Words.text`. Where people talk at once, use
    `Words.sentence`, which takes each speaker apart.
    """
    texts = words.tolist() if isinstance(words, np.ndarray) else list(words)
    endings = {text: _ending(text) for text in set(texts)}
    ending = np.fromiter(map(endings.__getitem__, texts), np.int8, len(texts))
    ends = ending != _Ending.NONE
    for row in np.flatnonzero(ending[:-1] > _Ending.FINAL).tolist():
        before = texts[row - 1] if row else ""
        ends[row] = _ends_in_context(before, texts[row], texts[row + 1], endings[texts[row]])
    return ends


def ends_sentence(text: str) -> bool:
    """Whether a line or a cue closes a sentence, where what follows it is not known."""
    if text[-1:].isalnum():
        return False
    return _ending("".join(text.rsplit(maxsplit=1)[-1:])) != _Ending.NONE


def sentence_numbers(
    start: np.ndarray, end: np.ndarray, text: np.ndarray, speaker: np.ndarray
) -> np.ndarray:
    """Each word's sentence, numbered from 0 in order of appearance. A sentence is one speaker's."""
    if not len(text):
        return np.zeros(0, int)
    who = numbered(speaker)[1]
    order = np.lexsort((start, who))
    marked = sentence_ends(text[order])
    closes = marked | np.append(np.diff(who[order]) != 0, True)
    stretch = np.append(0, closes[:-1].cumsum())
    punctuated = marked[closes] & (np.bincount(stretch) <= _LONGEST_SENTENCE)
    longest_pause = np.where(punctuated[stretch], _PAUSE_DESPITE_PUNCTUATION, _PAUSE)
    closes[:-1] |= start[order][1:] - end[order][:-1] >= longest_pause[:-1]
    return renumbered(np.append(0, closes[:-1].cumsum())[order.argsort()])


def renumbered(groups: np.ndarray) -> np.ndarray:
    """Group numbers as 0, 1, 2 ... in order of appearance."""
    _, first, inverse = np.unique(groups, return_index=True, return_inverse=True)
    return first.argsort().argsort()[inverse]


def _ending(word: str) -> _Ending:
    if word[-1:].isalnum() or not (mark := re.search(_FINAL_MARK, word[-20:])):
        return _Ending.NONE
    if mark[2] or mark[1].endswith(("..", "…")):
        return _Ending.SOFT
    if mark[1] != ".":
        return _Ending.FINAL
    stem = re.sub(r"^\W+", "", word[:-1])
    if re.fullmatch(_LEADING, stem):
        return _Ending.NONE
    if re.fullmatch(_AMBIGUOUS, stem):
        return _Ending.ABBREVIATION
    if re.fullmatch(_BEFORE_NUMBER, stem):
        return _Ending.BEFORE_NUMBER
    return _Ending.NUMBER if stem.isdecimal() and len(stem) <= 2 else _Ending.FINAL


def _ends_in_context(before: str, word: str, after: str, ending: _Ending) -> bool:
    after = re.sub(r"^\W+", "", after)
    if ending == _Ending.BEFORE_NUMBER:
        return not after[:1].isdigit()
    if after[:1].islower():
        return False
    if ending == _Ending.NUMBER:
        return not re.fullmatch(_BEFORE_ORDINAL, before) or bool(re.match(_OPENER, after))
    if ending == _Ending.SOFT:
        # English writes "I" with a capital also where a speaker only hesitates.
        return not (word.endswith(("..", "…")) and re.match(r"I\b", after))
    if word == "I.":  # the pronoun, unless it stands in a name: "I. M. Pei", "Isidor I. Rabi"
        in_name = before.istitle() and before.isalpha() and not re.match(_OPENER, before)
        return not (in_name or re.fullmatch(r"\w\.", after)) or bool(re.match(_OPENER, after))
    return bool(re.match(_OPENER, after))
