"""The sound libraries of libraries.tsv: which files train, choose settings or give figures."""

import csv
from pathlib import Path

TABLE = Path(__file__).with_name("libraries.tsv")
# CDDA's curtains are not for commercial use, and Tux Paint's descriptions are speech.
LEFT_OUT = ("curtain", "_desc")


def library_files(root: Path, use: str, kind: str) -> list[Path]:
    """List the files of one kind of sound (or `other`) for `train`, `choose` or `report`."""
    with TABLE.open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    paths = []
    for row in rows:
        if (row["use"], row["kind"]) == (use, kind):
            folder = root / row["source"].removeprefix("Debian: ").split("/")[-1]
            found = sorted(folder.glob(row["files"]))
            if not found:
                raise SystemExit(f"{folder} has no {row['files']}; get {row['source']}.")
            paths += found
    return [path for path in paths if not any(word in path.name for word in LEFT_OUT)]
