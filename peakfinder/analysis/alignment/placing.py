"""Times for the words of a text that were not recognised as written, from the speech around them.

Times here count frames of speech only, with the pauses cut out, so no word is put in a pause.
"""

from collections.abc import Sequence

import numpy as np

from peakfinder.core import FRAMES_PER_SECOND, Contours, Words, frame_at
from peakfinder.core.series import in_ranges, sliding

# All set by hand.
_MIN_PAUSE_FRAMES = 14
_MAX_SHIFT_FRAMES = 50  # how far an estimated sentence start may move to reach a pause
_AROUND_VOICE_FRAMES = 10  # unvoiced sounds beside a voiced frame are speech too
_AROUND_WORD_FRAMES = 30  # a voice this close to a recognised word belongs to it


class SpeechTime:
    """Converts between seconds and frames of speech: recognised words, and other voiced sound."""

    def __init__(self, heard: Words, contours: Sequence[Contours]) -> None:
        first, last = frame_at(heard.start), frame_at(heard.end)
        count = max(*map(len, contours), last.max()) + 1
        words = in_ranges(first, last, count)
        voiced = np.zeros(count, bool)
        for each in contours:
            voiced[: len(each)] |= np.isfinite(each.pitch_hz)
        near_word = sliding(np.maximum, words, _AROUND_WORD_FRAMES)
        unheard = sliding(np.maximum, voiced, _AROUND_VOICE_FRAMES) & ~near_word
        self._frames = np.flatnonzero(words | unheard)
        self.pauses = np.r_[
            0, np.flatnonzero(np.diff(self._frames) > _MIN_PAUSE_FRAMES) + 1, len(self)
        ]

    def __len__(self) -> int:
        return len(self._frames)

    def at(self, seconds: np.ndarray) -> np.ndarray:
        """The frames of speech before each time."""
        return np.searchsorted(self._frames, frame_at(seconds)).astype(float)

    def seconds(self, start: np.ndarray, end: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Words' times in the recording. A word that spans a pause keeps its longer side."""
        pause = self.pauses[
            np.searchsorted(self.pauses, (start + end) / 2).clip(1)[:, None] - [1, 0]
        ]
        start, end = np.maximum(start, pause[:, 0]), np.minimum(end, pause[:, 1])
        first = np.floor(start).astype(int).clip(0, len(self) - 1)
        last = (np.ceil(end).astype(int) - 1).clip(first, len(self) - 1)
        start, end = self._frames[first] + start - first, self._frames[last] + end - last
        return (start / FRAMES_PER_SECOND).round(3), (end / FRAMES_PER_SECOND).round(3)

    def pause_near(self, guess: float, low: float, high: float) -> float:
        """The pause from `low` to `high` that is close to `guess`; failing that, the guess."""
        after = int(np.searchsorted(self.pauses, guess))
        near = [at for at in self.pauses[max(after - 1, 0) : after + 1] if low <= at <= high]
        nearest = min(near, key=lambda at: abs(at - guess), default=guess)
        return nearest if abs(nearest - guess) <= _MAX_SHIFT_FRAMES else guess


def room_for(
    gap: range, start: np.ndarray, end: np.ndarray, speech: SpeechTime
) -> tuple[float, float]:
    """The speech between the timed words on either side of `gap`."""
    low = end[gap.start - 1] if gap.start else 0
    high = start[gap.stop] if gap.stop < len(start) else len(speech)
    return min(low, high), high  # speakers on separate tracks may overlap


def place(
    gap: range,
    start: np.ndarray,
    end: np.ndarray,
    length: np.ndarray,
    utterance: np.ndarray,
    speech: SpeechTime,
) -> None:
    """Fill in `start` and `end` for the words of `gap`, which would take `length` to say.

    Words stay with their own sentence, so that speech which the text omits falls between two.
    """
    low, high = room_for(gap, start, end, speech)
    first, stop = gap.start, gap.stop
    if stop == len(start):
        split = stop
    elif first and utterance[first - 1] != utterance[stop]:
        split = first + int(np.count_nonzero(utterance[first:stop] == utterance[first - 1]))
    else:
        split = first
    before, after = length[first:split].sum(), length[split:stop].sum()
    share = min((high - low) / (before + after), 1)
    left_end = speech.pause_near(low + share * before, low, high)
    right_start = max(speech.pause_near(high - share * after, low, high), left_end * bool(before))

    def spread(first: int, stop: int, low: float, high: float) -> None:
        edges = np.cumsum(np.r_[0, length[first:stop]])
        edges = low + edges * (high - low) / edges[-1]
        start[first:stop], end[first:stop] = edges[:-1], edges[1:]

    # Words that an editor added have no speech of their own, so they share their neighbour's.
    if before and left_end - low < before / 4:
        spread(first - 1, split, start[first - 1], max(left_end, end[first - 1]))
    elif before:
        spread(first, split, low, left_end)
    if after and high - right_start < after / 4:
        spread(split, stop + 1, right_start, end[stop])
    elif after:
        spread(split, stop, right_start, high)
