"""The size and cost of a three-hour recording's report: python benchmarks/report.py DATA

DATA is the folder that holds speech/reading.mp3 and its SRT. They are repeated to three hours, as a
16 kHz WAV and as joined MP3s (which have no index to seek by), and the cues go to twelve speakers.
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import pysubs2
import soundfile
from timing import PEAKFINDER, whole_process

from peakfinder.audio import open_recording
from peakfinder.export.captions import Caption, webvtt

SECONDS, RATE, SPEAKERS = 3 * 3600, 16_000, 12


def make_inputs(speech: Path, folder: Path) -> None:
    reading = open_recording(speech / "reading.mp3")
    samples = reading.excerpt(0, reading.duration, RATE)
    repeats = int(SECONDS // reading.duration) + 1
    with soundfile.SoundFile(folder / "long.wav", "w", RATE, 1, "PCM_16") as file:
        for _ in range(repeats):
            file.write(samples)
    (folder / "long.mp3").write_bytes((speech / "reading.mp3").read_bytes() * repeats)
    captions = pysubs2.load(str(speech / "reading.srt"))
    cues = [
        (shift + each.start / 1000, shift + each.end / 1000, each.plaintext)
        for shift in (repeat * reading.duration for repeat in range(repeats))
        for each in captions
    ]
    named = (Caption(*cue, f"Speaker {row // 20 % SPEAKERS + 1}") for row, cue in enumerate(cues))
    (folder / "long.vtt").write_text(webvtt(named), encoding="utf-8")


def main(data: Path) -> None:
    print("| three hours | peaks | `find`, s | the report adds, s | page, MB |")
    print("| --- | --- | --- | --- | --- |")
    with TemporaryDirectory() as name:
        folder = Path(name)
        make_inputs(data / "speech", folder)
        for label, files, k, repeats in (
            ("WAV and captions", ["long.wav", "long.vtt"], 3, 3),
            ("WAV and captions", ["long.wav", "long.vtt"], 30, 1),
            ("joined MP3s alone", ["long.mp3"], 3, 1),
        ):
            find = [*PEAKFINDER, "find", *(folder / file for file in files), "-k", k]
            alone, _ = whole_process(find, repeats)
            both, _ = whole_process([*find, "--report", folder / "report.html"], repeats)
            size = (folder / "report.html").stat().st_size / 1e6
            print(f"| {label} | {k} | {alone:.1f} | {both - alone:.1f} | {size:.2f} |")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
