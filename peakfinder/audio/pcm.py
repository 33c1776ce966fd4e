"""Uncompressed audio, where a seek is exact and free: arrays, WAV, RF64, Wave64, AIFF and AU."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial

import numpy as np
import soundfile
from numpy.typing import ArrayLike

from peakfinder.audio.byte_range import ByteRange
from peakfinder.audio.faults import Faults
from peakfinder.audio.headers import MAX_PADDING_BYTES, wav_data
from peakfinder.audio.reader import BLOCK, as_float
from peakfinder.errors import InputError

_SAMPLE_BYTES = {
    **dict.fromkeys(("IMA_ADPCM", "MS_ADPCM"), 0),  # packed in blocks
    **dict.fromkeys(("PCM_U8", "PCM_S8", "ULAW", "ALAW"), 1),
    **{"PCM_16": 2, "PCM_24": 3, "PCM_32": 4, "FLOAT": 4, "DOUBLE": 8},
}
# Recorders that cannot go back to the header write a length near 2**31 or 2**32 bytes.
_PLACEHOLDER_BYTES = 0x7FFF0000


class _RandomAccessReader:
    """A reader whose snippets are exact, so that consecutive ones serve as its blocks."""

    length: int
    cut_short = False
    seek_cost = 0.0

    def snippets(self, starts: Iterable[int], size: int) -> Iterator[np.ndarray]:
        raise NotImplementedError

    def blocks(self, start: int) -> Iterator[np.ndarray]:
        return self.snippets(range(start, self.length, BLOCK), BLOCK)


class ArrayReader(_RandomAccessReader):
    """Samples in memory. Integers fill their type's range, and floats run from -1 to 1."""

    def __init__(self, array: ArrayLike, rate: float | None) -> None:
        try:
            samples = np.asarray(array)
        except ValueError:  # rows of different lengths
            samples = np.asarray(array, object)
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
        # Python's own integers, and widened 16 bit samples, are scaled as the type that fits them.
        self._dtype = samples.dtype
        if samples.dtype.kind == "i" and samples.itemsize > 2 and samples.size:
            peak = max(int(samples.max()), -1 - int(samples.min()))
            self._dtype = np.promote_types(np.min_scalar_type(-1 - peak), np.int16)

    def snippets(self, starts: Iterable[int], size: int) -> Iterator[np.ndarray]:
        for start in starts:
            block = self.samples[:, start : start + size].astype(self._dtype, copy=False)
            yield block if block.dtype == np.int16 else as_float(block)


class PcmReader(_RandomAccessReader):
    """A file that libsndfile reads."""

    def __init__(self, file: ByteRange, sound: soundfile.SoundFile, faults: Faults) -> None:
        self.rate, self.channels, self.length = sound.samplerate, sound.channels, sound.frames
        self._dtype = "int16" if _SAMPLE_BYTES[sound.subtype] <= 2 else "float32"
        self._open = partial(open_sound_file, file)
        with file.open() as opened:
            data = wav_data(opened)
        frame_bytes = _SAMPLE_BYTES[sound.subtype] * self.channels
        if frame_bytes and data.actual // frame_bytes > self.length:
            # libsndfile believes a header that declares too few samples, so it is not shown one.
            start, self.length = file.start + data.offset, data.actual // frame_bytes
            layout = self.rate, self.channels, sound.subtype, "LITTLE", "RAW"
            self._open = partial(
                open_sound_file, ByteRange(file.path, start, start + data.actual), *layout
            )
        seconds, declared = self.length / self.rate, None
        if 0 < data.actual < data.declared and not _PLACEHOLDER_BYTES <= data.declared < 2**32:
            declared = seconds * data.declared / data.actual
        self.cut_short = bool(declared) or (not data.actual and _chunk_overruns(sound.extra_info))
        if self.cut_short and self.length:
            faults.cut_short(seconds, declared)

    def snippets(self, starts: Iterable[int], size: int) -> Iterator[np.ndarray]:
        with self._open() as sound:
            for start in starts:
                sound.seek(start)
                yield sound.read(size, self._dtype, always_2d=True).T


def open_pcm(file: ByteRange, faults: Faults) -> PcmReader | None:
    """A reader for the file, or None where it needs FFmpeg."""
    # Anything else is kept from libsndfile, whose MP3 decoder prints errors on good files.
    if not re.match(rb"(RIF[FX]|RF64)....WAVE|riff|FORM....AIF|\.snd", file.read(0, 12), re.S):
        return None
    try:
        with open_sound_file(file) as sound:
            reader = PcmReader(file, sound, faults) if sound.subtype in _SAMPLE_BYTES else None
    except soundfile.LibsndfileError:
        return None
    return reader if reader and reader.length else None


@contextmanager
def open_sound_file(file: ByteRange, *raw_layout: int | str) -> Iterator[soundfile.SoundFile]:
    """Open bytes with libsndfile. `raw_layout` describes samples that have no header."""
    # By name, libsndfile reads without calling back into Python. soundfile cannot encode every
    # name that POSIX allows, so there it is given the bytes.
    name = os.fsencode(file.path) if os.name == "posix" else file.path
    with (
        file.open() as opened,
        soundfile.SoundFile(name if file.is_whole_file else opened, "r", *raw_layout) as sound,
    ):
        yield sound


def _chunk_overruns(log: str) -> bool:
    """Whether libsndfile's log names a chunk that is longer than the rest of the file."""
    sizes = re.findall(r": (\d+) \(should be (\d+)\)", log)
    return any(
        int(actual) + MAX_PADDING_BYTES < int(declared) < _PLACEHOLDER_BYTES
        for declared, actual in sizes
    )
