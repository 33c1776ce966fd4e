"""`extract`, `find` and `words` as a user runs them, on good days and bad."""

import io
import json
import os
import signal
import subprocess
import sys
import threading
from functools import partial
from importlib import import_module
from itertools import count
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import soundfile

import peakfinder
from peakfinder.analysis.prosody.frames import FrameAnalyser
from peakfinder.io.cache import cached
from peakfinder.io.tables import writing as tabular
from tests.voices import syllables

COMMAND = [sys.executable, "-m", "peakfinder"]
posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals and devices")


@pytest.fixture
def folder(tmp_path, monkeypatch):
    soundfile.write(tmp_path / "talk.wav", syllables(150, 12), 16_000)
    (tmp_path / "talk.txt").write_text("0 12 Zoë: =1+1 is ‘žal’, it's true\n", encoding="utf-8")
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.mark.parametrize("name", ["out.csv", "OUT.CSV", "out.parquet", None])
def test_each_table_format_holds_the_apis_values(run, sample, tmp_path, name):
    result = run("extract", *sample, *(["-o", tmp_path / name] if name else []))
    read = pd.read_parquet if name == "out.parquet" else pd.read_csv
    table = read(tmp_path / name if name else io.StringIO(result.stdout))
    pd.testing.assert_frame_equal(table, peakfinder.extract(*sample), atol=1e-4, check_dtype=False)


def test_arff_reads_back_with_its_missing_values(run, folder):
    from scipy.io import arff

    run("extract", "talk.wav", "-o", "out.arff")
    table = pd.DataFrame(arff.loadarff("out.arff")[0])
    pd.testing.assert_frame_equal(table, peakfinder.extract("talk.wav"), atol=1e-4)


def test_a_formula_stays_text_and_reads_back_whole(run, folder):
    run("words", "talk.txt", "-o", "words.csv")
    assert pd.read_csv("words.csv").word[0] == "'=1+1"
    assert Path("words.csv").read_bytes().startswith(b"\xef\xbb\xbf")
    assert peakfinder.words("words.csv").word.tolist() == peakfinder.words("talk.txt").word.tolist()


@pytest.mark.parametrize("command", ["extract", "find"])
@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["gone.wav"], "gone.wav: no such file"),
        (["empty.wav"], "empty.wav: the file is empty"),
        (["text.wav"], "text.wav"),
        (["."], "this is a folder"),
        (["talk.wav", "gone.srt"], "gone.srt: no such file"),
        (["talk.wav", "long.txt"], "long.txt: the transcript runs to 5:00, far past"),
        (["talk.wav", "--window", "0"], "--window must be a positive"),
        (["talk.wav", "--window", "1e300"], "--window must be from"),
        (["talk.wav", "--window", "1e-12"], "--window must be from"),
        (["talk.wav", "--hop", "-1"], "--hop must be a positive"),
        (["talk.wav", "--hop", "1e-9"], "limit"),
        (["talk.wav", "--pitch-floor", "300", "--pitch-ceiling", "200"], "must be below"),
        (["talk.wav", "--pitch-floor", "nan"], "--pitch-floor must be from"),
        (["talk.wav", "-o", "talk.wav"], "this is an input"),
        (["talk.wav", "-o", "gone/out.csv"], "does not exist"),
        (["talk.wav", "-o", "out.doc"], "must end in"),
    ],
)
def test_a_mistake_gets_one_message_and_loses_nothing(run, folder, command, arguments, said):
    Path("empty.wav").touch()
    Path("text.wav").write_text("not audio at all", encoding="utf-8")
    Path("long.txt").write_text("0 5 hello\n290 300 goodbye\n", encoding="utf-8")
    Path("kept.csv").write_text("kept", encoding="utf-8")
    before = {path: path.read_bytes() for path in folder.iterdir()}
    result = run(command, "-o", "kept.csv", *arguments)
    assert (result.exit_code, result.stdout) == (1, "")
    assert said in result.stderr
    assert result.stderr.count("\n") == 1
    assert {path: path.read_bytes() for path in folder.iterdir()} == before


@pytest.mark.parametrize("fault", [OSError(28, "No space left on device"), KeyboardInterrupt()])
def test_a_fault_while_writing_keeps_the_old_file(run, folder, monkeypatch, fault):
    def half_written(table):
        yield "start,end\n"
        raise fault

    monkeypatch.setattr(tabular, "csv_text", half_written)
    Path("kept.csv").write_text("kept", encoding="utf-8")
    assert run("extract", "talk.wav", "-o", "kept.csv").exit_code == 1
    assert Path("kept.csv").read_text("utf-8") == "kept"
    assert sorted(path.name for path in folder.iterdir()) == ["kept.csv", "talk.txt", "talk.wav"]


def test_a_failure_in_one_output_keeps_the_others_as_they_were(run, folder, monkeypatch):
    def no_room(*arguments):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("peakfinder.report.write_report", no_room)
    Path("kept.csv").write_text("kept", encoding="utf-8")
    assert run("find", "talk.wav", "-o", "kept.csv", "--report", "new.html").exit_code == 1
    assert Path("kept.csv").read_text("utf-8") == "kept"
    assert sorted(path.name for path in folder.iterdir()) == ["kept.csv", "talk.txt", "talk.wav"]


def test_a_recording_without_speech_has_no_peaks_and_says_so(run, folder):
    soundfile.write("hiss.wav", np.random.default_rng(0).normal(0, 0.05, 30 * 16_000), 16_000)
    result = run("find", "hiss.wav", "--format", "json")
    assert (result.exit_code, json.loads(result.stdout)["peaks"]) == (0, [])
    assert "no speech" in result.stderr.lower()


def test_a_cp1252_pipe_and_a_path_with_accents_work(folder):
    path = Path("talk.txt").rename("entrevue d’été 1.txt")
    environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
    printed = subprocess.check_output([*COMMAND, "words", path], env=environment)
    assert 'Zoë,"‘žal’,"' in printed.decode("utf-8")


@posix
def test_a_closed_pipe_ends_quietly_and_a_full_disk_is_named(folder):
    command = [*COMMAND, "extract", "talk.txt", "--hop", "0.0001"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.readline()
        process.stdout.close()
        assert b"Error" not in process.stderr.read()
    if Path("/dev/full").exists():
        with Path("/dev/full").open("wb") as full:
            result = subprocess.run(
                [*COMMAND, "words", "talk.txt"], stdout=full, stderr=subprocess.PIPE
            )
        assert (result.returncode, result.stderr) == (1, b"Error: No space left on device.\n")


@posix
@pytest.mark.parametrize("arguments", ["words talk.txt", "find talk.txt", "--help", "--version"])
def test_a_closed_standard_output_gets_one_line(folder, arguments):
    command = ["sh", "-c", '"$@" >&-', "sh", *COMMAND, *arguments.split()]
    result = subprocess.run(command, stderr=subprocess.PIPE, text=True)
    lines = [line for line in result.stderr.splitlines() if not line.startswith("Note: ")]
    assert (result.returncode, lines) == (1, ["Error: standard output is closed."])


@posix
def test_a_closed_standard_output_does_not_matter_to_a_file(folder):
    subprocess.run(
        ["sh", "-c", '"$@" >&-', "sh", *COMMAND, "words", "talk.txt", "-o", "a.csv"], check=True
    )
    assert Path("a.csv").read_text("utf-8-sig").startswith("start,end")


@posix
def test_a_figure_that_does_not_fit_on_the_disk_gets_one_line(folder):
    command = [
        "sh",
        "-c",
        'ulimit -f 2; "$@"',
        "sh",
        *COMMAND,
        "find",
        "talk.txt",
        "--plot",
        "a.pdf",
    ]
    environment = os.environ | {"PYTHONDONTWRITEBYTECODE": "1"}
    import_module("matplotlib.font_manager")  # which writes its cache on first use
    result = subprocess.run(command, env=environment, capture_output=True, text=True)
    lines = [line for line in result.stderr.splitlines() if not line.startswith("Note: ")]
    assert (result.returncode, lines) == (1, ["Error: a.pdf: cannot be written (File too large)."])
    assert sorted(path.name for path in folder.iterdir()) == ["talk.txt", "talk.wav"]


@posix
def test_ctrl_c_stops_the_work_and_writes_nothing(run, folder, monkeypatch, request):
    measure, main, blocks = FrameAnalyser.measure, threading.get_ident(), count()

    def interrupted(*arguments):
        if next(blocks) == 5:
            signal.pthread_kill(main, signal.SIGINT)
        return measure(*arguments)

    # Under nohup, a process starts with this signal ignored.
    request.addfinalizer(partial(signal.signal, signal.SIGINT, signal.getsignal(signal.SIGINT)))
    signal.signal(signal.SIGINT, signal.default_int_handler)
    monkeypatch.setattr(FrameAnalyser, "measure", interrupted)
    monkeypatch.setattr("peakfinder.analysis.prosody.blocks.BLOCK_SAMPLES", 1)  # a block a second
    soundfile.write("long.wav", np.tile(syllables(150, 1), 600), 16_000)
    result = run("extract", "long.wav", "--pitch-floor", 75, "-o", "out.csv")
    assert (result.exit_code, result.stderr.strip()) == (1, "Aborted!")
    assert next(blocks) < 300
    assert not Path("out.csv").exists()


def test_a_home_that_cannot_be_written_stops_nothing(run, folder, monkeypatch):
    monkeypatch.setenv("PEAKFINDER_CACHE", str(folder / "talk.txt" / "cache"))
    assert cached("test", 1, lambda: {"x": np.arange(3)})["x"].tolist() == [0, 1, 2]


def test_clear_cache_removes_only_the_cache(run, folder, monkeypatch):
    monkeypatch.setenv("PEAKFINDER_CACHE", str(folder))
    cached("test", 1, lambda: {"x": np.arange(3)})
    assert list(folder.rglob("*.npz"))
    assert run("clear-cache").exit_code == 0
    assert sorted(path.name for path in folder.iterdir()) == ["talk.txt", "talk.wav"]


@pytest.mark.parametrize(
    ("arguments", "also"),
    [
        (["--help"], "numpy"),
        (["extract", "talk.wav", "talk.txt"], "av"),
        (["find", "talk.wav"], "av"),
    ],
)
def test_a_command_imports_nothing_that_it_can_do_without(folder, arguments, also):
    peakfinder.extract("talk.wav")  # compiles the kernels, if this is the first run
    command = [sys.executable, "-X", "importtime", "-m", "peakfinder", *arguments]
    log = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    imported = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    heavy = {"pandas", "scipy", "sklearn", "torch", "matplotlib", "numba", "rich", also}
    assert "click" in imported
    assert not imported & heavy
