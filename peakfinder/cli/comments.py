"""`peakfinder comments`."""

import sys
from pathlib import Path
from typing import Any

import click

from peakfinder.cli import comments_fuse, comments_peaks, options
from peakfinder.comments.affect.options import ENCODERS, OBJECTIVES, PRETRAINED

_files = click.argument("files", metavar="COMMENTS", nargs=-1, required=True, type=options.FILE)
_device = click.option(
    "--device", metavar="NAME", help="cpu, cuda or mps.  [default: a GPU, if any]"
)


@click.group()
def comments() -> None:
    """How viewers felt about a video, and at which moments."""


@comments.command()
@_files
@click.argument("ratings", type=options.FILE)
@click.option(
    "-o", "--output", type=options.FILE, required=True, metavar="DIR", help="The model's folder."
)
@click.option(
    "--objective", type=click.Choice(OBJECTIVES, case_sensitive=False), help="[default: c-vae]"
)
@click.option("--encoder", type=click.Choice(ENCODERS, case_sensitive=False), help="[default: gru]")
@click.option(
    "--pretrained", metavar="NAME|DIR", help=f"The sentence encoder.  [default: {PRETRAINED}]"
)
@click.option("--glove", type=options.FILE, metavar="FILE", help="Fixed word vectors for the GRUs.")
@click.option("--paper", is_flag=True, help="Use the settings of Ding et al., section 5.4.")
@click.option("--epochs", type=int, metavar="N", help="[default: 3 to 100, to suit the data]")
@click.option("--seed", type=int, metavar="N", help="[default: 0]")
@click.option("--batch-size", type=int, metavar="N", help="[default: 128]")
@click.option(
    "--learning-rate", type=float, metavar="X", help="[default: 0.003; pretrained: 0.001]"
)
@click.option(
    "--anneal-epoch",
    type=float,
    metavar="X",
    help="When the KL's weight passes a half.  [default: a tenth of the run; pretrained: 0]",
)
@click.option(
    "--consensus",
    type=float,
    metavar="X",
    help="Weight on matching each video's mean score to its rating.  [default: 10]",
)
@click.option(
    "--std-floor",
    type=float,
    metavar="X",
    help="Least standard deviation of a video, as a share of all ratings'.  [default: 0.5]",
)
@click.option(
    "--mixture-bound", is_flag=True, help="For cgm-vae: the paper's upper bound on the KL."
)
@click.option(
    "--validation",
    type=float,
    metavar="X",
    help="Share of videos that choose the epoch.  [default: 0.1]",
)
@click.option(
    "--filter/--no-filter",
    default=True,
    help="Keep only top-level English comments of 2 to 50 words.  [default: filter]",
)
@_device
def train(files: tuple[Path, ...], ratings: Path, output: Path, **given: Any) -> None:
    """Learn to score comments from ratings of their videos.

    COMMENTS is a table with video,text, a downloader's JSON, or a folder of those. RATINGS is a
    table with video, then NAME and NAME_std for each dimension, or DEAP's or MOSEI's. After an
    interruption, the same command goes on where it stopped.
    """
    from peakfinder.comments.affect import training

    training.train(files, ratings, output, **options.given(given))
    click.echo(f"Saved the model in {output}.", err=True)


@comments.command()
@_files
@click.option(
    "--model",
    type=options.FILE,
    metavar="DIR",
    help="A folder made by train.  [default: the shipped model]",
)
@click.option(
    "--by",
    type=click.Choice(["comment", "video"], case_sensitive=False),
    default="comment",
    show_default=True,
    help="What a row is.",
)
@options.output(".csv, .parquet or .arff")
@click.option(
    "--plot", type=options.FILE, metavar="FILE", help="Draw the affect plane: .png, .pdf or .svg."
)
@_device
def score(files: tuple[Path, ...], **given: Any) -> None:
    """Print each comment's valence and arousal as CSV.

    COMMENTS is a table with video,text, a downloader's JSON, a saved chat, or a folder of those.
    """
    from peakfinder.comments.affect.scoring import score_table
    from peakfinder.io.notes import Notes
    from peakfinder.io.tables.writing import csv_text

    table = score_table(files, Notes(), **given)
    if given["output"] is None:
        sys.stdout.writelines(csv_text(table))


comments.add_command(comments_peaks.peaks)
comments.add_command(comments_fuse.fuse)
