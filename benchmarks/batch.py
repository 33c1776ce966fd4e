"""200 three-minute files against the Praat baseline: python benchmarks/batch.py DATA [FILES]

DATA is the folder that holds speech/reading.mp3 and its SRT. Eight stretches of it become 48 kHz
WAV files with captions, which are linked under further names. Both sides get two processes.
"""

import csv
import shutil
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

import pysubs2
import soundfile
from praat_baseline import praat_features
from timing import PEAKFINDER, whole_process

from peakfinder.audio import open_recording
from peakfinder.export.captions import Caption, srt

SECONDS, RATE, STRETCHES = 180, 48_000, 8


def make_inputs(speech: Path, folder: Path, count: int) -> list[Path]:
    reading = open_recording(speech / "reading.mp3")
    captions = pysubs2.load(str(speech / "reading.srt"))
    paths = [folder / f"{number:03}.wav" for number in range(count)]
    for number, path in enumerate(paths):
        start = number % STRETCHES * 60
        if number < STRETCHES:
            soundfile.write(path, reading.excerpt(start, start + SECONDS, RATE), RATE, "PCM_16")
        else:
            path.hardlink_to(paths[number % STRETCHES])
        cues = (
            Caption(c.start / 1000 - start, c.end / 1000 - start, c.plaintext) for c in captions
        )
        inside = srt(cue for cue in cues if cue.start >= 0 and cue.end <= SECONDS)
        path.with_suffix(".srt").write_text(inside, encoding="utf-8")
    return paths


def main(data: Path, count: int) -> None:
    with TemporaryDirectory() as inputs, TemporaryDirectory() as outputs:
        paths, output = make_inputs(data / "speech", Path(inputs), count), Path(outputs, "batch")
        whole_process([*PEAKFINDER, "find", paths[0]], 1)  # compiles, once per installation
        began = time.perf_counter()
        with ProcessPoolExecutor(2) as pool:
            list(pool.map(praat_features, paths, [Path(outputs, path.stem) for path in paths]))
        baseline = time.perf_counter() - began
        print(f"| {count} files | seconds | against the baseline |\n| --- | --- | --- |")
        print(f"| Praat baseline in a two-process pool | {baseline:.1f} | |")
        for label, options, fresh in (
            ("`batch`", [], True),
            ("`batch --features`", ["--features"], True),
            ("`batch` again, with nothing changed", [], False),
            ("`batch` again, with another `-k`", ["-k", 2], False),
        ):
            if fresh:
                shutil.rmtree(output, ignore_errors=True)
            command = [*PEAKFINDER, "batch", inputs, "-o", output, "--jobs", 2, *options]
            seconds, _ = whole_process(command, 1)
            with (output / "peaks.csv").open(encoding="utf-8") as file:
                assert len(list(csv.DictReader(file))) == (2 if "-k" in options else 3) * count
            print(f"| {label} | {seconds:.1f} | {baseline / seconds:.1f}x |")


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]) if len(sys.argv) > 2 else 200)
