import csv
import io
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from peakfinder.errors import InputError
from peakfinder.io.tables.reading import parse_table
from peakfinder.io.tables.writing import csv_text

ALIASES = {"start": ["start time"], "text": ["word"]}


def table(text, required=("start", "text"), **options):
    return parse_table(text, "t.csv", ALIASES, required=required, **options)


@pytest.mark.parametrize(
    "text",
    [
        "start,text\n0.5,a\n1234.25,b\n",
        "Word;Start Time\na;0,5\nb;1.234,25\n;\n",
        "sep=|\nstart|text\n0.5|a\n\n1234.25|b",
        'My report,\n,\n# by me\nSTART , TEXT ,\n0.5, a,\n"1,234.25", "b",\n',
        "startTime (ms)\ttext\n500\ta\n1234250\tb\n",
        "start,text\nms,\n500,a\n1234250,b\n",
        "start [mm:ss.ms],text\n0:00.5,a\n20:34.25,b\n",
        "start text\n5e-1 a\n1234.25 b\n",
        "start;text\n0,5 s;a\n1\u00a0234,25;b\n",
        "```csv\nstart,text\n0.5,a\nstart,text\n1234.25,b\n```\n",
        "text,start\na,0.5\nb,1234.25\nTotal,1234.75\n",
        "A title\n0,5;a\n1234,25;b\n",
        "0.5 a\n1234.25 b\n",
    ],
)
def test_one_table_saved_many_ways(text):
    rows = table(text, headerless=[("start", "text")])
    assert (rows.times("start").tolist(), rows.text("text")) == ([0.5, 1234.25], ["a", "b"])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("start\ttext\n1,234\ta\n", "line 2: '1,234' may mean 1.234 or 1234"),
        ('start,text\n1,"a\nb"\nsoon,c\n', "line 4: expected a time .* 'soon'"),
        ("start,text\ninf,a\n", "line 2: expected a time"),
        ("start,text\n,a\n", "line 2: .* an empty cell"),
        ("start,text\n0,5,a\n", "line 2: the row has 3 cells"),
        ('start,text\n1,"a\n2,b\n', "line 2: a cell opens with a quote"),
        ("start,text,Start\n1,a,2\n", "several columns"),
        ("start,text\n", "no rows"),
        ("when,what\n1,a\n", "columns start, text"),
    ],
)
def test_mistakes_name_their_place(text, message):
    with pytest.raises(InputError, match=message):
        table(text).times("start")


def test_other_numbers_settle_what_a_comma_means():
    assert table("start\ttext\n1,234\ta\n0,5\tb\n").numbers("start")[0] == 1.234
    assert table("start\ttext\n1,234\ta\n0.5\tb\n").numbers("start")[0] == 1234
    assert table("start;text\n1.234;a\n0,5;b\n").numbers("start")[0] == 1234
    assert table("start;text\n1.234;a\n").numbers("start")[0] == 1.234


def test_unknown_columns_are_kept_and_missing_values_are_nan():
    rows = table("start,text,Valence Std\n1,a,\u22120.5\n2,b,n/a\n3,c\n")
    values = rows.numbers("valence_std", allow_empty=True)
    np.testing.assert_array_equal(values, [-0.5, np.nan, np.nan])


def test_quotes_in_unquoted_tsv_are_speech():
    rows = table('start\ttext\n1\t"Go\n2\thome"\n3\t"No," I said\n')
    assert rows.text("text") == ['"Go', 'home"', '"No," I said']


def test_one_column_keeps_its_commas():
    assert table('text\nwell, yes\n"a\nb"\n', ["text"]).text("text") == ["well, yes", "a\nb"]


def test_our_own_csv_reads_back():
    words = ["=1+1", "-ish", "'tis", "@home"]
    text = "".join(csv_text({"start": np.arange(4.0), "word": np.array(words, object)}))
    assert table(text).text("text") == words


@given(st.lists(st.text('ab ,;\t"\n|é').map("x{}y".format), min_size=1), st.sampled_from(",;\t|"))
def test_reads_what_the_csv_module_writes(cells, separator):
    file = io.StringIO()
    csv.writer(file, delimiter=separator, lineterminator="\n").writerows(
        [("start", "text"), *enumerate(cells)]
    )
    assert table(file.getvalue()).text("text") == cells


@given(st.lists(st.sampled_from(["start", "text", "sep=", *',;\t"\n\n 10.:-e'])).map("".join))
def test_any_text_gives_rows_or_our_error(text):
    with suppress(InputError):
        assert np.isfinite(table(text, headerless=[("start", "text")]).times("start")).all()


def test_a_very_long_cell():
    assert len(table(f'start,text\n1,"{"a" * 200_000}"').text("text")[0]) == 200_000
