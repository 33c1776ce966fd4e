import csv
import shutil
from collections import defaultdict

import numpy as np
import pytest

from peakfinder.evaluation.corpora import icsi
from peakfinder.settings import Settings


def expected(shared, name):
    with (shared / "data" / f"icsi_expected_{name}.tsv").open(encoding="utf-8") as file:
        return list(csv.DictReader(file, delimiter="\t"))


@pytest.fixture
def small(unpacked, tmp_path):
    """Two short meetings, one level down; the second has next to no prosody."""
    for path in unpacked("icsi").rglob("Bro01[15].*"):
        copy = tmp_path / path.relative_to(unpacked("icsi"))
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, copy)
    return tmp_path


def test_every_meeting_has_the_expected_hot_spots_and_end(shared, unpacked):
    spots, database = defaultdict(list), unpacked("icsi") / "icsi" / "database"
    for row in expected(shared, "hotspots"):
        spots[row["meeting"]].append((float(row["start"]), float(row["end"])))
    for row in expected(shared, "meetings"):
        truth, end = icsi.hot_spots(database / f"{row['meeting']}.dadb")
        assert list(truth) == sorted(spots[row["meeting"]])
        assert end == float(row["last_labelled_da_end"])


def test_a_meeting_has_a_voice_per_speaker_and_only_spoken_words(small, caplog):
    (meeting,) = icsi.episodes(small)
    assert "Bro011 is left out: 0% of its words have prosody" in caplog.text
    assert (meeting.id, meeting.duration, meeting.groups) == ("Bro015", 725.1, {"series": "Bro"})
    assert [each.speaker for each in meeting.contours] == meeting.words.speakers
    assert all(60 < np.nanmedian(each.pitch_hz) < 300 for each in meeting.contours)
    assert meeting.words.end.max() <= meeting.duration
    text = " ".join(meeting.words.text)
    assert "laugh" not in text and " '" not in text and "it's" in text
    for voice in meeting.contours:
        own = meeting.words[meeting.words.speaker == voice.speaker]
        heard = voice.times[np.isfinite(voice.intensity_db)][:, None]
        assert ((own.start - 0.01 <= heard) & (heard <= own.end + 0.01)).any(axis=1).all()
    cached = icsi.entries(small)[1].load(Settings())
    assert cached.words.text.tolist() == meeting.words.text.tolist()


@pytest.mark.parametrize("pattern", ["Bro015.A.words.xml", "Bro015.A.prosody.xml", "Bro015.dadb"])
def test_a_damaged_file_is_named(small, caplog, pattern):
    path = next(small.rglob(pattern))
    path.write_bytes(path.read_bytes()[:200] + b"\n1,2\n")
    assert not list(icsi.episodes(small))
    assert f"Bro015 is left out: {path}" in caplog.text


def test_the_voiced_pitch_is_recovered_from_means_that_count_silence():
    rng = np.random.default_rng(0)
    pitch, voiced = 190 * 2 ** rng.normal(0, 0.15, 800), rng.integers(2, 21, 800)
    frames = np.where(np.arange(20) < voiced[:, None], pitch[:, None], 0)
    found, share = icsi.voiced_pitch(frames.mean(axis=1) / frames.mean(), frames.std(axis=1))
    assert found == pytest.approx(pitch, rel=0.04)
    assert share == pytest.approx(voiced / 20, abs=0.03)
