"""The styles in which a line of plain text gives its time and its speaker."""

import re
from collections import Counter
from itertools import pairwise
from math import nan
from typing import NamedTuple

from peakfinder.io.times import clock, parse_time
from peakfinder.transcripts.formats.speaker_labels import is_name

CLOCK = r"\d{1,3}:\d\d?(?::\d\d?)?+(?:[.,]\d{1,9})?+(?!\d)"
NUMBER = r"-?\d{1,12}+(?:[.,]\d{1,20}+)?+(?:[eE][-+]?\d\d?)?+(?:m?s)?+"
_DECIMAL = r"\d{1,6}+\.\d{1,20}+"
TO = r" ?(?:-->|->|[-–—,]|to) ?"
_RANGE = rf"(?P<start>{CLOCK})(?:(?:{TO}|[ \t]++)(?P<end>{CLOCK}))?"
_DECIMALS = rf"(?P<start>{_DECIMAL})[ \t]++(?P<end>{_DECIMAL})"
_NAME = r"(?P<name>[^\s\[(:][^:\t]{0,79}?)"
_SECONDS = rf"[\[(] ?(?P<start>{NUMBER}){TO}(?P<end>{NUMBER}) ?[\])][ \t:]*+(?P<text>.*)"
_STYLES = {
    # [00:01] Ana: text       [0.00s -> 2.50s] text
    "bracket": rf"[\[(<{{] ?{_RANGE} ?[\])>}}][ \t:–-]*+(?P<text>.*)",
    "seconds": _SECONDS,
    # 00:01 Ana: text         0:01 alone on its line
    "clock": rf"{_RANGE}(?:[ \t:|–-]++|$)(?P<text>.*)",
    # Ana (00:01): text       Ana: [00:01] text         Ana [0.5 - 2.1]: text
    "name, bracket": rf"{_NAME}:?[ \t]*[\[(]{_RANGE}[\])][ \t:]*+(?P<text>.*)",
    "name, seconds": rf"{_NAME}:?[ \t]*{_SECONDS}",
    # Ana  0:01               [Ana 0:01] text           [Ana] 0:01, as Zoom saves captions
    "name, clock": rf"\[?{_NAME}\]?(?P<gap>:?[ \t]++)(?:[-–|•] )?{_RANGE}\]?"
    r"(?:[ \t:]++|$)(?P<text>.*)",
    # Ana, 0:01
    "name, comma": rf"(?:[–—] ?)?{_NAME}, {_RANGE}(?P<text>)$",
    # 0.5 text     [0.5] text     Ana 0.5 2.1 text     text 0.5 2.1
    "decimal": rf"\[?(?P<start>{_DECIMAL})(?P<end>)s?\]?[ \t:]++(?P<text>.*)",
    "name, decimal": rf"{_NAME}[ \t:]++{_DECIMALS}[ \t]++(?P<text>.+)",
    "text, decimal": rf"(?P<text>.{{0,80}}?\S)[ \t]++{_DECIMALS}$",
    # Ana: text [00:01 - 00:04]
    "text, range": rf"(?P<text>.*\S) [\[(](?P<start>{CLOCK}){TO}(?P<end>{CLOCK})[\])]$",
}
_PATTERNS = {style: re.compile(pattern) for style, pattern in _STYLES.items()}
# With a single space before the time, "name, clock" is also how speech looks: "John 3:16 says".
ONE_SPACE, _ONE_SPACE_TEXT = "name clock", "name clock text"
# "13:32:05 From Ana to Everyone:", in Zoom's saved chat. Some other languages' words follow.
_ZOOM_STAMP = r"(?m)^(?:[\d/-]{8,10} )?(?P<time>\d\d:\d\d:\d\d)"
_ZOOM_CHAT = (
    rf"{_ZOOM_STAMP}\s++(?:From|Von|Van|De|Da) ++(?P<name>[^:\n]{{1,80}}?)"
    r"(?: ++(?:[Tt]o|an|aan|naar|para|[aà]) ++(?P<recipient>[^:\n]{1,100}+))? *+:"
)
# A recipient that speech, as in "From Paris to Rome:", does not have.
_ZOOM_RECIPIENT = (
    r"(?i)everyone|all|alle|iedereen|todos|tutti|tout le monde|.*\((?:dire[ck]t|priv).*\)"
)
_ZOOM_CHAT_SHARE = 0.8  # of the stamped lines. Set by hand.
# A time with a date or with AM or PM, where a stamp stands: first on its line, or after a name.
_WALL_CLOCK = (
    r"(?m)^(?P<before>[\[(]?|[^\n]{1,60}?(?:  |\t|\] | [\[(]))"
    r"(?P<date>\d{1,4}[-/.]\d\d?[-/.]\d{2,4},?[ T])?(?P<minute>\d\d?:\d\d)(?P<second>:\d\d)?"
    r"(?P<half>[ \u202f]?[AaPp][Mm]\b)?(?(date)|(?(half)|(?!)))"
)
_WALL_CLOCK_SHARE = 0.2  # of the lines; fewer such times belong to a heading. Set by hand.


class Line(NamedTuple):
    """A line that is not blank."""

    number: int
    text: str
    style: str = ""  # how it is timed, if it is
    start: float = nan
    end: float = nan
    name: str = ""
    rest: str = ""  # the text after the time and the name


def with_plain_clocks(text: str) -> str:
    """Text whose stamps of the time of day, such as 1:32 PM, are all written as 13:32:00."""

    def plain(match: re.Match[str]) -> str:
        time = parse_time(match["minute"] + (match["second"] or ":00") + (match["half"] or ""))
        if time is None:
            return match[0]
        return match["before"] + "0:" * (time < 3600) + clock(time)

    if re.search(r":\d\d.?[AaPp][Mm]|\d[-/.]\d{2,4},?[ T]\d\d?:", text[:5000]):
        converted, count = re.subn(_WALL_CLOCK, plain, text)
        if count > max(1, _WALL_CLOCK_SHARE * len(re.findall(r"(?m)^.", text))):
            text = converted
    return text


def is_zoom_chat(text: str) -> bool:
    """Speech can start with "From" too, but not with a name after nearly every stamp."""
    if not re.search(_ZOOM_CHAT, text[:5000]):
        return False
    messages = sum(
        bool(re.search(r"\t| [ :]", match[0]))
        or any(map(is_name, (match["name"], match["recipient"] or "")))
        for match in re.finditer(_ZOOM_CHAT, text)
    )
    return messages >= _ZOOM_CHAT_SHARE * len(re.findall(_ZOOM_STAMP, text))


def without_chat_wording(text: str) -> str:
    """Zoom's saved chat in the style of its captions, "[Ana] 13:32:05".

    In any other text, a stray message to a recipient becomes "13:32:05 Ana:".
    """

    def stray(match: re.Match[str]) -> str:
        is_message = re.fullmatch(_ZOOM_RECIPIENT, (match["recipient"] or "").strip())
        return f"{match['time']} {match['name']}:" if is_message else match[0]

    return re.sub(_ZOOM_CHAT, r"[\g<name>] \g<time>" if is_zoom_chat(text) else stray, text)


def parse_line(number: int, text: str) -> Line:
    """A line, with its time and speaker if it fits one of the styles."""
    if not re.search(r"\d", text[:100] + text[-4:]):
        return Line(number, text)
    plain = re.sub(r"^(?:#+|[-*•])[ \t]+", "", text.replace("**", ""))
    for style, pattern in _PATTERNS.items():
        if not (match := pattern.match(plain)):
            continue
        name = match["name"].strip() if style.startswith("name") else ""
        if name and not (style := _named_style(name, style, match)):
            continue
        start, end = parse_time(match["start"]), parse_time(match["end"]) if match["end"] else nan
        if start is not None and end is not None:
            return Line(number, text, style, start, end, name, match["text"])
    return Line(number, text)


def _named_style(name: str, style: str, match: re.Match[str]) -> str:
    """The style of a line if what stands before its time is a speaker, and not speech or a date."""
    if re.search(r"\b(?:19|20)\d\d\b|,$", name) or re.match(r"(?i)[ap]\.?m\b", match["text"]):
        return ""
    if style != "name, clock":
        lower_case_name = not match["text"] and len(name.split()) <= 3 and is_name(name.title())
        return style * (is_name(name) or lower_case_name)
    if len(match["gap"].lstrip(":")) > 1 or "\t" in match["gap"] or match.string[0] == "[":
        set_apart = not match["text"] or match.string.startswith(f"[{name}]")
        return style * (is_name(name) or (set_apart and len(name.split()) <= 8))
    return (_ONE_SPACE_TEXT if match["text"] else ONE_SPACE) * is_name(name)


def main_style(lines: list[Line]) -> str:
    """The style in which the file times its turns; "" if it does not."""
    styles = Counter(line.style for line in lines if line.style)
    style = max(styles, key=styles.__getitem__, default="")
    return style if style in ("", "bracket", "seconds") or _recurs(lines, style) else ""


def _recurs(lines: list[Line], style: str) -> bool:
    """Whether a style is the file's own. Speech can start with a time, but not line after line."""
    timed = [line for line in lines if line.style == style]
    if "decimal" in style or style in (_ONE_SPACE_TEXT, "text, range"):
        return len(timed) > max(len(lines) / (4 if style == _ONE_SPACE_TEXT else 2), 1)
    if style == "name, comma" and len(timed) == 1:  # as in "Monday, 1:30"
        return False
    alone = sum(not line.rest or style != "clock" for line in timed)
    # Google Meet gives a time every five minutes.
    if all(re.fullmatch(r"\W*\d\d:\d\d:\d\d\W*", line.text) for line in timed):
        above = sum(len(line.text.split()) for line in lines[: lines.index(timed[0])])
        if len(timed) > 1 or timed[0].start <= 5 * above:
            return True
    if len(timed) == 1:
        # A lone time far from the start is the recording's length, in a heading.
        leads = timed[0] is lines[0] or re.search(r"\t|  |[\])]:|: [\[(]", timed[0].text)
        return bool(leads) and (len(lines) == 1 or (alone > 0 and timed[0].start < 120))
    rising = sum(a.start <= b.start for a, b in pairwise(timed))
    return rising >= (len(timed) - 1) / 2 and len(timed) >= len(lines) / (100 if alone else 10)
