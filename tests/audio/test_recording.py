"""Excerpts of a recording."""

import numpy as np
import pytest
import soundfile
from hypothesis import given
from hypothesis import strategies as st
from scipy.signal import resample_poly

from peakfinder.audio import open_recording
from tests.media import RATE, babble, write_media

SOUND = babble(40)


@given(st.lists(st.tuples(st.integers(-300, 4300), st.integers(0, 1200)), max_size=8))
def test_excerpts_are_slices_in_the_order_asked_for(hundredths):
    spans = [(start / 100, (start + length) / 100) for start, length in hundredths]
    padded = np.pad(SOUND, (3 * RATE, 15 * RATE))
    excerpts = open_recording(SOUND, sample_rate=RATE).excerpts(spans)
    for (start, length), excerpt in zip(hundredths, excerpts, strict=True):
        expected = padded[(start + 300) * RATE // 100 :][: length * RATE // 100]
        np.testing.assert_allclose(excerpt, expected, atol=1e-6)


@pytest.mark.parametrize(
    ("name", "codec"), [("a.flac", "flac"), ("a.mp3", "libmp3lame"), ("a.m4a", "aac")]
)
def test_excerpts_of_compressed_stereo_are_16_khz_mono(tmp_path, name, codec):
    path = write_media(tmp_path / name, [SOUND, SOUND], codec=codec, rate=32_000)
    starts = [37, 1, 2, 22]
    excerpts = open_recording(path).excerpts((start, start + 2) for start in starts)
    for start, excerpt in zip(starts, excerpts, strict=True):
        expected = SOUND[start * RATE : (start + 2) * RATE]
        assert excerpt.dtype == np.float32
        assert np.std(excerpt - expected) < 0.15 * np.std(expected)


def test_excerpts_sum_the_files_of_a_recording(tmp_path):
    soundfile.write(tmp_path / "a.wav", SOUND, RATE)
    soundfile.write(tmp_path / "b.wav", resample_poly(SOUND[: 10 * RATE], 3, 1), 3 * RATE)
    both, one = open_recording([tmp_path / "a.wav", tmp_path / "b.wav"]).excerpts(
        [(2, 3), (20, 21)]
    )
    np.testing.assert_allclose(both[99:-99], 2 * SOUND[2 * RATE + 99 : 3 * RATE - 99], atol=0.002)
    np.testing.assert_allclose(one, SOUND[20 * RATE : 21 * RATE], atol=1e-4)


def test_a_file_that_cannot_be_sought_in_is_decoded_once(tmp_path, monkeypatch):
    path = write_media(tmp_path / "a.ts", SOUND)
    path.write_bytes(path.read_bytes() * 2)  # its timestamps start again
    recording = open_recording(path)
    reader, reads = recording.streams[0].reader, []
    blocks = reader.blocks
    monkeypatch.setattr(reader, "blocks", lambda start: reads.append(start) or blocks(start))
    assert all(map(np.any, recording.excerpts([(1, 2), (38, 39), (75, 76)])))
    assert len(reads) == 1
