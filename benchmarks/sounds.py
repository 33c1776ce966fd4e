"""How well sounds are heard in spliced talk, and how often they are heard where there are none.

    python -m benchmarks.sounds DATA [choose|report]

DATA is the folder of recipes/sounds/README.md. Clips of libraries that took no part in training
are spliced into speech. A found event matches a clip of its kind that it overlaps, one to one, so
the second half of an event that was found in two parts is a false alarm.
"""

import sys
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from scipy import signal

from peakfinder.analysis.sounds import detect_sounds
from peakfinder.core.sounds import SOUND_KINDS, Sound
from recipes.arousal.corpora import CORPORA
from recipes.network.corpora import RATE_HZ, files, load
from recipes.network.spectra import FRAME_RATE_HZ, HOP_SAMPLES, log_mel
from recipes.sounds.libraries import library_files
from recipes.sounds.pieces import sounding_spans

CLIPS_OF_A_KIND = 50  # a library with fewer repeats its clips, in other speech and at other levels
LONGEST_CLIP_S = 5
CONDITIONS = ("between phrases", "by telephone", "over speech")
TELEPHONE = signal.ellip(6, 1, 70, (300, 3400), "bandpass", fs=RATE_HZ, output="sos")
DIALOGUE = {"choose": "cs", "report": "nl"}
TALK = {
    "choose": ("ami/*.flac", "Resemblyzer/audio_data/donald_trump/real/*.mp3"),
    "report": (
        "speech/*.flac",
        "speech/*.mp3",
        "Resemblyzer/audio_data/*.mp3",
        "pyAudioAnalysis/pyAudioAnalysis/data/diarization*.wav",
    ),
}


def spectrogram(samples: np.ndarray) -> np.ndarray:
    return log_mel(samples.astype(np.float32)).half().numpy()


def by_telephone(samples: np.ndarray) -> np.ndarray:
    """Keep 300 to 3400 Hz."""
    return signal.sosfilt(TELEPHONE, samples)


def trimmed(samples: np.ndarray) -> np.ndarray:
    """Return at most 5 s from where a clip begins to sound, at a mean power of 1."""
    spans = np.multiply(sounding_spans(spectrogram(samples[: 30 * RATE_HZ])), HOP_SAMPLES)
    spans = spans[spans[:, 0] < spans[0, 0] + LONGEST_CLIP_S * RATE_HZ]
    sound = samples[spans[0, 0] : spans[-1, 1]][: LONGEST_CLIP_S * RATE_HZ]
    return sound / (sound.std() + 1e-9)


def dialogue(root: Path, use: str) -> list[Path]:
    """The lines of the two main actors of the game Fish Fillets, in Czech or Dutch."""
    return files(root / f"fillets-ng-data-{DIALOGUE[use]}", f"**/{DIALOGUE[use]}/*-[mv]-*.ogg")


def spliced(root: Path, use: str) -> Iterator[tuple[str, np.ndarray, Sound]]:
    """Yield each condition with a spectrogram of two phrases and a clip, and the clip's place."""
    rng = np.random.default_rng(0)
    acted = CORPORA[use][0](root)
    sources = dialogue(root, use), [clip.path for clip in acted.high + acted.low]
    phrases = [trimmed(load(paths[i])) for paths in sources for i in rng.choice(len(paths), 100)]
    for kind in (*SOUND_KINDS, "other"):
        paths = library_files(root, use, kind)
        count = CLIPS_OF_A_KIND * (2 if kind == "other" else 1)
        clips = [trimmed(load(paths[i])) for i in rng.permutation(len(paths))[:count]]
        for index in range(count):
            clip = clips[index % len(clips)] * 10 ** (rng.uniform(-6, 3) / 20)
            before, after, *under = (phrases[i] for i in rng.choice(len(phrases), 8))
            pause = np.zeros(int(rng.uniform(0.2, 0.5) * RATE_HZ))
            start = len(before) + len(pause)
            place = Sound(start / RATE_HZ, (start + len(clip)) / RATE_HZ, kind)
            mixed = clip + np.resize(np.concatenate(under), len(clip))
            for condition, middle in zip(CONDITIONS, (clip, clip, mixed), strict=True):
                talk = np.concatenate([before, pause, middle, pause, after])
                talk = 0.05 * (talk + 0.01 * rng.normal(size=len(talk)))
                if condition == "by telephone":
                    talk = by_telephone(talk)
                yield condition, spectrogram(talk), place


def count_events(found: list[Sound], place: Sound) -> Counter[tuple[str, str]]:
    counts = Counter([(place.kind, "true"), *((event.kind, "found") for event in found)])
    counts[place.kind, "matched"] = any(
        event.kind == place.kind and event.start < place.end and event.end > place.start
        for event in found
    )
    return counts


def f1_row(counts: Counter[tuple[str, str]]) -> str:
    cells = []
    for kind in SOUND_KINDS:
        matched, found, true = (counts[kind, name] for name in ("matched", "found", "true"))
        scores = 2 * matched / (found + true), matched / max(found, 1), matched / true
        cells.append("{} {:.2f} ({:.2f}, {:.2f})".format(kind, *scores))
    return "; ".join(cells)


def main(root: Path, use: str) -> None:
    print("F1 (precision, recall)")
    counts: dict[str, Counter[tuple[str, str]]] = {name: Counter() for name in CONDITIONS}
    for condition, levels, place in spliced(root, use):
        counts[condition].update(count_events(detect_sounds(levels), place))
    for condition in CONDITIONS:
        print(f"  {condition}: {f1_row(counts[condition])}")

    print("Share of angry or happy clips with a sound")
    for corpus in CORPORA[use]:
        clips = corpus(root).high
        heard = [{e.kind for e in detect_sounds(spectrogram(load(c.path)))} for c in clips]
        shares = {kind: np.mean([kind in kinds for kinds in heard]) for kind in SOUND_KINDS}
        cells = "; ".join(f"{kind} {share:.1%}" for kind, share in shares.items())
        print(f"  {corpus.__name__}, {len(clips)} clips: {cells}")

    talks = [spectrogram(load(path)) for pattern in TALK[use] for path in files(root, pattern)]
    minutes = sum(map(len, talks)) / FRAME_RATE_HZ / 60
    events = Counter(event.kind for talk in talks for event in detect_sounds(talk))
    print(f"Events in {minutes:.0f} minutes of unspliced talk: {dict(events)}")
    hour = np.resize(np.concatenate(talks), (3600 * FRAME_RATE_HZ, talks[0].shape[1]))
    started = time.process_time()
    detect_sounds(hour)
    print(f"An hour takes {time.process_time() - started:.2f} CPU s")


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2] if len(sys.argv) > 2 else "report")
