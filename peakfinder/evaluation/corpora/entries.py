"""What every adapter gives: a corpus's episodes, listed before any of them is loaded."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from peakfinder.core import Episode
from peakfinder.errors import InputError
from peakfinder.io.files import PathLike
from peakfinder.io.notes import note
from peakfinder.settings import Settings


@dataclass(frozen=True)
class Entry:
    """One episode of a corpus. `load` raises InputError where it is damaged or incomplete."""

    id: str
    load: Callable[[Settings], Episode]


def loaded(entries: Iterable[Entry], settings: Settings | None = None) -> Iterator[Episode]:
    """The episodes, one at a time. Each one that cannot be loaded is named with its cause."""
    for entry in entries:
        try:
            yield entry.load(settings or Settings())
        except (InputError, OSError) as error:
            note(f"episode {entry.id} is left out: {error}")


def folder_holding(root: PathLike, pattern: str) -> Path | None:
    """The folder in which `pattern` matches: `root`, or else one up to two levels below it."""
    for depth in range(3):
        for folder in sorted(Path(root).glob("*/" * depth)) if depth else [Path(root)]:
            if any(folder.glob(pattern)):
                return folder
    return None
