"""The speech corpora of the networks' recipes and benchmarks, as lists of clips.

`root` is the data's folder. It holds each repository under its own name (see README.md).
"""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import soundfile
import soxr

from peakfinder.analysis.spectrogram import RATE_HZ


@dataclass(frozen=True)
class Clip:
    """One audio file. `speaker` is unique across corpora, and `emotion` is the corpus's code."""

    path: Path
    speaker: str
    emotion: str = ""


def load(path: Path) -> np.ndarray:
    """Return a file's samples, mono, at 16 kHz."""
    samples, rate = soundfile.read(path, dtype="float32", always_2d=True)
    mono = samples.mean(axis=1)
    return mono if rate == RATE_HZ else soxr.resample(mono, rate, RATE_HZ)


def files(folder: Path, pattern: str) -> list[Path]:
    """Return the files that match, in order, and stop if there are none."""
    paths = sorted(folder.glob(pattern))
    if not paths:
        raise SystemExit(f"{folder} has no {pattern}; recipes/network/README.md lists the data.")
    return paths


def _librispeech(folder: Path) -> list[Clip]:
    return [Clip(p, "libri-" + p.stem.split("-")[0]) for p in files(folder, "**/*.flac")]


def librispeech_short(root: Path) -> list[Clip]:
    """251 readers of train-clean-100, one utterance each."""
    return _librispeech(root / "Resemblyzer/audio_data/librispeech_train-clean-100")


def librispeech_long(root: Path) -> list[Clip]:
    """28 of the same readers, five hours in all."""
    return _librispeech(root / "Voice-Age/LibriSpeech/train-clean-5")


def speechocean(root: Path) -> list[Clip]:
    """250 Mandarin speakers who read English; half are children."""
    paths = files(root / "speechocean762/WAVE", "*/*.WAV")
    return [Clip(p, "ocean-" + p.parent.name) for p in paths]


def arabic_commands(root: Path) -> list[Clip]:
    """30 speakers, one word a clip."""
    paths = files(root / "arabic-speech-commands-dataset/dataset", "*/*.wav")
    return [Clip(p, "arabic-" + p.stem.split("_")[0]) for p in paths]


def emogator(root: Path) -> list[Clip]:
    """Vocal bursts of 357 people. The emotion is the number of the prompt, 01 to 30."""
    paths = files(root / "EmoGator/data/mp3", "*.mp3")
    return [Clip(p, "gator-" + p.stem[:6], p.stem[7:9]) for p in paths]


def emodb(root: Path) -> list[Clip]:
    """Ten German actors: W anger, F joy, A fear, E disgust, T sadness, L boredom, N neutral."""
    return [Clip(p, "emodb-" + p.stem[:2], p.stem[5]) for p in files(root / "emodb/wav", "*")]


def ased(root: Path) -> list[Clip]:
    """For evaluation only. Amharic: a anger, h joy, f fear, s sadness, n neutral."""
    paths = files(root / "ASED_V1", "*/*.wav")
    return [Clip(p, "ased-" + p.stem.split("-")[4], p.stem[0]) for p in paths]


def baved(root: Path) -> list[Clip]:
    """For evaluation only. Arabic words at three intensities: 0 low, 1 neutral, 2 high."""
    paths = files(root / "Basic-Arabic-Vocal-Emotions-Dataset", "[0-6]/*.wav")
    return [Clip(p, "baved-" + p.stem.split("-")[0], p.stem.split("-")[4]) for p in paths]


def by_speaker(clips: list[Clip]) -> dict[str, list[Clip]]:
    """Group clips by their speaker."""
    groups: dict[str, list[Clip]] = {}
    for clip in clips:
        groups.setdefault(clip.speaker, []).append(clip)
    return groups
