"""Files that were concatenated byte for byte are read whole, with a note."""

import numpy as np
import pytest
import soundfile

from peakfinder.audio import open_recording
from peakfinder.audio.concatenation import concatenated_files
from tests.media import RATE, assert_splits_agree, babble, read_all, time_of, write_media

SOUND = babble(24)
ID3 = b"ID3\3\0\0\0\0\1\0" + bytes(128)


def encoded(path, sound, form, subtype="PCM_16"):
    soundfile.write(path, sound, RATE, subtype, format=form)
    return path.read_bytes()


@pytest.mark.parametrize("form", ["WAV", "AIFF", "FLAC", "W64", "AU", "CAF"])
@pytest.mark.parametrize("joins", [[12], [5, 6]], ids=["equal", "unequal"])
def test_lossless_files_give_every_sample(tmp_path, form, joins):
    path, parts = tmp_path / "a", np.split(SOUND, np.multiply(joins, RATE))
    path.write_bytes(b"".join([encoded(path, part, form) for part in parts]))
    recording = open_recording(path)
    np.testing.assert_allclose(read_all(recording.streams[0])[0], SOUND, atol=1e-4)
    assert_splits_agree(recording)
    (note,) = recording.notes
    assert f"{len(parts)} files joined" in note and f"0:{joins[0]:02}" in note


@pytest.mark.parametrize(
    ("name", "options", "padding"),
    [
        ("a.m4a", {}, 0),
        ("a.m4a", {"options": {"movflags": "faststart"}}, 0),
        ("a.m4a", {"codec": "alac"}, 0),
        ("a.mka", {"codec": "flac"}, 0),
        ("a.wv", {"codec": "wavpack"}, 0),
        ("a.avi", {"codec": "pcm_s16le"}, 0),
        ("a.wma", {"codec": "wmav2"}, 0.15),
        ("a.flv", {}, 0.2),
    ],
)
def test_compressed_files_keep_their_times(tmp_path, name, options, padding):
    path, parts = tmp_path / name, np.split(SOUND, 2)
    path.write_bytes(b"".join(write_media(path, part, **options).read_bytes() for part in parts))
    recording = open_recording(path)
    whole = recording.excerpt(0, recording.duration, RATE)
    for second in (10, 13, 22):
        found = time_of(SOUND[second * RATE :][:RATE], whole)
        assert found == pytest.approx(second, abs=padding + 0.001)
    (note,) = recording.notes
    assert "2 files joined" in note


def test_tags_and_other_formats_in_between(tmp_path):
    path, parts = tmp_path / "a", np.split(SOUND, 4)
    pieces = [
        encoded(path, parts[0], "AIFF") + b"TAG".ljust(128),
        encoded(path, parts[1], "WAV", "PCM_24") + ID3,
        encoded(path, parts[2], "FLAC") + ID3,
        encoded(path, parts[3], "FLAC"),
    ]
    path.write_bytes(b"".join(pieces))
    np.testing.assert_allclose(read_all(open_recording(path).streams[0])[0], SOUND, atol=1e-4)


def test_compressed_wavs_are_read_whole(tmp_path):
    path = tmp_path / "a.wav"
    path.write_bytes(encoded(path, SOUND, "WAV", "MS_ADPCM") * 2)
    assert open_recording(path).duration == pytest.approx(48, abs=0.1)


def test_a_part_that_cannot_be_read_is_named(tmp_path):
    whole = write_media(path := tmp_path / "a.m4a", SOUND[: 3 * RATE]).read_bytes()
    path.write_bytes(whole + whole[:2000])
    recording = open_recording(path)
    assert recording.duration == pytest.approx(3, abs=0.01)
    (note,) = recording.notes
    assert "part 2" in note and "0:03" in note


def test_samples_that_look_like_a_header_split_nothing(tmp_path):
    inner = encoded(tmp_path / "inner", SOUND[:RATE], "WAV")
    for form in ("WAV", "CAF"):
        soundfile.write(tmp_path / "a", np.frombuffer(inner, np.int16), RATE, None, "LITTLE", form)
        assert inner in (tmp_path / "a").read_bytes()
        assert len(concatenated_files(tmp_path / "a")) == 1
