import json
import os
import pickle
import shutil
from pathlib import Path

import numpy as np
import pytest

from peakfinder.comments import fuse, train
from peakfinder.comments.fusion.segments import read_segments
from peakfinder.errors import InputError
from recipes.ding.fusion import SMALL, synthetic

torch = pytest.importorskip("torch")


def split(ids, labels="labels"):
    audio = np.asfortranarray(np.arange(24.0).reshape(2, 4, 3)).astype(">f4")
    sequences = {"text": np.ones((2, 3, 5), "f"), "audio": audio, "vision": np.ones((2, 4, 2))}
    return sequences | {labels: np.array([-1.5, 2]).reshape(2, 1, 1), "id": ids}


def write(path, part, protocol=4):
    path.write_bytes(pickle.dumps(dict.fromkeys(("train", "valid", "test"), part), protocol))
    return path


@pytest.mark.parametrize("protocol", [2, 3, 4, 5])
@pytest.mark.parametrize(
    "part",
    [
        split(np.array([["007", "0", "1"], ["-a_b", "1", "2"]])),
        split(np.array([[b"007", b"0", b"1"], [b"-a_b", b"1", b"2"]])),
        split(["007$_$0", np.str_("-a_b$_$12")], "regression_labels"),
        split(np.array(["007$_$0", "-a_b$_$12"], object), "regression_labels"),
    ],
)
def test_both_layouts_read_as_they_were_written(tmp_path, part, protocol):
    segments = read_segments(write(tmp_path / "m.pkl", part, protocol))["test"]
    assert segments.video == ["007", "-a_b"]
    assert segments.sentiment.tolist() == [-1.5, 2]
    np.testing.assert_array_equal(segments.sequences[1], np.arange(24.0).reshape(2, 4, 3))


def test_a_pickle_runs_nothing(tmp_path):
    class Call:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "made"),)

    with pytest.raises(InputError, match=r"m\.pkl.*would call.*mkdir"):
        read_segments(write(tmp_path / "m.pkl", Call()))
    assert not (tmp_path / "made").exists()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"audio": np.ones((3, 4, 2))}, "'audio' must be numbers of shape"),
        ({"labels": np.array([1, np.nan])}, "finite sentiment"),
        ({"labels": np.ones((2, 1, 7))}, "one finite sentiment"),
    ],
)
def test_bad_arrays_are_named(tmp_path, change, message):
    with pytest.raises(InputError, match=f"split 'train'.*{message}"):
        read_segments(write(tmp_path / "m.pkl", split(["a", "b"]) | change))


def test_a_cut_pickle_is_refused(tmp_path):
    path = write(tmp_path / "m.pkl", split(["a", "b"]))
    path.write_bytes(path.read_bytes()[:200])
    with pytest.raises(InputError, match="not a whole pickle"):
        read_segments(path)


def test_measures_worked_out_by_hand():
    from peakfinder.comments.fusion.fitting import sentiment_measures

    predicted, truth = np.array([5, 0.6, -0.2, 0.4, 1]), np.array([3, 1, 1, 0, -2.0])
    found = sentiment_measures(predicted, truth)
    assert found["acc7"] == pytest.approx(60)
    assert found["acc2"] == pytest.approx(50)  # the neutral segment is left out
    assert found["f1"] == pytest.approx(100 * (3 * 2 / 3 + 1 * 0) / 4)
    assert found["mae"] == pytest.approx(7 / 5)
    assert found["corr"] == pytest.approx(np.corrcoef(predicted, truth)[0, 1])


def test_padding_on_either_side_changes_nothing():
    from peakfinder.comments.fusion.network import MulT

    torch.manual_seed(0)
    network = MulT([4, 3, 2], 2, width=8, heads=2, layers=2).eval()
    sequences, emotions = [torch.randn(2, 5, size) for size in (4, 3, 2)], torch.randn(2, 2)
    for sides in ((3, 0), (0, 3)):
        padded = [torch.nn.functional.pad(each, (0, 0, *sides)) for each in sequences]
        torch.testing.assert_close(network(padded, emotions), network(sequences, emotions))


def test_learns_a_signal_that_spans_two_modalities(tmp_path):
    features, _ = synthetic(tmp_path, crossmodal=2, mood=0)
    table = fuse(features, epochs=12, **SMALL).set_index("model")
    assert table.acc2["MulT"] > 90 > 60 > table.acc2["constant"]


def test_learns_a_signal_that_only_the_comments_carry(tmp_path):
    features, emotions = synthetic(tmp_path, crossmodal=0, mood=2, segments=320)
    table = fuse(features, emotions=emotions, epochs=3, **SMALL).set_index("model")
    assert table.acc2["MulT + comments"] > 90 > 65 > table.acc2["MulT"]


def test_the_command_is_seeded_and_copes_with_a_segment_without_a_face(tmp_path, run):
    part = split(["a", "b"]) | {"vision": np.zeros((2, 4, 2))}
    emotions = tmp_path / "e.csv"
    emotions.write_text("video,happy,happy_std,comments\na,0.2,0,1\n")
    words = "comments", "fuse", write(tmp_path / "m.pkl", part), "--emotions", emotions
    first, second = (run(*words, "--epochs", 1, "--layers", 1) for _ in range(2))
    assert first.stdout == second.stdout
    header, *rows = (line.split(",") for line in first.stdout.splitlines())
    assert header == ["model", "acc7", "acc2", "f1", "mae", "corr"]
    assert [row[0] for row in rows] == ["constant", "MulT", "MulT + comments"]
    assert float(rows[0][4]) == 1.75
    assert "1 of 2 videos have no comments" in first.stderr


def test_emotions_of_other_videos_are_refused(tmp_path):
    (tmp_path / "e.csv").write_text("video,happy\nz,0.2\n")
    with pytest.raises(InputError, match="none of its videos, such as 'z'"):
        fuse(write(tmp_path / "m.pkl", split(["a", "b"])), emotions=tmp_path / "e.csv")


RELEASED = Path(__file__).parents[2] / "released" / "comments"


def fuse_with(model, folder, test_video):
    """Video "a" trains and validates MulT."""
    parts = {
        "train": split(["a", "a"]),
        "valid": split(["a", "a"]),
        "test": split([test_video] * 2),
    }
    (folder / "m.pkl").write_bytes(pickle.dumps(parts))
    (folder / "c.csv").write_text("video,text\na,so good\n")
    return fuse(folder / "m.pkl", folder / "c.csv", model=model, epochs=1, **SMALL)


def test_a_comment_model_that_has_seen_a_test_video_is_refused(tmp_path):
    (tmp_path / "all.csv").write_text("video,text\na,so good\nb,so bad\nc,so so\n")
    (tmp_path / "r.csv").write_text("video,v,v_std,split\na,1,1,train\nb,0,1,valid\nc,0,1,test\n")
    train(tmp_path / "all.csv", tmp_path / "r.csv", tmp_path, epochs=1)
    (tmp_path / "training.json").unlink()  # the model's own file knows
    for video in "ab":
        with pytest.raises(InputError, match=f"1 of the test videos, such as '{video}'"):
            fuse_with(tmp_path, tmp_path, video)
    assert "has seen" not in str(fuse_with(tmp_path, tmp_path, "c").attrs["notes"])


def test_a_released_model_is_checked_by_its_summary(tmp_path):
    seen = json.loads((RELEASED / "gru" / "training.json").read_text())["training_videos"][0]
    with pytest.raises(InputError, match="1 of the test videos"):
        fuse_with(RELEASED / "gru", tmp_path, seen)
    alone = shutil.copy(RELEASED / "gru" / "model.safetensors", tmp_path)
    assert "does not say which videos" in fuse_with(alone, tmp_path, seen).attrs["notes"][0]
