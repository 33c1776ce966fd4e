"""The passage model. The passages in talks/ are model-written, and nothing was trained on them."""

import re
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.passages import charged_ranks, read_talk
from peakfinder.core import Words
from peakfinder.lexicon.passages import passage_languages, rate_passages, rate_texts
from peakfinder.lexicon.passages.table import NO_KIND, TABLES, WordTable, find_entries

LANGUAGES = ("de", "en", "es", "fr", "it", "nl", "pl", "pt")


def rate(text, language="en"):
    texts = text.split()
    return rate_passages(Words.of(range(len(texts)), range(len(texts)), texts, language=language))


def level(text, language="en"):
    return rate(text, language).significance.mean()


def test_eight_languages_ship_in_five_megabytes():
    assert passage_languages() == LANGUAGES
    assert sum(path.stat().st_size for path in TABLES.iterdir()) < 5e6


@pytest.mark.parametrize("language", [None, "fi", "../en"])
def test_other_languages_are_not_rated(language):
    assert rate("my father died", language) is None


@pytest.mark.parametrize("language", LANGUAGES)
def test_three_in_four_charged_passages_reach_the_top_three(language):
    assert np.mean(np.array(charged_ranks(language)) <= 3) >= 0.75


@pytest.mark.parametrize("language", LANGUAGES)
def test_every_language_is_on_the_english_scale(language):
    talks = [read_talk(each) for each in (language, "en")]
    for tones in (["ordinary"], ["painful", "pleasant"]):
        own, english = (
            np.mean([level(text, each) for tone in tones for text in talk[tone]])
            for talk, each in zip(talks, (language, "en"), strict=True)
        )
        assert own == pytest.approx(english, abs=0.1)


@pytest.mark.parametrize("language", LANGUAGES)
def test_recognised_words_rate_as_the_punctuated_transcript(language):
    text = " ".join(read_talk(language)["painful"])
    punctuated, recognised = rate(text, language), rate(re.sub("[.,]", "", text.lower()), language)
    np.testing.assert_array_equal(punctuated.significance, recognised.significance)
    np.testing.assert_array_equal(punctuated.valence, recognised.valence)


@pytest.mark.parametrize(
    ("language", "text", "reasons"),
    [
        ("en", "And then in the spring of that year my father died.", {"father", "died."}),
        ("nl", "En in de lente van dat jaar overleed mijn vader.", {"overleed", "vader."}),
        ("de", "Und im Frühling ist dann mein Vater gestorben.", {"Vater", "gestorben."}),
        ("fr", "Au printemps il y a eu l’enterrement de mon père.", {"l’enterrement", "père."}),
        ("es", "Y en la primavera de ese año falleció mi padre.", {"falleció", "padre."}),
        ("it", "E in primavera mi parlò dell'orgoglio di mio padre.", {"dell'orgoglio", "padre."}),
        ("pt", "E na primavera daquele ano a minha mãe abraçou-me.", {"mãe", "abraçou-me."}),
        ("pl", "A wiosną tamtego roku płakałyśmy nad ojcem.", {"płakałyśmy", "ojcem."}),
    ],
)
def test_the_highest_words_are_those_to_quote(language, text, reasons):
    highest = np.argsort(rate(text, language).significance)[-2:]
    assert {text.split()[index] for index in highest} == reasons


def test_a_calm_loss_and_plain_anger_outrank_courtesies():
    courtesy = level("Thank you so much, it is wonderful to be here, I absolutely love this show.")
    assert courtesy < 0.15
    assert level("My father died that winter, and I was not with him.") > 0.6
    assert level("It made me angry. I had done the work and they gave it to him.") > 0.35


def test_a_word_counts_for_more_in_a_personal_passage():
    personal = rate("I lost my mother that year and I never got over it").significance[1]
    impersonal = rate("The team lost two games that year and then moved grounds").significance[2]
    assert personal > 1.5 * impersonal


def test_names_of_groups_change_nothing():
    levels = {
        level(f"We were the only {name} family there") for name in ("Jewish", "Irish", "Muslim")
    }
    assert len(levels) == 1


@pytest.mark.parametrize(
    ("text", "sign"),
    [
        ("I was happy there", 1),
        ("I was not happy there", -1),
        ("I cried every night", -1),
        ("I was so proud of my daughter", 1),
        ("He passed away in March", -1),
    ],
)
def test_valence_has_the_sign_of_the_feeling(text, sign):
    assert np.sign(rate(text).valence.mean()) == sign


def test_the_words_share_out_the_rating_of_their_passage():
    table = WordTable(
        {"the": 0, "table": 1, "chair": 2},
        np.full(3, NO_KIND),
        np.array([[0, 0, 0], [0, 1, 3], [0, 0, 0]]),
        kind_effects=np.zeros(1),
        intercept=np.log(3),  # odds of 3 to 1
        negation_kind=0,
    )
    significance = rate_texts(["the", "table", "the", "chair"] * 100, table).significance
    assert significance.mean() == pytest.approx(0.75)
    assert significance[200:204] == pytest.approx([0, 0.75, 0, 2.25], abs=1e-3)


@pytest.mark.parametrize(
    ("text", "words", "rows"),
    [
        ("He PASSED away.", [1], [0]),
        ("mi manca", [1], [1]),
        ("l’amour", [0, 0], [2, 3]),
        ("amoureux", [0], [3]),
        ("amou 1942 …", [], []),
    ],
)
def test_pairs_parts_and_rare_endings_find_their_entries(text, words, rows):
    entries = {"passed away": 0, "mi manca": 1, "l": 2, "amour": 3, "away": 4}
    assert [each.tolist() for each in find_entries(text.split(), entries)] == [words, rows]


@given(st.lists(st.text(max_size=8) | st.sampled_from(["my", "mother", "died", "not", "thanks"])))
def test_any_words_get_finite_values_within_the_scale(texts):
    times = range(len(texts))
    ratings = rate_passages(Words.of(times, times, texts, language="en"))
    assert ratings.significance.shape == ratings.valence.shape == (len(texts),)
    assert np.isfinite(ratings.valence).all()
    assert (ratings.significance >= 0).all()
    assert ratings.significance.sum() <= len(texts)


def test_every_labelled_passage_is_a_place_without_its_text():
    lines = (Path(__file__).parents[2] / "recipes/passages/labels.tsv").read_text("utf-8")
    assert " " not in lines
    assert len(lines.splitlines()) > 2000
