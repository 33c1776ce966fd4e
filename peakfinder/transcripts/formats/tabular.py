"""Transcripts in tables: aligners', Whisper's, ELAN's and Praat's exports, and people's own."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import groupby, pairwise, repeat, zip_longest
from pathlib import Path

import numpy as np

from peakfinder.errors import quoted
from peakfinder.io.tables.reading import TABLE_SUFFIXES, Shape, find_shape, shaped_rows
from peakfinder.io.tables.rows import Rows
from peakfinder.io.times import frames_as_fractions, parse_time
from peakfinder.transcripts.cues import (
    SIGN_OFF,
    Cue,
    ParsedTranscript,
    TranscriptFile,
    cues_of,
    event_tag,
)
from peakfinder.transcripts.formats.speaker_labels import name_speakers

COLUMNS = {
    name: aliases.split()
    for name, aliases in {
        "start": "starttime begin begintime onset tmin xmin from in timecode timestamp time"
        " wordstart starttimestamp timespan begintijd starttijd sttime",
        "end": "endtime stop stoptime offset tmax xmax to out finish wordend endtimestamp"
        " eindtijd einde entime",
        "duration": "dur length",
        "word": "punctuatedword text words token transcript transcription label annotation"
        " utterance sentence content value dialogue speech caption ort tekst woord",
        "speaker": "speakername speakerid speakerlabel participant talker who name spk spkr"
        " spreker",
        "tier": "tiername",
        "type": "",
        "recording": "file filename episode audio",
    }.items()
}
_SUFFIXES = (".tab", *TABLE_SUFFIXES)
_DASH = r"(?<=\d) ?(?:-->|[-–]) ?(?=\d+:)"  # between the two times of a span


def recognises(source: TranscriptFile) -> bool:
    """Whether the text is a table of speech."""
    return _shape(source) is not None


def _plain_table(text: str) -> str:
    """The text without what tools add to a table, and with timecodes as decimal times."""
    rest, _, last = text.rstrip().rpartition("\n")
    if not re.search("[\t,;|]", last) and re.fullmatch(SIGN_OFF, last):
        text = rest
    if re.match(r'start,end,(?:speaker,)?text\n\d+,\d+,(?:\w*,)?" ', text):
        text = text.replace('\\"', '""')  # as whisper.cpp once escaped quotes
    # Audacity puts a label's frequencies on a line of their own.
    return re.sub(r'\n"?\\"?[\t,;][^\n]*+', "\n", frames_as_fractions(text))


def _rough_time(cell: str) -> float | None:
    """A cell's time, ignoring marks between thousands. It only serves to tell columns apart."""
    return parse_time(re.sub(r"(?<=\d)[ .,](?=\d{3}[.,])", "", cell))


def _shape(source: TranscriptFile) -> Shape | None:
    text = _plain_table(source.text[: 2**17])
    has_table_suffix = Path(source.path).suffix.lower() in _SUFFIXES

    def with_header(*needs: tuple[str, str]) -> Shape | None:
        for required in needs:
            shape = find_shape(text, COLUMNS, required=required)
            if shape and (has_table_suffix or _has_data_below(shape)):
                return shape
        return None

    if shape := with_header(("start", "word"), ("start", "end")):
        return shape
    shape = find_shape(text, {}, headerless=_guess_columns)
    if shape and shape.separator != " ":
        # Audacity's labels and plain turns have tabs too, but also lines that are no rows.
        loose = shape.separator == "\t" and shape.names[0] == "start" and len(shape.names) <= 3
        if has_table_suffix or ("end" in shape.names and not (loose and text[0] != '"')):
            return shape
    return with_header(("speaker", "word"))


def _has_data_below(shape: Shape) -> bool:
    """Whether data follows the header. Prose may also hold column names between commas."""
    if any(len(cell.split()) > 4 for cell in shape.header):
        return False
    if "start" not in shape.names:
        return sum(len(cells) > 1 for cells in shape.below) >= len(shape.below) / 2
    column = shape.names.index("start")
    starts = (cells[column] for cells in shape.below if len(cells) > max(column, 1))
    return not shape.below or any(
        _rough_time(re.split(_DASH, cell)[0]) is not None for cell in starts
    )


def _guess_columns(rows: list[list[str]]) -> list[str] | None:
    """Name the columns of a table without a header by what they hold."""
    columns = list(zip_longest(*rows, fillvalue=""))
    while not any(columns[-1]):
        columns.pop()
    if len(columns) > 20:
        return None
    names = [""] * len(columns)
    times, others = [], []
    for number, cells in enumerate(columns):
        values = [_rough_time(cell) for cell in cells if cell]
        if sum(value is not None for value in values) <= 0.7 * len(values):
            others += [number] * bool(values)
        elif not _is_numbering(cells, values, columns[number + 1 :]):
            times.append(number)
    if not times or not others:
        return None
    start, *later = times
    names[start] = "start"
    # ELAN can give each time in several units; take the first of each.
    if ends := [each for each in later if not _same_times(columns[start], columns[each])]:
        names[ends[0]] = "end"
    before = [number for number in others if number < start]
    after = [number for number in others if number > start]
    if after:  # a column in which nothing repeats names the rows, and no speakers
        before = [each for each in before if len(rows) < 6 or len(set(columns[each])) < len(rows)]
    else:
        # Gentle gives the word, the word as it was aligned, and then the times.
        pairs = zip(*(columns[number] for number in (before[0], before[-1])), strict=True)
        if sum(word.lower() == aligned.lower() for word, aligned in pairs) >= len(rows) / 2:
            before = before[:1]
        after = [before.pop()]
    text = max(reversed(after), key=lambda number: len(set(columns[number])))
    names[text] = "word"
    roles = ("tier", "speaker") if before else ("speaker",)
    for number, name in zip(before or sorted({*after} - {text}), roles, strict=False):
        names[number] = name
    return names


def _is_numbering(
    cells: tuple[str, ...], values: list[float | None], rest: list[tuple[str, ...]]
) -> bool:
    """Whether a column numbers the rows or the speakers, ahead of two columns of times."""
    if not all(cell.isdigit() for cell in cells):
        return False
    tops = [column[0] for column in rest]
    starts = [
        a for a, b in pairwise(tops) if _rough_time(a) is not None and _rough_time(b) is not None
    ]
    return bool(starts) and (not starts[0].isdigit() or values == list(range(1, len(cells) + 1)))


def _same_times(first: tuple[str, ...], second: tuple[str, ...]) -> bool:
    pairs = [(_rough_time(a) or 0, _rough_time(b) or 0) for a, b in zip(first, second, strict=True)]
    return any(all(abs(a * scale - b) < 1e-6 for a, b in pairs) for scale in (1, 1000))


def read(source: TranscriptFile) -> ParsedTranscript:
    """A cue for each row; where the rows belong to tiers, for those that hold the speech."""
    shape = _shape(source)
    if shape is None:
        first = source.text.strip().partition("\n")[0]
        raise source.unexpected(1, "a table with the columns start, end and text", first)
    text = _plain_table(source.text)
    if source.tier is None and "type" in shape.names and ",words," in text:
        # Most of the Montreal Forced Aligner's rows are phones. Their lines stay, for messages.
        text = re.sub(r"\n[\d.]++,[\d.]++,[^,\n]*+,phones,[^\n]*+", "\n", text)
    rows = shaped_rows(text, source.path, shape)
    if len(recordings := list(dict.fromkeys(filter(None, rows.text("recording"))))) > 1:
        problem = f"the file holds several recordings ({', '.join(map(quoted, recordings[:2]))})."
        row = rows.text("recording").index(recordings[1])
        raise rows.error(row, problem + " Split it into one file for each.")
    if "mau" in rows:
        problem = "MAUS counts samples here, at a rate that it does not state. Use its TextGrid."
        raise source.error(None, problem)
    start, end = _times(rows, source)
    whole = not ((start % 1 > 0).any() or (end % 1 > 0).any())
    times = " ".join(rows.text("start")[:50] + rows.text("end")[:50])
    spelled = re.search(r":|\d ?[smh]|\.0{6}(?!E)", times) is not None
    found = ParsedTranscript(
        [], unitless=whole and not spelled and "start" not in rows.units, timecode=":" in times
    )
    # The Montreal Forced Aligner calls a row's tier its type.
    kind = "tier" if {"phones", "phone"}.isdisjoint(rows.text("type")) else "type"
    if "word" in rows and kind not in rows:
        texts = (
            _coraal_texts(rows) if "sttime" in map(str.lower, shape.header) else rows.text("word")
        )
        cues = cues_of(start.tolist(), end.tolist(), texts, _speakers(rows, start), rows.lines)
        by_word = "speaker" in rows and not any(" " in text for text in texts[:200])
        return replace(found, cues=cues if by_word else name_speakers(cues))
    from peakfinder.transcripts.formats.tiers import Tier, speech_cues

    def tier(column: str, own: list[int]) -> Sequence[Cue]:
        texts, lines = (map(each.__getitem__, own) for each in (rows.text(column), rows.lines))
        return cues_of(start[own].tolist(), end[own].tolist(), texts, repeat(""), lines)

    if "word" in rows:
        groups: dict[tuple[str, str], list[int]] = defaultdict(list)
        done = 0
        for key, run in groupby(zip(rows.text(kind), rows.text("speaker"), strict=True)):
            groups[key] += range(done, done := done + len(list(run)))
        tiers = [Tier(name, partial(tier, "word", own), who) for (name, who), own in groups.items()]
    else:  # ELAN can also give each tier a column
        every = list(range(len(rows)))
        tiers = [
            Tier(heading, partial(tier, name, every))
            for name, heading in rows.headings.items()
            if name not in ("", *COLUMNS) and re.search(r"[^\W\d]", "".join(rows.text(name)))
        ]
        if not tiers or "speaker" in rows:
            raise source.error(
                shape.first_line, "expected a column named text or word, but found none."
            )
    return replace(found, cues=speech_cues(tiers, source), tiered=True)


def _speakers(rows: Rows, start: np.ndarray) -> list[str]:
    """Each row's speaker. A row with neither a start nor a name continues the turn above."""
    speakers = list(map(str.rstrip, rows.text("speaker"), repeat(":")))
    continuing = np.isnan(start)
    if "" in speakers and (named := list(filter(None, speakers))):
        # So does any row without a name, if names are only written where the speaker changes.
        continuing |= sum(a == b for a, b in pairwise(named)) <= len(named) / 10
    for row in np.flatnonzero(continuing[1:]).tolist():
        speakers[row + 1] = speakers[row + 1] or speakers[row]
    return speakers


def _coraal_texts(rows: Rows) -> list[str]:
    """The speech without CORAAL's marks, by the conventions of its transcripts."""
    text = "\0".join(rows.text("word"))
    # Square brackets always mark overlap. Slashes hold a redaction, a remark or uncertain words.
    text = re.sub(r"[][]|/(?:RD-[\w-]*|unintelligible|inaudible|\?+)/|\(pause [\d.]+\)", "", text)
    text = re.sub(r"/([^/\0]*+)/", r"\1", text)
    # A manner of speaking is a tag and its words in parentheses: (<laughing> I know.)
    text = re.sub(r"\((<[^<>\0]*+>[^()\0]*+)\)", r"\1", text)
    return re.sub(r"<([^<>\0]*+)>", lambda match: event_tag(match[1]), text).split("\0")


def _times(rows: Rows, source: TranscriptFile) -> tuple[np.ndarray, np.ndarray]:
    if "start" not in rows and "end" in rows:
        raise rows.error(0, "expected a column of start times beside the ends, but found none.")
    if "end" not in rows and re.search(
        _DASH, " ".join(rows.text("start")[:50])
    ):  # as NVivo writes them
        spans = ([*re.split(_DASH, cell), ""][:2] for cell in rows.text("start"))
        starts, ends = map(list, zip(*spans, strict=True))
        rows = replace(rows, columns={**rows.columns, "start": starts, "end": ends})
    start = rows.times("start", allow_empty=True) if "start" in rows else np.full(len(rows), np.nan)
    unit = rows.units.get("start", 1.0)
    if "end" in rows:
        end = rows.times("end", allow_empty=True, unit=unit)
    elif "duration" in rows:
        end = start + rows.times("duration", allow_empty=True, unit=unit)
    else:
        end = np.full(len(rows), np.nan)
    if 0 < len(untimed := np.flatnonzero(np.isnan(start))) < len(rows):
        source.notes.add(
            f"{rows.path}: {len(untimed)} row(s) have no start, the first on line "
            f"{rows.lines[untimed[0]]}. Their words were placed between their neighbours."
        )
    return start, end
