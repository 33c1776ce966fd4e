"""Transcripts in tables: aligners', Whisper's, ELAN's and Praat's exports, and people's own."""

import re
from collections import defaultdict
from dataclasses import replace
from functools import partial
from itertools import groupby, pairwise, repeat, zip_longest
from pathlib import Path

import numpy as np

from peakfinder.errors import quoted
from peakfinder.io.tables.reading import Shape, find_shape, shaped_rows
from peakfinder.io.tables.rows import Rows
from peakfinder.io.times import frames_as_fractions, parse_time
from peakfinder.transcripts.cues import SIGN_OFF, Cue, ParsedTranscript, TranscriptFile, cues_of
from peakfinder.transcripts.formats.speaker_labels import name_speakers

_COLUMNS = {
    name: aliases.split()
    for name, aliases in {
        "start": "starttime begin begintime onset tmin xmin from in timecode timestamp time"
        " wordstart starttimestamp timespan begintijd starttijd",
        "end": "endtime stop stoptime offset tmax xmax to out finish wordend endtimestamp"
        " eindtijd einde",
        "duration": "dur length",
        "word": "punctuatedword text words token transcript transcription label annotation"
        " utterance sentence content value dialogue speech caption ort tekst woord",
        "speaker": "speakername speakerid speakerlabel participant talker who name spk spreker",
        "tier": "tiername",
        "type": "",
        "recording": "file filename episode audio",
    }.items()
}
_SUFFIXES = (".csv", ".tsv", ".tab")
_DASH = r"(?<=\d) ?(?:-->|[-–]) ?(?=\d+:)"  # between the two times of a span


def recognises(source: TranscriptFile) -> bool:
    """Whether the text is a table of speech."""
    return _shape(source) is not None


def _tidied(text: str) -> str:
    rest, _, last = text.rstrip().rpartition("\n")
    if not re.search("[\t,;|]", last) and re.fullmatch(SIGN_OFF, last):
        text = rest
    if re.match(r'start,end,(?:speaker,)?text\n\d+,\d+,(?:\w*,)?" ', text):
        text = text.replace('\\"', '""')  # as whisper.cpp once escaped quotes
    # Audacity puts a label's frequencies on a line of their own.
    return re.sub(r'\n"?\\"?[\t,;][^\n]*+', "\n", frames_as_fractions(text))


def _time(cell: str) -> float | None:
    """A cell's time, well enough to tell columns apart: marks between thousands are passed over."""
    return parse_time(re.sub(r"(?<=\d)[ .,](?=\d{3}[.,])", "", cell))


def _shape(source: TranscriptFile) -> Shape | None:
    text = _tidied(source.text[: 2**17])
    promised = Path(source.path).suffix.lower() in _SUFFIXES

    def headed(*needs: tuple[str, str]) -> Shape | None:
        for required in needs:
            shape = find_shape(text, _COLUMNS, required=required)
            if shape and (promised or _heads_rows(shape)):
                return shape
        return None

    if shape := headed(("start", "word"), ("start", "end")):
        return shape
    shape = find_shape(text, {}, headerless=_layout)
    if shape and shape.separator != " ":
        # Audacity's labels and plain turns have tabs too, but also lines that are no rows.
        loose = shape.separator == "\t" and shape.names[0] == "start" and len(shape.names) <= 3
        if promised or ("end" in shape.names and not (loose and text[0] != '"')):
            return shape
    return headed(("speaker", "word"))


def _heads_rows(shape: Shape) -> bool:
    """Whether a header is one. Prose and lists of keywords also hold such names between commas."""
    if any(len(cell.split()) > 4 for cell in shape.header):
        return False
    if "start" not in shape.names:
        return sum(len(cells) > 1 for cells in shape.below) >= len(shape.below) / 2
    column = shape.names.index("start")
    starts = (cells[column] for cells in shape.below if len(cells) > max(column, 1))
    return not shape.below or any(_time(re.split(_DASH, cell)[0]) is not None for cell in starts)


def _layout(rows: list[list[str]]) -> list[str] | None:
    """Name the columns of a table without a header by what they hold."""
    columns = list(zip_longest(*rows, fillvalue=""))
    while not any(columns[-1]):
        columns.pop()
    if len(columns) > 20:
        return None
    names = [""] * len(columns)
    times, others = [], []
    for number, cells in enumerate(columns):
        values = [_time(cell) for cell in cells if cell]
        if sum(value is not None for value in values) <= 0.7 * len(values):
            others += [number] * bool(values)
        elif not _counts(cells, values, columns[number + 1 :]):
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


def _counts(
    cells: tuple[str, ...], values: list[float | None], rest: list[tuple[str, ...]]
) -> bool:
    """Whether a column numbers the rows or the speakers, ahead of two columns of times."""
    if not all(cell.isdigit() for cell in cells):
        return False
    tops = [column[0] for column in rest]
    starts = [a for a, b in pairwise(tops) if _time(a) is not None and _time(b) is not None]
    return bool(starts) and (not starts[0].isdigit() or values == list(range(1, len(cells) + 1)))


def _same_times(first: tuple[str, ...], second: tuple[str, ...]) -> bool:
    pairs = [(_time(a) or 0, _time(b) or 0) for a, b in zip(first, second, strict=True)]
    return any(all(abs(a * scale - b) < 1e-6 for a, b in pairs) for scale in (1, 1000))


def read(source: TranscriptFile) -> ParsedTranscript:
    """A cue for each row; where the rows belong to tiers, for those that hold the speech."""
    shape = _shape(source)
    if shape is None:
        first = source.text.strip().partition("\n")[0]
        raise source.unexpected(1, "a table with the columns start, end and text", first)
    text = _tidied(source.text)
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
        speakers = list(map(str.rstrip, rows.text("speaker"), repeat(":")))
        for row in np.flatnonzero(np.isnan(start[1:])).tolist():  # such a row goes on with a turn
            speakers[row + 1] = speakers[row + 1] or speakers[row]
        cues = cues_of(start.tolist(), end.tolist(), rows.text("word"), speakers, rows.lines)
        return replace(found, cues=cues if "speaker" in rows else name_speakers(cues))
    from peakfinder.transcripts.formats.tiers import Tier, spoken

    def tier(column: str, own: list[int]) -> list[Cue]:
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
            if name not in ("", *_COLUMNS) and re.search(r"[^\W\d]", "".join(rows.text(name)))
        ]
        if not tiers or "speaker" in rows:
            raise source.error(
                shape.first_line, "expected a column named text or word, but found none."
            )
    return replace(found, cues=spoken(tiers, source), tiered=True)


def _times(rows: Rows, source: TranscriptFile) -> tuple[np.ndarray, np.ndarray]:
    if "start" not in rows and "end" in rows:
        raise rows.error(0, "expected a column of start times beside the ends, but found none.")
    if "end" not in rows and re.search(_DASH, " ".join(rows.text("start")[:50])):  # as NVivo's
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
