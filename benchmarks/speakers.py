"""How well and how fast the diarizer tells who speaks, on talks that it was not tuned on.

    python -m benchmarks.speakers DATA [--speaker-model FILE] [--given-count] [--tuning]

DATA is the folder of recipes/speakers/README.md. The error is the share of one-voice speech, clear
of the turns' edges, that goes to the wrong speaker or to none.
"""

import argparse
import time
from collections import defaultdict
from functools import partial
from pathlib import Path

import numpy as np

from peakfinder.analysis.speakers.diarization import SpeakerModel, diarize, hear_voices
from recipes.network import corpora, spectra
from recipes.network.corpora import RATE_HZ
from recipes.speakers import talks
from recipes.speakers.scoring import right_steps, true_speakers

# None of these took part in training the speech detector.
NOT_SPEECH = {
    "music": "drascula-music/**/*.ogg",
    "weather, water and fire": "moodist/public/sounds/[nr]*/*.mp3",
    "machines and things": "moodist/public/sounds/t*/*.mp3",
    "animals": "moodist/public/sounds/animals/*.mp3",
}
FILE_S = 60  # of each of those


def log_mel(samples: np.ndarray) -> np.ndarray:
    return spectra.log_mel(samples).half().numpy()


def excerpts(samples: np.ndarray, spans: list[tuple[float, float]]) -> list[np.ndarray]:
    return [samples[int(start * RATE_HZ) : int(end * RATE_HZ)] for start, end in spans]


def report_talks(arguments: argparse.Namespace) -> None:
    model = arguments.speaker_model and SpeakerModel(arguments.speaker_model)
    results, cpu_s, hours = defaultdict(list), 0.0, 0.0
    for talk in (talks.tuning_talks if arguments.tuning else talks.test_talks)(arguments.data):
        count = len({name for *_, name in talk.turns})
        spectrogram, before = log_mel(talk.samples), time.process_time()
        found = diarize(
            hear_voices(spectrogram),
            num_speakers=count if arguments.given_count else None,
            embed=model and partial(model.embed, partial(excerpts, talk.samples)),
        )
        if talk.group.startswith("two people"):
            cpu_s += time.process_time() - before
            hours += len(talk.samples) / RATE_HZ / 3600
        truth = true_speakers(talk.turns, len(found))
        scored = truth == 0 if talk.group == "guest" else truth >= 0  # there, the guest alone
        right, unheard = right_steps(truth, found)[scored], found[scored] < 0
        results[talk.group].append((len(right), (~right).sum(), unheard.sum(), count, found.max()))

    print("| talks | number | error | of which to none | right count |\n" + "| --- " * 5 + "|")
    for group, rows in results.items():
        steps, wrong, unheard, count, last = np.array(rows).T
        shares = wrong.sum() / steps.sum(), unheard.sum() / steps.sum(), np.mean(count == last + 1)
        print(f"| {group} | {len(rows)} | " + " | ".join(f"{x:.2f}" for x in shares) + " |")
    print(f"\n{cpu_s / hours:.2f} CPU s an hour of conversation, from spectrogram to speakers")


def report_other_sounds(root: Path) -> None:
    print("\n| sound | files | share given to a speaker |\n| --- | --- | --- |")
    for kind, pattern in NOT_SPEECH.items():
        paths = sorted({path.resolve() for path in corpora.files(root, pattern)})
        clips = (corpora.load(path)[: FILE_S * RATE_HZ] for path in paths)
        found = np.concatenate([diarize(hear_voices(log_mel(clip))) for clip in clips])
        print(f"| {kind} | {len(paths)} | {np.mean(found >= 0):.3f} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--speaker-model", type=Path)
    parser.add_argument("--given-count", action="store_true")
    parser.add_argument("--tuning", action="store_true", help="the talks that chose the settings")
    arguments = parser.parse_args()
    report_talks(arguments)
    if not (arguments.speaker_model or arguments.given_count):
        report_other_sounds(arguments.data)


if __name__ == "__main__":
    main()
