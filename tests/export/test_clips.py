import struct
from dataclasses import replace

import av
import numpy as np
import pysubs2
import pytest
import soundfile

from peakfinder.audio import open_recording
from peakfinder.core import Peak, Words
from peakfinder.errors import InputError
from peakfinder.export.clips import write_clips
from peakfinder.io.output import Drafts
from tests.findings import findings_of
from tests.media import RATE, babble, faded, frame_number, time_of, write_media

SECONDS = 12
SOUND = babble(SECONDS)
STEADY = np.arange(SECONDS * 25) / 25
# As a screen recorder writes: bursts of frames, and a still picture from 4 s to 6.5 s.
VARIABLE = np.cumsum(np.random.default_rng(0).choice([1 / 60, 1 / 30, 0.1], 260)).round(3)
VARIABLE = np.append(0, VARIABLE[(VARIABLE < 4) | ((VARIABLE > 6.5) & (VARIABLE < SECONDS))])


def peak_at(start, end):
    return Peak(1, start, end, 1.0, None, "", ())


def cut(findings, folder, recording=None):
    """Each peak's files."""
    episode = findings.episode
    recording = recording or open_recording(episode.media, join=any(episode.media_starts))
    with Drafts() as drafts:
        return write_clips(findings, folder, recording, drafts)


def clip_of(source, folder, start=5.03, end=8.03):
    findings = findings_of([peak_at(start, end)], SECONDS, media=(source,))
    ((path,),) = cut(findings, folder / "new" / "clips")
    return path


@pytest.mark.parametrize(("name", "codec"), [("a.mp3", "libmp3lame"), ("a.m4a", "aac")])
def test_audio_clips_are_on_the_sample(tmp_path, name, codec):
    source = write_media(tmp_path / name, [SOUND, 0.6 * SOUND], codec=codec, rate=32_000)
    path = clip_of(source, tmp_path)
    sound, rate = soundfile.read(path)
    assert (path.name, rate, sound.shape) == ("a-peak1-0m05s.wav", 32_000, (96_000, 2))
    assert time_of(sound[::2, 0], SOUND) == pytest.approx(5.03, abs=1 / RATE)
    assert sound[:, 1].std() / sound[:, 0].std() == pytest.approx(0.6, abs=0.02)


@pytest.mark.parametrize(
    ("name", "times", "options"),
    [
        ("a.mp4", STEADY, {"rotation": 90}),
        ("a.mp4", VARIABLE, {"delay": 0.7}),
        ("a.mkv", VARIABLE, {"size": (97, 65), "rotation": -90}),
        ("a.ts", STEADY, {"aspect": 2}),
    ],
)
def test_video_clips_stay_in_sync(tmp_path, name, times, options):
    source = write_media(tmp_path / name, SOUND, frame_times=times, **options)
    with av.open(source) as container:
        late = float(container.streams.video[0].start_time * container.streams.video[0].time_base)
        late -= container.start_time / 1e6 if name == "a.ts" else 0  # AAC's priming comes first
    path = clip_of(source, tmp_path)
    with av.open(path) as container:
        frames = list(container.decode(video=0))
        picture = container.streams.video[0]
        length = float(picture.duration * picture.time_base)
        assert times is VARIABLE or picture.average_rate == 25
        assert picture.codec_context.sample_aspect_ratio == options.get("aspect", 1)
    start = (
        time_of(open_recording(path).excerpt(0, 3, RATE), SOUND) + options.get("delay", 0) + late
    )
    reach = 1 / 23 if times is VARIABLE else 0.5 / 25  # to the nearest edge of a frame
    assert (start, start + length) == pytest.approx((5.03, 8.03), abs=reach + 0.001)
    # Every frame is there, at the time that it had beside the sound.
    shown = times + late - start
    wanted = np.arange(np.searchsorted(shown, 0.001) - 1, np.searchsorted(shown, length - 0.001))
    assert list(map(frame_number, frames)) == wanted.tolist()
    assert [frame.time for frame in frames] == pytest.approx(shown[wanted].clip(0), abs=0.001)
    assert frames[0].rotation == options.get("rotation", 0)


def test_a_speaker_on_each_side_is_heard_in_the_middle(tmp_path):
    turn = np.arange(len(SOUND)) < 6 * RATE
    soundfile.write(tmp_path / "a.wav", np.stack([SOUND * turn, SOUND * ~turn], 1), RATE)
    sound = soundfile.read(clip_of(tmp_path / "a.wav", tmp_path, 5.0, 8.0))[0]
    np.testing.assert_allclose(sound, faded(SOUND[5 * RATE : 8 * RATE]), atol=1e-4)


def test_an_array_gives_clips(tmp_path):
    findings = findings_of([peak_at(1.0, 2.0)], SECONDS)
    recording = open_recording(SOUND, sample_rate=RATE)
    ((path,),) = cut(findings, tmp_path, recording)
    assert soundfile.info(path).duration == 1
    with pytest.raises(InputError, match="folder"):
        cut(findings, path, recording)


def test_a_clip_replaces_only_an_unedited_clip(tmp_path):
    soundfile.write(source := tmp_path / "a.wav", SOUND, RATE)
    findings = findings_of([peak_at(1.0, 2.0), peak_at(5.0, 6.0)], SECONDS, media=(source,))
    (first,), (second,) = cut(findings, tmp_path)
    assert cut(findings, tmp_path) == [[first], [second]]
    first.unlink()
    soundfile.write(second, -SOUND, RATE)  # a recording that happens to have a clip's name
    recorded = second.read_bytes()
    with pytest.raises(InputError, match=f"{second.name}: .*did not write it"):
        cut(findings, tmp_path)
    assert second.read_bytes() == recorded and not first.exists()


@pytest.mark.parametrize("transfer", [16, 18], ids=["PQ", "HLG"])
def test_an_hdr_clip_keeps_its_ten_bits_and_its_metadata(tmp_path, capfd, transfer):
    source = write_media(tmp_path / "a.mov", SOUND, frame_times=STEADY, transfer=transfer)
    with av.open(clip_of(source, tmp_path)) as container:
        frames = list(container.decode(video=0))
    first = frames[0]
    assert list(map(frame_number, frames)) == list(range(126, 201))
    assert (first.format.name, first.color_trc, first.color_primaries) == (
        "yuv420p10le",
        transfer,
        9,
    )
    assert struct.unpack("II", bytes(first.side_data["CONTENT_LIGHT_LEVEL"])) == (900, 300)
    display = np.frombuffer(bytes(first.side_data["MASTERING_DISPLAY_METADATA"]), np.int32, 20)
    assert display[::2] / display[1::2] == pytest.approx(
        [0.68, 0.32, 0.265, 0.69, 0.15, 0.06, 0.3127, 0.329, 0.005, 1000]
    )
    assert not capfd.readouterr().err


def joined_clip(folder, *paths, start=5.03, end=8.03):
    starts = tuple(part.start for part in open_recording(paths, join=True).parts)
    findings = findings_of([peak_at(start, end)], SECONDS, media=paths, media_starts=starts)
    ((path,),) = cut(findings, folder / "clips")
    return path


def half(path, number, **options):
    """The first or the second six seconds of SOUND, with a picture."""
    return write_media(path, np.split(SOUND, 2)[number], frame_times=STEADY[:150], **options)


def pictures(path):
    with av.open(path) as container:
        return list(container.decode(video=0))


def test_a_sound_clip_runs_across_a_join(tmp_path):
    paths = tmp_path / "1.wav", tmp_path / "2.wav"
    for path, sound in zip(paths, np.split(SOUND, 2), strict=True):
        soundfile.write(path, sound, RATE)
    sound = soundfile.read(joined_clip(tmp_path, *paths, start=5.0, end=8.0))[0]
    np.testing.assert_allclose(sound, faded(SOUND[5 * RATE : 8 * RATE]), atol=1e-4)


@pytest.mark.parametrize("concatenated", [False, True])
@pytest.mark.parametrize(
    ("start", "numbers"), [(5, [*range(125, 150), *range(50)]), (7, [*range(25, 100)])]
)
def test_a_video_clip_takes_each_frame_from_its_part(tmp_path, concatenated, start, numbers):
    paths = [half(tmp_path / "1.mp4", 0), half(tmp_path / "2.mp4", 1)]
    if concatenated:
        paths[0].write_bytes(paths[0].read_bytes() + paths.pop().read_bytes())
    path = joined_clip(tmp_path, *paths, start=start + 0.01, end=start + 2.99)
    frames = pictures(path)
    assert list(map(frame_number, frames)) == numbers
    assert [frame.time for frame in frames] == pytest.approx(STEADY[:75], abs=0.001)
    for second in (0, 2):
        sound = open_recording(path).excerpt(second, second + 0.9, RATE)
        assert time_of(sound, SOUND) == pytest.approx(start + second, abs=0.001)


def test_a_part_of_another_shape_is_turned_and_fitted_in(tmp_path):
    first = half(tmp_path / "1.mp4", 0)
    second = half(tmp_path / "2.mp4", 1, size=(192, 128), rotation=90, transfer=18)
    last = pictures(joined_clip(tmp_path, first, second))[-1].to_ndarray(format="gray")
    assert last.shape == (64, 96) and last[:, :24].max() < 30 and last[:, -24:].max() < 30
    # Turned anticlockwise, the bars that spell the frame's number run from the bottom up.
    bars = last[::-1, 48][((np.arange(12) + 0.5) * 64 / 12).astype(int)] > 100
    assert bars @ 2 ** np.arange(12) == 50


def test_a_part_without_a_picture_is_black_or_gives_a_wav(tmp_path):
    soundfile.write(sound := tmp_path / "1.wav", SOUND[: 6 * RATE], RATE)
    video = half(tmp_path / "2.mp4", 1)
    black, *frames = pictures(joined_clip(tmp_path, sound, video, start=5.0))
    assert black.to_ndarray(format="gray").max() < 30
    assert frames[0].time == pytest.approx(1) and frame_number(frames[-1]) == 50
    *frames, black = pictures(joined_clip(tmp_path, video, sound))
    assert frame_number(frames[-1]) == 149 and black.time == pytest.approx(0.96)
    assert joined_clip(tmp_path, sound, video, start=1.0, end=3.0).suffix == ".wav"


def test_concatenated_transport_streams_keep_picture_and_sound_together(tmp_path):
    path = half(tmp_path / "1.ts", 0)
    path.write_bytes(path.read_bytes() + half(tmp_path / "2.ts", 1).read_bytes())
    clip = clip_of(path, tmp_path, 9.0, 11.0)
    heard = time_of(open_recording(clip).excerpt(0, 1, RATE), SOUND)
    assert heard == pytest.approx(6 + frame_number(pictures(clip)[0]) / 25, abs=0.002)


WORDS = Words.of(
    [4.0, 5.2, 5.6, 6.5, 9.0],
    [4.5, 5.5, 6.0, 7.9, 9.5],
    ["Before.", "You", "left?", "Never.", "After."],
    ["Ana", "Ana", "Ana", "Ben", "Ben"],
)


def test_subtitles_are_in_the_clips_time_and_only_where_there_are_words(tmp_path):
    soundfile.write(source := tmp_path / "a.wav", SOUND, RATE)
    peaks = [peak_at(5.0, 8.0), peak_at(8.8, 10.0), peak_at(1.0, 3.0)]
    (clip, both), (_, one), (_,) = cut(
        findings_of(peaks, SECONDS, media=(source,), words=WORDS), tmp_path
    )
    assert both == clip.with_suffix(".srt") and len(list(tmp_path.glob("*.srt"))) == 2
    cues = [(cue.start, cue.end, cue.text) for cue in pysubs2.load(both)]
    assert cues == [(200, 1200, "Ana: You left?"), (1500, 2900, "Ben: Never.")]
    assert [cue.text for cue in pysubs2.load(one)] == ["After."]


def test_subtitles_are_kept_once_edited_and_else_go_with_their_words(tmp_path):
    soundfile.write(source := tmp_path / "a.wav", SOUND, RATE)
    findings = findings_of([peak_at(5.0, 8.0)], SECONDS, media=(source,), words=WORDS)
    wordless = replace(findings, episode=replace(findings.episode, words=None))
    ((clip, subtitles),) = cut(findings, tmp_path)
    edited = subtitles.read_text().replace("Never", "Ever")
    assert cut(wordless, tmp_path) == [[clip]] and not subtitles.exists()
    clip.unlink()
    subtitles.write_text(edited)
    with pytest.raises(InputError, match=f"{subtitles.name}: .*edited"):
        cut(findings, tmp_path)
    assert not clip.exists()
    cut(wordless, tmp_path)
    assert subtitles.read_text() == edited
