import pytest

from peakfinder.errors import InputError


def test_ctm_channels_alternatives_and_speakers(turns):
    lines = [";; a comment", "a A 1 1 the(2) 0.9", "a B * * <ALT_BEGIN>", "a B 2 1 um"]
    lines += ["a B * * <ALT>", "a B 2 1 uh", "a B * * <ALT_END>", "a B 9 1 so NA lex Ana"]
    assert turns("\n".join(lines), "a.ctm") == [(1, "A", "the"), (2, "B", "um"), (9, "Ana", "so")]


def test_numbers_may_be_words_and_speakers(turns):
    assert turns("a 1 0.5 1 42 0.9\na 1 1.5 1 7 0.8", "a.ctm") == [(0.5, "", "42 7")]
    assert turns("a 1 2 0.5 1 go on\na 1 3 1.5 2 no", "a.stm") == [
        (0.5, "2", "go on"),
        (1.5, "3", "no"),
    ]


def test_stm_marks_for_scoring_are_no_words(turns):
    text = (
        "a 1 inter_segment_gap 0 1 <o,,unknown> ignore_time_segment_in_scoring\n"
        "a 1 Ana 1 4 <o,f0,female> (uh) { it's / it is } (%HESITATION) <sil> fine {NOISE}"
    )
    assert turns(text, "a.stm") == [(1, "Ana", "uh it's fine")]


def test_a_bad_line_is_named(read):
    with pytest.raises(InputError, match="line 2: expected recording, channel, start, duration"):
        read("a 1 0 1 x\na 1 soon 1 y\na 1 2 1 z", "a.ctm")


def test_a_segments_id_is_no_word(turns):
    assert turns("talk 1 Ana .5 2 <o> go (on) (talk-0.5-2-F0)", "a.stm") == [(0.5, "Ana", "go on")]
