"""No output replaces a user's file, and every output replaces its own earlier result."""

import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

import peakfinder
from peakfinder import export
from peakfinder.io.overwriting import check_replaceable, own_format, remember_written

TEXT = {
    "talk.txt": "Ana: So we left at dawn.\n",
    "talk.vtt": "WEBVTT\n\n00:01.000 --> 00:02.000\nPeak oil, they said\n",
    "talk.json": '{"segments": [{"start": 0, "end": 1, "text": "Hello"}]}',
    "talk.html": "<!doctype html><html><body><p>Ana: hello</p></body></html>",
    "talk.csv": "start,end,speaker,word\n0,1,Ana,corrected\n",
    "peaks.csv": "episode,start,end\ninterview,83,93\n",
    "judged.csv": "rank,start,end,score,speaker,text,reasons,verdict\n1,1,2,3,,,,accept\n",
    "norms.csv": "word,valence,arousal\nlove,0.9,0.5\n",
    "labels.txt": "1.000000\t2.000000\tlaughs\n",
}


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    peakfinder.copy_sample()
    for name, text in TEXT.items():
        Path(name).write_text(text, encoding="utf-8")
    pd.DataFrame({"video": ["a"], "text": ["b"]}).to_parquet("comments.parquet")
    for name in ("sound.html", "sound.json", "sound.png", "sound.npz"):  # misnamed recordings
        shutil.copy("interview.ogg", name)
    shutil.copy("interview.srt", "input.srt")
    return tmp_path


CORPUS = "--corpus manifest --root " + str(Path(peakfinder.__file__).with_name("sample"))


@pytest.mark.parametrize(
    "command",
    [
        "find input.srt -o",
        "find input.srt --report",
        "find input.srt --plot",
        "extract input.srt -o",
        "extract input.srt --record",
        "words input.srt -o",
        "analyse input.srt -o",
        "transcribe sound.png -o",
        f"train {CORPUS} -o",
        f"evaluate {CORPUS} --ranker shipped -o",
    ],
    ids=lambda command: " ".join(command.split()[:: len(command.split()) - 1]),
)
def test_no_output_replaces_a_users_file(run, folder, command):
    before = {path: path.read_bytes() for path in folder.iterdir()}
    for path in before:
        result = run(*command.split(), path)
        assert (result.exit_code, result.stderr.count("\n")) == (1, 1), path
        assert path.name in result.stderr
    assert {path: path.read_bytes() for path in folder.iterdir()} == before


@pytest.mark.parametrize(("command", "option"), [("find", "--report"), ("extract", "--record")])
def test_a_report_and_a_record_check_their_extension(run, folder, command, option):
    assert "must end in" in run(command, "input.srt", option, "new.ogg").stderr


@pytest.mark.parametrize(
    "command",
    [
        *(f"find input.srt -o new{suffix}" for suffix in export.SUFFIXES),
        *(f"find input.srt --plot new.{suffix}" for suffix in ("png", "svg", "pdf")),
        *(f"extract input.srt -o new.{suffix}" for suffix in ("csv", "arff", "parquet")),
        *(f"words input.srt -o new.{suffix}" for suffix in ("csv", "arff", "parquet")),
        "find input.srt --report new.html",
        "extract input.srt --per utterance -o new.csv --record new.json",
        "extract interview.ogg --per frame -o new.csv",
        "analyse input.srt -o new.npz",
    ],
)
def test_a_command_can_be_run_again(run, folder, command):
    assert [run(*command.split()).exit_code for _ in range(2)] == [0, 0]


@pytest.mark.parametrize("name", ["own.png", "own.pdf", "own.svg"])
def test_a_users_own_matplotlib_figure_stays(run, folder, name):
    figure = Figure((1, 1))
    figure.suptitle("peakfinder 1")
    figure.savefig(name, metadata={"Title": "peakfinder 1"})
    before = Path(name).read_bytes()
    assert "would be lost" in run("find", "input.srt", "--plot", name).stderr
    assert Path(name).read_bytes() == before


def test_a_transcript_is_replaced_only_until_someone_corrects_it(tmp_path):
    path = tmp_path / "talk.srt"
    path.write_text("1\n00:00:01,000 --> 00:00:02,000\nwreck a nice beach\n", encoding="utf-8")
    remember_written(path, "words")
    check_replaceable(path, "words")
    with pytest.raises(peakfinder.InputError, match="would be lost"):
        check_replaceable(path, "peaks")
    path.write_text(path.read_text().replace("wreck a nice beach", "recognise speech"))
    with pytest.raises(peakfinder.InputError, match="edited since"):
        check_replaceable(path, "words")


def test_random_bytes_are_no_result(tmp_path):
    rng = np.random.default_rng(0)
    for size in rng.integers(50, 5000, 50):
        (tmp_path / "x").write_bytes(rng.bytes(size))
        assert own_format(tmp_path / "x") is None
