"""Talks whose speakers are known: one set to choose settings on, and one to report on.

All but the natural ones are spliced from clips. No speaker here took part in training, and no
speaker is in both sets.
"""

import zlib
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import numpy as np
import soxr
from scipy import signal

from recipes.network import corpora
from recipes.network.corpora import RATE_HZ, Clip, by_speaker, files, load
from recipes.speakers.prepare import is_held_out
from recipes.speakers.scoring import Turn

Speakers = dict[str, list[Clip]]

SPEAKER_COUNTS = (1, 2, 2, 3, 3, 4, 2, 5)  # of successive talks
LOUD_EMOTIONS = {"W", "F", "A", "a", "h", "2", "kz", "mt"}  # in the codes of recipes' corpora
LOUD_SHARE = 0.3  # of turns
GUEST_S, OPENING_S = 20, 30
TRIM_DB = 30  # a clip's speech runs from its first to its last frame within this of the peak


@dataclass(frozen=True)
class Talk:
    group: str
    samples: np.ndarray
    turns: list[Turn]


@cache
def speech_of(path: Path) -> np.ndarray:
    """Return a clip without the silence at its ends."""
    samples, frame = load(path), RATE_HZ // 50
    power = np.square(samples[: len(samples) // frame * frame]).reshape(-1, frame).mean(1)
    floor = min(np.quantile(power, 0.1) * 8, power.max() / 30)
    loud = np.flatnonzero(power >= max(power.max() / 10 ** (TRIM_DB / 10), floor))
    return samples[loud[0] * frame : (loud[-1] + 1) * frame]


def splice(group: str, pieces: list[tuple[np.ndarray, str]], rng: np.random.Generator) -> Talk:
    """Join clips with short pauses, over faint noise. Each clip is a turn of the truth."""
    parts, turns, length = [], [], 0
    for samples, speaker in pieces:
        pause = np.zeros(int(rng.uniform(0.1, 0.7) * RATE_HZ), np.float32)
        length += len(pause) + len(samples)
        parts += [pause, samples]
        turns.append(((length - len(samples)) / RATE_HZ, length / RATE_HZ, speaker))
    samples = np.concatenate(parts)
    samples += rng.standard_normal(length, np.float32) * samples.std() * 10 ** (-50 / 20)
    return Talk(group, samples, turns)


def spliced(group: str, speakers: Speakers, seconds: float, rng: np.random.Generator) -> Talk:
    """The speakers take turns of 2 to 12 s, calm or loud, until the time or the clips run out."""
    unused = {
        (name, loud): [c for c in rng.permutation(clips) if (c.emotion in LOUD_EMOTIONS) == loud]
        for name, clips in speakers.items()
        for loud in (False, True)
    }
    pieces, total, order = [], 0.0, list(speakers)
    while total < seconds and (talkers := [name for name in speakers if unused[name, False]]):
        others = [name for name in talkers if not pieces or name != pieces[-1][1]]
        name = order.pop() if order else rng.choice(others or talkers)
        clips = unused[name, rng.random() < LOUD_SHARE] or unused[name, False]
        end = total + rng.uniform(2, 12)
        while clips and total < end:
            pieces.append((speech_of(clips.pop().path), name))
            total += len(pieces[-1][0]) / RATE_HZ
    return splice(group, pieces, rng)


def several(group: str, speakers: Speakers, talks: int) -> Iterator[Talk]:
    """Talks of one to five speakers. Of every four, one is by telephone and one in a room."""
    rng = _seeded(group)
    for number in range(talks):
        count = min(SPEAKER_COUNTS[number % len(SPEAKER_COUNTS)], len(speakers))
        cast = {name: speakers[name] for name in rng.choice(list(speakers), count, replace=False)}
        talk = spliced(group, cast, rng.uniform(25, 60) * (count + 1), rng)
        channel = (number + number // len(SPEAKER_COUNTS)) % 4
        yield by_telephone(talk) if channel == 2 else in_room(talk, rng) if channel == 3 else talk


def with_openings(talks: Iterator[Talk]) -> Iterator[Talk]:
    """Each talk, and then its first half minute."""
    for talk in talks:
        yield talk
        turns = [(a, min(b, OPENING_S), name) for a, b, name in talk.turns if a < OPENING_S - 1]
        yield Talk("half a minute", talk.samples[: OPENING_S * RATE_HZ], turns)


def with_guest(host: list[Clip], guest: list[Clip], rng: np.random.Generator) -> Talk:
    """All of the host's clips, with one turn of a guest among them."""
    pieces = [(speech_of(clip.path), "host") for clip in host]
    level, place, left = np.median([x.std() for x, _ in pieces]), rng.integers(len(host)), GUEST_S
    for clip in rng.permutation(guest):
        if left > 1:
            samples = speech_of(clip.path)[: int(left * RATE_HZ)]
            pieces.insert(place, (samples * (level / samples.std()), "guest"))
            left -= len(samples) / RATE_HZ + 0.4
    return splice("guest", pieces, rng)


def by_telephone(talk: Talk) -> Talk:
    """Keep 300 to 3,400 Hz, at 8 kHz in 8-bit mu-law."""
    band = signal.butter(4, (300, 3400), "bandpass", fs=8000, output="sos")
    narrow = signal.sosfilt(band, soxr.resample(talk.samples, RATE_HZ, 8000))
    codes = np.rint(np.log1p(255 * np.abs(narrow) / np.abs(narrow).max()) / np.log(256) * 127)
    decoded = np.sign(narrow) * np.expm1(codes / 127 * np.log(256)) / 255
    return replace(talk, samples=soxr.resample(np.float32(decoded), 8000, RATE_HZ))


def in_room(talk: Talk, rng: np.random.Generator) -> Talk:
    """Add a synthetic echo of 0.5 s, 5 dB below the voice, and noise 20 dB below."""
    response = rng.standard_normal(RATE_HZ // 2) * np.logspace(0, -3, RATE_HZ // 2)
    response *= 10 ** (-5 / 20) / np.linalg.norm(response)
    response[0] = 1
    wet = signal.oaconvolve(talk.samples, np.float32(response))[: len(talk.samples)]
    noise = signal.lfilter([1], [1, -0.9], rng.standard_normal(len(wet)))
    return replace(talk, samples=np.float32(wet + noise * (0.1 * wet.std() / noise.std())))


def game_dialogue(root: Path, language: str) -> list[Clip]:
    """The lines of the two main actors of the game Fish Fillets, scene by scene."""
    paths = files(root / f"fillets-ng-data-{language}", f"**/{language}/*-[mv]-*.ogg")
    clips = [Clip(p, "m" if "-m-" in p.name else "v") for p in paths if p.stat().st_size > 8000]
    return sorted(clips, key=lambda clip: (clip.path.parent, zlib.crc32(clip.path.name.encode())))


def long_talks(root: Path, language: str, guests: Speakers) -> Iterator[Talk]:
    """The two actors in conversation, and each alone with a guest."""
    rng, lines = _seeded(language), game_dialogue(root, language)
    talk = splice("two people", [(speech_of(c.path), c.speaker) for c in lines], rng)
    yield talk
    yield replace(by_telephone(talk), group="two people, telephone")
    actors = list(by_speaker(lines).values())
    for host, other in (actors, actors[::-1]):
        for guest in (other, *(guests[name] for name in rng.choice(list(guests), 2, False))):
            yield with_guest(host, guest, rng)


def meetings(root: Path) -> Iterator[Talk]:
    rows = [line.split() for line in (root / "ami/turns.rttm").read_text("utf-8").splitlines()]
    for path in files(root / "ami", "*.flac"):
        own = [(float(r[3]), float(r[3]) + float(r[4]), r[7]) for r in rows if r[1] == path.stem]
        yield Talk("natural", load(path), own)


def broadcasts(root: Path) -> Iterator[Talk]:
    for path in files(root / "pyAudioAnalysis/pyAudioAnalysis/data", "diarization*.wav"):
        rows = [line.split() for line in path.with_suffix(".segments").read_text().splitlines()]
        yield Talk("natural", load(path), [(float(r[0]), float(r[1]), r[2]) for r in rows if r])


def _seeded(name: str) -> np.random.Generator:
    return np.random.default_rng(zlib.crc32(name.encode()))


def _speakers(clips: list[Clip], least_clips: int, half: int | None = None) -> Speakers:
    """Return the speakers with enough clips: all of them, or one of two fixed halves."""
    speakers = {name: own for name, own in by_speaker(clips).items() if len(own) >= least_clips}
    return dict(sorted(speakers.items())[slice(None) if half is None else slice(half, None, 2)])


def _readers(root: Path, half: int) -> Speakers:
    clips = corpora.librispeech_long(root) + corpora.speechocean(root)
    return _speakers([clip for clip in clips if is_held_out(clip.speaker)], 10, half)


def _amharic(root: Path, half: int) -> Speakers:
    clips = [c for c in corpora.ased(root) if int(c.speaker.split("-")[1]) // 2 % 2 == half]
    return _speakers(clips, 40)


def tuning_talks(root: Path) -> Iterator[Talk]:
    readers, amharic = _readers(root, 0), _amharic(root, 0)
    german = _speakers([c for c in corpora.emodb(root) if is_held_out(c.speaker)], 10)
    yield from broadcasts(root)
    yield from with_openings(several("read", readers, 24))
    yield from with_openings(several("acted, German", german, 32))
    yield from several("acted, Amharic", amharic, 32)
    yield spliced("twenty people", dict(list((readers | amharic).items())[:20]), 900, _seeded(""))
    yield from long_talks(root, "cs", readers)


def test_talks(root: Path) -> Iterator[Talk]:
    readers, amharic = _readers(root, 1), _amharic(root, 1)
    turkish = [
        Clip(path, *path.stem.split("_")[:2])
        for path in files(root / "TurEV-DB/Sound Source", "*/*.wav")
    ]
    yield from meetings(root)
    yield from several("read", readers, 24)
    yield from several("acted, Amharic", amharic, 24)
    yield from several("acted words, Arabic", _speakers(corpora.baved(root), 40), 16)
    yield from several("acted words, Turkish", _speakers(turkish, 40), 16)
    yield spliced("twenty people", dict(list((readers | amharic).items())[:20]), 900, _seeded(""))
    yield from long_talks(root, "nl", readers)
