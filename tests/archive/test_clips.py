import re
from urllib.parse import unquote

import numpy as np
import pysubs2
import pytest
import soundfile

import peakfinder
from peakfinder.audio import open_recording
from peakfinder.errors import InputError
from tests.media import RATE, write_media


def batch(*arguments, **options):
    return peakfinder.batch(*arguments, jobs=1, **options)


def clips_in(output):
    return {path.relative_to(output).as_posix() for path in output.glob("clips/*/*/*")}


def test_clips_are_linked_resumed_and_never_read_as_recordings(archive):
    spoken, wordless = outcomes = batch(archive, archive, clips=True, k=2)
    assert [list(map(len, each.clips)) for each in outcomes] == [[2, 2], [1, 1]]
    for peak, (clip, _) in zip(spoken.peaks, spoken.clips, strict=True):
        assert soundfile.info(archive / clip).duration == pytest.approx(
            peak.end - peak.start, abs=1e-4
        )
    again = batch(archive, archive, clips=True, k=2)
    assert [(each.reused, each.clips) for each in again] == [(True, e.clips) for e in outcomes]
    index = (archive / "index.html").read_text("utf-8")
    assert set(map(unquote, re.findall('href="(clips/.*?)"', index))) == clips_in(archive)
    assert len(clips_in(archive)) == 6 and "not used" not in index
    (archive / wordless.clips[1][0]).unlink()
    assert [each.reused for each in batch(archive, archive, clips=True, k=2)] == [True, False]
    assert len(clips_in(archive)) == 6


def test_old_clips_go_unless_they_were_edited(archive, tmp_path, monkeypatch):
    spoken, _ = batch(archive, output := tmp_path / "out", clips=True)
    edited = output / spoken.clips[2][1]
    edited.write_text(edited.read_text("utf-8") + "\n9\n", "utf-8")
    edited.with_name("notes.txt").write_text("Use the third.")
    monkeypatch.setenv("PEAKFINDER_CACHE", str(tmp_path / "another machine"))
    new = {name for each in batch(archive, output, clips=True, k=1) for name in each.clips[0]}
    assert clips_in(output) == {*new, *spoken.clips[2], "clips/a/talk.wav/notes.txt"}
    assert "edited" in batch(archive, output, clips=True)[0].error


def test_a_reel_holds_the_archives_best_and_is_no_recording(archive):
    reel = archive / "results" / "best.flac"
    outcomes = batch(archive, reel.parent, reel=reel, k=4)
    peaks = [(each.file, peak) for each in outcomes for peak in each.peaks]
    best = sorted(peaks, key=lambda each: each[1].score)[-4:]
    sound, rate = soundfile.read(reel)
    position = 0
    for file, peak in sorted(best, key=lambda each: (each[0], each[1].start)):
        wanted = soundfile.read(archive / file, rate, round(peak.start * rate))[0]
        np.testing.assert_allclose(sound[position:][200:rate], wanted[200:], atol=1e-4)
        position += round((peak.end - peak.start) * rate)
    assert position == len(sound) and len(pysubs2.load(reel.with_suffix(".srt")))
    assert [each.reused for each in batch(archive, reel.parent, reel=reel, k=4)] == [True, True]
    with pytest.raises(InputError, match="an input"):
        batch(archive, reel.parent, reel=archive / "b" / "talk.wav")


def test_clips_come_from_the_copy_that_has_a_picture(tmp_path, sample):
    (folder := tmp_path / "in").mkdir()
    sound = open_recording(sample[0]).excerpt(0, 12, RATE)
    soundfile.write(folder / "talk.wav", sound, RATE)
    write_media(folder / "talk.mp4", sound, frame_times=np.arange(60) / 5, fps=5)
    (outcome,) = batch(folder, tmp_path / "out", clips=True, k=1)
    assert outcome.file == "talk.wav"
    assert open_recording(tmp_path / "out" / outcome.clips[0][0]).videos
