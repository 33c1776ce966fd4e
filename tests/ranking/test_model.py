import json
import pickle
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import peakfinder
from peakfinder.errors import InputError
from peakfinder.features.table import FEATURE_SETS
from peakfinder.ranking import RANKERS
from peakfinder.ranking.model import SHIPPED, Model, load_model, ranker_class, shipped_model

COLUMNS = FEATURE_SETS["cues"]
CONTENT = json.loads(SHIPPED.read_bytes())
X = np.random.default_rng(0).normal(1, 1, size=(500, len(COLUMNS)))


@pytest.mark.parametrize("name", RANKERS)
def test_a_saved_model_scores_as_before(name, tmp_path):
    ranker = ranker_class(name)().fit(X, X[:, 1] > 2)
    Model(ranker, "cues", COLUMNS, 6.0, 0.5, {"corpus": "Müller's"}).save(tmp_path / "model.json")
    model = load_model(tmp_path / "model.json")
    assert (model.window, model.hop, model.about) == (6, 0.5, {"corpus": "Müller's"})
    np.testing.assert_array_equal(model.ranker.decision_function(X), ranker.decision_function(X))


def test_the_shipped_model_names_its_terms():
    model = shipped_model()
    assert model.about["licence"] == "CC BY-SA 4.0"


def test_an_editor_may_save_it_again(tmp_path):
    text = json.dumps(CONTENT, indent=4, sort_keys=True).replace("10.0,", "10,")
    (tmp_path / "model.json").write_bytes(text.replace("\n", "\r\n").encode("utf-8-sig"))
    assert load_model(tmp_path / "model.json").window == 10


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"format": "other"}, "not a peakfinder model"),
        ({"version": 2}, "version 2, newer"),
        ({"features": "mfcc"}, "other features"),
        ({"features_version": 0}, "other features: version 0"),
        ({"columns": ["speech", "jitter"]}, "other features: 'jitter'"),
        ({"ranker": "os.system"}, "ranker 'os.system' is none of"),
        ({"window": 20}, "damaged .its checksum"),
        ({"version": "one"}, "damaged"),
    ],
)
def test_a_model_that_does_not_fit_is_refused_with_the_reason(tmp_path, change, cause):
    (tmp_path / "model.json").write_text(json.dumps(CONTENT | change), encoding="utf-8")
    with pytest.raises(InputError, match=f"model.json: .*{cause}"):
        load_model(tmp_path / "model.json")


@pytest.mark.parametrize("content", [b"", SHIPPED.read_bytes()[:900], pickle.dumps(CONTENT), b"[]"])
def test_other_files_are_refused(tmp_path, content):
    (tmp_path / "model.json").write_bytes(content)
    with pytest.raises(InputError, match=r"model\.json"):
        load_model(tmp_path / "model.json")


@given(st.sampled_from(sorted(CONTENT)), st.sampled_from([None, -1, "x", [], [[1]], {}, "drop"]))
def test_any_changed_or_missing_field_is_our_own_error(tmp_path_factory, key, value):
    content = {name: each for name, each in (CONTENT | {key: value}).items() if each != "drop"}
    path = tmp_path_factory.mktemp("model") / "model.json"
    path.write_text(json.dumps(content), encoding="utf-8")
    with pytest.raises(InputError):
        load_model(path)


def test_a_model_asks_for_the_lexicon_that_it_was_trained_with(tmp_path, monkeypatch, caplog):
    sample = Path(peakfinder.__file__).with_name("sample")
    words, table = sample / "interview.srt", "word,valence,arousal\nthe,-0.1,0\nyou,0.5,0.5\n"
    (tmp_path / "norms.csv").write_text(table)
    peakfinder.train("manifest", sample, lexicon=tmp_path / "norms.csv", output=tmp_path / "m.json")
    (tmp_path / "elsewhere").mkdir()
    monkeypatch.chdir(tmp_path / "elsewhere")
    with pytest.raises(InputError, match=r"trained with --lexicon norms\.csv, which cannot"):
        peakfinder.find(words, model="../m.json")
    assert peakfinder.find(sample / "interview.ogg", model="../m.json").peaks  # no words to rate
    Path("norms.csv").write_text(table.replace("0.5", "0.9"))
    with pytest.raises(InputError, match="here has other ratings"):
        peakfinder.find(words, model="../m.json")
    Path("copy.csv").write_text(table.replace(",", ";"), "utf-16")
    assert peakfinder.find(words, model="../m.json", lexicon="copy.csv").peaks
    assert "other ratings" not in caplog.text
    peakfinder.find(words, model="../m.json", lexicon="norms.csv")
    assert "other ratings" in caplog.text


def test_a_model_of_the_words_alone_invents_no_peaks_in_audio_alone():
    sample = Path(peakfinder.__file__).with_name("sample")
    model = peakfinder.train("manifest", sample, ranker="naive-bayes", features="lexical")
    found = peakfinder.find(sample / "interview.ogg", model=model)
    assert not found.peaks and "without a transcript" in found.notes[0]
