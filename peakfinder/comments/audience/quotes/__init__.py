"""The places in a transcript that comments quote, with or without quotation marks."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from peakfinder.comments.audience.quotes.alignment import TranscriptIndex
from peakfinder.comments.audience.quotes.tokens import Vocabulary
from peakfinder.comments.audience.quotes.weights import MAX_PLACES, token_weights
from peakfinder.core import Seconds, Words
from peakfinder.core.series import groups

_LEAST_BITS = 36.0  # for a match to be a quote; chosen on the "choice" half of benchmarks/quotes.py
# The others are set by hand.
_TIE_BITS = 5.0  # a match that is this close to the best is as likely to be meant
_SAME_PLACE_TOKENS = 12
_CHARACTERS_AT_ONCE = 300_000  # of comments, which bounds the memory

Quote = list[Seconds]  # the middle of each place where its words are said


class _Match(NamedTuple):
    text: int
    first: int  # rows of the comments' tokens
    last: int
    place: int  # the row of the transcript's token at its middle
    bits: float


def find_quotes(
    texts: Sequence[str], words: Words, titles: Sequence[str] = ()
) -> dict[str, list[Quote]]:
    """The quotes in each text that has any. The words of `titles` are no quote."""
    words = words[np.argsort(words.sentence, kind="stable")]  # as others interrupt
    vocabulary = Vocabulary(words.text.tolist())
    if not vocabulary.stems[1:]:
        return {}
    said = vocabulary.tokens(words.text.tolist())
    index = TranscriptIndex(said.number, token_weights(said.number, vocabulary, titles))
    times = words.midpoint[said.text].tolist()

    distinct, quotes = list(dict.fromkeys(texts)), defaultdict(list)
    for _, rows in groups(np.cumsum([len(text) + 1 for text in distinct]) // _CHARACTERS_AT_ONCE):
        tokens = vocabulary.tokens([distinct[row] for row in rows.tolist()])
        first, last, shift, bits = index.matches(tokens)
        text, place = (
            rows[tokens.text[first]],
            ((first + last) // 2 + shift).clip(0, len(times) - 1),
        )
        order = np.lexsort((-bits, text))
        order = order[bits[order] >= _LEAST_BITS - _TIE_BITS]
        columns = (each[order].tolist() for each in (text, first, last, place, bits))
        for row, matches in groupby(map(_Match, *columns), attrgetter("text")):
            for places in _quoted_places(list(matches)):
                quotes[distinct[row]].append([times[place] for place in places])
    return dict(quotes)


def _quoted_places(matches: list[_Match]) -> Iterator[list[int]]:
    """For each quote among a comment's matches, which come best first, the places that fit it."""
    while matches and matches[0].bits >= _LEAST_BITS:
        best, others, places = matches[0], [], [matches[0].place]
        for each in matches[1:]:
            if each.last < best.first or best.last < each.first:
                others.append(each)
            elif each.bits >= best.bits - _TIE_BITS:
                is_new = all(abs(each.place - place) > _SAME_PLACE_TOKENS for place in places)
                places += [each.place] * is_new
        if len(places) <= MAX_PLACES:
            yield sorted(places)
        matches = others
