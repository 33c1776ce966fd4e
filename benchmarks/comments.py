"""Time `comments score` against sentence-transformers; with --train, also time and test training.

    python benchmarks/comments.py DATA [--train gru pretrained]

DATA holds csmv/. Scoring is timed on its first 20,000 comments, as whole processes. The peer
only embeds them, at its defaults, with the shipped model's encoder.
"""

import argparse
import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
from timing import PEAKFINDER, whole_process

from peakfinder.comments.affect.options import ENCODERS, OBJECTIVES, PRETRAINED

_PEER = """
import csv, sys
from sentence_transformers import SentenceTransformer
with open(sys.argv[1], encoding="utf-8", newline="") as file:
    SentenceTransformer(sys.argv[2]).encode([row["text"] for row in csv.DictReader(file)])
"""
_COMMENTS = [*PEAKFINDER, "comments"]


def scoring(folder: Path, count: int) -> None:
    sample, warm = folder / "sample.csv", folder / "warm.csv"
    comments = pd.read_csv(folder / "comments.csv", nrows=count, keep_default_na=False)
    comments.to_csv(sample, index=False)
    comments[:1].to_csv(warm, index=False)
    whole_process([*_COMMENTS, "score", warm], 1)  # fetches the encoder
    peer = whole_process([sys.executable, "-c", _PEER, sample, PRETRAINED], 1)
    ours = whole_process([*_COMMENTS, "score", sample], 1)
    print(f"| {count:,} comments | seconds | MB | speed |\n| --- | --- | --- | --- |")
    for name, (seconds, memory) in (("sentence-transformers", peer), ("comments score", ours)):
        print(f"| {name} | {seconds:.1f} | {memory:.0f} | {peer[0] / seconds:.1f}x |", flush=True)


def training(folder: Path, encoders: list[str], objective: str) -> None:
    print("\n| four fifths of CSMV's videos | seconds | MB | r on the others' comments |")
    print("| --- | --- | --- | --- |")
    files = [folder / name for name in ("comments.csv", "ratings.csv")]
    test, scores = folder / "test.csv", folder / "scores.csv"
    for encoder in encoders:
        model = ["--encoder", encoder, "--objective", objective, "-o", folder / encoder]
        seconds, memory = whole_process([*_COMMENTS, "train", *files, *model], 1)
        whole_process([*_COMMENTS, "score", test, "--model", folder / encoder, "-o", scores], 1)
        r = pd.read_csv(scores).valence.corr(pd.read_csv(test).valence)
        print(f"| {encoder} {objective} | {seconds:.0f} | {memory:.0f} | {r:.3f} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--comments", type=int, default=20_000, help="to score; 0 skips it")
    parser.add_argument("--train", nargs="+", choices=ENCODERS, help="takes minutes for each")
    parser.add_argument("--objective", choices=OBJECTIVES, default="c-vae")
    arguments = parser.parse_args()
    with TemporaryDirectory() as folder:
        os.environ["PEAKFINDER_CACHE"] = folder
        recipe = [sys.executable, "-m", "recipes.ding.csmv", arguments.data.resolve(), folder]
        subprocess.run(recipe, check=True, cwd=Path(__file__).parents[1])
        if arguments.comments:
            scoring(Path(folder), arguments.comments)
        if arguments.train:
            training(Path(folder), arguments.train, arguments.objective)


if __name__ == "__main__":
    main()
