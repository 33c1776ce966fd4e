"""The passages of a transcript that comments resemble, found as BLAST finds similar sequences.

A short phrase that both have is a seed. Around each promising seed, Smith and Waterman's local
alignment scores the match, in a band and for all seeds at once. So time grows only with the length
of the comments.
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from peakfinder.comments.audience.quotes.tokens import Edge, NumberedTokens
from peakfinder.comments.audience.quotes.weights import phrase_keys

# All are set by hand. These are in bits ...
_EDGE_BONUS = {Edge.NOTHING: 0.0, Edge.BREAK: 5.0, Edge.QUOTATION_MARK: 9.0}  # at each end
_CHANGED_COST = 4.0  # of another token in place of the one that was said
_ADDED_COST = 4.0  # of a token that only the comment has
_DROPPED_COST = 2.0  # of one that only the transcript has; viewers leave out "um" and "you know"
_LEAST_SEED_BITS = 12.0  # in a seed and the tokens around it, for it to be aligned
# ... and these bound the work.
_SEED_LENGTHS = (2, 3, 4)  # tokens; a longer seed is tried where a shorter one is too frequent
_MAX_SEED_PLACES = 8
_AROUND_SEED = range(-3, 5)  # tokens from its first
_LEAST_SEED_TOKENS = 3
_REACH = 24  # tokens of the comment that are aligned on each side of a seed
_BAND = 8  # tokens by which the transcript may run ahead of the comment, or behind it
_PADDING = _REACH + _BAND + 1
# A cell of the alignment is one integer: tenths of a bit, above the row where its match starts.
_ROWS = 64
_UNITS_PER_BIT = 10 * _ROWS


class Matches(NamedTuple):
    """Runs of comments' tokens that resemble a place in the transcript."""

    first: np.ndarray  # rows of the comments' tokens
    last: np.ndarray
    shift: np.ndarray  # from those to the rows of the transcript's tokens, roughly
    bits: np.ndarray


class TranscriptIndex:
    """A transcript's tokens with their weights, and where each short phrase is said."""

    def __init__(self, said: np.ndarray, weights: np.ndarray) -> None:
        self._said = np.pad(said, _PADDING, constant_values=-1)
        self._gain = np.pad(_units(weights), _PADDING)
        self._phrases = {}
        for length in _SEED_LENGTHS:
            keys = phrase_keys(said, length)
            rows = np.argsort(keys, kind="stable")
            self._phrases[length] = keys[rows], rows + _PADDING

    def matches(self, comments: NumberedTokens) -> Matches:
        """The best match around each promising seed."""
        rows, places = self._promising(comments, *self._seeds(comments))
        first = np.maximum(np.searchsorted(comments.text, comments.text[rows]), rows - _REACH)
        stop = np.minimum(np.searchsorted(comments.text, comments.text[rows] + 1), rows + _REACH)
        order = np.argsort(first - stop, kind="stable")  # the longest first
        return self._aligned(comments, first[order], (stop - first)[order], (places - rows)[order])

    def _seeds(self, comments: NumberedTokens) -> tuple[np.ndarray, np.ndarray]:
        """Each seed's first row in the comments, and in the transcript."""
        rows, seeds = np.flatnonzero(comments.number), []
        for length, (keys, places) in self._phrases.items():
            rows = rows[rows + length <= len(comments.number)]
            rows = rows[comments.text[rows] == comments.text[rows + length - 1]]
            wanted, phrase = np.unique(
                phrase_keys(comments.number, length)[rows], return_inverse=True
            )
            low, high = (np.searchsorted(keys, wanted, side)[phrase] for side in ("left", "right"))
            too_frequent = high - low > _MAX_SEED_PLACES
            counts = np.where(too_frequent, 0, high - low)
            found = np.arange(counts.sum()) + np.repeat(low - (counts.cumsum() - counts), counts)
            seeds.append((np.repeat(rows, counts), places[found]))
            rows = rows[too_frequent]
        rows, places = np.hstack(seeds)
        return rows, places

    def _promising(
        self, comments: NumberedTokens, rows: np.ndarray, places: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Of the seeds that one alignment would join, the best, if together they match enough."""
        if not len(rows):
            return rows, places
        text, gain, count = comments.text[rows], np.zeros(len(rows), int), np.zeros(len(rows), int)
        for step in _AROUND_SEED:
            same = comments.number.take(rows + step, mode="clip") == self._said[places + step]
            gain += same * self._gain[places + step]
            count += same
        # Comments lie so far apart on this line that no band holds seeds of two.
        diagonal = text * 2 * (len(self._said) + len(comments.number)) + places - rows
        order = np.lexsort((-gain, diagonal))
        order = order[np.diff(diagonal[order], prepend=-np.inf) > 0]  # each diagonal's best
        opens = np.diff(diagonal[order], prepend=-np.inf) > _BAND
        band, firsts = opens.cumsum(), np.flatnonzero(opens)
        enough = np.add.reduceat(gain[order], firsts) >= _LEAST_SEED_BITS * _UNITS_PER_BIT
        enough &= np.add.reduceat(count[order], firsts) >= _LEAST_SEED_TOKENS
        best = order[np.lexsort((-gain[order], band))[firsts[enough]]]
        return rows[best], places[best]

    def _aligned(
        self, comments: NumberedTokens, first: np.ndarray, length: np.ndarray, shift: np.ndarray
    ) -> Matches:
        """Align `length` tokens from each `first` row. Lengths are in descending order."""
        bonus = _units([_EDGE_BONUS[edge] for edge in Edge])
        changed, added, dropped = _units([_CHANGED_COST, _ADDED_COST, _DROPPED_COST])
        band = np.arange(-_BAND, _BAND + 1)[:, None]
        cells = np.zeros((len(band), len(first)), np.int32)
        best, last = np.zeros((2, len(first)), np.int32)
        for step in range(length.max(initial=0)):
            active = np.count_nonzero(length > step)
            rows, before = first[:active] + step, cells[:, :active]
            places = rows + shift[:active] + band
            same = self._said[places] == comments.number[rows]
            opening = bonus[comments.before[rows]] + np.int32(step)
            cells = np.maximum(before, opening) + np.where(same, self._gain[places], -changed)
            np.maximum(cells[:-1], before[1:] - added, out=cells[:-1])
            closed = cells.max(axis=0) + bonus[comments.after[rows]]
            last[:active][closed > best[:active]] = step
            np.maximum(best[:active], closed, out=best[:active])
            for lower, upper in pairwise(cells):
                np.maximum(upper, lower - dropped, out=upper)
        start = best % _ROWS
        return Matches(
            first + start, first + last, shift - _PADDING, (best - start) / _UNITS_PER_BIT
        )


def _units(bits: np.ndarray | list[float]) -> np.ndarray:
    return np.rint(np.multiply(bits, _UNITS_PER_BIT // _ROWS)).astype(np.int32) * _ROWS
