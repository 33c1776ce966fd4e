"""On synthetic episodes: contours whose true peaks are higher and louder, and noise elsewhere."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier

import peakfinder
from peakfinder.analysis.speakers.turns import with_turns
from peakfinder.core import Contours, Episode, Span
from peakfinder.errors import InputError

SAMPLE = Path(peakfinder.__file__).with_name("sample")


def episode(number, seconds=300):
    rng = np.random.default_rng(number)
    truth = tuple(Span(at, at + 4.0) for at in rng.permutation(range(15, seconds - 15, 25))[:3])
    lift = rng.normal(0, 0.6, (2, seconds)).repeat(100, axis=1)
    for start, end in truth:
        lift[:, int(start * 100) : int(end * 100)] += 4
    talking = rng.random(seconds * 5).repeat(20) < 0.7
    pitch = np.where(talking, 120 * 2 ** (lift[0] / 8), np.nan).astype(np.float32)
    level = np.where(talking, 60 + 2 * lift[1], 30).astype(np.float32)
    voice = Contours(pitch, talking * 0.8, level, talking & (np.arange(len(pitch)) % 20 == 9))
    return Episode(f"e{number}", seconds, (voice,), None, truth, {"speaker": "abc"[number % 3]})


EPISODES = [episode(number) for number in range(18)]
FEW = EPISODES[:6]


def test_the_default_grid_beats_its_baselines_and_prints_empty_rows_too(caplog):
    found = peakfinder.evaluate(FEW)
    names = [(r, f) for r in ("naive-bayes", "tree") for f in ("acoustic", "lexical", "both")]
    assert [(each.ranker, each.features) for each in found][:7] == [*names, ("additive", "both")]
    assert {each.ranker for each in found.results[7:]} == {"chance", "loudest", "position"}
    for key in (("naive-bayes", "acoustic"), "additive", "loudest"):
        assert found[key].precision > 0.8
    # A tree's windows tie, and `find` takes the earliest, which may only touch the true peak.
    assert found["tree", "both"].precision > 0.7
    assert found["tree", "lexical"].precision < 0.4  # there are no words
    assert "empty in every episode: speech_rate, affect_intensity, pronouns" in caplog.text
    # A window hits with 13 of its 291 starts, for each of three peaks.
    assert found["chance"].precision == pytest.approx(3 * 13 / 291, abs=0.04)
    assert "| tree        | lexical" in str(found) and "P@3 by speaker" in str(found)
    assert len(found.to_frame()) == 10


def test_with_shuffled_labels_every_ranker_falls_to_chance():
    # A nearest neighbour would be perfect if one test window leaked into its training.
    rankers = ["naive-bayes", "tree", "additive", KNeighborsClassifier(1)]
    found = peakfinder.evaluate(EPISODES, ranker=rankers, features="both", shuffle_labels=True)
    standard_error = (0.13 * 0.87 / (3 * len(EPISODES))) ** 0.5
    assert len(found.results) == 7
    for each in found:
        assert each.precision < found["chance"].precision + 3 * standard_error


@pytest.mark.parametrize(("folds", "trained_on"), [(None, [5] * 6), ("speaker", [4] * 3)])
def test_a_ranker_never_sees_what_it_is_tested_on(folds, trained_on):
    sizes = []

    class Spy:
        def fit(self, X, y):
            self.seen = {row.tobytes() for row in X}
            sizes.append(len(X) / 291)

        def decision_function(self, X):
            assert not self.seen & {row.tobytes() for row in X}
            return X[:, 0]

    peakfinder.evaluate(FEW, ranker=Spy(), features="acoustic", folds=folds)
    assert sizes == trained_on


def test_an_estimator_that_takes_no_empty_values_and_training_on_another_corpus():
    found = peakfinder.evaluate(
        FEW[:1],
        ranker=LogisticRegression(solver="liblinear"),
        features="both",
        train_corpus=FEW[1:],
    )
    assert found["LogisticRegression"].precision == 1


def test_the_position_baseline_learns_where_peaks_lie():
    late = [replace(each, truth=(Span(280.0, 290.0),)) for each in FEW]
    assert peakfinder.evaluate(late, ranker="position")["position"].recall == 1


@pytest.mark.parametrize("ranker", ["naive-bayes", "tree", "additive"])
def test_cross_validation_picks_the_peaks_that_find_would(ranker):
    found = peakfinder.evaluate(FEW[:2], ranker=ranker, features="both", train_corpus=FEW[2:], k=6)
    model = peakfinder.train(FEW[2:], ranker=ranker)
    for each, scored in zip(FEW[:2], found[ranker].episodes, strict=True):
        peaks = peakfinder.find(with_turns(each), model=model, k=6, window=10)
        assert scored["peaks"] == [{"start": peak.start, "end": peak.end} for peak in peaks]


@pytest.mark.parametrize("ranker", ["naive-bayes", "tree", "additive"])
def test_a_trained_model_is_scored_as_find_uses_it(ranker, run, tmp_path):
    model, corpus = tmp_path / "model.json", ["--corpus", "manifest", "--root", SAMPLE]
    assert run("train", *corpus, "--ranker", ranker, "--window", 8, "-o", model).exit_code == 0
    scored = json.loads(run("evaluate", *corpus, "--model", model, "--format", "json").stdout)
    peaks = peakfinder.find(
        SAMPLE / "interview.ogg", SAMPLE / "interview.srt", model=model, window=8
    )
    first = scored["results"][0]
    assert first["episodes"][0]["peaks"] == [{"start": p.start, "end": p.start + 8} for p in peaks]
    assert first["precision"] > 0.6


@pytest.mark.parametrize(
    ("corpus", "options", "message"),
    [
        (FEW[:1], {}, "more than one episode"),
        (FEW, {"folds": "series"}, "can be divided by episode, speaker"),
        (FEW[:2], {"train_corpus": FEW[1:]}, "e1 is in the training corpus too"),
        (FEW, {"ranker": "forest"}, "is none of"),
        (FEW, {"ranker": "additive", "features": "lexical"}, "its own cues"),
        (FEW, {"output": "peaks.csv"}, "must end in"),
        ([replace(each, truth=()) for each in FEW], {}, "hits a true peak"),
    ],
)
def test_mistakes_are_refused_with_their_cause(corpus, options, message):
    with pytest.raises(InputError, match=message):
        peakfinder.evaluate(corpus, **options)


def test_an_estimator_is_never_saved(tmp_path):
    with pytest.raises(InputError, match="holds no code"):
        peakfinder.train(FEW, ranker=LogisticRegression(), output=tmp_path / "model.json")


def test_no_file_of_the_corpus_is_written_over(tmp_path, monkeypatch):
    root = shutil.copytree(SAMPLE, tmp_path / "corpus")
    monkeypatch.setenv("PEAKFINDER_MANIFEST", str(root))
    (root / "interview.txt").write_text("What was said.")
    with pytest.raises(InputError, match="would be lost"):
        peakfinder.train("manifest", output=root / "interview.ogg")
    with pytest.raises(InputError, match="would be lost"):
        peakfinder.evaluate("manifest", root, ranker="shipped", output=root / "interview.txt")
    for _ in range(2):
        peakfinder.train("manifest", output=root / "model.json")
        for name in ("results.json", "results.md"):
            peakfinder.evaluate("manifest", ranker="shipped", output=root / name)


def test_a_mistyped_language_is_no_fault_of_the_episodes():
    with pytest.raises(InputError, match=r"^--language xx9"):
        peakfinder.evaluate(FEW, language="xx9")
