"""What every adapter gives: a corpus's episodes, listed before any of them is loaded."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from peakfinder.core import Episode, Words
from peakfinder.errors import InputError
from peakfinder.io.files import PathLike
from peakfinder.io.notes import Notes
from peakfinder.lexicon import rate_words
from peakfinder.settings import Settings


@dataclass(frozen=True)
class Entry:
    """One episode of a corpus.

    `load` raises InputError where it is damaged or incomplete. It logs no note: they are the
    episode's, so that what holds for a whole corpus is said once.
    """

    id: str
    load: Callable[[Settings], Episode]


def loaded(entries: Iterable[Entry], settings: Settings | None = None) -> Iterator[Episode]:
    """The episodes, one at a time. Each one that cannot be loaded is named with its cause."""
    notes = Notes()
    for entry in entries:
        try:
            episode = entry.load(settings or Settings())
        except (InputError, OSError) as error:
            notes.add(f"episode {entry.id} is left out: {error}")
        else:
            notes.extend(episode.notes)
            yield episode


def with_note(episode: Episode, note: str) -> Episode:
    """The episode with one more note."""
    return replace(episode, notes=(*episode.notes, note))


def with_words(episode: Episode, words: Words, settings: Settings) -> Episode:
    """The episode with a corpus's own words, rated."""
    notes = Notes(log=False)
    words = rate_words(words, language=settings.language, lexicon=settings.lexicon, notes=notes)
    return replace(episode, words=words, notes=(*episode.notes, *notes))


def folder_holding(root: PathLike, pattern: str) -> Path | None:
    """The folder in which `pattern` matches: `root`, or else one up to two levels below it."""
    for depth in range(3):
        for folder in sorted(Path(root).glob("*/" * depth)) if depth else [Path(root)]:
            if any(folder.glob(pattern)):
                return folder
    return None
