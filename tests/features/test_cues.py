from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.ndimage import grey_opening

from peakfinder.core import WindowGrid, Words
from peakfinder.features.cues import measure_cues
from peakfinder.features.delivery import _opening
from peakfinder.features.wording import measure_wording
from tests.ranking.scenes import episode_of, said, talk


def cues(episode):
    return measure_cues(episode, WindowGrid(episode.duration)).table


def test_pitch_is_a_parabola_weighted_mean_of_semitones():
    pitch = cues(episode_of(200, talk(200, rises=[(100, 104, 6, 0)])))["pitch"]
    time = np.arange(20_000) / 100
    for row in (90, 93, 97, 101):
        weight = np.maximum(1 - ((time - row - 5) / 6.2) ** 2, 0)
        rise = np.average(6 * ((time >= 100) & (time < 104)), weights=weight)
        assert pitch[row] == pytest.approx(
            rise * 6.6 / 7.6, abs=0.12
        )  # with one usual step a second


def test_cues_do_not_depend_on_how_high_or_loud_a_speaker_is():
    track = talk(60, rises=[(30, 34, 4, 6)])
    other = replace(track, pitch_hz=track.pitch_hz * 2, intensity_db=track.intensity_db - 25)
    for name, column in cues(episode_of(60, other)).items():
        np.testing.assert_allclose(column, cues(episode_of(60, track))[name], atol=0.01)


def test_what_cannot_be_measured_is_empty():
    assert np.isnan(cues(episode_of(30, talk(30)))["emotive_words"]).all()
    assert np.isnan(cues(episode_of(30, words=said(30)))["pitch"]).all()


def test_a_word_is_rare_once_and_only_if_the_talk_leaves_it_alone():
    text = ["Wood", "model", "wood!", "model", "model"]
    start = np.array([0, 10, 20, 130, 2000])
    fresh = measure_wording(Words.of(start, start + 1, text)).rarity
    assert fresh == pytest.approx([1, 0.01, 0, 0.01, 1])


@given(st.lists(st.integers(-9, 9), min_size=9, max_size=60))
def test_the_opening_agrees_with_scipy(values):
    expected = grey_opening(np.pad(values, 8, constant_values=-99), 8)[8:-8]
    assert _opening(np.array(values), 8).tolist() == expected.tolist()


def test_a_sentence_is_counted_by_its_own_speakers_words():
    text, speakers = ["We", "Yes.", "won", "it."], ["Ana", "Bea", "Ana", "Ana"]
    words = Words.of(np.arange(4), np.arange(4) + 0.5, text, speakers)
    assert measure_wording(words).sentence_length.tolist() == [0, 1, 0, 3]


def test_loudness_counts_as_an_ending_only_on_a_sentences_last_word():
    words = said(120, [(second, "table.") for second in range(4, 120, 5)])
    on_it, before_it = (
        cues(episode_of(120, talk(120, rises=[(start, start + 0.5, 2, 6)]), words=words))
        for start in (63.9, 62)
    )
    assert on_it["loud_endings"][59] > 1.5 + before_it["loud_endings"][59]


@pytest.mark.parametrize(("last", "counts"), [("table.", True), ("table", False)])
def test_a_pause_counts_only_after_a_whole_sentence(last, counts):
    words = said(120, [(59.6, last)])
    words = words[(words.start < 59.9) | (words.start > 62)]
    assert (cues(episode_of(120, words=words))["sentence_pauses"][55] > 1) == counts


def test_rare_words_count_for_less_in_a_short_talk():
    short, long = (
        cues(episode_of(seconds, words=said(seconds, [(60, "zinc flute otter plum")])))
        for seconds in (120, 1800)
    )
    assert long["fresh_words"][56] > 2
    assert short["fresh_words"][56] == pytest.approx(long["fresh_words"][56] / 10, rel=0.1)
