"""Counts of likes as sites display them in any language: 1,234, 1.2K, 12 mil or 1.2万."""

import re
import unicodedata
from collections import defaultdict
from functools import cache

_NO_COUNT = ("", "none", "null", "nan", "na", "n/a", "-")
_WHOLE = re.compile(r"\d{1,3}(?:[.,' ]\d\d)*(?:[.,' ]\d{3})+")  # India also groups by two digits
_NUMBER_AND_WORD = re.compile(r"(\d{1,12}(?:[.,]\d{1,12})?(?:e\+?0?\d)?) ?(\D{0,30})")
_ARABIC_MARKS = str.maketrans("٫٬", ".,", "\u061c\u200e\u200f")  # the last three set the direction
_ENGLISH = {"": 1, "k": 10**3, "m": 10**6}
# No comment has so many likes. Without larger numbers, "B" is the Turkish thousand alone.
_BILLION = 10**9


def parse_likes(value: object) -> int | None:
    """The count in a cell or a JSON value: 0 if there is none, and None if it is unclear."""
    if value is None or (isinstance(value, int) and 0 <= value < _BILLION):
        return value or 0
    text = _normalised(str(value)).removesuffix("likes").removesuffix("like").strip()
    if text in _NO_COUNT or re.fullmatch(r"-\d+", text):  # voted down
        return 0
    if _WHOLE.fullmatch(text) and len(text) < 20:
        return int(re.sub(r"\D", "", text))
    if not (match := _NUMBER_AND_WORD.fullmatch(text)):
        return None
    number, word = float(match[1].replace(",", ".")), match[2]
    factor = _ENGLISH.get(word) or _number_words().get(word)
    return round(number * factor) if factor and (word or number.is_integer()) else None


def _normalised(text: str) -> str:
    text = unicodedata.normalize("NFKC", text).translate(_ARABIC_MARKS)
    return text.replace("’", "'").casefold().strip()


@cache
def _number_words() -> dict[str, int]:
    """The value of each word in CLDR's compact numbers on which all languages agree.

    A full stop counts where it tells two apart: "mil" is the Spanish and Portuguese thousand,
    and "mil." the Czech and Romanian million.
    """
    from babel import Locale, localedata

    languages = [name for name in localedata.locale_identifiers() if len(name) == 2]
    factors: defaultdict[str, set[int]] = defaultdict(set)
    for language in (*languages, "zh_Hant", "en_IN"):
        for by_plural in Locale.parse(language).compact_decimal_formats.values():
            for patterns in by_plural.values():
                for size, pattern in patterns.items():  # "10000": "00 mil"
                    digits = pattern.pattern.partition(";")[0].count("0")
                    if digits and int(size) < _BILLION:
                        word = _normalised(pattern.suffix[0].replace("'", ""))
                        factors[word].add(int(size) // 10 ** (digits - 1))
    agreed = {word: min(values) for word, values in factors.items() if len(values) == 1}
    return {word[:-1]: agreed[word] for word in agreed if word.endswith(".")} | agreed
