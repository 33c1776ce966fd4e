"""`extract` and `find` against a Praat script and openSMILE, as whole processes, in one run.

python benchmarks/speed.py SPEECH_FOLDER WORK_FOLDER

The inputs are the two public recordings, joined and repeated. They are kept in WORK_FOLDER (5 GB).
"""

import sys
from concurrent.futures import ProcessPoolExecutor
from importlib.util import find_spec
from pathlib import Path

from timing import PEAKFINDER, whole_process

RATE = 48_000
HERE = Path(__file__).parent
# Name: seconds, codec, channel layout.
INPUTS = {
    "3min.wav": (180, "pcm_s16le", "mono"),
    "hour.wav": (3600, "pcm_s16le", "mono"),
    "stereo.wav": (3600, "pcm_s16le", "stereo"),
    "hour.flac": (3600, "flac", "mono"),
    "hour.mp3": (3600, "libmp3lame", "mono"),
    "hour.m4a": (3600, "aac", "mono"),
    "hour.opus": (3600, "libopus", "mono"),
    "10hours.wav": (36_000, "pcm_s16le", "mono"),
}
OPENSMILE = """
import sys, opensmile
smile = opensmile.Smile(opensmile.FeatureSet.eGeMAPSv02, opensmile.FeatureLevel.LowLevelDescriptors)
smile.process_file(sys.argv[1])
"""
# The floor: start Python and decode the file on all cores, with the quickest reader that we know.
DECODE = """
import os, sys
os.environ["OPENBLAS_NUM_THREADS"] = "1"
from concurrent.futures import ThreadPoolExecutor
from peakfinder.audio import open_recording
(stream,), cores = open_recording(sys.argv[1]).streams, os.cpu_count()
edges = [stream.length * part // cores for part in range(cores + 1)]
list(ThreadPoolExecutor().map(lambda a, b: sum(1 for _ in stream.read(a, b)), edges, edges[1:]))
"""


def make_input(speech, path):
    import av
    import numpy as np

    from peakfinder.audio import open_recording

    seconds, codec, layout = INPUTS[path.name]
    recordings = [open_recording(speech / name) for name in ("reading.mp3", "address.flac")]
    samples = np.concatenate([each.excerpt(0, int(each.duration), RATE) for each in recordings])
    samples = (samples.clip(-1, 1) * 32767).astype(np.int16).reshape(-1, 1, RATE)
    draft = path.with_stem("draft")
    with av.open(draft, "w") as container:
        options = {"aac": {"aac_coder": "fast"}, "libopus": {"compression_level": "0"}}.get(codec)
        stream = container.add_stream(codec, RATE, options, layout=layout, bit_rate=96_000)
        for second in range(seconds):
            frame = av.AudioFrame.from_ndarray(samples[second % len(samples)], "s16", "mono")
            frame.rate, frame.pts = RATE, second * RATE
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    draft.rename(path)


def make_transcript(speech, path, seconds):
    """The reading's sentences, repeated, and shared among twelve speakers."""
    import peakfinder

    table = peakfinder.extract(speech / "reading.srt", per="utterance")
    lines = [
        f"{row.start + shift:.2f} {row.end + shift:.2f} Speaker {row.Index // 3 % 12}: {row.text}\n"
        for shift in range(0, seconds, int(table.end.max()) + 1)
        for row in table.itertuples()
        if row.end + shift < seconds
    ]
    path.write_text("".join(lines), encoding="utf-8")


def main(speech, work):
    work.mkdir(parents=True, exist_ok=True)
    with ProcessPoolExecutor(1) as pool:  # a child would inherit this process's peak memory
        for name in INPUTS:
            if not (work / name).exists():
                pool.submit(make_input, speech, work / name).result()
        for name in ("3min", "hour", "10hours"):
            pool.submit(
                make_transcript, speech, work / f"{name}.txt", INPUTS[f"{name}.wav"][0]
            ).result()

    def ours(words, repeats=3):
        arguments = [
            work / word if Path(word).suffix[1:2].isalpha() else word for word in words.split()
        ]
        return whole_process([*PEAKFINDER, *arguments], repeats)

    def row(label, seconds, megabytes, praat=None, floor=None):
        cells = [f"{praat / seconds:.1f}x" if praat else "", f"{floor:.2f}" if floor else ""]
        print(f"| {label} | {seconds:.2f} | {' | '.join(cells)} | {megabytes:.0f} |", flush=True)

    print("| whole process | seconds | against Praat on the WAV | decoding floor, s | MB |")
    print("| --- | --- | --- | --- | --- |")
    import peakfinder

    for kernel in Path(peakfinder.__file__).parent.rglob("*.kernel"):
        kernel.unlink()
    row("`find 3min.wav`, the first run, which compiles", *ours("find 3min.wav", 1))
    row("`--help`", *ours("--help"))
    praat = {}
    for name in ("3min.wav", "hour.wav", "stereo.wav"):
        script = [sys.executable, HERE / "praat_baseline.py", work / name, work / "praat.csv"]
        praat[name], megabytes = whole_process(script)
        row(f"Praat script, {name}", praat[name], megabytes)
    if find_spec("opensmile"):
        smile = whole_process([sys.executable, "-c", OPENSMILE, work / "hour.wav"], 1)
        row("openSMILE eGeMAPS, hour.wav", *smile)
    praat |= {name: praat["hour.wav"] for name in INPUTS if name.startswith("hour")}
    for name in INPUTS:
        floor, _ = whole_process([sys.executable, "-c", DECODE, work / name])
        row(f"`extract {name}`", *ours(f"extract {name}"), praat.get(name), floor)
    for words in (
        "extract hour.wav hour.txt",
        "extract hour.wav --hop 0.01",
        "extract hour.wav --features affect",
        "speakers hour.wav",
        "sounds hour.wav",
        "find 3min.wav",
        "find 3min.wav 3min.txt",
        "find hour.wav",
        "find hour.wav hour.txt",
        "find hour.wav hour.txt -k 300",
        "find 10hours.wav 10hours.txt",
    ):
        row(f"`{words}`", *ours(words), praat.get(words.split()[1]))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
