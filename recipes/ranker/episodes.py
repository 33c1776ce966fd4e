"""Spliced episodes with known peaks, clean and degraded, for training and testing the ranker."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np

from peakfinder.analysis.inputs import Inputs
from peakfinder.analysis.pipeline import analyse_inputs
from peakfinder.core import FRAMES_PER_STEP, Episode, Span, Words, frame_at, step_at
from peakfinder.core.series import numbered
from peakfinder.evaluation.corpora.emodb import AROUSED, NEUTRAL, Clip
from peakfinder.evaluation.splicing import RATE, Piece, at_level, spliced
from peakfinder.io.notes import Notes
from peakfinder.lexicon import rate_words
from recipes.ranker import sounds

CONDITIONS = ("as recorded", "level-normalised", "disturbed", "two named", "two unnamed")
_LEVEL_RMS = 0.03
# Each with its longest length in seconds.
_DISTURBANCES = [(sounds.slam, 1), (sounds.music, 9), (sounds.cough, 2), (sounds.applause, 6)]
_SPEAKER_ERROR, _PHRASE_ERROR, _PHRASE_STEPS = 0.08, 0.1, 25  # of arousal; set by hand
_samples = cache(Clip.samples)


def acted_episode(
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

    def turn(emotions: str, most: int) -> Iterator[Piece]:
        actor = actors[rng.random() < second]
        pool = [clip for clip in clips if clip.speaker == actor and clip.emotion in emotions]
        for index in rng.choice(len(pool), rng.integers(1, most + 1)):
            sound = _samples(pool[index])
            sound = sound if condition == "as recorded" else at_level(sound, _LEVEL_RMS)
            yield Piece(sound, pool[index].text, actor if condition == "two named" else "")

    def calm_turn() -> Iterator[Piece]:
        yield from turn(NEUTRAL, 4)
        if condition == "disturbed" and rng.random() < 0.3:
            make, longest = _DISTURBANCES[rng.integers(len(_DISTURBANCES))]
            sound = make(rng, longest * rng.uniform(0.4, 1))
            yield Piece(at_level(sound, _LEVEL_RMS * rng.uniform(1, 4)))

    aroused = [turn(AROUSED, 3) for _ in range(peaks)]
    made = spliced(calm_turn, aroused, rng, seconds=rng.uniform(106, 226), language="de")
    if condition == "disturbed":
        disturb(made.samples, rng)
    words = made.words if condition == "two named" or rng.random() < 0.5 else None
    analysis = analyse_inputs(Inputs(made.samples, words, sample_rate=RATE, notes=Notes(log=False)))
    return replace(Episode.of(analysis, made.truth), id=f"{condition} {'+'.join(actors)}")


def disturb(samples: np.ndarray, rng: np.random.Generator) -> None:
    """Slam doors over the talk, change the microphone for a stretch, and the gain for two more."""

    def stretch(shortest: float, longest: float) -> np.ndarray:
        return samples[rng.integers(len(samples) - RATE) :][
            : int(rng.uniform(shortest, longest) * RATE)
        ]

    for part in (stretch(0.4, 0.9) for _ in range(3)):
        part += at_level(sounds.slam(rng, 1), _LEVEL_RMS * rng.uniform(2, 6))[: len(part)]
    part = stretch(10, 80)
    part[:] = sounds.other_microphone(rng, part)
    for part in (stretch(6, 20), stretch(20, 120)):
        part *= 10 ** (rng.choice([-1, 1, 1]) * rng.uniform(6, 14) / 20)


def subdued(episode: Episode) -> Episode:
    """One voice's peaks at half their rise in pitch, spectrum and arousal: actors exaggerate."""
    (track,) = episode.contours
    pitch, cepstra = track.pitch_hz.copy(), track.cepstra.copy()
    voiced = np.isfinite(pitch[FRAMES_PER_STEP // 2 :: FRAMES_PER_STEP])
    usual_hz, usual = np.nanmedian(pitch), np.median(cepstra[np.flatnonzero(voiced)], axis=0)
    arousal = episode.arousal.copy()
    usual_arousal = np.median(arousal[np.flatnonzero(voiced)])
    for peak in episode.truth:
        frames, steps = slice(*frame_at(peak)), slice(*step_at(peak))
        pitch[frames] *= np.sqrt(usual_hz / np.nanmedian(pitch[frames]))
        cepstra[steps] += (usual - np.median(cepstra[steps][voiced[steps]], axis=0)) / 2
        arousal[steps] = (arousal[steps] + usual_arousal) / 2
    track = replace(track, pitch_hz=pitch, cepstra=cepstra)
    return replace(episode, contours=(track,), arousal=arousal)


def with_arousal_error(episode: Episode, rng: np.random.Generator) -> Episode:
    """As the arousal network would rate strangers. It learned from these actors, and errs less."""
    count, turns = len(episode.arousal), episode.turns
    speakers, speaker = numbered(turns.speaker)
    by_speaker = rng.normal(0, _SPEAKER_ERROR, len(speakers))[speaker[turns.rows_by_step(count)]]
    by_phrase = rng.normal(0, _PHRASE_ERROR, count).repeat(_PHRASE_STEPS)[:count]
    return replace(episode, arousal=(episode.arousal + by_speaker + by_phrase).clip(0, 1))


def passages(use: str) -> list[str]:
    """Passages of grief, fury and joy, written by a language model, to "train" or to "test" on."""
    table = Path(__file__).with_name("passages.tsv").read_text(encoding="utf-8")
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
