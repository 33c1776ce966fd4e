"""Spanish and Italian verbs with pronouns written onto their end: dímelo, amarti."""

import re
from collections.abc import Callable, Iterator

Dictionary = Callable[[str], str | None]  # a form's lemma

# The group "person" is a first or second person. Italian "ci" mostly means "there".
_PRONOUNS = {
    "es": re.compile(r"(?:(?:se|te)?(?P<person>me|te|nos|os)|se)?(?:l[aoe]s?)?"),
    "it": re.compile(r"(?P<person>[mtv](?:i$|e(?=[ln])))?(?:[cs][ie]|glie?)?(?:l[aoei]|ne)?"),
}
# Imperatives of one syllable, which Italian joins by doubling the pronoun's first letter.
_SHORT_IMPERATIVES = {
    "es": {"di": "decir", "da": "dar", "haz": "hacer", "pon": "poner", "ten": "tener", "ve": "ir"},
    "it": {"di": "dire", "da": "dare", "fa": "fare", "sta": "stare", "va": "andare"},
}
_WITHOUT_STRESS = str.maketrans("áéíóú", "aeiou")


def verb_with_pronouns(form: str, language: str, lemma: Dictionary) -> tuple[str, bool] | None:
    """The verb's infinitive, and whether a first or second person is among its pronouns."""
    if language not in _PRONOUNS:
        return None
    verbs = _spanish_verbs if language == "es" else _italian_verbs
    # Spanish "dímelo" is di-me-lo, and Italian "fatelo" is fate-lo.
    cuts = range(2, len(form) - 1)
    for cut in cuts if language == "es" else reversed(cuts):
        pronouns = _PRONOUNS[language].fullmatch(form, cut)
        if pronouns and (verb := next(verbs(form[:cut], form[cut:], lemma), None)):
            return verb, bool(pronouns["person"])
    return None


def _is_spanish_infinitive(word: str | None, lemma: Dictionary) -> bool:
    """The dictionary has no parts of speech, but only a verb has an imperfect."""
    if not word or not word.endswith(("ar", "er", "ir", "ír")):
        return False
    imperfect = word[:-2] + ("ábamos" if word.endswith("ar") else "íamos")
    return word in ("ir", "ser", "ver") or lemma(imperfect) in (word, word + "se")


def _spanish_verbs(stem: str, pronouns: str, lemma: Dictionary) -> Iterator[str]:
    bare, listed_as = stem.translate(_WITHOUT_STRESS), lemma(stem + pronouns)
    if pronouns.startswith("os") and (listed_as or not bare.endswith(("r", "ndo"))):
        return
    if bare in _SHORT_IMPERATIVES["es"]:
        yield _SHORT_IMPERATIVES["es"][bare]
    candidates: list[str | None] = [bare]
    # Pronouns put the stress so far back that it needs an accent. Without one, a form that the
    # dictionary has is another word: "cállate", but "debate".
    if not listed_as or (bare != stem and listed_as.endswith(("r", "rse"))):
        if bare.endswith("mo") and pronouns.startswith("nos"):  # vámo-nos
            candidates.append(lemma(bare + "s"))
        elif bare.endswith(("a", "e", "i", "d", "ndo")) or (bare[-1], pronouns[0]) == ("n", "m"):
            candidates += [bare + "r", lemma(bare), lemma(bare + "n")]
    yield from (each for each in candidates if each and _is_spanish_infinitive(each, lemma))


def _italian_verbs(stem: str, pronouns: str, lemma: Dictionary) -> Iterator[str]:
    form = stem + pronouns
    doubled = stem[-1] == pronouns[0] and pronouns[0] != "l" and form != "fatti"  # dalla; facts
    if doubled and stem[:-1] in _SHORT_IMPERATIVES["it"]:
        yield _SHORT_IMPERATIVES["it"][stem[:-1]]
    if lemma(form):  # "parti" and "limiti" hold no pronoun
        return
    candidates: list[str | None] = []
    if stem.endswith("r"):
        candidates = [stem + "e", stem + "re"]
    elif len(stem) > 3 and stem.endswith(("a", "i", "te", "ndo", "iamo")):
        candidates = [stem + "re", lemma(stem), lemma(stem[:-1] + "iamo")]
    yield from (each for each in candidates if each and each.endswith("re") and lemma(each) == each)
