"""Where jobs run: in worker processes, or on a Dask cluster. Outcomes come as they finish."""

import os
import signal
import threading
import time
from collections import deque
from collections.abc import Generator, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, wait

from peakfinder.archive.job import Job, Outcome, failure, run
from peakfinder.errors import InputError
from peakfinder.io.notes import note

Outcomes = Generator[Outcome, None, None]

_CONNECT_SECONDS = 10
_IDLE_SECONDS = 60
_CRASHED = "its worker died, perhaps for lack of memory. Try it alone, with `peakfinder find`."


def in_processes(jobs: Sequence[Job], workers: int) -> Outcomes:
    """Run the jobs on this machine. Where a worker dies, those in hand are tried one by one."""
    # Unlike the standard pool's, loky's spawned workers do not run the caller's script again.
    from loky import ProcessPoolExecutor

    waiting = deque(jobs)
    while waiting:
        pool = ProcessPoolExecutor(
            workers,
            timeout=_IDLE_SECONDS,
            initializer=_start_worker,
            initargs=(os.getpid(),),
            env={"OPENBLAS_NUM_THREADS": "1"},
        )
        running: dict[Future[Outcome], Job] = {}
        try:
            while waiting or running:
                while waiting and len(running) <= workers:
                    running[pool.submit(run, waiting[0])] = waiting[0]
                    waiting.popleft()
                for future in wait(running, return_when=FIRST_COMPLETED).done:
                    yield future.result()
                    del running[future]
        except BrokenExecutor:
            for job in running.values():
                if len(jobs) == 1:
                    yield failure(job, _CRASHED)
                else:
                    yield from in_processes([job], 1)
        finally:
            pool.shutdown(kill_workers=bool(running))


def _start_worker(parent: int) -> None:
    """Leave Ctrl-C to the parent, and do not outlive it."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def watch() -> None:
        while os.name != "posix" or os.getppid() == parent:  # elsewhere, the idle limit ends it
            time.sleep(0.5)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def on_cluster(jobs: Sequence[Job], scheduler: str) -> Outcomes:
    """Run the jobs on Dask, which gives a lost worker's jobs to the others."""
    from distributed import Client, KilledWorker, as_completed
    from distributed.comm import get_address_host_port

    try:
        get_address_host_port(scheduler)  # a Client with a malformed address hangs as it closes
        client = Client(scheduler, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, RuntimeError) as error:
        raise InputError(
            f"--scheduler {scheduler}: no Dask scheduler answers there ({error}). Start one with "
            "`dask scheduler`, and give the address that it prints."
        ) from error
    with client:
        if not client.nthreads():
            note(f"{scheduler} has no workers yet. Start some with `dask worker {scheduler}`.")
        futures = {client.submit(run, job, pure=False): job for job in jobs}
        for future in as_completed(futures, loop=client.loop):
            job = futures.pop(future)
            try:
                outcome = future.result()
            except KilledWorker:
                outcome = failure(job, _CRASHED)
            except Exception as error:  # run raises nothing, so this is the cluster's own
                raise InputError(
                    f"--scheduler {scheduler}: the cluster failed ({error!r}). Check that it is up "
                    "and has this version of peakfinder, then run the same command to resume."
                ) from error
            future.release()  # or a lost worker's finished jobs would be run again
            yield outcome
