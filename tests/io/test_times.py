import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from peakfinder.io.times import frames_as_fractions, parse_time, parse_times, past_midnight


@pytest.mark.parametrize(
    "spelling",
    [
        *("62.5", "62,5", "1:02.5", "01:02,50", "0:1:2.5", "00:01:02,500", "00:01:02:500"),
        *("62.5s", "62500 ms", "1m2.5s", "1 min 2,5 sec", "PT1M2.5S", "12:01:02.5 AM", "６２.５"),
    ],
)
def test_spellings_of_one_time(spelling):
    assert parse_time(spelling) == 62.5


@pytest.mark.parametrize(
    "text", ["", "about 3", "1:75", "1:02 PM", "00:01:02:12", "1 2", "3 km", "nan", "1.2.3"]
)
def test_what_is_no_time(text):
    assert parse_time(text) is None


@given(st.lists(st.times()))
def test_many_times_at_once(times):
    seconds = [
        (t.hour * 3600 + t.minute * 60 + t.second) * 1000 + t.microsecond // 1000 for t in times
    ]
    assert parse_times([t.isoformat("milliseconds") for t in times]) == [s / 1000 for s in seconds]


def test_frames_count_at_the_lowest_rate_that_fits():
    assert frames_as_fractions("00:00:01:05 00:00:02:24") == "00:00:01.200 00:00:02.960"
    assert frames_as_fractions("00;00;01;15 00;00;02;27 ") == "00:00:01.500 00:00:02.900 "


@pytest.mark.parametrize(
    ("spelling", "hours"), [("1:30:00 PM", 13.5), ("12:30:00 p.m.", 12.5), ("9:30:00am", 9.5)]
)
def test_a_twelve_hour_clock(spelling, hours):
    assert parse_time(spelling) == hours * 3600


@pytest.mark.parametrize(
    ("hours", "rising"),
    [
        ([23.5, np.nan, 0.25, 23.75, 1], [23.5, np.nan, 24.25, 23.75, 25]),
        ([12.5, 1.25], [12.5, 13.25]),
        ([9, 8.5, 11], [9, 8.5, 11]),
        ([], []),
    ],
)
def test_times_of_day_rise_past_midnight(hours, rising):
    np.testing.assert_array_equal(past_midnight(np.multiply(hours, 3600)) / 3600, rising)
