"""Readers that follow one another, read as one."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

import numpy as np

from peakfinder.audio.pieces import DecodedPiece, even_blocks, with_channels
from peakfinder.audio.reader import Reader
from peakfinder.core import Seconds

_RESAMPLER_WARM_UP: Seconds = 0.1  # read and dropped before a start; set by hand


class JoinedReader:
    """Each reader from its start on, at the highest of their rates. Gaps are silence."""

    def __init__(self, readers: Sequence[Reader], starts: Sequence[Seconds]) -> None:
        self.readers = readers
        self.cut_short = any(reader.cut_short for reader in readers)
        self.seek_cost = max(reader.seek_cost for reader in readers)
        self.rate = max(reader.rate for reader in readers)
        self.channels = max(reader.channels for reader in readers)
        self.offsets = [round(start * self.rate) for start in starts]
        lengths = [round(reader.length * self.rate / reader.rate) for reader in readers]
        self.length = self.offsets[-1] + lengths[-1]
        # An encoder's padding must not cover the start of the next reader.
        self.lengths = np.minimum(lengths, np.diff([*self.offsets, self.length])).tolist()

    def blocks(self, start: int) -> Iterator[np.ndarray]:
        return even_blocks(self._pieces(start), start, self.rate, self.channels)

    def snippets(self, starts: Iterable[int], size: int) -> Iterator[np.ndarray]:
        for index, group in groupby(starts, self._index_at):
            reader, offset = self.readers[index], self.offsets[index]
            own = [(start - offset) * reader.rate // self.rate for start in group]
            for samples in reader.snippets([at for at in own if 0 <= at < reader.length], size):
                yield with_channels(samples, self.channels)

    def _index_at(self, sample: int) -> int:
        return max(bisect_right(self.offsets, sample) - 1, 0)

    def _pieces(self, start: int) -> Iterator[DecodedPiece]:
        for index in range(self._index_at(start), len(self.readers)):
            reader, offset, length = self.readers[index], self.offsets[index], self.lengths[index]
            at = max(start - offset, 0)
            for block in self._resampled(reader, at) if at < length else ():
                yield DecodedPiece(offset + at, self.rate, block[:, : max(length - at, 0)])
                at = min(at + block.shape[1], length)

    def _resampled(self, reader: Reader, start: int) -> Iterator[np.ndarray]:
        """A reader's blocks at the common rate, from `start` samples into it at that rate."""
        if reader.rate == self.rate:
            return reader.blocks(start)

        def pieces(at: int) -> Iterator[DecodedPiece]:
            for block in reader.blocks(at):
                yield DecodedPiece(at, reader.rate, block)
                at += block.shape[1]

        first = max(round((start / self.rate - _RESAMPLER_WARM_UP) * reader.rate), 0)
        return even_blocks(pieces(first), start, self.rate, reader.channels)
