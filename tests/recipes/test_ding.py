"""The recipes for Tables 1 to 5, on synthetic files in the layouts of the paper's data."""

import sys
from importlib import import_module

import numpy as np
import pandas as pd
import pytest

from peakfinder.comments.affect.ratings import EMOTIONS

for needed in ("torch", "empath", "krippendorff", "vaderSentiment"):
    pytest.importorskip(needed)

TEXTS = ["I love this song", "I hate this song", "this makes me cry", "just a song"]


@pytest.fixture
def recipe(monkeypatch):
    def load(name, *words):
        monkeypatch.setattr(sys, "argv", [name, *map(str, words)])
        return import_module(f"recipes.ding.{name}")

    return load


@pytest.fixture
def comments(tmp_path):
    rows = pd.DataFrame({"video": np.arange(10).repeat(4), "text": TEXTS * 10})
    rows.to_csv(tmp_path / "comments.csv", index=False)
    return tmp_path / "comments.csv"


def test_deap_with_liwcs_export(recipe, comments, tmp_path, capsys):
    ratings = pd.DataFrame(
        {
            "Online_id": np.arange(10).repeat(2),
            "Valence": [6, 8] * 10,
            "Arousal": np.arange(20) % 9 + 1,
        }
    )
    ratings.to_csv(tmp_path / "online_ratings.csv", index=False)
    liwc = pd.DataFrame(
        {
            "Source (B)": TEXTS,
            "Tone": [99, 1, 1, 50],
            "anx": 0,
            "anger": [0, 25, 0, 0],
            "sad": [0, 0, 25, 0],
        }
    )
    liwc.to_csv(tmp_path / "liwc.csv", index=False)
    guessed = recipe("proxies").proxies(TEXTS, tmp_path / "liwc.csv")
    assert guessed.arousal.tolist() == [0, 1, -1, 0]
    assert guessed.valence[3] == 0 and guessed.valence[0] > 0.4 > -0.35 > guessed.valence[1]

    more = ["--liwc", tmp_path / "liwc.csv", "--folds", 1, "--epochs", 1, "-o", tmp_path]
    recipe("deap", "--data", comments, tmp_path / "online_ratings.csv", *more).main()
    printed = capsys.readouterr().out
    assert "| comments | 40 | 31481 |" in printed and "STAND-IN" not in printed
    errors = pd.read_csv(tmp_path / "errors.csv").query(
        "target == 'video' and dimension == 'valence'"
    )
    assert errors.model.nunique() == 7 and (errors.constant == 0).all()
    assert len(pd.read_csv(tmp_path / "items.csv")) == 6 * 2 * 8
    assert all((tmp_path / f"figure{n}.png").stat().st_size > 10_000 for n in (2, 3))


def test_mosei(recipe, comments, tmp_path, capsys):
    segments = pd.DataFrame({"video_id": np.arange(10).repeat(2), **dict.fromkeys(EMOTIONS, 1.0)})
    segments = segments.assign(
        happy=[2.0, 4.0] * 10, mode=["train"] * 12 + ["valid"] * 4 + ["test"] * 4
    )
    segments.to_csv(tmp_path / "segments.csv", index=False)
    recipe(
        "mosei",
        "--data",
        comments,
        tmp_path / "segments.csv",
        "--epochs",
        1,
        "-o",
        tmp_path,
    ).main()
    assert "| happy | 37.500 |" in capsys.readouterr().out


def test_the_user_study(recipe):
    study = recipe("study")
    # The worked example in Krippendorff (2011), Computing Krippendorff's alpha-reliability.
    coders = ["123321412...", "1233224125.3", ".3332342251.", "12332441251."]
    cells = [
        (item, worker, int(cell))
        for worker, row in enumerate(coders)
        for item, cell in enumerate(row)
        if cell != "."
    ]
    ratings = pd.DataFrame(cells, columns=["item", "worker", "valence"])
    assert study.alpha(ratings, "valence") == pytest.approx(0.815, abs=5e-4)
    assert study.alpha(ratings[ratings.worker == 0], "valence") is None
    items = pd.DataFrame(
        {
            "item": [0, 4, 6, 9],
            "end": ["bottom"] * 2 + ["top"] * 2,
            "model": "m",
            "dimension": "valence",
        }
    )
    table, _ = study.analyse(items, ratings, "valence")
    assert (table.bottom[0], table.top[0]) == ("0.12 ± 0.12", "0.88 ± 0.12")
