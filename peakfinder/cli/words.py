"""`peakfinder words`."""

import sys
from pathlib import Path
from typing import Any

import click

from peakfinder.cli import options


@click.command()
@click.argument("transcript", type=options.FILE)
@click.option("--audio", type=options.FILE, metavar="FILE", help="Align untimed text to this.")
@options.output(".csv, .parquet or .arff")
@options.transcript
@options.source
@options.language
@options.whisper
def words(transcript: Path, audio: Path | None, output: Path | None, **settings: Any) -> None:
    """Print a transcript's words and times as they were read."""
    from peakfinder.api import words_table
    from peakfinder.io.tables.writing import csv_text
    from peakfinder.settings import Settings

    table = words_table(transcript, audio, Settings(**options.given(settings)), output=output)
    if output is None:
        sys.stdout.writelines(csv_text(table))
