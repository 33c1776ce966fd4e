"""`peakfinder find`."""

from pathlib import Path
from typing import Any

import click

from peakfinder.cli import options


@click.command()
@options.inputs
@options.top_k
@options.length
@options.peaks_format
@options.output(".csv, .json, .TextGrid, .eaf, .txt (Audacity), .srt, .vtt, .edl, .xml or .otio")
@click.option("--report", type=options.FILE, metavar="FILE.html", help="Write a page to listen in.")
@click.option("--plot", type=options.FILE, metavar="FILE", help="Draw a .pdf, .svg or .png figure.")
@click.option("--clips", type=options.FILE, metavar="DIR", help="Cut a subtitled clip per peak.")
@click.option("--reel", type=options.FILE, metavar="FILE", help="Join them as one video or sound.")
@options.model
@click.option("--comments", type=options.FILE, metavar="FILE", help="Add viewers' reactions.")
@click.option("--comments-offset", type=float, metavar="S", help="Add this to their times.")
@click.option(
    "--fps", metavar="RATE", help="An editor's timeline rate.  [default: the video's, or 25]"
)
@click.option("--timeline-start", metavar="HH:MM:SS:FF", help="That timeline's first timecode.")
@options.settings
def find(files: tuple[Path, ...], form: str | None, **keywords: Any) -> None:
    """Find the most intense moments, and say why each stands out.

    Give audio or video, a transcript, both, or a saved analysis. Several audio files are the
    tracks of one recording or, with --join, its consecutive parts.
    """
    from peakfinder import api
    from peakfinder.cli.terminal import show_peaks

    findings = api.find(*options.audio_and_transcript(files), **options.given(keywords))
    if form or not keywords["output"]:
        show_peaks(findings, form or "table")
