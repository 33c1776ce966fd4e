"""The interface that the reader of every format offers, and checks on what it reads."""

from collections.abc import Iterable, Iterator
from typing import Protocol

import numpy as np

from peakfinder.core import Seconds
from peakfinder.core.limits import MAX_SECONDS
from peakfinder.errors import InputError
from peakfinder.io.times import clock

BLOCK = 2**17  # samples; small enough to stay in the processor's cache while it is mixed
DURATION_ERROR: Seconds = 1.0  # a whole file may be this much shorter than declared; set by hand
# Some programs store floats on the scale of 32 bit integers. A larger sample is damage.
_MAX_AMPLITUDE = 2.0**32


class Reader(Protocol):
    """All the channels of one audio stream. Any number of threads may read it at once."""

    rate: int
    length: int
    channels: int
    cut_short: bool  # the file stops before its end

    @property
    def seek_cost(self) -> Seconds:
        """A shorter gap is quicker to decode than to seek over. Infinite if it cannot seek."""
        ...

    def blocks(self, start: int) -> Iterator[np.ndarray]:
        """The audio from sample `start` on, as int16 or float32 of shape (channels, BLOCK).

        Only the last block is shorter.
        """
        ...

    def snippets(self, starts: Iterable[int], size: int) -> Iterator[np.ndarray]:
        """About `size` samples from near each start: quicker than `blocks`, and less exact."""
        ...


def as_float(samples: np.ndarray) -> np.ndarray:
    """Samples as float32. An integer type's range becomes -1 to 1."""
    if samples.dtype.kind == "f":
        with np.errstate(over="ignore"):
            return samples.astype(np.float32, copy=False)
    scaled = np.multiply(samples, 2.0 ** (1 - 8 * samples.itemsize), dtype=np.float32)
    return scaled - 1 if samples.dtype.kind == "u" else scaled


def finite(block: np.ndarray) -> np.ndarray:
    """The block with silence in place of NaN, infinity and absurd values."""
    if (
        block.dtype.kind != "f"
        or -_MAX_AMPLITUDE < block.min(initial=0) <= block.max(initial=0) < _MAX_AMPLITUDE
    ):
        return block
    return np.where(np.abs(block) < _MAX_AMPLITUDE, block, np.float32(0))


def check_duration(name: object, seconds: Seconds) -> None:
    """Refuse a recording that runs, or whose timestamps jump, past the limit."""
    if seconds > MAX_SECONDS:
        raise InputError(
            f"{name}: it runs to {clock(seconds)}, past the limit of {MAX_SECONDS / 3600:g} hours. "
            "Split it, or export it again if its timestamps are wrong."
        )
