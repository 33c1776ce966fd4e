import io
import tracemalloc
from pathlib import Path

import av
import numpy as np
import pysubs2
import pytest
import soundfile

import peakfinder
from peakfinder.audio import open_recording
from peakfinder.core import Span, Words
from peakfinder.errors import InputError
from peakfinder.export.clips import Excerpt, is_reel, write_reel
from peakfinder.export.sound import write_sound
from peakfinder.io.notes import Notes
from peakfinder.io.output import Drafts
from tests.media import RATE, babble, faded, frame_number, time_of, write_media

SOUND = babble(12)
FPS = 30_000 / 1001
SPANS = [Span(0.1 + 0.97 * number, 0.713 + 0.97 * number) for number in range(12)]


def excerpts(path, spans=SPANS):
    """Each has one word, which starts 0.2 s in and is that time."""
    recording = open_recording(path)
    return [
        Excerpt(recording, span, Words.of([span.start + 0.2], [span.end], [f"{span.start + 0.2}"]))
        for span in spans
    ]


def reel(parts, path):
    notes = Notes(log=False)
    with Drafts() as drafts:
        write_reel(parts, path, drafts, notes)
    return list(notes)


def heard_at(path, time):
    """The time in the source of what the reel plays at `time`."""
    return time_of(open_recording(path).excerpt(time, time + 0.3, RATE), SOUND)


@pytest.fixture(scope="module")
def video(tmp_path_factory):
    path = tmp_path_factory.mktemp("video") / "a.mp4"
    return write_media(path, SOUND, frame_times=np.arange(360) / FPS, fps=30)


@pytest.fixture
def wav(tmp_path):
    soundfile.write(tmp_path / "a.wav", SOUND, RATE)
    return tmp_path / "a.wav"


@pytest.mark.parametrize("suffix", [".mp4", ".MOV", ".mkv"])
def test_picture_sound_and_subtitles_agree_to_the_last_clip(video, tmp_path, suffix):
    reel(excerpts(video), path := tmp_path / f"reel{suffix}")
    with av.open(path) as container:
        frames = [(frame.time, frame_number(frame)) for frame in container.decode(video=0)]
    times, numbers = np.transpose(frames)
    # These are the frames that the markers cover.
    assert numbers.tolist() == [n for a, b in SPANS for n in range(round(a * FPS), round(b * FPS))]
    assert times == pytest.approx(np.arange(len(times)) / FPS, abs=0.001)
    cues = pysubs2.load(path.with_suffix(".srt"))
    assert len(cues) == len(SPANS) and is_reel(path)
    for cue in cues[0], cues[-1]:
        assert heard_at(path, cue.start / 1000) == pytest.approx(float(cue.text), abs=0.002)
    assert heard_at(path, times[-15]) == pytest.approx(numbers[-15] / FPS, abs=0.002)


@pytest.mark.parametrize("suffix", [".wav", ".flac", ".mp3", ".m4a", ".ogg"])
def test_a_reel_of_sound_is_its_clips_end_to_end(video, wav, tmp_path, suffix):
    lossless = suffix in (".wav", ".flac")
    reel(excerpts(wav if lossless else video), path := tmp_path / f"reel{suffix}")
    last = pysubs2.load(path.with_suffix(".srt"))[-1]
    assert last.start == 11 * 613 + 200 and is_reel(path) and not is_reel(wav)
    assert heard_at(path, last.start / 1000) == pytest.approx(float(last.text), abs=0.001)
    assert not open_recording(path).videos
    if lossless:
        wanted = np.hstack([faded(SOUND[round(a * RATE) : round(b * RATE)]) for a, b in SPANS])
        np.testing.assert_allclose(soundfile.read(path)[0], wanted, atol=1e-4)


def test_recordings_of_any_kind_share_a_reel(video, wav, tmp_path):
    hdr = write_media(
        tmp_path / "b.mov",
        [SOUND, 0.6 * SOUND],
        frame_times=np.arange(60) / 25,
        size=(128, 64),
        transfer=16,
    )
    parts = [excerpts(each, [Span(1.0, 2.0)])[0] for each in (wav, hdr, video)]
    path = tmp_path / "reel.mkv"
    assert not reel(parts, path)
    with av.open(path) as container:
        assert container.streams.audio[0].codec_context.channels == 2
        black, *frames = container.decode(video=0)
    assert black.width == 128 and black.to_ndarray(format="gray").max() < 30
    assert (frames[0].time, frame_number(frames[0]), len(frames)) == (1, 25, 25 + 30)
    assert heard_at(path, 2.2) == pytest.approx(1.2, abs=0.003)


def test_a_reel_says_when_it_has_no_picture_or_no_peaks(wav, tmp_path):
    (note,) = reel(excerpts(wav, SPANS[:1]), tmp_path / "reel.mp4")
    assert "only sound" in note and heard_at(tmp_path / "reel.mp4", 0.1) == pytest.approx(0.2)
    (note,) = reel([], tmp_path / "none.wav")
    assert "no peaks" in note and not (tmp_path / "none.wav").exists()


def test_memory_does_not_grow_with_the_reel(wav, tmp_path):
    def most_bytes(count):
        parts = excerpts(wav, [Span(0, 12)] * count)
        tracemalloc.start()
        reel(parts, tmp_path / "reel.wav")
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    assert most_bytes(2) * 1.5 > most_bytes(30)


def test_find_joins_its_peaks_in_order_of_time(run, sample, tmp_path):
    folder = tmp_path / "new"
    for _ in range(2):  # its own files may be replaced
        assert not run("find", *sample, "--clips", folder, "--reel", folder / "all.wav").exit_code
    peaks = sorted(peakfinder.find(*sample), key=lambda peak: peak.start)
    clips = [next(folder.glob(f"*-peak{peak.rank}-*.wav")) for peak in peaks]
    sounds = [soundfile.read(clip)[0] for clip in clips]
    lengths = [soundfile.info(clip).duration for clip in clips]
    assert lengths == pytest.approx([peak.end - peak.start for peak in peaks], abs=1e-4)
    assert np.array_equal(soundfile.read(folder / "all.wav")[0], np.hstack(sounds))
    shown = " ".join(cue.plaintext for cue in pysubs2.load(folder / "all.srt")).split()
    said = " ".join(peak.text for peak in peaks).split()
    assert [w for w in shown if w[-1] != ":"] == [w for w in said if w[-1] != ":"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"reel": "reel.avi"}, r"reel.avi: .* must end in one of .mp4, .*\.ogg"),
        ({"reel": "a.wav"}, "a.wav: this is an input"),
        ({"reel": "a.mp3"}, "a.srt: this is an input"),
        ({"reel": "mine.mp3"}, "mine.srt: this file exists"),
        ({"reel": "b.mp3", "output": "b.srt"}, "the reel's subtitles"),
        ({"reel": "nowhere/b.mp3"}, "does not exist"),
        ({"reel": "b.mp3", "audio": None}, "--reel cuts"),
        ({"clips": "clips", "audio": None}, "--clips cuts"),
    ],
)
def test_a_mistake_is_refused_and_nothing_is_written(wav, monkeypatch, options, message):
    monkeypatch.chdir(wav.parent)
    for name in ("a.srt", "mine.srt"):
        wav.with_name(name).write_text("1\n00:00:01,000 --> 00:00:02,000\nHello there.\n")
    with pytest.raises(InputError, match=message):
        peakfinder.find(**{"audio": "a.wav", "transcript": "a.srt"} | options)
    assert len(list(wav.parent.iterdir())) == 3


def test_a_reel_that_fails_leaves_no_clips(sample, tmp_path, monkeypatch):
    def write(sources, *others):
        if len(sources) > 1:
            raise OSError(28, "No space left on device")
        return write_sound(sources, *others)

    monkeypatch.setattr("peakfinder.export.sound.write_sound", write)
    with pytest.raises(InputError, match=r"reel\.wav: .*No space"):
        peakfinder.find(*sample, clips=tmp_path, reel=tmp_path / "reel.wav")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("suffix", [".wav", ".mkv"])
def test_a_full_disk_is_named_as_the_cause(video, tmp_path, monkeypatch, suffix):
    class SmallDisk(io.BytesIO):
        def write(self, data):
            if self.tell() + len(data) > 2000:
                raise OSError(28, "No space left on device")
            return super().write(data)

    parts, open_file = excerpts(video), Path.open
    monkeypatch.setattr(
        Path, "open", lambda path, mode: SmallDisk() if mode == "wb" else open_file(path, mode)
    )
    with pytest.raises(InputError, match="No space left"):
        reel(parts, tmp_path / f"reel{suffix}")
