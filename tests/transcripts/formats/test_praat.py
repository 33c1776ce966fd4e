import pytest

from peakfinder.errors import InputError
from peakfinder.transcripts import read_transcript
from tests.praat import call, parselmouth
from tests.transcripts.writers import WRITERS, conversation

LABELS = ['"so"', "café", "日本😀語", "item[2]:", "x=3!"]


@pytest.mark.parametrize("form", ["text", "short text", "chronological text", "binary"])
def test_reads_every_form_that_praat_saves(tmp_path, form):
    grid = call("Create TextGrid", 0, 5, "bell words", "bell")
    call(grid, "Insert point", 1, 0.5, "ding")
    for number, label in enumerate(LABELS, 1):
        if number < 5:
            call(grid, "Insert boundary", 2, number)
        call(grid, "Set interval text", 2, number, label.replace("[2]", ""))
    call(grid, f"Save as {form} file", str(tmp_path / "a.TextGrid"))
    words = read_transcript(tmp_path / "a.TextGrid")
    assert words.text.tolist() == [label.replace("[2]", "") for label in LABELS]
    assert (words.start.tolist(), words.end.tolist()) == ([0, 1, 2, 3, 4], [1, 2, 3, 4, 5])


def test_word_times_agree_with_praat(shared):
    path = shared / "formats" / "textgrid" / "textgrid_long_format.TextGrid"
    grid = parselmouth().read(str(path))
    asks = ("Get start time of interval", "Get end time of interval", "Get label of interval")
    rows = [[call(grid, ask, 2, number) for ask in asks] for number in range(1, 46)]
    start, end, text = zip(
        *(row for row in rows if row[2].isupper() and row[2][0] != "{"), strict=True
    )
    words = read_transcript(path)
    assert tuple(words.text) == text
    assert (words.start, words.end) == (pytest.approx(start), pytest.approx(end))


@pytest.mark.parametrize("name", ["zero_len", "size_too_small"])
def test_keeps_the_words_that_praat_loses(shared, name):
    path = shared / "formats" / "textgrid_edge" / f"{name}.TextGrid"
    assert read_transcript(path).text.tolist() == ["a", "b", "c"]


def test_damage_names_its_line(read):
    text = WRITERS["mfa.TextGrid"](conversation(list("abcdefghijkl")))
    with pytest.raises(InputError, match="line 19: expected an interval"):
        read(text.replace("xmin = 2.4", "xmin = soon", 1))
    with pytest.raises(InputError, match="expected 4 tiers, but found 1"):
        read(text[:700])
