"""A user's folder and VideoCLEF's, filled with real speech."""

import json
import shlex
import shutil
from pathlib import Path

import pytest
import soundfile

from peakfinder.errors import InputError
from peakfinder.evaluation.corpora import open_corpus
from peakfinder.evaluation.corpora.entries import loaded
from peakfinder.evaluation.corpora.manifest import labelled_recordings
from peakfinder.io.notes import Notes

CAPTIONS = "1\n00:00:01,000 --> 00:00:38,000\nIk vind het een prachtig schilderij, en jij ook.\n"


@pytest.fixture
def folder(shared, tmp_path):
    speech, rate = soundfile.read(shared / "data" / "speech" / "address.flac", dtype="int16")
    for number, name in enumerate(["one", "two", "-three", "more/one"]):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        soundfile.write(tmp_path / f"{name}.wav", speech[40 * rate * number :][: 40 * rate], rate)
        (tmp_path / f"{name}.srt").write_text(CAPTIONS)
    return tmp_path


def truths(corpus, root, **options):
    return {each.id: list(each.truth) for each in loaded(open_corpus(corpus, root, **options))}


@pytest.mark.parametrize(
    "table",
    [
        "episode,start,end\ntwo,5,12.5\nmore/one,20,30\n",
        "My peaks\r\n\r\nFile;Start Time;End Time\r\nTWO.wav;5;12,5\r\nmore\\one.wav;0:20;0:30\r\n",
    ],
)
def test_a_plain_folder_with_peaks(folder, table):
    (folder / "peaks.csv").write_text(table, "utf-8-sig")
    expected = {"-three": [], "more/one.wav": [(20, 30)], "one.wav": [], "two": [(5, 12.5)]}
    assert truths("manifest", folder) == expected


def test_saved_verdicts_cover_only_the_recordings_that_were_heard(folder, caplog):
    header = "episode,start,end,verdict\n"
    (folder / "-three.verdicts.csv").write_text(
        header + "'-three,3,13,accept\n'-three,20,30,reject"
    )
    (folder / "more" / "one.verdicts (1).csv").write_text(header + "one,1,11,reject\n")
    assert truths("manifest", folder) == {"-three": [(3, 13)], "more/one.wav": []}
    assert "lack of verdicts: one.wav, two" in caplog.text


def test_a_manifest_gives_paths_and_groups(folder):
    rows = "episode,audio,transcript,speaker\na,one.wav,two.srt,Ana\nb,,one.srt,ana\n"
    (folder / "manifest.csv").write_text(rows)
    (folder / "peaks.csv").write_text("episode,start,end\nb,5,9\n")
    first, second = loaded(open_corpus("manifest", folder / "manifest.csv"))
    assert (first.id, first.groups, first.truth) == ("a", {"speaker": "Ana"}, ())
    assert (second.contours, second.groups, second.truth) == ((), first.groups, ((5, 9),))


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("two,9,5,accept", "line 2: a peak needs a start and an end"),
        ("two,5,,accept", "line 2: a peak needs a start and an end"),
        ("two,soon,9,accept", "line 2: expected a time"),
        ("two,5,9,perhaps", "line 2: the verdict 'perhaps'"),
    ],
)
def test_a_mistake_in_the_table_names_its_line(folder, row, message):
    (folder / "peaks.csv").write_text(f"episode,start,end,verdict\n{row}\n")
    with pytest.raises(InputError, match=message):
        open_corpus("manifest", folder)


def test_damaged_and_missing_episodes_are_named(folder, caplog):
    (folder / "peaks.csv").write_text("episode,start,end\nlost,1,5\ntwo,5000,9000\n")
    (folder / "-three.wav").write_bytes(b"RIFF....")
    assert set(truths("manifest", folder)) == {"one.wav", "more/one.wav"}
    for cause in ("no recording named 'lost'", "two is left out: a peak", "-three is left out"):
        assert cause in caplog.text


def test_videoclef_keeps_what_all_three_marked(folder, run):
    rows = ["two,a,5,12", "two,b,6,13", "two,c,10,15", "two,a,25,30", "two,b,26,31"]
    rows += [f"-three,{annotator},20,28" for annotator in "abc"]
    (folder / "peaks.csv").write_text("\n".join(["episode,annotator,start,end", *rows]))
    assert truths("videoclef", folder, agreement=2)["two"] == [(5, 15), (25, 31)]
    done = run("evaluate", "--corpus", "videoclef", "--root", folder, "--format", "json")
    for result in json.loads(done.stdout)["results"]:
        truth = {each["id"]: each["truth"] for each in result["episodes"]}
        assert truth["two"] == [{"start": 5, "end": 15}] and truth["one.wav"] == []
        hits = sum(each["hits"] for each in result["episodes"])
        assert (result["precision"], result["recall"]) == pytest.approx((hits / 12, hits / 2))


def test_without_data_it_says_how_to_get_it_and_what_runs_now(run, monkeypatch):
    monkeypatch.delenv("PEAKFINDER_SEMAINE", raising=False)
    refused = run("evaluate", "--corpus", "semaine")
    assert refused.exit_code == 1
    assert "semaine-db.eu" in refused.stderr and "PEAKFINDER_SEMAINE" in refused.stderr
    words = shlex.split(refused.stderr.splitlines()[-1])
    assert "| shipped" in run(*words[1:]).stdout
    monkeypatch.setenv("PEAKFINDER_MANIFEST", words[words.index("--root") + 1])
    assert "| shipped" in run("evaluate", "--corpus", "manifest", "--ranker", "shipped").stdout


def test_a_later_download_of_the_verdicts_wins(folder):
    for copy, first, second in (("", "yes", "no"), (" (2)", "yes", "no"), (" (10)", "no", "yes")):
        rows = f"episode,start,end,verdict\ntwo,3,13,{first}\ntwo,20,30,{second}\n"
        (folder / f"two.verdicts{copy}.csv").write_text(rows)
    assert truths("manifest", folder) == {"two": [(20, 30)]}


def test_a_number_that_lost_its_zeros_in_a_spreadsheet_names_its_recording(folder):
    (folder / "two.wav").rename(folder / "007.wav")
    (folder / "peaks.csv").write_text("episode,start,end\n7,5,9\n")
    assert truths("manifest", folder)["007"] == [(5, 9)]


def test_marks_that_are_not_used_are_reported(folder, caplog):
    header = "episode,annotator,start,end\n"
    (folder / "peaks.csv").write_text(header + "two,a,5,9\ntwo,,20,30\n")
    with pytest.raises(InputError, match="line 3: the row names no annotator"):
        open_corpus("manifest", folder)
    (folder / "peaks.csv").write_text(header + "two,a,5,9\ntwo,b,20,30\n-three,a,5,900\n")
    assert truths("manifest", folder)["two"] == []
    assert "two has no peak that 2 annotators marked" in caplog.text
    assert "-three is left out: a peak is marked from 5 to 900 s" in caplog.text


def test_verdicts_saved_by_the_report_of_release_0_1_0_are_read(sample, tmp_path):
    released = Path(__file__).parents[2] / "released" / "verdicts" / "interview.verdicts.csv"
    for path in (*sample, released):
        shutil.copy(path, tmp_path)
    (recording,) = labelled_recordings(tmp_path, Notes())
    assert recording.accepted == {("", (83, 93)): True, ("", (24, 34)): False, ("", (54, 64)): True}
    assert truths("manifest", tmp_path) == {"interview": [(54, 64), (83, 93)]}


def test_label_times_are_checked_against_the_recording(folder):
    (folder / "peaks.csv").write_text("episode,start,end\ntwo,0.25,0.32\n")
    with pytest.raises(InputError, match=r"peaks.csv, line 2: the times '0.25' and '0.32' are amb"):
        open_corpus("manifest", folder)
    (folder / "peaks.csv").write_text("episode,start,end\ntwo,0.017361111,0.022222222\n")
    assert truths("manifest", folder)["two"] == [(25, 32)]


def test_spellings_of_a_name_are_one_annotator(folder):
    rows = [f"two,{name},5,9" for name in ("Ana Li", "ana  li.", "Ａｎａ Li", "Bo")]
    (folder / "peaks.csv").write_text("\n".join(["episode,annotator,start,end", *rows]), "utf-8")
    (labelled,) = (each for each in labelled_recordings(folder, Notes()) if each.marks)
    assert labelled.annotators == {"ana li", "bo"}
