"""Short words that French, Italian and Portuguese join to a word by an apostrophe or a hyphen."""

import re

_CLITICS = {
    "fr": re.compile(
        r"\b(?:[cçdjlmnst]|(?:jus|lors|puis|quoi|quel|pres)?qu)'"
        r"|(?<!rendez)-(?:je|tu|ils?|elles?|on|[nv]ous|[mt]oi|les?|la|lui|leur|en|y|ce|ci|là"
        r"|[mt]'(?:en|y)|t(?=-))(?![\w'])"
    ),
    "it": re.compile(r"\b\w+'(?=[aeiouhàèéìòù])"),  # any word may lose its last vowel before one
    "pt": re.compile(
        r"\bd'|-(?:[mts]e|lhes?|vos|(?:[lnmt]|lh)?[oa]s?)"
        r"(?:-(?:ei|[áã]s?|ão|emos|eis|i[ae]s?|iam|íamos))?(?!\w)(?!-(?!l[oa]))"  # amar-te-ei
    ),
}
# A Portuguese infinitive loses its r before these pronouns: amá-lo, perdê-la.
_SHORT_INFINITIVE = re.compile(r"[áêiíô](?=-l[oa]s?\b)")
_INFINITIVE_ENDINGS = {"á": "ar", "ê": "er", "i": "ir", "í": "ir", "ô": "or"}


def without_clitics(word: str, language: str | None) -> str:
    """What carries a plain word's meaning: amour in "l'amour", amo in "amo-te"."""
    if word.isalpha() or language not in _CLITICS:
        return word
    if language == "pt":
        word = _SHORT_INFINITIVE.sub(lambda vowel: _INFINITIVE_ENDINGS[vowel[0]], word)
    return _CLITICS[language].sub("", word) or word
