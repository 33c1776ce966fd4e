"""`peakfinder analyse`."""

from pathlib import Path
from typing import Any

import click

from peakfinder.cli import options


@click.command()
@options.inputs
@click.option(
    "-o", "--output", type=options.FILE, metavar="FILE.npz", required=True, help="The analysis."
)
@options.analysis
def analyse(files: tuple[Path, ...], output: Path, **settings: Any) -> None:
    """Measure a recording once, and save the result for find and extract."""
    from peakfinder import api

    api.analyse(*options.audio_and_transcript(files), output=output, **options.given(settings))
