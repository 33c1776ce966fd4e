"""Models that release 0.1.0 stored open whole, and find the same moments."""

import json
from pathlib import Path

import pytest

import peakfinder
from peakfinder.ranking.model import load_model

FOLDER = Path(__file__).parents[1] / "released" / "rankers"
NAMES = ["additive", "naive-bayes", "tree"]


@pytest.fixture(scope="module")
def analysis(sample):
    return peakfinder.analyse(*sample)


@pytest.mark.parametrize("name", NAMES)
def test_nothing_of_the_model_is_lost(name):
    stored, model = (
        json.loads((FOLDER / f"{name}.json").read_bytes()),
        load_model(FOLDER / f"{name}.json"),
    )
    assert (model.ranker.state(), model.about) == (stored["state"], stored["about"])


@pytest.mark.parametrize("name", NAMES)
def test_it_finds_what_it_found(name, analysis):
    then = json.loads((FOLDER / f"{name}.peaks.json").read_bytes())["peaks"]
    now = peakfinder.find(analysis, model=FOLDER / f"{name}.json", window=10)
    assert [peak.score for peak in now] == pytest.approx([peak["score"] for peak in then], rel=0.1)
    assert [peak.start for peak in now] == pytest.approx([peak["start"] for peak in then], abs=1)
