"""List each language's commonest tokens, by which a quote is told from everyday phrases.

    python -m recipes.quotes.common_words

It takes half a minute, and writes the list into the package.
"""

from collections import Counter
from itertools import islice
from pathlib import Path

import wordfreq

from peakfinder.comments.audience.quotes import tokens

LISTED = 500  # a rarer token has nearly the greatest weight anyway
WORDS_READ = 10_000  # so that a Chinese character is counted in most of the words that have it
HEADER = """\
# Each language's commonest tokens, in order of frequency. Made by recipes/quotes/common_words.py.
# Derived from the data of wordfreq 3.1 (Robyn Speer, 2022; https://github.com/rspeer/wordfreq),
# under CC BY-SA 4.0, which is this file's licence too. wordfreq draws on Wikipedia, OpenSubtitles,
# SUBTLEX (Brysbaert and others; freely available data), Google Books Ngrams and other corpora.
"""


def commonest(language: str) -> list[str]:
    shares: Counter[str] = Counter()
    for word, share in islice(wordfreq.get_frequency_dict(language, "small").items(), WORDS_READ):
        for token in tokens.split_tokens([word]):
            if token.isalpha():
                shares[token] += share
    return [token for token, _ in shares.most_common(LISTED)]


def main() -> None:
    languages = sorted(wordfreq.available_languages("small"))
    lines = "".join(f"{each}\t{' '.join(commonest(each))}\n" for each in languages)
    Path(tokens.__file__).with_name("common_words.tsv").write_text(HEADER + lines, "utf-8")


if __name__ == "__main__":
    main()
