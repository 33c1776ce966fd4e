"""How `batch` tells copies from different recordings: python benchmarks/same_sound.py DATA

DATA is the folder that holds speech/address.flac and speech/reading.mp3. One-minute stretches are
compared with their own encodings, and with each other. It needs the ffmpeg program.
"""

import subprocess
import sys
from itertools import combinations
from pathlib import Path
from tempfile import TemporaryDirectory

from peakfinder.archive.same_sound import least_correlation
from peakfinder.audio import open_recording

ENCODINGS = {
    "MP3, 32 kbit/s": ("mp3", "-b:a", "32k"),
    "AAC, 32 kbit/s": ("m4a", "-b:a", "32k"),
    "AAC without a container": ("aac", "-b:a", "64k"),
    "Vorbis, lowest quality": ("ogg", "-q:a", "0"),
    "Opus, 24 kbit/s": ("opus", "-b:a", "24k"),
    "Opus, 12 kbit/s": ("opus", "-b:a", "12k"),
}


def convert(source: Path, target: Path, *options: str) -> Path:
    subprocess.run(["ffmpeg", "-v", "error", "-y", "-i", source, *options, target], check=True)
    return target


def correlation(first: Path, second: Path) -> float:
    return least_correlation(open_recording(first), open_recording(second))


def main(speech: Path) -> None:
    with TemporaryDirectory() as folder:
        stretches = [
            convert(speech / name, Path(folder, f"{name}{start}.wav"), "-ss", start, "-t", "60")
            for name in ("address.flac", "reading.mp3")
            for start in ("0", "65")
        ]
        print("| a stretch against | correlation |\n| --- | --- |")
        for label, (suffix, *options) in ENCODINGS.items():
            copy = Path(folder, f"copy.{suffix}")
            values = [correlation(each, convert(each, copy, *options)) for each in stretches]
            print(f"| its copy in {label} | {min(values):.2f} to {max(values):.2f} |")
        values = [correlation(*pair) for pair in combinations(stretches, 2)]
        print(f"| another stretch | {min(values):.2f} to {max(values):.2f} |")


if __name__ == "__main__":
    main(Path(sys.argv[1]) / "speech")
