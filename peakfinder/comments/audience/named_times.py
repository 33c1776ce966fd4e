"""The times in a video that a comment names."""

import re
import unicodedata

from peakfinder.io.times import parse_time

_TIME = r"(?:\d{1,2}:[0-5]?\d|\d{1,3}):[0-5]\d(?!:?\d)|(?:\d{1,2}h)?\d{1,3}m(?:in)? ?[0-5]?\ds\b"
_NAMED = re.compile(rf"(?<![a-z\d$€£])(?<!\d[:.,/])({_TIME})(?: ?(?:-|–|~|to) ?(?:{_TIME}))?")
_BOOKS = (
    "genesis|exodus|psalms?|proverbs|isaiah|jeremiah|matthew|luke|john|acts|romans|corinthians"
    "|galatians|ephesians|philippians|hebrews|revelations?|quran|surah"
)
_OTHER_MEANINGS = re.compile(
    r"https?://\S+"
    r"|\b\d\d?:\d\d ?(?:(?!am i\b)[ap]\.?m\b|o'?clock|utc\b|gmt\b|[ecp][sd]t\b|ces?t\b"
    r"|in the (?:morning|afternoon|evening))"
    rf"|\b(?:{_BOOKS}) \d{{1,3}}:\d\d\b(?:-\d+)?"
)
_MIN_LIST_TIMES = 4  # a comment with so many times is a list of chapters; set by hand


def named_times(text: str) -> tuple[list[float], str]:
    """The times that a comment names, in seconds, and its text without them.

    A range counts as its start. Lists of chapters or tracks, times of day, verses of scripture
    and 0:00, which viewers post as a link to replay the video, are left out.
    """
    times, words, is_list = _parsed(text)
    return [] if is_list else [time for time in times if time > 0], words


def is_chapter_list(text: str) -> bool:
    """Whether a comment is a list of chapters or tracks."""
    return _parsed(text)[2]


def _parsed(text: str) -> tuple[list[float], str, bool]:
    text = _OTHER_MEANINGS.sub(" ", unicodedata.normalize("NFKC", text).lower())
    parsed = (parse_time(each) for each in _NAMED.findall(text))
    times = list(dict.fromkeys(time for time in parsed if time is not None))
    words = " ".join(_NAMED.sub(" ", text).split())
    chapters = len(times) == 3 and times == sorted(times) and (times[0] == 0 or "\n" in text)
    return times, words, chapters or len(times) >= _MIN_LIST_TIMES
