"""MP3 files, by an index of their frames.

An MP3 has no timestamps, and its optional header speaks only for the first of several joined
files. Counting the frames gives the true length and exact seeks, and costs very little.
"""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import chain, groupby, islice
from pathlib import Path
from typing import BinaryIO, NamedTuple, cast

import av
import numpy as np
from av.container import InputContainer

from peakfinder.audio.container import bulk_frames
from peakfinder.audio.faults import Faults
from peakfinder.audio.pieces import Piece, even_blocks, joined, samples_of, with_channels
from peakfinder.audio.reader import check_duration
from peakfinder.core import Seconds

# The layer III header of ISO 11172-3 and 13818-3. Its second byte names MPEG 1, 2 or 2.5.
_RATES = {0xFA: (44100, 48000, 32000), 0xF2: (22050, 24000, 16000), 0xE2: (11025, 12000, 8000)}
_KILOBITS = {
    1152: (32, 40, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320),
    576: (8, 16, 24, 32, 40, 48, 56, 64, 80, 96, 112, 128, 144, 160),
}
_HEADER = re.compile(rb"\xff[\xfa\xfb\xf2\xf3\xe2\xe3][\x10-\xef].|ID3[\2-\4]\0.[\0-\x7f]{4}", re.S)
_RUN = 128  # frames to an entry of the index
_LONGEST_RUN = _RUN * 1441  # bytes
_WARM_UP = 32  # frames; one frame's data may begin this many frames before it


class _Format(NamedTuple):
    rate: int
    channels: int
    frame_samples: int
    frame: re.Pattern[bytes]  # matches one whole frame
    run: re.Pattern[bytes]  # matches _RUN of them


class _Run(NamedTuple):
    """Consecutive frames of one format."""

    offset: int  # bytes
    size: int
    position: int  # samples, at the format's rate
    frames: int
    format: _Format

    @property
    def time(self) -> Seconds:
        return self.position / self.format.rate


@cache
def _format(version: int, rate_index: int, mono: bool) -> _Format:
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
    run = b"(?:%b){%d}" % (frame, _RUN)
    return _Format(rate, 2 - mono, samples, re.compile(frame, re.S), re.compile(run, re.S))


def _run_at(data: bytes, at: int) -> tuple[_Format, int, int] | None:
    """The format, the count and the end of the frames that start here."""
    if data[at] != 0xFF or (rate_index := data[at + 2] >> 2 & 3) == 3:
        return None
    kind = _format(data[at + 1] & 0xFE, rate_index, data[at + 3] >= 0xC0)
    if whole := kind.run.match(data, at):
        return kind, _RUN, whole.end()
    count = 0
    while frame := kind.frame.match(data, at):
        count, at = count + 1, frame.end()
    return kind, count, at


def _walk(file: BinaryIO, offset: int) -> Iterator[tuple[int, int, int, _Format, bool]]:
    """Each run's offset, size, frame count and format, and whether damage precedes it."""
    in_step, damaged, last = True, False, False
    while not last:
        file.seek(offset)
        data, at = file.read(8 * _LONGEST_RUN), 0
        last = len(data) < 8 * _LONGEST_RUN
        limit = len(data) if last else len(data) - _LONGEST_RUN
        while at < limit:
            header = _HEADER.search(data, at)
            found = min(header.start(), limit) if header else limit
            if in_step and found > at:
                in_step, damaged = False, not data.startswith((b"TAG", b"APETAG", b"LYRICS"), at)
            if header is None or found == limit:
                at = limit
            elif data.startswith(b"ID3", found):  # its size has seven bits to a byte
                at = header.end() + sum(data[found + 9 - i] << 7 * i for i in range(4))
                in_step = True
            elif (run := _run_at(data, found)) and run[1] >= (1 if in_step else 4):
                kind, count, at = run  # stray bytes can look like one frame, but not like four
                yield offset + found, at - found, count, kind, damaged
                in_step, damaged = True, False
            else:
                in_step, damaged, at = False, damaged or in_step, found + 1
        offset += at


class Mp3Reader:
    """The frames of an MP3, or of several that were joined."""

    seek_cost = 5.0

    def __init__(
        self, path: Path, stream: av.AudioStream, first_frame: int, faults: Faults
    ) -> None:
        self.path, self.faults = path, faults
        self.runs: list[_Run] = []
        self._noted = False
        # FFmpeg has read the encoder's delay and the promised length from the header, if any.
        rate = stream.codec_context.rate
        position = -round((stream.start_time or 0) * stream.time_base * rate)
        guessed = cast(InputContainer, stream.container).duration_estimation_method == "bitrate"
        promised = 0.0 if guessed else float((stream.duration or 0) * stream.time_base)
        frames_at: Counter[int] = Counter()
        with path.open("rb") as file:
            for offset, size, frames, kind, damaged in _walk(file, first_frame):
                position, rate = round(position * kind.rate / rate), kind.rate
                if damaged:
                    self._note_damage(position / rate)
                    if self.runs and position / rate < promised:  # so this is not a join
                        before = self.runs[-1]
                        lost = (offset - before.offset - before.size) * before.frames / before.size
                        position += round(lost) * kind.frame_samples
                self.runs.append(_Run(offset, size, position, frames, kind))
                position += frames * kind.frame_samples
                frames_at[rate] += frames
                check_duration(path, position / rate)
            if not self.runs:
                return
            file.seek(self.runs[-1].offset + self.runs[-1].size)
            half_a_frame = bool(_HEADER.match(rest := file.read(4))) and rest[0] == 0xFF
        seconds = position / rate
        padded = 0 <= seconds - promised < 3 * kind.frame_samples / rate
        self.cut_short = promised > seconds + 1 or (half_a_frame and not padded)
        if self.cut_short:
            faults.cut_short(path, seconds, promised if promised > seconds + 1 else None)
        elif padded:
            seconds = promised  # the rest is the encoder's padding
        self.rate = frames_at.most_common(1)[0][0]
        self.channels = max(run.format.channels for run in self.runs)
        self.length = round(seconds * self.rate)

    def blocks(self, start: int) -> Iterator[np.ndarray]:
        for block in even_blocks(self._pieces(start), start, self.rate, self.channels):
            if start < self.length:
                yield block[:, : self.length - start]
            start += block.shape[1]

    def snippets(self, starts: Iterable[int], size: int) -> Iterator[np.ndarray]:
        with self.path.open("rb") as file:
            for start in starts:
                run = self.runs[self._run_with(start)]
                kind = run.format
                first = (start * kind.rate // self.rate - run.position) // kind.frame_samples
                frames = kind.frame.findall(_bytes_of(run, file))
                wanted = frames[max(first - 3, 0) : first + size // kind.frame_samples + 1]
                samples = joined(_decoded(_decoder(), b"".join(wanted)))
                yield with_channels(samples[:, -size:], self.channels)

    def _run_with(self, sample: int) -> int:
        return max(bisect_right(self.runs, sample / self.rate, key=lambda run: run.time) - 1, 0)

    def _pieces(self, start: int) -> Iterator[Piece]:
        bulk: Iterator[av.AudioFrame] | None = None
        with self.path.open("rb") as file:
            for index in range(self._run_with(start), len(self.runs)):
                run, before = self.runs[index], self.runs[index - 1]
                regular = before.offset + before.size == run.offset and before.format is run.format
                if not (regular and before.frames == run.frames == _RUN):
                    bulk = None
                elif bulk is None and _starts_plainly(before, file):
                    size = _RUN * run.format.frame_samples
                    frames = bulk_frames(self.path, 0, size, offset=before.offset)
                    bulk = islice(frames, 1, None)  # the run before warms the decoder up
                frame = next(bulk, None) if bulk else None
                if frame and frame.samples == _RUN * run.format.frame_samples:
                    yield Piece(run.position, run.format.rate, samples_of(frame))
                else:
                    bulk = None
                    yield from self._carefully(index, file)

    def _carefully(self, index: int, file: BinaryIO) -> Iterator[Piece]:
        """One run, at a join, at an end, or with damage."""
        run, decoder = self.runs[index], _decoder()
        kind = run.format
        earlier = (each for each in self.runs[max(index - 2, 0) : index] if each.format is kind)
        warm_up = kind.frame.findall(b"".join(_bytes_of(each, file) for each in earlier))
        for frame in warm_up[-_WARM_UP:]:
            _decoded(decoder, frame)
        frames = [_decoded(decoder, frame) for frame in kind.frame.findall(_bytes_of(run, file))]
        position = run.position
        for sound, group in groupby(frames, bool):
            decoded = list(group)
            if sound:
                yield Piece(position, kind.rate, joined(chain.from_iterable(decoded)))
            else:
                self._note_damage(position / kind.rate)
            position += len(decoded) * kind.frame_samples

    def _note_damage(self, seconds: Seconds) -> None:
        if not self._noted:
            self._noted = True
            self.faults.damaged(self.path, [seconds])


def _bytes_of(run: _Run, file: BinaryIO) -> bytes:
    file.seek(run.offset)
    return file.read(run.size)


def _starts_plainly(run: _Run, file: BinaryIO) -> bool:
    """FFmpeg skips a first frame that holds a file's header, or whose mode is not the second's."""
    first, second, *_ = run.format.frame.findall(_bytes_of(run, file))
    return not (re.search(rb"Xing|Info|VBRI", first[:64]) or (first[3] ^ second[3]) & 0xCF)


def _decoder() -> av.AudioCodecContext:
    return cast(av.AudioCodecContext, av.CodecContext.create("mp3float", "r"))


def _decoded(decoder: av.AudioCodecContext, data: bytes) -> list[av.AudioFrame]:
    try:
        return decoder.decode(av.Packet(data))
    except av.FFmpegError:
        return []
