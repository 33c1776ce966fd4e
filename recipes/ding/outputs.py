"""What the recipes print and write. Like the commands, they replace only their own files."""

from pathlib import Path

import numpy as np
import pandas as pd

from peakfinder.io.output import check_output, replacing
from peakfinder.io.overwriting import remember_written
from peakfinder.io.tables.writing import write_table


def save_result(table: pd.DataFrame, path: Path) -> None:
    """Write a table for people to open, with rounded numbers and no formulas."""
    write_table({name: table[name].to_numpy() for name in table}, check_output(path, kind="scores"))
    remember_written(path, "scores")


def save_data(table: pd.DataFrame, path: Path) -> None:
    """Write a table for training, with its numbers and texts exactly as they are."""
    with replacing(check_output(path, kind="scores")) as draft:
        table.to_csv(draft, index=False)
    remember_written(path, "scores")


def show(title: str, table: pd.DataFrame) -> None:
    """Print a Markdown table."""

    def cell(value: object) -> str:
        if isinstance(value, float):
            return "" if np.isnan(value) else f"{value:.3f}"
        return " ".join(str(value).replace("|", "\\|").split())

    rows = [list(table), ["---"] * table.shape[1], *table.itertuples(index=False)]
    print(
        f"\n{title}\n", *(f"| {' | '.join(map(cell, row))} |" for row in rows), sep="\n", flush=True
    )
