"""`batch`: every recording under a folder, on one machine or on a Dask cluster."""

from contextlib import closing
from pathlib import Path
from typing import Any, Unpack, cast

from peakfinder.archive.job import Job, Outcome, run
from peakfinder.archive.listing import CLIP_CHECKSUMS, INDEX, OWN_RESULT, RECORDS, list_files
from peakfinder.archive.pairing import pair_files
from peakfinder.archive.recordings import Pair
from peakfinder.archive.records import earlier_outcome, file_states, record_path, write_record
from peakfinder.archive.results import check_summary, removing_drafts, write_summary
from peakfinder.archive.workers import Outcomes, in_processes
from peakfinder.core import Seconds
from peakfinder.errors import InputError, require_extra
from peakfinder.export.clips import check_reel
from peakfinder.export.labels import one_line
from peakfinder.io.files import PathLike
from peakfinder.io.notes import Notes, logger
from peakfinder.io.parallel import cores
from peakfinder.io.progress import progress
from peakfinder.lexicon.language import check_language
from peakfinder.ranking.moment_spans import chosen_length
from peakfinder.settings import Settings, SettingsKeywords, takes_settings

__all__ = ["Outcome", "batch"]

_MAX_DEFAULT_WORKERS = 8  # each one measures with several threads
_PATH_SETTINGS = ("lexicon", "whisper", "speaker_model")  # each may name a file or a folder
_SINGLE_RECORDING_SETTINGS = ("join", "turns")


@takes_settings
def batch(
    folder: PathLike,
    output: PathLike,
    *,
    k: int = 3,
    length: str | tuple[float, float] | None = None,
    features: bool = False,
    reports: bool = False,
    clips: bool = False,
    reel: PathLike | None = None,
    model: PathLike | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    wait: Seconds = 60.0,
    dry_run: bool = False,
    **settings: Unpack[SettingsKeywords],
) -> list[Outcome]:
    """Find the peaks of every recording under `folder`, and write them to `output`/peaks.csv.

    A recording that fails has its `error` set, and the rest finish. What an earlier run finished
    is not done again. `jobs` is the number of processes. `scheduler` is a Dask address, and `wait`
    how long its cluster may have no workers. With `transcribe=True`, recordings without a
    transcript are recognised. `clips` cuts every peak out, and `reel` is a file in which to join
    the whole archive's `k` best. The other keywords are the fields of `Settings`.

    >>> failed = [each.file for each in batch("interviews", "results") if each.error]
    """
    folder, output = Path(folder).resolve(), Path(output).resolve()
    _check_options(folder, Settings(**settings), k, jobs, scheduler, wait)
    lengths = chosen_length(length, window="window" in settings)
    check_summary(output)
    pairs, unused = _paired(folder, output, settings.get("language"))
    if dry_run:
        return []
    if reel is not None:
        inputs = [path for pair in pairs for path in (*pair.media, *pair.copies, pair.transcript)]
        has_words = bool(settings.get("transcribe")) or any(pair.transcript for pair in pairs)
        checksums = output / CLIP_CHECKSUMS
        check_reel(reel, inputs, has_words=has_words, new_folder=output, checksums=checksums)

    model, settings = None if model is None else Path(model).resolve(), _absolute(settings)
    dependencies = _checked_dependencies(model, settings)
    extras = ("features",) * features + ("reports",) * reports + ("clips",) * clips
    all_jobs = []
    for pair in pairs:
        own = settings.copy()
        own["transcribe"] = bool(settings.get("transcribe")) and pair.transcript is None
        file = pair.media[0].relative_to(folder).as_posix()
        all_jobs.append(Job(file, pair, output, extras, k, model, own, dependencies, lengths))
    (output / RECORDS).mkdir(0o700, parents=True, exist_ok=True)
    with removing_drafts(output):
        outcomes = _resume(all_jobs, jobs, scheduler, wait)
        write_summary(outcomes, unused, folder.name, output)
    if reel is not None:
        from peakfinder.archive.reel import write_archive_reel

        write_archive_reel(all_jobs, outcomes, Path(reel))
    reused = sum(each.reused for each in outcomes)
    failed = sum(each.error is not None for each in outcomes)
    counts = f"{len(outcomes) - reused - failed} done, {reused} unchanged"
    logger.info(f"{counts}{f', {failed} failed' if failed else ''}. See {output / INDEX}")
    return outcomes


def _check_options(
    folder: Path, settings: Settings, k: int, jobs: int | None, scheduler: str | None, wait: Seconds
) -> None:
    """Refuse once what would otherwise fail for every recording."""
    if not folder.is_dir():
        raise InputError(f"{folder}: no such folder. For one recording, use `peakfinder find`.")
    for name, value, least in (("-k", k, 1), ("--jobs", jobs, 1), ("--wait", wait, 0)):
        if value is not None and not value >= least:
            raise InputError(f"{name} must be at least {least}, not {value}.")
    for name in _SINGLE_RECORDING_SETTINGS:
        if getattr(settings, name, None):
            raise InputError(f"--{name} describes one recording. Use it with `peakfinder find`.")
    check_language(settings.language)
    if scheduler is not None:
        require_extra("cluster", "dask", "distributed", purpose="--scheduler")
    elif settings.transcribe:
        from peakfinder.analysis.recognition import require_whisper

        require_whisper(None)


def _paired(folder: Path, output: Path, language: str | None) -> tuple[list[Pair], dict[str, str]]:
    """The recordings, and the reason for each unused file by its path. Both are logged."""

    def names(*paths: Path) -> str:
        return ", ".join(path.relative_to(folder).as_posix() for path in paths)

    listing = list_files(folder, Notes())
    pairing = pair_files(listing.files, language=language)
    if not pairing.pairs:
        raise InputError(f"{folder}: no audio or video was found here, or in its subfolders.")
    unused = {
        names(path): reason
        for path, reason in sorted((listing.unused | pairing.unused).items())
        if not (listing.unused.get(path) == OWN_RESULT and path.is_relative_to(output))
    }
    for pair in pairing.pairs:
        words = f"+ {names(pair.transcript)}" if pair.transcript else "(no transcript)"
        logger.info(one_line(f"{names(*pair.media)} {words}"))
    for name, reason in unused.items():
        logger.info(one_line(f"Not used: {name}: {reason}"))
    if pairing.unpaired:
        logger.warning(one_line(f"no recording was found for {names(*pairing.unpaired)}."))
    return pairing.pairs, unused


def _absolute(settings: SettingsKeywords) -> SettingsKeywords:
    """The settings with absolute paths, because a worker has its own working folder."""
    given: dict[str, Any] = dict(settings)
    for name in _PATH_SETTINGS:
        is_there = Path.is_dir if name == "whisper" else Path.is_file
        if given.get(name) and is_there(Path(given[name])):
            given[name] = Path(given[name]).resolve()
    return cast(SettingsKeywords, given)


def _checked_dependencies(model: Path | None, settings: SettingsKeywords) -> dict[str, str]:
    """Their checksums. A damaged model or lexicon is refused here, once."""
    from peakfinder.archive.dependencies import dependency_checksums
    from peakfinder.lexicon.choice import load_lexicon

    if (lexicon := settings.get("lexicon")) is not None:
        load_lexicon(lexicon, notes=Notes(log=False))
    return dependency_checksums(model, settings)


def _resume(
    jobs: list[Job], workers: int | None, scheduler: str | None, wait: Seconds
) -> list[Outcome]:
    """Each job's outcome, in order: from its record, or else by running it."""
    by_file = {job.file: job for job in jobs}
    states = {job.file: file_states(job) for job in jobs}
    outcomes = {job.file: each for job in jobs if (each := earlier_outcome(job, states[job.file]))}
    todo = [job for job in jobs if job.file not in outcomes]
    for job in todo:  # its features and report are about to be replaced
        record_path(job).unlink(missing_ok=True)
    running = closing(_run_all(todo, workers, scheduler, wait))
    with progress("Recordings", len(todo)) as advance, running as finished:
        for outcome in finished:
            outcomes[outcome.file] = outcome
            if not outcome.error:
                write_record(by_file[outcome.file], states[outcome.file], outcome)
            for message in outcome.notes:
                logger.warning(one_line(f"{outcome.file}: {message}"))
            advance(1)
    return [outcomes[job.file] for job in jobs]


def _run_all(
    jobs: list[Job], workers: int | None, scheduler: str | None, wait: Seconds
) -> Outcomes:
    if scheduler is not None and jobs:
        from peakfinder.archive.cluster import on_cluster

        return on_cluster(jobs, scheduler, wait)
    recognising = any(job.settings["transcribe"] for job in jobs)  # Whisper uses every core
    workers = min(workers or (1 if recognising else min(cores(), _MAX_DEFAULT_WORKERS)), len(jobs))
    return in_processes(jobs, workers) if workers > 1 else (run(job) for job in jobs)
