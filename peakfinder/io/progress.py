"""Progress of long work: a bar on a terminal, a few lines elsewhere."""

import logging
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

from peakfinder.io.notes import logger

# Both set by hand.
_QUIET_SECONDS = 1.0  # quicker work shows no progress, and so never pays for importing rich
_LINE_SECONDS = 10.0  # between progress lines in a pipe or a log
_display = threading.Lock()  # held by the outermost piece of work; nested work stays quiet


@contextmanager
def progress(label: str, total: float) -> Iterator[Callable[[float], None]]:
    """Yield a thread-safe `advance(amount)`: a bar on a terminal, sparse lines elsewhere.

    It shows when the "peakfinder" logger is at level INFO, as the command line sets it.
    """
    if not logger.isEnabledFor(logging.INFO) or not _display.acquire(blocking=False):
        yield lambda amount: None
        return
    lock, done, due = threading.Lock(), 0.0, time.monotonic() + _QUIET_SECONDS
    bar = None

    def advance(amount: float) -> None:
        nonlocal done, due, bar
        with lock:
            done += amount
            if bar is not None:
                bar.update(bar.task_ids[0], completed=done)
            elif time.monotonic() >= due and done < total:
                if sys.stderr.isatty():
                    from rich.console import Console
                    from rich.markup import escape
                    from rich.progress import Progress

                    bar = stack.enter_context(
                        Progress(console=Console(stderr=True), transient=True)
                    )
                    bar.add_task(escape(label), total=total, completed=int(done))
                else:
                    logger.info(f"{label}: {done / total:.0%}")
                    due = time.monotonic() + _LINE_SECONDS

    with ExitStack() as stack:
        stack.callback(_display.release)
        yield advance
