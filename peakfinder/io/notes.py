"""Notes: what a reader of a result should know, though it did not stop the work."""

import logging
import re
import threading
from collections.abc import Iterable, Iterator
from pathlib import Path

from peakfinder.io.files import is_path

logger = logging.getLogger("peakfinder")


class Notes:
    """The notes of one piece of work, each once. Any thread may add to them.

    Each is also a warning of the logger "peakfinder", unless `log` is off because the caller
    shows them itself.
    """

    def __init__(self, *, log: bool = True) -> None:
        self._log = log
        self._first: dict[str, bool] = {}  # for each message, whether it heads the list
        self._lock = threading.Lock()

    def add(self, message: str, *, first: bool = False) -> None:
        """Keep a note. One that puts the whole result in doubt goes `first`."""
        message = _as_text(message)
        with self._lock:
            if message in self._first:
                return
            self._first[message] = first
        if self._log:
            logger.warning(message)

    def extend(self, messages: Iterable[str]) -> None:
        """Keep these notes too, in their order."""
        for message in messages:
            self.add(message)

    def shareable(self, files: Iterable[object] = ()) -> tuple[str, ...]:
        """The notes as a result holds them. Results are shared, so `files` lose their folders."""
        notes = list(self)
        for path in (Path(each) for each in files if is_path(each)):
            notes = [each.replace(_as_text(path), _as_text(path.name or path)) for each in notes]
        return tuple(dict.fromkeys(notes))

    def __iter__(self) -> Iterator[str]:
        with self._lock:
            return iter(sorted(self._first, key=lambda message: not self._first[message]))


def _as_text(text: object) -> str:
    """A file's name may have bytes that are in no encoding, and no output can hold those."""
    return re.sub("[\ud800-\udfff]", "\ufffd", str(text))
