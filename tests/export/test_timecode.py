from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st
from opentimelineio import opentime

from peakfinder.errors import InputError
from peakfinder.export.timecode import Timecode, nearest_rate, parse_rate

NTSC = Fraction(30_000, 1001)
COUNTS = [
    (Fraction(25), False),
    (NTSC * 4 / 5, False),
    (NTSC, False),
    (NTSC, True),
    (2 * NTSC, True),
]


@given(st.sampled_from(COUNTS), st.integers(0, 1400), st.integers(-3, 3))
def test_labels_agree_with_opentimelineio(count, minute, frames):
    rate, drop = count
    frame = max(round(minute * 60 * rate) + frames, 0)
    label = opentime.to_timecode(opentime.RationalTime(frame, float(rate)), float(rate), drop)
    assert Timecode(rate, 0, drop).label(frame) == label
    assert Timecode.parse(label, rate) == Timecode(rate, frame, drop)


@pytest.mark.parametrize("label", ["00:01:00;01", "00:00:00:30", "24:00:00:00", "1 hour", ""])
def test_labels_of_no_frame(label):
    assert Timecode.parse(label, NTSC) is None


def test_the_clock_wraps_at_midnight():
    assert Timecode.parse("23:59:59:24", Fraction(25)).label(2) == "00:00:00:01"


@pytest.mark.parametrize(
    ("text", "rate"),
    [(25, 25), ("29.97", NTSC), ("29,97", NTSC), ("30000/1001", NTSC), (23.98, NTSC * 4 / 5)],
)
def test_rates_as_people_type_them(text, rate):
    assert parse_rate(text) == rate


@pytest.mark.parametrize("text", [0, -25, "nan", "inf", "25/0", "fast", 27.3, 1e9])
def test_bad_rates(text):
    with pytest.raises(InputError, match="--fps"):
        parse_rate(text)


def test_a_variable_rate_goes_on_the_nearest_timeline():
    assert [nearest_rate(fps) for fps in (29.83, 30.2, 12.0, 57.1)] == [NTSC, 30, 12, 2 * NTSC]
