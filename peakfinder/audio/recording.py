"""A recording: its files, their audio streams, and the voices in each."""

import os
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate
from math import inf
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from peakfinder.audio.channels import CELL, ChannelGroup, find_voices
from peakfinder.audio.faults import Faults
from peakfinder.audio.reader import Reader, as_float, check_duration, finite
from peakfinder.core import Seconds
from peakfinder.core.limits import MAX_CHANNELS, SAMPLE_RATES_HZ
from peakfinder.errors import InputError
from peakfinder.io.files import PathLike, as_name, existing_file
from peakfinder.io.notes import Notes

_EXTENSIONS = (
    "3gp aac ac3 aif aifc aiff amr asf au avi bwf caf flac flv m2ts m4a m4b m4v mka mkv mov mp2 "
    "mp3 mp4 mpeg mpg mts mxf oga ogg ogv opus rf64 sph ts w64 wav wave weba webm wma wmv wv"
)
MEDIA_SUFFIXES = frozenset(f".{extension}" for extension in _EXTENSIONS.split())


@dataclass(frozen=True, eq=False)
class Stream:
    """One audio stream, as one voice or as one for each speaker's channel."""

    reader: Reader
    mixes: tuple[ChannelGroup, ...]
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
        position = start - start % CELL
        for block in map(finite, self.reader.blocks(position)):
            rows = [voice.mix(block) for voice in self.mixes]
            mixed = rows[0][None] if len(rows) == 1 else np.stack([as_float(row) for row in rows])
            mixed = mixed[:, max(start - position, 0) : None if stop is None else stop - position]
            if mixed.size:
                yield np.ascontiguousarray(mixed)
            position += block.shape[1]
            if stop is not None and position >= stop:
                return


class Part(NamedTuple):
    """One of a recording's files, and when it starts: at 0, unless the files were joined."""

    path: Path
    start: Seconds


@dataclass(frozen=True, eq=False)
class Recording:
    """Audio streams that share one timeline."""

    name: str
    parts: tuple[Part, ...]  # none for an array
    streams: tuple[Stream, ...]
    notes: Notes  # reading the streams can add to them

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


def is_media(path: PathLike) -> bool:
    """Whether the name is that of an audio or video file."""
    return Path(path).suffix.lower() in MEDIA_SUFFIXES


class _File(NamedTuple):
    """An opened file or array."""

    name: str
    sources: Sequence[Reader]  # one for each audio stream
    path: Path | None = None


def open_recording(
    source: Any,
    *,
    sample_rate: float | None = None,
    channel: int | None = None,
    track: int | None = None,
    join: bool = False,
    notes: Notes | None = None,
) -> Recording:
    """Open a path, several paths, or an array and its `sample_rate`.

    Several files are simultaneous tracks or, with `join`, consecutive parts in the order given.
    `channel` and `track` count from 1, and keep that channel or audio stream alone.
    """
    from peakfinder.audio.pcm import ArrayReader

    notes = Notes() if notes is None else notes
    if isinstance(source, str | os.PathLike):
        source = [source]
    if not (isinstance(source, Sequence) and source and isinstance(source[0], str | os.PathLike)):
        array = _File("the audio array", [ArrayReader(source, sample_rate)])
        return Recording(array.name, (), tuple(_streams([array], [0.0], "", channel, track)), notes)
    paths = list(map(existing_file, source if join else dict.fromkeys(source)))
    name, faults = ", ".join(map(str, paths)), Faults(notes)
    files = [_open_file(path, faults) for path in paths]
    if join:
        starts = list(accumulate(map(_duration, files[:-1]), initial=0.0))
        streams = list(_streams(files, starts, "", channel, track))
    else:
        starts, streams = [0.0] * len(files), []
        namesakes = len({path.stem for path in paths}) < len(paths)
        for path, file in zip(paths, files, strict=True):
            label = as_name(path if namesakes else path.stem) if paths[1:] else ""
            streams += _streams([file], [0.0], label, channel, track)
        if paths[1:]:
            notes.add(
                f"{name}: these files are laid over each other, as tracks recorded at the same "
                "time. If they are consecutive parts, --join takes them one after another."
            )
    return Recording(name, tuple(map(Part, paths, starts)), tuple(streams), notes)


def _open_file(path: Path, faults: Faults) -> _File:
    from peakfinder.audio.pcm import open_pcm

    try:
        if pcm := open_pcm(path, faults):
            return _File(str(path), [pcm])
    except OSError as error:
        raise InputError(f"{path}: cannot be read ({error.strerror}).") from error
    from peakfinder.audio.tracks import open_tracks

    return _File(str(path), open_tracks(path, faults), path)


def _duration(file: _File) -> Seconds:
    """Until both the sound and the picture have ended."""
    sound = max(source.length / source.rate for source in file.sources)
    if file.path is None:
        return sound
    from peakfinder.audio.tracks import picture_duration

    return max(sound, picture_duration(file.path))


def _streams(
    files: Sequence[_File],
    starts: Sequence[Seconds],
    label: str,
    channel: int | None,
    track: int | None,
) -> Iterator[Stream]:
    """The streams of consecutive files. A stream is silent during a file that lacks it."""
    tracks = max((_picked(file.name, "track", track, len(file.sources)) for file in files), key=len)
    for index in tracks:
        having = [number for number, file in enumerate(files) if index < len(file.sources)]
        names = [files[number].name for number in having]
        sources = [_checked(files[number].name, files[number].sources[index]) for number in having]
        name, source, picked = ", ".join(names), sources[0], channel
        if len(files) > 1:
            from peakfinder.audio.joining import JoinedReader

            if len({each.channels for each in sources}) > 1:  # so channels are not speakers
                mixes = [_mixes(*each, channel) for each in zip(names, sources, strict=True)]
                sources, picked = list(map(_MonoReader, sources, mixes)), None
            source = _checked(name, JoinedReader(sources, [starts[number] for number in having]))
        groups = _mixes(name, source, picked)
        labels = [label] * bool(label) + [f"track {index + 1}"] * (len(tracks) > 1)
        voices = tuple(
            " ".join(labels + [f"channel {group.channels[0] + 1}"] * (len(groups) > 1))
            for group in groups
        )
        yield Stream(source, groups, voices)


def _mixes(name: str, source: Reader, channel: int | None) -> tuple[ChannelGroup, ...]:
    picked = _picked(name, "channel", channel, source.channels)
    return (ChannelGroup(tuple(picked)),) if len(picked) == 1 else find_voices(source)


class _MonoReader:
    """The sum of a source's voices, as a part of a joined source. Its blocks vary in length."""

    channels = 1

    def __init__(self, source: Reader, mixes: tuple[ChannelGroup, ...]) -> None:
        self.stream = Stream(source, mixes, ("",) * len(mixes))
        self.rate, self.length, self.cut_short = source.rate, source.length, source.cut_short
        self.seek_cost = source.seek_cost

    def blocks(self, start: int) -> Iterator[np.ndarray]:
        return (as_float(block).sum(0, keepdims=True) for block in self.stream.read(start))

    def snippets(self, starts: Iterable[int], size: int) -> Iterator[np.ndarray]:
        return (next(self.blocks(start))[:, :size] for start in starts)


def _picked(name: str, kind: str, number: int | None, count: int) -> range:
    if number is None:
        return range(count)
    if not 1 <= number <= count:
        choice = "1" if count == 1 else f"from 1 to {count}"
        raise InputError(f"{name}: there is no {kind} {number}. --{kind} must be {choice}.")
    return range(number - 1, number)


def _checked(name: str, source: Reader) -> Reader:
    if source.length <= 0:
        raise InputError(f"{name}: it holds no samples. Record or export it again.")
    lowest, highest = SAMPLE_RATES_HZ
    if not lowest <= source.rate <= highest:
        raise InputError(
            f"{name}: its rate of {source.rate:,} Hz is outside {lowest:,} to {highest:,} Hz. "
            "Check the rate, or export it again."
        )
    if source.channels > MAX_CHANNELS:
        raise InputError(
            f"{name}: it has {source.channels:,} channels, and the limit is {MAX_CHANNELS}. "
            "Export those with speech."
        )
    check_duration(name, source.length / source.rate)
    return source
