"""From paths or an array to a Recording: a reader for each stream, and its voices."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import accumulate
from math import inf
from pathlib import Path
from typing import NamedTuple, cast

import numpy as np
from numpy.typing import ArrayLike

from peakfinder.audio.byte_range import ByteRange
from peakfinder.audio.channels import ChannelGroup, find_voices
from peakfinder.audio.concatenation import concatenated_files
from peakfinder.audio.faults import Faults
from peakfinder.audio.reader import Reader, as_float, check_duration
from peakfinder.audio.recording import MediaPart, Recording, Stream, Video
from peakfinder.core import Seconds
from peakfinder.core.limits import MAX_CHANNELS, SAMPLE_RATES_HZ
from peakfinder.errors import InputError
from peakfinder.io.files import PathLike, as_name, existing_file
from peakfinder.io.notes import Notes
from peakfinder.io.times import clock

_EXTENSIONS = (
    "3gp aac ac3 aif aifc aiff amr asf au avi bwf caf flac flv m2ts m4a m4b m4v mka mkv mov mp2 "
    "mp3 mp4 mpeg mpg mts mxf oga ogg ogv opus rf64 sph ts w64 wav wave weba webm wma wmv wv"
)
MEDIA_SUFFIXES = frozenset(f".{extension}" for extension in _EXTENSIONS.split())
_MAX_ENCODER_PADDING: Seconds = 0.13  # fills the last AAC frame: up to 1,024 samples at 8 kHz


def is_media(path: PathLike) -> bool:
    """Whether the name is that of an audio or video file."""
    return Path(path).suffix.lower() in MEDIA_SUFFIXES


class _OpenFile(NamedTuple):
    """A file, one of several that were concatenated, or an array."""

    name: str
    readers: Sequence[Reader]  # one for each audio stream
    start: Seconds = 0.0
    video: ByteRange | None = None  # its bytes, if it has a moving picture
    declared: Seconds = 0.0  # its duration, where an MP4's header gives it

    def duration(self) -> Seconds:
        """Until both the sound and the picture have ended."""
        sound = max(reader.length / reader.rate for reader in self.readers)
        if 0 < sound - self.declared < _MAX_ENCODER_PADDING:
            sound = self.declared or sound
        if self.video is None:
            return sound
        from peakfinder.audio.container import picture_duration

        return max(sound, picture_duration(self.video))


def open_recording(
    source: PathLike | Sequence[PathLike] | ArrayLike,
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
    given = [source] if isinstance(source, str | os.PathLike) else source
    if not (isinstance(given, Sequence) and given and isinstance(given[0], str | os.PathLike)):
        array = _OpenFile("the audio array", [ArrayReader(cast(ArrayLike, source), sample_rate)])
        return Recording(array.name, (), tuple(_streams([array], "", channel, track)), notes)
    given = cast(Sequence[PathLike], given)
    paths = list(map(existing_file, given if join else dict.fromkeys(given)))
    name, faults = ", ".join(map(str, paths)), Faults(notes)
    opened = [_open_path(path, faults) for path in paths]
    if join:
        starts = list(accumulate(map(_end_of, opened[:-1]), initial=0.0))
        files = [
            file._replace(start=start + file.start)
            for start, concatenated in zip(starts, opened, strict=True)
            for file in concatenated
        ]
        streams = list(_streams(files, "", channel, track))
    else:
        starts, streams = [0.0] * len(paths), []
        same_stems = len({path.stem for path in paths}) < len(paths)
        for path, concatenated in zip(paths, opened, strict=True):
            label = as_name(path if same_stems else path.stem) if paths[1:] else ""
            streams += _streams(concatenated, label, channel, track)
        files = next((each for each in opened if any(file.video for file in each)), [])
        if paths[1:]:
            notes.add(
                f"{name}: these files are laid over each other, as tracks recorded at the same "
                "time. If they are consecutive parts, --join takes them one after another."
            )
    return Recording(
        name, tuple(map(MediaPart, paths, starts)), tuple(streams), notes, tuple(_videos(files))
    )


def _videos(files: Sequence[_OpenFile]) -> Iterator[Video]:
    """The pictures of consecutive files, each until the next file starts."""
    for file, end in zip(files, [*(file.start for file in files[1:]), inf], strict=False):
        if file.video is None:
            continue
        sections = [(file.video, 0.0)]
        if file.readers[0].seek_cost == inf:  # as where transport streams were concatenated
            from peakfinder.audio.container import picture_sections

            sections = picture_sections(file.video)
        starts = [file.start + start for _, start in sections]
        yield from map(Video, [section for section, _ in sections], starts, [*starts[1:], end])


def file_duration(path: Path) -> Seconds:
    """How long a file plays, sound and picture, whatever its header and first timestamp say."""
    return _end_of(_open_path(path, Faults(Notes(log=False))))


def _end_of(files: Sequence[_OpenFile]) -> Seconds:
    return files[-1].start + files[-1].duration()


def _open_path(path: Path, faults: Faults) -> list[_OpenFile]:
    """The file, or each of the files that were concatenated in it, one after another."""
    files: list[_OpenFile] = []
    errors: list[InputError] = []
    try:
        ranges = concatenated_files(path)
        for number, extent in enumerate(ranges, 1):
            start = _end_of(files) if files else 0.0
            try:
                files.append(_open_file(extent, replace(faults, name=str(path), offset=start)))
            except InputError as error:
                errors.append(error)
                if len(errors) == len(ranges):
                    raise errors[0] from None
                faults.notes.add(
                    f"{path}: part {number} of the files joined in it, at {clock(start)}, cannot "
                    "be read. It is left out, so later times may be shifted."
                )
    except OSError as error:
        raise InputError(f"{path}: cannot be read ({error.strerror}).") from error
    if files[1:]:
        faults.notes.add(
            f"{path}: it is {len(ranges)} files joined byte for byte, the second at "
            f"{clock(files[1].start)}. They are read one after another, but a player or an editor "
            "may stop after the first."
        )
    return files


def _open_file(file: ByteRange, faults: Faults) -> _OpenFile:
    """Open a file with the reader that its format needs. Only compressed ones import PyAV."""
    from peakfinder.audio.pcm import open_pcm

    if pcm := open_pcm(file, faults):
        return _OpenFile(faults.name, [pcm], faults.offset)
    from peakfinder.audio.container import open_container, picture_of
    from peakfinder.audio.container_reader import open_streams
    from peakfinder.audio.elementary import open_elementary
    from peakfinder.audio.mp3 import open_mp3

    with open_container(file) as container:
        if not container.streams.audio:
            raise InputError(f"{file.path}: it has no sound. Name the file that holds the audio.")
        video = file if picture_of(container) else None
        declared = (container.duration or 0) / 1e6 * container.format.name.startswith("mov")
        reader = open_mp3(file, container, faults) or open_elementary(file, container, faults)
        readers = [reader] if reader else open_streams(file, container, faults)
    return _OpenFile(faults.name, readers, faults.offset, video, declared)


def _streams(
    files: Sequence[_OpenFile], label: str, channel: int | None, track: int | None
) -> Iterator[Stream]:
    """The streams of consecutive files. A stream is silent during a file that lacks it."""
    fullest = max(files, key=lambda file: len(file.readers))
    tracks = _selected(fullest.name, "track", track, len(fullest.readers))
    for index in tracks:
        having = [file for file in files if index < len(file.readers)]
        name = ", ".join(dict.fromkeys(file.name for file in having))
        readers = [_checked(file.name, file.readers[index]) for file in having]
        reader, own_channel = readers[0], channel
        if files[1:]:
            from peakfinder.audio.joining import JoinedReader

            # Where the layout changes, a channel cannot be one speaker's throughout.
            if len({each.channels for each in readers}) > 1:
                readers = [_MonoReader(each, _mixes(name, each, channel)) for each in readers]
                own_channel = None
            reader = _checked(name, JoinedReader(readers, [file.start for file in having]))
        groups = _mixes(name, reader, own_channel)
        labels = [label] * bool(label) + [f"track {index + 1}"] * (len(tracks) > 1)
        voices = tuple(
            " ".join(labels + [f"channel {group.channels[0] + 1}"] * (len(groups) > 1))
            for group in groups
        )
        yield Stream(reader, groups, voices)


def _mixes(name: str, reader: Reader, channel: int | None) -> tuple[ChannelGroup, ...]:
    channels = _selected(name, "channel", channel, reader.channels)
    return (ChannelGroup(tuple(channels)),) if len(channels) == 1 else find_voices(reader)


class _MonoReader:
    """The sum of a reader's voices, as a part of a JoinedReader. Its blocks vary in length."""

    channels = 1

    def __init__(self, reader: Reader, mixes: tuple[ChannelGroup, ...]) -> None:
        self.stream = Stream(reader, mixes, ("",) * len(mixes))
        self.rate, self.length = reader.rate, reader.length
        self.cut_short, self.seek_cost = reader.cut_short, reader.seek_cost

    def blocks(self, start: int) -> Iterator[np.ndarray]:
        return (as_float(block).sum(0, keepdims=True) for block in self.stream.read(start))

    def snippets(self, starts: Iterable[int], size: int) -> Iterator[np.ndarray]:
        return (next(self.blocks(start))[:, :size] for start in starts)


def _selected(name: str, option: str, number: int | None, count: int) -> range:
    """The indices that --channel or --track keeps."""
    if number is None:
        return range(count)
    if not 1 <= number <= count:
        choice = "1" if count == 1 else f"from 1 to {count}"
        raise InputError(f"{name}: there is no {option} {number}. --{option} must be {choice}.")
    return range(number - 1, number)


def _checked(name: str, reader: Reader) -> Reader:
    if reader.length <= 0:
        raise InputError(f"{name}: it holds no samples. Record or export it again.")
    lowest, highest = SAMPLE_RATES_HZ
    if not lowest <= reader.rate <= highest:
        raise InputError(
            f"{name}: its rate of {reader.rate:,} Hz is outside {lowest:,} to {highest:,} Hz. "
            "Check the rate, or export it again."
        )
    if reader.channels > MAX_CHANNELS:
        raise InputError(
            f"{name}: it has {reader.channels:,} channels, and the limit is {MAX_CHANNELS}. "
            "Export those with speech."
        )
    check_duration(name, reader.length / reader.rate)
    return reader
