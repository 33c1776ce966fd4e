"""What the recipes for Ding et al.'s tables share: their arguments and their data."""

import argparse
import logging
from pathlib import Path

import pandas as pd

from peakfinder.comments.affect.examples import RatedComments
from peakfinder.comments.affect.options import TrainingOptions, choose_options
from peakfinder.comments.affect.training import rated_comments
from recipes.ding.csmv import video_ratings
from recipes.ding.outputs import save_data, show

# A stand-in run keeps section 5.4's settings, but for these and the number of epochs.
_CHEAPER = {"decoder_words": 1000, "samples": 20}
_PAPER_EPOCHS = 50


def parser(description: str | None, corpus: str) -> argparse.ArgumentParser:
    """Either the paper's data or a folder to make a stand-in from."""
    arguments = argparse.ArgumentParser(
        description=description, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    source = arguments.add_mutually_exclusive_group(required=True)
    source.add_argument(
        "--data",
        nargs=2,
        type=Path,
        metavar=("COMMENTS", "RATINGS"),
        help=f"comments on {corpus}'s videos, and its ratings",
    )
    source.add_argument("--stand-in", type=Path, metavar="DATA", help="the public data's folder")
    arguments.add_argument("-o", "--output", type=Path, required=True, metavar="DIR")
    arguments.add_argument("--epochs", type=int, help="default: 50, or 5 for a stand-in")
    arguments.add_argument("--glove", type=Path, help="glove.6B.100d.txt, as in the paper")
    arguments.add_argument("--verbose", action="store_true", help="show each epoch")
    return arguments


def settings(arguments: argparse.Namespace, **model: object) -> TrainingOptions:
    """The paper's settings, made cheaper for a stand-in."""
    epochs = arguments.epochs or (5 if arguments.stand_in else _PAPER_EPOCHS)
    cheaper = _CHEAPER if arguments.stand_in else {}
    return choose_options(
        {"epochs": epochs, "glove": arguments.glove} | cheaper | model, paper=True
    )


def write_stand_in(
    comments: pd.DataFrame, dimensions: list[str], size: int, folder: Path
) -> tuple[Path, Path]:
    """Write whole videos, drawn at random, up to `size` comments, as the two input files."""
    counts = comments.video.value_counts().sort_index().sample(frac=1, random_state=0)
    cut = comments[comments.video.isin(counts.index[counts.cumsum() <= size])]
    ratings = video_ratings(cut, dimensions)
    if "mode" in cut:
        ratings["mode"] = ratings.video.map(cut.groupby("video")["mode"].first())
    files = folder / "comments.csv", folder / "ratings.csv"
    save_data(cut[["video", "text"]], files[0])
    save_data(ratings, files[1])
    return files


def set_up(arguments: argparse.Namespace) -> None:
    """Configure logging and make the output folder."""
    logging.basicConfig(
        level=logging.INFO if arguments.verbose else logging.WARNING, format="%(message)s"
    )
    arguments.output.mkdir(parents=True, exist_ok=True)


def table_1(files: tuple[Path, Path], paper: tuple[int, int, int]) -> RatedComments:
    """Read the data and print its size beside the paper's."""
    examples = rated_comments(*files)
    here = len(examples.ratings.mean), len(examples.videos), len(examples)
    rows = pd.DataFrame(
        {"": ["videos", "videos with comments", "comments"], "here": here, "paper": paper}
    )
    show("Table 1: the data, after filtering", rows)
    return examples
