"""`peakfinder comments`."""

import sys
from pathlib import Path
from typing import Any

import click

from peakfinder.cli import options
from peakfinder.comments.affect.options import ENCODERS, OBJECTIVES, PRETRAINED

_files = click.argument("files", metavar="COMMENTS", nargs=-1, required=True, type=options.FILE)
_device = click.option(
    "--device", metavar="NAME", help="cpu, cuda or mps.  [default: a GPU, if any]"
)
_model = click.option(
    "--model",
    type=options.FILE,
    metavar="DIR",
    help="A folder made by train, to score the comments.  [default: the shipped model]",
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
def train(files: tuple[Path, ...], ratings: Path, output: Path, **keywords: Any) -> None:
    """Learn to score comments from ratings of their videos.

    COMMENTS is a table with video,text, a downloader's JSON, or a folder of those. RATINGS is a
    table with video, then NAME and NAME_std for each dimension, or DEAP's or MOSEI's. After an
    interruption, the same command goes on where it stopped.
    """
    from peakfinder.comments.affect import training

    training.train(files, ratings, output, **options.given(keywords))
    click.echo(f"Saved the model in {output}.", err=True)


@comments.command()
@_files
@_model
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
def score(files: tuple[Path, ...], **keywords: Any) -> None:
    """Print each comment's valence and arousal as CSV.

    COMMENTS is a table with video,text, a downloader's JSON, a saved chat, or a folder of those.
    """
    from peakfinder.comments.affect.scoring import score_table
    from peakfinder.io.notes import Notes
    from peakfinder.io.tables.writing import csv_text

    table = score_table(files, Notes(), **keywords)
    if keywords["output"] is None:
        sys.stdout.writelines(csv_text(table))


@comments.command()
@_files
@options.top_k
@options.peaks_format
@options.output("the peaks, in any format that `find` writes")
@click.option("--window", type=float, metavar="S", help="A peak's length.  [default: 10]")
@click.option(
    "--transcript", type=options.FILE, metavar="FILE", help="Place the comments that quote this."
)
@click.option("--video", metavar="ID", help="Which video, where the comments are on several.")
@click.option(
    "--duration", type=float, metavar="S", help="The video's length, where the file lacks it."
)
@click.option(
    "--offset", type=float, metavar="S", help="Add this to the times of the comments and the chat."
)
@click.option(
    "--affect",
    type=click.Choice(["model", "lexicon"], case_sensitive=False),
    help="What rates the comments.  [default: model, where its extra is installed]",
)
def peaks(files: tuple[Path, ...], form: str | None, **keywords: Any) -> None:
    """Find the moments that viewers react to.

    They come from the times that comments name, from bursts of live chat and, with a transcript,
    from quotes. Give one video's comments, its chat, or both.
    """
    from peakfinder.cli.terminal import show_peaks
    from peakfinder.comments.audience import audience_peaks

    findings = audience_peaks(files, **options.given(keywords))
    if form or not keywords["output"]:
        show_peaks(findings, form or "table")


@comments.command()
@click.argument("features", type=options.FILE)
@click.argument("files", metavar="[COMMENTS]...", nargs=-1, type=options.FILE)
@_model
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
@_device
def fuse(features: Path, files: tuple[Path, ...], **keywords: Any) -> None:
    """Train MulT on MOSEI, with and without its videos' comments.

    FEATURES is MOSEI's pickle, in MulT's or MMSA's layout; nothing in it is run. Prints Acc7,
    Acc2, F1, MAE and correlation on the test split, as CSV.
    """
    from peakfinder.comments.fusion import experiment
    from peakfinder.io.tables.writing import csv_text

    table = experiment.fuse(features, files, **options.given(keywords))
    if keywords["output"] is None:
        sys.stdout.writelines(
            csv_text({str(name): each.to_numpy() for name, each in table.items()})
        )
