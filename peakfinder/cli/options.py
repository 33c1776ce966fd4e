"""Options that several commands share. Their names are the fields of `Settings`."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    from peakfinder.analysis.inputs import Inputs
    from peakfinder.api import TableResult

Decorator = Callable[[Any], Any]
FILE = click.Path(path_type=Path)


def together(*decorators: Decorator) -> Decorator:
    """Several options as one decorator, listed in this order."""

    def decorate(command: Any) -> Any:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return decorate


def output(formats: str) -> Decorator:
    """`-o FILE`."""
    return click.option("-o", "--output", type=FILE, metavar="FILE", help=f"Write {formats}.")


inputs = click.argument("files", nargs=-1, required=True, type=FILE, metavar="AUDIO [TRANSCRIPT]")
top_k = click.option("-k", default=3, show_default=True, help="How many peaks.")
length = click.option(
    "--length",
    metavar="MIN-MAX",
    help="Seconds of whole sentences in a peak; --window gives fixed windows.  [default: 5-20]",
)
model = click.option("--model", type=FILE, metavar="FILE", help="Rank with a model from `train`.")
peaks_format = click.option(
    "--format",
    "form",
    type=click.Choice(["table", "json", "csv"], case_sensitive=False),
    help="How to print the peaks.  [default: table]",
)
grid = together(
    click.option("--window", type=float, metavar="S", help="Window length.  [default: 10]"),
    click.option("--hop", type=float, metavar="S", help="Step between windows.  [default: 1]"),
)
prosody = together(
    click.option(
        "--engine",
        type=click.Choice(["fast", "praat"], case_sensitive=False),
        help="What measures the voice; praat is the slower reference.  [default: fast]",
    ),
    click.option(
        "--pitch-floor", "pitch_floor_hz", type=float, metavar="HZ", help="[default: adapts]"
    ),
    click.option(
        "--pitch-ceiling", "pitch_ceiling_hz", type=float, metavar="HZ", help="[default: adapts]"
    ),
)
source = together(
    click.option("--channel", type=int, metavar="N", help="Use only this channel, from 1."),
    click.option("--track", type=int, metavar="N", help="Use only this audio stream, from 1."),
    click.option("--join", is_flag=True, help="Take several files one after another."),
)
language = click.option("--language", metavar="CODE", help="Such as en.  [default: detected]")
lexicon = click.option(
    "--lexicon", metavar="NAME|FILE", help="Word ratings: whissell, or a table of your own."
)
transcript = together(
    click.option("--tier", metavar="NAME", help="The TextGrid or ELAN tier that holds the words."),
    click.option("--offset", type=float, metavar="S", help="Add this to the transcript's times."),
)
whisper = click.option(
    "--whisper", metavar="NAME|DIR", help="The Whisper checkpoint that recognises and aligns."
)
speakers = together(
    click.option("--num-speakers", type=int, metavar="N", help="How many speak.  [default: found]"),
    click.option("--names", metavar="A,B", help="Names for Speaker 1, Speaker 2 and so on."),
    click.option(
        "--turns", type=FILE, metavar="FILE", help="Who speaks when: RTTM, CSV, TextGrid or EAF."
    ),
    click.option(
        "--speaker-model",
        type=FILE,
        metavar="FILE",
        help="An ONNX embedder that refines the turns.",
    ),
)
analysis = together(
    click.option("--speaker", metavar="NAME", help="Keep only this speaker's voice and words."),
    speakers,
    prosody,
    source,
    language,
    lexicon,
    transcript,
    click.option("--transcribe", is_flag=True, help="Recognise the words, on this machine."),
    whisper,
)
settings = together(grid, analysis)


def given(options: dict[str, Any]) -> dict[str, Any]:
    """The options that the user set, so that the API's defaults hold for the rest."""
    return {name: value for name, value in options.items() if value is not None}


def given_inputs(audio: Any, transcript: Path | None, settings: dict[str, Any]) -> "Inputs":
    """The inputs, for commands that print a table without making a DataFrame."""
    from peakfinder.analysis.inputs import Inputs
    from peakfinder.settings import Settings

    return Inputs(audio, transcript, Settings(**given(settings)))


def audio_and_transcript(files: tuple[Path, ...]) -> tuple[Any, Path | None]:
    """The files as the API's first two arguments. It sorts them by kind."""
    if len(files) == 1:
        return files[0], None
    return files[0] if len(files) == 2 else list(files[:-1]), files[-1]


def print_table(rows: "TableResult", output: Path | None) -> None:
    """Print the rows as CSV, unless they went to a file."""
    from peakfinder.io.tables.writing import csv_text

    if output is None:
        sys.stdout.writelines(csv_text(rows.table))
