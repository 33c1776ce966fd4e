"""Your own corpus: a folder of recordings and transcripts, with tables of labelled peaks.

peaks.csv      episode,start,end, and optionally annotator and verdict (accept or reject)
*verdicts*.csv what the HTML report saves; the same columns
manifest.csv   optional: episode, audio, transcript, and a column for each group
"""

import re
from collections import defaultdict
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from peakfinder.analysis.pipeline import load_episode
from peakfinder.archive.pairing import folded, pair_files, visible_files
from peakfinder.audio import MEDIA_SUFFIXES
from peakfinder.core import Episode, Span
from peakfinder.errors import InputError, mistake, quoted
from peakfinder.evaluation.corpora.entries import Entry
from peakfinder.evaluation.truth import agreed_peaks
from peakfinder.io.files import PathLike
from peakfinder.io.notes import note
from peakfinder.io.tables.reading import read_table
from peakfinder.settings import Settings

_LABELS = re.compile(r"(?:peaks(?: ?\(\d+\))?|.*verdicts.*)\.[ct]sv")
_MANIFEST = re.compile(r"manifest\.[ct]sv")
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
_SLACK, _LONG_SLACK = 1.0, 30.0  # seconds by which a peak may start, and end, past the end


@dataclass
class Labelled:
    """One recording, and what its annotators said of it."""

    id: str
    media: tuple[Path, ...]
    transcript: Path | None
    groups: dict[str, str]
    names: set[str] = field(default_factory=set)  # by which a table may call it, folded
    annotators: set[str] = field(default_factory=set)
    accepted: dict[tuple[str, Span], bool] = field(default_factory=dict)  # by annotator and span
    problem: str = ""  # why it cannot be used

    @property
    def marks(self) -> list[tuple[str, Span]]:
        return [mark for mark, accepted in self.accepted.items() if accepted]


def entries(root: PathLike, *, agreement: int | None = None) -> list[Entry]:
    """The episodes. A peak needs `agreement` annotators; by default, all of its episode's."""
    return [
        Entry(each.id, partial(load, each, agreement or len(each.annotators - {""}) or 1))
        for each in labelled_recordings(root)
    ]


def load(labelled: Labelled, agreement: int, settings: Settings) -> Episode:
    """The episode, with the peaks that enough annotators marked."""
    if labelled.problem:
        raise InputError(labelled.problem)
    audio = labelled.media[0] if len(labelled.media) == 1 else labelled.media or None
    episode = load_episode(audio, labelled.transcript, settings, cache=True)
    for _, (start, end) in labelled.marks:
        if max(start - _SLACK, end - _LONG_SLACK) > episode.duration:
            raise InputError(
                f"a peak is marked from {start:g} to {end:g} s, past its end at "
                f"{episode.duration:.0f} s. Check that the recording is whole, and give times in "
                "seconds or name the unit in the heading, as in start_ms."
            )
    truth = agreed_peaks(labelled.marks, agreement)
    if labelled.marks and not truth and len(labelled.annotators) >= agreement:
        note(
            f"episode {labelled.id} has no peak that {agreement} annotators marked. "
            "--agreement lowers that number."
        )
    return replace(episode, id=labelled.id, truth=truth, groups=labelled.groups)


def labelled_recordings(root: PathLike) -> list[Labelled]:
    """The recordings under `root`, which is their folder or a table in it, with their marks."""
    root = Path(root)
    folder = root.parent if root.is_file() else root
    files = list(visible_files(folder))
    manifests = [path for path in files if _MANIFEST.fullmatch(folded(path.name))]
    tables = [path for path in files if _LABELS.fullmatch(folded(path.name))]
    if root.is_file() and root not in manifests:
        tables = [root]
    if not tables:
        if manifests or any(path.suffix.lower() in MEDIA_SUFFIXES for path in files):
            note(f"{folder} has no peaks.csv. --root may also name a table of peaks itself.")
        return []
    tables.sort(key=_download_order)
    if manifests:
        recordings = [each for path in manifests for each in _listed(path)]
    else:
        recordings = _found(folder, [path for path in files if path not in tables])
    only_verdicts = [_mark(path, recordings, folder) for path in tables]
    used = [each for each in recordings if each.annotators or (each.media or manifests)]
    if all(only_verdicts):  # nobody has listened to the others, so they are not peakless
        if unheard := [each.id for each in used if not each.annotators]:
            note(f"left out for lack of verdicts: {', '.join(unheard)}.")
        used = [each for each in used if each.annotators]
    return used


def _download_order(path: Path) -> int:
    """A browser saves x.csv, then x (1).csv, then x (2).csv."""
    copy = re.search(r"\((\d+)\)$", path.stem)
    return int(copy[1]) if copy else 0


def _names(path: Path, folder: Path) -> set[str]:
    relative = path.relative_to(folder) if path.is_relative_to(folder) else path
    spellings = (relative.as_posix(), relative.with_suffix("").as_posix(), path.name, path.stem)
    as_number = re.sub(r"^0+(?=\d+$)", "", path.stem)  # a spreadsheet saves 007 as 7
    return set(map(folded, (*spellings, as_number)))


def _found(folder: Path, files: list[Path]) -> list[Labelled]:
    """Each is known by its file's stem, or by its path where others share that."""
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
        names = {name for path in paths for name in _names(path, folder)}
        name = relative.as_posix() if shared else relative.stem
        recordings.append(Labelled(name, media, transcript, groups, names))
    return recordings


def _listed(path: Path) -> list[Labelled]:
    """The recordings in a manifest, whose paths count from its own folder."""
    rows = read_table(path, _MANIFEST_COLUMNS)
    if "audio" not in rows and "transcript" not in rows:
        raise mistake(path, None, "expected a column named audio or transcript.")
    spellings: dict[str, str] = {}  # Ana and ana are one speaker, or she would be in two folds
    groups = {
        name: [spellings.setdefault(folded(each), each) for each in rows.text(name)]
        for name in rows.columns
        if name not in _MANIFEST_COLUMNS
    }
    recordings: dict[str, Labelled] = {}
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
        names = {folded(name), *_names(source, path.parent)}
        recordings[name] = Labelled(name, (audio,) if audio else (), transcript, own, names)
    return list(recordings.values())


def _mark(path: Path, recordings: list[Labelled], folder: Path) -> bool:
    """Add a table's rows to their recordings, and say whether they are verdicts."""
    rows = read_table(path, _LABEL_COLUMNS, required=["episode", "start", "end"])
    if "score" in rows and "reasons" in rows and "verdict" not in rows:
        problem = "these are peakfinder's own peaks. Add a column `verdict` (accept or reject)."
        raise mistake(path, None, problem)
    by_name = defaultdict(list)
    for each in recordings:
        for name in each.names:
            by_name[name].append(each)
    here, signed = path.parent.relative_to(folder), any(rows.text("annotator"))
    times = (rows.times(name, allow_empty=True).tolist() for name in ("start", "end"))
    cells = zip(*map(rows.text, ("episode", "annotator", "verdict")), *times, strict=True)
    for row, (name, annotator, verdict, start, end) in enumerate(cells):
        if verdict and verdict.lower() not in _VERDICTS:
            raise rows.error(row, f"the verdict {quoted(verdict)} is neither accept nor reject.")
        if "verdict" in rows and not verdict:
            continue
        unmarked = start != start and end != end  # it was heard, and has no peak
        if not (unmarked or 0 <= start <= end):
            raise rows.error(row, "a peak needs a start and an end, in that order, from 0 on.")
        if not name:
            raise rows.error(row, "the row names no episode.")
        if signed and not annotator and not unmarked:
            raise rows.error(row, "the row names no annotator, though others do. Fill it in.")
        key = folded(name.replace("\\", "/"))
        named = by_name.get(folded((here / key).as_posix())) or by_name[key]
        named = [each for each in named if each.id == name] or named
        named = [each for each in named if each.media] or named
        if len(named) > 1:
            problem = f"{quoted(name)} may be {named[0].id} or {named[1].id}. Write its path."
            raise rows.error(row, problem)
        if not named:
            problem = str(rows.error(row, f"no recording named {quoted(name)} was found."))
            by_name[key] = named = [Labelled(name, (), None, {}, {key}, problem=problem)]
            recordings += named
        named[0].annotators.add(annotator.casefold())
        if not unmarked:  # a later verdict on the same span replaces the earlier one
            mark = annotator.casefold(), Span(start, end)
            named[0].accepted[mark] = _VERDICTS[verdict.lower() or "accept"]
    return "verdict" in rows
