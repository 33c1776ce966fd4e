"""Running jobs in worker processes on this machine. Outcomes come in the order that they finish."""

import os
import signal
import threading
import time
from collections import deque
from collections.abc import Generator, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, wait

from peakfinder.archive.job import Job, Outcome, failure, run

Outcomes = Generator[Outcome, None, None]

_IDLE_SECONDS = 60  # after which a worker without a job exits
_PARENT_POLL_SECONDS = 0.5
CRASHED = "its worker died, perhaps for lack of memory. Try it alone, with `peakfinder find`."


def in_processes(jobs: Sequence[Job], workers: int) -> Outcomes:
    """Run the jobs. A dead worker breaks the pool, so the running jobs are retried one by one."""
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
                    yield failure(job, CRASHED)
                else:
                    yield from in_processes([job], 1)
        finally:
            pool.shutdown(kill_workers=bool(running))


def _start_worker(parent: int) -> None:
    """Leave Ctrl-C to the parent, and do not outlive it."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def watch() -> None:
        while os.name != "posix" or os.getppid() == parent:  # Windows relies on _IDLE_SECONDS
            time.sleep(_PARENT_POLL_SECONDS)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
