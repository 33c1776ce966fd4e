"""The work on one recording: the same function in this process, in a worker or on a cluster."""

import os
from dataclasses import dataclass, field, replace
from pathlib import Path

from peakfinder.archive.listing import EXTRA_SUFFIXES
from peakfinder.archive.recordings import Pair
from peakfinder.archive.results import check_result
from peakfinder.core import Peak, Seconds, WindowGrid
from peakfinder.errors import InputError
from peakfinder.io.notes import Notes
from peakfinder.settings import SettingsKeywords

_KINDS = {"analyses": "analysis", "features": "features", "reports": "report"}  # by subfolder


@dataclass(frozen=True)
class Job:
    """One recording and what to make of it. Its paths are absolute."""

    file: str  # its path inside the archive, which names it in the results
    pair: Pair
    output: Path
    extras: tuple[str, ...] = ()  # "features" and "reports", if they are wanted
    k: int = 3
    model: Path | None = None
    settings: SettingsKeywords = field(default_factory=SettingsKeywords)
    dependencies: dict[str, str] = field(default_factory=dict)  # from `dependency_checksums`

    @property
    def inputs(self) -> tuple[Path, ...]:
        return (*self.pair.media, *filter(None, [self.pair.transcript]))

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


def _find(job: Job, notes: Notes) -> Outcome:
    from peakfinder.analysis.inputs import Inputs
    from peakfinder.analysis.pipeline import analyse_inputs
    from peakfinder.ranking.finding import find_peaks
    from peakfinder.ranking.model import chosen_model

    paths = {subfolder: _prepared(job, subfolder) for subfolder in job.extras}
    model, run_notes = chosen_model(job.model), Notes(log=False)  # not saved in the analysis
    settings = model.settings(job.settings)
    if job.pair.transcript or settings.transcribe:
        model.check_lexicon(job.settings.get("lexicon"), run_notes)
    run_notes.extend(job.pair.notes)
    try:
        keep_as = _prepared(job, "analyses")
    except (InputError, OSError) as error:
        keep_as = None
        cause = getattr(error, "strerror", None) or "another file has its name, or it is read-only"
        run_notes.add(f"Its analysis is not kept as {job.result_name('analyses')}: {cause}.")

    inputs = Inputs(list(job.pair.media), job.pair.transcript, settings, notes=notes)
    hashes = inputs.checksums
    analysis = analyse_inputs(inputs, keep_as=keep_as)
    # Verdicts name the episode, and in an archive only its path is unique.
    analysis = replace(analysis, id=job.file.removesuffix(job.pair.media[0].suffix))
    grid = WindowGrid(analysis.duration, settings.window, settings.hop)
    findings = find_peaks(analysis, grid, k=job.k, model=model)
    findings = replace(findings, notes=findings.notes + run_notes.shareable([settings.lexicon]))
    if "features" in paths:
        from peakfinder.features.extraction import window_table
        from peakfinder.io.tables.writing import write_table

        write_table(window_table(analysis, grid), paths["features"])
    if "reports" in paths:
        from peakfinder.report import write_report

        write_report(findings, paths["reports"], inputs.recording)
    extras = {subfolder: job.result_name(subfolder) for subfolder in job.extras}
    duration = float(analysis.duration)
    return Outcome(job.file, findings.peaks, None, duration, findings.notes, extras, hashes)


def _prepared(job: Job, subfolder: str) -> Path:
    """The path of one of the job's results, checked, in a folder that exists."""
    path = job.output / job.result_name(subfolder)
    check_result(path, _KINDS[subfolder])
    path.parent.mkdir(parents=True, exist_ok=True)
    return path
