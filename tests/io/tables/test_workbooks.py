import io
import random

import openpyxl
import pytest
import xlwt

from peakfinder.errors import InputError
from peakfinder.io.notes import Notes
from peakfinder.io.tables.reading import parse_table, read_table

DAY = 86_400
COLUMNS = {"start": [], "text": []}


def workbook(**sheets):
    """An .xlsx file. A cell is a value, or a value and its number format."""
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row, cells in enumerate(rows, 1):
            for column, cell in enumerate(cells, 1):
                value, code = cell if isinstance(cell, tuple) else (cell, "General")
                sheet.cell(row, column, value).number_format = code
    book.save(file := io.BytesIO())
    return file.getvalue()


@pytest.fixture
def read(tmp_path):
    def save_and_read(content, **options):
        (tmp_path / "a.xlsx").write_bytes(content)
        return read_table(tmp_path / "a.xlsx", COLUMNS, required=list(COLUMNS), **options)

    return save_and_read


@pytest.mark.parametrize(
    ("cell", "seconds"),
    [
        (62.5, 62.5),
        ("1:02.5", 62.5),
        ((62.5 / DAY, "mm:ss.0"), 62.5),
        ((62 / DAY, "h:mm:ss AM/PM"), 62),
        ((60 / DAY, "h:mm:ss"), 60),
        ((60 / DAY, "mm:ss"), 60),
        ((3720 / DAY, "[$-x-systime]h:mm:ss"), 3720),
        ((62 * 60 / DAY, "h:mm"), 62),  # typed and shown as 1:02
        ((1530 * 60 / DAY, "[h]:mm:ss"), 1530),  # typed as 25:30
        ((0, "h:mm"), 0),
        (25 / DAY, 25),
    ],
)
def test_a_time_is_what_the_user_saw(read, cell, seconds):
    assert read(workbook(a=[["start", "text"], [cell, "a"]])).times("start").tolist() == [seconds]


def test_cells_keep_their_text_and_their_rows(read):
    texts = ['a, "b"\nc', 7, "é\t;", 0.1 + 0.2]
    rows = read(workbook(a=[[], [None, "text", "start"], *([None, each, 1] for each in texts)]))
    assert rows.text("text") == ['a, "b"\nc', "7", "é\t;", "0.3"]
    assert rows.lines[0] == 3


def test_the_sheet_with_the_columns_is_read(read):
    content = workbook(about=[["By Ana"]], empty=[], data=[["start", "text"], [1, "a"]])
    assert read(content, notes=(notes := Notes())).text("text") == ["a"]
    assert "read the sheet 'data' and left out 'about'." in next(iter(notes))


def test_the_old_format_is_read_unless_its_times_are_ambiguous(read):
    def xls(days):
        sheet = (book := xlwt.Workbook()).add_sheet("a")
        for column, (heading, value) in enumerate({"start": days, "text": "a"}.items()):
            sheet.write(0, column, heading)
            sheet.write(1, column, value, xlwt.easyxf(num_format_str="h:mm:ss"))
        book.save(file := io.BytesIO())
        return file.getvalue()

    assert read(xls(62 / DAY)).times("start").tolist() == [62]
    with pytest.raises(InputError, match=r"line 2: .* Save it as \.xlsx"):
        read(xls(3720 / DAY))


def test_empty_damaged_and_huge_workbooks_are_refused(read):
    with pytest.raises(InputError, match="is empty"):
        read(workbook(a=[]))
    with pytest.raises(InputError, match="damaged"):
        read(workbook(a=[["start"]])[:-30])
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD1048576"] = "stray"
    book.save(file := io.BytesIO())
    with pytest.raises(InputError, match="limit"):
        read(file.getvalue())


def times(starts, ends):
    text = "start;end\n" + "".join(f"{a};{b}\n" for a, b in zip(starts, ends, strict=True))
    rows = parse_table(text, "a.csv", {}, required=["start", "end"])
    return rows.times("start").tolist(), rows.times("end").tolist()


@pytest.mark.parametrize("spelling", ["{!r}", "{:.9f}", "{:.6f}", "{:.8E}"])
def test_fractions_of_a_day_are_seconds(spelling):
    generator = random.Random(0)
    for _ in range(50):
        starts = generator.sample(range(7200), generator.randint(1, 5))
        ends = [start + 10 for start in starts]
        cells = ([spelling.format(each / DAY) for each in side] for side in (starts, ends))
        assert times(*cells) == (starts, ends)


@pytest.mark.parametrize(
    ("start", "end"), [(0.25, 0.5), (0.03125, 1.5), (0.06469123242311078, 0.41), (0.1 + 0.2, 0.9)]
)
def test_short_times_stay_seconds(start, end):
    assert times([start], [end]) == ([start], [end])


def test_minutes_that_excel_saved_as_hours():
    assert times(["23:50", "25:30:00"], ["24:00:00", "1:02:03"]) == ([1430, 1530], [1440, 3723])
    assert times(["0:00:00", "23:00:00"], ["23:00:00", "24:00:00"])[1] == [82_800, DAY]
