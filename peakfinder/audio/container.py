"""Opening compressed audio and video with PyAV, and finding where its streams start and end."""

from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import av
from av.container import InputContainer
from av.filter import Graph
from av.stream import Discard, Disposition, Stream

from peakfinder.core import Seconds
from peakfinder.errors import InputError

# Only formats that hold their own media. Playlists and scripts (hls, concat, dash, sdp ...)
# would make FFmpeg open other files, or the network.
_FORMATS = (
    "aac,ac3,aiff,amr,ape,asf,au,avi,caf,dss,dts,dv,eac3,flac,flv,loas,matroska,mov,mp3,mpeg,"
    "mpegts,mxf,nistsphere,ogg,rm,tta,w64,wav,wv"
)
_OPTIONS = {"format_whitelist": _FORMATS, "protocol_whitelist": "file"}
RESET_SECONDS = 1.0  # a clock that steps back further has started again, as in joined files
_RETRIES = 100  # errors in a row, after which the rest of a file counts as lost


def _url(path: Path) -> str:
    """A name that FFmpeg cannot take for another protocol's."""
    return f"file:{path.absolute()}"


def open_container(path: Path) -> InputContainer:
    """Open a local media file for reading, and nothing that it refers to."""
    try:
        return av.open(_url(path), "r", container_options=_OPTIONS)
    except av.FFmpegError as error:
        with path.open("rb") as file:
            unfinished = file.read(8).endswith(b"ftyp")
        raise InputError(
            f"{path}: this MP4 has no index, so it was cut short or never finished. "
            "Copy it again, or recover it in the program that recorded it."
            if unfinished
            else f"{path}: this is not audio or video, or it is damaged. Name the recording itself."
        ) from error


def picture_of(container: InputContainer) -> av.VideoStream | None:
    """The moving picture, if there is one. Cover art is a video stream too."""
    stills = Disposition.attached_pic | Disposition.timed_thumbnails | Disposition.still_image
    moving = (each for each in container.streams.video if not each.disposition & stills)
    return next((each for each in moving if each.codec_context is not None), None)


def packets_of(container: InputContainer, streams: Sequence[Stream]) -> Iterator[av.Packet]:
    """These streams' packets, past any damage. The other streams are not even read."""
    wanted = tuple(stream.index for stream in streams)
    for stream in container.streams:
        stream.discard = Discard.default if stream.index in wanted else Discard.all
    errors = 0
    while errors < _RETRIES:
        try:
            for packet in container.demux(wanted):
                errors = 0
                if packet.size:
                    yield packet
            return
        except av.FFmpegError:
            errors += 1


def seek(container: InputContainer, seconds: Seconds) -> bool:
    """Go to a time on the file's own clock, or somewhat before it. Tell whether that worked."""
    for stream in container.streams:
        stream.discard = Discard.default  # only the picture may have an index
    try:
        container.seek(int(seconds * av.time_base))
    except av.FFmpegError:
        return False
    return True


def bulk_frames(
    path: Path, index: int, samples: int, *, seconds: Seconds = 0.0, offset: int = 0
) -> Iterator[av.AudioFrame]:
    """An audio stream in frames of `samples`, from about `seconds` or an MP3's byte `offset`.

    FFmpeg's amovie filter reads and decodes with no Python between the packets, so threads do not
    queue for the GIL. This stops at the end, at damage and at a change of format alike.
    """
    options = {**_OPTIONS, "skip_initial_bytes": str(offset)}
    graph = Graph()
    graph.threads = 1
    with suppress(av.FFmpegError, UnicodeError):
        movie = graph.add(
            "amovie",
            filename=_url(path),
            format_opts=":".join(map("=".join, options.items())),
            stream_index=str(index),
            seek_point=f"{seconds:f}",
            **({"format_name": "mp3"} if offset else {}),
        )
        movie.link_to(graph.add("abuffersink"))
        graph.configure()
        graph.set_audio_frame_size(samples)
        while isinstance(frame := graph.pull(), av.AudioFrame):
            yield frame


def first_frames(path: Path, index: int, count: int) -> list[av.AudioFrame]:
    """The start of an audio stream. Only a decoder knows its true format and first time."""
    frames: list[av.AudioFrame] = []
    with open_container(path) as container:
        stream = container.streams[index]
        if stream.codec_context is not None:
            for packet in islice(packets_of(container, [stream]), 50 * count):
                frames += decoded(stream, packet) or []
                if len(frames) >= count:
                    break
    return frames


def decoded(stream: Stream, packet: av.Packet | None) -> list | None:
    """A packet's frames, or None where it is damaged. No packet drains the decoder."""
    try:
        return stream.decode(packet)
    except av.FFmpegError:
        return None


class Ending(NamedTuple):
    """What reading on to a file's end shows."""

    times: dict[int, Seconds]  # when each stream ends, by index
    restarted: bool = False  # a clock started again
    torn: bool = False  # the file stops inside a packet


def stream_ends(container: InputContainer, streams: Sequence[Stream]) -> Ending:
    """Read these streams on to the end."""
    ticks = {stream.index: float(stream.time_base) for stream in streams}
    sound = {stream.index for stream in streams if stream.type == "audio"}
    ends: dict[int, Seconds] = {}
    shifts = dict.fromkeys(ticks, 0.0)
    torn: deque[bool] = deque(maxlen=2)  # a parser may hold the last whole frame back
    for packet in packets_of(container, streams):
        torn.append(packet.is_corrupt)
        index, stamp = packet.stream_index, packet.pts
        if stamp is None and (stamp := packet.dts) is None:
            continue
        start = stamp * ticks[index] + shifts[index]
        end = ends.get(index, start)
        if start < end - RESET_SECONDS and index in sound:
            shifts[index] += end - start
            start = end
        ends[index] = max(end, start + (packet.duration or 0) * ticks[index])
    return Ending(ends, any(shifts.values()), any(torn))
