"""Compressed audio: the right sound at the right time, wherever a read starts."""

import shutil
import socket

import av
import numpy as np
import pytest
import soundfile
from hypothesis import given
from hypothesis import strategies as st

from peakfinder.audio import is_media, open_recording
from peakfinder.errors import InputError
from tests.media import RATE, assert_splits_agree, babble, read_all, time_of, write_media

SECONDS = 32  # more than three resync intervals
SOUND = babble(SECONDS)
MP3 = {"codec": "libmp3lame", "rate": 32_000}
OPUS = {"codec": "libopus", "rate": 48_000}
PICTURE = {"frame_times": np.arange(SECONDS * 5) / 5, "fps": 5}


def when(recording, second):
    """Where the recording has the sound that was at this second of SOUND."""
    piece = SOUND[second * RATE : (second + 1) * RATE]
    return time_of(piece, recording.excerpt(0, recording.duration, RATE))


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("a.mp3", MP3),
        ("a.m4a", {}),
        ("a.m4a", {"codec": "alac"}),
        ("a.flac", {"codec": "flac"}),
        ("a.opus", OPUS),
        ("a.webm", OPUS),
        ("a.webm", OPUS | {"options": {"live": "1"}}),  # no length and no index, as browsers write
        ("a.mkv", PICTURE | {"rate": 22_050}),
        ("a.mp4", PICTURE),
        ("a.mov", PICTURE | {"codec": "pcm_s24le"}),
    ],
)
def test_every_container_has_the_sound_on_time(tmp_path, caplog, capfd, name, options):
    recording = open_recording(write_media(tmp_path / name, SOUND, **options))
    assert recording.duration == pytest.approx(SECONDS, abs=0.07)
    assert [when(recording, 1), when(recording, 30)] == pytest.approx([1, 30], abs=0.001)
    assert_splits_agree(recording)
    assert not caplog.text and not capfd.readouterr().err


@pytest.mark.parametrize(("name", "rate"), [("a.ogg", RATE), ("a.mp3", 8_000), ("a.mp3", 44_100)])
def test_agrees_with_libvorbis_and_mpg123(tmp_path, name, rate):
    soundfile.write(tmp_path / name, SOUND, rate)
    recording = open_recording(tmp_path / name)
    expected = soundfile.read(tmp_path / name)[0]
    np.testing.assert_allclose(read_all(recording.streams[0])[0], expected, atol=1e-5)
    assert_splits_agree(recording)


def test_a_real_mp3_agrees_with_mpg123(shared):
    path = shared / "data" / "speech" / "reading.mp3"
    (stream,) = open_recording(path).streams
    with soundfile.SoundFile(path) as sound:
        assert stream.length == sound.frames
        expected = sound.read(60 * stream.rate)[999_999:]
    np.testing.assert_allclose(read_all(stream, 999_999, 60 * stream.rate)[0], expected, atol=1e-4)


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "a.ts"])
def test_sound_that_starts_after_the_picture(tmp_path, name):
    recording = open_recording(write_media(tmp_path / name, SOUND, delay=1.5, **PICTURE))
    assert when(recording, 20) == pytest.approx(21.5, abs=0.002)
    assert not recording.excerpt(0, 1.4, RATE).any()
    assert_splits_agree(recording)


@pytest.mark.parametrize(("name", "options"), [("a.mp4", {}), ("a.mkv", {}), ("a.webm", OPUS)])
@pytest.mark.parametrize("gap", [(11, 11.07), (4, 25)])
def test_lost_packets_leave_silence(tmp_path, name, options, gap):
    def lose(seconds):
        return None if gap[0] <= seconds < gap[1] else seconds

    recording = open_recording(write_media(tmp_path / name, SOUND, retime=lose, **options))
    assert [when(recording, 2), when(recording, 26)] == pytest.approx([2, 26], abs=0.001)
    assert not recording.excerpt(gap[0] + 0.1, gap[1] - 0.1, RATE).any()
    assert_splits_agree(recording)


@pytest.mark.parametrize(
    ("name", "options"), [("a.mp3", MP3), ("a.mp4", PICTURE | {"rate": 48_000})]
)
def test_regular_audio_is_decoded_in_bulk(tmp_path, monkeypatch, name, options):
    """The packet by packet path gives the same samples, so it would hide a broken bulk path."""
    (stream,) = open_recording(write_media(tmp_path / name, SOUND, **options)).streams
    monkeypatch.setattr(
        stream.reader, "_frame_pieces" if name == "a.mp3" else "_packet_pieces", None
    )
    assert read_all(stream, 13 * stream.rate, 20 * stream.rate).shape == (1, 7 * stream.rate)


def test_a_jittery_clock_does_not_chop_the_sound(tmp_path):
    random = np.random.default_rng(0)

    def wall_clock(seconds):
        return seconds * 1.002 + random.uniform(0, 0.008) * (seconds > 0)

    recording = open_recording(write_media(tmp_path / "a.webm", SOUND, retime=wall_clock, **OPUS))
    assert when(recording, 30) == pytest.approx(30.06, abs=0.02)
    silent = read_all(recording.streams[0])[0] == 0
    assert np.count_nonzero(np.diff(silent)) <= 2 * 4  # at most one step to a resync point
    assert_splits_agree(recording)


@pytest.mark.parametrize(
    ("name", "first", "second"),
    [
        ("a.mp3", MP3, MP3),
        ("a.mp3", MP3, MP3 | {"rate": 22_050}),
        ("a.aac", {}, {"rate": 22_050}),
        ("a.opus", OPUS, OPUS),
        ("a.ts", {}, {}),
    ],
)
def test_joined_files_are_read_whole(tmp_path, caplog, name, first, second):
    path, rest = tmp_path / name, SOUND[20 * RATE :]
    head = write_media(path, SOUND[: 20 * RATE], **first).read_bytes()
    tail = write_media(path, rest if second == first else [rest, rest], **second)
    path.write_bytes(head + b"TAG".ljust(128) * (name == "a.mp3") + tail.read_bytes())
    recording = open_recording(path)
    # A player keeps the padding at the join.
    assert recording.duration == pytest.approx(SECONDS, abs=0.35)
    assert when(recording, 30) == pytest.approx(30, abs=0.25)
    assert when(recording, 30) - when(recording, 21) == pytest.approx(9, abs=0.001)
    assert_splits_agree(recording)
    assert not caplog.text


def test_variable_bit_rate_without_a_header(tmp_path):
    path = tmp_path / "a.mp3"
    sound = np.concatenate([np.zeros(10 * RATE), SOUND])
    soundfile.write(path, sound, RATE, bitrate_mode="VARIABLE", compression_level=0.5)
    with av.open(path) as container:
        path.write_bytes(path.read_bytes()[next(container.demux()).pos :])
    with av.open(path) as container:
        assert abs(container.duration / 1e6 - 42) > 5  # so FFmpeg's guess would not do
        expected = np.hstack([frame.to_ndarray() for frame in container.decode()])
    recording = open_recording(path)
    assert recording.streams[0].length == expected.shape[1]
    np.testing.assert_allclose(read_all(recording.streams[0]), expected, atol=1e-6)
    assert_splits_agree(recording)


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("a.wav", {"codec": "pcm_s16le"}),
        ("a.flac", {"codec": "flac"}),
        ("a.mp3", MP3),
        ("a.mp3", MP3 | {"options": {"write_xing": "0"}}),
        ("a.m4a", {"options": {"movflags": "faststart"}}),
        ("a.opus", OPUS),
        ("a.aac", {}),
        ("a.ac3", {"codec": "ac3", "rate": 32_000}),
        ("a.mp2", {"codec": "mp2", "rate": 32_000}),
        ("a.wma", {"codec": "wmav2"}),
        ("a.mkv", {}),
        ("a.caf", {"codec": "pcm_s16le"}),
        ("a.avi", {"codec": "pcm_s16le"}),
    ],
)
def test_a_file_cut_short_is_read_as_far_as_it_goes(tmp_path, caplog, name, options):
    path = write_media(tmp_path / name, SOUND, **options)
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 51 // 100])
    recording = open_recording(path)
    assert recording.duration == pytest.approx(0.51 * SECONDS, abs=1.2)
    assert when(recording, 13) == pytest.approx(13, abs=0.07)
    (message,) = caplog.messages
    assert name in message and f"ends at 0:{int(recording.duration)}" in message


@pytest.mark.parametrize(("name", "options"), [("a.mp3", MP3), ("a.m4a", {})])
def test_damage_costs_only_its_own_moment(tmp_path, caplog, name, options):
    path = write_media(tmp_path / name, SOUND, **options)
    data = bytearray(path.read_bytes())
    data[len(data) // 2 : len(data) // 2 + 700] = b"\xff" * 700
    path.write_bytes(data)
    assert when(open_recording(path), 30) == pytest.approx(30, abs=0.3 if options else 0.001)
    (message,) = caplog.messages
    assert "damaged at 0:1" in message


def test_a_hole_in_an_mp3_with_a_header_moves_no_later_time(tmp_path, caplog):
    data = bytearray((path := write_media(tmp_path / "a.mp3", SOUND, **MP3)).read_bytes())
    tenth = len(data) // 10
    data[4 * tenth : 5 * tenth] = bytes(tenth)
    path.write_bytes(data)
    recording = open_recording(path)
    assert when(recording, 30) == pytest.approx(30, abs=0.04)
    assert_splits_agree(recording)
    (message,) = caplog.messages
    assert "damaged at 0:12" in message


@pytest.fixture(scope="module")
def small_files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("small")
    kinds = {
        "a.wav": {"codec": "pcm_s16le"},
        "a.mp3": MP3,
        "a.m4a": {},
        "a.webm": OPUS,
        "a.aac": {},
        "a.flac": {"codec": "flac"},
        "a.aiff": {"codec": "pcm_s16be"},
        "a.wma": {"codec": "wmav2"},
    }
    return [write_media(folder / name, [SOUND[:RATE]] * 2, **kinds[name]) for name in kinds]


@given(st.integers(0, 7), st.integers(0, 600), st.binary(min_size=1, max_size=8), st.booleans())
def test_any_damage_gives_samples_or_our_error(small_files, index, place, junk, cut):
    data = small_files[index].read_bytes()
    path = small_files[index].with_stem("damaged")
    path.write_bytes(data[:place] + junk + (b"" if cut else data[place + len(junk) :]))
    try:
        for stream in open_recording(path).streams:
            assert np.isfinite(read_all(stream, 0, 10 * RATE)).all()
    except InputError as error:
        assert str(path) in str(error)


def test_a_jump_past_the_limit_is_refused(tmp_path):
    def jump(seconds):
        return seconds + 99 * 3600 * (seconds > 1)

    with pytest.raises(InputError, match="limit of 48 hours"):
        open_recording(write_media(tmp_path / "a.mkv", SOUND[: 2 * RATE], retime=jump))


def test_what_is_not_audio_is_refused(tmp_path):
    (tmp_path / "empty.wav").touch()
    (tmp_path / "text.mp3").write_text("Not a recording.\n" * 99)
    soundfile.write(tmp_path / "header.wav", SOUND[:0], RATE)
    write_media(tmp_path / "mute.mp4", frame_times=[0, 1])
    unfinished = write_media(tmp_path / "unfinished.m4a", SOUND[:RATE])
    unfinished.write_bytes(unfinished.read_bytes()[:2000])
    for name, cause in {
        "missing.wav": "no such file",
        "empty.wav": "empty",
        "text.mp3": "not audio",
        "header.wav": "empty",
        "mute.mp4": "no sound",
        "unfinished.m4a": "cut short",
    }.items():
        with pytest.raises(InputError, match=f"{name}: .*{cause}"):
            open_recording(tmp_path / name)


def test_a_playlist_opens_neither_files_nor_the_network(tmp_path):
    write_media(tmp_path / "private.ts", SOUND[:RATE])
    with socket.create_server(("127.0.0.1", 0)) as server:
        url = f"http://127.0.0.1:{server.getsockname()[1]}/a.ts"
        hls = "#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n{}\n#EXT-X-ENDLIST\n"
        for name, text in [
            ("a.m3u8", hls.format(url)),
            ("b.m3u8", hls.format("private.ts")),
            ("c.mp4", "ffconcat version 1.0\nfile private.ts\n"),
        ]:
            (tmp_path / name).write_text(text)
            with pytest.raises(InputError, match="not audio"):
                open_recording(tmp_path / name)
        with pytest.raises(InputError, match="no such file"):
            open_recording(url)
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


def test_a_name_is_only_a_name(tmp_path):
    path = write_media(tmp_path / "a.m4a", SOUND)
    odd = shutil.copy(path, tmp_path / "café, it's [take=1]; 100%d.M4A")
    assert is_media(odd) and not is_media("a.srt")
    np.testing.assert_array_equal(
        *(read_all(open_recording(each).streams[0]) for each in (path, odd))
    )
