"""AAC, AC-3 and MP2 without a container: elementary streams, which have no timestamps.

FFmpeg makes timestamps up by counting frames, so they are wrong after damage and after a change of
sample rate. The frames' headers are therefore read here, and FFmpeg decodes each intact run of
frames as a file of its own.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from math import isclose
from typing import NamedTuple

from av.container import InputContainer

from peakfinder.audio.byte_range import ByteRange
from peakfinder.audio.container import first_frames
from peakfinder.audio.container_reader import FIRST_FRAMES, ContainerReader
from peakfinder.audio.faults import Faults
from peakfinder.audio.headers import TRAILING_TAGS, id3_size
from peakfinder.audio.joining import JoinedReader
from peakfinder.audio.lost_frames import MIN_FRAMES, estimate_loss, has_lost_end, has_lost_start
from peakfinder.audio.reader import Reader, check_duration
from peakfinder.core import Seconds, Span

_READ_BYTES = 2**20
_LOOKAHEAD_BYTES = MIN_FRAMES * 2**13  # an ADTS frame's size has 13 bits, and the others' fewer

_AAC_RATES = (96000, 88200, 64000, 48000, 44100, 32000, 24000, 22050, 16000, 12000, 11025, 8000)
_MP2_KILOBITS = (
    (8, 16, 24, 32, 40, 48, 56, 64, 80, 96, 112, 128, 144, 160),  # MPEG-2
    (32, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320, 384),  # MPEG-1
)
_AC3_KILOBITS = (32, 40, *_MP2_KILOBITS[1][1:], 448, 512, 576, 640)


def _adts_frame(header: bytes) -> tuple[int, Seconds]:
    """ISO 14496-3, 1.A.2.2."""
    return int.from_bytes(header[3:6]) >> 5 & 0x1FFF, 1024 / _AAC_RATES[header[2] >> 2 & 15]


def _ac3_frame(header: bytes) -> tuple[int, Seconds]:
    """ATSC A/52, table 5.18."""
    rate, code = (48000, 44100, 32000)[header[4] >> 6], header[4] & 63
    words = 96_000 * _AC3_KILOBITS[code // 2] // rate + code % 2 * (rate == 44100)
    return 2 * words, 1536 / rate


def _mp2_frame(header: bytes) -> tuple[int, Seconds]:
    """ISO 11172-3 and 13818-3, layer II."""
    mpeg1 = header[1] >> 3 & 1
    rate = (22050, 24000, 16000)[header[2] >> 2 & 3] << mpeg1
    kilobits = _MP2_KILOBITS[mpeg1][(header[2] >> 4) - 1]
    return 144_000 * kilobits // rate + (header[2] >> 1 & 1), 1152 / rate


class _Framing(NamedTuple):
    header: re.Pattern[bytes]
    frame: Callable[[bytes], tuple[int, Seconds]]  # its size in bytes and its duration


def _byte_class(valid: Callable[[int], bool]) -> bytes:
    return b"[%b]" % re.escape(bytes(byte for byte in range(256) if valid(byte)))


# By FFmpeg's names for the demuxer and the decoder. The patterns match only valid table indices.
_FRAMINGS = {
    ("aac", "aac"): _Framing(
        re.compile(
            rb"\xff[\xf0\xf1\xf8\xf9]%b..." % _byte_class(lambda byte: byte >> 2 & 15 < 12), re.S
        ),
        _adts_frame,
    ),
    ("ac3", "ac3"): _Framing(
        re.compile(rb"\x0b\x77..[\0-\x25\x40-\x65\x80-\xa5][\0-\x47]", re.S), _ac3_frame
    ),
    ("mp3", "mp2"): _Framing(
        re.compile(
            rb"\xff[\xf4\xf5\xfc\xfd]%b"
            % _byte_class(lambda byte: 0 < byte >> 4 < 15 and byte >> 2 & 3 < 3)
        ),
        _mp2_frame,
    ),
}


@dataclass
class _IntactRun:
    """Consecutive frames of one sample rate."""

    offset: int  # bytes
    frame_seconds: Seconds
    size: int = 0
    frames: int = 0

    @property
    def stop(self) -> int:
        return self.offset + self.size


def _frames_from(data: bytes, at: int, framing: _Framing) -> tuple[int, int, Seconds]:
    """The end, the count and the duration of the whole frames of one rate that start at `at`."""
    count, duration = 0, 0.0
    while header := framing.header.match(data, at):
        size, seconds = framing.frame(header[0])
        if not len(header[0]) < size <= len(data) - at or (count and seconds != duration):
            break
        at, count, duration = at + size, count + 1, seconds
    return at, count, duration


def _intact_runs(file: ByteRange, framing: _Framing) -> list[_IntactRun]:
    """All the frames of a file. ID3v2 tags, as between the segments of a stream, end no run."""
    runs: list[_IntactRun] = []
    offset, in_sync = 0, False
    while offset < file.size:
        data, at = file.read(offset, _READ_BYTES + _LOOKAHEAD_BYTES), 0
        while at < min(_READ_BYTES, len(data)):
            end, count, seconds = _frames_from(data, at, framing)
            continues = in_sync and runs[-1].frame_seconds == seconds
            if count >= (1 if continues else MIN_FRAMES):
                if not continues:
                    runs.append(_IntactRun(offset + at, seconds))
                runs[-1].size = offset + end - runs[-1].offset
                runs[-1].frames += count
                at, in_sync = end, True
            elif tag := id3_size(data[at : at + 10]):
                at += tag
            else:
                header = framing.header.search(data, at + 1)
                at, in_sync = header.start() if header else _READ_BYTES, False
        offset += at
    return runs


def _runs_with_starts(
    file: ByteRange, runs: list[_IntactRun], faults: Faults
) -> Iterator[tuple[_IntactRun, Seconds]]:
    """Each run with its start, which leaves time for the frames that were lost before it."""
    exact = not has_lost_start(file, runs[0].offset)
    start, losses = 0.0, [] if exact else [Span(0, 0)]
    for before, run in zip([None, *runs], runs, strict=False):
        if before and (junk := run.offset - before.stop):
            head = file.read(before.stop, 10)
            if not (head.startswith(TRAILING_TAGS) or id3_size(head)):
                loss = estimate_loss(junk, [before, run])
                losses.append(Span(start, start + loss.frames * before.frame_seconds))
                start, exact = losses[-1].end, exact and loss.exact
        yield run, start
        start += run.frames * run.frame_seconds
        check_duration(file.path, start)
    faults.damaged(losses, length_unknown=not exact)


def open_elementary(file: ByteRange, container: InputContainer, faults: Faults) -> Reader | None:
    """A reader for an elementary stream, or None if the file is something else."""
    demuxer, codec = container.format.name, container.streams.audio[0].codec_context
    if not (framing := codec and _FRAMINGS.get((demuxer, codec.name))):
        return None
    runs = _intact_runs(file, framing)
    if not runs:
        return None  # too short, or a variant that the patterns above do not know
    readers, starts = [], []
    for run, start in _runs_with_starts(file, runs, faults):
        extent = ByteRange(file.path, file.start + run.offset, file.start + run.stop, demuxer)
        if frames := first_frames(extent, 0, FIRST_FRAMES):
            reader = ContainerReader(extent, 0, frames, 0.0, replace(faults, offset=start))
            reader.length = round(run.frames * run.frame_seconds * reader.rate)
            # FFmpeg's timestamps drift where a frame is no whole number of ticks, as in
            # AC-3 at 44.1 kHz.
            ticks = run.frame_seconds / (frames[0].time_base or 1)
            reader.seekable = reader.use_timestamps = isclose(ticks, round(ticks))
            readers.append(reader)
            starts.append(start)
    if not readers:
        return None
    whole = JoinedReader(readers, starts) if readers[1:] or starts[0] else readers[0]
    trailer = file.read(runs[-1].stop, 10)
    partial_frame = bool(trailer) and file.read(runs[-1].offset, 2).startswith(trailer[:2])
    whole.cut_short = partial_frame or has_lost_end(file, runs[-1].stop)
    if whole.cut_short:
        faults.cut_short(whole.length / whole.rate)
    return whole
