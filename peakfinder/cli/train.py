"""`peakfinder train`."""

from pathlib import Path
from typing import Any

import click

from peakfinder.cli import evaluate, options
from peakfinder.ranking import RANKERS


@click.command()
@evaluate.corpus
@click.option("-o", "--output", type=options.FILE, metavar="FILE", required=True, help="The model.")
@click.option(
    "--ranker",
    type=click.Choice(list(RANKERS), case_sensitive=False),
    help="additive is the kind that find ships with.  [default: additive]",
)
@click.option(
    "--features", type=evaluate.FEATURES, help="For naive-bayes and tree.  [default: both]"
)
@evaluate.measuring
def train(output: Path, **keywords: Any) -> None:
    """Fit a ranker to a labelled corpus, for `find --model`."""
    from peakfinder.evaluation.experiments import train

    model = train(output=output, **options.given(keywords))
    counts = "{true_peaks} true peak(s) in {episodes} episode(s)".format(**model.about)
    click.echo(f"{output}: {model.ranker.name}, fitted to {counts}.", err=True)
