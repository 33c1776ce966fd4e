"""How often a transcript gets the note that it is another recording's, rightly and wrongly.

    python benchmarks/transcript_fit.py DATA tuning
    python benchmarks/transcript_fit.py DATA test

DATA holds icsi/, emodb/, speech/, ami/ and LibriSpeech/train-clean-5. The constants of
peakfinder/analysis/rhythm.py were chosen on `tuning`. The two sets share no speaker, but each has
twelve of LibriSpeech's readers. Each recording is cut into excerpts. An excerpt's transcript is
rewritten in each of FORMS, and tried against its own audio and against another recording's of the
same length.
"""

import argparse
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from itertools import pairwise
from math import nan
from pathlib import Path
from typing import NamedTuple

import numpy as np
import soundfile
import soxr

import peakfinder
from peakfinder.analysis import prosody, rhythm
from peakfinder.analysis.transcript_fit import fit_to_audio, voiced_speech
from peakfinder.audio import open_recording
from peakfinder.core import STEPS_PER_SECOND, Words, step_at
from peakfinder.core.series import groups, in_ranges
from peakfinder.io.notes import Notes
from peakfinder.transcripts import read_transcript
from peakfinder.transcripts.cues import Cue, ParsedTranscript
from peakfinder.transcripts.timing import place_words

RATE = 16_000
LENGTHS = (30, 90, 180, 600)  # seconds
EXCERPTS = 3  # of each length from a recording, at most


class Talk(NamedTuple):
    name: str  # of the set, with the sound that was added
    recording: str
    speech: np.ndarray
    cues: list[Cue]  # a sentence or turn each
    words: list[Cue]  # none where the source does not time them


def heard(name: str, recording: str, sound: np.ndarray, *cues: list[Cue]) -> Iterator[Talk]:
    """A recording as it is, in white noise at -10 dB, and over synthetic chords at -12 dB."""
    rng = np.random.default_rng(0)
    time = np.arange(2 * RATE) / RATE
    chords = [
        sum(np.sin(2 * np.pi * root * ratio * time) for ratio in (1, 1.26, 1.5, 2, 3))
        * np.exp(-time)
        for root in (110, 147, 165, 131)
    ]
    backgrounds = {
        "": (np.ones(1), -np.inf),
        ", noise": (rng.standard_normal(len(sound), np.float32), -10),
        ", music": (np.concatenate(chords), -12),
    }
    for label, (added, level_db) in backgrounds.items():
        gain = 10 ** (level_db / 20) * sound.std() / np.sqrt(np.mean(added**2))
        mix = sound + np.resize((gain * added).astype(np.float32), len(sound))
        contours = prosody.measure(open_recording(mix, sample_rate=RATE), peakfinder.Settings())
        yield Talk(name + label, recording, voiced_speech(contours), *cues)


def sound_of(path: Path) -> np.ndarray:
    samples, rate = soundfile.read(path, dtype="float32", always_2d=True)
    return soxr.resample(samples.mean(axis=1), rate, RATE)


def cues_by(words: Words, numbers: np.ndarray) -> list[Cue]:
    return [
        Cue(
            words.start[rows[0]],
            words.end[rows].max(),
            " ".join(words.text[rows]),
            words.speaker[rows[0]],
        )
        for _, rows in groups(numbers)
    ]


def icsi(data: Path) -> Iterator[Talk]:
    """Meetings without audio: there is speech wherever the corpus times a word."""
    files = defaultdict(list)
    for path in sorted(data.glob("icsi/ICSIplus/Words/B??00[3-6].*.words.xml")):
        files[path.name.split(".")[0]].append(path)
    for meeting, paths in files.items():
        rows: list[list] = []
        for path in paths:
            pattern = r'<w [^>]*starttime="([\d.]*)" endtime="([\d.]*)" c="([^"]*)"[^>]*>([^<]*)'
            for start, end, kind, text in re.findall(pattern, path.read_text("latin-1")):
                if kind == "." and rows:
                    rows[-1][2] += "."
                elif start and end and any(map(str.isalpha, text)):
                    rows.append([float(start), float(end), text, path.name])
        words = Words.of(*zip(*rows, strict=True))
        edges = step_at([words.start + 0.05, words.end + 0.05])
        speech = in_ranges(*edges, edges.max())
        single = cues_by(words, np.arange(len(words)))
        yield Talk("ICSI", meeting, speech, cues_by(words, words.sentence), single)


def emodb(data: Path) -> Iterator[Talk]:
    """Each actor's sentences, spliced with pauses of random length."""
    rng = np.random.default_rng(0)
    paths = sorted(data.glob("emodb/wav/*"))
    for actor in sorted({path.name[:2] for path in paths}):
        pieces, cues, time = [], [], 0.0
        for path in (each for each in paths if each.name[:2] == actor):
            pieces += [sound_of(path), rng.normal(0, 1e-3, int(rng.exponential(0.5) * RATE))]
            length = len(pieces[-2]) / RATE
            cues.append(Cue(time + 0.05, time + length - 0.05, "wort " * int(2 * length) + "ende."))
            time += length + len(pieces[-1]) / RATE
        yield from heard("EmoDB", actor, np.concatenate(pieces, dtype=np.float32), cues, [])


def speeches(data: Path) -> Iterator[Talk]:
    """A reading, an address whose words Whisper timed, and the synthetic sample."""
    sample = Path(peakfinder.__file__).with_name("sample")
    for audio, suffix in (
        (data / "speech" / "reading.mp3", ".srt"),
        (data / "speech" / "address.flac", ".json"),
        (sample / "interview.ogg", ".srt"),
    ):
        words = read_transcript(audio.with_suffix(suffix))
        single = cues_by(words, np.arange(len(words))) if suffix == ".json" else []
        cues = cues_by(words, words.sentence if single else words.utterance)
        yield from heard("speeches", audio.stem, sound_of(audio), cues, single)


def ami(data: Path) -> Iterator[Talk]:
    """Real meetings, with the annotators' turns as cues of made-up words."""
    turns = defaultdict(list)
    for fields in map(str.split, (data / "ami" / "turns.rttm").read_text("utf-8").splitlines()):
        start, length = float(fields[3]), float(fields[4])
        turns[fields[1]].append(
            Cue(start, start + length, "word " * int(2 * length) + "end.", fields[7])
        )
    for name, cues in turns.items():
        yield from heard("AMI", name, sound_of(data / "ami" / f"{name}.flac"), sorted(cues), [])


def librispeech(data: Path, readers: slice) -> Iterator[Talk]:
    """Chapters joined again. A cue is an utterance of about 13 s, with the silence around it."""
    for reader in sorted((data / "LibriSpeech" / "train-clean-5").iterdir())[readers]:
        listing = min(reader.glob("*/*.trans.txt"))
        pieces, cues, time = [], [], 0.0
        for name, _, text in (line.partition(" ") for line in listing.read_text().splitlines()):
            pieces.append(sound_of(listing.with_name(f"{name}.flac")))
            cues.append(Cue(time, time := time + len(pieces[-1]) / RATE, text.capitalize() + "."))
        yield from heard("LibriSpeech", reader.name, np.concatenate(pieces), cues, [])


def merged(cues: list[Cue], key: Callable[[Cue], object]) -> list[Cue]:
    """Neighbouring cues with the same key, as one."""
    result = cues[:1]
    for before, cue in pairwise(cues):
        if key(cue) == key(before):
            last = result.pop()
            cue = Cue(last.start, max(last.end, cue.end), f"{last.text} {cue.text}", last.speaker)
        result.append(cue)
    return result


def moved(cues: list[Cue], by: np.ndarray | float) -> list[Cue]:
    shifts = np.broadcast_to(by, len(cues))
    return [c._replace(start=c.start + s, end=c.end + s) for c, s in zip(cues, shifts, strict=True)]


def abutting(cues: list[Cue]) -> list[Cue]:
    starts = [*(cue.start for cue in cues[1:]), 0]
    return [cue._replace(end=max(cue.end, start)) for cue, start in zip(cues, starts, strict=True)]


def on_grid(cues: list[Cue]) -> list[Cue]:
    tens = merged(cues, lambda cue: cue.start // 10)
    return [cue._replace(start=cue.start // 10 * 10, end=cue.start // 10 * 10 + 10) for cue in tens]


FORMS: dict[str, Callable[[list[Cue], np.random.Generator], list[Cue]]] = {
    "words": lambda cues, rng: cues,
    "sentences": lambda cues, rng: cues,
    "no gaps between cues": lambda cues, rng: abutting(cues),
    "out of step by up to 2 s": lambda cues, rng: moved(cues, rng.uniform(-2, 2)),
    "each cue off by 0.3 s": lambda cues, rng: moved(cues, rng.normal(0, 0.3, len(cues))),
    "each cue off by 0.6 s": lambda cues, rng: moved(cues, rng.normal(0, 0.6, len(cues))),
    "first half only": lambda cues, rng: cues[: len(cues) // 2 + 1],
    "every other cue": lambda cues, rng: cues[::2],
    "starts in whole seconds": lambda cues, rng: [
        c._replace(start=c.start // 1, end=nan) for c in cues
    ],
    "cues of 30 s": lambda cues, rng: merged(cues, lambda cue: cue.start // 30),
    "a grid of 10 s": lambda cues, rng: on_grid(cues),
}


def excerpts(talks: list[Talk], length: int) -> Iterator[Talk]:
    for talk in talks:
        whole = (len(talk.speech) + STEPS_PER_SECOND) // (length * STEPS_PER_SECOND)
        for start in range(0, min(whole, EXCERPTS) * length, length):
            cues, words = (
                moved(
                    [cue for cue in each if start <= cue.start and cue.end <= start + length],
                    -start,
                )
                for each in (talk.cues, talk.words)
            )
            if cues:
                speech = talk.speech[step_at(start) : step_at(start + length)]
                yield talk._replace(speech=speech, cues=cues, words=words)


def trials(talks: list[Talk]) -> Iterator[tuple[str, str, int, bool, bool, float]]:
    """The set, the form, the length, whether the pair is right, the note, and the evidence."""
    rng = np.random.default_rng(0)
    for length in LENGTHS:
        parts = list(excerpts(talks, length))
        for part in parts:
            others = [each for each in parts if each.recording != part.recording]
            for form, rewrite in FORMS.items():
                if not (cues := part.words if form == "words" else part.cues) or not others:
                    continue
                other = others[rng.integers(len(others))]
                for audio in (part, other):
                    notes = Notes(log=False)
                    found = ParsedTranscript(rewrite(cues, rng))
                    words = place_words(found, "t", offset=None, duration=length, notes=notes)
                    fit_to_audio(words, audio.speech, length, "t", notes)
                    noted = any(re.search("another recording|out of step", note) for note in notes)
                    strength = rhythm.evidence(words.within(0, length), audio.speech)
                    yield audio.name, form, length, audio is part, noted, strength


def print_table(results: list[tuple], column: int, title: str) -> None:
    """False alarms over all lengths, and detections by length."""
    print(f"\n| {title} | false alarms | " + " | ".join(f"found, {n} s" for n in LENGTHS) + " |")
    print("| --- " * (2 + len(LENGTHS)) + "|")
    for key in [*dict.fromkeys(row[column] for row in results), "all"]:
        rows = [row for row in results if key in (row[column], "all")]
        cells = [[row[4] for row in rows if row[3]]]
        cells += [[row[4] for row in rows if not row[3] and row[2] == n] for n in LENGTHS]
        print(
            f"| {key} | " + " | ".join(f"{sum(c)} of {len(c)}" if c else "" for c in cells) + " |"
        )


SETS: dict[str, list[Callable[[Path], Iterator[Talk]]]] = {
    "tuning": [icsi, emodb, partial(librispeech, readers=slice(12, 24))],
    "test": [speeches, ami, partial(librispeech, readers=slice(12))],
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("sets", choices=SETS)
    options = parser.parse_args()
    results = list(trials([talk for read in SETS[options.sets] for talk in read(options.data)]))
    print_table(results, 1, "transcript")
    print_table(results, 0, "audio")
    print("\n| threshold | right pairs below it | wrong pairs below it |\n| --- | --- | --- |")
    for threshold in (-4, -3, -2.5, -2, -1):
        shares = [np.mean([r[5] < threshold for r in results if r[3] == right]) for right in (1, 0)]
        print(f"| {threshold} | {shares[0]:.2%} | {shares[1]:.0%} |")


if __name__ == "__main__":
    main()
