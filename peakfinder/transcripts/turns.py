"""Who speaks when, from a file: RTTM, a table, a TextGrid or an ELAN file."""

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import repeat
from pathlib import Path

import numpy as np

from peakfinder.core.limits import MAX_SECONDS
from peakfinder.core.turns import Turns
from peakfinder.errors import quoted
from peakfinder.io.files import PathLike
from peakfinder.io.notes import Notes
from peakfinder.io.tables.reading import parse_table, read_table_text
from peakfinder.io.text import read_bytes
from peakfinder.io.times import parse_time
from peakfinder.transcripts import signature_reader
from peakfinder.transcripts.cues import Cue, CueTable, TranscriptFile, cue_table, cues_of
from peakfinder.transcripts.formats import elan, praat, tabular
from peakfinder.transcripts.formats.speaker_labels import is_name
from peakfinder.transcripts.formats.tiers import Role, Tier
from peakfinder.transcripts.tokens import visible

_COLUMNS = {
    **{name: tabular.COLUMNS[name] for name in ("start", "end", "duration")},
    "speaker": [*tabular.COLUMNS["speaker"], "label"],
    "recording": tabular.COLUMNS["recording"],
}
_RTTM_LINE = r"(?m)^[ \t]*SPEAKER[ \t]+\S+[ \t]+\d"
_RTTM_IGNORED = r"[;#].*|(?!SPEAKER$)[A-Z_/-]+"  # comments, and the other types of line
_TIER_OF_NAMES = r"(?i)speakers?|(?:speaker)?[ _]?turns?|diari[sz]ation|who"


def read_turns(path: PathLike, *, media: Sequence[Path] = (), notes: Notes | None = None) -> Turns:
    """The turns in a file, which may overlap.

    `media` has the recording's paths. They choose among the recordings of an RTTM file or a table,
    and among the time origins of an ELAN file.
    """
    notes = Notes() if notes is None else notes
    if (data := read_bytes(path)).startswith(praat.BINARY_START):
        source = TranscriptFile(path, "", None, media, notes)
        return _checked(_from_tiers(praat.binary_tiers(data, source), source), source)
    text = read_table_text(path, _COLUMNS, required=["start", "speaker"], notes=notes)
    text = visible(text)
    source = TranscriptFile(path, text, None, media, notes)
    reader = signature_reader(text)
    if reader == "praat":
        cues = _from_tiers(praat.text_tiers(source), source)
    elif reader == "elan":
        cues = _from_tiers(elan.read_tiers(source)[0], source)
    elif re.search(_RTTM_LINE, text) or Path(path).suffix.lower() == ".rttm":
        cues = _from_rttm(source)
    else:
        cues = _from_table(source)
    return _checked(cues, source)


def _checked(cues: CueTable, source: TranscriptFile) -> Turns:
    if not cues:
        raise source.error(None, "holds no turns. Check it, or leave it out.")
    start, end = np.array(cues.start), np.array(cues.end)
    valid = (start > -MAX_SECONDS) & (start <= end) & (end <= MAX_SECONDS)
    for row in np.flatnonzero(~valid).tolist():
        problem = (
            f"a turn runs from {start[row]:g} to {end[row]:g} s. Expected a start and a later end, "
            f"in seconds, within {MAX_SECONDS / 3600:g} hours."
        )
        raise source.error(cues.line[row], problem)
    if "" in cues.speaker:
        problem = "a turn has no speaker. Fill in the name."
        raise source.error(cues.line[cues.speaker.index("")], problem)
    return Turns.of(start, end, cues.speaker)


def _own_recording(cues: CueTable, recordings: Sequence[str], source: TranscriptFile) -> CueTable:
    """The turns of the given recording, where the file has those of several."""

    def key(name: str) -> str:
        return re.sub(r"[\s_]", "_", name.casefold())  # RTTM has no spaces in a name

    names = list(dict.fromkeys(filter(None, recordings)))
    if len(names) < 2:
        return cues
    given = {key(name) for each in map(Path, source.media) for name in (each.stem, each.name)}
    if not (own := {name for name in names if key(name) in given}):
        problem = (
            f"holds several recordings ({', '.join(map(quoted, names[:2]))}), and none is named "
            "like the audio file. Split it into one file for each."
        )
        raise source.error(None, problem)
    return cues.where([name in own for name in recordings])


def _from_rttm(source: TranscriptFile) -> CueTable:
    """NIST's lines: SPEAKER, recording, channel, start, duration, two unused fields, speaker."""
    cues, recordings = [], []
    for number, line in enumerate(source.text.split("\n"), 1):
        fields = line.split()
        if not fields or re.fullmatch(_RTTM_IGNORED, fields[0]):
            continue
        start, length = map(parse_time, fields[3:5]) if len(fields) > 7 else (None, None)
        if fields[0].upper() != "SPEAKER" or start is None or length is None:
            expected = "a line such as SPEAKER talk 1 0.5 2.0 <NA> <NA> Ana <NA> <NA>"
            raise source.unexpected(number, expected, line)
        # Some tools leave the spaces in a name. A confidence and a last field follow it.
        name = " ".join(fields[7:-2] if len(fields) > 10 else fields[7:8]).partition(" <NA>")[0]
        name = re.sub(r"^Speaker_(?=\d+$)", "Speaker ", name)
        cues.append(Cue(start, round(start + length, 9), "", name.removeprefix("<NA>"), number))
        recordings.append(fields[1])
    return _own_recording(cue_table(cues), recordings, source)


def _from_table(source: TranscriptFile) -> CueTable:
    rows = parse_table(
        source.text,
        source.path,
        _COLUMNS,
        required=["start", "speaker"],
        headerless=[("start", "end", "speaker")],
    )
    start, unit = rows.times("start"), rows.units.get("start", 1.0)
    if "end" in rows or "duration" not in rows:
        end = rows.times("end", unit=unit)
    else:
        end = start + rows.times("duration", unit=unit)
    speakers = (" ".join(name.split()) for name in rows.text("speaker"))
    cues = cues_of(start.tolist(), end.tolist(), repeat(""), speakers, rows.lines)
    return _own_recording(cues, rows.text("recording"), source)


def _from_tiers(tiers: list[Tier], source: TranscriptFile) -> CueTable:
    """The intervals of one tier whose labels are names, or else of a tier for each speaker."""
    filled = [tier for tier in tiers if tier.cues]
    candidates = [tier for tier in filled if tier.role <= Role.UNKNOWN] or filled
    for tier in filled:
        labels = {text.strip() for text in tier.cues.text}
        are_names = all(is_name(label) or label.isdigit() for label in labels)
        alone = candidates == [tier] and not tier.participant and are_names
        if re.fullmatch(_TIER_OF_NAMES, tier.name) or (
            alone and (len(labels) > 1 or not tier.speaker)
        ):
            start, end, text, _, line, _ = tier.cues.columns
            return cues_of(start, end, repeat(""), map(str.strip, text), line)
    by_speaker = defaultdict(list)
    for tier in candidates:
        by_speaker[tier.speaker].append(tier.cues)
    if by_speaker.pop("", None) and not by_speaker:
        problem = "no tier names a speaker. Give each speaker a tier, or put the names in one tier."
        raise source.error(None, problem)
    # Of a speaker's tiers, the coarsest has the turns.
    coarsest = {name: min(own, key=len) for name, own in by_speaker.items()}
    return cue_table(
        *(cues_of(c.start, c.end, repeat(""), repeat(name), c.line) for name, c in coarsest.items())
    )
