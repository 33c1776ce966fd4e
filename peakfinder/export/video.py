"""Spans of video, encoded again so that each starts on any frame and keeps every frame's time."""

import struct
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing
from fractions import Fraction
from itertools import chain, groupby
from math import inf
from operator import itemgetter
from typing import NamedTuple

import av
import numpy as np
from av.container import OutputContainer
from av.filter import Graph
from av.video.frame import PictureType

from peakfinder.audio import container as media
from peakfinder.audio.byte_range import ByteRange
from peakfinder.audio.recording import Recording, Video
from peakfinder.core import Seconds, Span
from peakfinder.errors import InputError
from peakfinder.export.sound import FADE, Placement, SoundTrack, Source, fade_in, write_sound
from peakfinder.io.progress import progress

_TICK = Fraction(1, 90_000)  # MPEG's clock, on which every usual frame rate falls almost evenly
# No B frames: packets then leave the encoder in the frames' order, and each gets its own duration.
_X264 = {"crf": "18", "preset": "veryfast", "bf": "0"}
_X265 = {"crf": "18", "preset": "superfast", "x265-params": "bframes=0:log-level=none"}
_HDR_TRANSFERS = (16, 18)  # PQ and HLG, as ITU-T H.273 numbers them
_UNSPECIFIED = 2  # a colour tag, likewise
# A cut moves up to this far to a frame's edge: one frame at 23.976 fps. A short first or last frame
# would make editors take a constant frame rate for a variable one.
_MAX_CUT_SHIFT: Seconds = 1 / 23
# A frame's colour tags, and the options of FFmpeg's scale filter that convert to them.
_COLOUR_TAGS = {
    "colorspace": "out_color_matrix",
    "color_primaries": "out_primaries",
    "color_trc": "out_transfer",
    "color_range": "out_range",
}


class _ShownFrame(NamedTuple):
    """A frame, and when it is on screen."""

    frame: av.VideoFrame
    start: Seconds
    end: Seconds
    file: ByteRange | None = None  # None where the recording has no picture


def _file_frames(file: ByteRange, time: Seconds) -> Generator[_ShownFrame, None, None]:
    """A file's frames from the one on screen at `time`. The last one stays for ever."""
    origin, margin = media.read_first_timestamp(file), 0.0
    time += origin
    while True:
        with media.open_container(file) as container:
            stream = media.picture_of(container)
            assert stream is not None
            stream.codec_context.thread_type = "AUTO"
            seeking = time - margin > float((stream.start_time or 0) * stream.time_base)
            if not seeking or media.seek(container, time - margin):
                packets = chain(media.packets_of(container, [stream]), [None])
                decoded = chain.from_iterable(media.decoded(stream, each) or [] for each in packets)
                frames = (frame for frame in decoded if frame.time is not None)
                shown = next(frames, None)
                if shown and (not seeking or shown.time <= time):
                    for frame in frames:
                        if frame.time > time:
                            yield _ShownFrame(shown, shown.time - origin, frame.time - origin)
                        shown = frame
                    yield _ShownFrame(shown, shown.time - origin, inf)
                    return
            if not seeking:
                raise InputError(f"{file.path}: its picture cannot be decoded. Export it again.")
        margin = 4 * margin + 2  # without an index, a seek can land past the key frame


def _recording_frames(videos: Sequence[Video], time: Seconds) -> Generator[_ShownFrame, None, None]:
    """The recording's frames from `time` on. Where it has no picture, the frame is black."""
    black = av.VideoFrame.from_ndarray(np.zeros((2, 2, 3), np.uint8), "rgb24")
    for file, start, end in videos:
        if time < start:
            yield _ShownFrame(black, time, start)
        with closing(_file_frames(file, max(time - start, 0))) as frames:
            for frame, shown, replaced, _ in frames:
                if start + shown >= end:
                    break
                yield _ShownFrame(frame, start + shown, min(start + replaced, end), file)
        time = end
    yield _ShownFrame(black, time, inf)


def _cut_frames(recording: Recording, span: Span) -> Iterator[_ShownFrame]:
    """A span's frames. Each end moves to the nearest edge of a frame, as a marker's does."""
    start, end = span
    with closing(_recording_frames(recording.videos_during(span), start)) as frames:
        begun = False
        for shown in frames:
            before, after = start - shown.start, shown.end - end
            if shown.end < end and shown.end - start < min(before, _MAX_CUT_SHIFT):
                continue
            if begun and end - shown.start < min(after, _MAX_CUT_SHIFT):
                return
            yield shown._replace(
                start=shown.start if before < _MAX_CUT_SHIFT else start,
                end=shown.end if after < _MAX_CUT_SHIFT else end,
            )
            begun = True
            if after >= 0:
                return


def _add_picture(output: OutputContainer, file: ByteRange, first: av.VideoFrame) -> av.VideoStream:
    """An encoder for frames like `first`: 10 bit H.265 for HDR, and else 8 bit H.264."""
    with media.open_container(file) as container:
        source = media.picture_of(container)
        assert source is not None
        rate, aspect = source.guessed_rate or source.average_rate or 25, source.sample_aspect_ratio
    if first.color_trc in _HDR_TRANSFERS:
        options = _X265 | {"x265-params": _X265["x265-params"] + _hdr10_parameters(file)}
        stream = output.add_stream("libx265", rate, options=options)
        stream.codec_context.pix_fmt = "yuv420p10le"
        stream.codec_context.codec_tag = "hvc1"  # Apple's players take no other
    else:
        stream = output.add_stream("libx264", rate, options=_X264)
        stream.codec_context.pix_fmt = "yuv420p"
    encoder = stream.codec_context
    encoder.width, encoder.height = first.width + first.width % 2, first.height + first.height % 2
    encoder.thread_type = "AUTO"
    stream.time_base = encoder.time_base = _TICK
    if aspect:
        encoder.sample_aspect_ratio = aspect
    if not first.format.is_rgb:
        for name in _COLOUR_TAGS:
            setattr(encoder, name, getattr(first, name))
    if (matrix := first.side_data.get("DISPLAYMATRIX")) is not None:  # rotation and mirroring
        stream.set_display_matrix(np.frombuffer(bytes(matrix), np.int32).tolist())
    return stream


def _hdr10_parameters(file: ByteRange) -> str:
    """A file's mastering display and light levels, as x265 takes them."""
    with closing(_file_frames(file, 0)) as frames:
        frame = next(frames).frame  # later frames need not repeat them
    parameters = ""
    if (display := frame.side_data.get("MASTERING_DISPLAY_METADATA")) is not None:
        # AVMasteringDisplayMetadata starts with ten fractions: x and y of red, green, blue and
        # white, then the least and the most luminance.
        above, below = np.frombuffer(bytes(display), np.int32, 20).reshape(-1, 2).T
        units = np.array([50_000] * 8 + [10_000] * 2)  # of SMPTE ST 2086
        values = np.rint(units * (above / np.maximum(below, 1))).astype(int)
        layout = ":master-display=G({2},{3})B({4},{5})R({0},{1})WP({6},{7})L({9},{8})"
        parameters += layout.format(*values)
    if (light := frame.side_data.get("CONTENT_LIGHT_LEVEL")) is not None:
        parameters += ":max-cll={},{}".format(*struct.unpack_from("II", bytes(light)))
    return parameters and f"{parameters}:repeat-headers=1"  # some players look only in the frames


def _appearance(frame: av.VideoFrame) -> tuple[int, ...]:
    tags = (getattr(frame, name) for name in _COLOUR_TAGS)
    return frame.width, frame.height, frame.rotation, frame.format.is_rgb, *tags


def _converter(frame: av.VideoFrame, first: av.VideoFrame) -> Graph:
    """Filters that give frames like this one the rotation, size and colours of the first."""
    size = f"{first.width + first.width % 2}:{first.height + first.height % 2}"
    scale = f"{size}:force_original_aspect_ratio=decrease:force_divisible_by=2"
    for name, option in _COLOUR_TAGS.items() if not first.format.is_rgb else ():
        if getattr(first, name) != _UNSPECIFIED or name == "color_range":
            scale += f":{option}={int(getattr(first, name))}"
    quarter_turns = round((frame.rotation - first.rotation) / 90) % 4
    graph = Graph()
    graph.link_nodes(
        graph.add_buffer(None, frame.width, frame.height, frame.format, time_base=_TICK),
        *(graph.add("transpose", "cclock") for _ in range(quarter_turns)),
        graph.add("scale", scale),
        graph.add("format", first.format.name),
        graph.add("pad", f"{size}:-1:-1"),
        graph.add("buffersink"),
    ).configure()
    return graph


class _PictureTrack:
    """A video stream that is being written, with frames like `first`."""

    def __init__(self, output: OutputContainer, file: ByteRange, first: av.VideoFrame) -> None:
        self.length = 0  # ticks so far
        self._output, self._stream, self._first = output, _add_picture(output, file, first), first
        self._durations: deque[int] = deque()  # of the frames inside the encoder
        self._converters: dict[tuple[object, ...], Graph] = {}

    def append(self, frame: av.VideoFrame, *, until: int) -> None:
        """Show a frame up to a tick."""
        if until <= self.length:
            return
        if (appearance := _appearance(frame)) != _appearance(self._first):
            if (key := (*appearance, frame.format.name)) not in self._converters:
                self._converters[key] = _converter(frame, self._first)
            self._converters[key].vpush(frame)
            frame = self._converters[key].vpull()
        frame.pts, frame.time_base = self.length, _TICK
        frame.pict_type = PictureType.NONE  # the encoder picks its own key frames
        self._durations.append(until - self.length)
        self.length = until
        self._encode(frame)

    def finish(self) -> None:
        """Write what the encoder still holds."""
        self._encode(None)

    def _encode(self, frame: av.VideoFrame | None) -> None:
        for packet in self._stream.encode(frame):
            packet.duration = self._durations.popleft()
            self._output.mux(packet)


def write_video(
    sources: Sequence[Source], output: OutputContainer, sound_codec: str
) -> list[Placement]:
    """Encode the spans one after another, in the format of the first picture in any of them.

    Each span's sound is cut to the length of its picture, so the two never drift apart.
    """
    frames = ((number, each) for number, cut in enumerate(sources) for each in _cut_frames(*cut))
    opening, first = [], None
    for number, shown in frames:
        opening.append((number, shown))
        if (first := shown).file is not None:
            break
    if first is None or first.file is None:  # the cuts have passed over a sliver of picture
        return write_sound(sources, output, sound_codec)
    picture = _PictureTrack(output, first.file, first.frame)
    track, placements = SoundTrack(output, sound_codec, sources), []
    seconds = sum(span.end - span.start for _, span in sources)
    with closing(frames), progress("Encoding video", seconds) as advance:
        for number, numbered in groupby(chain(opening, frames), itemgetter(0)):
            (recording, span), own_frames = sources[number], (shown for _, shown in numbered)
            placements.append(_append(recording, span, own_frames, picture, track, advance))
    picture.finish()
    track.finish()
    return placements


def _append(
    recording: Recording,
    span: Span,
    frames: Iterator[_ShownFrame],
    picture: _PictureTrack,
    track: SoundTrack,
    advance: Callable[[float], None],
) -> Placement:
    """Encode one span's frames and, in step with them, its sound."""
    first = last = next(frames)
    delay, origin = float(picture.length * _TICK) - first.start, track.length
    sound = track.read(recording, Span(first.start, span.end + 2 * _MAX_CUT_SHIFT))

    def sample_at(time: Seconds) -> int:
        return max(round((time + delay) * track.rate) - origin, 0)

    for last in chain([first], frames):
        track.append(sound[:, track.length - origin : sample_at(last.start - FADE)])
        picture.append(last.frame, until=round((last.end + delay) / _TICK))
        advance(last.end - last.start)
    rest = sound[:, track.length - origin : sample_at(last.end)]
    fade_in(rest[:, ::-1], track.rate)
    track.append(rest)
    return Placement(Span(first.start, last.end), delay)
