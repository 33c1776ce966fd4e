"""Damage costs only its own moment, and is always noted."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import soundfile
from hypothesis import given, settings
from hypothesis import strategies as st

from peakfinder.audio import open_recording
from tests.media import RATE, assert_splits_agree, babble, read_all, time_of, write_media

SOUND = babble(24)
MP3 = {"codec": "libmp3lame", "rate": 44_100}
NO_HEADER = MP3 | {"options": {"write_xing": "0"}}


def damage(path, share, size, *, noise=False, delete=False):
    data = bytearray(path.read_bytes())
    at = int(share * len(data))
    junk = np.random.default_rng(0).bytes(size) if noise else bytes(size)
    data[at : at + size] = b"" if delete else junk
    path.write_bytes(data)


def read(path):
    """When the sound of second 21 comes, and the notes."""
    recording = open_recording(path)
    whole = recording.excerpt(0, recording.duration, RATE)
    return time_of(SOUND[21 * RATE : 22 * RATE], whole), list(recording.notes)


@pytest.mark.parametrize("noise", [False, True])
@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("a.flac", {"codec": "flac"}),
        ("a.mp3", NO_HEADER),
        ("a.mp2", {"codec": "mp2", "rate": 44_100}),
        ("a.ac3", {"codec": "ac3", "rate": 44_100}),
        ("a.opus", {"codec": "libopus", "rate": 48_000}),
        ("a.wma", {"codec": "wmav2"}),
    ],
)
def test_overwritten_bytes_move_no_later_time(tmp_path, name, options, noise):
    before, notes = read(path := write_media(tmp_path / name, SOUND, **options))
    assert not notes
    damage(path, 0.5, path.stat().st_size // 20, noise=noise)
    after, (note,) = read(path)
    assert after == pytest.approx(before, abs=0.001)
    assert f"{name}: the audio is missing or damaged at 0:1" in note and "shifted" not in note


def test_at_a_variable_bit_rate_the_loss_is_estimated(tmp_path):
    before, _ = read(path := write_media(tmp_path / "a.aac", SOUND))
    damage(path, 0.5, path.stat().st_size // 10)
    after, (note,) = read(path)
    assert after == pytest.approx(before, abs=0.2)
    assert "damaged at 0:1" in note and "may be shifted" in note
    assert_splits_agree(open_recording(path))


def test_an_mp3s_header_tells_how_much_was_cut_out(tmp_path):
    damage(path := write_media(tmp_path / "a.mp3", SOUND, **MP3), 0.5, 10_000, delete=True)
    after, (note,) = read(path)
    assert after == pytest.approx(21, abs=0.001) and "damaged at 0:1" in note


def test_junk_that_was_inserted_in_an_mp3_takes_no_time(tmp_path):
    before, _ = read(path := write_media(tmp_path / "a.mp3", SOUND, **NO_HEADER))
    data = path.read_bytes()
    path.write_bytes(data[:90_000] + bytes(10_100) + data[90_000:])
    after, (note,) = read(path)
    assert after == pytest.approx(before, abs=0.001) and "may be shifted" in note


def test_an_mp3_whose_start_is_lost_is_noted(tmp_path):
    damage(path := write_media(tmp_path / "a.mp3", SOUND, **MP3), 0, 8000)
    (note,) = read(path)[1]
    assert "damaged at 0:00" in note and "may be shifted" in note


def test_a_flac_whose_start_is_lost_keeps_its_times(tmp_path):
    soundfile.write(path := tmp_path / "a.flac", SOUND, RATE)
    damage(path, 0.001, 30_000)
    after, (note,) = read(path)
    assert after == 21 and "damaged at 0:00" in note


@pytest.fixture(scope="module")
def flac(tmp_path_factory):
    soundfile.write(path := tmp_path_factory.mktemp("flac") / "a.flac", SOUND, RATE)
    return path


@settings(max_examples=12)
@given(st.integers(1, 97), st.integers(0, 7))
def test_one_wrong_bit_in_a_flac_gives_silence_and_never_noise(flac, percent, bit):
    data = bytearray(flac.read_bytes())
    data[len(data) * percent // 100] ^= 1 << bit
    (path := flac.with_stem("damaged")).write_bytes(data)
    recording = open_recording(path)
    (samples,) = read_all(recording.streams[0])
    wrong = np.abs(samples - SOUND) > 1e-4
    assert 0 < wrong.sum() < 0.6 * RATE and not samples[wrong].any()
    (note,) = recording.notes
    assert "damaged at" in note


def test_the_note_is_the_same_whichever_thread_meets_damage_first(flac, tmp_path):
    (path := tmp_path / "a.flac").write_bytes(flac.read_bytes())
    damage(path, 0.22, 50), damage(path, 0.81, 50)
    recording = open_recording(path)
    with ThreadPoolExecutor(1) as pool:
        pool.submit(read_all, recording.streams[0], 15 * RATE).result()
    assert list(recording.notes) == read(path)[1]
    assert "at 0:05, 0:19." in next(iter(recording.notes))


@pytest.mark.parametrize(
    ("name", "options"),
    [("a.mp3", NO_HEADER), ("a.aac", {}), ("a.opus", {"codec": "libopus", "rate": 48_000})],
)
def test_a_copy_that_ends_in_zeros_was_cut_short(tmp_path, name, options):
    path = write_media(tmp_path / name, SOUND, **options)
    damage(path, 0.5, path.stat().st_size // 2 + 1)
    recording = open_recording(path)
    (note,) = recording.notes
    assert recording.cut_short and "cut short. It ends at 0:1" in note


def test_an_avi_that_lost_packets_says_that_times_are_shifted(tmp_path):
    damage(path := write_media(tmp_path / "a.avi", SOUND, **MP3), 0.5, 20_000)
    (note,) = read(path)[1]
    assert "may be shifted" in note
