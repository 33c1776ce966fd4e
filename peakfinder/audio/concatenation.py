"""Finding the files in a file that was made by concatenating them, as `cat a.m4a b.m4a` does.

The header of the first one speaks for it alone, so a decoder would stop at its end. MP3, ADTS, Ogg
and MPEG streams are made to be concatenated, and need no splitting.
"""

import re
from collections.abc import Callable, Iterator
from itertools import pairwise
from pathlib import Path
from typing import BinaryIO, NamedTuple

from peakfinder.audio.byte_range import ByteRange
from peakfinder.audio.headers import ASF_HEADER, id3_size, wav_data

_MAX_TRAILER_BYTES = 2**22  # of tags and indexes after a file's samples; room for cover art
_SCAN_BYTES = 2**18
_SIGNATURE_BYTES = 32  # the most that a signature spans


def _integer_at(file: BinaryIO, offset: int, size: int, *, little: bool = False) -> int:
    return int.from_bytes(_bytes_at(file, offset, size), "little" if little else "big")


def _bytes_at(file: BinaryIO, offset: int, size: int) -> bytes:
    file.seek(min(offset, 2**62))  # a damaged size can pass the largest offset
    return file.read(size)


def _wav_end(file: BinaryIO) -> int:
    data = wav_data(file)
    return data.offset + (data.declared or data.actual)  # an unfinished header says 0


def _avi_end(file: BinaryIO) -> int:
    end = 8 + _integer_at(file, 4, 4, little=True)
    while re.match(rb"RIFF....AVIX", _bytes_at(file, end, 12), re.S):  # OpenDML's extensions
        end += 8 + _integer_at(file, end + 4, 4, little=True)
    return end


def _caf_end(file: BinaryIO) -> int:
    end = 8
    while len(header := _bytes_at(file, end, 12)) == 12 and not header.startswith(b"caff"):
        end += 12 + int.from_bytes(header[4:])
        if header.startswith(b"data"):
            break
    return end


def _asf_end(file: BinaryIO) -> int:
    """The header object, then the data object. Each has a 16 byte name and then its size."""
    header = _integer_at(file, 16, 8, little=True)
    return header + _integer_at(file, header + 16, 8, little=True)


def _mp4_end(file: BinaryIO) -> int:
    end = _integer_at(file, 0, 4)
    while re.fullmatch(rb"....(?!ftyp)[\w ]{4}", header := _bytes_at(file, end, 8), re.S):
        size = int.from_bytes(header[:4])
        size = _integer_at(file, end + 8, 8) if size == 1 else size
        if size < 8 or header.startswith((b"TAG", b"APET")):
            break
        end += size
    return end


def _matroska_end(file: BinaryIO) -> int:
    """The EBML header, then the segment. A size's leading zeros give its width (RFC 8794)."""
    end = 0
    for _ in range(2):
        width = 9 - _integer_at(file, end + 4, 1).bit_length()
        size = _integer_at(file, end + 4, width) & (unknown := 2 ** (7 * width) - 1)
        end += 4 + width + (2**62 if size == unknown else size)
    return end


class _FileType(NamedTuple):
    signature: bytes  # a pattern for its first bytes, too long to occur in samples by chance
    declared_end: Callable[[BinaryIO], int] | None  # of its samples; None if no header gives it


_FILE_TYPES = (
    _FileType(rb"R(?:IFF|F64)....WAVE", _wav_end),
    _FileType(rb"RIFF....AVI ", _avi_end),
    _FileType(
        rb"riff\x2e\x91\xcf\x11", lambda file: _integer_at(file, 16, 8, little=True)
    ),  # Wave64
    _FileType(rb"FORM....AIF[FC]", lambda file: 8 + _integer_at(file, 4, 4)),
    _FileType(
        rb"\.snd\0\0.{6}\0\0\0", lambda file: _integer_at(file, 4, 4) + _integer_at(file, 8, 4)
    ),
    _FileType(rb"caff\0\x01\0\0", _caf_end),
    _FileType(re.escape(ASF_HEADER), _asf_end),
    _FileType(rb"\0\0\0.ftyp", _mp4_end),
    _FileType(rb"\x1a\x45\xdf\xa3.{1,8}\x42\x86\x81", _matroska_end),
    _FileType(rb'fLaC[\0\x80]\0\0"', None),
    _FileType(rb"wvpk.{12}\0{4}(?!\0{4}).{5}[\x08-\x0f\x18-\x1f]", None),  # the block at time 0
    _FileType(rb"FLV\x01.\0\0\0\x09\0\0\0\0", None),
)
_ANY_SIGNATURE = b"|".join(each.signature for each in _FILE_TYPES)


def concatenated_files(path: Path) -> list[ByteRange]:
    """The bytes of each file in `path`. Nearly always there is one."""
    starts, size = [0], path.stat().st_size
    while offset := _next_file(ByteRange(path, starts[-1], size)):
        starts.append(starts[-1] + offset)
    return [ByteRange(path, start, stop) for start, stop in pairwise([*starts, size])]


def _next_file(rest: ByteRange) -> int | None:
    """The offset of the second file in these bytes, if there is one."""
    tag = id3_size(rest.read(0, 10))
    rest = rest._replace(start=min(rest.start + tag, rest.stop))
    head = rest.read(0, _SIGNATURE_BYTES)
    for signature, declared_end in _FILE_TYPES:
        if re.match(signature, head, re.S):
            with rest.open() as file:
                if declared_end is None:
                    found = _search(file, signature, 1, rest.size)
                else:
                    end = max(declared_end(file), 1)
                    stop = min(end + _MAX_TRAILER_BYTES, rest.size)
                    found = _search(file, _ANY_SIGNATURE, end, stop)
                return next((tag + offset for offset in found), None)
    return None


def _search(file: BinaryIO, pattern: bytes, start: int, stop: int) -> Iterator[int]:
    for offset in range(start, stop, _SCAN_BYTES):
        data = _bytes_at(file, offset, _SCAN_BYTES + _SIGNATURE_BYTES)
        if match := re.search(pattern, data, re.S):
            yield offset + match.start()
