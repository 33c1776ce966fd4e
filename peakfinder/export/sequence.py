"""What an editor's timeline holds, in frames: the recording's files, and a marker on each peak."""

from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

from av import VideoStream

from peakfinder.audio.byte_range import ByteRange
from peakfinder.audio.container import open_container, picture_of
from peakfinder.audio.opening import file_duration
from peakfinder.core import Findings, Seconds
from peakfinder.errors import InputError
from peakfinder.export.labels import one_line, printable, reasons_text, title
from peakfinder.export.timecode import Timecode, exact_rate, nearest_rate, parse_rate
from peakfinder.io.files import existing_file

_DEFAULT_FPS = Fraction(25)  # for audio alone
_NOMINAL_OVER_AVERAGE = (0.9, 1.5)  # the ratios of frame rates that are plausible; set by hand


class MediaItem(NamedTuple):
    """A file on the timeline."""

    path: Path
    duration: Seconds
    timecode: Timecode  # its own
    size: tuple[int, int] | None  # of the picture
    sample_rate: int
    channels: int
    start: int = 0  # in the timeline's frames, from its start
    frames: int = 0


class PeakMarker(NamedTuple):
    """A peak on the timeline."""

    start: int  # frames from the timeline's start
    frames: int
    name: str
    comment: str


class EditorSequence(NamedTuple):
    """The whole recording, uncut, with its markers."""

    name: str
    timecode: Timecode
    frames: int
    rows: list[list[MediaItem]]  # the files that share tracks: all if joined, or else one each
    markers: list[PeakMarker]
    joined: bool


def sequence_of(findings: Findings, fps: float | str | None, start: str | None) -> EditorSequence:
    """The timeline, at the recording's own frame rate and start timecode unless these are given."""
    analysis, rate = findings.episode, None if fps is None else parse_rate(fps)
    items = [_probe(existing_file(path), rate or _DEFAULT_FPS) for path in analysis.media]
    if not (joined := any(analysis.media_starts)):
        items.sort(key=lambda item: item.size is None)  # a video sets the timecode
    timecode = items[0].timecode if items else Timecode(_DEFAULT_FPS)
    video_rates = (item.timecode.rate for item in items if item.size)
    timecode = timecode.at_rate(rate or next(video_rates, timecode.rate))
    if start is not None:
        if (given := Timecode.parse(start, timecode.rate)) is None:
            raise InputError(
                f"--timeline-start {start} is no frame at {float(timecode.rate):.5g} fps. "
                "Write it as 01:00:00:00, or as 01:00:00;00 for drop-frame."
            )
        timecode = given

    items = [item._replace(frames=timecode.frames(item.duration)) for item in items]
    if joined:
        starts = list(map(timecode.frames, analysis.media_starts))
        ends = [*starts[1:], starts[-1] + items[-1].frames]
        items = [
            item._replace(start=first, frames=min(item.frames, end - first))
            for item, first, end in zip(items, starts, ends, strict=True)
        ]
    markers = []
    for peak in findings.in_time_order():
        first = timecode.frames(peak.start)
        comment = printable("\n".join(filter(None, [peak.text, reasons_text(peak)])))
        markers.append(
            PeakMarker(first, max(timecode.frames(peak.end) - first, 1), title(peak), comment)
        )
    frames = max(
        [timecode.frames(analysis.duration), *(each.start + each.frames for each in items)]
    )
    rows = [items] if joined else [[item] for item in items]
    return EditorSequence(one_line(analysis.id), timecode, frames, rows, markers, joined)


def _probe(path: Path, default_fps: Fraction) -> MediaItem:
    with open_container(ByteRange.whole(path)) as container:
        rate, size = default_fps, None
        if picture := picture_of(container):
            rate = _frame_rate(picture, default_fps)
            size = picture.codec_context.width, picture.codec_context.height
        sounds = [each.codec_context for each in container.streams.audio if each.codec_context]
        holders = [*container.streams, container]
        tags = {key.lower(): value for each in holders for key, value in each.metadata.items()}
        timecode = Timecode.parse(tags.get("timecode", ""), rate) or Timecode(rate)
        if (samples := tags.get("time_reference", "")).isdecimal() and not timecode.first:
            timecode = Timecode(rate, timecode.frames(int(samples) / sounds[0].rate))  # BWF
        channels, sample_rate = sum(sound.channels for sound in sounds), sounds[0].rate
    return MediaItem(path.resolve(), file_duration(path), timecode, size, sample_rate, channels)


def _frame_rate(picture: VideoStream, default_fps: Fraction) -> Fraction:
    """The nominal rate where that is plausible, or else the standard one nearest the average."""
    nominal, average = float(picture.guessed_rate or 0), float(picture.average_rate or 0)
    # At a variable rate, the nominal one is often just the resolution of the timestamps.
    low, high = _NOMINAL_OVER_AVERAGE
    plausible = not average or low < nominal / average < high
    plausible |= average < 23 < nominal <= 60  # a screen recording leaves frames out
    return nearest_rate(
        nominal if plausible and exact_rate(nominal) else average or float(default_fps)
    )
