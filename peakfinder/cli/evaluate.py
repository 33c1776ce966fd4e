"""`peakfinder evaluate`."""

from pathlib import Path
from typing import Any

import click

from peakfinder.cli import options
from peakfinder.evaluation.corpora import CORPORA
from peakfinder.ranking import RANKERS

_CORPUS = click.Choice(list(CORPORA), case_sensitive=False)
FEATURES = click.Choice(["acoustic", "lexical", "both"], case_sensitive=False)

corpus = options.together(
    click.option("--corpus", type=_CORPUS, required=True, help="manifest is a folder of your own."),
    click.option(
        "--root",
        type=options.FILE,
        metavar="DIR",
        help="The corpus's folder.  [default: $PEAKFINDER_ICSI, and so on]",
    ),
    click.option(
        "--agreement",
        type=int,
        metavar="N",
        help="How many annotators must have marked a true peak.  [default: all]",
    ),
)
measuring = options.together(
    options.grid, options.prosody, options.language, options.lexicon, options.transcript
)


@click.command()
@corpus
@click.option(
    "--ranker",
    type=click.Choice([*RANKERS, "shipped", "chance", "loudest", "position"], case_sensitive=False),
    multiple=True,
    help="Only this one; may be repeated. shipped is the model that find uses.",
)
@click.option("--features", type=FEATURES, multiple=True, help="Only this set; may be repeated.")
@click.option("--model", type=options.FILE, metavar="FILE", help="Score this file from `train`.")
@options.top_k
@click.option("--folds", metavar="GROUP", help="Leave out a speaker, series ... at a time.")
@click.option("--by", metavar="GROUP", help="The group by which the table is broken down.")
@click.option("--train-corpus", type=_CORPUS, help="Train once, on this other corpus.")
@click.option("--train-root", type=options.FILE, metavar="DIR", help="That corpus's folder.")
@click.option("--shuffle-labels", is_flag=True, help="Move the true peaks at random, as a control.")
@click.option("--format", "form", type=click.Choice(["table", "json"], case_sensitive=False))
@options.output("the results as .json, or the table as .md or .txt")
@measuring
def evaluate(form: str | None, output: Path | None, **keywords: Any) -> None:
    """Cross-validate rankers on a labelled corpus, beside three baselines."""
    from peakfinder.evaluation.experiments import evaluate

    evaluation = evaluate(output=output, **options.given(keywords))
    if form or not output:
        click.echo(
            evaluation.to_json() if form == "json" else evaluation.table(keywords["by"]), nl=False
        )
