import pytest

from peakfinder.errors import InputError
from peakfinder.transcripts.cues import Cue, TranscriptFile
from peakfinder.transcripts.formats.tiers import Tier, speech_cues


def tier(name, labels, start=0.0, length=1.0, participant=""):
    step = length / len(labels)
    cues = [Cue(start + i * step, start + (i + 1) * step, text) for i, text in enumerate(labels)]
    return Tier(name, cues.copy, participant)


def read(*tiers, asked=None):
    return [
        (cue.speaker, cue.text) for cue in speech_cues(list(tiers), TranscriptFile("t", "", asked))
    ]


WORDS, PHRASE, PHONES = ["good", "morning"], ["good morning"], list("gudmornin")


@pytest.mark.parametrize(
    ("names", "speaker"),
    [
        (("phrase", "words", "phones"), ""),
        (("TRN", "ORT-MAU", "MAU"), ""),
        (("Ana - utterances", "Ana - words", "Ana - phones"), "Ana"),
        (("tx@Ana", "wd@Ana", "ph@Ana"), "Ana"),
        (("Ana", "Ana_Words", "AnaPhones"), "Ana"),
        (("sentence", "word", "segments"), ""),
        (("first", "second", "third"), "second"),
    ],
)
def test_the_same_speech_is_read_once_by_the_word(names, speaker):
    tiers = map(tier, names, (PHRASE, WORDS, PHONES))
    assert read(*tiers) == [(speaker, "good"), (speaker, "morning")]


def test_speakers_may_talk_at_once_and_in_different_detail():
    assert len(read(tier("Ana", PHRASE), tier("Ben", PHRASE), tier("Cy", ["mhm"]))) == 3
    assert len(read(tier("Ana - words", WORDS), tier("Ben", PHRASE, start=2))) == 3


def test_a_word_tier_that_is_only_begun_yields_to_the_text():
    assert read(tier("words", ["so"]), tier("text", ["so it goes on"])) == [("", "so it goes on")]


def test_tiers_left_out_are_reported(caplog):
    assert len(read(tier("words", WORDS), tier("focus", ["narrow"]), tier("notes", ["x"], 5))) == 2
    assert "left out 'focus', 'notes'" in caplog.text


def test_the_user_chooses_tiers():
    tiers = [
        tier(f"{who} - {what}", [what]) for who in ("Ana", "Ben") for what in ("words", "phones")
    ]
    assert read(*tiers, asked="ana - PHONES") == [("Ana", "phones")]
    assert read(*tiers, asked="Ben") == [("Ben", "words")]
    assert read(*tiers, asked="words") == read(*tiers, asked="Ana,Ben") == read(*tiers)
    with pytest.raises(InputError, match=r"no tier 'Cy'\. Its tiers are 'Ana - words', "):
        read(*tiers, asked="Cy")


def test_too_many_tiers_are_refused():
    with pytest.raises(InputError, match="limit"):
        read(*(tier(str(number), WORDS) for number in range(201)))


@pytest.mark.parametrize(
    "other",
    [
        tier("Ana_English", ["a very good morning"]),
        tier("silences", ["sounding", "silent"]),
        tier("segments", PHONES),
    ],
)
def test_more_tiers_that_are_no_speech(other):
    assert read(other, tier("Ana", PHRASE)) == [("Ana", "good morning")]


def test_a_tier_may_say_who_speaks():
    assert read(tier("speaker", ["Ana", "Ben"]), tier("words", WORDS)) == [
        ("Ana", "good"),
        ("Ben", "morning"),
    ]


def test_labels_in_a_tier_of_phrases_are_speakers():
    said = read(tier("text", ["Ana: Go on.", "Ben: No way."]))
    assert [(name, text.strip()) for name, text in said] == [("Ana", "Go on."), ("Ben", "No way.")]
