"""A recording: its files, their audio streams, and the voices in each."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from math import inf
from pathlib import Path
from typing import NamedTuple

import numpy as np

from peakfinder.audio.byte_range import ByteRange
from peakfinder.audio.channels import POLARITY_BLOCK, ChannelGroup
from peakfinder.audio.reader import Reader, as_float, finite
from peakfinder.core import Seconds, Span
from peakfinder.io.notes import Notes


@dataclass(frozen=True, eq=False)
class Stream:
    """One audio stream, as one voice or as one for each speaker's channel."""

    reader: Reader
    mixes: tuple[ChannelGroup, ...]  # the channels of each voice
    voices: tuple[str, ...]  # their names; "" where the recording has only one

    @property
    def rate(self) -> int:
        return self.reader.rate

    @property
    def length(self) -> int:
        """Samples on the player's timeline: exact for lossless files, else the best estimate."""
        return self.reader.length

    def read(self, start: int = 0, stop: int | None = None) -> Iterator[np.ndarray]:
        """Samples `start` to `stop` or the true end, in blocks of shape (voices, samples).

        Blocks are int16 or float32, and must not be written to. Each call has its own decoder.
        """
        if stop is not None and stop <= start:
            return
        position = start - start % POLARITY_BLOCK
        for block in map(finite, self.reader.blocks(position)):
            rows = [voice.mix(block) for voice in self.mixes]
            mixed = rows[0][None] if len(rows) == 1 else np.stack([as_float(row) for row in rows])
            mixed = mixed[:, max(start - position, 0) : None if stop is None else stop - position]
            if mixed.size:
                yield np.ascontiguousarray(mixed)
            position += block.shape[1]
            if stop is not None and position >= stop:
                return


class MediaPart(NamedTuple):
    """One of a recording's files, and when it starts: at 0, unless the files were joined."""

    path: Path
    start: Seconds


class Video(NamedTuple):
    """A file with a moving picture, and the span of the recording during which it is shown."""

    file: ByteRange
    start: Seconds
    end: Seconds


@dataclass(frozen=True, eq=False)
class Recording:
    """Audio streams that share one timeline."""

    name: str
    parts: tuple[MediaPart, ...]  # none for an array
    streams: tuple[Stream, ...]
    notes: Notes  # reading the streams can add to them
    videos: tuple[Video, ...] = ()  # one after another

    @property
    def paths(self) -> tuple[Path, ...]:
        return tuple(part.path for part in self.parts)

    @property
    def duration(self) -> Seconds:
        return max(stream.length / stream.rate for stream in self.streams)

    @property
    def cut_short(self) -> bool:
        """Whether a file stops before its end, so that a transcript may outlast it."""
        return any(stream.reader.cut_short for stream in self.streams)

    def excerpt(self, start: Seconds, end: Seconds, rate: int) -> np.ndarray:
        """The `excerpts` of one span."""
        return self.excerpts([(start, end)], rate)[0]

    def excerpts(
        self, spans: Iterable[tuple[Seconds, Seconds]], rate: int = 16_000
    ) -> list[np.ndarray]:
        """The sum of all voices in each (start, end), as float32 mono at `rate`.

        Spans may overlap and come in any order. What lies outside the recording is silence.
        """
        spans = list(spans)
        sums = [np.zeros(max(round((end - start) * rate), 0), np.float32) for start, end in spans]
        for stream in self.streams:
            for index, samples in _mono_spans(stream, spans, rate):
                inside = sums[index][max(round(-spans[index][0] * rate), 0) :]
                inside[: len(samples)] += samples[: len(inside)]
        return sums

    def videos_during(self, span: Span) -> list[Video]:
        """The videos that are shown in some part of a span."""
        return [each for each in self.videos if each.start < span.end and span.start < each.end]

    def sides(self) -> tuple["Recording", ...]:
        """The left and the right channel of ordinary stereo, or else just the recording."""
        if not all(len(each.mixes) == 1 and each.mixes[0].stereo for each in self.streams):
            return (self,)
        return tuple(
            replace(
                self,
                streams=tuple(
                    replace(each, mixes=(ChannelGroup((side,)),)) for each in self.streams
                ),
            )
            for side in (0, 1)
        )


def _mono_spans(
    stream: Stream, spans: Sequence[tuple[Seconds, Seconds]], rate: int
) -> Iterator[tuple[int, np.ndarray]]:
    """Each span's index and its samples at `rate`. Spans that lie close together share a read."""
    import soxr

    edges = [(max(round(start * stream.rate), 0), round(end * stream.rate)) for start, end in spans]
    waiting = deque(sorted(range(len(edges)), key=edges.__getitem__))
    begun: dict[int, tuple[soxr.ResampleStream, list[np.ndarray]]] = {}
    nothing = np.zeros(0, np.float32)

    def finished(index: int) -> tuple[int, np.ndarray]:
        resampler, pieces = begun.pop(index)
        return index, np.concatenate([*pieces, resampler.resample_chunk(nothing, last=True)])

    while waiting:
        position = edges[waiting[0]][0]
        for block in stream.read(position):
            block_end = position + block.shape[1]
            while waiting and edges[waiting[0]][0] < block_end:
                begun[waiting.popleft()] = soxr.ResampleStream(stream.rate, rate, 1), []
            for index, (resampler, pieces) in list(begun.items()):
                first, stop = (max(edge - position, 0) for edge in edges[index])
                pieces.append(resampler.resample_chunk(as_float(block[:, first:stop]).sum(0)))
                if edges[index][1] <= block_end:
                    yield finished(index)
            position = block_end
            gap = (edges[waiting[0]][0] - position) / stream.rate if waiting else inf
            if not begun and gap >= stream.reader.seek_cost:
                break
        else:  # the stream has ended
            yield from map(finished, list(begun))
            return
