"""Texts as numbered tokens that are the same however they were typed or punctuated.

A token is a word or, in a script without spaces, a character. Case and accents do not count.
"""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from peakfinder.core.words import UNSPACED

UNKNOWN = 0  # the number of every word that is not in the transcript
_BREAK, _QUOTATION_MARK, _END_OF_TEXT = -1, -2, -3
_QUOTATION_MARKS = "\"'“”„‟‘’‚«»‹›「」『』〝〞>"  # a line of Markdown that starts with > is a quote
_INNER_APOSTROPHE = re.compile(r"['’‘`´ʼ](?<=[^\W_].)(?=\w)")
_TOKEN = re.compile(rf"[^\W_{UNSPACED}]+|[^ -]| (?<=[{UNSPACED}] )")
# Both are set by hand.
_STEM_LETTERS = 7  # words that share so many first letters count as forms of one word
_MISTYPED_LETTERS = range(4, 21)  # a shorter word with one letter changed is another word


def split_tokens(texts: Sequence[str]) -> list[str]:
    """The tokens and the marks of all the texts, with a null character after each text."""
    text = "".join(each.replace("\0", " ") + "\0" for each in texts)
    text = unicodedata.normalize("NFKD", _INNER_APOSTROPHE.sub("", text)).casefold()
    if accents := "".join(each for each in set(text) if unicodedata.category(each)[0] == "M"):
        text = re.sub(f"[{accents}]", "", text)
    return _TOKEN.findall(text)


class Edge(IntEnum):
    """What stands beside a token."""

    NOTHING = 0
    BREAK = 1  # punctuation, an emoji, or the start or end of the text
    QUOTATION_MARK = 2


class NumberedTokens(NamedTuple):
    """A row for each token of several texts."""

    number: np.ndarray  # in the vocabulary
    text: np.ndarray  # which text it is in
    before: np.ndarray  # the Edge on each side of it
    after: np.ndarray


class Vocabulary(dict[str, int]):
    """The number of each token of a transcript, also when it is inflected or mistyped."""

    def __init__(self, texts: Sequence[str]) -> None:
        super().__init__(dict.fromkeys(_QUOTATION_MARKS, _QUOTATION_MARK) | {"\0": _END_OF_TEXT})
        words = [each for each in dict.fromkeys(split_tokens(texts)) if each.isalnum()]
        self.stems = ["", *dict.fromkeys(word[:_STEM_LETTERS] for word in words)]  # by number
        self._numbers = {stem: number for number, stem in enumerate(self.stems)}
        self._near = {
            variant: self.exactly(word) for word in reversed(words) for variant in _variants(word)
        }

    def exactly(self, word: str) -> int:
        """A word's number, without allowing for typing mistakes."""
        return self._numbers.get(word[:_STEM_LETTERS], UNKNOWN)

    def __missing__(self, token: str) -> int:
        near = (self._near[each] for each in _variants(token) if each in self._near)
        self[token] = (self.exactly(token) or next(near, UNKNOWN)) if token.isalnum() else _BREAK
        return self[token]

    def tokens(self, texts: Sequence[str]) -> NumberedTokens:
        """The texts' tokens, one text after another."""
        numbers = np.fromiter(map(self.__getitem__, split_tokens(texts)), np.int32)
        is_token = numbers >= UNKNOWN
        text = (numbers == _END_OF_TEXT).cumsum()
        # A gap is the marks between two tokens, or between a token and the edge of its text.
        gap = is_token.cumsum() + text
        edges = np.full(gap[-1] + 1, Edge.NOTHING, np.int8)
        edges[0] = edges[gap[~is_token]] = Edge.BREAK
        edges[gap[numbers == _END_OF_TEXT] - 1] = Edge.BREAK
        edges[gap[numbers == _QUOTATION_MARK]] = Edge.QUOTATION_MARK
        after = gap[is_token]
        return NumberedTokens(numbers[is_token], text[is_token], edges[after - 1], edges[after])


def _variants(word: str) -> Iterator[str]:
    """The word, and the word less each letter. Two words that are one typo apart share one."""
    if len(word) in _MISTYPED_LETTERS:
        yield word
        yield from (word[:place] + word[place + 1 :] for place in range(len(word)))
