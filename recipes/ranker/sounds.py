"""Synthetic sounds that are not speech, and the ways in which a recording is degraded.

Each maker takes a random generator and a length in seconds, and gives mono samples at RATE.
"""

import numpy as np
from scipy import signal

from peakfinder.evaluation.splicing import RATE, at_level


def rms(sound: np.ndarray) -> float:
    return float(np.sqrt(np.mean(np.square(sound)))) + 1e-9


def _clock(seconds: float) -> np.ndarray:
    return np.arange(int(seconds * RATE), dtype=np.float32) / RATE


def _add(mix: np.ndarray, sound: np.ndarray, seconds: float) -> None:
    part = mix[int(seconds * RATE) :][: len(sound)]
    part += sound[: len(part)]


def _band(sound: np.ndarray, low_hz: float, high_hz: float, order: int = 2) -> np.ndarray:
    edges = [low_hz, min(high_hz, 0.48 * RATE)]
    return signal.sosfilt(signal.butter(order, edges, "band", fs=RATE, output="sos"), sound)


def _timbre(rng: np.random.Generator) -> np.ndarray:
    """One period of a waveform, from a sine to a rich one."""
    harmonics = np.arange(1, rng.choice([1, 2, 3, 5, 8, 14]) + 1)
    sizes = harmonics ** -rng.uniform(0.3, 2) * rng.uniform(0.3, 1, len(harmonics))
    return sizes @ np.sin(np.outer(harmonics, np.linspace(0, 2 * np.pi, 1024, endpoint=False)))


def _play(timbre: np.ndarray, hertz: np.ndarray) -> np.ndarray:
    return timbre[(np.cumsum(hertz, dtype=float) * (len(timbre) / RATE)).astype(int) % len(timbre)]


def music(rng: np.random.Generator, seconds: float) -> np.ndarray:
    """One to four instruments in a key: melodies, chords, vibrato, rests and perhaps drums."""
    mix, beat = np.zeros(int(seconds * RATE)), rng.uniform(0.11, 0.45)
    scale = rng.uniform(0, 12) + np.add.outer([0, 12], [0, 2, 4, 5, 7, 9, 11]).ravel()
    for _ in range(rng.choice([1, 1, 2, 3, 4])):
        timbre, root_hz, size = (
            _timbre(rng),
            rng.choice([55, 110, 110, 220, 220]),
            rng.uniform(0.3, 1),
        )
        decay, attack = rng.choice([0, 1, 3, 6, 12]), rng.choice([0.003, 0.01, 0.04, 0.12])
        vibrato, speed = rng.choice([0, 0, 0, 0.004, 0.012, 0.03]), rng.uniform(4, 7)
        chord, hold = rng.choice([1, 1, 3]), rng.choice([0.6, 0.9, 1, 1, 2])
        lengths, rests, now = rng.choice([1, 1, 2, 4], 2), rng.choice([0, 0, 0.25]), 0.0
        while now < seconds:
            length, degree = beat * rng.choice(lengths), rng.integers(10)
            time = _clock(length * hold)
            shape = np.minimum(np.minimum(time / attack, time[::-1] / attack), 1) * np.exp(
                -decay * time
            )
            wobble = root_hz * (1 + vibrato * np.sin(2 * np.pi * speed * time))
            for note in scale[degree::2][: chord * (rng.random() >= rests)]:
                _add(mix, size * shape * _play(timbre, wobble * 2 ** (note / 12)), now)
            now += length
    if rng.random() < 0.4:
        drums = [at_level(slam(rng, 0.2), rms(mix) * rng.uniform(0.3, 1.2)) for _ in range(2)]
        for count, now in enumerate(np.arange(0, seconds, 2 * beat)):
            _add(mix, drums[count % 2], now)
    return mix


def tone(rng: np.random.Generator, seconds: float) -> np.ndarray:
    """A hum, a beep, a ringing telephone, a sweep or a siren."""
    time = _clock(seconds)
    bend = [0, 0, np.sin(rng.uniform(1, 25) * time), 2 * time / seconds - 1][rng.integers(4)]
    hertz = np.full(len(time), 50 * 2 ** rng.uniform(0, 4.5)) * 2 ** (rng.uniform(-1, 1) * bend)
    cycle = np.sin(2 * np.pi * rng.uniform(0.5, 6) * time)
    return _play(_timbre(rng), hertz) * [1, cycle > 0, 0.55 + 0.45 * cycle][rng.integers(3)]


def noise(rng: np.random.Generator, seconds: float) -> np.ndarray:
    """Hiss, rumble, wind or a machine."""
    low = 20 * 2 ** rng.uniform(0, 5.5)
    sound = _band(rng.normal(size=int(seconds * RATE)), low, low * 2 ** rng.uniform(0.3, 7))
    return sound * (1 + rng.choice([0, 0.8]) * np.sin(rng.uniform(1, 25) * _clock(seconds)))


def applause(rng: np.random.Generator, seconds: float) -> np.ndarray:
    claps = (rng.random(int(seconds * RATE)) < 2 ** rng.uniform(2.5, 8) / RATE).astype(float)
    clap = rng.normal(size=400) * np.exp(-np.arange(400) / 80)
    sound = signal.oaconvolve(claps * rng.normal(size=len(claps)), clap, "same")
    return _band(sound + 1e-3 * rng.normal(size=len(sound)), rng.uniform(300, 900), 5000)


def slam(rng: np.random.Generator, seconds: float) -> np.ndarray:
    """A bang, and the ring of the door."""
    time = _clock(seconds)
    bang = at_level(_band(rng.normal(size=len(time)), 30, 2 ** rng.uniform(7, 13)), 1)
    ring = np.sin(2 * np.pi * np.outer(rng.uniform(50, 350, rng.integers(1, 4)), time)).sum(axis=0)
    return (bang + rng.choice([0, 1, 3]) * ring) * np.exp(-time * rng.uniform(4, 25))


def cough(rng: np.random.Generator, seconds: float) -> np.ndarray:
    """Bursts of breath, each ending in a rough, falling voice."""
    mix, time, hertz = np.zeros(int(seconds * RATE)), _clock(0.35), rng.uniform(180, 450)
    for now in np.arange(0, max(seconds - 0.2, 0.1), rng.uniform(0.3, 0.6)):
        breath = at_level(_band(rng.normal(size=len(time)), 250, rng.uniform(900, 4000)), 1)
        rough = hertz * (1 - time) * (1 + rng.uniform(0.25, 0.6) * rng.normal(size=len(time)))
        voice = rng.uniform(0, 3) * _play(_timbre(rng), rough) * np.minimum(time / 0.1, 1)
        _add(mix, (breath + voice) * np.exp(-time * rng.uniform(8, 18)), now)
    return mix


def other_microphone(rng: np.random.Generator, sound: np.ndarray) -> np.ndarray:
    """Another frequency response, from a telephone's to a studio's, at the same level."""
    tilted = signal.lfilter([1, rng.uniform(-0.9, 0.9)], 1, sound)
    narrow = _band(tilted, rng.choice([40, 80, 150, 300]), rng.choice([2500, 3400, 7000]), 3)
    return at_level(narrow, rms(sound))


def in_a_room(rng: np.random.Generator, sound: np.ndarray) -> np.ndarray:
    time = _clock(rng.uniform(0.2, 0.9))
    echoes = rng.normal(size=len(time)) * np.exp(-6.9 * time / time[-1])
    echoes *= rng.uniform(0.2, 1.3) / np.linalg.norm(echoes)
    echoes[0] = 1
    return at_level(signal.oaconvolve(sound, echoes)[: len(sound)], rms(sound))
