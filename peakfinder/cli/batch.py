"""`peakfinder batch`."""

from pathlib import Path
from typing import Any

import click

from peakfinder.cli import options


@click.command()
@click.argument("folder", type=options.FILE, metavar="DIR")
@click.option(
    "-o", "--output", type=options.FILE, metavar="OUT", required=True, help="The results' folder."
)
@options.top_k
@options.length
@click.option("--features", is_flag=True, help="Also write each recording's features.")
@click.option("--reports", "--report", is_flag=True, help="Also write each recording's page.")
@click.option("--clips", is_flag=True, help="Also cut a subtitled clip for each peak.")
@click.option("--reel", type=options.FILE, metavar="FILE", help="Join the archive's k best peaks.")
@options.model
@click.option("-j", "--jobs", type=int, metavar="N", help="Recordings at a time.  [default: cores]")
@click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster.")
@click.option(
    "--wait",
    type=float,
    metavar="S",
    help="How long the cluster may have no workers.  [default: 60]",
)
@click.option("--dry-run", is_flag=True, help="Print the pairing and stop.")
@options.settings
def batch(folder: Path, output: Path, **keywords: Any) -> None:
    """Find the peaks of every recording under a folder.

    Recordings are paired with transcripts by name. A second run does only what has changed.
    --transcribe recognises the recordings that have no transcript.
    """
    from peakfinder.archive import batch
    from peakfinder.export.labels import one_line

    outcomes = batch(folder, output, **options.given(keywords))
    if failed := [each.error for each in outcomes if each.error]:
        causes = "".join(f"\n{one_line(error)}" for error in failed)
        raise click.ClickException(f"{len(failed)} of {len(outcomes)} recordings failed.{causes}")
