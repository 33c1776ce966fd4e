"""A recording: its files, their audio streams, and the voices in each."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from peakfinder.audio.channels import CELL, ChannelGroup, find_voices
from peakfinder.audio.source import Source, as_float, check_duration, finite
from peakfinder.core import Seconds
from peakfinder.core.limits import MAX_CHANNELS, SAMPLE_RATES_HZ
from peakfinder.errors import InputError
from peakfinder.io.files import PathLike, as_name, existing_file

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


@dataclass(frozen=True, eq=False)
class Recording:
    """Audio streams that share one timeline."""

    name: str
    paths: tuple[Path, ...]
    streams: tuple[Stream, ...]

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


def open_recording(
    source: Any,
    *,
    sample_rate: float | None = None,
    channel: int | None = None,
    track: int | None = None,
) -> Recording:
    """Open a path, several paths with one speaker a file, or an array and its `sample_rate`.

    `channel` and `track` count from 1, and keep that channel or audio stream alone.
    """
    from peakfinder.audio.pcm import ArraySource

    if isinstance(source, str | os.PathLike):
        source = [source]
    paths: tuple[Path, ...] = ()
    if isinstance(source, Sequence) and source and isinstance(source[0], str | os.PathLike):
        paths = tuple(map(existing_file, source))
    files = {str(path): _sources(path) for path in paths} or {
        "the audio array": [ArraySource(source, sample_rate)]
    }
    streams = []
    namesakes = len({path.stem for path in paths}) < len(files)
    for name, sources in files.items():
        tracks = _picked(name, "track", track, len(sources))
        for index in tracks:
            each = _checked(name, sources[index])
            picked = _picked(name, "channel", channel, each.channels)
            mixes = (ChannelGroup(tuple(picked)),) if len(picked) == 1 else find_voices(each)
            labels = [as_name(name if namesakes else Path(name).stem)] * (len(files) > 1)
            labels += [f"track {index + 1}"] * (len(tracks) > 1)
            voices = tuple(
                " ".join(labels + [f"channel {voice.channels[0] + 1}"] * (len(mixes) > 1))
                for voice in mixes
            )
            streams.append(Stream(each, mixes, voices))
    return Recording(", ".join(files), paths, tuple(streams))


def _sources(path: Path) -> Sequence[Source]:
    from peakfinder.audio.pcm import open_pcm

    try:
        if pcm := open_pcm(path):
            return [pcm]
    except OSError as error:
        raise InputError(f"{path}: cannot be read ({error.strerror}).") from error
    from peakfinder.audio.tracks import open_tracks

    return open_tracks(path)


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
