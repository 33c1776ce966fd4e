from itertools import product

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from peakfinder.core import Span
from peakfinder.evaluation.truth import agreed_peaks, peaks_from_traces

TIMES = np.arange(0, 120, 0.02)


def trace(bumps, until=120, width=2):
    values = sum(height * np.exp(-(((TIMES - at) / width) ** 2)) for at, height in bumps.items())
    return TIMES[until > TIMES], (values + 0 * TIMES)[until > TIMES]


def instants(valence, arousal, speech=((0, 119),)):
    return [peak.start for peak in peaks_from_traces(valence, arousal, speech)]


def test_valence_counts_both_ways_and_arousal_only_upwards():
    valence, arousal = trace({20: -0.6, 80: 0.5, 110: 0.2}), trace({50: 0.7, 100: -1})
    assert instants([valence], [arousal]) == [20, 50, 80]


def test_raters_are_averaged_before_the_intensity_is_taken():
    shared = {40: 0.3, 60: 0.3, 80: 0.3}
    raters = [trace({20: 1} | shared), trace({20: -1} | shared)]
    assert instants(raters, [trace({})]) == [40, 60, 80]


def test_a_short_trace_cuts_nothing_off():
    raters = [trace({20: 0.5, 60: 0.2, 90: 0.5, 110: 0.5}), trace({20: 0.5}, until=70)]
    assert instants(raters, [trace({})]) == [20, 90, 110]


def test_only_the_users_speech_counts():
    valence = trace({20: 0.3, 50: 1, 80: 0.4, 100: 0.5})
    assert instants([valence], [trace({})], [(0, 35), (65, 119)]) == [20, 80, 100]


def test_a_broad_maximum_counts_once_even_across_pauses():
    valence = trace({40: 1}, width=15)[1] + trace({90: 0.1, 110: 0.1})[1]
    speech = [(start, start + 3.5) for start in range(0, 115, 5)] + [(115, 119)]
    assert instants([(TIMES, valence)], [trace({})], speech) == [40, 90, 110]


MARKS = [
    *[("a", Span(10, 20)), ("b", Span(12, 18)), ("c", Span(16, 24))],
    *[("a", Span(40, 50)), ("b", Span(48.5, 55)), ("c", Span(50, 56))],  # a overlaps too little
    *[("a", Span(70, 76)), ("a", Span(72, 78)), ("a", Span(73, 79))],
]


def test_marks_merge_at_two_seconds_and_need_different_annotators():
    assert agreed_peaks(MARKS, 3) == ((10, 24),)
    assert agreed_peaks(MARKS, 2) == ((10, 24), (48.5, 56))
    assert agreed_peaks(MARKS, 1) == ((10, 24), (40, 50), (48.5, 56), (70, 79))


@given(st.permutations(MARKS))
def test_the_order_of_marks_does_not_count(marks):
    assert agreed_peaks(marks, 2) == agreed_peaks(MARKS, 2)


def test_marks_that_overlap_only_their_neighbours_are_not_unanimous():
    chain = [("a", Span(0, 10)), ("b", Span(8, 18)), ("c", Span(16, 26))]
    assert agreed_peaks(chain, 3) == ()
    assert agreed_peaks(chain, 2) == ((0, 18),)


def test_a_long_mark_does_not_make_two_separate_ones_agree():
    assert agreed_peaks([("a", Span(0, 60)), ("b", Span(5, 10)), ("c", Span(40, 45))], 3) == ()


def test_an_earlier_mark_does_not_break_up_a_unanimous_peak():
    marks = [("a", Span(0, 10)), ("b", Span(8, 18)), ("c", Span(9, 19)), ("a", Span(12, 20))]
    assert agreed_peaks(marks, 3) == ((8, 20),)


def test_an_instant_agrees_with_the_marks_that_contain_it():
    assert agreed_peaks([("a", Span(0, 10)), ("b", Span(10, 10))], 2) == ((0, 10),)


SPANS = st.builds(lambda at, length: Span(at, at + length), st.integers(0, 30), st.integers(2, 10))


@given(st.fixed_dictionaries({name: st.lists(SPANS, min_size=1, max_size=4) for name in "abc"}))
def test_there_is_a_unanimous_peak_only_if_all_annotators_share_two_seconds(marked):
    shared = (
        min(span.end for span in trio) - max(span.start for span in trio)
        for trio in product(*marked.values())
    )
    marks = [(name, span) for name, spans in marked.items() for span in spans]
    assert bool(agreed_peaks(marks, 3)) == (max(shared) >= 2)
