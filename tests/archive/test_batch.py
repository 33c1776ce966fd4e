import csv
import os
import shutil
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from html.parser import HTMLParser
from pathlib import Path
from urllib.parse import unquote

import pytest
import soundfile

import peakfinder
from peakfinder.archive.job import Job
from peakfinder.archive.workers import in_processes
from peakfinder.errors import InputError

SAMPLE = Path(peakfinder.__file__).with_name("sample")
SOUND, RATE = soundfile.read(SAMPLE / "interview.ogg", dtype="int16")
HOSTILE = "=1+1 é #&amp;.wav" if os.name == "nt" else "=1+1 <img src=x> é #?&amp;.wav"


def record(path, skip=0):
    path.parent.mkdir(parents=True, exist_ok=True)
    soundfile.write(path, SOUND[skip * RATE :], RATE)


def rows(output):
    with (output / "peaks.csv").open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def redone(*arguments, **options):
    return [
        each.file for each in peakfinder.batch(*arguments, jobs=1, **options) if not each.reused
    ]


def finished(output):
    return len(list(output.glob(".peakfinder/[!.]*.json")))


def wait_for(condition):
    deadline = time.monotonic() + 300
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


@pytest.fixture
def archive(tmp_path):
    folder = tmp_path / "in put"
    record(folder / "a" / "talk.wav")
    record(folder / "b" / "talk.wav", skip=20)
    shutil.copyfile(SAMPLE / "interview.srt", folder / "a" / "talk.en.srt")
    return folder


@pytest.fixture(scope="module")
def many(tmp_path_factory):
    """Sixteen different recordings, and the table of a run in one process."""
    folder, output = tmp_path_factory.mktemp("many"), tmp_path_factory.mktemp("local")
    for number in range(16):
        record(folder / f"{number:02}.wav", skip=number)
    peakfinder.batch(folder, output, jobs=1)
    return folder, (output / "peaks.csv").read_bytes()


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
    record(archive / HOSTILE, skip=40)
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
    assert rows(output)[0]["file"] == f"'{HOSTILE}"


def test_a_users_own_table_is_never_overwritten(archive):
    (archive / "peaks.csv").write_text("episode,start,end\n")
    with pytest.raises(InputError, match="did not write this"):
        peakfinder.batch(archive, archive)


def test_results_among_the_recordings_hide_none_of_them(archive):
    assert len(redone(archive, archive / "a", features=True)) == 2
    assert [each.reused for each in peakfinder.batch(archive, archive / "a")] == [True, True]


def test_a_scheduler_without_a_port_is_refused(archive, tmp_path):
    pytest.importorskip("distributed")
    with pytest.raises(InputError, match="missing port"):
        peakfinder.batch(archive, tmp_path / "out", scheduler="tcp://127.0.0.1")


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
        @property
        def inputs(self):
            os._exit(1)

    rest = ((archive / "b/talk.wav",), None, archive, (), 1, None, {})
    outcomes = {
        each.file: each for each in in_processes([Fatal("bad", *rest), Job("good", *rest)], 1)
    }
    assert "worker died" in outcomes["bad"].error and len(outcomes["good"].peaks) == 1


def test_dask_gives_the_same_table_though_a_worker_is_killed(many, tmp_path):
    distributed = pytest.importorskip("distributed")
    (folder, expected), output = many, tmp_path / "out"
    loopback = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(n_workers=0, **loopback) as cluster:
        address = cluster.scheduler_address
        command = [sys.executable, "-m", "distributed.cli.dask_worker", address, "--nthreads=1"]
        command += ["--no-nanny", "--no-dashboard", "--host=127.0.0.1"]
        command += ["--dashboard-address=127.0.0.1:0", f"--local-directory={tmp_path}"]
        workers = [subprocess.Popen(command, stderr=subprocess.DEVNULL) for _ in range(2)]
        try:
            wait_for(lambda: len(cluster.scheduler.workers) == 2)
            with ThreadPoolExecutor() as pool:
                running = pool.submit(peakfinder.batch, folder, output, scheduler=address)
                wait_for(lambda: finished(output) >= 2 or running.done())
                workers[0].kill()
                assert finished(output) < 16
                assert not any(each.error for each in running.result())
        finally:
            for worker in workers:
                worker.kill()
                worker.wait()
    assert (output / "peaks.csv").read_bytes() == expected
