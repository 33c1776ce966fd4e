import pytest

from peakfinder.errors import InputError
from peakfinder.io import zipped
from tests.transcripts.writers import docx, paragraph


def table(*rows):
    cells = ("".join(f"<w:tc>{paragraph(*c.split('|'))}</w:tc>" for c in row) for row in rows)
    return "<w:tbl>" + "".join(f"<w:tr>{row}</w:tr>" for row in cells) + "</w:tbl>"


ROWS = [("00:01", "Ana", "Good|morning."), ("00:04", "Ben:", "Hi.")]


@pytest.mark.parametrize(
    "body",
    [
        paragraph("Interview") + table(("Time", "Speaker", "Transcript"), *ROWS),
        table(*ROWS),
        table(*((name, time, text) for time, name, text in ROWS)),
        paragraph("0:0:1.0 --> 0:0:2.500", "Ana", "Good morning.")
        + paragraph("0:0:4.0 --> 0:0:5.0", "Ben", "Hi."),
        table(("Time", "Speaker", "Text"), *((f"[{time}]", *rest) for time, *rest in ROWS))
        + paragraph("END OF RECORDING"),
        table(("Ana|00:01", "Good morning."), ("Ben|00:04", "Hi.")),
        table(
            ("Timespan", "Content", "Speaker"),
            ("0:01.0 - 0:02.5", "Good morning.", "Ana"),
            ("0:04.0 - 0:05.0", "Hi.", "Ben"),
        ),
    ],
    ids=["header", "no header", "name first", "older teams", "signed", "one cell", "spans"],
)
def test_timed_documents(turns, body):
    assert turns(docx(body), "a.docx") == [(1, "Ana", "Good morning."), (4, "Ben", "Hi.")]


@pytest.mark.parametrize("header", [[], [("Speaker", "Text")]])
def test_an_untimed_table(turns, header):
    body = table(*header, *(row[1:] for row in ROWS))
    assert turns(docx(body), "a.docx") == [(None, "Ana", "Good morning."), (None, "Ben", "Hi.")]


def test_tracked_changes_are_taken_as_accepted(turns):
    body = (
        "<w:p><w:pPr><w:tabs><w:tab/></w:tabs></w:pPr><w:r><w:t>I:</w:t><w:tab/><w:t>Go</w:t></w:r>"
        "<w:del><w:r><w:delText>ne</w:delText></w:r></w:del><w:ins><w:r><w:t>od</w:t></w:r></w:ins>"
        "<w:moveFrom><w:r><w:t>x</w:t></w:r></w:moveFrom><w:r><w:noBreakHyphen/><w:t>bye</w:t></w:r></w:p>"
    )
    assert turns(docx(body), "a.docx") == [(None, "I", "Good-bye")]


def test_deep_nesting_is_no_trouble(read):
    assert len(read(docx("<a>" * 20_000 + paragraph("hi") + "</a>" * 20_000))) == 1


def test_bombs_and_broken_archives_are_refused(read, monkeypatch):
    whole = docx(paragraph("word " * 1000))
    with pytest.raises(InputError, match="damaged"):
        read(whole[:100])
    with pytest.raises(InputError, match="no Word document"):
        read(whole.replace(b"word/", b"xl/ab"))
    with pytest.raises(InputError, match="more tags than the limit"):
        read(docx("<a/>" * 5_000_000))
    monkeypatch.setattr(zipped, "MAX_TEXT_BYTES", 1000)
    with pytest.raises(InputError, match="unpacks to more than the limit"):
        read(whole)


def test_older_teams_has_odd_names_and_times(turns):
    body = paragraph("0:0:-1.-90 --> 0:0:2.500", "Ruiz, Ana", "Hi.")
    body += paragraph("0:0:4.0 --> 0:0:5.0", "ben.li", "Hello.")
    assert turns(docx(body), "a.docx") == [(0, "Ruiz, Ana", "Hi."), (4, "ben.li", "Hello.")]


def test_a_row_without_time_or_name_goes_on_with_the_turn(read):
    body = table(("Time", "Speaker", "Text"), ROWS[0], ("", "", "More."), ROWS[1])
    assert read(docx(body), "a.docx").speaker.tolist() == ["Ana", "Ana", "Ana", "Ben"]
