"""What the commands write: users' files stay, and users' text stays text."""

import csv
import io
import json
import pickle
import shutil
from pathlib import Path

import numpy as np
import pytest

from peakfinder.export import SUFFIXES

RELEASED = Path(__file__).parents[1] / "released" / "comments"
COMMENTS, RATINGS, MODEL = (RELEASED / name for name in ("comments.csv", "ratings.csv", "gru"))
USERS_FILES = {
    "comments.csv": "video,text,likes\na,wow,1\n",
    "labelled.csv": "video,text,valence,arousal\na,wow,1.0,0.5\n",
    "ratings.csv": "video,valence,valence_std,comments\na,1,1,20\n",
    "lexicon.csv": "word,valence,arousal\nwow,1,1\n",
    "transcript.csv": "start,end,speaker,word\n0,1,Ana,hello\n",
}


@pytest.fixture
def commands(tmp_path):
    """Each command that writes a table, up to its output's name."""
    split = {name: np.ones((2, 3, 2)) for name in ("text", "audio", "vision")}
    split |= {"labels": np.array([-1.0, 1]), "id": ["a", "b"]}
    features, viewers = tmp_path / "features.pkl", tmp_path / "viewers.csv"
    features.write_bytes(pickle.dumps(dict.fromkeys(("train", "valid", "test"), split)))
    viewers.write_text("video,text\ntalk,0:42 I love this part\n")
    return {
        "score": ["score", COMMENTS, "--model", MODEL, "-o"],
        "peaks": ["peaks", viewers, "--affect", "lexicon", "-o"],
        "fuse": ["fuse", features, "--epochs", 1, "--layers", 1, "-o"],
    }


def assert_kept(run, words, path):
    before = path.read_bytes()
    result = run("comments", *words)
    assert result.exit_code == 1 and path.name in result.stderr
    assert path.read_bytes() == before


@pytest.mark.parametrize("command", ["score", "peaks", "fuse"])
@pytest.mark.parametrize("name", USERS_FILES)
def test_no_table_replaces_a_users_file(run, commands, tmp_path, command, name):
    (tmp_path / name).write_text(USERS_FILES[name])
    assert_kept(run, [*commands[command], tmp_path / name], tmp_path / name)


def test_no_output_replaces_a_recording_or_its_transcript(run, commands, tmp_path, sample):
    audio, transcript = (Path(shutil.copy(each, tmp_path)) for each in sample)
    assert_kept(run, [*commands["peaks"], transcript], transcript)
    assert_kept(run, ["train", COMMENTS, RATINGS, "-o", audio], audio)
    (tmp_path / "plane.png").symlink_to(audio)
    assert_kept(run, ["score", COMMENTS, "--plot", tmp_path / "plane.png"], tmp_path / "plane.png")


@pytest.mark.parametrize("name", ["model.safetensors", "training.json"])
def test_a_model_replaces_no_other_file_of_its_names(run, tmp_path, name):
    (tmp_path / name).write_text('[{"video": "a", "text": "my comments"}]')
    assert_kept(run, ["train", COMMENTS, RATINGS, "-o", tmp_path], tmp_path / name)


def test_training_replaces_a_released_model_and_its_own(run, tmp_path):
    folder = shutil.copytree(MODEL, tmp_path / "model")
    for _ in range(2):
        assert not run(
            "comments", "train", COMMENTS, RATINGS, "-o", folder, "--epochs", 1
        ).exit_code


@pytest.mark.parametrize(
    ("command", "suffix"),
    [("score", ".csv"), ("score", ".arff"), ("fuse", ".csv"), *(("peaks", s) for s in SUFFIXES)],
)
def test_a_command_replaces_its_own_result(run, commands, tmp_path, command, suffix):
    for _ in range(2):
        assert not run("comments", *commands[command], tmp_path / f"out{suffix}").exit_code


def test_edited_scores_stay(run, commands, tmp_path):
    path = tmp_path / "scores.csv"
    run("comments", *commands["score"], path)
    path.write_text(path.read_text() + "a,my own label,1\n")
    assert_kept(run, [*commands["score"], path], path)


@pytest.mark.parametrize("to_file", [False, True])
@pytest.mark.parametrize(
    ("words", "rows"),
    [
        (["score", "--model", MODEL], 3),
        (["score", "--model", MODEL, "--by", "video"], 1),
        (["peaks", "--affect", "lexicon", "--format", "csv"], 3),
    ],
)
def test_a_carriage_return_splits_no_row_and_starts_no_formula(run, tmp_path, words, rows, to_file):
    texts = ["1:00 nice\r=1+1", "\r=2+2 at 2:00", "@3:00 a\r\n-3"]
    path, output = tmp_path / "c.json", tmp_path / "out.csv"
    path.write_text(json.dumps([{"video": "v\r=4", "text": text} for text in texts]))
    result = run("comments", *words, path, *(["-o", output] if to_file else []))
    written = output.read_bytes() if to_file else result.stdout_bytes
    table = list(csv.DictReader(io.StringIO(written.decode(), newline="")))
    assert len(table) == rows
    cells = [row[name] for row in table for name in ("video", "text") if name in row]
    assert not any(cell.lstrip().startswith(tuple("=+-@")) for cell in cells)
    if words == ["score", "--model", MODEL]:
        assert [row["text"].removeprefix("'") for row in table] == texts
