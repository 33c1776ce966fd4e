"""How well comments that quote a transcript are placed.

    python benchmarks/quotes.py DATA SPEECH [choice|report]

DATA holds mosei/, goemotions/ and csmv/, and SPEECH holds address.json and reading.srt. The
thresholds were chosen on the half called "choice"; the halves share no transcript or comment.

quotes.tsv has model-written comments on 20 transcripts. One that quotes has a phrase from its place
under `said`. The others are meant to mislead: they use the transcript's names and stock phrases. A
quote is right if all its places lie within 5 s of that phrase. The transcripts are joined, stripped
of case and punctuation, timed at a steady pace, and padded with other MOSEI videos to one hour and
to ten. Real comments on other things (GoEmotions, CSMV) should never be placed.
"""

import csv
import json
import re
import sys
import time
from collections import defaultdict
from pathlib import Path

import numpy as np

from peakfinder.comments.audience.quotes import find_quotes
from peakfinder.core import Words
from peakfinder.transcripts import read_transcript

WORDS_PER_SECOND, TOLERANCE_S = 2.5, 5.0


def bare(text: str) -> list[str]:
    return re.sub(r"[^\w\s'’]", "", text.lower().replace("-", " ")).split()


def transcripts(data: Path, speech: Path, half: str) -> dict[str, list[str]]:
    """The words of each of the half's transcripts. "choice" has MOSEI's training videos."""
    path = speech / ("address.json" if half == "choice" else "reading.srt")
    found = defaultdict(list, {path.stem: bare(" ".join(read_transcript(path).text))})
    with (data / "mosei" / "segments.csv").open(encoding="utf-8") as file:
        for row in sorted(csv.DictReader(file), key=lambda row: float(row["start"])):
            if (row["mode"] == "train") == (half == "choice"):
                found[row["video_id"]] += bare(row["text"])
    return found


def unrelated_comments(data: Path, half: str) -> list[str]:
    if half == "choice":
        lines = (data / "goemotions" / "train.tsv").read_text("utf-8").splitlines()
        return [line.split("\t")[0] for line in lines]
    comments = json.loads((data / "csmv" / "lable_data_dict.json").read_text("utf-8"))
    return [each["comment"] for each in comments.values()]


def joined(texts: dict[str, list[str]], rows: list[dict], hours: int) -> tuple[Words, dict]:
    """The rows' transcripts and then others, as one; and the time that each quote means."""
    said, starts = [], {}
    for name in dict.fromkeys([*(row["source"] for row in rows), *texts]):
        starts[name] = len(said)
        said += texts[name]
    meant = {}
    for row in filter(lambda row: row["said"], rows):
        whole, phrase = " ".join(texts[row["source"]]), bare(row["said"])
        first = starts[row["source"]] + whole[: whole.index(" ".join(phrase))].count(" ")
        meant[row["comment"]] = (first + len(phrase) / 2) / WORDS_PER_SECOND
    said = said[: round(hours * 3600 * WORDS_PER_SECOND)]
    start = np.arange(len(said)) / WORDS_PER_SECOND
    return Words.of(start, start + 1 / WORDS_PER_SECOND, said), meant


def written_comments(half: str) -> list[dict]:
    with Path(__file__).with_suffix(".tsv").open(encoding="utf-8") as file:
        rows = csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE)
        return [row for row in rows if row["half"] == half]


def main(data: Path, speech: Path, half: str = "report") -> None:
    rows, texts = written_comments(half), transcripts(data, speech, half)
    unrelated = unrelated_comments(data, half)
    print("| hours | recall | precision | misleading, placed | unrelated, placed | CPU s |")
    print("| --- | --- | --- | --- | --- | --- |")
    for hours in (1, 10):
        words, meant = joined(texts, rows, hours)
        began = time.process_time()
        quotes = find_quotes([*(row["comment"] for row in rows), *unrelated], words)
        seconds = time.process_time() - began
        placed = [row["comment"] for row in rows if row["comment"] in quotes]
        right = sum(
            text in meant and np.abs(np.hstack(quotes[text]) - meant[text]).max() <= TOLERANCE_S
            for text in placed
        )
        misled, wrong = len(set(placed) - set(meant)), sum(text in quotes for text in unrelated)
        print(
            f"| {hours} | {right} of {len(meant)} | {right} of {len(placed)} "
            f"| {misled} of {len(rows) - len(meant)} | {wrong} of {len(unrelated):,} "
            f"| {seconds:.1f} |"
        )


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), *sys.argv[3:])
