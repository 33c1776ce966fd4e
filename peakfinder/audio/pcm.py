"""Audio in which any sample can be reached at once: arrays, and WAV and its kin."""

import io
import os
import re
import struct
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO, NamedTuple

import numpy as np
import soundfile
from numpy.typing import ArrayLike

from peakfinder.audio.faults import Faults
from peakfinder.audio.reader import BLOCK, Reader, as_float
from peakfinder.errors import InputError

_SAMPLE_BYTES = {
    **dict.fromkeys(("IMA_ADPCM", "MS_ADPCM"), 0),  # packed in blocks
    **dict.fromkeys(("PCM_U8", "PCM_S8", "ULAW", "ALAW"), 1),
    **{"PCM_16": 2, "PCM_24": 3, "PCM_32": 4, "FLOAT": 4, "DOUBLE": 8},
}
# Recorders that cannot go back to the header write a length near 2**31 or 2**32 bytes.
_PLACEHOLDER_BYTES = 0x7FFF0000
_STRAY_BYTES = 1024  # so little after the samples is padding, not lost audio
_WAV = re.compile(rb"(RIFF|RF64)....WAVE", re.S)


class _Data(NamedTuple):
    """The samples of a WAV, in bytes."""

    offset: int = 0
    promised: int = 0  # by the header
    held: int = 0
    header: int = 0  # where this WAV starts, in a file of several


class _Seekable:
    """A source whose snippets are exact, so that its blocks are just snippets end to end."""

    length: int
    cut_short = False
    seek_cost = 0.0

    def snippets(self, starts: Iterable[int], size: int) -> Iterator[np.ndarray]:
        raise NotImplementedError

    def blocks(self, start: int) -> Iterator[np.ndarray]:
        return self.snippets(range(start, self.length, BLOCK), BLOCK)


class ArrayReader(_Seekable):
    """Samples in memory. Integers fill their type's range, and floats run from -1 to 1."""

    def __init__(self, source: ArrayLike, rate: float | None) -> None:
        try:
            samples = np.asarray(source)
        except ValueError:  # rows of different lengths
            samples = np.asarray(source, object)
        if samples.ndim not in (1, 2) or samples.dtype.kind not in "iuf":
            raise InputError(
                "Audio must be a path, or an array of numbers with one or two dimensions, "
                f"not {samples.dtype} of shape {samples.shape}."
            )
        if rate is None or not float(rate).is_integer():
            raise InputError("An array of samples needs sample_rate=, a whole number of hertz.")
        samples = np.atleast_2d(samples)
        self.samples = samples.T if len(samples) > samples.shape[1] > 0 else samples
        self.rate, (self.channels, self.length) = int(rate), self.samples.shape
        # Python's own integers, and 16 bit samples that were widened, do not fill their type.
        self._narrowest = samples.dtype
        if samples.dtype.kind == "i" and samples.itemsize > 2 and samples.size:
            peak = max(int(samples.max()), -1 - int(samples.min()))
            self._narrowest = np.promote_types(np.min_scalar_type(-1 - peak), np.int16)

    def snippets(self, starts: Iterable[int], size: int) -> Iterator[np.ndarray]:
        for start in starts:
            block = self.samples[:, start : start + size].astype(self._narrowest, copy=False)
            yield block if block.dtype == np.int16 else as_float(block)


class PcmReader(_Seekable):
    """WAV, RF64, Wave64, AIFF or AU."""

    def __init__(self, path: Path, sound: soundfile.SoundFile, data: _Data) -> None:
        self.path, self.subtype = path, sound.subtype
        self.rate, self.channels, self.length = sound.samplerate, sound.channels, sound.frames
        self.dtype = "int16" if _SAMPLE_BYTES[self.subtype] <= 2 else "float32"
        self.frame_bytes = _SAMPLE_BYTES[self.subtype] * self.channels
        self.raw_offset: int | None = None  # set where libsndfile would believe a wrong header
        self.missing = 0.0  # seconds that the header promises and the file lacks
        if self.frame_bytes and data.held // self.frame_bytes > self.length:
            self.raw_offset, self.length = data.offset, data.held // self.frame_bytes
        if 0 < data.held < data.promised and not _PLACEHOLDER_BYTES <= data.promised < 2**32:
            self.missing = self.length / self.rate * (data.promised / data.held - 1)
        self.cut_short = bool(self.missing) or (not data.held and _overrun(sound.extra_info))

    def snippets(self, starts: Iterable[int], size: int) -> Iterator[np.ndarray]:
        read = self._sound if self.raw_offset is None else self._raw
        return (block.T for block in read(starts, size))

    def _sound(self, starts: Iterable[int], size: int) -> Iterator[np.ndarray]:
        with _open(self.path) as sound:
            for start in starts:
                sound.seek(start)
                yield sound.read(size, self.dtype, always_2d=True)

    def _raw(self, starts: Iterable[int], size: int) -> Iterator[np.ndarray]:
        with self.path.open("rb") as file:
            for start in starts:
                file.seek((self.raw_offset or 0) + start * self.frame_bytes)
                data = io.BytesIO(file.read(min(size, self.length - start) * self.frame_bytes))
                layout = (self.rate, self.channels, self.subtype, "LITTLE", "RAW")
                with soundfile.SoundFile(data, "r", *layout) as sound:
                    yield sound.read(dtype=self.dtype, always_2d=True)


def _open(path: Path) -> soundfile.SoundFile:
    """soundfile cannot encode every name that POSIX allows, so there it is given the bytes."""
    return soundfile.SoundFile(os.fsencode(path) if os.name == "posix" else path)


def open_pcm(path: Path, faults: Faults) -> Reader | None:
    """The file's samples, or None where it needs a decoder."""
    with path.open("rb") as file:
        # Anything else is kept from libsndfile, whose MP3 decoder prints errors on good files.
        if not re.match(rb"(RIF[FX]|RF64)....WAVE|riff|FORM....AIF|\.snd", file.read(12), re.S):
            return None
        wavs = list(_wavs(file)) or [_Data()]
        parts = [_joined_part(path, file, data) for data in wavs] if wavs[1:] else []
    source: Reader
    if parts and (last := parts[-1]) and all(parts):
        from peakfinder.audio.joining import JoinedReader

        whole = list(filter(None, parts))
        source = JoinedReader(
            whole, np.cumsum([0, *(each.length / each.rate for each in whole[:-1])])
        )
    else:
        if parts:
            faults.notes.add(
                f"{path}: of its joined WAVs, only the first can be read. Join them in an editor."
            )
        try:
            with _open(path) as sound:
                if sound.subtype not in _SAMPLE_BYTES:
                    return None
                source = last = PcmReader(path, sound, wavs[0])
        except soundfile.LibsndfileError:
            return None
    if source.length and last.cut_short:
        seconds = source.length / source.rate
        faults.cut_short(path, seconds, last.missing and seconds + last.missing)
    return source if source.length else None


def _joined_part(path: Path, file: BinaryIO, data: _Data) -> PcmReader | None:
    """libsndfile is shown the header alone, so that the samples are read raw from their place."""
    file.seek(data.header)
    with (
        suppress(soundfile.LibsndfileError),
        soundfile.SoundFile(io.BytesIO(file.read(data.offset - data.header))) as sound,
    ):
        return PcmReader(path, sound, data) if _SAMPLE_BYTES.get(sound.subtype) else None
    return None


def _overrun(log: str) -> bool:
    """Whether libsndfile found a chunk that is longer than the rest of the file."""
    sizes = re.findall(r": (\d+) \(should be (\d+)\)", log)
    return any(int(held) + _STRAY_BYTES < int(said) < _PLACEHOLDER_BYTES for said, held in sizes)


def _wavs(file: BinaryIO) -> Iterator[_Data]:
    """The samples of a WAV, and of any that were joined to it byte for byte."""
    end, at, header, long_size = file.seek(0, io.SEEK_END), 0, None, None
    while file.seek(at) + 8 <= end:
        head = file.read(24)
        name, size = struct.unpack_from("<4sI", head)
        if _WAV.match(head):
            header, long_size, size = at, None, 4
        elif header is None:
            return
        elif name == b"ds64":  # RF64 keeps its sizes here
            long_size = int.from_bytes(head[16:], "little")
        elif name == b"data":
            promised = size if long_size is None else long_size
            size, padding = _extent(file, at + 8, promised, end)
            yield _Data(at + 8, promised, size, header)
            at += 8 + size + padding
            continue
        elif not name.strip(b"\0"):
            return
        at += 8 + size + size % 2


def _extent(file: BinaryIO, offset: int, size: int, end: int) -> tuple[int, int]:
    """The bytes of samples and of padding. A header is right only if a chunk or the end follows."""
    for padding in (size % 2, 0) if offset + size < end else ():  # some writers leave it out
        file.seek(after := offset + size + padding)
        head = file.read(12)
        chunk = re.match(rb"[\w ]{4}(....)", head, re.S)
        fits = chunk and after + 8 + int.from_bytes(chunk[1], "little") <= end + 1
        if fits or _WAV.match(head) or head.startswith((b"TAG", b"ID3", b"LIST", b"APETAGEX")):
            return size, padding
    held = size if size and 0 < end - offset - size < _STRAY_BYTES else end - offset
    return held, end - offset - held
