"""The output folder: which files `batch` may replace, the table of peaks, and the index."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import quote

import numpy as np

from peakfinder.archive.listing import EXTRA_SUFFIXES, INDEX, PEAKS, RECORDS
from peakfinder.errors import InputError
from peakfinder.export import peaks_table
from peakfinder.io.output import check_folder, check_output
from peakfinder.io.overwriting import own_format
from peakfinder.io.tables.writing import write_table

if TYPE_CHECKING:
    from peakfinder.archive.job import Outcome

_DRAFT = re.compile(r"\.peakfinder-[0-9a-f]{12}(?:\.\w+)?")  # as `io.output.replacing` names them


def check_result(path: Path, kind: str) -> None:
    """Refuse to replace anything but a result of this kind. The user did not choose the name."""
    if path.is_file() and path.stat().st_size and own_format(path) != kind:
        raise InputError(
            f"{path}: `batch` did not write this, or it has been edited since. Move it, or name "
            "another folder for -o."
        )
    check_folder(path.parent)
    if path.parent.is_dir():
        check_output(path, kind=kind)


def check_summary(output: Path) -> None:
    """Refuse an output folder in which the table or the index cannot be written."""
    check_result(output / PEAKS, "peaks")
    check_result(output / INDEX, "report")


@contextmanager
def removing_drafts(output: Path) -> Iterator[None]:
    """Remove the drafts of killed runs: those that are there both before and after the block.

    A run that is still alive finishes its drafts in the meantime.
    """
    folders = (output / name for name in (RECORDS, *EXTRA_SUFFIXES))
    paths = (*output.glob(".*"), *(path for each in folders for path in each.rglob(".*")))
    drafts = [path for path in paths if _DRAFT.fullmatch(path.name)]
    try:
        yield
    finally:
        for draft in drafts:
            with suppress(OSError):
                draft.unlink()


def write_summary(
    outcomes: Sequence["Outcome"], unused: Mapping[str, str], title: str, output: Path
) -> None:
    """Write the table and the index. `unused` gives the reason for each file that was not read."""
    from peakfinder.report.page import write_page

    check_summary(output)  # again, because a run can take hours
    # A file's name may not be valid Unicode.
    names = [os.fsencode(each.file).decode(errors="backslashreplace") for each in outcomes]
    files = np.repeat(np.array(names, object), [len(each.peaks) for each in outcomes])
    peaks = peaks_table(peak for each in outcomes for peak in each.peaks)
    write_table({"file": files} | peaks, output / PEAKS)
    write_page(INDEX, output / INDEX, title=title, outcomes=outcomes, link=_link, unused=unused)


def _link(path: str) -> str:
    return quote(os.fsencode(path))
