"""A language's word forms and their lemmas, so that all forms of a word share one rating."""

from pathlib import Path

import wordfreq
from simplemma.strategies.dictionaries import DefaultDictionaryFactory

from peakfinder.lexicon.clitics import without_clitics
from peakfinder.lexicon.spelling import plain
from recipes.lexicon import enclitics, sources
from recipes.lexicon.accents import unaccented_spellings

# Ranks in wordfreq's list, set by hand.
_FORMS = 250_000  # rarer forms are mostly misspelt
_LEMMA_RANK = 45_000  # a word is rated if one of its forms is commoner than this
_UNKNOWN_RANK = 20_000  # rarer forms that the dictionary lacks are mostly names or foreign


class Lemmatiser:
    """Simplemma's dictionary, with pronouns on verbs, and the words that are their own lemma."""

    def __init__(self, language: str, data: Path) -> None:
        self.language = language
        self._entry = DefaultDictionaryFactory().get_dictionary(language).get
        # The dictionary has one lemma for a form, and takes many a noun for a form of a verb.
        translated = sources.translations(data, language).values()
        self.headwords = {
            plain(word): word if language == "de" else plain(word)
            for word in translated
            if word.isalpha()
        }

    def lemma(self, form: str) -> str | None:
        """The lemma as it is written, capitals included. None where the dictionary has none."""
        if form in self.headwords:
            return self.headwords[form]
        spellings = [form, form.title()]
        if self.language == "de" and "ss" in form:
            spellings = ["ß".join(each.rsplit("ss", 1)) for each in spellings] + spellings
        if lemma := next(filter(None, map(self._entry, spellings)), None):
            return self.headwords.get(plain(lemma), lemma)
        return None

    def verb_with_pronouns(self, form: str) -> tuple[str, bool] | None:
        """As `enclitics.verb_with_pronouns`, but an English word such as "private" is no verb."""
        found = enclitics.verb_with_pronouns(form, self.language, self._entry)
        if found and wordfreq.zipf_frequency(form, "en") > max(
            wordfreq.zipf_frequency(form, self.language) + 0.5, 3
        ):
            return None
        return found


def lemmatised(language: str, data: Path) -> dict[str, str]:
    """Each form's lemma, commonest form first."""
    lemmatiser = Lemmatiser(language, data)
    forms = sources.word_forms(wordfreq.top_n_list(language, _FORMS))
    forms = [form for form in forms if without_clitics(form, language) == form]
    found: dict[str, str] = {}
    accented: dict[str, str] = {}
    rated = set(lemmatiser.headwords.values())
    for rank, form in enumerate(dict.fromkeys([*forms, *lemmatiser.headwords])):
        lemma = lemmatiser.lemma(form) or accented.get(form)
        if form not in accented and (verb := lemmatiser.verb_with_pronouns(form)):
            lemma = lemmatiser.headwords.get(form, verb[0])
        if not lemma and rank < _UNKNOWN_RANK:
            lemma = form
        if lemma and (rank < _LEMMA_RANK or lemma in rated):
            found[form] = lemma
            rated.add(lemma)
            for spelling in unaccented_spellings(form, language):
                accented.setdefault(spelling, lemma)
    return found
