"""Make a lexicon of model-predicted valence and arousal. lexicons/README.md gives the method.

    python -m recipes.lexicon.build DATA en
    python -m recipes.lexicon.build DATA nl
    python -m recipes.lexicon.build DATA de
    python -m recipes.lexicon.build DATA sw --words swahili.txt

DATA holds word_norms/ and, for English, emobank/, goemotions/, mosei/ and csmv/. Every other
language learns from the Glasgow Norms and lexicons/en.tsv. One that has a LANGUAGE.rated.txt in
words/ is rated by lemma, and gets its list of pronouns too.
"""

import re
import textwrap
from collections import Counter
from pathlib import Path

import click
import numpy as np
import wordfreq
from scipy import sparse

from peakfinder.errors import InputError
from peakfinder.io.files import data_folder
from peakfinder.io.output import replacing
from peakfinder.io.text import read_text
from peakfinder.lexicon import affect_intensity
from peakfinder.lexicon.language import language_code
from peakfinder.lexicon.ratings import SHIPPED, shipped_languages, shipped_lexicon
from peakfinder.lexicon.spelling import plain
from recipes.lexicon import by_lemma, sources
from recipes.lexicon.embeddings import ENGLISH, MULTILINGUAL, TRANSLATING, embed
from recipes.lexicon.fitting import (
    COMMON_WORDS,
    TRANSFER_NORMS_SHARE,
    VALENCE_POWER,
    bags,
    fit_words,
    kernel_features,
    kernel_ridge,
    ngram_features,
    non_name_weights,
    signed_power,
    single_word_bags,
)
from recipes.lexicon.lemmas import Lemmatiser, lemmatised

ENGLISH_FORMS, OTHER_FORMS = 64_000, 70_000  # compounding languages need more
FUNCTION_WORDS = 40  # this many of a language's commonest words count as function words
FOLDS = 5
# Chosen by cross-validation on EmoBank's training split; --check prints it.
NORMS_SHARE = np.array([0.1, 0.25])  # of valence and arousal that comes from word norms alone
AROUSAL_GAIN = 1.5
TRANSFER_POWER = 1.15  # for valence in other languages
NEAR_NEUTRAL = 0.1  # the most that a function word may have on either scale


def _correlation(left: np.ndarray, right: np.ndarray) -> str:
    return f"{np.corrcoef(left, right)[0, 1]:.3f}"


def _word_vectors(words: list[str], second: str, work: Path) -> np.ndarray:
    """Unit vectors from two encoders, which err in different ways."""
    return np.hstack([embed(words, each, work) for each in (MULTILINGUAL, second)]) / 2**0.5


def _predicted_norms(vectors: np.ndarray, data: Path, work: Path) -> np.ndarray:
    """The Glasgow Norms' valence and arousal, as predicted for English words' vectors."""
    norms = sources.glasgow(data)
    rated = sources.word_forms(norms.rows)
    human = np.array([norms.rate(word) for word in rated], np.float32)
    return kernel_ridge(_word_vectors(rated, ENGLISH, work), human, vectors)


def _name_labels(words: list[str], texts: list[str], non_names: set[str]) -> np.ndarray:
    """0 for a name, 1 for any other word, else NaN. A name has a capital inside a sentence."""
    mid_sentence = Counter(re.findall(r"(?<=[a-z,] )[A-Za-z][a-z]+", "\n".join(texts)))
    labels = np.full(len(words), np.nan)
    for row, word in enumerate(words):
        capital, lower = mid_sentence[word.title()], mid_sentence[word]
        stems = {word.removesuffix(end) for end in ("s", "es", "'s", "ed", "d", "ing", "ly")}
        stems.add(re.sub("ie[sd]$", "y", word))
        if word in non_names:
            labels[row] = 1
        elif capital >= max(3 * lower, 1):
            labels[row] = 0
        elif stems & non_names or lower >= max(2 * capital, 2):
            labels[row] = 1
    return labels


def rate_english(words: list[str], data: Path, work: Path, check: bool) -> dict[str, np.ndarray]:
    """Rate words so that they fit the Glasgow Norms, and their means fit EmoBank's sentences."""
    non_names = sources.word_forms([*sources.glasgow(data).rows, *sources.translations(data, "nl")])
    words = list(dict.fromkeys([*words, *non_names]))
    index = {word: row for row, word in enumerate(words)}
    vectors = _word_vectors(words, ENGLISH, work)
    features = kernel_features(vectors, np.arange(min(COMMON_WORDS, len(words))))
    identity = sparse.eye_array(len(words), dtype=np.float32, format="csr")

    from_norms = _predicted_norms(vectors, data, work)
    corpora = sources.emotion_corpora(data)
    emotions = np.hstack(
        [fit_words(bags(texts, index, 0.5), y, features, 0.4 * identity, 4) for texts, y in corpora]
    )
    emotions = (emotions - emotions[:COMMON_WORDS].mean(0)) / emotions[:COMMON_WORDS].std(0)

    sentences, truth = sources.emobank(data, "train")
    written = [*sentences, *corpora[0][0], *corpora[1][0]]
    affect_weight = non_name_weights(
        _name_labels(words, written, set(non_names)), features, 0 * identity
    )
    function = np.isin(words, sources.listed_words("en", "function"))
    affect_weight[function] = 0.5
    affect_weight[np.isin(words, sources.listed_words("en", "groups"))] = 0

    means = bags(sentences, index, 1)
    fold = np.random.default_rng(0).permutation(len(truth)) % FOLDS
    hidden = [None, *range(FOLDS if check else 0)]
    targets = np.hstack([np.where((fold == each)[:, None], np.nan, truth) for each in hidden])
    predictors = np.hstack([features, 2 * from_norms, 2 * abs(from_norms[:, :1]), 0.07 * emotions])
    samples = means @ sparse.diags_array(affect_weight.astype(np.float32))
    versions = []
    for fitted in np.hsplit(fit_words(samples, targets, predictors, identity, 2), len(hidden)):
        blend = fitted + NORMS_SHARE * (from_norms * ~function[:, None] - fitted)
        valence, arousal = (affect_weight[:, None] * blend).T
        valence = signed_power(valence.clip(-1, 1), VALENCE_POWER)
        ratings = np.column_stack([valence, np.tanh(AROUSAL_GAIN * arousal)])
        ratings[function] = ratings[function].clip(-NEAR_NEUTRAL, NEAR_NEUTRAL)
        versions.append(ratings)
    if check:
        found = np.zeros((len(truth), 3))
        for each, ratings in enumerate(versions[1:]):
            found[fold == each] = (means @ np.c_[ratings, affect_intensity(*ratings.T)])[
                fold == each
            ]
        scores = map(_correlation, found.T, (*truth.T, affect_intensity(*truth.T)))
        print("EmoBank train, cross-validated r (valence, arousal, Eq. 1):", *scores)
    return dict(zip(words, versions[0], strict=True))


def rate_by_transfer(
    words: list[str], language: str, data: Path, work: Path, check: bool
) -> dict[str, np.ndarray]:
    """Rate another language's words from English words near them, translations and adjectives."""
    english_lexicon = shipped_lexicon("en")
    pairs = [(plain(a), plain(b)) for a, b in sources.translations(data, language).items()]
    polarity = sources.polarities(data, language)
    non_names = sources.word_forms([*(word for _, word in pairs), *filter(str.islower, polarity)])
    words = list(dict.fromkeys([*words, *non_names]))
    index = {word: row for row, word in enumerate(words)}
    pairs = [
        (source, word) for source, word in pairs if source in english_lexicon.rows and word in index
    ]
    adjectives = [word for word in polarity if word in index]
    common = list(english_lexicon.rows)[:COMMON_WORDS]

    # The English words follow the language's own. They have vectors, and no n-grams.
    vectors = _word_vectors([*words, *common], TRANSLATING, work)
    english_rows = len(words) + np.arange(len(common))
    features = kernel_features(vectors, np.r_[: min(COMMON_WORDS, len(words)), english_rows])
    spelling = ngram_features(words)
    spelling.resize(len(vectors), spelling.shape[1])

    english_sources = [*common, *(source for source, _ in pairs)]
    source_ratings = np.array([english_lexicon.rate(word) for word in english_sources])
    is_name = ~source_ratings[: len(common)].any(axis=1)
    is_neutral = is_name | np.isin(common, sources.listed_words("en", "function"))
    # Valence that was fitted to English sentences transfers less well than the word norms do.
    valence = signed_power(source_ratings[:, 0], 1 / VALENCE_POWER)
    from_norms = _predicted_norms(_word_vectors(english_sources, ENGLISH, work), data, work)[:, 0]
    source_ratings[:, 0] = (
        valence + TRANSFER_NORMS_SHARE * (from_norms - valence)
    ) * source_ratings.any(axis=1)
    targets = np.vstack([source_ratings, *([polarity[word], np.nan] for word in adjectives)])
    own = [index[word] for word in [*(word for _, word in pairs), *adjectives]]
    rows = np.r_[english_rows, own].astype(int)
    # One word in five that has a translation is hidden from a second fit, for --check.
    hidden = (rows < len(words)) & (rows % FOLDS == 0)
    both = np.hstack([targets, np.where(hidden[:, None], np.nan, targets)])
    fitted = fit_words(single_word_bags(rows, len(vectors)), both, features, 0.8 * spelling, 0.3)
    fitted += np.nanmean(both - fitted[rows], axis=0)

    labels = np.r_[np.full(len(words), np.nan), ~is_name]
    for word, row in index.items():  # a name keeps its spelling, and is not far commoner abroad
        if english_lexicon.rows.get(word, np.inf) < 2 * row and english_lexicon.rate(word) == (
            0,
            0,
        ):
            labels[row] = 0
    labels[[index[word] for word in map(plain, filter(str.istitle, polarity)) if word in index]] = 0
    labels[[index[word] for word in non_names]] = 1
    affect_weight = non_name_weights(labels, features, 0.7 * spelling)[: len(words)]
    if neutral := [
        word for kind in ("function", "groups") for word in sources.listed_words(language, kind)
    ]:
        affect_weight[np.isin(words, neutral)] = 0
    else:  # without lists of its own, a word is neutral where the nearest English one is
        if language in wordfreq.available_languages():
            affect_weight[np.isin(words, wordfreq.top_n_list(language, FUNCTION_WORDS))] = 0
        for block in np.array_split(np.arange(len(words)), len(words) // 5000 + 1):
            affect_weight[block] *= ~is_neutral[
                (vectors[block] @ vectors[english_rows].T).argmax(axis=1)
            ]
    ratings = (fitted[: len(words)] * affect_weight[:, None]).clip(-1, 1)
    ratings[:, ::2] = signed_power(ratings[:, ::2], TRANSFER_POWER)

    if check and pairs:
        norms = sources.glasgow(data)
        held = [(a, index[b]) for a, b in pairs if a in norms.rows and index[b] % FOLDS == 0]
        human = np.array([norms.rate(source) for source, _ in held])
        for name, columns in (("known", slice(0, 2)), ("hidden", slice(2, 4))):
            found = ratings[[row for _, row in held], columns]
            print(
                f"Glasgow, {len(held)} translations {name}, r:",
                *map(_correlation, found.T, human.T),
            )
    if check and (unseen := [word for word in adjectives if index[word] % FOLDS == 0]):
        found = ratings[[index[word] for word in unseen], 2]
        print(
            f"{len(unseen)} hidden adjectives, r:",
            _correlation(found, [polarity[each] for each in unseen]),
        )
    return dict(zip(words, ratings[:, :2], strict=True))


def rate_by_lemma(language: str, data: Path, work: Path) -> tuple[dict[str, np.ndarray], list[str]]:
    """The ratings and the pronouns of a language that has a dictionary and lists of its own."""
    if not sources.translations(data, language):
        raise InputError(
            f"{data / 'word_norms'}: en_{language}_translations.json is missing. "
            "lexicons/README.md says where it comes from."
        )
    lemmatiser, lemma_of = Lemmatiser(language, data), lemmatised(language, data)
    fitted = by_lemma.fit_lemmas(lemma_of, language, data, work)
    ratings = by_lemma.rate_forms(lemma_of, fitted, lemmatiser)
    return by_lemma.entries(ratings, lemmatiser), by_lemma.pronouns(lemma_of, lemmatiser)


def _write(text: str, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with replacing(path) as draft:
        draft.write_text(text, "utf-8", newline="\n")


def write_lexicon(ratings: dict[str, np.ndarray], path: Path) -> None:
    rounded = (np.array(list(ratings.values()), float).round(2) + 0.0).tolist()
    lines = (f"{word}\t{v:g}\t{a:g}\n" for word, (v, a) in zip(ratings, rounded, strict=True))
    _write("word\tvalence\tarousal\n" + "".join(lines), path)


def write_pronouns(pronouns: list[str], path: Path) -> None:
    _write(textwrap.fill(" ".join(pronouns), 100, break_on_hyphens=False) + "\n", path)


def vocabulary(language: str, word_list: Path | None) -> list[str]:
    """Commonest first. A word list gives the first word of each line."""
    if word_list:
        lines = read_text(word_list).splitlines()
        if words := sources.word_forms(re.split(r"[\s,;]", line.strip())[0] for line in lines):
            return words
        raise InputError(f"{word_list}: there are no words. Write one on each line.")
    if language not in wordfreq.available_languages():
        raise InputError(f"wordfreq has no list for {language}. Give one with --words.")
    size = ENGLISH_FORMS if language == "en" else OTHER_FORMS
    return sources.word_forms(wordfreq.top_n_list(language, 2 * size))[:size]


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("language")
@click.option("--words", type=click.Path(path_type=Path), help="One a line, commonest first.")
@click.option("-o", "--output", type=click.Path(path_type=Path), help="[default: where it is used]")
@click.option("--work", type=click.Path(path_type=Path), default="build/lexicon", show_default=True)
@click.option("--check", is_flag=True, help="Print cross-validated correlations too.")
def main(
    data: Path, language: str, words: Path | None, output: Path | None, work: Path, check: bool
) -> None:
    if not (code := language_code(language)):
        raise click.BadParameter(f"{language} is no language. Give a code such as de.")
    output = output or (SHIPPED if code in shipped_languages() else data_folder()) / f"{code}.tsv"
    try:
        if code == "en":
            ratings = rate_english(vocabulary(code, words), data, work, check)
        elif words or not (sources.WORD_LISTS / f"{code}.rated.txt").exists():
            ratings = rate_by_transfer(vocabulary(code, words), code, data, work, check)
        else:
            ratings, pronouns = rate_by_lemma(code, data, work)
            write_pronouns(pronouns, output.parent / "pronouns" / f"{code}.txt")
        write_lexicon(ratings, output)
    except (InputError, OSError) as error:
        raise click.ClickException(str(error)) from error
    print(f"Wrote {len(ratings):,} words to {output}")


if __name__ == "__main__":
    main()
