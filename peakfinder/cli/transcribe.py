"""`peakfinder transcribe`."""

import sys
from pathlib import Path
from typing import Any

import click

from peakfinder.cli import options


@click.command()
@click.argument("audio", type=options.FILE, nargs=-1, required=True)
@options.output(".json (which keeps each word's times), .srt, .vtt, .txt or .csv")
@options.whisper
@options.language
@options.speakers
@options.source
def transcribe(audio: tuple[Path, ...], output: Path | None, **settings: Any) -> None:
    """Recognise a recording's words with Whisper, on this machine.

    Several files are one recording, with one speaker a file. Without -o, it prints SRT.
    """
    from peakfinder import api
    from peakfinder.export.transcript import TEXT_FORMATS

    words = api.transcribe(audio, output=output, **options.given(settings))
    if output is None:
        sys.stdout.write(TEXT_FORMATS[".srt"](words))
