"""Input files and their names, and the folders that peakfinder keeps for a user."""

import hashlib
import os
from pathlib import Path
from typing import TypeGuard

from peakfinder.errors import InputError

PathLike = str | os.PathLike[str]


def is_path(source: object) -> TypeGuard[PathLike]:
    """Whether an argument names a file, where it might also be data or a list of files."""
    return isinstance(source, str | os.PathLike)


def existing_file(path: PathLike) -> Path:
    """The path of a file that exists and is not empty."""
    path = Path(path)
    if path.is_dir():
        raise InputError(f"{path}: this is a folder. Name a file in it.")
    if not path.exists():
        raise InputError(f"{path}: no such file. Check the name and the folder.")
    if not path.is_file():
        raise InputError(f"{path}: this is a pipe or a device. Save it as a file first.")
    if path.stat().st_size == 0:
        raise InputError(f"{path}: the file is empty. Copy or export it again.")
    return path


def as_name(path: PathLike) -> str:
    """A file's name as text that any output can hold, although its bytes may be in no encoding."""
    return os.fsencode(path).decode(errors="replace")


def data_folder() -> Path:
    """Where the user's own lexicons live. PEAKFINDER_DATA moves it."""
    from platformdirs import user_data_path

    return Path(os.environ.get("PEAKFINDER_DATA") or user_data_path("peakfinder", False))


def cache_folder(kind: str = "") -> Path:
    """The cache, or its folder for one kind of result. PEAKFINDER_CACHE names its parent."""
    from platformdirs import user_cache_path

    parent = os.environ.get("PEAKFINDER_CACHE")
    root = Path(parent, "peakfinder") if parent else user_cache_path("peakfinder", False)
    return root / kind


def content_hash(path: PathLike) -> str:
    """The SHA-256 of a file."""
    with Path(path).open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def private_folder(folder: Path) -> Path:
    """Make a folder of the cache, and the cache itself, readable by their owner alone."""
    for each in (folder.parent, folder):
        each.mkdir(0o700, parents=True, exist_ok=True)
    return folder
