import csv
import html
import inspect
import json
import os
import re
import shutil
import subprocess
import sys
from html.parser import HTMLParser
from urllib.parse import unquote

import pytest
import soundfile

import peakfinder
from peakfinder.archive.job import Job
from peakfinder.archive.recordings import Pair
from peakfinder.archive.workers import in_processes
from peakfinder.errors import InputError
from peakfinder.io.files import data_folder
from peakfinder.ranking.model import SHIPPED
from tests.archive.folders import RATE, SOUND, finished, record, wait_for

ODD_NAME = "=1+1 é #&amp;.wav" if os.name == "nt" else "=1+1 <img src=x> é #?&amp;.wav"


def rows(output):
    with (output / "peaks.csv").open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def redone(*arguments, **options):
    return [
        each.file for each in peakfinder.batch(*arguments, jobs=1, **options) if not each.reused
    ]


def test_each_recording_gets_finds_peaks_and_a_bad_one_stops_nothing(archive, run, tmp_path):
    (archive / "broken.mp3").write_bytes(b"not a sound" * 99)
    done = run("batch", archive, "-o", tmp_path / "out", "--jobs", 1, "-k", 2)
    assert done.exit_code == 1
    assert "a/talk.wav + a/talk.en.srt" in done.stderr
    assert "1 of 3 recordings failed.\nbroken.mp3: " in done.stderr
    assert str(archive) not in (tmp_path / "out" / "index.html").read_text("utf-8")
    alone = peakfinder.find(archive / "a/talk.wav", archive / "a/talk.en.srt", k=2)
    table = rows(tmp_path / "out")
    assert [row["file"] for row in table] == ["a/talk.wav"] * 2 + ["b/talk.wav"] * 2
    assert [(float(r["start"]), r["text"]) for r in table[:2]] == [(p.start, p.text) for p in alone]


def test_only_what_changed_is_done_again(archive):
    output, both = archive / "results", ["a/talk.wav", "b/talk.wav"]
    assert redone(archive, output) == both
    first = rows(output)
    (archive / "a/talk.wav").touch()
    assert redone(archive, output) == [] and rows(output) == first
    before = (archive / "b/talk.wav").stat()
    soundfile.write(archive / "b/talk.wav", SOUND[: -20 * RATE], RATE)  # the same size and time
    os.utime(archive / "b/talk.wav", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert redone(archive, output) == ["b/talk.wav"]
    (archive / "a/talk.en.srt").unlink()
    assert redone(archive, output) == ["a/talk.wav"]
    assert redone(archive, output, window=5, features=True) == both
    (output / "features/b/talk.wav.csv").unlink()
    assert redone(archive, output, window=5, features=True) == ["b/talk.wav"]
    damaged = next(output.glob(".peakfinder/*.json"))
    damaged.write_text(damaged.read_text().replace('"rank": 1', '"rank": 7'))
    assert len(redone(archive, output, window=5)) == 1
    (archive / "a/talk.wav").unlink()
    assert redone(archive, output, window=5) == []
    assert {row["file"] for row in rows(output)} == {"b/talk.wav"}


def test_names_stay_text_and_the_index_leads_to_every_file(archive, tmp_path):
    record(archive / ODD_NAME, skip=40)
    output, tags, links = tmp_path / "out", set(), []
    outcomes = peakfinder.batch(archive, output, jobs=1, features=True, reports=True)
    assert [each.error for each in outcomes] == [None] * 3

    class Page(HTMLParser):
        def handle_starttag(self, tag, attributes):
            tags.add(tag)
            links.extend([unquote(dict(attributes)["href"])] if tag == "a" else [])

    Page().feed((output / "index.html").read_text("utf-8"))
    assert not tags & {"img", "script"}
    assert len({(output / link).read_bytes() for link in links}) == 1 + 3 * 2
    assert rows(output)[0]["file"] == f"'{ODD_NAME}"


def test_results_among_the_recordings_hide_none_of_them(archive):
    assert len(redone(archive, archive / "a", features=True)) == 2
    assert [each.reused for each in peakfinder.batch(archive, archive / "a")] == [True, True]


def test_a_killed_script_without_a_main_guard_resumes(many, tmp_path):
    (folder, expected), output = many, tmp_path / "out"
    script = tmp_path / "script.py"
    script.write_text("import sys, peakfinder\npeakfinder.batch(*sys.argv[1:], jobs=2)\n")
    with subprocess.Popen(
        [sys.executable, script, folder, output], stderr=subprocess.PIPE
    ) as child:
        wait_for(lambda: finished(output) >= 2)
        child.kill()
        child.communicate(timeout=200)  # the pipe closes only when the workers have gone too
    kept = finished(output)
    assert len(redone(folder, output)) == 16 - kept > 0
    assert (output / "peaks.csv").read_bytes() == expected


def test_a_recording_that_kills_its_worker_is_the_only_one_to_fail(archive):
    class Fatal(Job):
        def result_name(self, subfolder):
            os._exit(1)

    rest = (Pair((archive / "b/talk.wav",)), archive, (), 1)
    outcomes = {
        each.file: each for each in in_processes([Fatal("bad", *rest), Job("good", *rest)], 1)
    }
    assert "worker died" in outcomes["bad"].error and len(outcomes["good"].peaks) == 1


@pytest.mark.parametrize("after_a_run", [False, True])
@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("peaks.csv", "episode,start,end\ntalk,1,5\n"),
        ("peaks.csv", "file,rank,start,end,score,speaker,text,reasons,verdict\n"),
        ("index.html", "<!doctype html><title>My study</title>"),
        ("index.html", "to do"),
    ],
)
def test_a_users_table_or_page_is_never_replaced(archive, name, text, after_a_run):
    if after_a_run:
        (archive / ".peakfinder").mkdir()
    (archive / name).write_text(text)
    with pytest.raises(InputError, match="did not write this"):
        peakfinder.batch(archive, archive)
    assert (archive / name).read_text() == text


def test_a_users_files_among_the_results_are_kept_and_used(archive):
    names = ["features/a/talk.wav.csv", "analyses/b/talk.wav.npz"]
    for name in names:
        (archive / name).parent.mkdir(parents=True)
        (archive / name).write_text("word,valence,arousal\nglad,1,1\n")
    (archive / ".peakfinder").mkdir()
    record(archive / "reports/third.wav", skip=60)
    first, second, third = peakfinder.batch(archive, archive, jobs=1, features=True)
    assert first.error.startswith("a/talk.wav: features/a/talk.wav.csv: `batch` did not write")
    assert second.peaks and "analysis is not kept" in second.notes[-1]
    assert third.file == "reports/third.wav" and third.peaks
    assert all((archive / name).read_text().startswith("word,") for name in names)


def test_the_index_accounts_for_every_file(archive):
    others = ["a/talk.txt", "a/lost.srt", "a/chat.txt", "photo.jpg", ".old/x.wav", "b/talk.flac"]
    for name in others:
        (archive / name).parent.mkdir(exist_ok=True)
        (archive / name).touch()
    record(archive / "b/talk.flac", skip=20)
    pages = []
    for _ in range(2):
        peakfinder.batch(archive, archive, jobs=1, features=True)
        pages.append((archive / "index.html").read_text("utf-8"))
    listed = re.findall(r"<th [^>]*>(.*?)</th><td [^>]*>(.*?)</td>", html.unescape(pages[0]))
    assert dict(listed) == {
        ".old": "hidden, or a system's own",
        "a/chat.txt": "a chat, comments or a download's details",
        "a/lost.srt": "no recording without a transcript has its name, or several have",
        "a/talk.txt": "its recording has a preferred transcript",
        "b/talk.flac": "the same recording as talk.wav",
        "photo.jpg": "not named like a recording or a transcript",
    }
    assert pages[1] == pages[0]


def test_notes_from_decoding_reach_the_outcome_the_index_and_the_report(tmp_path, caplog):
    path, output = tmp_path / "in" / "talk.mp3", tmp_path / "out"
    record(path)
    data = bytearray(path.read_bytes())
    data[len(data) // 2 : len(data) // 2 + 40_000] = bytes(40_000)
    path.write_bytes(data)
    expected = peakfinder.find(path).notes
    assert any("talk.mp3" in each for each in expected)
    caplog.clear()
    for k in (3, 3, 2):  # analysed, recorded, and from the kept analysis
        (outcome,) = peakfinder.batch(path.parent, output, k=k, reports=True)
        assert outcome.notes == expected
        for page in ("index.html", "reports/talk.mp3.html"):
            assert expected[0] in html.unescape((output / page).read_text("utf-8"))
    assert caplog.text.count(expected[0]) == 2


def test_another_k_or_model_decodes_nothing(archive, tmp_path, monkeypatch):
    output, model = tmp_path / "out", tmp_path / "model.json"
    peakfinder.batch(archive, output, jobs=1)
    shutil.copyfile(SHIPPED, model)
    expected = peakfinder.find(archive / "a/talk.wav", archive / "a/talk.en.srt", k=5, window=4)
    monkeypatch.delattr("peakfinder.analysis.inputs.open_recording")
    outcomes = peakfinder.batch(archive, output, jobs=1, k=5, window=4, model=model, features=True)
    assert [(each.error, each.reused) for each in outcomes] == [(None, False)] * 2
    assert outcomes[0].peaks == expected.peaks
    model.write_text(json.dumps(json.loads(model.read_text())))
    assert len(redone(archive, output, k=5, window=4, model=model)) == 2


@pytest.mark.parametrize(
    ("table", "options"),
    [("mine.csv", {"lexicon": "mine"}), ("de.csv", {"language": "de"}), ("x.csv", None)],
)
def test_an_edited_lexicon_changes_the_results(archive, tmp_path, monkeypatch, table, options):
    monkeypatch.setenv("PEAKFINDER_DATA", str(tmp_path))
    options, results = options or {"lexicon": data_folder() / table}, []
    for word in ("terrified", "wonderful"):
        (tmp_path / table).write_text(f"word,valence,arousal\n{word},-1,1\nthe,0,0\nyou,0.1,0\n")
        outcome = peakfinder.batch(archive, tmp_path / "out", jobs=1, **options)[0]
        alone = peakfinder.find(archive / "a/talk.wav", archive / "a/talk.en.srt", **options)
        assert outcome.peaks == alone.peaks
        results.append(outcome.peaks)
    assert results[0] != results[1]
    assert redone(archive, tmp_path / "out", **options) == []


def test_drafts_of_a_killed_run_are_removed(archive, tmp_path):
    output = tmp_path / "out"
    folders = [output / name for name in ("", ".peakfinder", "reports/gone", "analyses/a")]
    for folder in folders:
        folder.mkdir(parents=True)
    script = (
        "import os, sys; from peakfinder.io.output import replacing\n"
        "drafts = [replacing(f'{folder}/x.csv') for folder in sys.argv[1:]]\n"
        "for each in drafts: each.__enter__()\n"
        "os._exit(0)"
    )
    subprocess.run([sys.executable, "-c", script, *folders], check=True)
    (output / ".peakfinder-notes.txt").touch()
    assert len(list(output.rglob(".peakfinder-*"))) == 5
    peakfinder.batch(archive, output, jobs=1)
    assert [path.name for path in output.rglob(".peakfinder-*")] == [".peakfinder-notes.txt"]


def test_the_options_are_visible_and_one_recordings_own_are_refused(archive, tmp_path):
    assert {"window", "lexicon", "wait"} <= inspect.signature(peakfinder.batch).parameters.keys()
    with pytest.raises(InputError, match="--join describes one recording"):
        peakfinder.batch(archive, tmp_path / "out", join=True)
