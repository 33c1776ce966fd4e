"""Plain text: lines with their times, turns under a name and a time, or no times at all."""

import re
from bisect import bisect
from collections import Counter
from itertools import pairwise, repeat
from math import inf, isnan, nan

from peakfinder.core import Seconds
from peakfinder.core.sentences import ends_sentence
from peakfinder.errors import quoted
from peakfinder.io.times import frames_as_fractions, parse_time, parse_times
from peakfinder.transcripts.cues import SIGN_OFF, Cue, ParsedTranscript, TranscriptFile, cues_of
from peakfinder.transcripts.formats.markdown import without_headings
from peakfinder.transcripts.formats.misplaced_stamps import (
    CHAPTER_PACE,
    Paragraph,
    chapter_lines,
    stamped_paragraphs,
    stamps_are_starts,
)
from peakfinder.transcripts.formats.speaker_labels import (
    interjection_rewriter,
    is_name,
    name_speakers,
)
from peakfinder.transcripts.formats.timed_lines import (
    CLOCK,
    NUMBER,
    ONE_SPACE,
    TO,
    Line,
    main_style,
    parse_line,
    with_plain_clocks,
    without_chat_wording,
)
from peakfinder.transcripts.pace import LONG_TURN, SLOW_PACE, SPARE_TIME
from peakfinder.transcripts.unspaced import size_in_words

# 0.5 2.1 text, and Audacity's labels
_SPAN = rf"(?!\d+ \d{{3}}[.,]\d+\t)({NUMBER})(?:[ \t]++|{TO})({NUMBER})(?:[ \t]++|: |$)(.*)"
# A line in one of these opens a turn in a file of another style, if its time is in order.
_MIXED_STYLES = ("bracket", "seconds", "name, bracket", "name, clock")
_TWO_NUMBERS = r"\W?\d[\d.,:]*+[^\w.,:]\W*+\d"
_EXPECTED = "a start, an end and the text"
_INLINE = rf"[\[(]({CLOCK})[\])]|#(\d\d:\d\d:\d\d-\d)#"  # the second is f4's, after a paragraph
_LABEL_AFTER_STAMP = rf"(?<=[ \t])\[{CLOCK}\] ?([^:\n\[]{{1,40}}): "
# What Otter, Teams, Google Meet and transcribers add to the speech.
_BOILERPLATE = (
    r"Transcribed by https://otter\.ai|.{1,80} (?:started|stopped) transcription"
    r"|.{1,80}  (?:joined|left) the meeting|\W*This editable transcript was computer generated.*"
    rf"|\W*(?:Meeting|Transcription) ended after [\d:]+\W*|{SIGN_OFF}"
)
# Teams' last line, which says who stopped the transcription, in the user's language.
_STOPPED = r"[^.?!]{1,90} [Tt]rans[ck]ri\w+(?: \w+)?"
# The rest is set by hand.
_OVERLAP: Seconds = 30.0  # by which a turn may start out of order
_HEADING_LINES = 15  # at most
_HEADING_WORDS = 50  # at most
_WORDS_PER_STAMP = 600  # with more, about four minutes, the times say too little to be used


def read(source: TranscriptFile) -> ParsedTranscript:
    """A cue for each time in the text, or for each line where it has none."""
    if markup := re.match(r"(?i)\s*<(?:\?xml|!DOCTYPE|html|tt\b)", source.text):
        raise source.unexpected(1, "a format that we read, not XML or HTML", markup[0])
    whole = without_chat_wording(with_plain_clocks(frames_as_fractions(source.text)))
    rows = enumerate(whole.replace(" Transcribed by https://otter.ai", "").split("\n"), 1)
    filled = [(number, text) for number, raw in rows if (text := raw.strip())]
    # Audacity puts a label's frequencies on a line of their own.
    data = [(number, text) for number, text in filled if not text.startswith(("#", "\\\t", "```"))]
    spans = [re.match(_SPAN, text) is not None for _, text in data[:40]]
    if any(spans) and (sum(spans) >= len(spans) / 2 or (spans[0] and spans[-1])):
        return _spans(data, spans.index(True), source)
    boilerplate = re.compile(_BOILERPLATE).fullmatch
    lines = [
        parse_line(number, turn)
        for number, text in filled
        if not boilerplate(text)
        for turn in _turns_on_line(text)
    ]
    cues = _cues(without_headings(_without_chapters(lines, source), source), source)
    if _too_few_times(cues, source):
        cues = [cue._replace(start=nan, end=nan) for cue in cues]
    elif cues and isnan(cues[0].start):
        cues = _with_first_start(cues, source)
    return ParsedTranscript(cues, timecode=True)


def _turns_on_line(text: str) -> list[str]:
    """A line, split where a stamp and a name open another turn."""
    if "]" not in text[15:]:
        return [text]
    turns = (match for match in re.finditer(_LABEL_AFTER_STAMP, text) if is_name(match[1]))
    cuts = [0, *(match.start() for match in turns if match.start() > 2), len(text)]
    return [text[first:stop].strip() for first, stop in pairwise(cuts)]


def _without_chapters(lines: list[Line], source: TranscriptFile) -> list[Line]:
    if not (chapters := chapter_lines(lines)):
        return lines
    source.notes.add(
        f"{source.path}, line {chapters[0].number}: the {len(chapters)} lines from "
        f"{quoted(chapters[0].text)} on were taken as a list of chapters and not as speech."
    )
    numbers = {line.number for line in chapters}
    return [line for line in lines if line.number not in numbers]


def _cues(lines: list[Line], source: TranscriptFile) -> list[Cue]:
    style = main_style(lines)
    if paragraphs := stamped_paragraphs(lines):
        cues = _cues_above_stamps(paragraphs)
    elif style:
        cues = _turns(lines, style, source)
    else:
        numeric = [line for line in lines if re.match(_TWO_NUMBERS, line.text)]
        if len(numeric) > len(lines) / 2:
            raise source.unexpected(numeric[0].number, _EXPECTED, numeric[0].text)
        cues = _untimed_cues(lines)
    cues = list(name_speakers(cues))
    # A few times in parentheses are references, as in "John (3:16)".
    if (
        style
        or re.search(r"\[\d+:\d|#\d\d:", source.text)
        or len(re.findall(_INLINE, source.text)) > 4
    ):
        following = [*(cue.start for cue in cues[1:]), nan]
        pairs = zip(cues, following, strict=False)
        cues = [piece for cue, start in pairs for piece in _split_at_stamps(cue, start)]
    return cues


def _cues_above_stamps(paragraphs: list[Paragraph]) -> list[Cue]:
    """A cue for each line. A paragraph's stamp starts its first line or ends its last."""
    cues = _untimed_cues([line for each in paragraphs for line in each.lines])
    as_starts = stamps_are_starts(paragraphs)
    first = 0
    for lines, time, speaker in paragraphs:
        last = first + len(lines) - 1
        cues[first] = cues[first]._replace(continues=False)
        # A heading above the first paragraph is no part of it.
        while lines is paragraphs[0].lines and first < last and _is_apart(lines, first):
            first += 1
        cues[first : last + 1] = [cue._replace(speaker=speaker) for cue in cues[first : last + 1]]
        if as_starts:
            cues[first] = cues[first]._replace(start=time)
        else:
            cues[last] = cues[last]._replace(end=time)
        first = last + 1
    return cues


def _is_apart(lines: list[Line], row: int) -> bool:
    return lines[row + 1].number > lines[row].number + 1 and not ends_sentence(lines[row].text)


def _stamps(cues: list[Cue]) -> list[tuple[int, Seconds]]:
    """The row and the first time of each cue that has one."""
    times = (cue.end if isnan(cue.start) else cue.start for cue in cues)
    return [(row, time) for row, time in enumerate(times) if not isnan(time)]


def _too_few_times(cues: list[Cue], source: TranscriptFile) -> bool:
    """Whether the times leave most words without a place, so that aligning does better."""
    if not (stamps := _stamps(cues)):
        return False
    sizes = [size_in_words(cue.text) for cue in cues]
    (first, start), (last, end) = stamps[0], stamps[-1]
    between, total = sum(sizes[first:last]), sum(sizes)
    only_in_notes = (
        total > max(4 * between, _HEADING_WORDS) and end - start > CHAPTER_PACE * between
    )
    if total > len(stamps) * _WORDS_PER_STAMP or (len(stamps) > 2 and only_in_notes):
        source.notes.add(
            f"{source.path}: its {len(stamps)} time(s) lie too far apart to place the words by."
        )
        return True
    return False


def _with_first_start(cues: list[Cue], source: TranscriptFile) -> list[Cue]:
    """Text above the first time starts at 0, if it can fill that time, and after any heading."""
    if not (stamps := _stamps(cues)):
        return cues
    row, time = stamps[0]
    top = next((row for row, cue in enumerate(cues[:_HEADING_LINES]) if cue.speaker), 0)
    if top <= row and not any(ends_sentence(cue.text) for cue in cues[:top]):
        source.skip_heading([cue.text for cue in cues[:top]])
        cues, row = cues[top:], row - top
    words = sum(size_in_words(cue.text) for cue in cues[: row + 1])
    if isnan(cues[0].start) and time <= words * SLOW_PACE + SPARE_TIME:
        return [cues[0]._replace(start=0.0), *cues[1:]]
    return cues


def _spans(lines: list[tuple[int, str]], first: int, source: TranscriptFile) -> ParsedTranscript:
    """Lines of start, end and text. Every line is one, after a heading of `first` lines."""
    first = next(
        (row for row in range(first) if re.search(r"^\d|\t|\d[.,]\d{3}", lines[row][1])), first
    )
    source.skip_heading([text for _, text in lines[:first]])
    numbers, texts = [number for number, _ in lines[first:]], [text for _, text in lines[first:]]
    matches = map(re.compile(_SPAN).match, texts)
    fields = [match.groups() if match else ("", "", "") for match in matches]
    starts, ends, said = ([each[place] for each in fields] for place in range(3))
    start, end = parse_times(starts), parse_times(ends)
    if None in start or None in end:
        row = next(row for row, times in enumerate(zip(start, end, strict=True)) if None in times)
        raise source.unexpected(numbers[row], _EXPECTED, texts[row])
    cues = name_speakers(cues_of(start, end, said, repeat(""), numbers))
    return ParsedTranscript(cues, unitless="".join(starts + ends).isdigit())


def _untimed_cues(lines: list[Line]) -> list[Cue]:
    """A cue for each line. A line that is only a name gets a colon, like any other label."""
    names = _lone_names([line.text for line in lines[:-1]], least=2)
    # Where names head the paragraphs, one that is seen once counts too.
    tops = [
        line.text
        for above, line, under in zip([Line(-1, ""), *lines], lines, lines[1:], strict=False)
        if above.number + 1 < line.number == under.number - 1
    ]
    if names & (once := _lone_names(tops, least=1)):
        names |= once
    cues = []
    for above, line in pairwise([Line(-1, "."), *lines]):
        wraps = line.number == above.number + 1 and not ends_sentence(above.text)
        cues.append(Cue(nan, nan, line.text + ":" * (line.text in names), "", line.number, wraps))
    return cues


def _lone_names(texts: list[str], least: int) -> set[str]:
    """The names among lines that may be nothing but a speaker's name."""
    counts = Counter(text for text in texts if len(text) <= 60 and text[-1] not in ".,:…-")
    names = {text for text in counts if is_name(text)}
    recurring = {name for name in names if counts[name] >= least}
    return recurring | {name for name in names if recurring and re.search(r"\d$", name)}


def _heads(lines: list[Line], style: str) -> list[int]:
    """The lines that open a turn. Speech and headings mention times too, but out of order."""
    own = [row for row, line in enumerate(lines) if line.style == style]
    if len(own) > 2 and style.startswith("name") and lines[own[0]].start > lines[own[-1]].start:
        del own[0]  # such as "Duration  45:12"
    times = [0.0, *(lines[row].start for row in own), inf]

    def opens_turn(row: int, line: Line) -> bool:
        # A turn that goes on after a pause may get only a time, without the name.
        if line.style not in _MIXED_STYLES and (line.style != "clock" or line.rest):
            return line.name in names or (line.style, style) == (ONE_SPACE, "clock")
        before = bisect(own, row)
        return times[before] - _OVERLAP <= line.start <= times[before + 1] + _OVERLAP

    names = {lines[row].name for row in own} - {""}
    return sorted({*own, *(row for row, line in enumerate(lines) if opens_turn(row, line))})


def _turns(lines: list[Line], style: str, source: TranscriptFile) -> list[Cue]:
    """The cues of a text in which a line in `style` opens each turn."""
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
    # A turn is split at the names in it, which would leave its rest to whoever interjects.
    if any(names) and (rewrite := interjection_rewriter(list(map("\n".join, bodies)), names)):
        bodies = [list(map(rewrite, body)) for body in bodies]
    cues, speaker = [], ""
    known = _names_in_turns(bodies) | set(names) - {""} if any(names) else set()
    for head, name, body in zip(heads, names, bodies, strict=True):
        cues += _turn(lines[head], name or speaker, body, known)
        speaker = cues[-1].speaker if lines[head].rest else name or speaker
    # Text above the first time is speech only if there was time to say it.
    words = sum(size_in_words(line.text) for line in before)
    labels = {text.partition(":")[0] for body in bodies for text in body if ":" in text}
    spoken = words > _HEADING_WORDS or any(line.text.partition(":")[0] in labels for line in before)
    if spoken and 0.2 * words < cues[0].start < 5 + 2 * words:
        return _untimed_cues(before) + cues
    source.skip_heading([line.text for line in before])
    return cues


def _turn(head: Line, speaker: str, body: list[str], names: set[str]) -> list[Cue]:
    """The cues of one timed turn, in which others may speak under a name without a time."""
    parts: list[tuple[str, list[str]]] = [(speaker, [])]
    interjected = False
    for text in (part for line in body for part in _split_at_names(line, names)):
        label, colon, said = text.partition(":")
        if colon and label in names:
            parts.append((label, [said]))
            # Where names head their turns on lines of their own, a short remark interrupts one.
            interjected = not head.rest and 0 < size_in_words(said) < LONG_TURN
        elif interjected:
            parts.append((speaker, [text]))
            interjected = False
        else:
            parts[-1][1].append(text)
    cues = [Cue(nan, nan, "\n".join(texts), name, head.number) for name, texts in parts]
    cues[0] = cues[0]._replace(start=head.start)
    cues[-1] = cues[-1]._replace(end=head.end)
    return cues


def _split_at_names(text: str, names: set[str]) -> list[str]:
    """A line, split where one of the names and a colon follow punctuation."""
    if ": " not in text:
        return [text]
    labels = re.finditer(r"(?<=[^\w\s,:]) (?=([^:]{1,40}): )", text)
    cuts = [0, *(match.end() for match in labels if match[1] in names), len(text)]
    return [text[first:stop].strip() for first, stop in pairwise(cuts)]


def _names_in_turns(bodies: list[list[str]]) -> set[str]:
    """The speakers who only interject: a name opens a line, and a sentence follows its colon."""
    labelled = (text.partition(": ") for body in bodies for text in body[1:])
    counts: Counter[str] = Counter()
    for label, _, said in labelled:
        if said and len(label) <= 40 and is_name(label):
            counts[label] += 2 if said[0].isupper() and ends_sentence(said) else 1
    return {label for label, count in counts.items() if count > 1}


def _names_beside(bodies: list[list[str]], before: list[Line]) -> list[str]:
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


def _split_at_stamps(cue: Cue, following: float) -> list[Cue]:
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
