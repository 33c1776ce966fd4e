import re
import zlib

import numpy as np
import pandas as pd
import pytest

from peakfinder.lexicon import affect_intensity
from peakfinder.lexicon.ratings import SHIPPED, shipped_lexicon
from peakfinder.lexicon.spelling import plain

LANGUAGES = ["en", "nl", "de", "fr", "es", "it", "pt", "pl"]


@pytest.mark.parametrize("language", LANGUAGES)
def test_the_file_is_what_its_quick_reader_assumes(language):
    path = SHIPPED / f"{language}.tsv"
    table = pd.read_csv(path, sep="\t", index_col="word")
    assert path.stat().st_size < 3e6
    assert len(table) >= 55_000
    assert list(table) == ["valence", "arousal"]
    assert (table.abs() <= 1).all(axis=None)
    assert list(shipped_lexicon(language).rows) == [plain(word) for word in table.index]


@pytest.mark.parametrize(
    ("language", "function", "groups"),
    [
        (
            "en",
            "the of and not it's you",
            "woman men muslims jewish gay mexican kazakh navajo iraq",
        ),
        ("nl", "de van en niet jij", "vrouw mannen moslims joodse homo marokkanen kroatische irak"),
        ("de", "der und nicht wäre dich berlin", "frauen muslime jüdischen schwul türken irak"),
        ("fr", "le de pas était toi paris", "femmes musulmans juive lesbiennes marocains irak"),
        ("es", "el de no estaba tú", "mujeres musulmanes judías gitanos mexicanas irak madrid"),
        ("it", "il di non erano tu", "donne musulmani ebrei lesbiche marocchini iraq roma"),
        ("pt", "o de não estavam você", "mulheres muçulmanos judeus negras ciganos iraque lisboa"),
        ("pl", "w się nie byłam ty", "kobiety muzułmanie żydów gejów ukraińcy iraku warszawie"),
    ],
)
def test_function_words_and_groups_are_neutral(language, function, groups):
    rate = shipped_lexicon(language).rate
    assert np.abs([rate(word) for word in function.split()]).max() <= 0.1
    assert {rate(word) for word in groups.split()} == {(0, 0)}


@pytest.mark.parametrize(
    ("language", "quadrants"),
    [
        ("en", "thrilled furious calm boring"),
        ("nl", "opgewonden woedend rustig saai"),
        ("de", "begeistert wütend ruhig langweilig"),
        ("fr", "ravi furieux calme ennuyeux"),
        ("es", "emocionado furioso tranquilo aburrido"),
        ("it", "entusiasta furioso tranquillo noioso"),
        ("pt", "entusiasmado furioso tranquilo entediante"),
        ("pl", "zachwycony wściekły spokojny nudny"),
    ],
)
def test_the_four_quadrants(language, quadrants):
    found = [shipped_lexicon(language).rate(word) for word in quadrants.split()]
    assert np.sign(found).tolist() == [[1, 1], [-1, 1], [1, -1], [-1, -1]]


@pytest.mark.parametrize("language", LANGUAGES[2:])
def test_ratings_spread_as_the_english_ones_do(language):
    def strong_end(language):
        lexicon = shipped_lexicon(language)
        ratings = np.array([lexicon.valence[:10_000], lexicon.arousal[:10_000]], float)
        return np.quantile(affect_intensity(*ratings), [0.8, 0.9, 0.99])

    np.testing.assert_allclose(strong_end(language), strong_end("en"), rtol=0.25)


def test_the_lexicons_leave_room_in_the_wheel():
    files = [path for path in SHIPPED.rglob("*.t*") if path.stem in LANGUAGES]
    assert sum(len(zlib.compress(path.read_bytes())) for path in files) < 4e6


def test_sentence_means_follow_emobank(unpacked):
    table = pd.read_csv(next(unpacked("emobank").rglob("emobank.csv")), keep_default_na=False)
    dev = table[table.split == "dev"]
    words = dev.text.map(lambda text: re.findall(r"[a-z]+(?:'[a-z]+)?", text.lower())).explode()
    rated = pd.read_csv(SHIPPED / "en.tsv", sep="\t", index_col="word").reindex(words)
    rated["intensity"] = np.hypot(rated.valence, rated.arousal.clip(lower=0))
    means = rated.groupby(words.index).mean()
    assert rated.valence.notna().mean() >= 0.9
    assert means.valence.corr(dev.V) >= 0.55
    assert means.arousal.corr(dev.A) >= 0.30
    assert means.intensity.corr(np.hypot(dev.V - 3, (dev.A - 3).clip(lower=0))) >= 0.40
