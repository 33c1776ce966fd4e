"""From decoded pieces, with gaps, overlaps and changes of format, to blocks of one size."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from math import gcd
from typing import NamedTuple

import av
import numpy as np

from peakfinder.audio.reader import BLOCK, as_float
from peakfinder.core import Seconds


class DecodedPiece(NamedTuple):
    """Decoded samples and their place on the timeline."""

    position: int  # in samples at this piece's own rate
    rate: int
    samples: np.ndarray  # (channels, samples), int16 or float32

    @property
    def time(self) -> Seconds:
        return self.position / self.rate


def samples_of(frame: av.AudioFrame) -> np.ndarray:
    """A frame as (channels, samples), int16 or float32."""
    samples = frame.to_ndarray()
    if not frame.format.is_planar:
        samples = samples.reshape(frame.samples, -1).T
    return samples if samples.dtype == np.int16 else as_float(samples)


def concatenate_frames(frames: Iterable[av.AudioFrame]) -> np.ndarray:
    """Frames of one format, end to end. FFmpeg joins them far faster than numpy can."""
    fifo = av.AudioFifo()
    for frame in frames:
        frame.pts = None
        fifo.write(frame)
    whole = fifo.read()
    return np.zeros((1, 0), np.float32) if whole is None else samples_of(whole)


def with_channels(samples: np.ndarray, channels: int) -> np.ndarray:
    """The samples with this many channels. If they have another number, each gets their mean."""
    if len(samples) == channels:
        return samples
    return np.broadcast_to(as_float(samples).mean(0), (channels, samples.shape[1]))


def even_blocks(
    pieces: Iterable[DecodedPiece], start: int, rate: int, channels: int
) -> Iterator[np.ndarray]:
    """Blocks from `start` on. A gap is silence, and of an overlap the earlier piece is kept."""
    block, filled = None, 0
    for position, _, samples in _resampled(pieces, rate):
        samples = with_channels(samples, channels)
        end = position + samples.shape[1]
        while start + filled < end:
            if block is None:
                block = np.zeros((channels, BLOCK), samples.dtype)
            elif block.dtype != samples.dtype:
                block, samples = as_float(block), as_float(samples)
            first, filled = max(position - start, filled), min(end - start, BLOCK)
            if first < filled:
                shift = start - position
                block[:, first:filled] = samples[:, first + shift : filled + shift]
            if filled == BLOCK:
                yield block
                block, filled, start = None, 0, start + BLOCK
    if block is not None:
        yield block[:, :filled]


def _resampled(pieces: Iterable[DecodedPiece], rate: int) -> Iterator[DecodedPiece]:
    """The pieces at one rate."""
    run, expected = 0, None

    def run_key(piece: DecodedPiece) -> tuple[int, int, int]:
        """The same for consecutive pieces of one format with no gap between them."""
        nonlocal run, expected
        run += piece.position != expected
        expected = piece.position + piece.samples.shape[1]
        return piece.rate, len(piece.samples), run

    for (own_rate, channels, _), group in groupby(pieces, run_key):
        if own_rate == rate:
            yield from group
            continue
        import soxr

        resampler, position = soxr.ResampleStream(own_rate, rate, channels), None
        for piece in group:
            samples = as_float(piece.samples).T
            if position is None:
                # Start where both rates have a sample, so that every read gives the same values.
                padding = piece.position % (own_rate // gcd(own_rate, rate))
                samples = np.pad(samples, ((padding, 0), (0, 0)))
                position = (piece.position - padding) * rate // own_rate
            converted = resampler.resample_chunk(np.ascontiguousarray(samples))
            yield DecodedPiece(position, rate, converted.T)
            position += len(converted)
        rest = resampler.resample_chunk(np.zeros((0, channels), np.float32), last=True)
        yield DecodedPiece(position or 0, rate, rest.T)
