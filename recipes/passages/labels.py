"""The rated passages: labelled ones from the corpora, and those written for this recipe."""

import csv
import zlib
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from recipes.passages.corpora import read_documents

HERE = Path(__file__).parent
TOP_LABEL = 9
# No licence is stated for NASA's interviews, so they only measure the model.
EVALUATION_ONLY = "nasa"
WRITTEN = "written"  # the collection of model-written passages
RANDOM = "random"
_SIGNS = {"painful": -1, "neither": 0, "pleasant": 1}


class Passage(NamedTuple):
    collection: str
    sample: str  # how it was picked: RANDOM, or for looking personal, intense or significant
    words: list[str]
    significance: float  # 0 to 1
    valence: float  # -1 to 1


def checksum(words: list[str]) -> str:
    return f"{zlib.crc32(' '.join(words).encode()):08x}"


def _passage(collection: str, sample: str, words: list[str], label: int, tone: str) -> Passage:
    """Valence has the tone's sign, and grows from 0.25 to 1 with significance."""
    significance = label / TOP_LABEL
    valence = _SIGNS[tone] * (1 + 3 * significance) / 4
    return Passage(collection, sample, words, significance, valence)


def labelled_passages(data: Path) -> list[Passage]:
    documents = {(each.collection, each.name): each.words for each in read_documents(data)}
    passages = []
    for row in pd.read_csv(HERE / "labels.tsv", sep="\t", dtype={"checksum": str}).itertuples():
        words = documents.get((row.collection, row.document), [])[row.first : row.first + row.words]
        if checksum(words) != row.checksum:
            raise SystemExit(
                f"{row.collection}, {row.document}: not in {data}, or not the text that was "
                "labelled. docs/passages.md gives each source's folder and commit."
            )
        passages.append(_passage(row.collection, row.sample, words, row.significance, row.tone))
    return passages


def written_passages() -> list[Passage]:
    """Model-written passages on what the corpora lack: war, flight, birth, podcasts' courtesies."""
    table = pd.read_csv(HERE / "written.tsv", sep="\t", quoting=csv.QUOTE_NONE)
    return [
        _passage(WRITTEN, WRITTEN, row.text.split(), row.significance, row.tone)
        for row in table.itertuples()
    ]


def parallel_passages(language: str) -> list[list[str]]:
    """Model-written passages that say the same in every language."""
    lines = (HERE / "parallel" / f"{language}.txt").read_text("utf-8").splitlines()
    return [line.split() for line in lines]
