"""The error that a mistake in the input raises, and the ways to word one."""

from importlib.util import find_spec
from os import PathLike


class InputError(ValueError):
    """A mistake in the input. The message names the file, the place, the cause and what to do."""


def require_extra(extra: str, *modules: str, purpose: str, otherwise: str = "") -> None:
    """Refuse with the install command unless the extra's `modules` are present."""
    if not all(find_spec(module) for module in modules):
        raise InputError(
            f'{purpose} needs the extra "{extra}". In your copy of peakfinder, run: '
            f'pip install ".[{extra}]" (this installs peakfinder[{extra}]). {otherwise}'.strip()
        )


def mistake(path: str | PathLike[str], line: int | None, problem: str) -> InputError:
    """The error for a problem on one line of a file, or in the file as a whole."""
    return InputError(f"{path}, line {line}: {problem}" if line else f"{path}: {problem}")


def quoted(text: object) -> str:
    """A piece of a file, short and safe enough to show in a message."""
    piece = str(text).strip()
    return repr(piece if len(piece) <= 60 else piece[:57] + "...")
