"""A recording: its files, their audio streams, and the voices in each."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from peakfinder.audio.channels import CELL, ChannelGroup, find_voices
from peakfinder.audio.faults import Faults
from peakfinder.audio.source import Source, as_float, check_duration, finite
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

    source: Source
    mixes: tuple[ChannelGroup, ...]
    voices: tuple[str, ...]  # their names; "" where the recording has only one

    @property
    def rate(self) -> int:
        return self.source.rate

    @property
    def length(self) -> int:
        """Samples on the player's timeline: exact for lossless files, else the best estimate."""
        return self.source.length

    def read(self, start: int = 0, stop: int | None = None) -> Iterator[np.ndarray]:
        """Samples `start` to `stop` or the true end, in blocks of shape (voices, samples).

        Blocks are int16 or float32, and must not be written to. Each call has its own decoder.
        """
        if stop is not None and stop <= start:
            return
        position = start - start % CELL
        for block in map(finite, self.source.blocks(position)):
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

    def excerpt(self, start: Seconds, end: Seconds, rate: int) -> np.ndarray:
        """Every voice from `start` to `end`, as float32 mono at `rate`, padded with silence."""
        import soxr

        mix = np.zeros(max(round((end - start) * rate), 0), np.float32)
        for stream in self.streams:
            resampler = soxr.ResampleStream(stream.rate, rate, 1)
            blocks = stream.read(max(round(start * stream.rate), 0), round(end * stream.rate))
            pieces = [resampler.resample_chunk(as_float(block).sum(0)) for block in blocks]
            pieces.append(resampler.resample_chunk(mix[:0], last=True))
            room = mix[max(round(-start * rate), 0) :]
            samples = np.concatenate(pieces)[: len(room)]
            room[: len(samples)] += samples
        return mix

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


def is_media(path: PathLike) -> bool:
    """Whether the name is that of an audio or video file."""
    return Path(path).suffix.lower() in MEDIA_SUFFIXES


class _File(NamedTuple):
    """An opened file or array."""

    name: str
    sources: Sequence[Source]  # one for each audio stream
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
    from peakfinder.audio.pcm import ArraySource

    notes = Notes() if notes is None else notes
    if isinstance(source, str | os.PathLike):
        source = [source]
    if not (isinstance(source, Sequence) and source and isinstance(source[0], str | os.PathLike)):
        array = _File("the audio array", [ArraySource(source, sample_rate)])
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
            from peakfinder.audio.joining import JoinedSource

            if len({each.channels for each in sources}) > 1:  # so channels are not speakers
                mixes = [_mixes(*each, channel) for each in zip(names, sources, strict=True)]
                sources, picked = list(map(_MonoSource, sources, mixes)), None
            source = _checked(name, JoinedSource(sources, [starts[number] for number in having]))
        groups = _mixes(name, source, picked)
        labels = [label] * bool(label) + [f"track {index + 1}"] * (len(tracks) > 1)
        voices = tuple(
            " ".join(labels + [f"channel {group.channels[0] + 1}"] * (len(groups) > 1))
            for group in groups
        )
        yield Stream(source, groups, voices)


def _mixes(name: str, source: Source, channel: int | None) -> tuple[ChannelGroup, ...]:
    picked = _picked(name, "channel", channel, source.channels)
    return (ChannelGroup(tuple(picked)),) if len(picked) == 1 else find_voices(source)


class _MonoSource:
    """The sum of a source's voices, as a part of a joined source. Its blocks vary in length."""

    channels = 1

    def __init__(self, source: Source, mixes: tuple[ChannelGroup, ...]) -> None:
        self.stream = Stream(source, mixes, ("",) * len(mixes))
        self.rate, self.length, self.cut_short = source.rate, source.length, source.cut_short

    def blocks(self, start: int) -> Iterator[np.ndarray]:
        return (as_float(block).sum(0, keepdims=True) for block in self.stream.read(start))

    def glimpses(self, starts: Iterable[int], size: int) -> Iterator[np.ndarray]:
        return (next(self.blocks(start))[:, :size] for start in starts)


def _picked(name: str, kind: str, number: int | None, count: int) -> range:
    if number is None:
        return range(count)
    if not 1 <= number <= count:
        choice = "1" if count == 1 else f"from 1 to {count}"
        raise InputError(f"{name}: there is no {kind} {number}. --{kind} must be {choice}.")
    return range(number - 1, number)


def _checked(name: str, source: Source) -> Source:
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
