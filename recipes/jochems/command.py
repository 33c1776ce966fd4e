"""What the scripts for the experiments of Jochems et al. (2010) share."""

import logging
from pathlib import Path

import click

from peakfinder.errors import InputError
from peakfinder.evaluation.results import Evaluation, markdown
from peakfinder.io.notes import logger

FOLDER = click.Path(path_type=Path)
root = click.argument("root", type=FOLDER, required=False)
lexicon = click.option(
    "--lexicon",
    default="whissell",
    show_default=True,
    help="Word ratings: en, nl, or whissell, which recipes/lexicon/whissell.py fetches.",
)


class Recipe(click.Command):
    """A script with peakfinder's notes and progress, which ends a mistake with its message."""

    def invoke(self, ctx: click.Context) -> None:
        logging.basicConfig(format="%(message)s")
        logger.setLevel(logging.INFO)
        try:
            super().invoke(ctx)
        except InputError as error:
            raise click.ClickException(str(error)) from error


def show(title: str, found: Evaluation, rows: list[list[str]]) -> None:
    """Print a table under a line that says what it was measured on."""
    click.echo(f"{title}\n{found.summary}\n\n{markdown(rows)}", nl=False)
