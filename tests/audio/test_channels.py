import numpy as np
import pytest
import soundfile

from peakfinder.audio import open_recording
from peakfinder.errors import InputError
from tests.media import RATE, babble, read_all, write_media

SECONDS = 20
TIME = np.arange(SECONDS * RATE) / RATE
ANA = babble(SECONDS, 1) * (TIME % 8 < 5)
BEN = babble(SECONDS, 2) * (TIME % 8 >= 5)
HISS = np.random.default_rng(0).normal(0, 1e-4, (2, len(TIME)))
MUSIC = 0.03 * np.sin(2 * np.pi * np.outer([196, 311], TIME)) * [TIME % 1 < 0.5, TIME % 1 >= 0.5]


def stream_of(*channels, **options):
    (stream,) = open_recording(np.array(channels), sample_rate=RATE, **options).streams
    return stream


@pytest.mark.parametrize(
    "channels",
    [
        (ANA, ANA),
        (ANA, 0 * ANA),
        (HISS[0], ANA),
        (ANA, -ANA),
        (ANA + HISS[0], HISS[1] - ANA),
        (ANA, np.where(TIME % 16 < 8, ANA, -ANA)),
        (0 * ANA, 0 * ANA, ANA, 0 * ANA, HISS[0], HISS[1]),
        (ANA, -ANA) * 8,
    ],
    ids=["same", "dead", "hiss", "inverted", "noisy", "at times", "5.1", "sixteen"],
)
def test_one_voice_keeps_its_level(channels):
    stream = stream_of(*channels)
    assert stream.voices == ("",)
    np.testing.assert_allclose(np.abs(read_all(stream)[0]), np.abs(ANA), atol=1e-3)
    np.testing.assert_array_equal(
        read_all(stream, 123_457, 200_000), read_all(stream)[:, 123_457:200_000]
    )


@pytest.mark.parametrize(
    "channels",
    [
        ANA + MUSIC,
        (ANA + 0.55 * BEN, 0.55 * ANA + BEN),
        (ANA, 0.1 * ANA),
    ],
    ids=["music from side to side", "panned", "one side low"],
)
def test_ordinary_stereo_is_one_voice(channels):
    stream = stream_of(*channels)
    assert stream.voices == ("",)
    assert np.corrcoef(read_all(stream)[0], np.mean(channels, 0))[0, 1] > 0.99


@pytest.mark.parametrize(
    ("left", "right"),
    [
        (ANA, BEN),
        (ANA + 0.15 * BEN + HISS[0], BEN + 0.15 * ANA + HISS[1]),
        (ANA, 0.1 * BEN),
        (ANA, BEN * (abs(TIME - 6) < 0.5)),
        (babble(SECONDS, 1), babble(SECONDS, 2)),
        (babble(SECONDS, 1), 0.2 * babble(SECONDS, 1)[::-1] * (abs(TIME - 6) < 0.5)),
    ],
    ids=["turns", "bleed", "quiet", "one second", "at once", "a murmur"],
)
def test_a_speaker_a_channel(left, right):
    stream = stream_of(left, right)
    assert stream.voices == ("channel 1", "channel 2")
    np.testing.assert_allclose(read_all(stream), [left, right], atol=1e-7)


@pytest.mark.parametrize(
    "other",
    [np.roll(0.9 * ANA, 9), 500 * HISS[0], 0.3 * np.sign(HISS[0])],
    ids=["spaced microphones", "hiss", "timecode"],
)
def test_a_channel_that_would_spoil_the_voice_is_turned_down(other):
    (mix,) = read_all(stream_of(other, ANA))
    assert np.std(mix - ANA) < 0.07 * np.std(ANA)


def test_a_caller_on_one_of_two_spaced_channels_is_not_turned_down():
    (mix,) = read_all(stream_of(ANA, 0.6 * np.roll(ANA, 9) + 0.6 * BEN * (TIME < 8)))
    call = slice(6 * RATE, 7 * RATE)
    assert np.std(mix[call]) == pytest.approx(0.3 * np.std(BEN[call]))


def test_a_word_that_every_snippet_misses_is_still_heard():
    left = np.tile(ANA, 15)
    right = np.zeros_like(left)
    word = slice(RATE * 3 // 10, RATE // 2)  # between the first two snippets
    right[word] = babble(0.2, 3)
    stream = stream_of(left, right)
    assert stream.voices == ("",)
    np.testing.assert_allclose(read_all(stream, 0, RATE)[0, word], (left + right)[word], atol=1e-6)


@pytest.mark.parametrize(("name", "codec"), [("a.mp3", "libmp3lame"), ("a.m4a", "aac")])
def test_channels_are_told_apart_after_compression(tmp_path, name, codec):
    (stream,) = open_recording(
        write_media(tmp_path / name, [ANA, BEN], codec=codec, rate=32_000)
    ).streams
    assert stream.voices == ("channel 1", "channel 2")
    assert np.corrcoef(read_all(stream)[1, : 2 * len(BEN) : 2], BEN)[0, 1] > 0.9


def test_channels_are_told_apart_in_a_video_with_one_key_frame(tmp_path):
    path = write_media(tmp_path / "a.mp4", [ANA, BEN], frame_times=np.arange(SECONDS), fps=1)
    assert open_recording(path).streams[0].voices == ("channel 1", "channel 2")


def test_every_track_is_heard_and_one_can_be_picked(tmp_path):
    path = write_media(tmp_path / "a.mkv", 0 * ANA, BEN, codec="flac")
    recording = open_recording(path)
    assert [stream.voices for stream in recording.streams] == [("track 1",), ("track 2",)]
    np.testing.assert_allclose(recording.excerpt(0, SECONDS, RATE), BEN, atol=1e-4)
    (second,) = open_recording(path, track=2).streams
    assert second.voices == ("",)
    np.testing.assert_allclose(read_all(second)[0], BEN, atol=1e-4)
    with pytest.raises(InputError, match=r"a\.mkv: there is no track 3.*1 to 2"):
        open_recording(path, track=3)


def test_a_channel_can_be_picked():
    np.testing.assert_array_equal(read_all(stream_of(ANA, BEN, channel=2))[0], BEN)
    with pytest.raises(InputError, match="no channel 0"):
        stream_of(ANA, BEN, channel=0)


def test_a_speaker_a_file(tmp_path):
    paths = [tmp_path / "Ana.wav", tmp_path / "Ben.flac", tmp_path / "Ben.wav"]
    for path, voice in zip(paths, (ANA[:RATE], BEN, BEN), strict=True):
        soundfile.write(path, voice, RATE)
    recording = open_recording(paths[:2])
    assert [stream.voices for stream in recording.streams] == [("Ana",), ("Ben",)]
    assert recording.duration == SECONDS
    assert len({stream.voices for stream in open_recording(paths).streams}) == 3
