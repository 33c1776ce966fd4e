"""The work on one recording: the same function in this process, in a worker or on a cluster."""

import os
from dataclasses import dataclass, field, replace
from itertools import chain
from pathlib import Path

from peakfinder.analysis.inputs import Inputs
from peakfinder.archive.listing import CLIP_CHECKSUMS, EXTRA_SUFFIXES
from peakfinder.archive.recordings import Pair
from peakfinder.archive.results import check_result
from peakfinder.archive.same_sound import is_same_sound
from peakfinder.audio import Recording, open_recording
from peakfinder.core import Analysis, Findings, Peak, Seconds, WindowGrid
from peakfinder.errors import InputError
from peakfinder.export.clips import remove_other_clips, write_clips
from peakfinder.io.notes import Notes
from peakfinder.io.output import Drafts
from peakfinder.ranking.moment_spans import Length
from peakfinder.settings import SettingsKeywords

_KINDS = {"analyses": "analysis", "features": "features", "reports": "report"}  # by subfolder


@dataclass(frozen=True)
class Job:
    """One recording and what to make of it. Its paths are absolute."""

    file: str  # its path inside the archive, which names it in the results
    pair: Pair
    output: Path
    extras: tuple[str, ...] = ()  # "features", "reports" and "clips", if they are wanted
    k: int = 3
    model: Path | None = None
    settings: SettingsKeywords = field(default_factory=SettingsKeywords)
    dependencies: dict[str, str] = field(default_factory=dict)  # from `dependency_checksums`
    length: Length | None = None  # of its moments; None for fixed windows

    @property
    def inputs(self) -> tuple[Path, ...]:
        return (*self.pair.media, *filter(None, [self.pair.transcript]))

    @property
    def clip_checksums(self) -> Path:
        return self.output / CLIP_CHECKSUMS

    def result_name(self, subfolder: str) -> str:
        """The path of one of its results inside the output folder."""
        return f"{subfolder}/{self.file}{EXTRA_SUFFIXES[subfolder]}"


@dataclass(frozen=True)
class Outcome:
    """One recording's peaks, or the error that stopped it."""

    file: str
    peaks: tuple[Peak, ...] = ()
    error: str | None = None
    duration: Seconds = 0.0
    notes: tuple[str, ...] = ()
    extras: dict[str, str] = field(default_factory=dict)  # the files written, by subfolder
    hashes: tuple[str, ...] = ()  # of the inputs, before they were read
    reused: bool = False  # from an earlier run
    clips: tuple[tuple[str, ...], ...] = ()  # each peak's clip, and its subtitles if it has words


def run(job: Job) -> Outcome:
    """Find the recording's peaks. Any error becomes its outcome, so that the others go on."""
    notes = Notes(log=False)
    try:
        return _find(job, notes)
    except InputError as error:
        cause = str(error)
    except OSError as error:
        cause = f"{error.filename or job.file}: {error.strerror or error}."
    except Exception as error:
        cause = f"failed unexpectedly, with {error!r}."
    return replace(failure(job, cause), notes=notes.shareable(job.inputs) + job.pair.notes)


def failure(job: Job, cause: str) -> Outcome:
    """A failed outcome. Its error starts with the recording's name, and has no absolute paths."""
    archive = str(job.pair.media[0])[: -len(job.file)]
    for folder in sorted((archive, f"{job.output}{os.sep}"), key=len, reverse=True):
        cause = cause.replace(folder, "")
    return Outcome(job.file, error=f"{job.file}: {cause.removeprefix(f'{job.file}: ')}")


def analysis_of(job: Job, inputs: Inputs, run_notes: Notes) -> Analysis:
    """The job's kept analysis, or else a new one. `run_notes` are not saved in it."""
    from peakfinder.analysis.pipeline import analyse_inputs

    try:
        keep_as = _prepared(job, "analyses")
    except (InputError, OSError) as error:
        keep_as = None
        cause = getattr(error, "strerror", None) or "another file has its name, or it is read-only"
        run_notes.add(f"Its analysis is not kept as {job.result_name('analyses')}: {cause}.")
    return analyse_inputs(inputs, keep_as=keep_as)


def recording_to_cut(job: Job, inputs: Inputs) -> Recording:
    """The recording that was analysed or, where that has no picture, a copy that has one."""
    assert inputs.recording is not None
    is_whole = inputs.settings.channel is None and inputs.settings.track is None
    for path in job.pair.copies if is_whole and not inputs.recording.videos else ():
        if is_same_sound(job.pair.media[0], path):
            copy = open_recording(path, notes=Notes(log=False))
            if copy.videos:
                return copy
    return inputs.recording


def _find(job: Job, notes: Notes) -> Outcome:
    from peakfinder.ranking.finding import find_peaks
    from peakfinder.ranking.model import chosen_model

    paths = {
        subfolder: _prepared(job, subfolder) for subfolder in job.extras if subfolder in _KINDS
    }
    model, run_notes = chosen_model(job.model), Notes(log=False)  # not saved in the analysis
    settings = model.settings(job.settings)
    if job.pair.transcript or settings.transcribe:
        model.check_lexicon(job.settings.get("lexicon"), run_notes)
    run_notes.extend(job.pair.notes)
    inputs = Inputs(list(job.pair.media), job.pair.transcript, settings, notes=notes)
    hashes = inputs.checksums
    analysis = analysis_of(job, inputs, run_notes)
    # Verdicts name the episode, and in an archive only its path is unique.
    analysis = replace(analysis, id=job.file.removesuffix(job.pair.media[0].suffix))
    grid = WindowGrid(analysis.duration, settings.window, settings.hop)
    findings = find_peaks(analysis, grid, k=job.k, length=job.length, model=model)
    findings = replace(findings, notes=findings.notes + run_notes.shareable([settings.lexicon]))
    if "features" in paths:
        from peakfinder.features.extraction import window_table
        from peakfinder.io.tables.writing import write_table

        write_table(window_table(analysis, grid), paths["features"])
    if "reports" in paths:
        from peakfinder.report import write_report

        write_report(findings, paths["reports"], inputs.recording)
    clips = _cut_clips(job, findings, inputs) if "clips" in job.extras else ()
    extras = {subfolder: job.result_name(subfolder) for subfolder in job.extras}
    duration = float(analysis.duration)
    return Outcome(
        job.file, findings.peaks, None, duration, findings.notes, extras, hashes, clips=clips
    )


def _cut_clips(job: Job, findings: Findings, inputs: Inputs) -> tuple[tuple[str, ...], ...]:
    """Put new clips in place of an earlier run's, and name each peak's files."""
    folder, recording = job.output / job.result_name("clips"), recording_to_cut(job, inputs)
    with Drafts() as drafts:
        files = write_clips(findings, folder, recording, drafts, checksums=job.clip_checksums)
    remove_other_clips(folder, chain(*files), job.clip_checksums)
    return tuple(tuple(path.relative_to(job.output).as_posix() for path in each) for each in files)


def _prepared(job: Job, subfolder: str) -> Path:
    """The path of one of the job's results, checked, in a folder that exists."""
    path = job.output / job.result_name(subfolder)
    check_result(path, _KINDS[subfolder])
    path.parent.mkdir(parents=True, exist_ok=True)
    return path
