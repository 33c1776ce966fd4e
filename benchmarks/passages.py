"""The passage model on its own: passages where people wept, calm charged passages, and speed.

    python -m benchmarks.passages DATA

DATA is the folder that holds testimony/, which is for evaluation only.
"""

import json
import sys
import time
from pathlib import Path

import numpy as np

from peakfinder.core import Words
from peakfinder.lexicon.passages import passage_languages, rate_passages, rate_texts
from peakfinder.lexicon.passages.table import shipped_table
from peakfinder.transcripts import read_transcript

WINDOW_S = 10  # as in tests/ranking/test_precision.py
TAPERS_S = (10, 20, 30, 45)
TALKS = Path(__file__).parents[1] / "tests" / "lexicon" / "talks"
WORDS_PER_S = 2.5
FEWEST_WORDS = 5  # a mean over fewer words is drawn toward 0


def tapered_means(words: Words, values: np.ndarray, length_s: int) -> np.ndarray:
    """At each whole second, the mean of the words' values under a Hann taper of this length."""
    seconds = words.midpoint.round().astype(int)
    taper = np.hanning(length_s // 2 * 2 + 1)
    total, count = (
        np.convolve(np.bincount(seconds, each), taper, "same") for each in (values, None)
    )
    return total / np.maximum(count, FEWEST_WORDS)


def weeping(folder: Path) -> None:
    """The percentile of each marked passage's best window among equally long stretches."""
    percentiles: dict[int, list[float]] = {length: [] for length in TAPERS_S}
    for name, passages in json.loads((folder / "weeping.json").read_bytes()).items():
        read = read_transcript(folder / f"{name}.srt")
        words = Words.of(read.start, read.end, read.text, language="en")
        significance = rate_passages(words).significance
        for length, found in percentiles.items():
            scores = tapered_means(words, significance, length)[WINDOW_S // 2 : -WINDOW_S // 2]
            for start, end in passages:
                windows = round(end - start - WINDOW_S) + 1
                best = np.lib.stride_tricks.sliding_window_view(scores, windows).max(axis=1)
                found.append(np.mean(best < best[min(round(start), len(best) - 1)]))
    for length, found in percentiles.items():
        error = np.std(found) / len(found) ** 0.5
        print(f"Weeping, {length} s taper: {np.mean(found):.3f} ± {error:.3f} of {len(found)}")


def read_talk(language: str) -> dict[str, list[str]]:
    """Model-written passages that nothing was trained on: ordinary, painful and pleasant."""
    talk: dict[str, list[str]] = {}
    for line in (TALKS / f"{language}.txt").read_text("utf-8").splitlines():
        tone, _, text = line.partition(": ")
        talk.setdefault(tone, []).append(text)
    return talk


def charged_ranks(language: str) -> list[int]:
    """The rank of each charged passage, put alone among 36 ordinary ones: 12, in three orders."""
    talk = read_talk(language)
    random = np.random.default_rng(0)
    ranks = []
    for charged in talk["painful"] + talk["pleasant"]:
        passages = [text for _ in range(3) for text in random.permutation(talk["ordinary"])]
        place = random.integers(len(passages))
        passages.insert(place, charged)
        texts = " ".join(passages).split()
        times = np.arange(len(texts)) / WORDS_PER_S
        significance = rate_passages(Words.of(times, times, texts, language=language)).significance
        ends = np.cumsum([len(text.split()) for text in passages])
        means = np.array([each.mean() for each in np.split(significance, ends[:-1])])
        ranks.append(int((means >= means[place]).sum()))
    return ranks


def charged_passages() -> None:
    for language in passage_languages():
        table = shipped_table(language)
        rated = {
            tone: [rate_texts(text.split(), table) for text in texts]
            for tone, texts in read_talk(language).items()
        }
        ordinary, charged = (
            np.mean([each.significance.mean() for each in ratings])
            for ratings in (rated["ordinary"], rated["painful"] + rated["pleasant"])
        )
        tones = sum(each.valence.mean() < 0 for each in rated["painful"])
        tones += sum(each.valence.mean() > 0 for each in rated["pleasant"])
        print(
            f"{language}: ranks {charged_ranks(language)}, {tones} tones right; "
            f"significance {charged:.2f}, against {ordinary:.2f} for ordinary passages"
        )


def speed() -> None:
    """CPU time for an hour of words, drawn by their frequency, with the table not yet loaded."""
    import wordfreq

    for language in passage_languages():
        shares = wordfreq.get_frequency_dict(language, "small")
        chances = np.array(list(shares.values()))
        texts = np.random.default_rng(0).choice(list(shares), 10_000, p=chances / chances.sum())
        times = np.linspace(0, 3600, len(texts))
        words = Words.of(times, times, texts.tolist(), language=language)
        spent = []
        for _ in range(5):
            shipped_table.cache_clear()
            began = time.process_time()
            rate_passages(words)
            spent.append(time.process_time() - began)
        print(f"{language}: {np.median(spent):.3f} s for {len(texts):,} words")


if __name__ == "__main__":
    weeping(Path(sys.argv[1]) / "testimony")
    charged_passages()
    speed()
