"""Peaks as whole sentences."""

import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import peakfinder
from peakfinder.core import Words
from peakfinder.ranking.moment_spans import Length, chosen_length
from tests.ranking.scenes import OUTBURSTS, SAMPLE, episode_of, peaks_of, said, talk


@pytest.fixture(scope="module")
def interview(sample):
    return peakfinder.analyse(*sample)


def test_a_moment_is_the_whole_outburst(interview):
    peaks = sorted(peakfinder.find(interview), key=lambda peak: peak.start)
    assert [peak.tone for peak in peaks] == ["painful", "painful", "pleasant"]
    for peak, (start, end) in zip(peaks, OUTBURSTS, strict=True):
        assert start - 4 < peak.start < start + 0.2 and peak.end == pytest.approx(end, abs=0.3)


def test_a_long_moment_has_its_set_up_and_names_each_speaker(interview):
    peaks = peakfinder.find(interview, length="20-60")
    assert all(20 <= peak.end - peak.start <= 60 for peak in peaks)
    (flood,) = (peak for peak in peaks if "terrified" in peak.text)
    assert re.search(r"Host: Last spring .* at the time\? Guest: I was terrified!", flood.text)


def test_without_words_a_moment_ends_in_pauses(interview):
    words = interview.words
    for peak in peakfinder.find(SAMPLE, k=5):
        level = interview.contours[0].intensity_db
        edges = level.take([round(peak.start * 100), round(peak.end * 100)], mode="clip")
        assert not (edges > np.nanmedian(level) - 10).any()
        assert len(words.within(peak.start, peak.end)) > 5


def test_a_sentence_that_is_too_long_is_cut_in_a_pause():
    words = said(90, [(9, "done."), (19.7, "done."), (69.7, "done."), (80, "done.")])
    words = words[~np.isin(words.start, [31, 42, 50])]  # a word less makes a pause
    text = np.where((words.start > 36) & (words.start < 47), "terror", words.text)
    peak = peakfinder.find(Words.of(words.start, words.end, text, language="en"))[0]
    assert (peak.start, peak.end) == pytest.approx((31.25, 50.05), abs=0.1)


@given(st.integers(0, 2**32), st.sampled_from([(5, 20), (2, 9), (20, 60)]), st.integers(1, 9))
def test_moments_are_whole_sentences_of_an_allowed_length_and_never_overlap(seed, length, k):
    rng = np.random.default_rng(seed)
    sizes = rng.integers(2, 9, 60)
    text = [
        word
        for size in sizes
        for word in [
            "So",
            *rng.choice(["we", "sat", "cried"], size - 1),
            rng.choice(["it.", "no!"]),
        ]
    ]
    start = np.cumsum(rng.uniform(0.3, 0.5, len(text)))
    speakers = rng.choice(["Ana", "Ben"], len(sizes)).repeat(sizes + 1)
    words = Words.of(start, start + 0.3, text, speakers, language="en")
    peaks = peakfinder.find(words, k=k, length=length)
    spans = np.array(sorted((peak.start, peak.end) for peak in peaks))
    assert len(peaks) >= min(k, 2) and (np.diff(spans.ravel()) >= 0).all()
    assert (np.diff(spans) > length[0] - 1e-5).all() and (np.diff(spans) < length[1] + 1e-5).all()
    assert all(re.fullmatch(r"(\w+: )?So .*[.!]", peak.text) for peak in peaks)


@given(st.floats(0.02, 30), st.integers(0, 2))
def test_any_short_recording_gives_moments_inside_it(seconds, tracks):
    words = said(seconds)
    episode = episode_of(
        seconds, *(talk(seconds, 100 + 90 * n) for n in range(tracks)), words=words
    )
    peaks = peaks_of(episode, length=Length())
    assert all(0 <= peak.start < peak.end <= seconds for peak in peaks)
    assert peaks.peaks or seconds < 1


@pytest.mark.parametrize("text", ["5-20", " 5 – 20", "5 to 20", (5, 20), None])
def test_lengths_as_people_type_them(text):
    assert chosen_length(text, window=False) == (5, 20)


@pytest.mark.parametrize("text", ["20", "20-5", "5-5", "a-b", "5-inf", "nan-9", "-5-20", 7])
def test_a_senseless_length_is_refused(text):
    with pytest.raises(peakfinder.InputError, match="--length must be"):
        chosen_length(text, window=False)


def test_a_window_gives_fixed_windows_and_excludes_a_length(interview):
    assert {peak.end - peak.start for peak in peakfinder.find(interview, window=12)} == {12}
    with pytest.raises(peakfinder.InputError, match="Give one"):
        peakfinder.find(interview, window=12, length="5-20")
