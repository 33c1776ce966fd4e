"""Rate a language's lemmas through their English translations, and each form as its lemma."""

import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from peakfinder.lexicon import affect_intensity
from peakfinder.lexicon.ratings import shipped_lexicon
from peakfinder.lexicon.spelling import plain
from recipes.lexicon import fitting, sources
from recipes.lexicon.accents import unaccented_spellings
from recipes.lexicon.embeddings import MULTILINGUAL, embed
from recipes.lexicon.fitting import COMMON_WORDS, TRANSFER_NORMS_SHARE, VALENCE_POWER
from recipes.lexicon.lemmas import Lemmatiser

# Raters in these languages find unpleasant words more arousing than Glasgow's did. Chosen on the
# norms of Bonin, Riegel and Schauenburg, which benchmarks/lexicon.py leaves out for that reason.
_AROUSAL_OF_UNPLEASANTNESS = 0.2
# Set by hand.
_LANDMARKS = 800
_VALENCE_POWER = 1.3  # makes emotive words about as common in running text as in English
_EMOTIVE = 0.3  # of Eq. 1. Such a word keeps its rare forms, and their spellings without accents.
_FORMS, _UNACCENTED_FORMS = 55_000, 12_000  # the commonest forms that any other word keeps
_SAME_RATING = 0.25  # the most by which two words that share a spelling without accents may differ
_REFLEXIVE = re.compile(r"^(?:sich |se |s')| się$")


@dataclass(frozen=True, eq=False)
class LemmaRatings:
    """A row per lemma, and the translations that tie them to the scale of English."""

    rows: dict[str, int]
    ratings: np.ndarray
    non_name: np.ndarray  # from 0 for a name to 1
    translations: list[tuple[str, int]]  # an English word and a row


def _english_targets(language: str, data: Path, work: Path) -> dict[str, np.ndarray]:
    """The English lexicon, with valence unflattened and moved towards the word norms."""
    english, norms = shipped_lexicon("en"), sources.glasgow(data)
    translated = [plain(word) for word in sources.translations(data, language)]
    words = [*english.rows][:COMMON_WORDS] + [word for word in translated if word in english.rows]
    rated = sources.word_forms(norms.rows)
    known, vectors = np.split(embed(rated + words, MULTILINGUAL, work), [len(rated)])
    human = np.array([norms.rate(word)[0] for word in rated], np.float32)
    targets = np.array([english.rate(word) for word in words])
    valence = fitting.signed_power(targets[:, 0], 1 / VALENCE_POWER)
    valence += TRANSFER_NORMS_SHARE * (fitting.kernel_ridge(known, human, vectors) - valence)
    targets[:, 0] = valence * targets.any(axis=1)
    return dict(zip(words, targets, strict=True))


def fit_lemmas(lemma_of: dict[str, str], language: str, data: Path, work: Path) -> LemmaRatings:
    """Kernel ridge regression on vectors and letter n-grams, fitted to English and translations."""
    english, targets = shipped_lexicon("en"), _english_targets(language, data, work)
    rows = {lemma: row for row, lemma in enumerate(dict.fromkeys(lemma_of.values()))}
    pairs = [
        (plain(source), plain(_REFLEXIVE.sub("", word)))
        for source, word in sources.translations(data, language).items()
    ]
    translations = [(a, rows[lemma_of[b]]) for a, b in pairs if a in targets and b in lemma_of]
    listed = [(a, rows[b]) for b, a in sources.rated_as(language).items() if b in rows]
    common = [*english.rows][:COMMON_WORDS]
    examples = translations + [each for each in listed if each[0] in targets]
    examples += [(word, len(rows) + rank) for rank, word in enumerate(common)]

    # The English words follow the language's own. They have vectors, and no n-grams.
    vectors = embed([*rows, *common], MULTILINGUAL, work)
    features = fitting.kernel_features(vectors, np.arange(len(vectors)), _LANDMARKS)
    spelling = fitting.ngram_features([plain(lemma) for lemma in rows])
    spelling.resize(len(vectors), spelling.shape[1])
    known = np.array([row for _, row in examples])
    wanted = np.array([targets[source] for source, _ in examples])
    non_name = wanted.any(axis=1)  # the English lexicon rates names and groups as 0
    wanted = np.c_[wanted, non_name]
    samples = fitting.single_word_bags(known, len(vectors))
    fitted = fitting.fit_words(samples, wanted, features, 0.8 * spelling, 0.5)
    fitted = (fitted + np.mean(wanted - fitted[known], axis=0))[: len(rows)]
    return LemmaRatings(rows, fitted[:, :2], ((fitted[:, 2] - 0.4) / 0.2).clip(0, 1), translations)


def on_english_scale(fitted: LemmaRatings) -> np.ndarray:
    """Regression shrinks ratings. These are as far from 0 as those of the words they translate."""
    valence, arousal = fitted.ratings.T
    arousal = arousal + _AROUSAL_OF_UNPLEASANTNESS * np.maximum(-valence, 0)
    ratings = np.c_[fitting.signed_power(valence, _VALENCE_POWER), arousal]
    english = np.array([shipped_lexicon("en").rate(source) for source, _ in fitted.translations])
    own = ratings[[row for _, row in fitted.translations]]
    ratings[:, 1] += english[:, 1].mean() - own[:, 1].mean()
    own = ratings[[row for _, row in fitted.translations]]
    gain = np.sqrt(np.mean(english**2, axis=0) / np.mean(own**2, axis=0))
    return (ratings * gain * fitted.non_name[:, None]).clip(-1, 1)


def rate_forms(
    lemma_of: dict[str, str], fitted: LemmaRatings, lemmatiser: Lemmatiser
) -> dict[str, np.ndarray]:
    """The lists overrule the regression, and a listed form overrules its listed lemma."""
    language, english = lemmatiser.language, shipped_lexicon("en")
    listed = {word: english.rate(like) for word, like in sources.rated_as(language).items()}
    for kind in ("groups", "function", "pronouns", "neutral"):
        listed |= dict.fromkeys(sources.listed_words(language, kind), (0, 0))
    places = set(sources.places(language)) - lemmatiser.headwords.keys()
    by_lemma = on_english_scale(fitted)
    ratings = {}
    for rank, (form, lemma) in enumerate(lemma_of.items()):
        # A name keeps its spelling, and is not far commoner abroad than in English.
        is_name = english.rows.get(form, np.inf) < 2 * rank and english.rate(form) == (0, 0)
        is_name |= language != "de" and lemma.istitle()
        is_name |= form in places or plain(lemma) in places
        if form in listed:
            rating = listed[form]
        elif is_name and form not in lemmatiser.headwords:
            rating = (0, 0)
        else:
            rating = listed.get(plain(lemma), by_lemma[fitted.rows[lemma]])
        ratings[form] = np.array(rating, float)
    return ratings


def entries(ratings: dict[str, np.ndarray], lemmatiser: Lemmatiser) -> dict[str, np.ndarray]:
    """What is worth a row, with spellings that lack their accents where those are unambiguous."""
    emotive = affect_intensity(*np.array(list(ratings.values())).T) >= _EMOTIVE
    kept, unaccented = {}, {}
    for rank, (form, rating) in enumerate(ratings.items()):
        if rank < _FORMS or emotive[rank]:
            kept[form] = rating
        if rank < _UNACCENTED_FORMS or (emotive[rank] and rank < _FORMS):
            for spelling in unaccented_spellings(form, lemmatiser.language):
                unaccented.setdefault(spelling, []).append(rating)
    for spelling, meanings in unaccented.items():
        is_word = spelling in kept or lemmatiser.lemma(spelling)
        if not is_word and np.ptp(meanings, axis=0).max() <= _SAME_RATING:
            kept[spelling] = meanings[0]
    # In alphabetical order a word's forms are neighbours, which halves the compressed size.
    words = list(kept)
    return {word: kept[word] for word in words[:COMMON_WORDS] + sorted(words[COMMON_WORDS:])}


def pronouns(lemma_of: dict[str, str], lemmatiser: Lemmatiser) -> list[str]:
    """The listed pronouns, then verbs that hold one, then their spellings without accents."""
    language = lemmatiser.language
    verbs = [
        form
        for form, lemma in lemma_of.items()
        if lemmatiser.verb_with_pronouns(form) == (lemma, True)
    ]
    words = sources.listed_words(language, "pronouns") + sorted(verbs)
    spellings = (each for word in words for each in unaccented_spellings(word, language))
    return list(dict.fromkeys(words + [each for each in spellings if not lemmatiser.lemma(each)]))
