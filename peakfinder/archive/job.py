"""The work on one recording: the same function in this process, in a worker or on a cluster."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from peakfinder.core import Peak
from peakfinder.errors import InputError
from peakfinder.io.files import content_hash
from peakfinder.io.notes import logger
from peakfinder.settings import Settings

SUFFIXES = {"features": ".csv", "reports": ".html"}  # each kind of extra file has its folder


@dataclass(frozen=True)
class Job:
    """One recording and what to make of it. Its paths are absolute."""

    file: str  # its path inside the archive, by which the results know it
    media: tuple[Path, ...]
    transcript: Path | None
    output: Path
    extras: tuple[str, ...]  # keys of SUFFIXES
    k: int
    model: Path | None
    settings: dict[str, Any]

    @property
    def inputs(self) -> tuple[Path, ...]:
        return (*self.media, self.transcript) if self.transcript else self.media

    def extra(self, kind: str) -> str:
        """Where an extra file goes, inside the output. The whole path keeps namesakes apart."""
        return f"{kind}/{self.file}{SUFFIXES[kind]}"


@dataclass(frozen=True)
class Outcome:
    """What came of one recording: its peaks, or the error that stopped it."""

    file: str
    peaks: tuple[Peak, ...] = ()
    error: str | None = None
    duration: float = 0.0
    notes: tuple[str, ...] = ()
    extras: dict[str, str] = field(default_factory=dict)  # the files written, by kind
    hashes: tuple[str, ...] = ()  # of the inputs, before they were read
    reused: bool = False  # from an earlier run


def run(job: Job) -> Outcome:
    """Find the recording's peaks. No fault in one recording may stop the others."""
    archive = str(job.media[0])[: -len(job.file)]  # results are shared, so they leave it out
    try:
        with _kept_notes() as notes:
            outcome = _find(job)
        return replace(outcome, notes=tuple(each.replace(archive, "") for each in notes))
    except InputError as error:
        cause = str(error)
    except OSError as error:
        cause = f"{error.filename or job.file}: {error.strerror or error}."
    except Exception as error:
        cause = f"failed unexpectedly, with {error!r}."
    return failure(job, cause.replace(archive, ""))


def failure(job: Job, cause: str) -> Outcome:
    """A failed outcome, whose error starts with the recording's name."""
    return Outcome(job.file, error=f"{job.file}: {cause.removeprefix(f'{job.file}: ')}")


def _find(job: Job) -> Outcome:
    from peakfinder.analysis.inputs import Inputs
    from peakfinder.api import find

    if (job.extras and not job.output.is_dir()) or not job.media[0].parent.is_dir():
        raise InputError(
            f"this worker cannot see its folder or {job.output}. Every worker needs "
            "the recordings and the output folder at the same paths."
        )
    hashes = tuple(map(content_hash, job.inputs))
    audio = job.media[0] if len(job.media) == 1 else job.media
    recording = Inputs(audio, job.transcript, Settings(**job.settings)).recording
    findings = find(recording, job.transcript, k=job.k, model=job.model, **job.settings)
    extras = {kind: job.extra(kind) for kind in job.extras}
    for name in extras.values():
        (job.output / name).parent.mkdir(parents=True, exist_ok=True)
    if "features" in extras:
        from peakfinder.features.extraction import window_table
        from peakfinder.io.tables.writing import write_table

        write_table(window_table(findings.episode, findings.grid), job.output / extras["features"])
    if "reports" in extras:
        from peakfinder.report import write_report

        # Verdicts name the episode, and in an archive only its path tells it from the others.
        episode = replace(findings.episode, id=job.file.removesuffix(job.media[0].suffix))
        write_report(replace(findings, episode=episode), job.output / extras["reports"], recording)
    duration = float(findings.episode.duration)
    return Outcome(job.file, findings.peaks, duration=duration, extras=extras, hashes=hashes)


@contextmanager
def _kept_notes() -> Iterator[list[str]]:
    """Collect this thread's notes, to be shown later under the recording's name."""
    notes, thread = [], threading.get_ident()

    def passes(record: logging.LogRecord) -> bool:
        is_ours = threading.get_ident() == thread and record.levelno >= logging.WARNING
        if is_ours:
            notes.append(record.getMessage())
        return not is_ours

    logger.addFilter(passes)
    try:
        yield notes
    finally:
        logger.removeFilter(passes)
