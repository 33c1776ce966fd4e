"""Word ratings against EmoBank's dev sentences, and how quickly they load and rate.

    python benchmarks/lexicon.py DATA

DATA holds emobank/ and word_norms/. Whissell's row needs recipes/lexicon/whissell.py run first.
A sentence's score is the mean over its rated words; sentences with none are left out.
"""

import sys
import timeit
from pathlib import Path

import numpy as np
import pandas as pd
from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

from peakfinder.core import Words
from peakfinder.errors import InputError
from peakfinder.lexicon import affect_intensity, rate_words
from peakfinder.lexicon.choice import load_lexicon
from peakfinder.lexicon.ratings import shipped_languages, shipped_lexicon

GLASGOW = Path("word_norms", "glasgow_norms.csv")


def as_words(sentences: pd.Series) -> Words:
    """The running words, with their sentence's row as the utterance."""
    words = sentences.reset_index(drop=True).str.split().explode()
    words = words[words.str.contains("[A-Za-z]", na=False)]
    return Words.of(words.index, words.index, words.to_numpy(), utterance=words.index)


def agreement(data: Path, emobank: pd.DataFrame) -> None:
    dev = emobank[emobank.split == "dev"].reset_index()
    truth = pd.DataFrame({"v": (dev.V - 3) / 2, "a": (dev.A - 3) / 2})
    truth["eq1"] = affect_intensity(truth.v, truth.a)
    print("| lexicon | valence | arousal | Eq. 1 | words covered |\n" + "| --- " * 5 + "|")
    glasgow = data / GLASGOW
    for name, lexicon in (("ours", "en"), ("Whissell", "whissell"), ("Glasgow Norms", glasgow)):
        try:
            words = rate_words(as_words(dev.text), language="en", lexicon=lexicon)
        except InputError as error:
            print(error, file=sys.stderr)
            continue
        rated = pd.DataFrame({"v": words.valence, "a": words.arousal})
        rated["eq1"] = affect_intensity(rated.v, rated.a)
        scores = rated.groupby(words.utterance).mean().corrwith(truth)
        print(
            f"| {name} |", *(f"{each:.3f} |" for each in scores), f"{rated.v.notna().mean():.1%} |"
        )
    vader = SentimentIntensityAnalyzer()
    compound = dev.text.map(lambda text: vader.polarity_scores(text)["compound"])
    scores = compound.corr(truth.v), compound.abs().corr(truth.a), compound.abs().corr(truth.eq1)
    print("| VADER (its size for the last two) |", *(f"{each:.3f} |" for each in scores), "|")


def speed(data: Path, emobank: pd.DataFrame) -> None:
    words = as_words(emobank.text)[:100_000]
    steps = {
        f"load {each}": lambda each=each: shipped_lexicon.__wrapped__(each)
        for each in shipped_languages()
    }
    steps["load the Glasgow Norms, as a file"] = lambda: load_lexicon(data / GLASGOW)
    steps[f"rate {len(words):,} words"] = lambda: rate_words(words)
    print("\n| step | ms, best of 5 |\n| --- | --- |")
    for name, step in steps.items():
        print(f"| {name} | {1000 * np.min(timeit.repeat(step, number=1, repeat=5)):.0f} |")


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    table = pd.read_csv(folder / "emobank" / "emobank.csv", keep_default_na=False)
    agreement(folder, table)
    speed(folder, table)
