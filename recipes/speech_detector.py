"""Make peakfinder/prosody/speech.json, the network that tells speech from other sound.

    python recipes/speech_detector.py EMODB_FOLDER SPEECH_FOLDER

Speech is EmoDB, the two public-domain recordings, the bundled synthetic sample and espeak-ng (which
must be installed), at other speeds, in rooms, through other microphones and over music and noise.
All other sound is synthetic.
"""

import argparse
import io
import json
import subprocess
from pathlib import Path

import numpy as np
import soundfile
from scipy.signal import resample_poly
from sklearn.neural_network import MLPClassifier

import peakfinder
from peakfinder.analysis.pipeline import load_episode
from peakfinder.analysis.speakers.speech import NETWORK, movement
from peakfinder.analysis.speakers.ticks import TICKS_PER_SECOND, ticks_of
from peakfinder.audio import open_recording
from peakfinder.core.series import moving_mean
from peakfinder.evaluation.corpora import emodb
from peakfinder.evaluation.corpora.emodb import RATE
from peakfinder.settings import Settings
from recipes.ranker import sounds

_SCENES = 400
_TICK = RATE // TICKS_PER_SECOND
_OTHERS = [(sounds.music, 8)] * 7 + [(sounds.noise, 4), (sounds.applause, 3)]
_OTHERS += [(sounds.slam, 1), (sounds.cough, 1.5)] * 2 + [(sounds.tone, 5)] * 4


def scene(rng: np.random.Generator, sources: list[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """About 45 s in which speech and other sounds take turns, as two tracks."""
    speech, other, talkative = [], [], rng.choice([0.15, 0.5, 0.8])
    source, speed = sources[rng.integers(len(sources))], rng.integers(16, 25)
    while sum(map(len, speech)) < 45 * RATE:
        if rng.random() < talkative:
            piece = source[rng.integers(len(source) - 6 * RATE) :][: int(rng.uniform(1, 6) * RATE)]
            speech.append(sounds.at_level(resample_poly(piece, 20, speed), 0.03))
            other.append(0 * speech[-1])
        else:
            make, longest = _OTHERS[rng.integers(len(_OTHERS))]
            piece = make(rng, longest * rng.uniform(0.3, 1))
            other.append(sounds.at_level(piece, 0.03 * 2 ** rng.uniform(-1, 2)))
            speech.append(0 * other[-1])
        pause = np.zeros(int(rng.choice([0, 0.2, 0.5, 2]) * RATE), np.float32)
        speech.append(pause)
        other.append(pause)
    tracks = [np.concatenate(speech), np.concatenate(other)]
    for make in rng.choice([sounds.slam, sounds.slam, sounds.cough], 3):
        part = tracks[1][rng.integers(len(tracks[1])) :][: int(rng.uniform(0.4, 1) * RATE)]
        part += sounds.at_level(make(rng, 1), 0.03 * rng.uniform(2, 10))[: len(part)]
    bed = [sounds.noise, sounds.noise, sounds.music][rng.integers(3)](
        rng, len(tracks[0]) / RATE + 1
    )
    tracks[1] += sounds.at_level(bed[: len(tracks[0])], 0.03 * 10 ** rng.uniform(-2.5, -0.4))
    for degrade in (sounds.in_a_room, sounds.other_microphone):
        if rng.random() < 0.45:
            tracks = [degrade(rng, track) for track in tracks]
    return tracks[0], tracks[1]


def examples(speech: np.ndarray, other: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The voiced ticks in which one of the tracks clearly prevails, and whether speech does."""
    contours = load_episode(speech + other, None, Settings(), sample_rate=RATE).contours[0]
    count = len(speech) // _TICK
    ticks = ticks_of(contours, count)
    own, rest = (
        np.square(each[: count * _TICK]).reshape(count, -1).sum(1) for each in (speech, other)
    )
    rows, values = next(movement(ticks, ticks.cepstra))
    is_speech, is_other = (own > rest)[rows], (moving_mean(own, 1) < 0.1 * rest)[rows]
    return values[is_speech | is_other], is_speech[is_speech | is_other]


def robot(text: str) -> np.ndarray:
    """A formant synthesiser: the steadiest voice that must still count as speech."""
    sentences = [line for line in text.splitlines() if line[:1].isalpha()]
    parts = []
    for number, voice in enumerate(("en-gb", "fr+f2", "es+m3", "it+f4", "nl+m7", "en-us+klatt")):
        command = ["espeak-ng", "--stdout", "-v", voice, " ".join(sentences[number::18])]
        wave = subprocess.run(command, capture_output=True, check=True).stdout
        samples, rate = soundfile.read(io.BytesIO(wave), dtype="float32")
        parts.append(resample_poly(samples, RATE, rate))
    return np.concatenate(parts)


def speech_sources(emodb_folder: Path, speech_folder: Path) -> list[np.ndarray]:
    clips = emodb.clips(emodb_folder)
    actors = sorted({clip.speaker for clip in clips})
    sample = Path(peakfinder.__file__).with_name("sample") / "interview.ogg"
    paths = [speech_folder / "address.flac", speech_folder / "reading.mp3", sample]
    acted = [[clip.samples() for clip in clips if clip.speaker == actor] for actor in actors]
    others = [each.excerpt(0, each.duration, RATE) for each in map(open_recording, paths)]
    others.append(robot((speech_folder / "reading.srt").read_text(encoding="utf-8")))
    return [*map(np.concatenate, acted), *others, *others]


def save(values: np.ndarray, is_speech: np.ndarray) -> None:
    mean, spread = values.mean(axis=0), values.std(axis=0)
    network = MLPClassifier(
        (32, 12), alpha=0.3, batch_size=512, early_stopping=True, n_iter_no_change=5, random_state=0
    )
    network.fit((values - mean) / spread, is_speech)
    weights, biases = network.coefs_, network.intercepts_
    biases[0] = biases[0] - mean / spread @ weights[0]
    weights[0] = weights[0] / spread[:, None]
    layers = [
        [each.astype(float).round(4).tolist() for each in layer]
        for layer in zip(weights, biases, strict=True)
    ]
    content = {"version": 1, "made_by": "recipes/speech_detector.py", "layers": layers}
    NETWORK.write_text(json.dumps(content) + "\n", encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("emodb", type=Path)
    parser.add_argument("speech", type=Path, help="holds address.flac and reading.mp3")
    arguments = parser.parse_args()
    sources = speech_sources(arguments.emodb, arguments.speech)
    made = [examples(*scene(np.random.default_rng(seed), sources)) for seed in range(_SCENES)]
    save(*map(np.concatenate, zip(*made, strict=True)))


if __name__ == "__main__":
    main()
