"""`peakfinder sounds`."""

from pathlib import Path
from typing import Any

import click

from peakfinder.cli import options


@click.command()
@options.inputs
@options.output(".csv, .TextGrid or .eaf")
@options.source
@options.transcript
def sounds(files: tuple[Path, ...], output: Path | None, **settings: Any) -> None:
    """Print laughter, crying, screams, applause, coughs and music.

    A transcript adds the sounds that it marks, such as [laughter].
    """
    from peakfinder.api import span_rows

    inputs = options.given_inputs(*options.audio_and_transcript(files), settings)
    options.print_table(span_rows(inputs, "sounds", output=output), output)
