"""noScribe's HTML, where each segment is an anchor named ts_START_END_SPEAKER, in milliseconds."""

import re
from html.parser import HTMLParser

from peakfinder.transcripts.cues import Cue, ParsedTranscript, TranscriptFile
from peakfinder.transcripts.formats.speaker_labels import name_speakers

_ANCHOR = re.compile(r"#?ts_(\d{1,12})_(\d{1,12})(?:_(.*))?")
_STAMP = r"\[\d\d:\d\d:\d\d\]"
_PAUSE = r"\s*\((?:\W+|\d[^()]{0,30})\)\s*"  # "(...)" or "(12 seconds pause)", in any language


class _AnchorParser(HTMLParser):
    """Collects a cue for each anchor, and one without times for a paragraph typed in later."""

    def __init__(self) -> None:
        super().__init__()
        self.segments: list[tuple[Cue, list[str]]] = []  # each with the pieces of its text
        self._anchor = ""

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        # An editor may make the name a link, repeat it within a segment, or close it at once.
        names = (value or "" for key, value in attrs if tag == "a" and key in ("name", "href"))
        match = next(filter(None, map(_ANCHOR.fullmatch, names)), None)
        line = self.getpos()[0]
        if match and match[0] != self._anchor:
            self._anchor = match[0]
            start, end = int(match[1]) / 1000, int(match[2]) / 1000
            self.segments.append((Cue(start, end, "", match[3] or "", line), []))
        elif tag == "p" and self.segments:  # above the first anchor are the title and settings
            self.segments.append((Cue(speaker=self.segments[-1][0].speaker, line=line), []))
        elif tag == "br":
            self.handle_data(" ")

    def handle_data(self, data: str) -> None:
        if self.segments and self.cdata_elem is None:  # not in a style or a script
            self.segments[-1][1].append(data)


def read(source: TranscriptFile) -> ParsedTranscript:
    """Each segment at its anchor's times, without the labels and stamps in its text."""
    parser = _AnchorParser()
    try:
        parser.feed(source.text)
        parser.close()
    except AssertionError as error:  # how HTMLParser reports a broken declaration
        raise source.error(parser.getpos()[0], f"the HTML is damaged ({error}).") from None
    if not parser.segments:
        problem = "this HTML is not noScribe's. Save the transcript as SRT, .docx or plain text."
        raise source.error(None, problem)
    cues = [
        cue._replace(text=text)
        for cue, pieces in parser.segments
        if (text := " ".join(re.sub(_STAMP, " ", "".join(pieces)).split()))
        and not re.fullmatch(_PAUSE, text)
    ]
    return ParsedTranscript(name_speakers(cues))
