"""Several files: tracks of one recording, or with `join` its consecutive parts."""

import numpy as np
import pytest
import soundfile

from peakfinder.audio import open_recording
from tests.media import RATE, assert_splits_agree, babble, read_all, time_of, write_media

SOUND = babble(20)


@pytest.fixture
def parts(tmp_path):
    paths = [tmp_path / "1.wav", tmp_path / "2.flac"]
    for path, sound in zip(paths, np.split(SOUND, [7 * RATE]), strict=True):
        soundfile.write(path, sound, RATE)
    return paths


def test_files_are_tracks_and_a_note_names_the_option(parts):
    recording = open_recording(parts)
    assert (recording.duration, len(recording.streams)) == (13, 2)
    (note,) = recording.notes
    assert "--join" in note


def test_joined_files_follow_one_another(parts):
    recording = open_recording(parts, join=True)
    assert recording.parts == ((parts[0], 0), (parts[1], 7))
    np.testing.assert_allclose(read_all(recording.streams[0])[0], SOUND, atol=1e-4)
    assert_splits_agree(recording)
    assert not list(recording.notes)


def test_a_part_lasts_as_long_as_its_picture(tmp_path):
    first = write_media(tmp_path / "1.mp4", SOUND[: 3 * RATE], frame_times=np.arange(20) / 5, fps=5)
    second = write_media(tmp_path / "2.m4a", [SOUND[3 * RATE :]] * 2, rate=32_000)
    recording = open_recording([first, second], join=True)
    assert recording.parts[1].start == pytest.approx(4, abs=0.001)
    whole = recording.excerpt(0, recording.duration, RATE)
    assert time_of(SOUND[10 * RATE : 11 * RATE], whole) == pytest.approx(11, abs=0.001)
