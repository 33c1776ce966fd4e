"""Aligning the letters of a text with those of the recognised words.

Trigrams of words that both share, chained in order, are anchors. Between anchors, dynamic
programming over letters matches misheard and respelled words ("wood cutters", "Caxton's" as
"Cachstens") and skips what only one side has. The pieces are small, so the time is linear.
"""

import re
import unicodedata
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Self

import numpy as np

from peakfinder.core.words import UNSPACED

_TOKEN = re.compile(rf"[{UNSPACED}]|[^{UNSPACED}]+")
# All are set by hand.
_NGRAM = 3  # words
_REPEATS = 8  # where a trigram recurs, the occurrences tried on either side of the likeliest
_ANCHOR_DEPTH = 3  # a word with this many matched words on both sides is an anchor
_MOST_CELLS = 4_000_000  # of one dynamic programming table
_LETTER_SCORE = 2  # gained by an equal letter, lost by any other step; a shared word edge adds 1
_GAP_COST = 28  # of skipping any length of either side
_MID_SENTENCE_COST, _MID_WORD_COST = 4, 20  # added for each end of a gap that falls there


@dataclass(frozen=True, eq=False)
class Letters:
    """Words as one string of letters and digits, without case or accents."""

    codes: np.ndarray
    word_edges: np.ndarray  # word i is letters word_edges[i] up to word_edges[i + 1]
    cut_cost: np.ndarray  # of cutting before each letter, and after the last
    tokens: list[str]  # the words, or the characters of a script without spaces
    token_edges: np.ndarray

    @classmethod
    def of(cls, words: Sequence[str], breaks: np.ndarray) -> Self:
        """`breaks` is True for the words that begin a sentence, or follow a pause."""
        plain = {
            word: "".join(filter(str.isalnum, unicodedata.normalize("NFKD", word).casefold()))
            for word in set(words)
        }
        keys = [plain[word] for word in words]
        tokens = [token for key in keys for token in _TOKEN.findall(key)]
        word_edges, token_edges = (np.cumsum([0, *map(len, each)]) for each in (keys, tokens))
        cost = np.full(word_edges[-1] + 1, _MID_WORD_COST, np.int32)
        cost[token_edges] = _MID_SENTENCE_COST
        cost[word_edges[np.append(breaks, True)]] = 0
        codes = np.frombuffer("".join(keys).encode("utf-32-le"), "<u4")
        return cls(codes, word_edges, cost, tokens, token_edges)

    def __len__(self) -> int:
        return len(self.codes)


def match_letters(written: Letters, heard: Letters) -> np.ndarray:
    """For each written letter, the heard letter that it equals, or -1. Matches keep their order."""
    match = np.full(len(written), -1)
    in_text, in_speech, depth = _shared_tokens(written.tokens, heard.tokens)
    # An empty anchor at either end puts every piece between two.
    at = np.r_[0, written.token_edges[in_text], len(written)]
    to = np.r_[0, heard.token_edges[in_speech], len(heard)]
    size = np.r_[0, np.diff(written.token_edges)[in_text], 0]
    depth = np.r_[_ANCHOR_DEPTH, depth, _ANCHOR_DEPTH]
    anchors = np.flatnonzero(depth >= _ANCHOR_DEPTH).tolist()
    pieces = list(pairwise(anchors))
    while pieces:
        left, right = pieces.pop()
        rows = slice(at[left] + size[left], at[right])
        columns = slice(to[left] + size[left], to[right])
        cells = (rows.stop - rows.start) * (columns.stop - columns.start)
        if cells > _MOST_CELLS and right - left > 1:  # too large: split at the deepest match
            margin = 1 + (right - left) // 4
            middle = left + margin + int(np.argmax(depth[left + margin : right - margin + 1]))
            pieces += [(left, middle), (middle, right)]
            continue
        match[at[left] : rows.start] = np.arange(to[left], columns.start)
        if 0 < cells <= _MOST_CELLS:
            match[rows] = _align_piece(written, rows, heard, columns)
    return match


def _shared_tokens(in_text: list[str], in_speech: list[str]) -> tuple[np.ndarray, ...]:
    """Pairs of equal tokens in the longest chain of shared trigrams, and each pair's depth.

    The depth is the number of matched tokens to the nearer end of an unbroken match.
    """
    places: list[dict[tuple[str, ...], list[int]]] = [defaultdict(list), defaultdict(list)]
    for tokens, found in zip((in_text, in_speech), places, strict=True):
        for place, run in enumerate(zip(*(tokens[k:] for k in range(_NGRAM)), strict=False)):
            found[run].append(place)
    pairs = []
    for run, here in places[0].items():
        there = places[1].get(run, [])
        for rank, place in enumerate(here):
            likeliest = rank * len(there) // len(here)
            near = there[max(likeliest - _REPEATS, 0) : likeliest + _REPEATS + 1]
            pairs += [(place, other) for other in near]
    chain: list[tuple[int, int]] = []
    for place, other in _longest_chain(pairs):
        for step in range(_NGRAM):
            if not chain or (place + step > chain[-1][0] and other + step > chain[-1][1]):
                chain.append((place + step, other + step))
    shared = np.array(chain, int).reshape(-1, 2)
    edges = np.flatnonzero(np.r_[True, (np.diff(shared, axis=0) != 1).any(1), True])
    rank_of = np.arange(len(shared))
    match = np.searchsorted(edges, rank_of, "right")
    return *shared.T, np.minimum(rank_of - edges[match - 1], edges[match] - 1 - rank_of)


def _longest_chain(pairs: list[tuple[int, int]]) -> list[tuple[int, int]]:
    """The most pairs that rise in both members, by patience sorting (Hunt and Szymanski 1977)."""
    tops: list[int] = []
    links: list[tuple] = [()]
    for pair in sorted(pairs, key=lambda pair: (pair[0], -pair[1])):
        pile = bisect_left(tops, pair[1])
        if pile == len(tops) or pair[1] < tops[pile]:
            tops[pile : pile + 1] = [pair[1]]
            links[pile + 1 : pile + 2] = [(pair, links[pile])]
    chain, link = [], links[-1]
    while link:
        pair, link = link
        chain.append(pair)
    return chain[::-1]


def _align_piece(written: Letters, rows: slice, heard: Letters, columns: slice) -> np.ndarray:
    """Needleman and Wunsch's alignment of two pieces, with a constant cost for a long gap."""
    row_cut = written.cut_cost[rows.start : rows.stop + 1]
    column_cut = heard.cut_cost[columns.start : columns.stop + 1]
    edge = (row_cut[:, None] < _MID_WORD_COST) & (column_cut < _MID_WORD_COST)
    equal = written.codes[rows, None] == heard.codes[columns]
    gain = np.where(
        equal, np.int8(_LETTER_SCORE) + edge[:-1, :-1] + edge[1:, 1:], np.int8(-_LETTER_SCORE)
    )
    steps = _LETTER_SCORE * np.arange(len(column_cut), dtype=np.int32)
    score = np.empty((len(row_cut), len(column_cut)), np.int32)
    above = np.full_like(steps, -(2**30))  # the best earlier row from which to skip text
    for i, row in enumerate(score):
        if i:
            np.maximum(
                score[i - 1] - _LETTER_SCORE, above - column_cut - (row_cut[i] + _GAP_COST), out=row
            )
            np.maximum(row[1:], score[i - 1, :-1] + gain[i - 1], out=row[1:])
        else:
            row[:] = -steps
        row[:] = np.maximum.accumulate(row + steps) - steps
        skipping = np.maximum.accumulate(row - column_cut) - column_cut - (row_cut[i] + _GAP_COST)
        np.maximum(row, skipping, out=row)
        np.maximum(above, row - row_cut[i], out=above)

    match = np.full(len(gain), -1)
    i, j = gain.shape
    while i and j:
        here, paid = score[i, j], score[i, j] + row_cut[i] + column_cut[j] + _GAP_COST
        if here == score[i - 1, j - 1] + gain[i - 1, j - 1]:
            i, j = i - 1, j - 1
            match[i] = columns.start + j if gain[i, j] > 0 else -1
        elif here == score[i - 1, j] - _LETTER_SCORE:
            i -= 1
        elif here == score[i, j - 1] - _LETTER_SCORE:
            j -= 1
        elif len(origins := np.flatnonzero(score[i, :j] - column_cut[:j] == paid)):
            j = origins[-1]
        else:
            i = np.flatnonzero(score[:i, j] - row_cut[:i] == paid)[-1]
    return match
