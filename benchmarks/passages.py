"""The passage model on its own: passages where people wept, calm charged passages, and speed.

    python -m benchmarks.passages DATA

DATA holds testimony/, which is for evaluation only.
"""

import json
import sys
import time
from pathlib import Path

import numpy as np

from peakfinder.core import Words
from peakfinder.lexicon.passages import passage_languages, rate_passages
from peakfinder.lexicon.passages.table import shipped_table
from peakfinder.transcripts import read_transcript

WINDOW_S = 10  # as in tests/ranking/test_precision.py
TAPERS_S = (10, 20, 30, 45)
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
    speed()
