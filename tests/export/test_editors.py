"""Editors' formats, read back by OpenTimelineIO and its adapters."""

import re
from dataclasses import replace
from fractions import Fraction
from urllib.parse import urlparse
from urllib.request import url2pathname

import av
import numpy as np
import opentimelineio as otio
import pytest
import soundfile

from peakfinder.core import Peak
from peakfinder.errors import InputError
from peakfinder.export import write_peaks
from peakfinder.io.notes import Notes
from tests.findings import AWKWARD, IN_ORDER, findings_of
from tests.media import RATE, babble, write_media

NTSC = Fraction(30_000, 1001)
SUFFIXES = (".edl", ".xml", ".otio")


def read_back(path, fps):
    """Each marker's frame since midnight, its length and its name."""
    if path.suffix == ".edl":
        clips = otio.adapters.read_from_file(str(path), rate=float(fps)).find_clips()
        fields = [clip.metadata["cmx_3600"]["comments"][0].split(" |") for clip in clips]
        return [
            (clip.source_range.start_time.value, int(length[2:]), name[2:])
            for clip, (_, _, name, length) in zip(clips, fields, strict=True)
        ]
    timeline = otio.adapters.read_from_file(str(path))
    start = timeline.global_start_time
    assert start.rate == pytest.approx(float(fps))
    return [
        (
            start.value + each.marked_range.start_time.value,
            each.marked_range.duration.value,
            each.name,
        )
        for each in timeline.tracks.markers
    ]


def frame_of(label, fps):
    return otio.opentime.from_timecode(label, float(fps)).value


def film(path, fps, **options):
    return write_media(path, babble(1), frame_times=np.arange(20) / float(fps), fps=fps, **options)


@pytest.mark.parametrize("suffix", SUFFIXES)
@pytest.mark.parametrize(
    ("source", "options", "fps", "start"),
    [
        (None, {}, 25, "00:00:00:00"),
        (None, {"fps": "23.976", "timeline_start": "01:00:00:00"}, NTSC * 4 / 5, "01:00:00:00"),
        (("a.mov", NTSC, "09:58:30;15"), {}, NTSC, "09:58:30;15"),
        (("a.mp4", NTSC, "01:00:00:00"), {}, NTSC, "01:00:00:00"),
        (("a.mkv", 2 * NTSC, "01:00:00;00"), {}, 2 * NTSC, "01:00:00;00"),
        (("a.mp4", 50, "10:00:00:20"), {"fps": 25}, 25, "10:00:00:10"),
        (("a.mp4", NTSC, None), {"timeline_start": "00:59:58;00"}, NTSC, "00:59:58;00"),
    ],
)
def test_markers_follow_the_rate_and_the_timecode(tmp_path, suffix, source, options, fps, start):
    media = (film(tmp_path / source[0], source[1], timecode=source[2]),) if source else ()
    path = tmp_path / f"peaks{suffix}"
    write_peaks(findings_of(media=media), path, **options)
    markers = read_back(path, fps)
    assert [name for *_, name in markers] == ["Peak 2", "Peak 3 (=1+1)", 'Peak 1 (Zoë "Z" <Ng>)']
    for (frame, length, _), peak in zip(markers, IN_ORDER, strict=True):
        assert abs(frame - frame_of(start, fps) - peak.start * fps) <= 0.5
        assert abs(length - 10 * fps) <= 1
    text = path.read_text("utf-8")
    assert bool(re.search(r"FCM: DROP|>DF<|\d;\d\d\"", text)) == (";" in start)


@pytest.mark.parametrize("suffix", [".xml", ".otio"])
def test_the_timeline_links_the_whole_source_and_keeps_the_words(tmp_path, suffix):
    source = film(tmp_path / "café & take #1.mov", 25, timecode="10:00:00:00")
    path = tmp_path / f"peaks{suffix}"
    write_peaks(findings_of(media=(source,)), path)
    timeline = otio.adapters.read_from_file(str(path))
    assert [track.kind for track in timeline.tracks] == ["Video", "Audio"]
    for clip in timeline.find_clips():
        assert source.samefile(url2pathname(urlparse(clip.media_reference.target_url).path))
        assert clip.source_range.start_time.to_timecode() == "10:00:00:00"
        assert clip.source_range.duration.to_seconds() == pytest.approx(1, abs=0.07)
    marker = timeline.tracks.markers[-1]
    comment = marker.comment or marker.metadata["fcp_xml"]["comment"]
    assert comment == f"{AWKWARD}\npitch 5 semitones up; louder"


def test_a_screen_recording_that_leaves_frames_out_keeps_its_rate(tmp_path):
    times = np.array([frame for frame in range(90) if frame % 7 < 3]) / 30
    source = write_media(tmp_path / "a.mp4", babble(3), frame_times=times, fps=30)
    write_peaks(findings_of(media=(source,)), tmp_path / "a.otio")
    assert read_back(tmp_path / "a.otio", 30)[0][1] == 300


def test_words_cannot_forge_an_edl_event(tmp_path):
    forged = "x |D:1\n002  001      V     C        00:00:01:00 00:00:01:01 00:00:01:00 00:00:01:01"
    write_peaks(findings_of([Peak(1, 4.0, 14.0, 1.0, "A |M:B", forged, ())]), tmp_path / "a.edl")
    assert read_back(tmp_path / "a.edl", 25) == [(100, 250, "Peak 1 (A ¦M:B)")]


def test_a_broadcast_wave_starts_at_its_time_reference(tmp_path):
    with av.open(tmp_path / "a.wav", "w", options={"write_bext": "1"}) as output:
        output.metadata["time_reference"] = str(3600 * RATE)
        stream = output.add_stream("pcm_s16le", RATE, layout="mono")
        frame = av.AudioFrame.from_ndarray(np.zeros((1, RATE), np.int16), "s16", "mono")
        frame.rate = RATE
        output.mux(stream.encode(frame))
    write_peaks(findings_of(media=(tmp_path / "a.wav",)), tmp_path / "a.otio")
    assert read_back(tmp_path / "a.otio", 25)[0][0] == pytest.approx(3641.5 * 25, abs=0.5)


def test_cover_art_is_no_picture(tmp_path):
    soundfile.write(path := tmp_path / "a.mp3", babble(1), RATE)
    png = av.CodecContext.create("png", "w")
    png.width, png.height, png.pix_fmt = 8, 8, "rgb24"
    art = b"\0image/png\0\3\0" + bytes(png.encode(av.VideoFrame(8, 8, "rgb24"))[0])
    tag = b"APIC" + len(art).to_bytes(4) + b"\0\0" + art
    path.write_bytes(b"ID3\3\0\0\0\0" + bytes(divmod(len(tag), 128)) + tag + path.read_bytes())
    with av.open(path) as container:
        assert container.streams.video
    write_peaks(findings_of(media=(path,)), tmp_path / "a.otio")
    timeline = otio.adapters.read_from_file(str(tmp_path / "a.otio"))
    assert [track.kind for track in timeline.tracks] == ["Audio"]
    assert timeline.global_start_time.rate == 25


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_no_peaks_and_bad_options(tmp_path, suffix):
    path = tmp_path / f"peaks{suffix}"
    write_peaks(findings_of([]), path)
    assert read_back(path, 25) == []
    before = path.read_bytes()
    with pytest.raises(InputError, match=r"--timeline-start 01:00:00:25 is no frame at 25 fps"):
        write_peaks(findings_of(), path, timeline_start="01:00:00:25")
    assert path.read_bytes() == before


def test_an_edl_states_the_start_that_it_assumes(tmp_path):
    write_peaks(findings_of(), path := tmp_path / "a.edl", notes=(notes := Notes()))
    assert "starts 00:00:00:00 at 25 fps" in path.read_text("utf-8").splitlines()[0]
    (note,) = notes
    assert "00:00:00:00" in note and "--timeline-start" in note
    write_peaks(findings_of(), path, timeline_start="01:00:00:00", notes=(notes := Notes()))
    assert "starts 01:00:00:00" in path.read_text("utf-8") and not list(notes)


@pytest.mark.parametrize("suffix", [".xml", ".otio"])
@pytest.mark.parametrize("name", ["a.mkv", "a.mp4", "a.ts"])
def test_a_file_whose_timestamps_start_at_one_hour_is_no_longer_for_it(tmp_path, suffix, name):
    times = 3600 + np.arange(50) / 25
    source = write_media(tmp_path / name, babble(2), frame_times=times, delay=3600)
    write_peaks(findings_of([], 2.0, media=(source,)), path := tmp_path / f"peaks{suffix}")
    timeline = otio.adapters.read_from_file(str(path))
    assert timeline.duration().to_seconds() == pytest.approx(2, abs=0.15)


@pytest.mark.parametrize("suffix", [".xml", ".otio"])
def test_joined_parts_follow_one_another_on_the_same_tracks(tmp_path, suffix):
    soundfile.write(sound := tmp_path / "2.wav", babble(1.4), RATE)
    media = (
        film(tmp_path / "1.mov", 25, timecode="10:00:00:00"),
        sound,
        film(tmp_path / "3.mov", 25),
    )
    findings = findings_of([], 3.4, media=media, media_starts=(0.0, 1.0, 2.4))
    write_peaks(findings, path := tmp_path / f"peaks{suffix}")
    timeline = otio.adapters.read_from_file(str(path))
    assert timeline.global_start_time.to_timecode() == "10:00:00:00"
    video, audio = (
        [(clip.name, clip.range_in_parent().start_time.value) for clip in track.find_clips()]
        for track in timeline.tracks
    )
    assert video == [("1.mov", 0), ("3.mov", 60)]
    assert audio == [("1.mov", 0), ("2.wav", 25), ("3.mov", 60)]
    assert timeline.duration().value == 85


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_a_marker_covers_its_peak_whatever_its_length(tmp_path, suffix):
    spans = [(1.37, 7.01), (7.01, 26.55), (3599.99, 3658.43)]
    peaks = [replace(IN_ORDER[0], start=start, end=end) for start, end in spans]
    write_peaks(findings_of(peaks), path := tmp_path / f"peaks{suffix}")
    covered = [(first, first + length) for first, length, _ in read_back(path, 25)]
    assert covered == [(34, 175), (175, 664), (90_000, 91_461)]
