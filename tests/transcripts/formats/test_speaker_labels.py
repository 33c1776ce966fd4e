import pytest

from peakfinder.transcripts.cues import Cue
from peakfinder.transcripts.formats.speaker_labels import name_speakers


def named(*texts):
    return [(cue.speaker, cue.text.strip()) for cue in name_speakers([Cue(text=t) for t in texts])]


@pytest.mark.parametrize(
    "name",
    [
        *("Ana", "Dr. J. van der Berg", "Chen, Li (she/her)", "O'Neil", "P01", "Speaker 2", "Q"),
        *("priya", "sam's iPad", "+14155550123", "Élodie", "王小明", "So Yeon Kim", "Jo [Acme]"),
        *("Jo - Head of Sales", "2F Meeting Room"),
    ],
)
def test_names_that_meeting_tools_show(name):
    assert named("Tom: Hi.", f"{name}: so: hello") == [("Tom", "Hi."), (name, "so: hello")]


@pytest.mark.parametrize(
    "speech",
    [
        *(
            "Here's the thing: we're late.",
            "Note: It is late.",
            "She said: Go.",
            "At 7:35 we left.",
        ),
        *("Step 1: Mix it.", "Two things: time and money.", "See https://example.org now."),
        *(
            "Well, Tom: It is late.",
            "Problem: The budget.",
            "My point: none.",
            "Good news: we won.",
            "the budget: gone",
        ),
    ],
)
def test_speech_with_a_colon_is_no_name(speech):
    assert named(speech) == [("", speech)]
    assert named("It was fine.", speech, "Good.")[1] == ("", speech)
    assert named("Tom: Hi.", "Ana: Yes.", speech, "Tom: No.")[2] == ("Ana", speech)


def test_a_sentence_that_wraps_before_a_capital_is_no_name():
    assert named("It was printed in\nVenice: the best of all.")[0][0] == ""


def test_a_name_holds_until_the_speaker_changes():
    said = named("ANA: One.", "Two.", ">> Three.", "[Ben]: Four.", "- Five.\n- ANA: Six.")
    assert [name for name, _ in said] == ["ANA", "ANA", "", "Ben", "", "ANA"]


@pytest.mark.parametrize(
    "label", ["[[Ana]]", "[Ana]: ", "**Ana:** ", "**Ana**: ", "Ana\t", "Ana："]
)
def test_ways_to_write_a_label(label):
    assert named(label + "One.", label + "Two.") == [("Ana", "One."), ("Ana", "Two.")]


@pytest.mark.parametrize("label", ["[{}] ", "({})\n", "{} - ", ">>{}:", "12. {}: ", "3\t{}\t"])
def test_a_loose_label_counts_where_most_cues_have_one(label):
    names = ["Ana", "Ben", "Ana", "Ben"]
    texts = [label.format(name) + "Go on." for name in names]
    assert named(*texts) == [(name, "Go on.") for name in names]
    assert {name for name, _ in named(*texts, *["Go on."] * 9)[4:]} == {""}
    if not label.startswith("["):
        assert {name for name, _ in named(*texts, *["Go on."] * 9)} == {""}


def test_sounds_and_firms_are_no_loose_labels():
    assert {name for name, _ in named(*["[Music] Go.", "[Applause] Go."] * 3)} == {""}
    assert named(*["Ana - Acme: Go.", "Ben - Acme: No."] * 2)[0] == ("Ana - Acme", "Go.")


def test_titles_in_a_long_talk_are_no_speakers():
    talk = ["It is fine."] * 30
    said = named(*talk, "Star Wars: A New Hope.", *talk, "Alien: Covenant.", "I TOLD HIM: GO.")
    assert {name for name, _ in said} == {""}


def test_a_known_name_takes_over_inside_a_line():
    said = named("Ana: One.", "Ben: Two", "and three. Ana: Four.")
    assert said[2:] == [("Ben", "and three."), ("Ana", "Four.")]


def relabelled(*pairs):
    cues = name_speakers([Cue(text=text, speaker=speaker) for speaker, text in pairs])
    return [(cue.speaker, cue.text.strip()) for cue in cues]


@pytest.mark.parametrize("label", ["Ana: ", "ANA: ", "[Ana]: ", "- Ana: "])
def test_a_label_that_repeats_the_speaker_is_no_word(label):
    assert relabelled(("Ana", label + "Go.")) == [("Ana", "Go.")]


def test_a_cue_with_a_speaker_keeps_its_other_colons():
    pairs = [("Ana", "Paris: a city."), ("Ben", "Note: no."), ("Ana", "Fine.")]
    assert relabelled(*pairs) == pairs


def test_another_speaker_may_have_a_line_in_a_cue():
    said = relabelled(("Ana", "So\nBen: Mhm."), ("Ana", "we left."), ("Ben", "Why?"))
    assert said == [("Ana", "So"), ("Ben", "Mhm."), ("Ana", "we left."), ("Ben", "Why?")]


def test_an_interjection_between_slashes():
    said = named("S00: So //S01: Mhm.// we left.", "S01: See https://a.org //S00: Yes.//")
    assert said == [
        *(("S00", "So"), ("S01", "Mhm."), ("S00", "we left.")),
        *(("S01", "See https://a.org"), ("S00", "Yes.")),
    ]


def test_an_occasional_name_in_brackets_holds_for_its_own_text():
    talk = ["It is fine."] * 9
    said = named("- [Ana] Hi\nthere.\n- Hello.", "[Ben] One.", *talk, "[Ben] Two.", *talk)
    assert said[:4] == [("Ana", "Hi\nthere."), ("", "Hello."), ("Ben", "One."), ("", talk[0])]
    others = ["- [Laughs] No.", "- [DOOR SLAMS] Who?", "- [Yeah] I know.", "[Paris] It was late."]
    assert {name for name, _ in named(*others, *talk)} == {""}


def spoken_by(words):
    return [(name, " ".join(words.text[words.speaker == name])) for name in ("Ana", "Ben")]


@pytest.mark.parametrize(
    "marks", ["— {} —", "—{}—", "– {} –", "- {} -", "--{}--", "-- {} --", "/{}/", "{{{}}}"]
)
@pytest.mark.parametrize(
    "layout",
    [
        "Ana: {}\nBen: Good.",
        "[00:01] Ana: {}\n[00:09] Ben: Good.",
        "Ana  0:01\n{}\n\nBen  0:09\nGood.",
        "WEBVTT\n\n00:01.000 --> 00:05.000\n<v Ana>{}\n\n00:09.000 --> 00:10.000\n<v Ben>Good.",
    ],
)
def test_a_turn_goes_back_to_its_speaker_after_an_interjection(read, marks, layout):
    words = read(layout.format(f"I went home {marks.format('Ben: Really?')} and slept."))
    assert spoken_by(words) == [("Ana", "I went home and slept."), ("Ben", "Really? Good.")]


def test_interjections_in_a_row_by_people_without_a_turn():
    said = named("Ana: I left — Ben: Really? — Cy: Wow — and slept.")
    assert said == [("Ana", "I left"), ("Ben", "Really?"), ("Cy", "Wow"), ("Ana", "and slept.")]


def test_dashes_that_enclose_no_interjection():
    aside = "Two cities — Paris: my home — and Rome."
    assert named(f"Ana: {aside}", "Ben: Yes.")[0] == ("Ana", aside)
    assert named("- Ana: Hi.", "- Ben: I left - at last.")[1] == ("Ben", "I left - at last.")
    assert named(*["Ana - Acme: I left - at last."] * 2)[0] == ("Ana - Acme", "I left - at last.")
    assert named("Ben: Hi.", "Ana: I was — Ben: Stop it.")[-1] == ("Ben", "Stop it.")


@pytest.mark.parametrize("names", [["张三", "李四"], ["김철수", "이영희"], ["田中"]])
@pytest.mark.parametrize("said", ["你好", "3点见"])
def test_east_asian_names_before_an_ascii_colon_need_not_recur(names, said):
    assert named(*(f"{name}:{said}" for name in names)) == [(name, said) for name in names]


def test_chinese_speech_before_an_ascii_colon_is_no_name():
    texts = ["他说:不行", "问题是:没有钱"]
    assert named(*texts) == [("", text) for text in texts]


@pytest.mark.parametrize("label", ["From Ana:", "From  Ana :", "From Ana to Everyone:"])
def test_a_lone_line_of_zooms_chat_names_its_sender(turns, label):
    text = f"00:00:01 Ben: Hi.\n00:00:04 {label} Hello.\n00:00:08 De Vries: Yes."
    assert turns(text) == [(1, "Ben", "Hi."), (4, "Ana", "Hello."), (8, "De Vries", "Yes.")]
