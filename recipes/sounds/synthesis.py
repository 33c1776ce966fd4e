"""Synthetic clips, for the sounds of which few recordings may be used. The ranges are set by hand.

A maker takes a random generator and, unless it says otherwise, returns samples at 16 kHz.
"""

import numpy as np
import soxr
import torch
from scipy import ndimage, signal

from recipes.network.corpora import RATE_HZ
from recipes.network.spectra import BIN_HZ, mel_filters, power_spectrum, to_decibels

Generator = np.random.Generator


def _log_uniform(rng: Generator, low: float, high: float) -> float:
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def _clock(seconds: float) -> np.ndarray:
    return np.arange(int(seconds * RATE_HZ), dtype=np.float32) / RATE_HZ


def _unit(sound: np.ndarray) -> np.ndarray:
    return sound / (sound.std() + 1e-9)


def _resonate(sound: np.ndarray, centre_hz: float, sharpness: float) -> np.ndarray:
    return signal.lfilter(*signal.iirpeak(min(centre_hz, 7000), sharpness, fs=RATE_HZ), sound)


def _add(mix: np.ndarray, sound: np.ndarray, seconds: float) -> None:
    part = mix[int(seconds * RATE_HZ) :][: len(sound)]
    part += sound[: len(part)]


def _impact(rng: Generator, centre_hz: float, sharpness: float, decay_s: float) -> np.ndarray:
    time = _clock(0.02 + 5 * decay_s)
    burst = rng.normal(size=len(time)) * np.exp(-time / decay_s)
    return _resonate(burst, centre_hz, sharpness) * sharpness**0.5 + rng.uniform(0, 0.25) * burst


def in_a_room(rng: Generator, sound: np.ndarray, strongest: float) -> np.ndarray:
    """Add echoes of up to `strongest` times the direct sound, in which the treble dies first."""
    time = _clock(_log_uniform(rng, 0.2, 1.6))
    noise, decay = rng.normal(size=len(time)), np.exp(-6.9 * time / time[-1])
    echoes = signal.lfilter([0.4], [1, -0.6], noise) * decay + 0.5 * noise * decay**2
    echoes *= _log_uniform(rng, 0.15, strongest) / np.linalg.norm(echoes)
    echoes[0] = 1
    return signal.oaconvolve(sound, echoes)[: len(sound)]


def at_another_speed(rng: Generator, sound: np.ndarray, spread: float) -> np.ndarray:
    return soxr.resample(sound, RATE_HZ * np.exp(rng.uniform(-spread, spread)), RATE_HZ, "QQ")


def applause(rng: Generator) -> np.ndarray:
    """One to 120 people, each with a pace, a pair of hands and a distance."""
    seconds, people = rng.uniform(2.5, 6), int(_log_uniform(rng, 1, 120))
    mix, centre_hz = np.zeros(int((seconds + 0.3) * RATE_HZ)), _log_uniform(rng, 900, 2000)
    for _ in range(people):
        hands = centre_hz * rng.lognormal(0, 0.35), rng.uniform(1.5, 6), rng.uniform(0.002, 0.007)
        claps = [_impact(rng, hands[0] * rng.lognormal(0, 0.1), *hands[1:]) for _ in range(4)]
        period_s, size = 1 / rng.uniform(2.2, 6), rng.lognormal(0, 0.7)
        now, stop = min(rng.exponential(0.2), 1), seconds - min(rng.exponential(0.4), 1)
        while now < stop:
            _add(mix, claps[rng.integers(4)] * size * rng.lognormal(0, 0.3), now)
            now += period_s * rng.lognormal(0, 0.07)
    return in_a_room(rng, mix, 1 + people**0.3)


def crowd(rng: Generator, voices: list[np.ndarray]) -> np.ndarray:
    """Many of `voices` at once, in a room: an audience's laughter, or babble."""
    seconds = rng.uniform(2, 5)
    mix = np.zeros(int(seconds * RATE_HZ))
    for index in rng.integers(len(voices), size=int(_log_uniform(rng, 3, 60))):
        voice = _unit(at_another_speed(rng, voices[index], 0.12)) * rng.lognormal(0, 0.5)
        start = rng.exponential(seconds / 5)
        _add(mix, voice * np.exp(-2 * start / seconds), start)
    return in_a_room(rng, mix, 4) * np.minimum(_clock(seconds)[::-1] / 0.5, 1)


def patter(rng: Generator) -> np.ndarray:
    """Rain, fire or frying: drops at random times, over a hiss."""
    time = _clock(rng.uniform(2, 6))
    mix = np.zeros(len(time))
    for _ in range(8):
        drop = _impact(rng, _log_uniform(rng, 1200, 7000), rng.uniform(0.7, 8), 0.0007)
        falls = rng.random(len(time)) < _log_uniform(rng, 0.5, 100) / RATE_HZ
        mix += signal.oaconvolve(falls * rng.lognormal(0, 1, len(time)), drop, "same")
    hiss = signal.lfilter([1], [1, -rng.uniform(0, 0.98)], rng.normal(size=len(time)))
    return _unit(mix) + _unit(hiss) * _log_uniform(rng, 0.1, 3)


def knocks(rng: Generator) -> np.ndarray:
    """A door, steps or a hammer; or else a clock or a keyboard."""
    mix, is_low = np.zeros(int(rng.uniform(0.6, 5) * RATE_HZ)), rng.random() < 0.6
    centre_hz = _log_uniform(rng, 80, 550) if is_low else _log_uniform(rng, 2500, 7000)
    decay_s = _log_uniform(rng, 0.003, 0.04) if is_low else _log_uniform(rng, 0.0005, 0.003)
    period_s, unevenness, now = _log_uniform(rng, 0.12, 1), rng.choice([0, 0.1, 0.6]), 0.0
    modes = [(centre_hz * rng.lognormal(0, 0.3), rng.uniform(3, 25)) for _ in range(3)]
    while now < len(mix) / RATE_HZ:
        knock = np.sum([_impact(rng, *mode, decay_s) for mode in modes], axis=0)
        dull = signal.lfilter([1], [1, -0.85 * is_low], knock)
        _add(mix, dull * rng.lognormal(0, 0.3), now)
        now += period_s * rng.lognormal(0, unevenness)
    return in_a_room(rng, mix, 1.5)


def tone(rng: Generator) -> np.ndarray:
    """A hum, a beep, an alarm or a siren."""
    time = _clock(rng.uniform(0.5, 5))
    bend = rng.choice([0, rng.uniform(0.1, 0.5)]) * np.sin(_log_uniform(rng, 1, 25) * time)
    hertz = _log_uniform(rng, 50, 3000) * 2**bend
    phase, slope = 2 * np.pi * np.cumsum(hertz, dtype=float) / RATE_HZ, rng.uniform(0.5, 3)
    harmonics = range(1, min(int(7500 / hertz.max()), 12) + 1)
    sound = np.sum([np.sin(k * phase) * rng.random() / k**slope for k in harmonics], axis=0)
    is_on = np.sin(2 * np.pi * rng.uniform(0.5, 6) * time) > rng.choice([-2, 0])
    return in_a_room(rng, sound * is_on, 1)


def raised_voice(rng: Generator, speech: np.ndarray) -> np.ndarray:
    """Return the log-mel of speech with a higher pitch and the brighter spectrum of a shout.

    The harmonics move up under the spectrum's envelope, which stays where it is.
    """
    power = power_spectrum(speech).numpy() + 1e-12
    envelope = ndimage.gaussian_filter1d(power**0.5, 4, axis=1) ** 2
    swell = ndimage.gaussian_filter1d(rng.normal(size=len(power)), 8, mode="wrap")
    factors = rng.uniform(1.25, 1.9) * np.exp(0.4 * swell)
    harmonics = [
        np.interp(BIN_HZ / factor, BIN_HZ, frame)
        for factor, frame in zip(factors, power / envelope, strict=True)
    ]
    brightness = np.interp(BIN_HZ, [200, 1000, 3000, 7000], [0, 0.7, 1, 0.5]) * rng.uniform(3, 14)
    raised = envelope * harmonics * 10 ** (brightness / 10)
    return to_decibels(torch.from_numpy(raised).float() @ mel_filters()).half().numpy()


def harsh(rng: Generator, voices: list[np.ndarray]) -> np.ndarray:
    """One of `voices`, made rough, overdriven and distant as a full scream is."""
    voice = _unit(at_another_speed(rng, voices[rng.integers(len(voices))], 0.25))
    flutter = _unit(_resonate(rng.normal(size=len(voice)), rng.uniform(40, 130), 1))
    rough = signal.lfilter([1, -rng.uniform(0.3, 0.95)], [1], voice * (1 + rng.random() * flutter))
    return in_a_room(rng, np.tanh(_unit(rough) * _log_uniform(rng, 0.2, 2)), 1)
