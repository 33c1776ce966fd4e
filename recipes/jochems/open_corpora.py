"""The paper's grid and peakfinder's ranker on the corpora that anyone can get.

    python -m recipes.jochems.open_corpora DATA

DATA holds icsi/ and emodb/. It prints P@3 with its 95% interval: on ICSI with each meeting and
then each series left out, and on spliced EmoDB with each speaker left out.
"""

from pathlib import Path

import click

import peakfinder
from peakfinder.evaluation.results import markdown
from recipes.jochems import command

RUNS = {
    "ICSI, by meeting": ("icsi", "episode"),
    "ICSI, by series": ("icsi", "series"),
    "spliced EmoDB, by speaker": ("emodb", "speaker"),
}


@click.command(cls=command.Recipe, help=__doc__)
@click.argument("data", type=command.FOLDER)
def main(data: Path) -> None:
    runs = [peakfinder.evaluate(corpus, data, folds=folds) for corpus, folds in RUNS.values()]
    rows = [["ranker", "features", *RUNS]]
    for results in zip(*runs, strict=True):
        cells = (
            "{:.2f} ({:.2f} to {:.2f})".format(r.precision, *r.precision_interval) for r in results
        )
        rows.append([results[0].ranker, results[0].features, *cells])
    click.echo(markdown(rows))
    click.echo("\n".join(each.summary for each in runs))


if __name__ == "__main__":
    main()
