"""Making an archive from the bundled sample, and watching a run over it."""

import time
from pathlib import Path

import soundfile

import peakfinder

SAMPLE = Path(peakfinder.__file__).with_name("sample")
SOUND, RATE = soundfile.read(SAMPLE / "interview.ogg", dtype="int16")


def record(path, skip=0):
    path.parent.mkdir(parents=True, exist_ok=True)
    soundfile.write(path, SOUND[skip * RATE :], RATE)


def finished(output):
    return len(list(output.glob(".peakfinder/[!.]*.json")))


def wait_for(condition):
    deadline = time.monotonic() + 300
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)
