"""Recordings, contours and words for the ranker's tests. No sound here is one it was trained on."""

from functools import cache
from pathlib import Path

import numpy as np

import peakfinder
from peakfinder.analysis.speakers.turns import with_turns
from peakfinder.audio import open_recording
from peakfinder.core import Contours, Episode, WindowGrid, Words
from peakfinder.lexicon import rate_words
from peakfinder.ranking.finding import find_peaks

RATE = 16_000
SAMPLE = Path(peakfinder.__file__).with_name("sample") / "interview.ogg"
OUTBURSTS = [(25.5, 32.4), (55.5, 63.1), (83.0, 93.3)]  # of the sample: Guest, Guest, Host


@cache
def samples_of(path, seconds=None):
    recording = open_recording(path)
    return recording.excerpt(0, seconds or recording.duration, RATE)


def heard(samples, transcript=None, rate=RATE):
    return peakfinder.analyse(samples.astype(np.float32), transcript, sample_rate=rate)


def peaks_of(episode, window=10.0, hop=1.0, **options):
    return find_peaks(episode, WindowGrid(episode.duration, window, hop), **options)


def covered(findings, spans):
    """How many spans some peak overlaps by 2 s, by the whole span, or by half its own length."""
    return sum(
        any(
            min(p.end, b) - max(p.start, a) >= min(2, b - a, (p.end - p.start) / 2)
            for p in findings
        )
        for a, b in spans
    )


def talk(seconds, hz=120.0, *, rises=(), speaker="", turns=None):
    """Steady contours. Each rise is (start, end, semitones, dB); `turns` are the spans spoken."""
    rng, time = np.random.default_rng(int(hz)), np.arange(round(seconds * 100)) / 100
    semitones, level = rng.normal(0, 0.3, len(time)), 60 + rng.normal(0, 1, len(time))
    for start, end, higher, louder in rises:
        semitones += higher * ((start <= time) & (time < end))
        level += louder * ((start <= time) & (time < end))
    on = np.any([(a <= time) & (time < b) for a, b in turns or [(0, seconds)]], axis=0)
    pitch = np.where(on & (time % 0.5 < 0.35), hz * 2 ** (semitones / 12), np.nan)
    voicing, nuclei = np.isfinite(pitch) * 0.8, np.zeros(len(time), bool)
    return Contours(pitch, voicing, np.where(on, level, np.nan), nuclei, speaker=speaker)


def said(seconds, passages=(), language="en"):
    """Three dull words a second, but for each (start, text) of `passages`."""
    dull = "then we put it on the table and"
    text = np.resize(dull.split(), round(seconds * 3)).astype(object)
    for start, passage in passages:
        text[round(start * 3) :][: len(passage.split())] = passage.split()
    start = np.arange(len(text)) / 3
    return rate_words(Words.of(start, start + 0.3, text), language=language)


def episode_of(seconds, *contours, words=None):
    return with_turns(Episode("test", seconds, contours, words))


def intruder(name, seconds):
    """A sound that is not speech, with an RMS of 1."""
    rng, time = np.random.default_rng(1), np.arange(int(seconds * RATE)) / RATE
    hiss = rng.normal(size=len(time))
    melody = 2 * np.pi * np.cumsum(np.array([392, 523, 330, 440, 587])[(time * 4).astype(int) % 5])
    sound = {
        "noise": hiss,
        "tone": np.sin(2 * np.pi * 220 * time),
        "hum": np.sign(np.sin(2 * np.pi * 100 * time)),
        "jingle": sum(np.sin(n * melody / RATE) / n for n in (1, 2, 3))
        * np.exp(-(time % 0.25) * 6),
        "chords": sum(np.sin(ratio * melody / RATE) for ratio in (0.5, 0.63, 0.75)),
        "applause": hiss * (rng.random(len(time) // 80) < 0.3).repeat(80),
        "slams": (hiss + 2 * np.sin(2 * np.pi * 90 * time)) * np.exp(-(time % 2) * 12),
        "coughs": np.convolve(hiss, np.ones(6), "same") * np.exp(-(time % 0.5) * 14),
    }[name]
    return sound / sound.std()


INTRUDERS = ("noise", "tone", "hum", "jingle", "chords", "applause", "slams", "coughs")
