import pytest
from hypothesis import given
from hypothesis import strategies as st

from peakfinder.core.words import joined
from peakfinder.transcripts.tokens import tokenize


def tokens(*texts, speakers=None):
    return tokenize(texts, [False] * len(texts), speakers or [""] * len(texts))


@pytest.mark.parametrize(
    ("text", "spoken"),
    [
        ("[Music] Go <unk> on {NS} <|endoftext|> ♪ - ...", "Go on"),
        ("(sighs) Fine, (laughs) go (0.3) on *coughs*", "Fine, go on"),
        ("(door slams shut)", ""),
        ("[door slams] [no audio] [PHONE BUZZES] so [name] [ __ ] [музыка]", "so"),
        ("(nervously) I did. (DOOR OPENS) Who?", "I did. Who?"),
        ("It was <foreign language> and [inaudible 00:12:03] ((points))", "It was and"),
        ("so (laughs for quite a while) then", "so then"),
        ("The type (used by Schussler) is", "The type (used by Schussler) is"),
        ("the agency (NASA) and Paris (twice)", "the agency (NASA) and Paris (twice)"),
        ("(I don't know.)", "(I don't know.)"),
        (
            "Fine. (mhm) ((I think so)) [Really?] [I laughed]",
            "Fine. (mhm) I think so Really? I laughed",
        ),
        ("if a < b and c > d", "if a b and c d"),
        ("a [stray bracket stays", "a [stray bracket stays"),
        ("\x1b[32m<b>gr</b>een\x1b[0m **bold** co\xadop\u2060", "green bold coop"),
        ("sil", ""),
        ("sp", ""),
        ("sil vous plaît", "sil vous plaît"),
    ],
)
def test_what_is_a_word(text, spoken):
    assert tokens(text).text.tolist() == spoken.split()


def test_a_description_may_span_timed_words():
    found = tokenize(["a", "(upbeat", "music)", "[BLANK", "AUDIO]", "b"], [True] * 6, [""] * 6)
    assert (found.text.tolist(), found.word_count.tolist()) == (["a", "b"], [1, 0, 0, 0, 0, 1])


@pytest.mark.parametrize(
    ("first", "second", "spoken"),
    [
        ("that [night]", "[three times] a week", "that night three times a week"),
        ("to ni[ght]", "[2 never again 2] [laughs]", "to night never again"),
        (
            "[the music was loud] [far too loud]",
            "[quite] [<laugh>]",
            "the music was loud far too loud quite",
        ),
        ("Hi [door slams]", "[dog barks] Yo", "Hi Yo"),
        ("from [the old mill] on", "Good", "from the old mill on Good"),
    ],
)
def test_brackets_in_two_speakers_turns_mark_overlap(first, second, spoken):
    assert tokens(first, second, speakers=["A", "B"]).text.tolist() == spoken.split()


def test_a_bracket_that_may_be_speech_is_reported(read, caplog):
    assert read("[00:01] [the old mill] Hello. [door slams]").text.tolist() == ["Hello."]
    assert "1 passage(s) in square brackets, such as 'the old mill'" in caplog.text


@pytest.mark.parametrize(
    ("text", "kinds"),
    [
        ("[Laughter] (chuckles) <laugh> {LG} *giggles* [rires] [笑]", ["laughter"] * 7),
        ("(crying) [sobs] ((weeps)) (in tears)", ["crying"] * 4),
        (
            "[laughter and applause] [Applaus] [MUSIC_PLAYING]",
            ["laughter", "applause", "applause", "music"],
        ),
        ("(screams) [coughing] ♪ [♪♪]", ["scream", "cough", "music", "music"]),
        ("（笑） 【拍手】", ["laughter", "applause"]),
        ("[sighs] [music stops] (soberly) we laughed at the music", []),
    ],
)
def test_which_descriptions_are_sounds(text, kinds):
    assert [mark.kind for _, mark in tokens(text).sounds] == kinds


@pytest.mark.parametrize(
    ("text", "pieces"),
    [
        ("我用iPhone拍了3张照片，很好。", "我|用iPhone拍|了3张|照|片，|很|好。"),
        ("彼は「ちょっと待って」と言った。", "彼|は|「ちょっ|と|待っ|て」|と|言っ|た。"),
        ("วันนี้ไปตลาดมา สนุกมาก", "วั|น|นี้|ไป|ต|ลา|ด|มา |ส|นุ|ก|มา|ก "),
    ],
)
def test_text_without_spaces_is_cut_into_pieces_and_quoted_as_written(text, pieces):
    assert tokens(text).text.tolist() == pieces.split("|")
    assert joined(tokens(text).text) == text


@given(st.text("今天很好あっカー，。「」A7", min_size=1))
def test_pieces_join_to_their_text(tail):
    text = "今天早上我很早就到了" + tail
    assert joined(tokens(text).text) == text


def test_text_that_is_written_word_by_word_keeps_its_words():
    assert tokens("今天 早上 我 很早 就 到了").text.tolist()[:2] == ["今天", "早上"]


def test_a_space_between_phrases_is_quoted_and_a_line_break_is_not():
    text = "我们那年冬天 失去了房子 对\n然后搬到北方"
    assert joined(tokens(text).text) == text.replace("\n", "")


def beside_overlap(first, second):
    texts = ["Where were you that [night?]", "[I was] out.", "So.", "Go.", first, second]
    return " ".join(tokens(*texts, speakers=["A", "B"] * 3).text[10:])


@pytest.mark.parametrize(
    "noise",
    [
        *("door slams", "phone rings", "Dog barking loudly", "car door closes", "PHONE BUZZES"),
        *("door slams shut", "knocking on the door", "papers rustling", "alarm goes off"),
    ],
)
def test_a_noise_is_no_speech_where_brackets_mark_overlap(noise):
    assert beside_overlap(f"We [{noise}] ran.", f"[{noise}] Why?") == "We ran. Why?"
    assert beside_overlap(f"We [ran] [{noise}]", "[far] off") == "We ran far off"


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("and then the [door slams]", "Oh."),
        ("every night [dogs barking]", "[yeah]"),
        ("and [it rattles]", "Oh."),
        ("[stop barking]", "Oh."),
        ("I lost [car keys]", "[three times]"),
        ("[nobody knows]", "[shop closes] at six"),
    ],
)
def test_overlapping_speech_that_resembles_a_noise_is_kept(first, second):
    assert beside_overlap(first, second) == f"{first} {second}".replace("[", "").replace("]", "")
