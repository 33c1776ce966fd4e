from itertools import permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from peakfinder.core import Span, WindowGrid
from peakfinder.evaluation.matching import count_hits, hits, precision, recall, window_labels
from peakfinder.evaluation.results import bootstrap

spans = st.builds(lambda at, length: Span(at, at + length), st.integers(0, 40), st.integers(0, 12))


@pytest.mark.parametrize(
    ("peak", "expected"),
    [
        ((18, 30), True),
        ((18.1, 30), False),
        ((0, 12), True),
        ((19, 20), True),
        ((19.5, 20.5), False),  # shorter than 2 s, so all of it must be inside
        ((14.5, 14.5), True),
        ((20, 20), True),
        ((20.5, 20.5), False),
        ((0, 60), True),
    ],
)
def test_the_hit_rule(peak, expected):
    assert hits(10, 20, Span(*peak)) == expected


def test_windows_are_labelled_by_the_hit_rule():
    labels = window_labels(WindowGrid(100), [Span(40, 45)])
    assert np.flatnonzero(labels).tolist() == list(range(32, 44))


def test_neither_a_window_nor_a_peak_counts_twice():
    assert count_hits([Span(0, 10), Span(10, 20)], [Span(5, 15)]) == 1
    assert count_hits([Span(0, 10)], [Span(1, 3), Span(5, 8)]) == 1
    # Taking the first peak for the first window would leave the second window with none.
    assert count_hits([Span(10, 20), Span(0, 10)], [Span(5, 15), Span(16, 19)]) == 2


@given(st.lists(spans, max_size=4), st.lists(spans, max_size=4))
def test_matching_is_the_best_of_all_assignments(windows, truth):
    def hit(window, peak):
        return peak is not None and bool(hits(*window, peak))

    assignments = permutations([*truth, *[None] * 4][:4], len(windows))
    assert count_hits(windows, truth) == max(sum(map(hit, windows, each)) for each in assignments)


def test_the_maxima_of_table_4():
    found = [1] * 22 + [0] * 23  # 22 true peaks in 45 episodes, all found
    assert precision(found, 3) == pytest.approx(0.16, abs=0.005)
    assert recall(found, found) == 1


def test_the_bootstrap_agrees_with_the_normal_interval():
    found = np.random.default_rng(1).binomial(3, 0.4, 200)
    (low, high), _ = bootstrap(found, [3] * 200, 3)
    half = 1.96 * found.std() / 3 / 200**0.5
    assert (low, high) == pytest.approx(found.mean() / 3 + np.array([-half, half]), abs=0.005)
