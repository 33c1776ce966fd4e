"""Times as people and programs spell them."""

import re
import unicodedata
from collections.abc import Sequence

import numpy as np

UNITS = {
    **dict.fromkeys(("ms", "msec", "millis", "millisecond", "milliseconds"), 0.001),
    **dict.fromkeys(("s", "sec", "secs", "second", "seconds"), 1.0),
    **dict.fromkeys(("m", "min", "mins", "minute", "minutes"), 60.0),
    **dict.fromkeys(("h", "hr", "hrs", "hour", "hours"), 3600.0),
}
_HALF_DAY = 12 * 3600.0
_CLOCK = re.compile(r"(?:(\d{1,4}):)?(\d{1,4}):([0-5]?\d|60)(?:[.,](\d{1,12})|:(\d{3}))?")
_DIGIT = re.compile(r"\d")
_AMOUNT = r"(-?\d{1,15}(?:[.,]\d{0,20})?|[.,]\d{1,20}) ?([a-z]{0,12}) ?"


def parse_time(text: str) -> float | None:
    """Seconds from 62.5, 62,5, 00:01:02,500, [1:02], 1m2.5s, 62500 ms or PT1M2.5S; else None.

    Two fields are minutes and seconds. A fraction is decimal, so ",08" is 80 ms. A time of day
    such as 1:32:05 PM counts from midnight.
    """
    if ":" not in text and text.replace(".", "", 1).isdecimal():
        return float(text)
    if clock := _CLOCK.fullmatch(text):
        hours, minutes, seconds, fraction, milliseconds = clock.groups()
        whole = int(hours or 0) * 3600 + int(minutes) * 60 + int(seconds)
        digits = fraction or milliseconds or "0"
        scale = 10 ** len(digits)
        return (whole * scale + int(digits)) / scale
    if len(text) > 60 or not _DIGIT.search(text):
        return None
    plain = unicodedata.normalize("NFKC", text).strip().lower().removeprefix("pt")
    if re.fullmatch(r"-?\d+(?:[.,]\d*)?e[-+]?\d\d?", plain):
        return float(plain.replace(",", "."))
    if ":" in plain:
        plain = plain.strip("[]()")
        # A time of day; a spreadsheet also shows the duration 0:01:02 as 12:01:02 AM.
        if twelve_hour := re.fullmatch(r"(\d\d?:\d\d:[\d.,]+) ?([ap])\.?m\.?", plain):
            time = parse_time(twelve_hour[1])
            afternoon = twelve_hour[2] == "p"
            return None if time is None else round(time % _HALF_DAY + afternoon * _HALF_DAY, 9)
        return parse_time(plain) if _CLOCK.fullmatch(plain) else None
    parts = re.findall(_AMOUNT, plain)
    if not parts or re.sub(_AMOUNT, "", plain):
        return None
    scales = [UNITS.get(unit or "s" * (len(parts) == 1)) for _, unit in parts]
    total = 0.0
    for (amount, _), scale in zip(parts, scales, strict=True):
        if scale is None:
            return None
        total += float(amount.replace(",", ".")) * scale
    return round(total, 9)


def parse_times(texts: Sequence[str]) -> list[float | None]:
    """`parse_time` for many texts; all at once where they have the usual form, 00:01:02.500."""
    joined = " ".join([*texts, ""])
    usual = r"(?:[0-9][0-9]:[0-5][0-9]:[0-5][0-9][.,][0-9]{3} )*+"
    if len(joined) != 13 * len(texts) or not re.fullmatch(usual, joined):
        return list(map(parse_time, texts))
    digits = np.frombuffer(joined.encode(), np.uint8).reshape(-1, 13) - float(ord("0"))
    milliseconds = [36e6, 36e5, 0, 6e5, 6e4, 0, 1e4, 1e3, 0, 100, 10, 1, 0]
    return ((digits * milliseconds).sum(axis=1) / 1000).tolist()


def frames_as_fractions(text: str) -> str:
    """Text whose editor's timecodes, such as 00:01:02:12, have decimals in place of frames.

    The file does not give its frame rate, so take the lowest usual one that fits its frames. A
    wrong rate moves a time by part of a second.
    """
    if not re.search(r"\d\d([:;])\d\d\1\d\d\1\d\d\b", text[:5000]):
        return text
    timecode = re.compile(
        r"(?<![\d:])(\d\d)(?:(?=:\d\d:\d\d:)|(?=;\d\d;\d\d;\d\d[\s\",]))"
        r".(\d\d).(\d\d).(\d\d)(?![\d:])"
    )
    most = max((int(fields[3]) for fields in timecode.findall(text)), default=0)
    rate = next(rate for rate in (25, 30, 50, 60, 100) if most < rate)
    return timecode.sub(lambda m: f"{m[1]}:{m[2]}:{m[3]}.{int(m[4]) * 1000 // rate:03}", text)


def past_midnight(times: np.ndarray) -> np.ndarray:
    """Times of day, in a file's order, that go on rising where the clock starts again.

    That is at midnight, or after 12:59 on a twelve-hour clock. NaN stays NaN.
    """
    known = ~np.isnan(times)
    step = np.diff(times[known], prepend=times[known][:1])
    unwrapped = times.astype(float)
    unwrapped[known] -= np.rint(step / _HALF_DAY).cumsum() * _HALF_DAY
    return unwrapped


def clock(seconds: float) -> str:
    """Whole seconds as a player shows them: 4:07 or 1:04:07."""
    minutes, second = divmod(int(seconds), 60)
    hour, minute = divmod(minutes, 60)
    return f"{hour}:{minute:02}:{second:02}" if hour else f"{minute}:{second:02}"
