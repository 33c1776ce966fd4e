"""How much sound is lost where a stream without timestamps has bytes that are no frames."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from peakfinder.audio.byte_range import ByteRange
from peakfinder.audio.headers import TRAILING_TAGS, id3_size

MIN_FRAMES = 4  # in a row after junk, which can look like one frame but not like several
_PADDING_BYTES = 2  # by which any run of frames at a constant bit rate is off its mean size
_MAX_STRAY_BYTES = 2048  # beside the first or last frame; more than one frame's is lost sound


class FrameRun(Protocol):
    """Consecutive intact frames."""

    @property
    def size(self) -> int: ...  # bytes

    @property
    def frames(self) -> int: ...


class Loss(NamedTuple):
    """The frames that are missing in one place."""

    frames: int
    exact: bool


def estimate_loss(junk_bytes: int, neighbours: Sequence[FrameRun]) -> Loss:
    """How many frames the junk has replaced, from the size of the frames around it.

    At a constant bit rate, junk that overwrote frames is a whole number of them long. Junk of any
    other length was inserted, or is left of frames that were cut out, so it stands for no time.
    """
    counted = sum(run.frames for run in neighbours)
    frame_bytes = sum(run.size for run in neighbours) / counted
    frames = round(junk_bytes / frame_bytes)
    if any(abs(run.size - run.frames * frame_bytes) > _PADDING_BYTES for run in neighbours):
        return Loss(frames, exact=False)  # the bit rate varies
    tolerance = _PADDING_BYTES * (1 + frames / counted)
    whole = frames > 0 and abs(junk_bytes - frames * frame_bytes) <= tolerance
    return Loss(frames * whole, exact=whole)


def has_lost_start(file: ByteRange, first_frame: int) -> bool:
    """Whether the bytes before this offset were sound, and not tags or a tag's padding."""
    tags = 0
    while size := id3_size(file.read(tags, 10)):
        tags += size
    junk = file.read(tags, max(first_frame - tags, 0))
    return len(junk) > _MAX_STRAY_BYTES and (any(junk) or not tags)


def has_lost_end(file: ByteRange, frames_end: int) -> bool:
    """Whether the bytes from this offset on were sound, and not tags."""
    tagged = file.read(frames_end, 10).startswith((*TRAILING_TAGS, b"ID3", b"LIST"))
    return file.size - frames_end > _MAX_STRAY_BYTES and not tagged
