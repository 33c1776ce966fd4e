"""A range of bytes in a file, which decoders open as if it were a file by itself."""

import io
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO, NamedTuple

if TYPE_CHECKING:
    from _typeshed import WriteableBuffer


class ByteRange(NamedTuple):
    """Usually a whole file; else one of several that were concatenated, or an undamaged stretch."""

    path: Path
    start: int
    stop: int
    demuxer: str | None = None  # FFmpeg's name for the format, where it must not guess

    @classmethod
    def whole(cls, path: Path) -> "ByteRange":
        return cls(path, 0, path.stat().st_size)

    @property
    def size(self) -> int:
        return self.stop - self.start

    @property
    def is_whole_file(self) -> bool:
        return self.size == self.path.stat().st_size

    def open(self) -> BinaryIO:
        """The bytes as a binary file, whose offsets count from `start`."""
        return io.BufferedReader(_RangeFile(self))

    def read(self, offset: int, count: int) -> bytes:
        """Up to `count` bytes. A negative offset counts from the end."""
        with self.open() as file:
            file.seek(max(self.size + offset, 0) if offset < 0 else min(offset, self.size))
            return file.read(count)


class _RangeFile(io.RawIOBase):
    def __init__(self, extent: ByteRange) -> None:
        self._file = extent.path.open("rb", buffering=0)
        self._extent, self._position = extent, 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._position = max(offset + (0, self._position, self._extent.size)[whence], 0)
        return self._position

    def readinto(self, buffer: "WriteableBuffer") -> int:
        if (left := self._extent.size - self._position) <= 0:
            return 0
        self._file.seek(self._extent.start + self._position)
        count = self._file.readinto(memoryview(buffer)[:left])
        self._position += count
        return count

    def close(self) -> None:
        if hasattr(self, "_file"):  # not if it could not be opened
            self._file.close()
        super().close()
