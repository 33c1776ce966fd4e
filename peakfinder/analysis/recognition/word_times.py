"""Word times from Whisper's attention, refined against the intensity contour.

The alignment assigns every frame to some token, and moves to a token as soon as the one before it
has been recognised. So words start a little early, and far too early after a pause. We add that
lead back and move each pause to a word boundary, so that a sentence starts where its sound does.
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from peakfinder.analysis.recognition.chunks import SPEECH_CONTINUES, Chunk
from peakfinder.core.series import runs, sliding
from peakfinder.core.words import UNSPACED

_OPENS_WORD = re.compile(rf"\s|[{UNSPACED}]")
# All set by hand, on the openings of the two recordings in docs/figures.md.
_QUIET_DB = 30.0  # below the loudest frame nearby
_NEARBY_FRAMES = 50  # on either side
_LEAD_FRAMES = 7  # by which the attention is early
_MIN_PAUSE_FRAMES = 14  # a stop consonant's closure is shorter
_LONG_PAUSE_FRAMES = 50  # never inside a word
_MAX_LEAD_FRAMES = 60  # of sound; a word with more before a pause really starts before it
_MIN_WORD_FRAMES = 4
_MAX_WORD_FRAMES = 250  # of sound; with more, Whisper has skipped some speech


class RecognisedWord(NamedTuple):
    """A recognised word, from one frame of the recording up to another."""

    first: int
    last: int
    text: str
    speaker: str


def time_words(chunk: Chunk, pieces: Sequence[str], edges: np.ndarray) -> Iterator[RecognisedWord]:
    """Join Whisper's `pieces` into words. Piece i is aligned from frame `edges[i]` to the next."""
    texts, opening, closing = _join_pieces(pieces)
    sound = _sounding(chunk)
    # What Whisper adds after the last speech, such as "Thank you", is made up.
    speech_end = np.flatnonzero(chunk.speech > SPEECH_CONTINUES).max(initial=0)
    count = int(np.searchsorted(edges[opening], speech_end))
    if not count:
        return
    start = edges[opening[:count]] + _LEAD_FRAMES
    end = np.append(start[1:], edges[closing[count - 1]] + _LEAD_FRAMES)
    start[0] = 0
    pauses = list(_words_after_pauses(sound, start, edges[closing] + _LEAD_FRAMES, texts))
    # Where a breath splits a pause, one word ends at the first and the next starts after the last.
    for word, _, pause_end in pauses:
        start[word : word + 1] = pause_end
    for word, pause_start, _ in reversed(pauses):
        end[word - 1 : word] = pause_start
    # Words keep their order, and each its minimum length where the chunk allows.
    reserved = _MIN_WORD_FRAMES * np.arange(count)
    start = np.maximum.accumulate(start - reserved) + reserved
    start = np.minimum(start, len(sound) - 1 - np.arange(count)[::-1]).clip(0)
    following = np.append(start[1:], len(sound))
    end = np.minimum(np.maximum(end, start + _MIN_WORD_FRAMES), following)
    # No word reaches across audio that was left out of the chunk.
    joins = np.append(np.flatnonzero(np.diff(chunk.frames) > 1) + 1, len(sound))
    end = np.minimum(end, joins[np.searchsorted(joins, start, "right")])
    first = chunk.frames[start]
    for text, at, length in zip(texts, first.tolist(), (end - start).tolist(), strict=False):
        yield RecognisedWord(at, at + length, text, chunk.track.name)


def _words_after_pauses(
    sound: np.ndarray, start: np.ndarray, letters_end: np.ndarray, texts: list[str]
) -> Iterator[tuple[int, int, int]]:
    """The word that follows each pause, with the pause's start and end."""
    for first, last in zip(*runs(~sound), strict=True):
        if first == 0:
            yield 0, first, last
        elif last - first >= _MIN_PAUSE_FRAMES:
            # Usually the word that the pause is aligned to; the next, if it is its punctuation.
            word = int(np.searchsorted(start, (first + last) // 2, "right")) - 1
            if letters_end[word] < last or last == len(sound):
                word += 1
            elif sound[start[word] : first].sum() > _MAX_LEAD_FRAMES:
                if (
                    letters_end[word] - last >= 2 * _LEAD_FRAMES
                    and last - first < _LONG_PAUSE_FRAMES
                ):
                    continue  # inside a word, such as "1455"
                word += 1
            # Words that start inside the pause follow it too, back to any punctuation.
            while (
                word
                and start[word - 1] > first - _MIN_WORD_FRAMES
                and texts[word - 1][-1].isalnum()
            ):
                word -= 1
            yield word, first, last


def missed_speech(chunk: Chunk, words: Sequence[RecognisedWord]) -> bool:
    """Whether some stretch of the chunk holds far more speech than the one word given to it."""
    before = np.append(0, np.cumsum(_sounding(chunk)))
    starts = np.searchsorted(chunk.frames, [word.first for word in words])
    return bool(np.diff(before[[0, *starts, len(chunk)]]).max() > _MAX_WORD_FRAMES)


def _sounding(chunk: Chunk) -> np.ndarray:
    level = chunk.track.level_db[chunk.frames]
    loud = level > sliding(np.maximum, level, _NEARBY_FRAMES) - _QUIET_DB
    return loud & (chunk.speech > SPEECH_CONTINUES)


def _join_pieces(pieces: Sequence[str]) -> tuple[list[str], list[int], list[int]]:
    """Each word with its punctuation, and the edges at which its letters start and end."""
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
