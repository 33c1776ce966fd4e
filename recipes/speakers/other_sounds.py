"""Cache what is not speech, as log-mel spectrograms: music, effects, tones and vocal bursts.

python -m recipes.speakers.other_sounds DATA OTHER.npz
"""

import argparse
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from recipes.network import corpora
from recipes.network.corpora import RATE_HZ
from recipes.network.spectra import log_mel

# Files by kind, inside the data's folder. Each folder is an unpacked Debian package.
RECORDED = {
    "music": (
        "asterisk-moh-opsound-wav/**/*.wav",
        "fretsonfire-songs-*/**/*.ogg",
        "hyperrogue-music/**/music/*.ogg",
        "singularity-music/**/*.ogg",
        "scratch/**/Sounds/Music Loops/*",
    ),
    "effects": (
        "hyperrogue-music/**/sounds/*.ogg",
        "sonic-pi-samples/**/*.flac",
        "scratch/**/Sounds/[AEIP]*/*",  # all but the people's voices
    ),
}
LONGEST_S = 100  # of one file
BURSTS = 2500
SYNTHETIC_CLIPS, SYNTHETIC_S = 300, 3


def recorded(root: Path, patterns: tuple[str, ...]) -> Iterator[np.ndarray]:
    for pattern in patterns:
        for path in corpora.files(root, pattern):
            try:
                yield corpora.load(path)[: LONGEST_S * RATE_HZ]
            except RuntimeError:
                print(f"{path} is left out: it cannot be decoded")


def tone(rng: np.random.Generator) -> np.ndarray:
    """Return a synthetic beep, hum, siren or tune."""
    time = np.arange(SYNTHETIC_S * RATE_HZ) / RATE_HZ
    note, within = np.divmod(time * rng.choice([0.3, 1, 2, 4, 7]) * rng.uniform(0.7, 1.3), 1)
    octaves = rng.integers(-6, 7, 40)[note.astype(int)] / 12 * rng.integers(2)
    octaves += rng.choice([0, 0, 0.03, 0.4]) * np.sin(time * rng.uniform(2, 40))
    hz = 2 ** (rng.uniform(5.6, 10.5) + octaves)
    phase, slope = 2 * np.pi * np.cumsum(hz) / RATE_HZ, rng.uniform(0.3, 2)
    orders = range(1, 1 + min(rng.choice([1, 4, 12, 30]), int(RATE_HZ / 2 / hz.max())))
    wave = sum(rng.uniform(0.2, 1) * np.sin(k * phase) / k**slope for k in orders)
    return wave * (within < rng.uniform(0.4, 1.3)) * np.exp(-within * rng.choice([0, 2, 6]))


def noise_bursts(rng: np.random.Generator) -> np.ndarray:
    """Return synthetic knocks, claps or applause: noise under decaying pulses."""
    length = SYNTHETIC_S * RATE_HZ
    pulses = (rng.random(length) < 2 ** rng.uniform(0, 8) / RATE_HZ) * rng.random(length)
    decay = np.exp(-np.arange(length) / RATE_HZ / 2 ** rng.uniform(-8, -2))
    envelope = np.fft.irfft(np.fft.rfft(pulses) * np.fft.rfft(decay))
    colour = np.interp(np.linspace(0, 1, length // 2 + 1) ** 0.5, *_random_curve(rng))
    return np.fft.irfft(np.fft.rfft(rng.normal(size=length) * envelope) * 10 ** (colour / 20))


def _random_curve(rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    return np.linspace(0, 1, 8), rng.normal(0, 6, 8).cumsum()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("cache", type=Path)
    arguments = parser.parse_args()
    rng = np.random.default_rng(0)
    bursts = rng.choice(np.array(corpora.emogator(arguments.data)), BURSTS, replace=False)
    kinds = {kind: recorded(arguments.data, patterns) for kind, patterns in RECORDED.items()}
    kinds["bursts"] = (corpora.load(clip.path) for clip in bursts)
    kinds["synthetic"] = (make(rng) for make in (tone, tone, noise_bursts) * SYNTHETIC_CLIPS)
    spectrograms = {}
    for kind, clips in kinds.items():
        scaled = (x / (np.abs(x).max() + 1e-9) for x in clips if len(x) > RATE_HZ / 10)
        spectrograms[kind] = np.concatenate([log_mel(np.float32(x)).half() for x in scaled])
    np.savez(arguments.cache, **spectrograms)


if __name__ == "__main__":
    main()
