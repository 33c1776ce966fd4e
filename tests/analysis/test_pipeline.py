"""Recordings and transcripts that fit each other badly, or come in any order."""

from itertools import permutations

import numpy as np
import pytest
import soundfile

import peakfinder
from tests.voices import syllables

RATE = 16_000


@pytest.fixture
def files(tmp_path):
    soundfile.write(tmp_path / "a.wav", np.tile(syllables(120, 1), 40), RATE)
    soundfile.write(tmp_path / "b.wav", syllables(200, 3), RATE)
    (tmp_path / "t.txt").write_text("0 40 " + "word " * 80, encoding="utf-8")
    return [tmp_path / name for name in ("a.wav", "b.wav", "t.txt")]


def test_the_transcript_may_stand_anywhere(run, files):
    expected = run("extract", *files).stdout
    assert expected.count("\n") == 32
    assert {run("extract", *order).stdout for order in permutations(files)} == {expected}
    assert "both transcripts" in run("extract", files[2], files[2]).stderr


def test_a_recording_cut_short_still_takes_its_whole_transcript(files, caplog):
    audio, other, transcript = files
    audio.write_bytes(audio.read_bytes()[: 44 + 2 * 12 * RATE])
    assert peakfinder.extract(audio, transcript).speech_rate.tolist() == [2, 2, 2]
    cut, late = caplog.messages
    assert "ends at 0:12" in cut and "last 55 word" in late
    with pytest.raises(peakfinder.InputError, match="far past"):
        peakfinder.extract(other, transcript)


def test_what_a_codec_leaves_of_silence_has_no_pitch():
    table = peakfinder.extract(syllables(120, 2) * 1e-9, sample_rate=RATE)
    assert table[["pitch_mean", "intensity_mean"]].isna().all(axis=None)
