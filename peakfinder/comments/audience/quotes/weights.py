"""How much it tells that a comment has the same token as a place in the transcript, in bits.

A token weighs more the rarer it is, in its language and in the transcript. It weighs less in a
phrase that is said many times, and nothing in a stock phrase or in the video's title.
"""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from peakfinder.comments.audience.quotes.tokens import UNKNOWN, Vocabulary, split_tokens
from peakfinder.core.words import UNSPACED

MAX_PLACES = 3  # a phrase that is said more often than this marks no moment

_COMMON_WORDS = Path(__file__).with_name("common_words.tsv")
_STOCK_PHRASES = Path(__file__).with_name("stock_phrases.txt")
_TOP_WORD_SHARE = 0.1  # by Zipf's law, the word of rank r is about this share of a text, over r
# The others are set by hand.
_PREDICTABLE_BITS = 4.0  # of a word's surprisal, which the words before it explain
_LEAST_BITS, _MOST_BITS = 1.5, 9.0
_LEAST_LISTED = 0.3  # of the transcript's tokens, for a list to be that of its language
_BITS_PER_LETTER = 1.3  # in a language without a list, where longer words are the rarer ones
_PRIOR_TOKENS = 5000  # added to a transcript's, since a short one makes every word look frequent
_WORDS_PER_CHARACTER = 0.6  # in Chinese and Japanese
_PHRASE_WORDS, _PHRASE_CHARACTERS = 3, 6  # the shortest run of tokens that counts as a phrase


def token_weights(said: np.ndarray, vocabulary: Vocabulary, titles: Sequence[str]) -> np.ndarray:
    """The weight of each of the transcript's tokens, which are `said` by their numbers."""
    counts = np.bincount(said, minlength=len(vocabulary.stems))
    is_character = np.array([bool(re.match(f"[{UNSPACED}]", each)) for each in vocabulary.stems])
    in_transcript = np.log2((len(said) + _PRIOR_TOKENS) / np.maximum(counts, 1))
    rank = max(_ranks(vocabulary), key=lambda each: counts[np.isfinite(each)].sum())
    if counts[np.isfinite(rank)].sum() >= _LEAST_LISTED * len(said):
        in_language = np.log2(rank / _TOP_WORD_SHARE)
        size = np.where(is_character, _WORDS_PER_CHARACTER, 1)
    else:
        letters = np.array(list(map(len, vocabulary.stems)))
        in_language, size = _PREDICTABLE_BITS + _BITS_PER_LETTER * letters, np.ones(len(counts))
    bits = np.minimum(in_transcript, in_language) - _PREDICTABLE_BITS
    weights = (size * bits.clip(_LEAST_BITS, _MOST_BITS))[said]

    length = _PHRASE_CHARACTERS if is_character[said].mean() > 0.5 else _PHRASE_WORDS
    weights *= np.minimum(MAX_PLACES / _repetitions(said, length), 1)
    spelled = _spelled(said.tolist())
    for phrase in _ignored_phrases(vocabulary, titles, length):
        for found in re.finditer(re.escape(phrase), spelled):
            weights[found.start() : found.end()] = 0
    return weights


def phrase_keys(numbers: np.ndarray, length: int) -> np.ndarray:
    """A hash of each run of `length` tokens, by its first row."""
    count = max(len(numbers) - length + 1, 0)
    keys = np.zeros(count, np.int64)
    for place in range(length):
        keys = keys * 1_000_003 + numbers[place : place + count]
    return keys


def _repetitions(said: np.ndarray, length: int) -> np.ndarray:
    """For each token, how often the most frequent phrase that holds it is said."""
    _, phrase, counts = np.unique(
        phrase_keys(said, length), return_inverse=True, return_counts=True
    )
    most = np.ones(len(said), int)
    for place in range(length):
        held = most[place : place + len(phrase)]
        np.maximum(held, counts[phrase], out=held)
    return most


def _lines(path: Path) -> list[str]:
    return [line for line in path.read_text("utf-8").splitlines() if line and line[0] != "#"]


def _ranks(vocabulary: Vocabulary) -> Iterator[np.ndarray]:
    """For each listed language, each stem's rank by frequency; infinite where it is not listed."""
    for line in _lines(_COMMON_WORDS):
        numbers = list(map(vocabulary.exactly, line.split()[1:]))
        rank = np.full(len(vocabulary.stems), np.inf)
        np.minimum.at(rank, numbers, np.arange(1, len(numbers) + 1))
        yield rank


def _spelled(numbers: Sequence[int]) -> str:
    """A character for each token, so that a phrase can be searched for as a string."""
    return "".join(map(chr, numbers))


def _ignored_phrases(vocabulary: Vocabulary, titles: Sequence[str], length: int) -> set[str]:
    """The stock phrases and every phrase in the titles, of those that the transcript may hold."""

    def spelled(text: str) -> str:
        return _spelled(
            [vocabulary.exactly(each) for each in split_tokens([text]) if each.isalnum()]
        )

    phrases = {spelled(each) for line in _lines(_STOCK_PHRASES) for each in line.split(",")}
    for title in map(spelled, titles):
        firsts = range(max(len(title) - length, 0) + 1)
        phrases |= {title[first : first + length] for first in firsts}
    return {each for each in phrases if each and chr(UNKNOWN) not in each}
