"""Sources that follow one another, read as one."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

import numpy as np

from peakfinder.audio.pieces import Piece, even_blocks, with_channels
from peakfinder.audio.source import Source
from peakfinder.core import Seconds

_RESAMPLER_WARM_UP: Seconds = 0.1  # read and dropped before a start; set by hand


class JoinedSource:
    """Each source from its start on, at the highest of their rates. Gaps are silence."""

    def __init__(self, sources: Sequence[Source], starts: Sequence[Seconds]) -> None:
        self.sources = sources
        self.cut_short = any(source.cut_short for source in sources)
        self.rate = max(source.rate for source in sources)
        self.channels = max(source.channels for source in sources)
        self.offsets = [round(start * self.rate) for start in starts]
        self.length = self.offsets[-1] + self._length_of(sources[-1])

    def blocks(self, start: int) -> Iterator[np.ndarray]:
        return even_blocks(self._pieces(start), start, self.rate, self.channels)

    def glimpses(self, starts: Iterable[int], size: int) -> Iterator[np.ndarray]:
        for index, group in groupby(starts, self._index_at):
            source, offset = self.sources[index], self.offsets[index]
            own = [(start - offset) * source.rate // self.rate for start in group]
            for samples in source.glimpses([at for at in own if 0 <= at < source.length], size):
                yield with_channels(samples, self.channels)

    def _index_at(self, sample: int) -> int:
        return max(bisect_right(self.offsets, sample) - 1, 0)

    def _length_of(self, source: Source) -> int:
        return round(source.length * self.rate / source.rate)

    def _pieces(self, start: int) -> Iterator[Piece]:
        index = self._index_at(start)
        for source, offset in zip(self.sources[index:], self.offsets[index:], strict=True):
            at, length = max(start - offset, 0), self._length_of(source)
            for block in self._resampled(source, at) if at < length else ():
                # A decoder's padding must not cover the start of the next source.
                yield Piece(offset + at, self.rate, block[:, : max(length - at, 0)])
                at = min(at + block.shape[1], length)

    def _resampled(self, source: Source, start: int) -> Iterator[np.ndarray]:
        """A source's blocks at the common rate, from its own sample `start` at that rate."""
        if source.rate == self.rate:
            return source.blocks(start)

        def pieces(at: int) -> Iterator[Piece]:
            for block in source.blocks(at):
                yield Piece(at, source.rate, block)
                at += block.shape[1]

        first = max(round((start / self.rate - _RESAMPLER_WARM_UP) * source.rate), 0)
        return even_blocks(pieces(first), start, self.rate, source.channels)
