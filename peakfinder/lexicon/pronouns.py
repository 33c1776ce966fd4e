"""Which words are, or hold, a first or second person pronoun."""

import re
from itertools import pairwise

import numpy as np

from peakfinder.core import Words
from peakfinder.io.files import data_folder
from peakfinder.io.notes import Notes
from peakfinder.lexicon.ratings import SHIPPED, shipped_languages
from peakfinder.lexicon.spelling import pieces, plain

# Pronouns that are joined to another word: j'ai, dis-moi, anch'io, amo-te. Those that Spanish and
# Italian join without a mark, as in "dímelo", are in the lists: no rule tells them from "suerte".
_JOINED = {
    "fr": re.compile(
        r"\b[jm]'|\bt'(?!ils?\b|elles?\b|on\b)"
        r"|(?<!rendez)(?<!-à)['-](?:je|tu|[mt](?:e|oi)|[nv](?:ous|otre|os))\b"
        r"|'[mt](?:on|a|es)$"
    ),
    "it": re.compile(r"^[mtv]'|'io$"),
    "pt": re.compile(r"-(?:[mt]e|[nv]os|[mt][oa]s?$|[nv]o(?=-l[oa]))\b"),
}
# Only its capital tells the polite "you" of German from "she" and "they".
_POLITE_GERMAN = re.compile(r"(?:Sie|Ihnen|Ihr(?:e[mnrs]?)?)\W*")


def listed_pronouns(language: str | None, notes: Notes) -> frozenset[str] | None:
    """The language's list: from the data folder, or else the shipped one."""
    if language and (path := data_folder() / "pronouns" / f"{language}.txt").is_file():
        from peakfinder.io.text import read_text

        return frozenset(map(plain, read_text(path, notes=notes).split()))
    if language in shipped_languages():
        text = (SHIPPED / "pronouns" / f"{language}.txt").read_text("utf-8")
        return frozenset(map(plain, text.split()))
    return None


def holds_pronoun(word: str, listed: frozenset[str], language: str | None) -> bool:
    """Of a plain word. A contraction counts by what precedes its apostrophe, as in "you're"."""
    if word.isalpha():
        return word in listed
    joined = _JOINED.get(language or "")
    return any(
        each in listed or each.partition("'")[0] in listed or (joined and joined.search(each))
        for each in pieces(word)
    )


def polite_german_pronouns(words: Words) -> np.ndarray:
    """Where "Sie", "Ihnen" or "Ihr" has a capital although it does not begin a sentence."""
    polite: np.ndarray = np.zeros(len(words), bool)
    polite[1:] = [
        bool(_POLITE_GERMAN.fullmatch(text)) and not before.endswith(":")
        for before, text in pairwise(words.text.tolist())
    ]
    polite[np.unique(words.sentence, return_index=True)[1]] = False
    return polite
