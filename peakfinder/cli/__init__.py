"""The commands. Each parses its options, calls one function of the API, and prints.

Modules here import the API inside their commands, so that `--help` loads nothing heavy.
"""

import io
import logging
import os
import sys
from importlib import import_module
from typing import Any

import click

from peakfinder import __version__
from peakfinder.errors import InputError
from peakfinder.io.notes import logger

# Each is the name of a module here, and of the command that it defines.
COMMANDS = [
    "find",
    "extract",
    "words",
    "transcribe",
    "speakers",
    "sounds",
    "analyse",
    "batch",
    "evaluate",
    "train",
    "comments",
    "sample",
    "clear-cache",
]


class _LogPrinter(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        prefix = "Note: " if record.levelno >= logging.WARNING else ""
        click.echo(prefix + record.getMessage(), err=True)


class _ClosedOutput(io.TextIOBase):
    """Stands for a standard output that was closed, so that only printing to it is an error."""

    def write(self, text: str) -> int:
        raise click.ClickException("standard output is closed.")


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return COMMANDS

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        name = cmd_name.replace("-", "_")
        return getattr(import_module(f"{__name__}.{name}"), name)

    def invoke(self, ctx: click.Context) -> Any:
        handler = _LogPrinter()
        logger.addHandler(handler)
        logger.setLevel(logging.INFO)
        try:
            super().invoke(ctx)
            sys.stdout.flush()
        except InputError as error:
            raise click.ClickException(str(error)) from error
        except BrokenPipeError:
            raise  # click ends quietly
        except OSError as error:
            place = f"{error.filename}: " if error.filename else ""
            raise click.ClickException(f"{place}{error.strerror or error}.") from error
        finally:
            logger.removeHandler(handler)
            logger.setLevel(logging.NOTSET)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="peakfinder")
def cli() -> None:
    """Find the moments of highest emotional intensity in recorded speech, offline."""


def main() -> None:
    """Run the command line as a process."""
    # Our own threads use the cores; BLAS threads that spin beside them only slow them down.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if sys.stdout is None:
        os.open(os.devnull, os.O_RDONLY)  # takes descriptor 1, which a result's file must not get
        sys.stdout = _ClosedOutput()
    if isinstance(sys.stdout, io.TextIOWrapper):  # a pipe on Windows would be cp1252
        sys.stdout.reconfigure(encoding="utf-8", errors="replace", newline="\n")
    cli()
