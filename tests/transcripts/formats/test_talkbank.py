import pytest

from peakfinder.transcripts import Untimed


def chat(*lines):
    return "\n".join(["@UTF8", "@Begin", "@Languages:\tnld, eng", *lines, "@End"]).replace(
        "|", "\x15"
    )


def test_codes_are_no_words(turns):
    said = "&-um <I wa(nt)> [//] &=laughs (..) 0the no::w xxx gonna [: going to] b@l"
    text = chat(
        f"*CHI:\t{said}", "\t&+fr +... |0_7000|", "%com:\tsits down", "*MOT:\t0 . |7000_8000|"
    )
    assert turns(text) == [(0, "CHI", "um I want now gonna b fr")]


def test_word_times_are_used_where_they_fit_the_utterance(read):
    timed = ["*A:\ta b c . |0_3000|", "%wor:\ta b |1500_1800| c ."]
    words = read(chat(*timed, "*B:\td e . |4000_6000|", "%wor:\tf |4100_4200| ."))
    assert words.start.tolist() == [0, 1.5, 1.8, 4, 5]
    assert (words.end[2], words.language) == (3, "nld")


def test_without_bullets_the_text_is_untimed(read):
    words = read(chat("*A:\thello .", "*B:\thi ."))
    assert isinstance(words, Untimed)
    assert words.speaker.tolist() == ["A", "B"]


def test_stutters_breaths_and_overlap_numbers_are_no_words(turns):
    assert turns(chat("*A:\t↫b-b↫boy ⌈2 go$v ⌉2 ∙hh xx . |0_2000|")) == [(0, "A", "boy go")]


@pytest.mark.parametrize("tier", ["%wor", "%xwor"])
def test_word_times_may_leave_out_fragments_and_retracings(read, tier):
    said = "*A:\t<we &+w> [/] we go . |0_5000|"
    words = read(chat(said, f"{tier}:\twe |3000_3500| go |4000_5000| ."))
    assert (words.text.tolist(), words.start[2:].tolist()) == (["we", "w", "we", "go"], [3, 4])


def test_older_files_link_the_sound_on_a_tier(turns):
    assert turns(chat("*A:\thi .", '%snd:\t"talk" 3000 4000')) == [(3, "A", "hi")]


@pytest.mark.parametrize("tiers", [[], ["%wor:\tso |0_900| then |2000_3000| ."]])
def test_interjections_and_sounds_are_kept(read, tiers):
    words = read(chat("*A:\tso &*B:mhm then &=laughs . |0_3000|", *tiers))
    assert (words.text.tolist(), words.speaker.tolist()) == (["so", "mhm", "then"], [*"ABA"])
    assert len(words.sounds) == 1
