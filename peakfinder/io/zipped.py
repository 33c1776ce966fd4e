"""Office files, which are ZIP archives of XML."""

import io
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager

from peakfinder.core.limits import MAX_TEXT_BYTES
from peakfinder.errors import InputError, mistake
from peakfinder.io.files import PathLike


@contextmanager
def open_zip(data: bytes, path: PathLike) -> Iterator[zipfile.ZipFile]:
    """The archive, if its XML is within the limit for text. Damage raises InputError."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            parts = [each for each in archive.infolist() if "media/" not in each.filename]
            if sum(each.file_size for each in parts) > MAX_TEXT_BYTES:
                limit = MAX_TEXT_BYTES >> 20
                raise mistake(path, None, f"unpacks to more than the limit for text, {limit} MB.")
            if {each.compress_type for each in parts} - {zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED}:
                raise NotImplementedError("a compression that Office does not use")
            yield archive
    except InputError:
        raise
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError) as error:
        raise mistake(path, None, f"the file is damaged ({error}). Save it again.") from None
