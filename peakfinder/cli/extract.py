"""`peakfinder extract`."""

from pathlib import Path
from typing import Any

import click

from peakfinder.cli import options


@click.command()
@options.inputs
@options.output(".csv, .parquet or .arff")
@click.option(
    "--features",
    type=click.Choice(["paper", "affect"], case_sensitive=False),
    multiple=True,
    default=["paper"],
    help="The set of columns; may be repeated. affect is arousal.  [default: paper]",
)
@click.option(
    "--per",
    type=click.Choice(["window", "utterance", "frame"], case_sensitive=False),
    default="window",
    show_default=True,
    help="What a row is. Frames are the 10 ms contours.",
)
@click.option(
    "--record",
    type=options.FILE,
    metavar="FILE.json",
    help="Write the version and the settings used, adapted pitch ranges included.",
)
@options.settings
def extract(
    files: tuple[Path, ...],
    output: Path | None,
    features: tuple[str, ...],
    per: str,
    record: Path | None,
    **settings: Any,
) -> None:
    """Print pitch, intensity, speed and word features as CSV."""
    from peakfinder.api import feature_rows

    inputs = options.given_inputs(*options.audio_and_transcript(files), settings)
    options.print_table(
        feature_rows(inputs, features=features, per=per, output=output, record=record), output
    )
