"""The files under a folder, and which of them are results of `batch`."""

import os
import unicodedata
from dataclasses import dataclass, field
from pathlib import Path

from peakfinder.export.clips import is_clip
from peakfinder.io.notes import Notes
from peakfinder.io.overwriting import own_format

# What `batch` writes in its output folder.
PEAKS, INDEX, RECORDS = "peaks.csv", "index.html", ".peakfinder"
# By subfolder. A recording's clips have a folder with its name.
EXTRA_SUFFIXES = {"analyses": ".npz", "features": ".csv", "reports": ".html", "clips": ""}
CLIP_CHECKSUMS = f"{RECORDS}/clips"  # here, unlike in the cache, every machine finds them

OWN_RESULT = "a result of peakfinder"
_SYSTEM_FOLDERS = ("__MACOSX", "$RECYCLE.BIN", "@eaDir")


@dataclass
class Listing:
    """The files that may be inputs, in order, and why each other file or folder is not."""

    files: list[Path] = field(default_factory=list)
    unused: dict[Path, str] = field(default_factory=dict)


def folded(name: str) -> str:
    """A name as it is compared: in folded case, and with composed accents."""
    return unicodedata.normalize("NFC", name).casefold()


def list_files(folder: Path, notes: Notes) -> Listing:
    """Walk a folder, following links."""
    listing, visited, results = Listing(), set(), set[Path]()

    def unreadable(error: OSError) -> None:
        listing.unused[Path(error.filename)] = f"a folder that cannot be read ({error.strerror})"
        notes.add(f"{error.filename}: this folder cannot be read ({error.strerror}).")

    for top, folders, names in os.walk(folder, onerror=unreadable, followlinks=True):
        parent, real = Path(top), os.path.realpath(top)
        if real in visited:
            listing.unused[parent] = "a folder that was read under another name"
            folders.clear()
            continue
        visited.add(real)
        if RECORDS in folders:
            results.update(parent / name for name in (PEAKS, INDEX, *EXTRA_SUFFIXES))
        if parent in results:
            results.update(parent / name for name in (*folders, *names))
        for name in sorted((*folders, *names)):
            if reason := _why_unused(parent / name, parent / name in results):
                listing.unused[parent / name] = reason
        folders[:] = sorted(name for name in folders if parent / name not in listing.unused)
        paths = (parent / name for name in sorted(names))
        listing.files += (path for path in paths if path not in listing.unused)
    return listing


def _why_unused(path: Path, may_be_result: bool) -> str | None:
    if path.name.startswith(RECORDS):  # drafts too
        return OWN_RESULT
    if path.name.startswith((".", "~$")) or path.name in _SYSTEM_FOLDERS:
        return "hidden, or a system's own"
    # Unlike Path's, these tests never raise. A broken link stays, so that reading it fails.
    if os.path.isfile(path):  # noqa: PTH113
        return OWN_RESULT if may_be_result and (is_clip(path) or own_format(path)) else None
    is_special = os.path.exists(path) and not os.path.isdir(path)  # noqa: PTH110, PTH112
    return "a pipe or a device" if is_special else None
