"""Plain text: lines with their times, turns under a name and a time, or no times at all."""

import re
from bisect import bisect
from collections import Counter
from itertools import pairwise, repeat, takewhile
from math import inf, isnan, nan
from typing import NamedTuple

from peakfinder.io.notes import note
from peakfinder.io.times import frames_as_fractions, parse_time, parse_times
from peakfinder.transcripts.cues import SIGN_OFF, Cue, ParsedTranscript, TranscriptFile, cues_of
from peakfinder.transcripts.formats.speaker_labels import is_name, name_speakers

_CLOCK = r"\d{1,3}:\d\d?(?::\d\d?)?+(?:[.,]\d{1,9})?+(?!\d)"
_NUMBER = r"-?\d{1,12}+(?:[.,]\d{1,20}+)?+(?:[eE][-+]?\d\d?)?+(?:m?s)?+"
_DECIMAL = r"\d{1,6}+\.\d{1,20}+"
_TO = r" ?(?:-->|->|[-–—,]|to) ?"
_RANGE = rf"(?P<start>{_CLOCK})(?:(?:{_TO}|[ \t]++)(?P<end>{_CLOCK}))?"
_DECIMALS = rf"(?P<start>{_DECIMAL})[ \t]++(?P<end>{_DECIMAL})"
_NAME = r"(?P<name>[^\s\[(:][^:\t]{0,79}?)"
_SECONDS = rf"[\[(] ?(?P<start>{_NUMBER}){_TO}(?P<end>{_NUMBER}) ?[\])][ \t:]*+(?P<text>.*)"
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
    # 0.5 text     [0.5] text     Ana 0.5 2.1 text     text 0.5 2.1
    "decimal": rf"\[?(?P<start>{_DECIMAL})(?P<end>)s?\]?[ \t:]++(?P<text>.*)",
    "name, decimal": rf"{_NAME}[ \t:]++{_DECIMALS}[ \t]++(?P<text>.+)",
    "text, decimal": rf"(?P<text>.{{0,80}}?\S)[ \t]++{_DECIMALS}$",
}
# With a single space before the time, "name, clock" is also how speech looks: "John 3:16 says".
_CLOSE, _CLOSE_TEXT = "name clock", "name clock text"
# 0.5 2.1 text, and Audacity's labels
_SPAN = rf"(?!\d+ \d{{3}}[.,]\d+\t)({_NUMBER})(?:[ \t]++|{_TO})({_NUMBER})(?:[ \t]++|: |$)(.*)"
# These styles open a turn in a file of another, if their time fits between its turns.
_MINGLING = ("bracket", "seconds", "name, bracket", "name, clock")
_TWO_NUMBERS = r"\W?\d[\d.,:]*+[^\w.,:]\W*+\d"
_EXPECTED = "a start, an end and the text"
_INLINE = rf"[\[(]({_CLOCK})[\])]|#(\d\d:\d\d:\d\d-\d)#"  # the second is f4's, after a paragraph
# What Otter, Teams, Google Meet and transcribers add to the speech.
_BOILERPLATE = (
    r"Transcribed by https://otter\.ai|.{1,80} (?:started|stopped) transcription"
    r"|.{1,80}  (?:joined|left) the meeting|\W*This editable transcript was computer generated.*"
    rf"|\W*(?:Meeting|Transcription) ended after [\d:]+\W*|{SIGN_OFF}"
)
_STOPPED = r"[^.?!]{1,90} [Tt]rans[ck]ri\w+(?: \w+)?"
_OVERLAP = 30.0  # seconds by which a turn may start out of order
_HEADING_LINES = 15
_WORDS_PER_STAMP = 600  # with more, about four minutes, the times say too little to be used


class _Line(NamedTuple):
    number: int
    text: str
    style: str = ""  # how it is timed, if it is
    start: float = nan
    end: float = nan
    name: str = ""
    rest: str = ""


def read(source: TranscriptFile) -> ParsedTranscript:
    """A cue for each time in the text, or for each paragraph where it has none."""
    if markup := re.match(r"(?i)\s*<(?:\?xml|!DOCTYPE|html|tt\b)", source.text):
        raise source.unexpected(1, "a format that we read, not XML or HTML", markup[0])
    whole = frames_as_fractions(source.text).replace(" Transcribed by https://otter.ai", "")
    rows = enumerate(whole.split("\n"), 1)
    filled = [(number, text) for number, raw in rows if (text := raw.strip())]
    # Audacity puts a label's frequencies on a line of their own.
    data = [(number, text) for number, text in filled if not text.startswith(("#", "\\\t", "```"))]
    spans = [re.match(_SPAN, text) is not None for _, text in data[:40]]
    if any(spans) and (sum(spans) >= len(spans) / 2 or (spans[0] and spans[-1])):
        return _spans(data, spans.index(True), source)
    boilerplate = re.compile(_BOILERPLATE).fullmatch
    lines = [_line(number, text) for number, text in filled if not boilerplate(text)]
    styles = Counter(line.style for line in lines if line.style)
    style = max(styles, key=styles.__getitem__, default="")
    # Speech can start or end with a time, but not line after line.
    if style and style not in ("bracket", "seconds") and not _recurs(lines, style):
        style = ""
    numeric = [line for line in lines if not style and re.match(_TWO_NUMBERS, line.text)]
    if len(numeric) > len(lines) / 2:
        raise source.unexpected(numeric[0].number, _EXPECTED, numeric[0].text)
    cues = _turns(lines, style, source) if style else _paragraphs(lines)
    cues = name_speakers(cues)
    # A few times in parentheses are references, as in "John (3:16)".
    if (
        style
        or re.search(r"\[\d+:\d|#\d\d:", source.text)
        or len(re.findall(_INLINE, source.text)) > 4
    ):
        following = [*(cue.start for cue in cues[1:]), nan]
        cues = [piece for pair in zip(cues, following, strict=False) for piece in _pieces(*pair)]
    stamps = sum(not (isnan(cue.start) and isnan(cue.end)) for cue in cues)
    if stamps and sum(cue.text.count(" ") for cue in cues) > stamps * _WORDS_PER_STAMP:
        note(f"{source.path}: its {stamps} time(s) lie too far apart to place the words by.")
        cues = [cue._replace(start=nan, end=nan) for cue in cues]
    elif stamps and isnan(cues[0].start):
        top = next((row for row, cue in enumerate(cues[:_HEADING_LINES]) if cue.speaker), 0)
        if all(isnan(cue.start) and not cue.text.endswith(tuple(".?!")) for cue in cues[:top]):
            source.skip_heading([cue.text for cue in cues[:top]])
            del cues[:top]
        cues[0] = cues[0]._replace(start=0.0) if isnan(cues[0].start) else cues[0]
    return ParsedTranscript(cues, timecode=True)


def _line(number: int, text: str) -> _Line:
    if not re.search(r"\d", text[:100]):
        return _Line(number, text)
    plain = re.sub(r"^(?:#+|[-*•])[ \t]+", "", text.replace("**", ""))
    for style, pattern in _STYLES.items():
        if not (match := re.match(pattern, plain)):
            continue
        name = match["name"].strip() if style.startswith("name") else ""
        if name and not (style := _named_style(name, style, match)):
            continue
        start, end = parse_time(match["start"]), parse_time(match["end"]) if match["end"] else nan
        if start is not None and end is not None:
            return _Line(number, text, style, start, end, name, match["text"])
    return _Line(number, text)


def _named_style(name: str, style: str, match: re.Match[str]) -> str:
    """The style of a line if what stands before its time is a speaker, and not speech or a date."""
    if re.search(r"\b(?:19|20)\d\d\b|,$", name) or re.match(r"(?i)[ap]\.?m\b", match["text"]):
        return ""
    if style != "name, clock":
        typed = not match["text"] and len(name.split()) <= 3 and is_name(name.title())
        return style * (is_name(name) or typed)
    if len(match["gap"].lstrip(":")) > 1 or "\t" in match["gap"] or match.string[0] == "[":
        return style * (is_name(name) or (not match["text"] and len(name.split()) <= 8))
    return (_CLOSE_TEXT if match["text"] else _CLOSE) * is_name(name)


def _recurs(lines: list[_Line], style: str) -> bool:
    timed = [line for line in lines if line.style == style]
    if "decimal" in style or style == _CLOSE_TEXT:
        return len(timed) > max(len(lines) / (4 if style == _CLOSE_TEXT else 2), 1)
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


def _spans(lines: list[tuple[int, str]], first: int, source: TranscriptFile) -> ParsedTranscript:
    """Lines of start, end and text. Every line is one, after a heading of `first` lines."""
    first = next(
        (row for row in range(first) if re.search(r"^\d|\t|\d[.,]\d{3}", lines[row][1])), first
    )
    source.skip_heading([text for _, text in lines[:first]])
    numbers, texts = zip(*lines[first:], strict=True)
    matches = list(map(re.compile(_SPAN).match, texts))
    fields = [match.groups() if match else ("", "", "") for match in matches]
    starts, ends, said = zip(*fields, strict=True)
    start, end = parse_times(starts), parse_times(ends)
    if None in start or None in end:
        row = next(row for row, times in enumerate(zip(start, end, strict=True)) if None in times)
        raise source.unexpected(numbers[row], _EXPECTED, texts[row])
    cues = name_speakers(cues_of(start, end, said, repeat(""), numbers))
    return ParsedTranscript(cues, unitless="".join(starts + ends).isdigit())


def _paragraphs(lines: list[_Line]) -> list[Cue]:
    names = _lone_names([line.text for line in lines[:-1]], least=2)
    # Where names head the paragraphs, one that is seen once counts too.
    tops = [
        line.text
        for above, line, under in zip([_Line(-1, ""), *lines], lines, lines[1:], strict=False)
        if above.number + 1 < line.number == under.number - 1
    ]
    if names & (once := _lone_names(tops, least=1)):
        names |= once
    cues = []
    for above, line in pairwise([_Line(-1, "."), *lines]):
        wraps = line.number == above.number + 1 and above.text[-1] not in ".?!…"
        cues.append(Cue(nan, nan, line.text + ":" * (line.text in names), "", line.number, wraps))
    return cues


def _lone_names(texts: list[str], least: int) -> set[str]:
    """The names among lines that may be nothing but a speaker's name."""
    counts = Counter(text for text in texts if len(text) <= 60 and text[-1] not in ".,:…-")
    names = {text for text in counts if is_name(text)}
    recurring = {name for name in names if counts[name] >= least}
    return recurring | {name for name in names if recurring and re.search(r"\d$", name)}


def _heads(lines: list[_Line], style: str) -> list[int]:
    """The lines that open a turn. Speech and headings mention times too, but out of order."""
    own = [row for row, line in enumerate(lines) if line.style == style]
    if len(own) > 2 and style.startswith("name") and lines[own[0]].start > lines[own[-1]].start:
        del own[0]  # such as "Duration  45:12"
    times = [0.0, *(lines[row].start for row in own), inf]

    def mingles(row: int, line: _Line) -> bool:
        # A turn that goes on after a pause may get only a time, without the name.
        if line.style not in _MINGLING and (line.style != "clock" or line.rest):
            return line.name in names or (line.style, style) == (_CLOSE, "clock")
        before = bisect(own, row)
        return times[before] - _OVERLAP <= line.start <= times[before + 1] + _OVERLAP

    names = {lines[row].name for row in own} - {""}
    return sorted({*own, *(row for row, line in enumerate(lines) if mingles(row, line))})


def _turns(lines: list[_Line], style: str, source: TranscriptFile) -> list[Cue]:
    # Teams ends by saying who stopped the transcription, in the user's language.
    plain = not any(line.style for line in lines[-2:])
    if style == "name, clock" and plain and re.fullmatch(_STOPPED, lines[-1].text):
        lines = lines[:-1]
    heads = _heads(lines, style)
    for line in lines[heads[0] :]:
        if not line.style and re.match(r"\[\d+:\S*\]", line.text):
            raise source.unexpected(line.number, "a time such as [00:01:02]", line.text)
    bodies = [
        [
            text
            for text in (lines[head].rest, *(line.text for line in lines[head + 1 : stop]))
            if text
        ]
        for head, stop in zip(heads, [*heads[1:], len(lines)], strict=True)
    ]
    before = lines[: heads[0]]
    names = [lines[head].name for head in heads]
    if not any(names):
        names = _names_beside(bodies, before)
    cues, speaker, known = [], "", set(names) - {""}
    for head, name, body in zip(heads, names, bodies, strict=True):
        speaker = name or speaker
        line = lines[head]
        # A short turn may have a name and no time.
        own = [*takewhile(lambda text: ":" not in text or text.split(":")[0] not in known, body)]
        cues.append(Cue(line.start, line.end, "\n".join(own), speaker, line.number))
        for text in body[len(own) :]:
            label, _, said = text.partition(":")
            speaker, text = (label, said) if label in known else (speaker, text)
            cues.append(Cue(nan, nan, text, speaker, line.number))
    # Text above the first time is speech only if there was time to say it.
    words = sum(len(line.text.split()) for line in before)
    labels = {text.partition(":")[0] for body in bodies for text in body if ":" in text}
    spoken = words > 50 or any(line.text.partition(":")[0] in labels for line in before)
    if spoken and 0.2 * words < cues[0].start < 5 + 2 * words:
        return _paragraphs(before) + cues
    source.skip_heading([line.text for line in before])
    return cues


def _names_beside(bodies: list[list[str]], before: list[_Line]) -> list[str]:
    """Take out the names that have a line of their own, just under or just above each time."""
    under = [body[0] if len(body) > 1 else "" for body in bodies]
    above = [before[-1].text if before else "", *(b[-1] if len(b) > 1 else "" for b in bodies[:-1])]
    for candidates in (under, above):
        names = _lone_names(list(filter(None, candidates)), least=1)
        if sum(each in names for each in candidates) >= 0.6 * len(bodies):
            for row in (row for row, each in enumerate(candidates) if each in names):
                if candidates is under:
                    del bodies[row][0]
                else:
                    (bodies[row - 1] if row else before).pop()
            return [each if each in names else "" for each in candidates]
    return [""] * len(bodies)


def _pieces(cue: Cue, following: float) -> list[Cue]:
    """A cue split at the times inside its text."""
    if ":" not in cue.text or len(fields := re.split(_INLINE, cue.text)) == 1:
        return [cue]
    pieces = [cue._replace(end=nan, text=fields[0])]
    for clock, tenths, text in zip(fields[1::3], fields[2::3], fields[3::3], strict=True):
        time = parse_time(clock or tenths.replace("-", "."))
        # A time that lies outside its turn was mentioned, not stamped.
        time = nan if time is None or time < cue.start or time > following else time
        if tenths:
            pieces[-1] = pieces[-1]._replace(end=time)
        pieces.append(Cue(nan if tenths else time, nan, text, cue.speaker, cue.line, True))
    if not isnan(cue.end):
        pieces[-1] = pieces[-1]._replace(end=cue.end)
    return pieces
