"""Timed words as subtitles that fit a screen and stay long enough to be read."""

import unicodedata
from collections.abc import Callable, Iterator

import numpy as np

from peakfinder.core import Seconds, Span, Words
from peakfinder.core.series import groups
from peakfinder.core.words import joined
from peakfinder.export.captions import Caption
from peakfinder.export.labels import one_line

# As subtitlers have them: two lines of 42 characters, shown for one to seven seconds.
LINE_CHARACTERS = 42
_SHORTEST_CUE: Seconds = 1.0
_LONGEST_CUE: Seconds = 7.0


def caption_of(words: Words) -> Caption:
    """One speaker's words as one cue."""
    text = joined(words.text)
    return Caption(float(words.start[0]), float(words.end.max()), text, words.speaker[0])


def screenfuls(words: Words, fits: Callable[[Words], bool]) -> Iterator[Words]:
    """One speaker's words in parts whose text `fits` a screen, cut at pauses and commas."""
    if len(words) == 1 or (words.end.max() - words.start[0] <= _LONGEST_CUE and fits(words)):
        yield words
        return
    comma = np.array([not word[-1].isalnum() for word in words.text[:-1]])
    centred = -2 * np.linspace(-1, 1, len(words) + 1)[1:-1] ** 4
    cut = 1 + int(np.argmax((words.start[1:] - words.end[:-1]).clip(0, 1) + comma / 2 + centred))
    yield from screenfuls(words[:cut], fits)
    yield from screenfuls(words[cut:], fits)


def subtitles(words: Words, span: Span, delay: Seconds, *, named: bool) -> list[Caption]:
    """Cues for the words of a span, kept inside it and then moved by `delay`.

    If they are `named`, the first cue and each at a change of speaker starts with the name.
    """

    def label(part: Words) -> str:
        return f"{one_line(part.speaker[0])}: " if named and part.speaker[0] else ""

    def fits(part: Words) -> bool:
        return max(map(_width, _lines(part, label(part)))) <= LINE_CHARACTERS

    sentences = (words[rows] for _, rows in groups(words.sentence))
    parts = [part for sentence in sentences for part in screenfuls(sentence, fits)]
    parts.sort(key=lambda part: part.start[0])
    starts = np.clip([*(part.start[0] for part in parts), span.end], *span).tolist()
    cues, speaker = [], None
    for part, start, following in zip(parts, starts, starts[1:], strict=False):
        end = min(max(float(part.end.max()), min(start + _SHORTEST_CUE, following)), span.end)
        lines = _lines(part, label(part) if part.speaker[0] != speaker else "")
        cues.append(Caption(start + delay, max(end, start) + delay, "\n".join(lines)))
        speaker = part.speaker[0]
    return cues


def _lines(words: Words, label: str) -> tuple[str, ...]:
    """The text on one line if it fits, and else on two that are as even as can be."""
    whole, texts = label + joined(words.text), words.text
    if _width(whole) <= LINE_CHARACTERS or len(texts) == 1:
        return (whole,)
    breaks = ((label + joined(texts[:cut]), joined(texts[cut:])) for cut in range(1, len(texts)))
    return min(breaks, key=lambda lines: max(map(_width, lines)))


def _width(line: str) -> int:
    """In characters, of which a Chinese, Japanese or Korean one counts twice."""
    return len(line) + sum(unicodedata.east_asian_width(each) in "WF" for each in line)
