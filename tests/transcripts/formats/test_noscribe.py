import pytest

from peakfinder.errors import InputError


def page(*paragraphs):
    top = "<html><head><style>p {}</style></head><body><p>talk</p><p>Transcribed with noScribe</p>"
    return top + "".join(f"<p>{each}</p>" for each in paragraphs) + "</body></html>"


def anchor(start, speaker, text):
    return f'<a name="ts_{start}000_{start + 1}000_{speaker}" >{text}</a>'


def test_labels_stamps_pauses_and_overlap_marks_are_no_words(turns):
    first = anchor(1, "S00", "S00: <span>[00:00:01]</span> R&amp;D is")
    first += anchor(2, "//S01", " //S01: Really?") + anchor(3, "S00", "// fine.")
    text = page(first + anchor(4, "S00", " (12 секунд паузы)"), anchor(20, "S01", "S01: Good."))
    assert turns(text, "a.html") == [
        (1, "S00", "R&D is"),
        (2, "S01", "Really?"),
        (3, "S00", "fine."),
        (20, "S01", "Good."),
    ]


def test_speakers_renamed_in_the_text_keep_their_new_names(turns):
    text = page(
        anchor(1, "S00", "Ana: One.") + anchor(2, "S00", " Two."), anchor(3, "S01", "Ben: Hi.")
    )
    assert turns(text, "a.html") == [(1, "Ana", "One."), (2, "Ana", "Two."), (3, "Ben", "Hi.")]


def test_an_editor_may_rewrite_the_anchors_and_add_text(read):
    link = '<a href="ts_1000_2000_"><span>{}</span></a>'
    text = page(
        link.format("Go") + link.format("od") + " day.", "Typed.", anchor(5, "", "") + "Bye."
    )
    words = read(text, "a.html")
    assert (words.text.tolist(), words.speakers) == (["Good", "day.", "Typed.", "Bye."], [])
    assert words.start[[0, 3]].tolist() == [1, 5]


def test_other_html_is_refused(read):
    with pytest.raises(InputError, match="not noScribe's"):
        read(page("Hello."), "a.html")
