"""Running jobs on a Dask cluster. Outcomes come in the order that they finish."""

import pickle
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from queue import Empty, SimpleQueue

from distributed import Client, Future, KilledWorker
from distributed.comm import get_address_host_port

from peakfinder import __version__
from peakfinder.archive.dependencies import dependency_checksums
from peakfinder.archive.job import Job, Outcome, failure, run
from peakfinder.archive.workers import CRASHED, Outcomes
from peakfinder.core import Seconds
from peakfinder.errors import InputError
from peakfinder.export.labels import one_line
from peakfinder.io.notes import logger

_ANSWER_SECONDS = 10  # the time that the scheduler gets to accept a connection or send a result
_POLL_SECONDS = 1.0  # between checks that the cluster has workers
_RESUME = "then run the same command to resume."


def on_cluster(jobs: Sequence[Job], scheduler: str, wait: Seconds) -> Outcomes:
    """Run the jobs, and give up when the cluster has had no worker for `wait` seconds.

    Dask blames a worker's death on every job that the worker held, so each job that it gives up
    on is retried alone.
    """
    with _connected(scheduler) as client:
        suspects = []
        for job, outcome in _run_together(client, jobs, wait):
            if outcome is None:
                suspects.append(job)
            else:
                yield outcome
        for suspect in suspects:
            retried = _run_together(client, [suspect], wait) if len(jobs) > 1 else [(suspect, None)]
            yield from (outcome or failure(job, CRASHED) for job, outcome in retried)


@contextmanager
def _connected(scheduler: str) -> Iterator[Client]:
    """A client whose errors name the scheduler. Jobs raise nothing, so they are the cluster's."""
    try:
        get_address_host_port(scheduler)  # a Client with a malformed address hangs as it closes
        client = Client(scheduler, timeout=_ANSWER_SECONDS, set_as_default=False)
    except (OSError, ValueError, RuntimeError) as error:
        raise InputError(
            f"--scheduler {scheduler}: no Dask scheduler answers there ({error}). Start one with "
            "`dask scheduler`, and give the address that it prints."
        ) from error
    with client:
        try:
            yield client
        except InputError as error:
            raise InputError(f"--scheduler {scheduler}: {error}") from None
        except Exception as error:
            # A client that is closed while it tries to reconnect logs a traceback.
            deadline = time.monotonic() + 3 * _ANSWER_SECONDS
            while client.status in ("connecting", "closing") and time.monotonic() < deadline:
                time.sleep(_POLL_SECONDS)
            cause = getattr(error, "reason", None) or one_line(repr(error))
            raise InputError(
                f"--scheduler {scheduler}: the cluster stopped or failed ({cause}). Check that the "
                f"scheduler is running, {_RESUME}"
            ) from error


def _run_together(
    client: Client, jobs: Sequence[Job], wait: Seconds
) -> Iterator[tuple[Job, Outcome | None]]:
    """Each job with its outcome, or with None if the workers that held it kept dying."""
    task, finished = _task(), SimpleQueue[Future]()
    pending = {
        client.submit(task, __version__, pickle.dumps((_run_on_worker, job)), pure=False): job
        for job in jobs
    }
    for future in pending:
        future.add_done_callback(finished.put)
    check_workers = _worker_check(client, wait)
    while pending:
        try:
            future = finished.get(timeout=_POLL_SECONDS)
            worker, version, outcome = future.result(_ANSWER_SECONDS)
        except (Empty, TimeoutError) as error:
            if isinstance(error, TimeoutError):  # the result was lost with its worker
                finished.put(future)
            check_workers()
            continue
        except KilledWorker:
            version, outcome = __version__, None
        if version != __version__:
            found = f"peakfinder {version}" if version else "no peakfinder"
            raise InputError(
                f"the worker {worker} has {found}, and this is {__version__}. Install the same "
                f"version on every worker, {_RESUME}"
            )
        job = pending.pop(future)
        future.release()  # or a lost worker's finished jobs would be run again
        yield job, outcome


def _task() -> Callable[[str, bytes], tuple[str, str | None, Outcome | None]]:
    """The function that workers run. It is nested so that Dask sends its code, not its name.

    It thus runs on any version of peakfinder, and unpickles the job only on the right one.
    """

    def run_job(wanted: str, job: bytes) -> "tuple[str, str | None, Outcome | None]":
        from importlib import import_module, util

        from distributed import get_worker

        version = import_module("peakfinder").__version__ if util.find_spec("peakfinder") else None
        if version != wanted:
            return get_worker().address, version, None
        try:
            function, argument = pickle.loads(job)
        except (ImportError, AttributeError):
            return get_worker().address, f"{version} with other code", None
        return get_worker().address, version, function(argument)

    return run_job


def _run_on_worker(job: Job) -> Outcome:
    """Run a job, provided that this machine sees the same files as the one that sent it."""
    if not (job.output.is_dir() and job.pair.media[0].parent.is_dir()):
        problem = "cannot see its folder or the output folder"
    else:
        try:
            own = dependency_checksums(job.model, job.settings)
        except (InputError, OSError) as error:
            return failure(job, f"on its worker, {error}")
        if own == job.dependencies:
            return run(job)
        differing = sorted({name for name, _ in own.items() ^ job.dependencies.items()})
        problem = f"has another version of these files, or none: {', '.join(differing)}"
    return failure(
        job, f"its worker {problem}. Give every worker the same files at the same paths."
    )


def _worker_check(client: Client, wait: Seconds) -> Callable[[], None]:
    """A function that warns when the cluster has no workers, and raises after `wait` seconds."""
    deadline = None

    def check() -> None:
        nonlocal deadline
        if client.nthreads():
            deadline = None
        elif deadline is None:
            deadline = time.monotonic() + wait
            logger.warning(
                f"the cluster has no workers. Waiting {wait:g} s for one; start it with "
                f"`dask worker {client.scheduler.address}`."
            )
        elif time.monotonic() >= deadline:
            raise InputError(
                f"the cluster has had no workers for {wait:g} s. Start some or allow more time "
                f"with --wait, {_RESUME}"
            )

    return check
