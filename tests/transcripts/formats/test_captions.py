import numpy as np
import pytest

from peakfinder.errors import InputError
from tests.transcripts.writers import cue


def vtt(*texts):
    return "WEBVTT\n\n" + "".join(cue(2 * i, 2 * i + 2, text) for i, text in enumerate(texts))


@pytest.mark.parametrize(
    "text",
    [
        "1\n00:00:01,000 --> 00:00:02,000\nGo on\n\n2\n00:00:03,080 --> 00:00:04,000\n42\n",
        "1\n00:00:01,000 --> 00:00:02,000\nGo on\n2\n00:00:03,080 --> 00:00:04,000\n42",
        "00:01.0-->00:02\nGo\n\non\n\n00:03,08 -> 00:04 X1:4\n42\n\n\n",
        "1 \n0:00:01:000 --> 0:00:02:000 \nGo on \n \n2 \n0:00:03:080 --> 0:00:04:000 \n42 \n",
        "1\n\n00:00:01,000 --> 00:00:02,000\n\nGo on\n\n\n\n"
        "2\n\n00:00:03,080 --> 00:00:04,000\n\n42\n",
        "WEBVTT\n\nintro\n00:01.000 --> 00:02.000\n<c.red>Go</c>&#32;{\\an8}on\n\nNOTE a\nb\n\n"
        "the end\n00:03.080 --> 00:04.000 line:0\n<ruby>42<rt>x</rt></ruby>\n\nNOTE last",
        "0:0:1.0 --> 0:0:2.900\nGo on\n0:0:3.80 --> 0:0:4.0\n42\n",
        "0:00:01.000,0:00:02.000\nGo on\n\n0:00:03.080,0:00:04.000\n42\n",
    ],
)
def test_the_same_two_cues_as_people_save_them(turns, text):
    assert turns(text, "a.srt") == [(1, "", "Go on"), (3.08, "", "42")]


@pytest.mark.parametrize(
    ("timing", "message"),
    [
        ("00:00:0x,000 --> 00:00:04,000", "expected two times"),
        ("00:00:03,000 -->", "expected two times"),
        ("soon --> later", "expected two times"),
        ("no times at all", "expected two times"),
        ("00:00:03,000 00:00:04,000", "expected two times"),
        ("00:00:93,000 --> 00:00:94,000", "expected two times"),
        ("99:00:00,000 --> 99:00:04,000", "'b' is timed at 99 hours, past the limit"),
    ],
)
def test_a_bad_time_names_its_line(read, timing, message):
    with pytest.raises(InputError, match=f"a.srt, line 6: {message}"):
        read(f"1\n00:00:01,000 --> 00:00:02,000\na\n\n2\n{timing}\nb\n", "a.srt")


def test_what_is_really_said_twice_stays(turns):
    assert len(turns(vtt("No.", "No.", "No.\nNever.", "Why?", "So.", "Yes.", "Go."))) == 7
    assert len(turns(vtt("la la\nla la", "la la\nla la"))) == 2


def test_rolling_lines_count_once_even_when_said_again(turns):
    said = turns(vtt("go on", "go on\nno", "no\nno", "no\nstop it", "no\nstop it\nnow"))
    assert [text for _, _, text in said] == ["go on", "no", "no", "stop it", "now"]


def test_lines_that_linger_under_the_next_keep_their_order(read):
    cues = [cue(2 * i, 2 * i + 4, f"a{i} b{i} c{i}") for i in range(6)]
    assert read("".join(cues), "a.srt").text.tolist() == [
        w + str(i) for i in range(6) for w in "abc"
    ]


def test_times_inside_a_cue_time_whole_words(read):
    words = read(cue(0, 30, "Ne<00:00.200>ver <00:01.000>more<00:20.000> now"), "a.vtt")
    assert words.text.tolist() == ["Never", "more", "now"]
    assert words.start.tolist() == [0, 1, 20]
    assert (words.end - words.start < 2).all()


def test_highlights_give_each_word_its_time(read):
    shown = [
        (1, 2, "<u>It</u> is 4"),
        (2, 3, "It is 4"),
        (3, 4, "It <u>is</u> 4"),
        (4, 5, "It is 4"),
    ]
    words = read("".join(cue(a, b, f"[SPEAKER_00]: {text}") for a, b, text in shown), "a.srt")
    np.testing.assert_array_equal([words.start, words.end], [[1, 3, 4], [2, 4, 5]])
    assert words.speakers == ["SPEAKER_00"]


def test_two_voices_share_a_cue(turns):
    text = vtt("<v Tom &amp; Jo>a b c</v> <v.loud Li>d")
    assert turns(text) == [(0, "Tom & Jo", "a b c"), (1.5, "Li", "d")]


def test_escaped_markup_is_text_and_the_language_is_kept(read):
    words = read(vtt("&gt;&gt; ANA: R&not caf&eacute;").replace("\n", "\nLanguage: nl\n", 1))
    assert (words.text.tolist(), words.speakers, words.language) == (
        ["R&not", "café"],
        ["ANA"],
        "nl",
    )


def test_an_editors_hour_is_taken_off(read):
    text = cue(3602, 3604, "a b", ",") + cue(3650, 3652, "c", ",")
    assert read(text).start[0] == read(text, duration=60).start[0] == 2
    assert read(text, duration=7200).start[0] == read(text, offset=0).start[0] == 3602
    assert read(text, offset=-3601.5).start[0] == 0.5


def test_a_first_cue_without_times_is_not_passed_over(read):
    with pytest.raises(InputError, match="line 3: expected two times"):
        read("WEBVTT\n\nsoon --> later\nlost\n\n" + cue(1, 2, "kept"))


def test_a_streams_segments_repeat_no_word(read):
    segment = "WEBVTT\nX-TIMESTAMP-MAP=MPEGTS:0,LOCAL:00:00:00.000\n\n" + cue(1, 3, "Go on")
    assert read(segment * 2, "a.vtt").text.tolist() == ["Go", "on"]


def test_a_voice_may_have_angle_brackets(turns):
    assert turns(vtt("<v Ana <Acme>>Hi</v>"), "a.vtt") == [(0, "Ana <Acme>", "Hi")]


@pytest.mark.parametrize(
    "text",
    [
        "WEBVTT\n\n1.000 --> 2.000\nGo on\n\n59.5 --> 1:02.000\n1 -> 2\n",
        "1\n1,0 --> 2,0\nGo on\n\n2\n59,5 --> 62\n1 -> 2\n",
        "WEBVTT\n\n1000 --> 2000\nGo on\n\n59500 --> 62000\n1 -> 2\n",
        "WEBVTT\n\n00:01.000\t-->\t00:02.000\tline:0\nGo on\n\n00:59.500\t-->\t01:02.000\n1 -> 2\n",
        "WEBVTT\n\nNOTE 0:01 --> 0:02\n00:00:01.000 - 00:00:02.000 again\n\n00:01.000 --> 00:02.000"
        "\nGo on\n\nNOTE\n00:00:05.000 00:00:06.000\n\n00:59.500 --> 01:02.000\n1 -> 2\n",
    ],
)
def test_bare_seconds_tabs_and_comments_with_times(turns, text):
    assert turns(text, "a.vtt") == [(1, "", "Go on"), (59.5, "", "1 2")]


def test_noscribe_repeats_the_voice_and_the_time_as_text(turns):
    text = vtt("<v S00>S00: [00:00:00] Why?", "<v //S01>//S01: Well", "<v S00>// Tell me.")
    assert turns(text) == [(0, "S00", "Why?"), (2, "S01", "Well"), (4, "S00", "Tell me.")]
