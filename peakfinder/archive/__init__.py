"""`batch`: every recording under a folder, on one machine or on a Dask cluster."""

from contextlib import closing
from pathlib import Path
from typing import Any

from peakfinder.archive.job import Job, Outcome, run
from peakfinder.archive.ledger import Ledger
from peakfinder.archive.listing import INDEX, PEAKS, RECORDS, list_files
from peakfinder.archive.pairing import Pairing, pair_files
from peakfinder.archive.summary import write_summary
from peakfinder.archive.workers import Outcomes, in_processes, on_cluster
from peakfinder.errors import InputError, require_extra
from peakfinder.export.labels import one_line
from peakfinder.io.files import PathLike, content_hash
from peakfinder.io.notes import logger
from peakfinder.io.progress import progress
from peakfinder.lexicon.language import check_language
from peakfinder.settings import Settings

__all__ = ["Outcome", "batch"]

_MOST_WORKERS = 8  # by default; each one measures with several threads


def batch(
    folder: PathLike,
    output: PathLike,
    *,
    k: int = 3,
    features: bool = False,
    reports: bool = False,
    model: PathLike | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    dry_run: bool = False,
    **settings: Any,
) -> list[Outcome]:
    """Find the peaks of every recording under `folder`, and write them to `output`/peaks.csv.

    A recording that fails has its `error` set, and the rest finish. What an earlier run finished
    is not done again. `jobs` is the number of processes, and `scheduler` a Dask address. With
    `transcribe=True`, recordings without a transcript are recognised. The other keywords are the
    fields of `Settings`.

    >>> failed = [each.file for each in batch("interviews", "results") if each.error]
    """
    folder, output, chosen = Path(folder).resolve(), Path(output).resolve(), Settings(**settings)
    _check(folder, output, chosen, k, jobs, scheduler)
    pairing = pair_files(list_files(folder).files, language=chosen.language)
    if not pairing.pairs:
        raise InputError(f"{folder}: no audio or video was found here, or in its subfolders.")
    _print_pairing(pairing, folder)
    if dry_run:
        return []

    if chosen.lexicon is not None and Path(chosen.lexicon).is_file():
        settings["lexicon"] = Path(chosen.lexicon).resolve()  # workers have their own folder
    model = None if model is None else Path(model).resolve()
    extras = ("features",) * features + ("reports",) * reports
    every = {}
    for pair in pairing.pairs:
        file = pair.media[0].relative_to(folder).as_posix()
        own = settings | {"transcribe": chosen.transcribe and pair.transcript is None}
        every[file] = Job(file, pair.media, pair.transcript, output, extras, k, model, own)
    ledger = Ledger(output, _shared_inputs(model, settings.get("lexicon")))
    done = {file: outcome for file, job in every.items() if (outcome := ledger.recall(job))}
    todo = [job for file, job in every.items() if file not in done]
    for job in todo:
        ledger.forget(job)

    running = closing(_outcomes(todo, jobs, scheduler))
    with progress("Recordings", len(todo)) as advance, running as finished:
        for outcome in finished:
            done[outcome.file] = outcome
            if not outcome.error:
                ledger.keep(every[outcome.file], outcome)
            for message in outcome.notes:
                logger.warning(one_line(f"{outcome.file}: {message}"))
            advance(1)
    outcomes = [done[file] for file in every]
    write_summary(outcomes, folder.name, output)
    failed = sum(each.error is not None for each in outcomes)
    counts = f"{len(todo) - failed} done, {len(every) - len(todo)} unchanged"
    logger.info(f"{counts}{f', {failed} failed' * bool(failed)}. See {output / INDEX}")
    return outcomes


def _check(
    folder: Path, output: Path, settings: Settings, k: int, jobs: int | None, scheduler: str | None
) -> None:
    """Refuse once what would otherwise fail for every recording, or lose a user's file."""
    if not folder.is_dir():
        raise InputError(f"{folder}: no such folder. For one recording, use `peakfinder find`.")
    if output.exists() and not output.is_dir():
        raise InputError(f"{output}: this is a file. Name a folder for the results.")
    if not (output / RECORDS).is_dir():
        for path in (output / name for name in (PEAKS, INDEX)):
            if path.exists():
                raise InputError(f"{path}: `batch` did not write this. Name another folder for -o.")
    for name, value in (("-k", k), ("--jobs", jobs)):
        if value is not None and value < 1:
            raise InputError(f"{name} must be at least 1, not {value}.")
    check_language(settings.language)
    if scheduler is not None:
        require_extra("cluster", "dask", "distributed", purpose="--scheduler")
    elif settings.transcribe:
        from peakfinder.analysis.recognition import require_whisper

        require_whisper(None)


def _shared_inputs(model: Path | None, lexicon: PathLike | None) -> list[str]:
    """The hashes of the files that every result depends on, which must be sound."""
    from peakfinder.lexicon.choice import load_lexicon
    from peakfinder.ranking.model import SHIPPED, load_model

    if model is not None:
        load_model(model)
    if lexicon is not None:
        load_lexicon(lexicon)
    files = (Path(each) for each in (model or SHIPPED, lexicon) if each)
    return [content_hash(path) for path in files if path.is_file()]  # a lexicon may be a name


def _print_pairing(pairing: Pairing, folder: Path) -> None:
    def names(*paths: Path) -> str:
        return ", ".join(one_line(path.relative_to(folder).as_posix()) for path in paths)

    for pair in pairing.pairs:
        words = f"+ {names(pair.transcript)}" if pair.transcript else "(no transcript)"
        copies = f"  (the same recording: {names(*pair.copies)})" if pair.copies else ""
        logger.info(f"{names(*pair.media)} {words}{copies}")
    if pairing.unpaired:
        logger.warning(f"no recording was found for {names(*pairing.unpaired)}.")


def _outcomes(todo: list[Job], jobs: int | None, scheduler: str | None) -> Outcomes:
    from peakfinder.io.parallel import cores

    # Whisper fills all the cores by itself.
    recognising = any(job.settings["transcribe"] for job in todo)
    workers = min(jobs or (1 if recognising else min(cores(), _MOST_WORKERS)), len(todo))
    if scheduler is not None and todo:
        return on_cluster(todo, scheduler)
    return in_processes(todo, workers) if workers > 1 else (run(job) for job in todo)
