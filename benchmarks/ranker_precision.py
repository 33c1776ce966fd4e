"""The shipped ranker on data that it was not trained on.

    python -m benchmarks.ranker_precision DATA

DATA holds ASED_V1/, testimony/, cleaned_ted_data/ and speech/ (docs/figures.md).
"""

import json
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

import peakfinder
from peakfinder.core import Episode, Findings, Span, WindowGrid, Words
from peakfinder.core.sentences import sentence_ends
from peakfinder.evaluation.corpora.emodb import Clip
from peakfinder.evaluation.matching import count_hits
from peakfinder.lexicon import rate_words
from peakfinder.ranking.finding import find_peaks
from peakfinder.ranking.moment_spans import Length
from recipes.network.corpora import ased
from recipes.ranker.episodes import CONDITIONS, acted_episode, passages, with_passage
from recipes.ranker.life_stories import SECONDS_PER_WORD, as_recognised

_EPISODES = 25  # for each condition
_TALKS = 200
_LINE_SECONDS = 10.0  # before a reaction


def found(episode: Episode, **options: object) -> Findings:
    return find_peaks(episode, WindowGrid(episode.duration), **options)


def percentiles(episode: Episode) -> Iterator[float]:
    """For each true peak, the share of equally long stretches whose best score is lower."""
    findings = found(episode, k=1)
    scores = np.nan_to_num(findings.scores, nan=-99)
    for start, end in episode.truth:
        best = sliding_window_view(scores, round(end - start - findings.grid.window) + 1).max(
            axis=1
        )
        yield float(np.mean(best < best[min(round(start), len(best) - 1)]))


def testimonies(folder: Path) -> Iterator[Episode]:
    """Life stories, with the passages around which a transcriber marked weeping."""
    for name, spans in json.loads((folder / "weeping.json").read_bytes()).items():
        yield Episode.of(peakfinder.analyse(folder / f"{name}.srt", language="en"), spans)


def talks(folder: Path, reaction: str) -> Iterator[Episode]:
    """Talks with synthetic times and no marks. The peaks are the lines before each reaction."""
    for path in sorted(folder.glob("*/*.md"))[::12][:_TALKS]:
        text, ends = [], []
        for token in re.findall(r"\([A-Z][\w ]*\)|\S+", path.read_text("utf-8")):
            if token == f"({reaction})":
                ends.append(len(text) * SECONDS_PER_WORD)
            elif not token.startswith("("):
                text.append(token)
        edges = np.arange(len(text) + 1) * SECONDS_PER_WORD
        inside = (end for end in ends if _LINE_SECONDS < end < edges[-1] - _LINE_SECONDS)
        if truth := tuple(Span(end - _LINE_SECONDS, end) for end in inside):
            words = rate_words(Words.of(edges[:-1], edges[1:], text), language="en")
            yield Episode(path.stem, edges[-1], (), words, truth)


def acted(data: Path, condition: str, peaks: int) -> Iterator[Episode]:
    """Amharic actors' neutral clips, spliced around angry and happy ones."""
    emotions = {"n": "N", "a": "W", "h": "F"}
    clips = [
        Clip(c.path, c.speaker, emotions[c.emotion], "")
        for c in ased(data)
        if c.emotion in emotions
    ]
    actors = sorted(set.intersection(*({c.speaker for c in clips if c.emotion == e} for e in "NW")))
    for number in range(_EPISODES):
        rng = np.random.default_rng([CONDITIONS.index(condition), number])
        yield acted_episode(
            clips, tuple(rng.choice(actors, 2, replace=False)), condition, rng, peaks
        )


def share_found(episode: Episode) -> float:
    spans = [Span(peak.start, peak.end) for peak in found(episode)]
    return count_hits(spans, episode.truth) / len(episode.truth)


def whole_sentences(episode: Episode) -> Iterator[bool]:
    """For each of the top five moments, whether it begins and ends with a sentence."""
    words = episode.words
    closes = np.append(True, sentence_ends(words.text))
    for peak in found(episode, k=5, length=Length()):
        first, stop = np.searchsorted(words.midpoint, [peak.start, peak.end])
        yield bool(closes[first] and closes[stop])


def row(name: str, values: Iterable[float]) -> None:
    measured: Sequence[float] = list(values)
    error = np.std(measured, ddof=1) / np.sqrt(len(measured))
    print(f"| {name} | {len(measured)} | {np.mean(measured):.2f} ± {error:.2f} |", flush=True)


def main(data: Path) -> None:
    print("| test | cases | mean ± standard error |\n| --- | --- | --- |")
    for condition in CONDITIONS[1:]:
        row(f"acted, {condition}: P@3", map(share_found, acted(data, condition, 3)))
    notes = (" ".join(found(each).notes) for each in acted(data, "two unnamed", 0))
    row("acted, two unnamed, no peak: called flat", ("is flat" in each for each in notes))
    stories = list(testimonies(data / "testimony"))
    row("weeping: percentile", (each for story in stories for each in percentiles(story)))
    plain = map(as_recognised, stories)
    row("the same without punctuation", (each for story in plain for each in percentiles(story)))
    row(
        "moments of whole sentences", (each for story in stories for each in whole_sentences(story))
    )
    for reaction in ("Applause", "Laughter"):
        lines = (
            each
            for talk in talks(data / "cleaned_ted_data", reaction)
            for each in percentiles(talk)
        )
        row(f"the line before {reaction.lower()}: percentile", lines)
    reading = peakfinder.analyse(data / "speech/reading.mp3", data / "speech/reading.srt")
    rng = np.random.default_rng(0)
    calm = (with_passage(Episode.of(reading), each, rng) for each in passages("test") * 3)
    row("a passage said calmly: in the top three", map(share_found, calm))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
