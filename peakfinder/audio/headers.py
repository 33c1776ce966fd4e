"""The few facts in file headers that libsndfile and FFmpeg do not pass on."""

import io
import re
import struct
from typing import BinaryIO, NamedTuple

from peakfinder.audio.byte_range import ByteRange
from peakfinder.core import Seconds

TRAILING_TAGS = (b"TAG", b"APETAG", b"LYRICS")  # ID3v1, APEv2 and Lyrics3
# Object names of the Advanced Systems Format (WMA, WMV), as the bytes of a file.
ASF_HEADER = bytes.fromhex("3026b2758e66cf11a6d900aa0062ce6c")
_ASF_FILE_PROPERTIES = bytes.fromhex("a1dcab8c47a9cf118ee400c00c205365")
MAX_PADDING_BYTES = 1024  # no more than this after a WAV's samples is padding; set by hand


def id3_size(head: bytes) -> int:
    """The size of the ID3v2 tag that starts with these bytes, or 0 if none does."""
    tag = re.match(rb"ID3[\2-\4]\0.([\0-\x7f]{4})", head, re.S)
    return 10 + sum(byte << 7 * place for place, byte in enumerate(tag[1][::-1])) if tag else 0


class WavData(NamedTuple):
    """Where a WAV's samples are, in bytes. All are 0 for any other file."""

    offset: int = 0
    declared: int = 0  # by the header
    actual: int = 0


def wav_data(file: BinaryIO) -> WavData:
    """Find the data chunk of a WAV or an RF64."""
    end, offset, rf64_size = file.seek(0, io.SEEK_END), 12, None
    file.seek(0)
    if not re.match(rb"(RIFF|RF64)....WAVE", file.read(12), re.S):
        return WavData()
    while file.seek(offset) + 8 <= end:
        header = file.read(24)
        name, size = struct.unpack_from("<4sI", header)
        if name == b"ds64":
            rf64_size = int.from_bytes(header[16:], "little")
        elif name == b"data":
            declared = size if rf64_size is None else rf64_size
            return WavData(offset + 8, declared, _actual_size(file, offset + 8, declared, end))
        elif not name.strip(b"\0"):
            break
        offset += 8 + size + size % 2
    return WavData()


def _actual_size(file: BinaryIO, offset: int, declared: int, end: int) -> int:
    """The declared size if a chunk, a tag or the file's end follows it; else all that is left."""
    # Some writers leave out the byte that pads a chunk to an even size.
    for padding in (declared % 2, 0) if offset + declared < end else ():
        file.seek(after := offset + declared + padding)
        header = file.read(12)
        chunk = re.match(rb"[\w ]{4}(....)", header, re.S)
        fits = chunk and after + 8 + int.from_bytes(chunk[1], "little") <= end + 1
        if fits or header.startswith((*TRAILING_TAGS, b"ID3", b"LIST")):
            return declared
    padded = declared and 0 < end - offset - declared < MAX_PADDING_BYTES
    return declared if padded else end - offset


def asf_duration(file: ByteRange) -> Seconds:
    """The duration in an ASF header, which FFmpeg discards if the file is shorter than it says."""
    header = file.read(0, min(int.from_bytes(file.read(16, 8), "little"), file.size))
    properties = header.partition(_ASF_FILE_PROPERTIES)[2]
    if len(properties) < 76:
        return 0.0
    hundreds_of_ns, _, preroll_ms, flags = struct.unpack_from("<3QI", properties, 48)
    broadcast = flags & 1  # so the duration was not known
    return 0.0 if broadcast else hundreds_of_ns / 1e7 - preroll_ms / 1e3


def ends_inside_ogg_page(file: ByteRange) -> bool:
    """An Ogg page is 27 bytes of header, a table of sizes, and at most 64 kB (RFC 3533)."""
    page = file.read(-(2**16), 2**16).rpartition(b"OggS\0")[2]
    return len(page) < 22 or len(page) < 22 + page[21] + sum(page[22 : 22 + page[21]])
