import re
from base64 import b64decode
from importlib.resources import files

import numpy as np
import pytest
import soundfile

import peakfinder
from peakfinder.audio import open_recording
from tests.media import RATE, time_of

SAMPLE = files("peakfinder") / "sample" / "interview.ogg"


def test_the_player_runs_across_a_join(tmp_path):
    sound = open_recording(SAMPLE).excerpt(80, 92, RATE)
    paths = [tmp_path / "1.wav", tmp_path / "2.flac"]
    for path, part in zip(paths, np.split(sound, 2), strict=True):
        soundfile.write(path, part, RATE)
    peakfinder.find(paths, join=True, k=1, window=10, report=tmp_path / "a.html")
    page = (tmp_path / "a.html").read_text("utf-8")
    (tmp_path / "a.mp3").write_bytes(b64decode(re.search(r'audio/mpeg;base64,([^"]+)', page)[1]))
    played = open_recording(tmp_path / "a.mp3").excerpts([(1, 4), (7, 10)])
    # Any window of 10 s, with its lead-in, starts at 0.
    assert [time_of(each, sound) for each in played] == pytest.approx([1, 7], abs=0.03)
