"""Cues as SubRip (SRT) or WebVTT text, for peaks and for transcripts alike."""

import html
import re
from collections.abc import Iterable
from typing import NamedTuple

from peakfinder.core import Findings, Seconds
from peakfinder.export.labels import one_line, printable, title

# SubRip has no escapes. Players obey <tags>, {\overrides} and \N, and take a line with an arrow
# for a cue's times; a word joiner, which has no width, keeps each of them from being recognised.
_SRT_MARKUP = re.compile(r"<(?=\s*[/\w])|\{(?=\\|\w:)|\\(?=[Nnh])|--(?=>)")
_WORD_JOINER = "\u2060"


class Caption(NamedTuple):
    """Text that is shown from `start` to `end`."""

    start: Seconds
    end: Seconds
    text: str
    speaker: str = ""


def peak_cues(findings: Findings) -> list[Caption]:
    """A cue per peak, in order of time: its title, then its words or else its reasons."""
    return [
        Caption(peak.start, peak.end, f"{title(peak)}\n{peak.text or '; '.join(peak.reasons)}")
        for peak in sorted(findings, key=lambda peak: peak.start)
    ]


def _stamp(seconds: Seconds, decimal_mark: str) -> str:
    whole, milliseconds = divmod(round(seconds * 1000), 1000)
    clock = f"{whole // 3600:02}:{whole // 60 % 60:02}:{whole % 60:02}"
    return f"{clock}{decimal_mark}{milliseconds:03}"


def _block(cue: Caption, text: str, decimal_mark: str) -> str:
    lines = "".join(f"{line}\n" for line in text.split("\n") if line.strip())  # a blank ends a cue
    return f"{_stamp(cue.start, decimal_mark)} --> {_stamp(cue.end, decimal_mark)}\n{lines}\n"


def srt(cues: Iterable[Caption]) -> str:
    """The cues as SubRip. A speaker's name goes before the text, as in "Ana: text"."""
    blocks = []
    for number, cue in enumerate(cues, 1):
        text = (f"{one_line(cue.speaker)}: " if cue.speaker else "") + printable(cue.text)
        inert = _SRT_MARKUP.sub(rf"\g<0>{_WORD_JOINER}", text)
        blocks.append(f"{number}\n{_block(cue, inert, ',')}")
    return "".join(blocks)


def webvtt(cues: Iterable[Caption]) -> str:
    """The cues as WebVTT. A speaker's name goes in a voice span, as in "<v Ana>text"."""
    blocks = ["WEBVTT\n\n"]
    for cue in cues:
        name = html.escape(one_line(cue.speaker), quote=False)
        voice = f"<v {name}>".replace("-->", "-- >") if name else ""  # an arrow would end the cue
        blocks.append(_block(cue, voice + html.escape(printable(cue.text), quote=False), "."))
    return "".join(blocks)
