"""`peakfinder comments fuse`."""

import sys
from pathlib import Path
from typing import Any

import click

from peakfinder.cli import options


@click.command()
@click.argument("features", type=options.FILE)
@click.argument("comments", nargs=-1, type=options.FILE)
@click.option(
    "--model",
    type=options.FILE,
    metavar="DIR",
    help="What scores the comments.  [default: the shipped model]",
)
@click.option(
    "--emotions",
    type=options.FILE,
    metavar="FILE",
    help="In place of comments, a table with video and a column per emotion.",
)
@options.output(".csv, .parquet or .arff")
@click.option("--epochs", type=int, metavar="N", help="[default: 20]")
@click.option("--batch-size", type=int, metavar="N", help="[default: 16]")
@click.option("--learning-rate", type=float, metavar="X", help="[default: 0.001]")
@click.option("--width", type=int, metavar="N", help="Of the transformers.  [default: 40]")
@click.option("--heads", type=int, metavar="N", help="[default: 8]")
@click.option("--layers", type=int, metavar="N", help="[default: 4]")
@click.option("--seed", type=int, metavar="N", help="[default: 0]")
@click.option("--device", metavar="NAME", help="cpu, cuda or mps.  [default: a GPU, if any]")
def fuse(features: Path, comments: tuple[Path, ...], **keywords: Any) -> None:
    """Train MulT on MOSEI, with and without its videos' comments.

    FEATURES is MOSEI's pickle, in MulT's or MMSA's layout; nothing in it is run. Prints Acc7,
    Acc2, F1, MAE and correlation on the test split, as CSV.
    """
    from peakfinder.comments.fusion import experiment
    from peakfinder.io.tables.writing import csv_text

    table = experiment.fuse(features, comments, **options.given(keywords))
    if keywords["output"] is None:
        sys.stdout.writelines(
            csv_text({str(name): each.to_numpy() for name, each in table.items()})
        )
