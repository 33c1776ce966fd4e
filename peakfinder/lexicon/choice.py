"""Which lexicon applies to a transcript."""

import os
import re
from pathlib import Path

from peakfinder.errors import InputError
from peakfinder.io.files import PathLike, data_folder
from peakfinder.io.notes import Notes
from peakfinder.lexicon.ratings import Lexicon, shipped_languages, shipped_lexicon

WHISSELL = "whissell"
_UNRATED = "so affect_intensity is empty and the words' affect does not count in ranking."


def _user_table(name: str) -> Path | None:
    """The user's own table of this name, in the data folder."""
    paths = (data_folder() / f"{name}{suffix}" for suffix in (".tsv", ".csv"))
    return next(filter(Path.is_file, paths), None)


def has_lexicon(language: str) -> bool:
    """Whether a shipped lexicon or one in the data folder rates the language."""
    return language in shipped_languages() or _user_table(language) is not None


def load_lexicon(lexicon: PathLike, *, notes: Notes | None = None) -> Lexicon:
    """A table in the data folder by its name, else a shipped one by its language, or any file."""
    given = os.fspath(lexicon)
    name = given.lower()
    if name in shipped_languages() and not _user_table(name):
        return shipped_lexicon(name)
    from peakfinder.lexicon.layouts import read_lexicon

    if Path(given).is_file() or not re.fullmatch(r"[\w-]+", name):
        return read_lexicon(given, notes=notes)
    if path := _user_table(given) or _user_table(name):
        return read_lexicon(path, notes=notes)
    if name == WHISSELL:
        raise InputError(
            f"--lexicon {WHISSELL}: Whissell's dictionary may not be bundled, and is not in "
            f"{data_folder()}. In your copy of peakfinder, run: python recipes/lexicon/whissell.py "
            "(or give the path of your own copy to --lexicon)."
        )
    raise InputError(
        f"--lexicon {given}: no such file, and no such table in {data_folder()}. "
        f"Name a file, or one of {', '.join([*shipped_languages(), WHISSELL])}."
    )


def choose_lexicon(lexicon: PathLike | None, language: str | None, notes: Notes) -> Lexicon | None:
    """The lexicon that was asked for, or else the language's. A note says why there is none."""
    if lexicon is not None:
        chosen = load_lexicon(lexicon, notes=notes)
        name = os.fspath(lexicon).lower()
        made_for = "en" if name == WHISSELL else name
        if language in (None, made_for) or made_for not in shipped_languages():
            return chosen
        problem = f'the lexicon {name} is for the language "{made_for}", not "{language}"'
    elif language is None:
        problem = "the transcript's language could not be told from its words"
    elif has_lexicon(language):
        return load_lexicon(_user_table(language) or language, notes=notes)
    else:
        problem = f'there is no lexicon for the transcript\'s language, "{language}"'
    notes.add(
        f"{problem[0].upper()}{problem[1:]}, {_UNRATED} Set --language or --lexicon to change that."
    )
    return None
