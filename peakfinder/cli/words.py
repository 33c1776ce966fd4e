"""`peakfinder words`."""

from pathlib import Path
from typing import Any

import click

from peakfinder.cli import options


@click.command()
@click.argument("transcript", type=options.FILE)
@click.option(
    "--audio",
    type=options.FILE,
    metavar="FILE",
    multiple=True,
    help="Time the words by this; may be repeated.",
)
@options.output(".csv, .parquet or .arff")
@options.transcript
@options.speakers
@options.source
@options.language
@options.whisper
def words(transcript: Path, audio: tuple[Path, ...], output: Path | None, **settings: Any) -> None:
    """Print a transcript's words and times as they were read."""
    from peakfinder.api import word_rows

    inputs = options.given_inputs(audio or None, transcript, settings)
    options.print_table(word_rows(inputs, output=output), output)
