"""Times in plain text that do not open the speech after them.

Show notes list the times of chapters, and some transcribers stamp a paragraph at its end. Read as
starts, both give a pace at which nobody speaks.
"""

import re
from collections import Counter
from itertools import pairwise
from math import isnan
from typing import NamedTuple

import numpy as np

from peakfinder.core import Seconds
from peakfinder.core.sentences import ends_sentence
from peakfinder.io.times import parse_time
from peakfinder.transcripts.formats.speaker_labels import is_name
from peakfinder.transcripts.formats.timed_lines import CLOCK, Line
from peakfinder.transcripts.pace import LONG_TURN, USUAL_PACE
from peakfinder.transcripts.unspaced import size_in_words

# All are set by hand.
CHAPTER_PACE = 1.5  # seconds a word; times further apart than this do not time the words between
_LONGEST_TITLE = 120  # characters
_NOTES_LINES = 200  # show notes lie within this many lines of a file's top or bottom
_CHAPTER = re.compile(
    rf"\W*+({CLOCK})(?: ?[-–] ?{CLOCK})?+\W++(\w.*)|(\W*+\w.*?)[\s\[(]({CLOCK})\W*+"
)
_CHAPTERS_HEADING = (
    r"(?i)\b(?:chapters?|time ?stamps|time ?codes|topics|outline|notes|links|highlights|contents"
    r"|episode|kapitel|hoofdstukken|chapitres|capítulos)\b"
)
_AT_LINE_END = rf"(?:[\[(]({CLOCK})[\])]|(?<!\S)({CLOCK}))\.?$"
# "— Ana, 00:01", "- Ana (00:01)" or "[Ana, 00:01]" after a sentence, or "Ana, 00:01" on its own.
# With only a space before the time, it may be a reference: "— John 3:16".
_SIGNATURE = (
    r"(?:(?:^|(?<=[^\w\s,]) ++)(?:(?:--?|[–—~]) ?|[\[(](?=[^,]++, \d))|^(?=[^,]++, \d))"
    r"(?P<name>[^\W\d][^][(),:–—]{0,39}?)(?:, |,? (?:[-–—] |at |[\[(])| (?=0))"
    rf"(?P<time>{CLOCK})[\])]?\.?$"
)


class Paragraph(NamedTuple):
    """The lines above a stamp, and that stamp's time."""

    lines: list[Line]
    time: Seconds
    speaker: str = ""  # where the stamp has a name


class _Title(NamedTuple):
    """A short line with a time at its start or end, which may name a chapter."""

    row: int
    time: Seconds
    size: float  # in words
    listed: bool  # a bullet or the time comes first


def chapter_lines(lines: list[Line]) -> list[Line]:
    """The lines that list chapters: titles far apart in time, beside the transcript proper."""
    blocks: list[list[_Title]] = []
    rows = range(len(lines))
    outer = [*rows[:_NOTES_LINES], *rows[_NOTES_LINES:][-_NOTES_LINES:]]
    for title in filter(None, (_title(row, lines[row]) for row in outer)):
        # A transcript that follows the list at once starts again from the beginning.
        if blocks and blocks[-1][-1].row == title.row - 1 and title.time > blocks[-1][0].time:
            blocks[-1].append(title)
        else:
            blocks.append([title])
    sparse = [block for block in blocks if len(block) > 1 and _pace(block) > CHAPTER_PACE]
    return [line for block in sparse for line in _as_chapters(block, lines)]


def _as_chapters(block: list[_Title], lines: list[Line]) -> list[Line]:
    """A block's lines and its heading, or none if they may be short turns of the transcript."""
    first, stop = block[0].row, block[-1].row + 1
    above = lines[first - 1].text if first else ""
    headed = len(above.split()) <= LONG_TURN and bool(re.search(_CHAPTERS_HEADING, above))
    if not (headed or (len(block) > 2 and all(title.listed for title in block))):
        return []
    labels = Counter(map(_label, lines))
    if any(name and labels[name] > 1 for name in map(_label, lines[first:stop])):
        return []
    before, after = ([x for x in part if x.style] for part in (lines[:first], lines[stop:]))
    if len(before) + len(after) > 1:  # the transcript has times of its own
        times = [title.time for title in block]
        restarts = any(x.start > min(times) for x in before)
        restarts |= any(x.start < max(times) for x in after)
        own_style = all(x.style != lines[first].style for x in before + after)
        is_list = restarts and (headed or own_style or not first)
    else:
        words = sum(size_in_words(line.text) for line in lines)
        is_list = words > 3 * sum(title.size for title in block)
    return lines[first - headed : stop] if is_list else []


def _title(row: int, line: Line) -> _Title | None:
    text = re.sub(r"\(?https?://[^\s)]+\)?", "", line.text) if "://" in line.text else line.text
    if len(text) > _LONGEST_TITLE or not (found := _CHAPTER.fullmatch(text)):
        return None
    time, size = parse_time(found[1] or found[4]), size_in_words(found[2] or found[3])
    listed = bool(found[1] or re.match(r"[-*•+] |\d+[.)] ", text))
    return None if time is None else _Title(row, time, size, listed)


def _label(line: Line) -> str:
    """What may be the name of a line's speaker; "" if there is none."""
    name, colon, _ = (line.rest or line.text).partition(": ")
    return line.name or (name if colon else "")


def _pace(block: list[_Title]) -> float:
    """The middle one of the paces from each title to the next."""
    paces = sorted(abs(b.time - a.time) / a.size for a, b in pairwise(block))
    return paces[(len(paces) - 1) // 2]


def stamped_paragraphs(lines: list[Line]) -> list[Paragraph]:
    """The paragraphs of a text in which a stamp follows each one; none for any other text.

    The stamp closes the paragraph's last line, or has a line of its own. Text after the last stamp
    is a paragraph with NaN for its time.
    """
    if all(isnan(_closing_stamp(line)[1]) for line in lines[:_NOTES_LINES]):
        return []
    paragraphs = [Paragraph([], np.nan)]
    alone = at_end = leading = 0
    for line in lines:
        text, time, speaker = _closing_stamp(line)
        if text:
            paragraphs[-1].lines.append(Line(line.number, text))
        if isnan(time):
            leading += bool(line.style)
        elif paragraphs[-1].lines:
            alone, at_end = alone + (not text), at_end + bool(text)
            paragraphs[-1] = paragraphs[-1]._replace(time=time, speaker=speaker)
            paragraphs.append(Paragraph([], np.nan))
        else:
            leading += 1
    *stamped, rest = paragraphs
    rising = sum(a.time <= b.time for a, b in pairwise(stamped))
    if len(stamped) < 2 or 4 * leading > len(stamped) or rising < 0.75 * (len(stamped) - 1):
        return []
    if at_end > alone:
        follows = at_end >= len(lines) / 4 or not rest.lines
    else:
        # Stamps on lines of their own may as well open the paragraphs, under a heading.
        top = stamped[0].lines[-1].text
        footer = ends_sentence(stamped[-1].lines[-1].text) and len(rest.lines) == 1
        # Text right under a name and a time is what that speaker says.
        footer &= not stamped[-1].speaker or lines[-1].number > lines[-2].number + 1
        unstamped = rest.lines and (ends_sentence(rest.lines[0].text) or not footer)
        follows = not unstamped and (ends_sentence(top) or size_in_words(top) >= LONG_TURN)
    return (paragraphs if rest.lines else stamped) if follows else []


def _closing_stamp(line: Line) -> tuple[str, Seconds, str]:
    """A line's text without the stamp at its end, that stamp's time or NaN, and its name or ""."""
    tail = line.text[-30:].rstrip("*")
    if ":" not in tail or not isnan(line.end):
        return line.text, np.nan, ""
    signed = re.search(_SIGNATURE, plain := line.text.strip("*_"))
    if signed and is_name(signed["name"]) and (time := parse_time(signed["time"])) is not None:
        return plain[: signed.start()], time, signed["name"]
    if not (found := re.search(_AT_LINE_END, tail)):
        return line.text, np.nan, ""
    text = line.text.rstrip("*")[: found.start() - len(tail)].rstrip(" \t*").lstrip("# ")
    after_sentence = ends_sentence(text)
    opens_turn = line.style and (line.rest or (line.name and not after_sentence))
    mentioned = text and found[2] and found[2].count(":") < 2 and not after_sentence
    time = None if opens_turn or mentioned else parse_time(found[1] or found[2])
    return (line.text, np.nan, "") if time is None else (text, time, "")


def stamps_are_starts(paragraphs: list[Paragraph]) -> bool:
    """Whether the stamp after a paragraph gives its start, as the pace shows, and not its end."""
    stamped = [each for each in paragraphs if not isnan(each.time)]
    needed = (
        np.array([sum(size_in_words(x.text) for x in each.lines) for each in stamped]) * USUAL_PACE
    )
    lengths = np.diff([each.time for each in stamped], prepend=0).clip(0.1)

    def misfit(ratios: np.ndarray) -> float:
        return float(np.minimum(abs(np.log(ratios)), 2).sum())

    # The first paragraph may come late, but it cannot end before its words are said.
    as_ends = misfit(lengths[1:] / needed[1:]) + misfit(np.minimum(2 * lengths[:1] / needed[:1], 1))
    return misfit(lengths[1:] / needed[:-1]) < as_ends - 0.5
