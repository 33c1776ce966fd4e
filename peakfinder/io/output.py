"""Writing files safely: checks before the work, and drafts that are renamed when whole."""

import os
import shutil
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from peakfinder.errors import InputError
from peakfinder.io.files import PathLike, is_path
from peakfinder.io.overwriting import check_replaceable


def _device(path: Path) -> int | Path | None:
    """What to open where a path is a pipe, a device or our own output, which cannot be replaced."""
    for descriptor in (1, 2):
        with suppress(OSError):
            if path.is_symlink() and os.path.samestat(path.stat(), os.fstat(descriptor)):
                return descriptor
    return path if path.exists() and not path.is_file() and not path.is_dir() else None


def format_suffix(output: PathLike) -> str:
    """The extension that names an output's format. A pipe or a device without one takes CSV."""
    return Path(output).suffix.lower() or (".csv" if _device(Path(output)) else "")


def _real_path(path: PathLike) -> Path:
    return Path(os.path.realpath(path))


def _check_writable(output: Path, *places: Path) -> None:
    for place in places:
        if place.exists() and not os.access(place, os.W_OK):
            what = f"the folder {place}" if place.is_dir() else "the file"
            raise InputError(f"{output}: {what} is read-only. Write somewhere else.")


def check_folder(folder: PathLike) -> None:
    """Refuse, before any work is done, a folder that can neither be made nor written in."""
    nearest = next(filter(Path.exists, (_real_path(folder), *_real_path(folder).parents)), None)
    if nearest is None:
        raise InputError(
            f"{folder}: there is no drive {_real_path(folder).anchor}. Check the name."
        )
    if not nearest.is_dir():
        raise InputError(f"{folder}: {nearest.name} is a file. Name a folder to write in.")
    _check_writable(Path(folder), nearest)


def check_suffix(output: PathLike, what: str, suffixes: Sequence[str], otherwise: str = "") -> str:
    """The extension of `output`, as `suffixes` spells it. `what` names the result in the error."""
    for suffix in suffixes:
        if format_suffix(output) == suffix.lower():
            return suffix
    choice = suffixes[0] if len(suffixes) == 1 else f"one of {', '.join(suffixes)}"
    raise InputError(f"{output}: the name of {what} must end in {choice}. {otherwise}".strip())


def check_output(
    output: PathLike,
    inputs: Iterable[object] = (),
    *,
    kind: str = "peaks",
    checksums: Path | None = None,
) -> Path:
    """Refuse, before any work is done, an output that cannot be written or would destroy a file.

    `kind`, the kind of result, and `checksums` are as in overwriting.py.
    """
    output = Path(output)
    if output.is_dir():
        raise InputError(f"{output}: this is a folder. Name a file to write.")
    paths = [Path(each) for each in inputs if is_path(each)]
    if output.exists() and any(path.exists() and output.samefile(path) for path in paths):
        raise InputError(
            f"{output}: this is an input, and would be overwritten. Name another file."
        )
    if not _device(output):
        folder = (_real_path(output) if output.is_symlink() else output).parent
        if not folder.is_dir():
            raise InputError(f"{output}: the folder {folder} does not exist. Create it first.")
        _check_writable(output, folder, output)
        check_replaceable(output, kind, checksums)
    return output


def check_outputs(outputs: Mapping[str, PathLike | None], inputs: Sequence[object]) -> None:
    """Check the output of each kind that was asked for, and that no two are the same file."""
    asked = ((kind, path) for kind, path in outputs.items() if path is not None)
    paths = [_real_path(check_output(path, inputs, kind=kind)) for kind, path in asked]
    if twice := next((path for path in paths if paths.count(path) > 1), None):
        raise InputError(f"{twice}: two results would be written to this file. Name one for each.")


class Drafts(ExitStack):
    """Several outputs of one run. None takes its place until every one of them is whole."""


@contextmanager
def replacing(
    path: PathLike, drafts: Drafts | None = None, *, private: bool = False
) -> Iterator[Path]:
    """Yield a draft that takes the place of `path` only once it, and any other `drafts`, are whole.

    The draft is hidden and has the same extension. Only its owner can read a `private` file.
    """
    with _as_input_errors(path), Drafts() as alone:
        yield (drafts or alone).enter_context(_draft(Path(path), private))


def write_text(path: PathLike, text: str, drafts: Drafts | None = None) -> None:
    """Write UTF-8 by way of a draft. Line ends stay as they are, on every system."""
    with replacing(path, drafts) as draft:
        draft.write_bytes(text.encode(errors="replace"))


@contextmanager
def _draft(path: Path, private: bool) -> Iterator[Path]:
    from tempfile import gettempdir

    target, stream = _real_path(path), _device(path)
    folder = Path(gettempdir()) if stream else target.parent
    draft = folder / f".peakfinder-{os.urandom(6).hex()}{path.suffix}"
    try:
        mode = target.stat().st_mode & 0o777 | 0o200 if target.is_file() else 0o666
        draft.touch(0o600 if private or stream else mode, exist_ok=False)
        yield draft
        with _as_input_errors(path):
            if stream:
                with draft.open("rb") as whole, open(stream, "wb", closefd=stream is path) as sink:
                    shutil.copyfileobj(whole, sink)
            else:
                draft.replace(target)
    finally:
        if draft.exists():
            draft.unlink()


@contextmanager
def _as_input_errors(path: PathLike) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise  # the reader closed the pipe, which is no error
    except OSError as error:
        raise InputError(f"{path}: cannot be written ({error.strerror or error}).") from error
