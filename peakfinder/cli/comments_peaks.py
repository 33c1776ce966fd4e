"""`peakfinder comments peaks`."""

from pathlib import Path
from typing import Any

import click

from peakfinder.cli import options


@click.command()
@click.argument("comments", nargs=-1, required=True, type=options.FILE)
@options.top_k
@options.peaks_format
@options.output("the peaks, in any format that `find` writes")
@click.option("--window", type=float, metavar="S", help="A peak's length.  [default: 10]")
@click.option("--video", metavar="ID", help="Which video, where the comments are on several.")
@click.option(
    "--duration", type=float, metavar="S", help="The video's length, where the file lacks it."
)
@click.option(
    "--offset", type=float, metavar="S", help="Add this to the times of the comments and the chat."
)
@click.option(
    "--affect",
    type=click.Choice(["model", "lexicon"], case_sensitive=False),
    help="What rates the comments.  [default: model, where its extra is installed]",
)
def peaks(comments: tuple[Path, ...], form: str | None, **keywords: Any) -> None:
    """Find the moments that viewers react to.

    They come from the times that comments name, and from bursts of live chat. Give one video's
    comments, its chat, or both.
    """
    from peakfinder.cli.terminal import show_peaks
    from peakfinder.comments.audience import audience_peaks

    findings = audience_peaks(comments, **options.given(keywords))
    if form or not keywords["output"]:
        show_peaks(findings, form or "table")
