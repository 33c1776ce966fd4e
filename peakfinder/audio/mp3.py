"""MP3 files, by an index of their frames.

An MP3 has no timestamps, and its optional header speaks only for the first of several concatenated
files. Counting the frames gives the true length and exact seeks, and costs very little.
"""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cache, partial
from itertools import chain, groupby, islice
from math import ceil
from typing import BinaryIO, NamedTuple, cast

import av
import numpy as np
from av.container import InputContainer

from peakfinder.audio.byte_range import ByteRange
from peakfinder.audio.container import bulk_frames, packets_of
from peakfinder.audio.faults import Faults, OnDamage
from peakfinder.audio.headers import TRAILING_TAGS, id3_size
from peakfinder.audio.lost_frames import (
    MIN_FRAMES,
    Loss,
    estimate_loss,
    has_lost_end,
    has_lost_start,
)
from peakfinder.audio.pieces import (
    DecodedPiece,
    concatenate_frames,
    even_blocks,
    samples_of,
    with_channels,
)
from peakfinder.audio.reader import DURATION_ERROR, check_duration
from peakfinder.core import Seconds, Span

# The layer III header of ISO 11172-3 and 13818-3. Its second byte names MPEG 1, 2 or 2.5.
_RATES = {0xFA: (44100, 48000, 32000), 0xF2: (22050, 24000, 16000), 0xE2: (11025, 12000, 8000)}
_KILOBITS = {
    1152: (32, 40, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320),
    576: (8, 16, 24, 32, 40, 48, 56, 64, 80, 96, 112, 128, 144, 160),
}
_HEADER = re.compile(rb"\xff[\xfa\xfb\xf2\xf3\xe2\xe3][\x10-\xef].|ID3[\2-\4]\0.[\0-\x7f]{4}", re.S)
_RUN_FRAMES = 128  # in a full entry of the index
_MAX_RUN_BYTES = _RUN_FRAMES * 1441  # the largest frame: 320 kbit/s at 32 kHz
_RESERVOIR_FRAMES = 32  # a frame's data may begin this many frames before it
_MAX_PADDING_FRAMES = 3  # that an encoder adds at the end


class _FrameFormat(NamedTuple):
    rate: int
    channels: int
    frame_samples: int
    frame: re.Pattern[bytes]  # matches one whole frame
    run: re.Pattern[bytes]  # matches _RUN_FRAMES of them


class _Run(NamedTuple):
    """An entry of the index: consecutive frames of one format."""

    offset: int  # bytes
    size: int
    frames: int
    format: _FrameFormat
    junk: int  # bytes before it that are neither frames nor tags
    position: int = 0  # samples, at the format's rate

    @property
    def time(self) -> Seconds:
        return self.position / self.format.rate


@cache
def _frame_format(version: int, rate_index: int, mono: bool) -> _FrameFormat:
    """A header fixes its frame's size, so the regular expression engine can walk the frames."""
    rate, samples = _RATES[version][rate_index], 1152 if version == 0xFA else 576
    mode = rb"[\xc0-\xff]" if mono else rb"[\0-\xbf]"
    bodies = []
    for index, kilobits in enumerate(_KILOBITS[samples], 1):
        for padding in (0, 1):
            byte = index << 4 | rate_index << 2 | padding << 1
            size = samples * 125 * kilobits // rate + padding
            bodies.append(rb"[\x%02x\x%02x]%b.{%d}" % (byte, byte + 1, mode, size - 4))
    frame = rb"\xff[\x%02x\x%02x](?:%b)" % (version, version + 1, b"|".join(bodies))
    run = b"(?:%b){%d}" % (frame, _RUN_FRAMES)
    return _FrameFormat(rate, 2 - mono, samples, re.compile(frame, re.S), re.compile(run, re.S))


def _run_at(data: bytes, at: int) -> tuple[_FrameFormat, int, int] | None:
    """The format, the count and the end of the frames that start here."""
    if data[at] != 0xFF or (rate_index := data[at + 2] >> 2 & 3) == 3:
        return None
    kind = _frame_format(data[at + 1] & 0xFE, rate_index, data[at + 3] >= 0xC0)
    if whole := kind.run.match(data, at):
        return kind, _RUN_FRAMES, whole.end()
    count = 0
    while frame := kind.frame.match(data, at):
        count, at = count + 1, frame.end()
    return kind, count, at


def _find_runs(file: BinaryIO, offset: int) -> Iterator[_Run]:
    """The runs from a byte offset on, without their positions."""
    in_sync, damaged, last, previous_end = True, False, False, offset
    while not last:
        file.seek(offset)
        data, at = file.read(8 * _MAX_RUN_BYTES), 0
        last = len(data) < 8 * _MAX_RUN_BYTES
        limit = len(data) if last else len(data) - _MAX_RUN_BYTES
        while at < limit:
            header = _HEADER.search(data, at)
            found = min(header.start(), limit) if header else limit
            if in_sync and found > at:
                in_sync, damaged = False, not data.startswith(TRAILING_TAGS, at)
            if header is None or found == limit:
                at = limit
            elif data.startswith(b"ID3", found):
                at = found + id3_size(header[0])  # any junk was padding between two files
                in_sync, damaged, previous_end = True, False, offset + at
            elif (run := _run_at(data, found)) and run[1] >= (1 if in_sync else MIN_FRAMES):
                kind, count, at = run
                junk = (offset + found - previous_end) * damaged
                yield _Run(offset + found, at - found, count, kind, junk)
                in_sync, damaged, previous_end = True, False, offset + at
            else:
                in_sync, damaged, at = False, damaged or in_sync, found + 1
        offset += at


def _losses(runs: list[_Run], file: BinaryIO, declared_frames: int) -> dict[int, Loss]:
    """The frames lost before each run that follows junk, by its index."""
    losses = {
        index: estimate_loss(run.junk, runs[max(index - 2, 0) : index + 2])
        for index, run in enumerate(runs)
        if run.junk and not _has_info_header(_bytes_of(run, file))  # else a new file starts here
    }
    inexact = [index for index, loss in losses.items() if not loss.exact]
    missing = declared_frames - sum(run.frames for run in runs)
    missing -= sum(loss.frames for loss in losses.values() if loss.exact)
    if missing >= 0 and declared_frames:  # the header's count is better than an estimate
        junk = sum(runs[index].junk for index in inexact)
        for index in inexact:
            losses[index] = Loss(round(missing * runs[index].junk / junk), exact=len(inexact) == 1)
    return losses


def _positioned(
    runs: list[_Run], losses: dict[int, Loss], delay: Seconds
) -> tuple[list[_Run], list[Span]]:
    """The runs with their positions, and the gaps that are left for lost frames."""
    positioned, gaps, rate = [], [], runs[0].format.rate
    position = -round(delay * rate)
    for index, run in enumerate(runs):
        position, rate = round(position * run.format.rate / rate), run.format.rate
        if index in losses:
            lost = losses[index].frames * run.format.frame_samples
            gaps.append(Span(position / rate, (position + lost) / rate))
            position += lost
        positioned.append(run._replace(position=position))
        position += run.frames * run.format.frame_samples
    return positioned, gaps


def open_mp3(file: ByteRange, container: InputContainer, faults: Faults) -> "Mp3Reader | None":
    """A reader for an MP3, or None if the file is something else."""
    stream = container.streams.audio[0]
    if container.format.name != "mp3" or stream.codec_context.name != "mp3float":
        return None
    if (packet := next(packets_of(container, [stream]), None)) is None:
        return None
    with file.open() as opened:
        runs = list(_find_runs(opened, packet.pos or 0))
    # FFmpeg has read the encoder's delay and the duration from the Xing or VBRI header, if any.
    delay = float((stream.start_time or 0) * stream.time_base)
    guessed = container.duration_estimation_method == "bitrate"
    declared = 0.0 if guessed else float((stream.duration or 0) * stream.time_base)
    return Mp3Reader(file, runs, delay, declared, faults) if runs else None


class Mp3Reader:
    """The frames of an MP3, or of several that were concatenated."""

    seek_cost = 5.0  # a read starts one to two runs early

    def __init__(
        self, file: ByteRange, runs: list[_Run], delay: Seconds, declared: Seconds, faults: Faults
    ) -> None:
        self.file, self._faults = file, faults
        first, last = runs[0].format, runs[-1]
        trailer = file.read(last.offset + last.size, 10)
        partial_frame = trailer.startswith(b"\xff") and bool(_HEADER.match(trailer))
        lost_end = has_lost_end(file, last.offset + last.size)
        frames = ceil(round((declared + delay) * first.rate) / first.frame_samples)
        with file.open() as opened:
            complete = bool(declared) and not (partial_frame or lost_end)
            losses = _losses(runs, opened, frames * complete)
        self.runs, gaps = _positioned(runs, losses, delay)
        exact = all(loss.exact for loss in losses.values())
        if not declared and has_lost_start(file, runs[0].offset):
            gaps, exact = [Span(0, 0), *gaps], False
        faults.damaged(gaps, length_unknown=not exact)
        faults.add_search(partial(self._pieces, 0))

        frame_seconds = last.format.frame_samples / last.format.rate
        seconds = self.runs[-1].time + last.frames * frame_seconds
        check_duration(file.path, seconds)
        padded = 0 <= seconds - declared < _MAX_PADDING_FRAMES * frame_seconds
        short = declared > seconds + DURATION_ERROR
        self.cut_short = short or ((partial_frame or lost_end) and not padded)
        if self.cut_short:
            faults.cut_short(seconds, declared if short else None)
        frames_at: Counter[int] = Counter()
        for run in runs:
            frames_at[run.format.rate] += run.frames
        self.rate = frames_at.most_common(1)[0][0]
        self.channels = max(run.format.channels for run in runs)
        self.length = round((declared if padded else seconds) * self.rate)

    def blocks(self, start: int) -> Iterator[np.ndarray]:
        pieces = self._pieces(start, self._faults.on_damage)
        for block in even_blocks(pieces, start, self.rate, self.channels):
            if start < self.length:
                yield block[:, : self.length - start]
            start += block.shape[1]

    def snippets(self, starts: Iterable[int], size: int) -> Iterator[np.ndarray]:
        with self.file.open() as file:
            for start in starts:
                run = self.runs[self._run_with(start)]
                kind = run.format
                first = (start * kind.rate // self.rate - run.position) // kind.frame_samples
                frames = kind.frame.findall(_bytes_of(run, file))
                wanted = frames[max(first - 3, 0) : first + size // kind.frame_samples + 1]
                samples = concatenate_frames(_decode_bytes(_decoder(), b"".join(wanted)))
                yield with_channels(samples[:, -size:], self.channels)

    def _run_with(self, sample: int) -> int:
        return max(bisect_right(self.runs, sample / self.rate, key=lambda run: run.time) - 1, 0)

    def _pieces(self, start: int, on_damage: OnDamage) -> Iterator[DecodedPiece]:
        """Decode in bulk wherever full runs follow each other, and frame by frame elsewhere."""
        bulk: Iterator[av.AudioFrame] | None = None
        with self.file.open() as file:
            for index in range(self._run_with(start), len(self.runs)):
                run, before = self.runs[index], self.runs[index - 1]
                adjoining = (
                    before.offset + before.size == run.offset and before.format is run.format
                )
                if not (adjoining and before.frames == run.frames == _RUN_FRAMES):
                    bulk = None
                elif bulk is None and _ffmpeg_keeps_first_frame(before, file):
                    size = _RUN_FRAMES * run.format.frame_samples
                    rest = self.file._replace(start=self.file.start + before.offset, demuxer="mp3")
                    frames = bulk_frames(rest, 0, size)
                    bulk = islice(frames, 1, None)  # the run before warms the decoder up
                frame = next(bulk, None) if bulk else None
                if frame and frame.samples == _RUN_FRAMES * run.format.frame_samples:
                    yield DecodedPiece(run.position, run.format.rate, samples_of(frame))
                else:
                    bulk = None
                    yield from self._frame_pieces(index, file, on_damage)

    def _frame_pieces(
        self, index: int, file: BinaryIO, on_damage: OnDamage
    ) -> Iterator[DecodedPiece]:
        """One run, decoded frame by frame."""
        run, decoder = self.runs[index], _decoder()
        kind = run.format
        earlier = (each for each in self.runs[max(index - 2, 0) : index] if each.format is kind)
        warm_up = kind.frame.findall(b"".join(_bytes_of(each, file) for each in earlier))
        for frame in warm_up[-_RESERVOIR_FRAMES:]:
            _decode_bytes(decoder, frame)
        frames = [
            _decode_bytes(decoder, frame) for frame in kind.frame.findall(_bytes_of(run, file))
        ]
        position = run.position
        for sound, group in groupby(frames, bool):
            decoded = list(group)
            if sound:
                yield DecodedPiece(
                    position, kind.rate, concatenate_frames(chain.from_iterable(decoded))
                )
            else:
                on_damage(Span(position / kind.rate, position / kind.rate))
            position += len(decoded) * kind.frame_samples


def _bytes_of(run: _Run, file: BinaryIO) -> bytes:
    file.seek(run.offset)
    return file.read(run.size)


def _ffmpeg_keeps_first_frame(run: _Run, file: BinaryIO) -> bool:
    """FFmpeg skips a first frame that holds an info header, or whose mode is not the second's."""
    first, second, *_ = run.format.frame.findall(_bytes_of(run, file))
    return not (_has_info_header(first) or (first[3] ^ second[3]) & 0xCF)


def _has_info_header(frame: bytes) -> bool:
    """Whether this is the silent first frame in which an encoder describes its file."""
    return bool(re.search(rb"Xing|Info|VBRI", frame[:64]))


def _decoder() -> av.AudioCodecContext:
    return cast(av.AudioCodecContext, av.CodecContext.create("mp3float", "r"))


def _decode_bytes(decoder: av.AudioCodecContext, data: bytes) -> list[av.AudioFrame]:
    try:
        return decoder.decode(av.Packet(data))
    except av.FFmpegError:
        return []
