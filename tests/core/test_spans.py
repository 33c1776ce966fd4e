"""Window statistics against numpy on each window alone, and the grid's arithmetic."""

import warnings

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from peakfinder.core import WindowGrid
from peakfinder.core.spans import SpanStatistics
from peakfinder.errors import InputError


@given(st.integers(0, 2**32), st.integers(0, 200))
def test_statistics_are_those_of_each_span(seed, size):
    random = np.random.default_rng(seed)
    values = np.where(random.random(size) < 0.4, np.nan, random.normal(100, 30, size))
    first, stop = np.sort(random.integers(0, size + 1, (2, 20)), axis=0)
    windows = SpanStatistics.of_rows(first, stop)
    parts = [np.append(values[a:b], np.nan) for a, b in zip(first, stop, strict=True)]
    with warnings.catch_warnings(action="ignore"):
        for name in ("sum", "mean", "min", "max"):
            expected = [getattr(np, f"nan{name}")(part) for part in parts]
            np.testing.assert_allclose(getattr(windows, name)(values), expected)
        expected = [np.nanstd(part, ddof=1) for part in parts]
        np.testing.assert_allclose(windows.std(values), expected, atol=1e-5)


def test_a_quiet_window_keeps_its_precision_after_loud_ones():
    values = np.concatenate([np.full(10_000, 1e12), np.full(10, 1e-6)])
    sums = SpanStatistics.of_rows(np.array([0, 10_000]), np.array([10_000, 10_010])).sum(values)
    assert sums[1] == pytest.approx(1e-5)


@pytest.mark.parametrize(
    ("duration", "window", "hop", "rows", "last_end"),
    [(12, 10, 1, 3, 12), (12.99, 10, 1, 3, 12), (4.5, 10, 1, 1, 4.5), (1.3, 1, 0.1, 4, 1.3)],
)
def test_windows_end_inside_the_recording(duration, window, hop, rows, last_end):
    grid = WindowGrid(duration, window, hop)
    assert (len(grid), grid.start[0], grid.end[-1]) == (rows, 0, last_end)


@pytest.mark.parametrize("hop", [0, -1, float("nan"), float("inf"), 1e-9])
def test_a_senseless_hop_is_refused(hop):
    with pytest.raises(InputError, match="--hop"):
        WindowGrid(60, 10, hop)
