"""The public ratings and word lists that the lexicon recipe reads."""

import csv
import json
import unicodedata
from collections.abc import Iterable
from pathlib import Path
from xml.etree import ElementTree

import babel
import numpy as np
import pandas as pd

from peakfinder.lexicon.layouts import read_lexicon
from peakfinder.lexicon.ratings import Lexicon
from peakfinder.lexicon.spelling import plain

Labelled = tuple[list[str], np.ndarray]  # texts, and a row of labels for each
WORD_LISTS = Path(__file__).parent / "words"


def word_forms(words: Iterable[str]) -> list[str]:
    """The distinct plain spellings that are words, in order."""
    forms = dict.fromkeys(map(plain, words))
    for missing in ("nan", "null"):  # pandas and R would read these rows as having no word
        forms.pop(missing, None)
    return [
        form
        for form in forms
        if form[:1].isalpha()
        and all(each in "'-" or unicodedata.category(each)[0] in "LM" for each in form)
    ]


def listed_words(language: str, kind: str) -> list[str]:
    """The "function" words, "pronouns" or names of "groups".

    An entry such as "-s" is an ending for each.
    """
    listed = []
    for path in WORD_LISTS.glob(f"{language}.{kind}.txt"):
        entries = path.read_text("utf-8").split()
        endings = ["", *(entry[1:] for entry in entries if entry[0] == "-")]
        listed += [plain(word + end) for word in entries if word[0] != "-" for end in endings]
    return listed


def rated_as(language: str) -> dict[str, str]:
    """Listed words, each with the English word whose rating it takes, from "grief: lutto ..."."""
    lines = (WORD_LISTS / f"{language}.rated.txt").read_text("utf-8").splitlines()
    entries = (line.split(": ") for line in lines)
    return {plain(word): english for english, words in entries for word in words.split()}


def places(language: str) -> list[str]:
    """The countries, and the cities that name a time zone, as Unicode's CLDR has them."""
    locale = babel.Locale(language)
    countries = [name for code, name in locale.territories.items() if code.isalpha()]
    cities = [zone.get("city", key.rpartition("/")[2]) for key, zone in locale.time_zones.items()]
    return word_forms(countries + cities)


def glasgow(data: Path) -> Lexicon:
    return read_lexicon(data / "word_norms" / "glasgow_norms.csv")


def translations(data: Path, language: str) -> dict[str, str]:
    """English words in another language, where word_norms/ has a table for it."""
    path = data / "word_norms" / f"en_{language}_translations.json"
    return json.loads(path.read_text("utf-8")) if path.exists() else {}


def polarities(data: Path, language: str) -> dict[str, float]:
    """Adjectives' polarity, as the mean over their senses, where word_norms/ has it."""
    path = data / "word_norms" / f"{language}-sentiment.xml"
    senses: dict[str, list[float]] = {}
    for word in ElementTree.parse(path).iter("word") if path.exists() else ():
        senses.setdefault(word.attrib["form"], []).append(float(word.attrib["polarity"]))
    return {form: float(np.mean(values)) for form, values in senses.items()}


def emobank(data: Path, split: str) -> Labelled:
    """Sentences with valence and arousal from -1 to 1."""
    table = pd.read_csv(data / "emobank" / "emobank.csv", keep_default_na=False)
    table = table[table.split == split]
    return table.text.tolist(), (table[["V", "A"]].to_numpy() - 3) / 2


def emotion_corpora(data: Path) -> list[Labelled]:
    """GoEmotions, MOSEI and CSMV, each with its own emotion and sentiment labels."""
    reddit = pd.concat(
        pd.read_csv(path, sep="\t", header=None, quoting=csv.QUOTE_NONE, dtype=str, na_filter=False)
        for path in sorted((data / "goemotions").glob("*.tsv"))
    )
    mosei = pd.read_csv(data / "mosei" / "segments.csv", keep_default_na=False)
    csmv = pd.read_json(data / "csmv" / "lable_data_dict.json", orient="index", convert_axes=False)
    tables = [
        (reddit[0], reddit[1].str.get_dummies(",")),
        (mosei.text, mosei.loc[:, "sentiment":]),
        (csmv.comment, pd.get_dummies(csmv[["opinion_label", "emotion_label"]])),
    ]
    return [(texts.astype(str).tolist(), labels.to_numpy(float)) for texts, labels in tables]
