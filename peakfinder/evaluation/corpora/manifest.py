"""Your own corpus: a folder of recordings and transcripts, with tables of labelled peaks.

peaks.csv      episode,start,end, and optionally annotator and verdict (accept or reject)
*verdicts*.csv what the HTML report saves; the same columns
manifest.csv   optional: episode, audio, transcript, and a column for each group
"""

import re
import unicodedata
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from math import isnan, nan
from pathlib import Path

import numpy as np

from peakfinder.analysis.inputs import Inputs
from peakfinder.analysis.pipeline import cached_analysis
from peakfinder.archive.listing import folded, list_files
from peakfinder.archive.pairing import pair_files
from peakfinder.audio import MEDIA_SUFFIXES, open_recording
from peakfinder.core import Episode, Seconds, Span, Words
from peakfinder.errors import InputError, mistake, quoted
from peakfinder.evaluation.corpora.entries import Entry, with_note
from peakfinder.evaluation.corpora.label_times import is_past_end, mark_times
from peakfinder.evaluation.truth import agreed_peaks
from peakfinder.io.files import PathLike
from peakfinder.io.notes import Notes
from peakfinder.io.tables.reading import TABLE_SUFFIXES, read_table
from peakfinder.io.tables.rows import Rows
from peakfinder.settings import Settings
from peakfinder.transcripts import read_transcript

_LABELS = re.compile(r"peaks(?: ?\(\d+\))?|.*verdicts.*")  # the stems of tables of labels
_EPISODE = ["id", "episode_id", "file", "filename", "recording", "name"]
_LABEL_COLUMNS = {
    "episode": _EPISODE,
    "start": ["start_time", "begin", "begin_time", "onset", "from"],
    "end": ["end_time", "stop", "offset", "to"],
    "annotator": ["rater", "coder", "judge"],
    "verdict": [],
}
_MANIFEST_COLUMNS = {"audio": ["media", "video", "path"], "episode": _EPISODE, "transcript": []}
_VERDICTS = {"accept": True, "accepted": True, "yes": True, "y": True, "true": True, "1": True}
_VERDICTS |= dict.fromkeys(("reject", "rejected", "no", "n", "false", "0"), False)


@dataclass
class LabelledRecording:
    """One recording with its annotators' marks."""

    id: str
    media: tuple[Path, ...]
    transcript: Path | None
    groups: dict[str, str]
    names: set[str] = field(default_factory=set)  # that a table may use for it, in folded case
    annotators: set[str] = field(default_factory=set)
    accepted: dict[tuple[str, Span], bool] = field(default_factory=dict)  # by annotator and span
    problem: str = ""  # why it cannot be used

    @property
    def marks(self) -> list[tuple[str, Span]]:
        return [mark for mark, accepted in self.accepted.items() if accepted]

    @cached_property
    def duration(self) -> Seconds:
        """Its length, without measuring it. NaN if it cannot be read, which `load` reports."""
        with suppress(InputError):
            if self.media:
                return open_recording(self.media, notes=Notes(log=False)).duration
            words = self.transcript and read_transcript(self.transcript, notes=Notes(log=False))
            if isinstance(words, Words):
                return float(words.end.max(initial=0))
        return nan


def entries(
    root: PathLike, *, agreement: int | None = None, notes: Notes | None = None
) -> list[Entry]:
    """The episodes. A peak needs `agreement` annotators; by default, all of its episode's."""
    return [
        Entry(each.id, partial(load, each, agreement or len(each.annotators - {""}) or 1))
        for each in labelled_recordings(root, notes or Notes())
    ]


def load(labelled: LabelledRecording, agreement: int, settings: Settings) -> Episode:
    """The episode, with the peaks that enough annotators marked."""
    if labelled.problem:
        raise InputError(labelled.problem)
    inputs = Inputs(labelled.media or None, labelled.transcript, settings, notes=Notes(log=False))
    episode = Episode.of(cached_analysis(inputs))
    for _, (start, end) in labelled.marks:
        if is_past_end(np.array(start), np.array(end), episode.duration):
            raise InputError(
                f"a peak is marked from {start:g} to {end:g} s, past its end at "
                f"{episode.duration:.0f} s. Check that the recording is whole, and give times in "
                "seconds or name the unit in the heading, as in start_ms."
            )
    truth = agreed_peaks(labelled.marks, agreement)
    if labelled.marks and not truth and len(labelled.annotators) >= agreement:
        episode = with_note(
            episode,
            f"episode {labelled.id} has no peak that {agreement} annotators marked. "
            "--agreement lowers that number.",
        )
    return replace(episode, id=labelled.id, truth=truth, groups=labelled.groups)


def labelled_recordings(root: PathLike, notes: Notes) -> list[LabelledRecording]:
    """The recordings under `root`, which is their folder or a table in it, with their marks."""
    root = Path(root)
    folder = root.parent if root.is_file() else root
    files = list_files(folder, notes).files
    tables = [path for path in files if path.suffix.lower() in TABLE_SUFFIXES]
    manifests = [path for path in tables if folded(path.stem) == "manifest"]
    tables = [path for path in tables if _LABELS.fullmatch(folded(path.stem))]
    if root.is_file() and root not in manifests:
        tables = [root]
    if not tables:
        if manifests or any(path.suffix.lower() in MEDIA_SUFFIXES for path in files):
            notes.add(f"{folder} has no peaks.csv. --root may also name a table of peaks itself.")
        return []
    tables.sort(key=_download_order)
    if manifests:
        recordings = [each for path in manifests for each in _read_manifest(path, notes)]
    else:
        recordings = _paired_recordings(folder, [path for path in files if path not in tables])
    only_verdicts = [_read_labels(path, recordings, folder, notes) for path in tables]
    used = [each for each in recordings if each.annotators or (each.media or manifests)]
    if all(only_verdicts):  # a recording without verdicts was not heard, and may have peaks
        if unjudged := [each.id for each in used if not each.annotators]:
            notes.add(f"left out for lack of verdicts: {', '.join(unjudged)}.")
        used = [each for each in used if each.annotators]
    return used


def _download_order(path: Path) -> int:
    """A browser saves x.csv, then x (1).csv, then x (2).csv."""
    copy = re.search(r"\((\d+)\)$", path.stem)
    return int(copy[1]) if copy else 0


def _spellings(path: Path, folder: Path) -> set[str]:
    """The ways in which a table may name a file."""
    relative = path.relative_to(folder) if path.is_relative_to(folder) else path
    names = (relative.as_posix(), relative.with_suffix("").as_posix(), path.name, path.stem)
    as_number = re.sub(r"^0+(?=\d+$)", "", path.stem)  # a spreadsheet saves 007 as 7
    return set(map(folded, (*names, as_number)))


def _paired_recordings(folder: Path, files: list[Path]) -> list[LabelledRecording]:
    """The recordings among the files. The id is the stem, or the path where stems repeat."""
    pairing = pair_files(files)
    sources = [(pair.media, pair.transcript, pair.media + pair.copies) for pair in pairing.pairs]
    sources += [((), path, (path,)) for path in pairing.unpaired]
    stems = defaultdict(list)
    for media, _, paths in sources:
        stems[paths[0].stem].append(bool(media))
    recordings = []
    for media, transcript, paths in sources:
        relative = paths[0].relative_to(folder)
        shared = stems[relative.stem].count(bool(media)) > 1
        groups = {"folder": relative.parent.as_posix()}
        names = {name for path in paths for name in _spellings(path, folder)}
        name = relative.as_posix() if shared else relative.stem
        recordings.append(LabelledRecording(name, media, transcript, groups, names))
    return recordings


def _read_manifest(path: Path, notes: Notes) -> list[LabelledRecording]:
    """The recordings in a manifest, whose paths count from its own folder."""
    rows = read_table(path, _MANIFEST_COLUMNS, notes=notes)
    if "audio" not in rows and "transcript" not in rows:
        raise mistake(path, None, "expected a column named audio or transcript.")
    spellings: dict[str, str] = {}  # Ana and ana are one speaker, and so in one fold
    groups = {
        name: [spellings.setdefault(folded(each), each) for each in rows.text(name)]
        for name in rows.columns
        if name not in _MANIFEST_COLUMNS
    }
    recordings: dict[str, LabelledRecording] = {}
    for row, (name, *cells) in enumerate(
        zip(*map(rows.text, ("episode", "audio", "transcript")), strict=True)
    ):
        audio, transcript = (
            path.parent / each.replace("\\", "/") if each else None for each in cells
        )
        if not (source := audio or transcript):
            raise rows.error(row, "the row names neither audio nor a transcript.")
        name = name or source.stem
        if name in recordings:
            raise rows.error(row, f"episode {quoted(name)} is listed twice. Name each differently.")
        own = {group: values[row] for group, values in groups.items()}
        names = {folded(name), *_spellings(source, path.parent)}
        recordings[name] = LabelledRecording(
            name, (audio,) if audio else (), transcript, own, names
        )
    return list(recordings.values())


def _read_labels(
    path: Path, recordings: list[LabelledRecording], folder: Path, notes: Notes
) -> bool:
    """Add a table's rows to their recordings, and say whether they are verdicts."""
    rows = read_table(path, _LABEL_COLUMNS, required=["episode", "start", "end"], notes=notes)
    if "score" in rows and "reasons" in rows and "verdict" not in rows:
        problem = "these are peakfinder's own peaks. Add a column `verdict` (accept or reject)."
        raise mistake(path, None, problem)
    judged = [row for row, cell in enumerate(rows.text("verdict")) if cell or "verdict" not in rows]
    named = _named_recordings(rows, judged, recordings, path.parent.relative_to(folder))
    times = mark_times(rows, lambda row: named[row].duration if row in named else nan, notes)
    starts, ends = (each.tolist() for each in times)
    annotators, verdicts = rows.text("annotator"), rows.text("verdict")
    has_annotators = any(annotators)
    for row, recording in named.items():
        span, annotator = Span(starts[row], ends[row]), _annotator(annotators[row])
        accepted = _VERDICTS.get(verdicts[row].lower() or "accept")
        if accepted is None:
            problem = f"the verdict {quoted(verdicts[row])} is neither accept nor reject."
            raise rows.error(row, problem)
        recording.annotators.add(annotator)
        if isnan(span.start) and isnan(span.end):  # it was heard, and has no peak
            continue
        if not 0 <= span.start <= span.end:
            raise rows.error(row, "a peak needs a start and an end, in that order, from 0 on.")
        if has_annotators and not annotator:
            raise rows.error(row, "the row names no annotator, though others do. Fill it in.")
        recording.accepted[annotator, span] = accepted  # replaces an earlier verdict on the span
    return "verdict" in rows


def _annotator(cell: str) -> str:
    """A name as it is compared. A second spelling would count as one more annotator."""
    return " ".join(unicodedata.normalize("NFKC", cell).casefold().rstrip(".").split())


def _named_recordings(
    rows: Rows, chosen: list[int], recordings: list[LabelledRecording], subfolder: Path
) -> dict[int, LabelledRecording]:
    """The recording of each chosen row. A missing one is added, so that it is reported."""
    by_name = defaultdict(list)
    for each in recordings:
        for name in each.names:
            by_name[name].append(each)
    found, names = {}, rows.text("episode")
    for row in chosen:
        if not (name := names[row]):
            raise rows.error(row, "the row names no episode.")
        key = folded(name.replace("\\", "/"))
        matches = by_name.get(folded((subfolder / key).as_posix())) or by_name[key]
        matches = [each for each in matches if each.id == name] or matches
        matches = [each for each in matches if each.media] or matches
        if len(matches) > 1:
            problem = f"{quoted(name)} may be {matches[0].id} or {matches[1].id}. Write its path."
            raise rows.error(row, problem)
        if not matches:
            problem = str(rows.error(row, f"no recording named {quoted(name)} was found."))
            by_name[key] = matches = [LabelledRecording(name, (), None, {}, {key}, problem=problem)]
            recordings += matches
        found[row] = matches[0]
    return found
