import pytest
from hypothesis import given
from hypothesis import strategies as st

from peakfinder.errors import InputError
from peakfinder.evaluation.corpora.label_times import mark_times
from peakfinder.io.notes import Notes
from peakfinder.io.tables.reading import parse_table


def read(lines, duration=100, header="start;end"):
    columns = {"start": [], "end": [], "annotator": []}
    rows = parse_table("\n".join([header, *lines]), "peaks.csv", columns, required=["start"])
    start, end = mark_times(rows, lambda row: duration, Notes(log=False))
    return list(zip(start.tolist(), end.tolist(), strict=True))


@pytest.mark.parametrize(
    ("lines", "duration"),
    [
        (["0.25;0.32", "0.55;1.03"], 100),
        (["0,25;0,32"], 100),
        (["0.25;0.25"], 100),
        (["12.30;12.45", "45.10;45.20"], 3600),
        (["25;32", "1.03;1.10"], 100),
        (["55;1.03"], 100),
        (["0:25;0:32", "0.55;1:03"], 100),
        (["0.4166667;0.5333333"], 100),  # decimal minutes
        (["0.0003;0.0004"], 100),  # fractions of a day, with too few digits left
        (["0.017361111;0.022222222"], 3600),  # 0:25 or 25:00
        (["00:25:00;00:32:00"], 3600),
    ],
)
def test_ambiguous_times_are_refused(lines, duration):
    with pytest.raises(InputError, match=r"line \d: the times .* are ambiguous"):
        read(lines, duration)


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        (["0.017361111;0.022222222"], [(25, 32)]),
        (["0,000289352;0,00037037"], [(25, 32)]),
        (["2.89E-04;3.70E-04"], [(25, 32)]),
        (["00:25:00;00:32:00", "0:55:00;1:03:00"], [(25, 32), (55, 63)]),
        (["0.25;10.25"], [(0.25, 10.25)]),
        (["44.5;44.5"], [(44.5, 44.5)]),
        (["1.25;1.5", "70.25;70.5", "80.1;80.9"], [(1.25, 1.5), (70.25, 70.5), (80.1, 80.9)]),
        (["00:00:00;00:01:00"], [(0, 60)]),
    ],
)
def test_times_with_one_possible_reading_get_it(lines, expected):
    assert read(lines) == expected


def test_a_spreadsheet_that_changed_early_and_late_times_differently_is_undone():
    assert read(["1:05:00;1:15:00", "25:30:00;25:40:00"], 1800) == [(65, 75), (1530, 1540)]


def test_a_unit_in_the_heading_settles_it():
    assert read(["0.25;0.5"], header="start_s;end_s") == [(0.25, 0.5)]
    assert read(["0.25;0.5"], header="start_min;end_min") == [(15, 30)]
    with pytest.raises(InputError, match="ambiguous"):
        read(["0.25;0.5"], header="start (mm:ss);end (mm:ss)")


def test_each_annotator_may_write_times_differently():
    lines = ["a;25;32", "a;55;63", "b;00:25:00;00:32:00"]
    assert read(lines, header="annotator;start;end") == [(25, 32), (55, 63), (25, 32)]


@given(
    st.lists(st.tuples(st.integers(0, 3500), st.integers(3, 30)), min_size=1, max_size=5),
    st.sampled_from(
        [
            lambda time: f"{time // 60}.{time % 60:02}",
            lambda time: f"{time / 86400:.9f}",
            lambda time: f"{time / 1440:.9f}",
            lambda time: f"{time // 60}:{time % 60:02}:00",
        ]
    ),
)
def test_retyped_times_are_read_right_or_refused(marks, spell):
    spans = [(start, start + length) for start, length in marks]
    try:
        assert read([f"{spell(start)};{spell(end)}" for start, end in spans], 3600) == spans
    except InputError as error:
        assert "ambiguous" in str(error)
