import pytest

from peakfinder.transcripts.tokens import tokenize


@pytest.mark.parametrize(
    ("text", "spoken"),
    [
        ("[Music] Go <unk> on {NS} <|endoftext|> ♪ - ...", "Go on"),
        ("(sighs) Fine, (laughs) go (0.3) on *coughs*", "Fine, go on"),
        ("(door slams shut)", ""),
        ("(nervously) I did. (DOOR OPENS) Who?", "I did. Who?"),
        ("It was <foreign language> and [inaudible 00:12:03] ((points))", "It was and"),
        ("The type (used by Schussler) is", "The type (used by Schussler) is"),
        ("the agency (NASA) and Paris (twice)", "the agency (NASA) and Paris (twice)"),
        ("(I don't know.)", "(I don't know.)"),
        ("if a < b and c > d", "if a b and c d"),
        ("a [stray bracket stays", "a [stray bracket stays"),
        ("\x1b[32m<b>gr</b>een\x1b[0m **bold** co\xadop\u2060", "green bold coop"),
        ("sil", ""),
        ("sp", ""),
        ("sil vous plaît", "sil vous plaît"),
    ],
)
def test_what_is_a_word(text, spoken):
    assert tokenize([text], [False], [""]).text.tolist() == spoken.split()


def test_a_description_may_span_timed_words():
    words, count, *_ = tokenize(
        ["a", "(upbeat", "music)", "[BLANK", "AUDIO]", "b"], [True] * 6, [""] * 6
    )
    assert (words.tolist(), count.tolist()) == (["a", "b"], [1, 0, 0, 0, 0, 1])
