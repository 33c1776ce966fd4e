"""A language's entries, each with its kind and its vector from a multilingual encoder."""

from bisect import bisect_left
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import wordfreq

from peakfinder.lexicon.passages.table import NO_KIND
from peakfinder.lexicon.spelling import plain
from recipes.lexicon.embeddings import MULTILINGUAL, embed
from recipes.lexicon.sources import listed_words, word_forms
from recipes.passages.corpora import read_documents

KIND_LISTS = Path(__file__).parent / "kinds"
PAINFUL_KINDS = (
    "death",
    "violence",
    "parting",
    "weeping",
    "grief",
    "upset",
    "fear",
    "anger",
    "shame",
)
PLEASANT_KINDS = ("love", "joy", "embrace")
CHARGED_KINDS = (*PAINFUL_KINDS, *PLEASANT_KINDS)
_QUOTABLE_KINDS = (
    *CHARGED_KINDS,
    *("rescue", "hardship", "parent", "child", "family", "feeling", "body", "leaving"),
    *("smallness", "praise"),
)
# Words of these kinds change a passage's rating, but are never its reason.
_CONTEXT_KINDS = (
    *("finality", "self", "group", "other", "negation", "inability", "telling", "witnessing"),
    *("moment", "filler", "courtesy"),
)
KINDS = (*_QUOTABLE_KINDS, *_CONTEXT_KINDS)
_NEUTRAL = "neutral"  # lists what a stem would wrongly catch, or the encoder mistake

# Ranks in wordfreq's lists, set to keep the tables small and quick to load.
_UNLEMMATISED_FORMS = {"en": 22_000, "nl": 30_000}
_MOST_FORMS = 40_000
_SEARCHED_FORMS = 200_000  # among which a listed stem's inflections are found
_LEAST_USES = 3  # in the English corpora, for a rarer word to be added


@dataclass(frozen=True, eq=False)
class Vocabulary:
    rows: dict[str, int]
    kinds: np.ndarray  # each entry's place in KINDS, or NO_KIND
    vectors: np.ndarray  # less the language's mean; 0 for entries that are not quotable
    quotable: np.ndarray  # false for function words, names of groups and context kinds


def listed_kinds(language: str, forms: list[str]) -> dict[str, str]:
    """The kind of each listed entry. "griev*" lists all forms that begin so, and "a_b" a pair.

    A whole word overrules a stem, and a longer stem a shorter one.
    """
    listed = []
    for line in (KIND_LISTS / f"{language}.txt").read_text("utf-8").splitlines():
        kind, _, entries = line.partition(": ")
        listed += [(entry, kind) for entry in entries.split()]
    forms = sorted(forms)
    kinds = {}
    for entry, kind in sorted(listed, key=lambda each: (each[0][-1] != "*", len(each[0]))):
        spelling = " ".join(map(plain, entry.split("_")))
        if entry.endswith("*"):
            first, last = bisect_left(forms, spelling), bisect_left(forms, spelling + "\uffff")
            kinds |= dict.fromkeys(forms[first:last], kind)
        else:
            kinds[spelling] = kind
    return kinds


def read_vocabulary(language: str, data: Path, work: Path) -> Vocabulary:
    forms, known = _word_vectors(language, data, work)
    listed = listed_kinds(language, word_forms(wordfreq.top_n_list(language, _SEARCHED_FORMS)))
    rows = {entry: row for row, entry in enumerate(dict.fromkeys([*forms, *listed]))}
    places = {kind: place for place, kind in enumerate(KINDS)} | {_NEUTRAL: NO_KIND}
    kinds = np.array([places[listed.get(entry, _NEUTRAL)] for entry in rows])

    vectors = np.zeros((len(rows), known.shape[1]), np.float32)
    vectors[: len(forms)] = known - known.mean(axis=0)
    embedded = np.arange(len(rows)) < len(forms)
    for place in range(len(_QUOTABLE_KINDS)):  # rare forms and pairs take their kind's mean
        vectors[(kinds == place) & ~embedded] = vectors[(kinds == place) & embedded].mean(axis=0)

    neutral = {*listed_words(language, "groups"), *listed_words(language, "function")}
    quotable = np.array(
        [
            listed[each] in _QUOTABLE_KINDS if each in listed else each not in neutral
            for each in rows
        ]
    )
    vectors[~quotable] = 0
    return Vocabulary(rows, kinds, vectors, quotable)


def _word_vectors(language: str, data: Path, work: Path) -> tuple[list[str], np.ndarray]:
    """The commonest forms and their vectors, which are kept in the work folder."""
    path = work / f"{language}.npz"
    if not path.exists():
        lemmas = _lemmas(language, data)
        vectors = embed(list(lemmas.values()), MULTILINGUAL, work)
        np.savez(path, words=list(lemmas), vectors=vectors.astype(np.float16))
    with np.load(path) as kept:
        forms, vectors = kept["words"][:_MOST_FORMS], kept["vectors"][:_MOST_FORMS]
    return forms.tolist(), vectors.astype(np.float32)


def _lemmas(language: str, data: Path) -> dict[str, str]:
    """What is embedded for each form. English and Dutch inflect little, so it is the form."""
    if language not in _UNLEMMATISED_FORMS:
        from recipes.lexicon.lemmas import lemmatised

        return lemmatised(language, data)
    forms = wordfreq.top_n_list(language, _UNLEMMATISED_FORMS[language])
    if language == "en":
        uses = Counter(plain(word) for each in read_documents(data) for word in each.words)
        forms = forms + [form for form, count in uses.most_common() if count >= _LEAST_USES]
    return {form: form for form in word_forms(forms)}
