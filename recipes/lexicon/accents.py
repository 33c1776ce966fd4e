"""Words as they are typed on a keyboard that lacks their accents."""

import unicodedata

_WITHOUT_DECOMPOSITION = str.maketrans({"ł": "l", "œ": "oe", "æ": "ae"})
_UMLAUTS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue"})


def unaccented(word: str) -> str:
    letters = unicodedata.normalize("NFD", word.translate(_WITHOUT_DECOMPOSITION))
    return "".join(each for each in letters if not unicodedata.combining(each))


def unaccented_spellings(word: str, language: str) -> list[str]:
    """German has two ways: "wütend" becomes "wutend" or "wuetend"."""
    if word.isascii():
        return []
    written_out = word.translate(_UMLAUTS) if language == "de" else word.replace("œ", "oe")
    return sorted({unaccented(word), written_out} - {word})
