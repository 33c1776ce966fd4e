import pytest
from babel.numbers import format_compact_decimal, format_decimal
from hypothesis import given
from hypothesis import strategies as st

from peakfinder.comments.inputs.likes import parse_likes

LOCALES = "en en_IN es pt_BR fr de de_CH it nl cs ro pl ru tr id vi ar_EG fa hi bn ja ko zh zh_TW"


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("12 mil", 12_000),
        ("1,2\xa0mil", 1200),
        ("1,2 mil.", 1_200_000),
        ("1.2万", 12_000),
        ("3.4천", 3400),
        ("1,5 тыс.", 1500),
        ("2,1 Mio", 2_100_000),
        ("1.2K likes", 1200),
        ("1.2M", 1_200_000),
        ("1,23,456", 123_456),
        ("12.0", 12),
        (7, 7),
        (None, 0),
        ("-3", 0),
        ("12 zorks", None),
        ("12 mice", None),
        ("1.5", None),
        ("many", None),
        (10**400, None),
    ],
    ids=lambda value: str(value)[:12],
)
def test_counts(text, count):
    assert parse_likes(text) == count


@pytest.mark.parametrize("locale", LOCALES.split())
@pytest.mark.parametrize("count", [7, 1200, 12_000, 340_000, 5_600_000])
def test_short_counts_as_each_language_shows_them(locale, count):
    assert parse_likes(format_compact_decimal(count, locale=locale, fraction_digits=1)) == count


@given(st.integers(0, 10**8), st.sampled_from(LOCALES.split()))
def test_any_whole_count_in_any_language(count, locale):
    assert parse_likes(format_decimal(count, locale=locale, numbering_system="default")) == count
