import subprocess
import sys

import numpy as np
import pytest
import soundfile
from hypothesis import given
from hypothesis import strategies as st

from peakfinder.audio import open_recording
from peakfinder.errors import InputError
from tests.media import RATE, babble, read_all

SOUND = babble(10)


def samples(source, **options):
    (stream,) = open_recording(source, **options).streams
    (voice,) = read_all(stream)
    assert stream.length == len(voice)
    return voice


@pytest.mark.parametrize(
    ("form", "subtype", "rate"),
    [
        ("WAV", "PCM_16", 48_000),
        ("WAV", "PCM_U8", 11_025),
        ("WAV", "ULAW", 8_000),
        ("WAV", "ALAW", 8_000),
        ("WAVEX", "PCM_24", 192_000),
        ("WAV", "PCM_32", 96_000),
        ("WAV", "FLOAT", 44_100),
        ("WAV", "DOUBLE", 22_050),
        ("WAV", "MS_ADPCM", 16_000),
        ("WAV", "GSM610", 8_000),
        ("RF64", "PCM_16", 48_000),
        ("W64", "PCM_24", 48_000),
        ("AIFF", "PCM_16", 44_100),
        ("CAF", "PCM_16", 44_100),
        ("NIST", "PCM_16", 16_000),
        ("FLAC", "PCM_24", 192_000),
    ],
)
def test_reads_what_libsndfile_reads(tmp_path, form, subtype, rate):
    path = tmp_path / "misnamed.mp3"
    soundfile.write(path, SOUND, rate, subtype, format=form)
    (stream,) = open_recording(path).streams
    expected = soundfile.read(path, dtype="float32")[0]
    assert stream.rate == rate
    np.testing.assert_allclose(read_all(stream)[0], expected, atol=1e-7)
    np.testing.assert_array_equal(
        read_all(stream, 99_999, 150_001), read_all(stream)[:, 99_999:150_001]
    )


@pytest.mark.parametrize("subtype", ["PCM_16", "PCM_24", "ULAW", "FLOAT"])
@pytest.mark.parametrize("promised", [0, 1200, 0x7FFFFFFF, 0xFFFFFFFF])
def test_a_wrong_length_in_the_header_is_ignored(tmp_path, caplog, subtype, promised):
    path = tmp_path / "a.wav"
    soundfile.write(path, SOUND, RATE, subtype)
    expected, data = samples(path), bytearray(path.read_bytes())
    at = data.index(b"data") + 4
    data[4:8] = data[at : at + 4] = promised.to_bytes(4, "little")
    path.write_bytes(data)
    np.testing.assert_array_equal(samples(path), expected)
    assert not caplog.text


@pytest.mark.parametrize(
    "tail", [b"LIST" + (2000).to_bytes(4, "little") + b"x" * 2000, b"TAG" + b"x" * 125, b"\0\0"]
)
def test_tags_after_the_samples_are_not_sound(tmp_path, tail):
    path = tmp_path / "a.wav"
    soundfile.write(path, SOUND, RATE)
    path.write_bytes(path.read_bytes() + tail)
    assert len(samples(path)) == len(SOUND)


@pytest.mark.parametrize("form", ["AIFF", "RF64", "W64", "AU"])
def test_other_forms_cut_short(tmp_path, caplog, form):
    soundfile.write(path := tmp_path / "a", SOUND, RATE, format=form)
    whole = samples(path)
    assert not caplog.text
    path.write_bytes(path.read_bytes()[: -9 * RATE])
    np.testing.assert_array_equal(samples(path), whole[: 11 * RATE // 2])
    assert "ends at 0:05 (5.5 s)" in caplog.text


@pytest.mark.parametrize("form", ["WAV", "RF64"])
def test_joined_wavs_are_read_whole(tmp_path, caplog, form):
    path, data = tmp_path / "a.wav", b""
    for sound, subtype in [(SOUND[:-1], "PCM_U8"), (-SOUND, "PCM_24"), (SOUND, "PCM_16")]:
        soundfile.write(path, sound, RATE, subtype, format=form)
        data += path.read_bytes()
    path.write_bytes(data)
    np.testing.assert_allclose(samples(path), np.hstack([SOUND[:-1], -SOUND, SOUND]), atol=0.01)
    assert "3 files joined" in caplog.text
    path.write_bytes(data[: -9 * RATE])
    assert len(samples(path)) == 25.5 * RATE - 1
    assert "(25.5 s)" in caplog.text


def test_joined_wavs_of_other_rates_and_channels_keep_their_times(tmp_path):
    path = tmp_path / "a.wav"
    soundfile.write(path, SOUND, RATE)
    first = path.read_bytes()
    soundfile.write(path, np.stack([SOUND[::2]] * 2, 1), RATE // 2)
    path.write_bytes(first + path.read_bytes())
    (stream,) = open_recording(path).streams
    np.testing.assert_allclose(samples(path), np.tile(SOUND, 2), atol=0.01)
    np.testing.assert_allclose(read_all(stream, 200_001), read_all(stream)[:, 200_001:], atol=1e-6)


def test_an_rf64_that_was_never_finished_is_read(tmp_path):
    soundfile.write(path := tmp_path / "a.wav", SOUND, RATE, format="RF64")
    data = bytearray(path.read_bytes())
    data[20:44] = bytes(24)  # the sizes in its ds64 chunk
    path.write_bytes(data)
    np.testing.assert_allclose(samples(path), SOUND, atol=1e-4)


def test_nan_and_infinity_become_silence(tmp_path):
    damaged, expected = SOUND.copy(), SOUND.copy()
    damaged[[5, 70_000, 150_000]], expected[[5, 70_000, 150_000]] = (np.nan, np.inf, -3e38), 0
    soundfile.write(tmp_path / "a.wav", np.stack([damaged, damaged], 1), RATE, "FLOAT")
    np.testing.assert_array_equal(samples(tmp_path / "a.wav"), expected)
    assert np.isnan(damaged[5]) and samples(damaged, sample_rate=RATE)[5] == 0


@pytest.mark.parametrize(
    ("array", "step"),
    [
        (SOUND.astype(float), 1e-7),
        (SOUND.astype(np.float16), 1e-3),
        (SOUND.tolist(), 1e-7),
        (SOUND[:, None], 1e-7),
        (np.stack([SOUND, SOUND]), 1e-7),
        (np.stack([SOUND, SOUND], 1), 1e-7),
        ((SOUND * 2**15).astype(np.int16), 2**-15),
        ((SOUND * 2**15).astype(">i2"), 2**-15),
        ((SOUND * 2**15).astype(np.int64), 2**-15),
        ((SOUND * 2**31).astype(np.int32), 1e-7),
        ((SOUND * 128 + 128).astype(np.uint8), 2**-7),
    ],
)
def test_arrays_of_any_type_and_either_way_round(array, step):
    np.testing.assert_allclose(samples(array, sample_rate=16_000.0), SOUND, atol=1.01 * step)


@pytest.mark.parametrize(
    ("array", "rate", "cause"),
    [
        (SOUND, None, "sample_rate"),
        (SOUND, 16, "outside 4,000"),
        (SOUND, float("nan"), "sample_rate"),
        (np.zeros(0), RATE, "no samples"),
        ([], RATE, "no samples"),
        ([[0.0], [0.0, 1.0]], RATE, "array of numbers"),
        (np.zeros((2, 2, 2)), RATE, "one or two dimensions"),
        (np.zeros((500, 500)), RATE, "500 channels"),
        (np.broadcast_to(np.float32(0), 49 * 3600 * RATE), RATE, "48 hours"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_arrays_are_refused(array, rate, cause):
    with pytest.raises(InputError, match=cause):
        open_recording(array, sample_rate=rate)


@given(st.integers(0, len(SOUND) + 99), st.integers(0, len(SOUND) + 99))
def test_any_span_is_a_slice(start, stop):
    (stream,) = open_recording(SOUND, sample_rate=RATE).streams
    np.testing.assert_array_equal(read_all(stream, start, stop)[0], SOUND[start:stop])


def test_an_excerpt_is_resampled_and_padded():
    def tone(time):
        return 0.5 * np.sin(2 * np.pi * 220 * time)

    excerpt = open_recording(tone(np.arange(88_200) / 44_100), sample_rate=44_100).excerpt(
        -1, 3, RATE
    )
    time = np.arange(4 * RATE) / RATE - 1
    inside = (time > 0.1) & (time < 1.9)
    np.testing.assert_allclose(excerpt[inside], tone(time[inside]), atol=1e-3)
    assert not excerpt[(time < 0) | (time > 2)].any()


def test_wav_needs_no_pyav(tmp_path):
    soundfile.write(tmp_path / "a.wav", np.stack([SOUND, SOUND], 1), RATE)
    script = (
        "import sys; from peakfinder.audio import open_recording;"
        "list(open_recording(sys.argv[1]).streams[0].read()); sys.exit('av' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script, tmp_path / "a.wav"], check=True)
