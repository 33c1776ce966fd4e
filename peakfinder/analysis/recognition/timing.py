"""Word times from Whisper's attention, refined against the voice's intensity contour.

Attention gives every moment to some token, and turns to a token as soon as the one before is
clear. So words start a little early, and far too early after a pause. We take the lead off and
hand each pause back, which makes a sentence start where its sound does.
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from peakfinder.analysis.recognition.passages import POSSIBLE, Passage, runs
from peakfinder.core.series import sliding
from peakfinder.transcripts.tokens import UNSPACED

_OPENS_WORD = re.compile(rf"\s|[{UNSPACED}]")
_QUIET_DB = 30.0  # below the loudest frame within half a second
# All in frames of 10 ms:
_LEAD = 7
_PAUSE = 14  # a stop consonant's silence is shorter
_LONG_PAUSE = 50  # never inside a word
_LONGEST_LEAD = 60  # of sound before a pause; a token that holds more has begun in earnest
_SHORTEST_WORD = 4
_LONGEST_WORD = 250  # of sound; any more, and Whisper has passed over something


class Heard(NamedTuple):
    """A recognised word, from one frame of the recording up to another."""

    first: int
    last: int
    text: str
    speaker: str


def time_words(passage: Passage, pieces: Sequence[str], edges: np.ndarray) -> Iterator[Heard]:
    """Join Whisper's `pieces` into words. Piece i holds the attention from edge i to edge i + 1."""
    texts, opening, closing = _words(pieces)
    sound = _sounding(passage)
    # What Whisper adds after the last speech, such as "Thank you", is made up.
    speech_end = np.flatnonzero(passage.speech > POSSIBLE).max(initial=0)
    count = int(np.searchsorted(edges[opening], speech_end))
    if not count:
        return
    start = edges[opening[:count]] + _LEAD
    end = np.append(start[1:], edges[closing[count - 1]] + _LEAD)
    start[0] = 0
    pauses = list(_words_after_pauses(sound, start, edges[closing] + _LEAD, texts))
    # Where a breath splits a pause, one word ends at the first and the next starts after the last.
    for word, _, pause_end in pauses:
        start[word : word + 1] = pause_end
    for word, pause_start, _ in reversed(pauses):
        end[word - 1 : word] = pause_start
    # Words keep their order, and a little room each, where the passage has it.
    room = _SHORTEST_WORD * np.arange(count)
    start = np.maximum.accumulate(start - room) + room
    start = np.minimum(start, len(sound) - 1 - np.arange(count)[::-1]).clip(0)
    following = np.append(start[1:], len(sound))
    end = np.minimum(np.maximum(end, start + _SHORTEST_WORD), following)
    # No word reaches across audio that was left out of the passage.
    joins = np.append(np.flatnonzero(np.diff(passage.frames) > 1) + 1, len(sound))
    end = np.minimum(end, joins[np.searchsorted(joins, start, "right")])
    first = passage.frames[start]
    for text, at, length in zip(texts, first.tolist(), (end - start).tolist(), strict=False):
        yield Heard(at, at + length, text, passage.voice.name)


def _words_after_pauses(
    sound: np.ndarray, start: np.ndarray, letters_end: np.ndarray, texts: list[str]
) -> Iterator[tuple[int, int, int]]:
    """The word that follows each pause, with the pause's start and end."""
    for first, last in zip(*runs(~sound), strict=True):
        if first == 0:
            yield 0, first, last
        elif last - first >= _PAUSE:
            # It is the word that the attention gave the pause to, unless punctuation got it.
            word = int(np.searchsorted(start, (first + last) // 2, "right")) - 1
            if letters_end[word] < last or last == len(sound):
                word += 1
            elif sound[start[word] : first].sum() > _LONGEST_LEAD:
                if letters_end[word] - last >= 2 * _LEAD and last - first < _LONG_PAUSE:
                    continue  # inside a word, such as "1455"
                word += 1
            # So do words that start inside it, short of a sentence's end that was merely quiet.
            while (
                word and start[word - 1] > first - _SHORTEST_WORD and texts[word - 1][-1].isalnum()
            ):
                word -= 1
            yield word, first, last


def missed_speech(passage: Passage, words: Sequence[Heard]) -> bool:
    """Whether some stretch of the passage holds far more speech than the one word given to it."""
    before = np.append(0, np.cumsum(_sounding(passage)))
    starts = np.searchsorted(passage.frames, [word.first for word in words])
    return bool(np.diff(before[[0, *starts, len(passage)]]).max() > _LONGEST_WORD)


def _sounding(passage: Passage) -> np.ndarray:
    level = passage.voice.level_db[passage.frames]
    return (level > sliding(np.maximum, level, 50) - _QUIET_DB) & (passage.speech > POSSIBLE)


def _words(pieces: Sequence[str]) -> tuple[list[str], list[int], list[int]]:
    """Each word with its punctuation, the edge at which its letters open, and where they close."""
    texts: list[str] = []
    opening, closing = [], []
    prefix = ""
    for number, piece in enumerate(pieces):
        if not any(map(str.isalnum, piece)):
            if texts and not prefix and not re.match(r"\s+[\"'“‘«„(¿¡$£€]", piece):
                texts[-1] += piece.strip()
            else:
                prefix += piece
        elif prefix or not texts or _OPENS_WORD.match(piece):
            texts.append("".join((prefix + piece).split()))
            opening.append(number)
            closing.append(number + 1)
            prefix = ""
        else:
            texts[-1] += piece
            closing[-1] = number + 1
    return texts, opening, closing
