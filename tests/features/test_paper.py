"""The paper's features against Praat's own queries and values worked out here."""

from dataclasses import replace

import numpy as np
import pytest
import soundfile

import peakfinder
from peakfinder.core import Episode, Words
from peakfinder.features.paper import paper_features
from tests.praat import call, needs_praat, parselmouth
from tests.voices import syllables


# One frame that is voiced in only one of the engines can be a window's extreme, hence the share.
@needs_praat
@pytest.mark.parametrize(("engine", "share"), [("praat", 1), ("fast", 0.9)])
def test_windows_agree_with_praats_queries(shared, engine, share):
    samples, rate = soundfile.read(shared / "data/speech/address.flac")
    table = peakfinder.extract(samples, sample_rate=rate, engine=engine)
    sound = parselmouth().Sound(samples, rate)
    pitch, intensity = sound.to_pitch_ac(0.01), sound.to_intensity(100, 0.01)

    def query(contour, name, *options):
        spans = zip(table.start, table.end, strict=True)
        return np.array([call(contour, f"Get {name}", *span, *options) for span in spans])

    def close(ours, theirs):
        return np.mean(np.abs(1200 * np.log2(ours / theirs)) < 50)

    assert close(table.pitch_mean, query(pitch, "mean", "Hertz")) == 1
    assert close(table.pitch_max, query(pitch, "maximum", "Hertz", "None")) >= share
    assert close(table.pitch_min, query(pitch, "minimum", "Hertz", "None")) >= share
    assert np.median(abs(table.pitch_std - query(pitch, "standard deviation", "Hertz"))) < 0.5
    np.testing.assert_allclose(table.intensity_mean, query(intensity, "mean", "energy"), atol=0.1)
    np.testing.assert_allclose(table.intensity_max, query(intensity, "maximum", "None"), atol=0.1)
    lowest = query(intensity, "minimum", "None")
    sounding = lowest > 10  # Praat counts digital silence and its edges
    assert sounding.mean() > 0.8
    np.testing.assert_allclose(table.intensity_min[sounding], lowest[sounding], atol=0.5)
    spread = query(intensity, "standard deviation")
    np.testing.assert_allclose(table.intensity_std[sounding], spread[sounding], atol=0.1)


def test_deltas_are_against_the_adjoining_windows():
    parts = [syllables(100, 2, level=0.1), syllables(150, 2, level=0.4), syllables(120, 2)]
    table = peakfinder.extract(np.concatenate(parts), sample_rate=16_000, window=2, hop=0.5)
    first, middle, last = (table.iloc[row] for row in (0, 4, 8))
    assert (middle.pitch_delta_prev, middle.pitch_delta_next) == pytest.approx((50, 30), abs=0.5)
    assert middle.intensity_delta_prev == pytest.approx(20 * np.log10(4), abs=0.2)
    assert first.pitch_delta_next == pytest.approx(-50, abs=0.5)
    assert np.isnan(
        [first.pitch_delta_prev, table.pitch_delta_prev[3], last.pitch_delta_next]
    ).all()


def test_a_word_belongs_to_the_windows_that_hold_its_midpoint():
    words = replace(
        Words.of([0, 1.5, 2.5], [1, 2.5, 3], ["I", "hate", "zzz"]),
        valence=np.array([0.0, -0.6, np.nan]),
        arousal=np.array([-0.5, 0.8, np.nan]),
        pronoun=np.array([1.0, 0, 0]),
    )
    start, end = np.array([0.0, 2, 0, 4]), np.array([2.0, 4, 4, 6])
    table = paper_features(Episode("e", 6, words=words), start, end)
    np.testing.assert_allclose(table["speech_rate"], [0.5, 1, 0.75, 0])
    np.testing.assert_allclose(table["affect_intensity"], [0, 1, 0.5, np.nan])
    np.testing.assert_allclose(table["pronouns"], [1, 0, 1, 0])
    assert np.isnan(table["syllables"]).all()
