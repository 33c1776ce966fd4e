"""`peakfinder speakers`."""

from pathlib import Path
from typing import Any

import click

from peakfinder.cli import options


@click.command()
@options.inputs
@options.output(".csv, .rttm, .TextGrid or .eaf")
@options.speakers
@options.source
@options.transcript
def speakers(files: tuple[Path, ...], output: Path | None, **settings: Any) -> None:
    """Print who speaks when, a row per turn.

    A transcript's names and separate tracks come first. Other voices are Speaker 1, Speaker 2 and
    so on.
    """
    from peakfinder.api import span_rows

    inputs = options.given_inputs(*options.audio_and_transcript(files), settings)
    options.print_table(span_rows(inputs, "turns", output=output), output)
