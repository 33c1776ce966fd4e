"""A short synthetic interview to try things on."""

import shutil
from pathlib import Path

from peakfinder.errors import InputError
from peakfinder.io.files import PathLike
from peakfinder.io.output import replacing


def copy_sample(folder: PathLike = ".") -> list[Path]:
    """Copy `interview.ogg` and `interview.srt` to a folder, and return their paths."""
    copies = {
        Path(__file__).with_name(name): Path(folder, name)
        for name in ("interview.ogg", "interview.srt")
    }
    for original, copy in copies.items():
        if copy.exists() and copy.read_bytes() != original.read_bytes():
            raise InputError(f"{copy}: another file has this name. Name another folder.")
    Path(folder).mkdir(parents=True, exist_ok=True)
    for original, copy in copies.items():
        with replacing(copy) as draft:
            shutil.copyfile(original, draft)
    return list(copies.values())
