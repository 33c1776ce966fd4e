"""An archive's results: one table of all the peaks, and a page that leads to the rest."""

import os
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import quote

import numpy as np

from peakfinder.archive.job import Outcome
from peakfinder.archive.listing import INDEX, PEAKS
from peakfinder.export import peaks_table
from peakfinder.io.tables.writing import write_table


def write_summary(outcomes: Sequence[Outcome], title: str, output: Path) -> None:
    """Write peaks.csv and index.html."""
    from peakfinder.report.page import write_page

    # A name from an old disk may not be Unicode.
    names = [os.fsencode(each.file).decode(errors="backslashreplace") for each in outcomes]
    files = np.repeat(np.array(names, object), [len(each.peaks) for each in outcomes])
    peaks = peaks_table(peak for each in outcomes for peak in each.peaks)
    write_table({"file": files} | peaks, output / PEAKS)
    links = {
        each.file: {kind: quote(os.fsencode(path)) for kind, path in each.extras.items()}
        for each in outcomes
    }
    write_page("index.html", output / INDEX, title=title, outcomes=outcomes, links=links)
