"""Opening compressed audio and video with PyAV, and finding where its streams start and end."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice, pairwise
from typing import NamedTuple

import av
from av.container import InputContainer
from av.filter import Graph
from av.stream import Discard, Disposition

from peakfinder.audio.byte_range import ByteRange
from peakfinder.core import Seconds
from peakfinder.errors import InputError

# Only formats that hold their own media. Playlists and scripts (hls, concat, dash, sdp ...)
# would make FFmpeg open other files, or the network.
_FORMATS = (
    "aac,ac3,aiff,amr,ape,asf,au,avi,caf,dss,dts,dv,eac3,flac,flv,loas,matroska,mov,mp3,mpeg,"
    "mpegts,mxf,nistsphere,ogg,rm,tta,w64,wav,wv"
)
_OPTIONS = {"format_whitelist": _FORMATS, "protocol_whitelist": "file,subfile"}
# These three are set by hand.
RESTART: Seconds = 1.0  # timestamps that step back further have restarted, as in concatenated files
TAIL: Seconds = 2.0  # read before a file's declared end, to find the true one
_MAX_ERRORS = 100  # in a row, after which the rest of a file counts as lost


def _url(file: ByteRange) -> str:
    """A name that FFmpeg cannot take for another protocol's."""
    extent = "" if file.is_whole_file else f"subfile,,start,{file.start},end,{file.stop},,:"
    return f"{extent}file:{file.path.absolute()}"


def open_container(file: ByteRange) -> InputContainer:
    """Open a local media file for reading, and nothing that it refers to."""
    try:
        return av.open(_url(file), "r", file.demuxer, container_options=_OPTIONS)
    except av.FFmpegError as error:
        path, unfinished = file.path, file.read(4, 4) == b"ftyp"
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


def packets_of(
    container: InputContainer, streams: Sequence[av.stream.Stream]
) -> Iterator[av.Packet]:
    """These streams' packets, past any damage. The other streams are not even read."""
    wanted = tuple(stream.index for stream in streams)
    for stream in container.streams:
        stream.discard = Discard.default if stream.index in wanted else Discard.all
    errors = 0
    while errors < _MAX_ERRORS:
        try:
            for packet in container.demux(wanted):
                errors = 0
                if packet.size:
                    yield packet
            return
        except av.FFmpegError:
            errors += 1


def seek(container: InputContainer, seconds: Seconds) -> bool:
    """Go to a timestamp, or somewhat before it. Returns whether that worked."""
    for stream in container.streams:
        stream.discard = Discard.default  # only the picture may have an index
    try:
        container.seek(int(seconds * av.time_base))
    except av.FFmpegError:
        return False
    return True


def bulk_frames(
    file: ByteRange, index: int, samples: int, *, seconds: Seconds = 0.0
) -> Iterator[av.AudioFrame]:
    """An audio stream in frames of `samples`, from about `seconds` on.

    FFmpeg's amovie filter reads and decodes with no Python between the packets, so threads do not
    queue for the GIL. This stops at the end, at damage and at a change of format alike.
    """
    graph = Graph()
    graph.threads = 1
    with suppress(av.FFmpegError, UnicodeError):
        movie = graph.add(
            "amovie",
            filename=_url(file),
            format_opts=":".join(map("=".join, _OPTIONS.items())),
            stream_index=str(index),
            seek_point=f"{seconds:f}",
            **({"format_name": file.demuxer} if file.demuxer else {}),
        )
        movie.link_to(graph.add("abuffersink"))
        graph.configure()
        graph.set_audio_frame_size(samples)
        while isinstance(frame := graph.pull(), av.AudioFrame):
            yield frame


def first_frames(file: ByteRange, index: int, count: int) -> list[av.AudioFrame]:
    """The start of an audio stream. Only a decoder knows its true format and first time."""
    frames: list[av.AudioFrame] = []
    with open_container(file) as container:
        stream = container.streams[index]
        if stream.codec_context is not None:
            for packet in islice(packets_of(container, [stream]), 50 * count):
                frames += decoded(stream, packet) or []
                if len(frames) >= count:
                    break
    return frames


def decoded(stream: av.stream.Stream, packet: av.Packet | None) -> list | None:
    """A packet's frames, or None where it is damaged. No packet drains the decoder."""
    try:
        return stream.decode(packet)
    except av.FFmpegError:
        return None


def first_timestamp(container: InputContainer, sounds: Iterable[list[av.AudioFrame]]) -> Seconds:
    """The timestamp that a player shows as zero, given the first frames of each audio stream."""
    times = [frames[0].time or 0.0 for frames in sounds if frames]
    if (picture := picture_of(container)) and picture.start_time is not None:
        times.append(float(picture.start_time * picture.time_base))
    return min(times)


def read_first_timestamp(file: ByteRange) -> Seconds:
    """The `first_timestamp` of a file that is not open yet."""
    with open_container(file) as container:
        sounds = [first_frames(file, each.index, 1) for each in container.streams.audio]
        return first_timestamp(container, sounds)


def picture_duration(file: ByteRange) -> Seconds:
    """When a video's picture ends, by its last packets and as a player counts."""
    origin = read_first_timestamp(file)
    with open_container(file) as container:
        picture = picture_of(container)
        assert picture is not None
        index = picture.index
        # Matroska's duration may count from zero or from its first timestamp; this precedes both.
        seek(container, max((container.duration or 0) / av.time_base - TAIL, origin))
        ends = stream_ends(container, [picture]).times
    if not ends:  # the seek passed the end of a file that was cut short
        with open_container(file) as container:
            ends = stream_ends(container, [container.streams[index]]).times
    return ends.get(index, origin) - origin


class StreamEnds(NamedTuple):
    """What the packets up to a file's end show."""

    times: dict[int, Seconds]  # when each stream ends, by index
    restarts: Sequence[tuple[int, Seconds]] = ()  # each one's byte offset, and the shift after it
    partial_packet: bool = False  # the file stops inside a packet


def stream_ends(
    container: InputContainer, streams: Sequence[av.stream.Stream], restarting: str = "audio"
) -> StreamEnds:
    """Read these streams on to the end, following restarts in those of one type."""
    ticks = {stream.index: float(stream.time_base) for stream in streams}
    followed = {stream.index for stream in streams if stream.type == restarting}
    restarts: list[tuple[int, Seconds]] = []
    ends: dict[int, Seconds] = {}
    shifts = dict.fromkeys(ticks, 0.0)
    corrupt: deque[bool] = deque(maxlen=2)  # a parser may hold the last whole frame back
    for packet in packets_of(container, streams):
        corrupt.append(packet.is_corrupt)
        index, stamp = packet.stream_index, packet.pts
        if stamp is None and (stamp := packet.dts) is None:
            continue
        start = stamp * ticks[index] + shifts[index]
        end = ends.get(index, start)
        if start < end - RESTART and index in followed:
            shifts[index] += end - start
            restarts.append((packet.pos or 0, shifts[index]))
            start = end
        ends[index] = max(end, start + (packet.duration or 0) * ticks[index])
    return StreamEnds(ends, restarts, any(corrupt))


def picture_sections(file: ByteRange) -> list[tuple[ByteRange, Seconds]]:
    """Split a video where its timestamps restart. Each section starts in step with its sound."""
    with open_container(file) as container:
        shifts = [
            shift for _, shift in stream_ends(container, container.streams.audio[:1]).restarts
        ]
    with open_container(file) as container:
        picture = picture_of(container)
        assert picture is not None
        offsets = [offset for offset, _ in stream_ends(container, [picture], "video").restarts]
        demuxer = container.format.name
    if demuxer not in ("mpegts", "mpeg") or len(offsets) != len(shifts):
        return [(file, 0.0)]  # other formats cannot be opened in the middle
    edges = [file.start + offset for offset in (0, *offsets, file.size)]
    sections = [ByteRange(file.path, *pair, demuxer) for pair in pairwise(edges)]
    origin = read_first_timestamp(file)
    return [
        (section, read_first_timestamp(section) + shift - origin)
        for section, shift in zip(sections, [0.0, *shifts], strict=True)
    ]
