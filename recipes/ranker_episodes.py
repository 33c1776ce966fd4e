"""Spliced episodes with known peaks, clean and degraded, for training and testing the ranker."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import ranker_sounds as sounds

from peakfinder.analysis.pipeline import load_episode
from peakfinder.analysis.speakers.ticks import tick_at
from peakfinder.core import FRAMES_PER_CEPSTRUM, Episode, Span, Words, frame_at
from peakfinder.evaluation.corpora.emodb import AROUSED, NEUTRAL, RATE, Clip
from peakfinder.lexicon import rate_words
from peakfinder.settings import Settings

CONDITIONS = ("as recorded", "level-normalised", "disturbed", "two named", "two unnamed")
_LEVEL = 0.03
_GAP = 14.0  # seconds of calm at least, so that each peak can have a window to itself
_INTRUDERS = [(sounds.slam, 1), (sounds.music, 9), (sounds.cough, 2), (sounds.applause, 6)]
_samples = cache(Clip.samples)


def spliced(
    clips: Sequence[Clip],
    actors: tuple[str, str],
    condition: str,
    rng: np.random.Generator,
    peaks: int = 3,
) -> Episode:
    """Two to four minutes of neutral clips around up to three peaks of one to three aroused clips.

    The second actor takes a fifth to a half of the turns where the condition has two voices. All
    but "as recorded" set every clip to one level. Half of the episodes have a transcript.
    """
    second = rng.uniform(0.2, 0.5) if condition.startswith("two") else 0
    gaps = _GAP + rng.uniform(50, 170) * rng.dirichlet(np.ones(4))
    pieces, rows, truth, now = [], [], [], 0.0

    def add(sound: np.ndarray) -> Span:
        nonlocal now
        pause = rng.normal(0, 1e-4, int(rng.uniform(0.1, 0.8) * RATE))
        span, now = Span(now, now + len(sound) / RATE), now + (len(sound) + len(pause)) / RATE
        pieces.extend([sound, pause])
        return span

    def take_turn(emotions: str, most: int) -> Span:
        actor, spans = actors[rng.random() < second], []
        pool = [clip for clip in clips if clip.speaker == actor and clip.emotion in emotions]
        for index in rng.choice(len(pool), rng.integers(1, most + 1)):
            sound, text = _samples(pool[index]), pool[index].text.split()
            spans.append(
                add(sound if condition == "as recorded" else sounds.at_level(sound, _LEVEL))
            )
            edges = np.linspace(*spans[-1], len(text) + 1)
            name = actor if condition == "two named" else ""
            rows.extend((*edges[n : n + 2], word, name, len(pieces)) for n, word in enumerate(text))
        return Span(spans[0].start, spans[-1].end)

    for number, gap in enumerate(gaps):
        until = now + gap
        while now < until:
            take_turn(NEUTRAL, 4)
            if condition == "disturbed" and rng.random() < 0.3:
                make, longest = _INTRUDERS[rng.integers(len(_INTRUDERS))]
                add(
                    sounds.at_level(
                        make(rng, longest * rng.uniform(0.4, 1)), _LEVEL * rng.uniform(1, 4)
                    )
                )
        if number < peaks:
            truth.append(take_turn(AROUSED, 3))
    samples = np.concatenate(pieces, dtype=np.float32)
    if condition == "disturbed":
        disturb(samples, rng)
    episode = load_episode(samples, None, Settings(), sample_rate=RATE)
    if condition == "two named" or rng.random() < 0.5:
        episode = replace(
            episode, words=rate_words(Words.of(*zip(*rows, strict=True), language="de"))
        )
    return replace(episode, id=f"{condition} {'+'.join(actors)}", truth=tuple(truth))


def disturb(samples: np.ndarray, rng: np.random.Generator) -> None:
    """Slam doors over the talk, change the microphone for a stretch, and the gain for two more."""

    def stretch(shortest: float, longest: float) -> np.ndarray:
        return samples[rng.integers(len(samples) - RATE) :][
            : int(rng.uniform(shortest, longest) * RATE)
        ]

    for part in (stretch(0.4, 0.9) for _ in range(3)):
        part += sounds.at_level(sounds.slam(rng, 1), _LEVEL * rng.uniform(2, 6))[: len(part)]
    part = stretch(10, 80)
    part[:] = sounds.other_microphone(rng, part)
    for part in (stretch(6, 20), stretch(20, 120)):
        part *= 10 ** (rng.choice([-1, 1, 1]) * rng.uniform(6, 14) / 20)


def subdued(episode: Episode) -> Episode:
    """One voice's peaks at half their rise in pitch and spectrum: actors overdo it, most do not."""
    (track,) = episode.contours
    pitch, cepstra = track.pitch_hz.copy(), track.cepstra.copy()
    voiced = np.isfinite(pitch[FRAMES_PER_CEPSTRUM // 2 :: FRAMES_PER_CEPSTRUM])
    usual_hz, usual = np.nanmedian(pitch), np.median(cepstra[np.flatnonzero(voiced)], axis=0)
    for peak in episode.truth:
        frames, ticks = slice(*frame_at(peak)), slice(*tick_at(peak))
        pitch[frames] *= np.sqrt(usual_hz / np.nanmedian(pitch[frames]))
        cepstra[ticks] += (usual - np.median(cepstra[ticks][voiced[ticks]], axis=0)) / 2
    return replace(episode, contours=(replace(track, pitch_hz=pitch, cepstra=cepstra),))


def passages(use: str) -> list[str]:
    """Passages of grief, fury and joy, written by a language model, to "train" or to "test" on."""
    table = Path(__file__).with_name("ranker_passages.tsv").read_text(encoding="utf-8")
    return [line.split("\t")[2] for line in table.splitlines() if line.startswith(f"{use}\t")]


def with_passage(reading: Episode, passage: str, rng: np.random.Generator) -> Episode:
    """The same sound, with the passage in place of ten seconds of the transcript."""
    start = rng.uniform(5, reading.duration - 15)
    text, words = passage.split(), reading.words
    kept = words[(words.midpoint < start) | (words.midpoint > start + 10)]
    edges = np.linspace(start, start + 10, len(text) + 1)
    words = Words.of([*kept.start, *edges[:-1]], [*kept.end, *edges[1:]], [*kept.text, *text])
    return replace(
        reading, words=rate_words(words, language="en"), truth=(Span(start, start + 10),)
    )
