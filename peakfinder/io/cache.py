"""Results kept between runs, keyed by content and settings, readable by their owner alone.

The cache is only ever a shortcut: an entry that is damaged or cannot be written is made again.
"""

import hashlib
import shutil
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path

import numpy as np

from peakfinder import __version__
from peakfinder.errors import InputError
from peakfinder.io.files import cache_folder, private_folder
from peakfinder.io.output import replacing


def cached(
    kind: str, key: object, compute: Callable[[], Mapping[str, np.ndarray]]
) -> dict[str, np.ndarray]:
    """The arrays that `compute` gives, kept under `repr(key)`. They may not hold objects."""
    name = hashlib.sha256(repr((__version__, key)).encode()).hexdigest()
    path = cache_folder(kind) / f"{name}.npz"
    with suppress(Exception), path.open("rb") as file:  # a zip's checksums catch damage
        arrays = dict(np.load(file, allow_pickle=False))
        if arrays.pop("key") == name:  # and this catches another entry under its name
            return arrays
    arrays = dict(compute())
    with suppress(OSError, InputError):
        private_folder(path.parent)
        with replacing(path, private=True) as draft:
            np.savez(draft, allow_pickle=False, key=name, **arrays)
    return arrays


def clear_cache() -> Path:
    """Delete every cached transcript and analysis, and return the folder that held them."""
    folder = cache_folder()
    if folder.exists():
        shutil.rmtree(folder)
    return folder
