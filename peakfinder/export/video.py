"""A stretch of video as an MP4 that starts on the very frame and keeps every frame's time."""

from collections import deque
from collections.abc import Callable, Generator
from contextlib import closing
from fractions import Fraction
from itertools import chain
from math import inf
from pathlib import Path
from typing import BinaryIO

import av
import numpy as np
from av.container import OutputContainer
from av.video.frame import PictureType

from peakfinder.audio import container as media
from peakfinder.audio.tracks import time_origin
from peakfinder.core import Seconds, Span
from peakfinder.errors import InputError

_TICK = Fraction(1, 90_000)  # MPEG's clock, on which every usual frame rate falls almost evenly
# B frames would blur a variable rate's times.
_X264 = {"crf": "18", "preset": "veryfast", "bf": "0"}
_SAMPLE_RATE = 48_000
# A cut moves this far to a frame's edge, or editors would take a steady rate for a variable one.
_WHOLE_FRAME: Seconds = 1 / 23
_COLOUR = ("colorspace", "color_primaries", "color_trc", "color_range")


def has_picture(path: Path) -> bool:
    """Whether a file holds moving pictures, and not just cover art."""
    with media.open_container(path) as container:
        return media.picture_of(container) is not None


def _frames_from(path: Path, time: Seconds) -> Generator[tuple[av.VideoFrame, Seconds], None, None]:
    """From the frame on show at a time on the file's clock: each, and when the next replaces it."""
    lead = 0.0
    while True:
        with media.open_container(path) as container:
            stream = media.picture_of(container)
            assert stream is not None
            stream.codec_context.thread_type = "AUTO"
            sought = time - lead > float((stream.start_time or 0) * stream.time_base)
            if not sought or media.seek(container, time - lead):
                packets = chain(media.packets_of(container, [stream]), [None])
                decoded = chain.from_iterable(media.decoded(stream, each) or [] for each in packets)
                frames = (frame for frame in decoded if frame.time is not None)
                shown = next(frames, None)
                if shown and (not sought or shown.time <= time):
                    for frame in frames:
                        if frame.time > time:
                            yield shown, frame.time
                        shown = frame
                    yield shown, inf
                    return
            if not sought:
                raise InputError(f"{path}: its picture cannot be decoded. Export it again.")
        lead = 4 * lead + 2  # without an index, a seek can land past the key frame


def _add_picture(output: OutputContainer, path: Path, first: av.VideoFrame) -> av.VideoStream:
    with media.open_container(path) as container:
        source = media.picture_of(container)
        assert source is not None
        rate, aspect = source.guessed_rate or source.average_rate or 25, source.sample_aspect_ratio
    stream = output.add_stream("libx264", rate, options=_X264)
    encoder = stream.codec_context
    encoder.width, encoder.height = first.width + first.width % 2, first.height + first.height % 2
    encoder.pix_fmt, encoder.thread_type = "yuv420p", "AUTO"
    stream.time_base = encoder.time_base = _TICK
    if aspect:
        encoder.sample_aspect_ratio = aspect
    if not first.format.is_rgb:
        for name in _COLOUR:
            setattr(encoder, name, getattr(first, name))
    if (matrix := first.side_data.get("DISPLAYMATRIX")) is not None:  # rotation and mirroring
        stream.set_display_matrix(np.frombuffer(bytes(matrix), np.int32).tolist())
    return stream


def write_clip(
    path: Path, span: Span, sound_of: Callable[[Span, int], np.ndarray], file: BinaryIO
) -> None:
    """Encode the picture as H.264, and `sound_of(span, rate)`, a row per channel, as AAC."""
    origin = time_origin(path)
    start, end = span.start + origin, span.end + origin
    frames = _frames_from(path, start)
    first = next(frames)
    if (shown := first[0].time) is not None and 0 < start - shown < _WHOLE_FRAME:
        start = shown
    sound = sound_of(Span(start - origin, span.end), _SAMPLE_RATE)
    with closing(frames), av.open(file, "w", format="mp4") as output:
        picture = _add_picture(output, path, first[0])
        layout = "mono" if len(sound) == 1 else "stereo"
        audio = output.add_stream("aac", _SAMPLE_RATE, layout=layout, bit_rate=96_000 * len(sound))
        samples = av.AudioFrame.from_ndarray(sound, "fltp", layout)
        samples.rate, samples.pts, samples.time_base = _SAMPLE_RATE, 0, Fraction(1, _SAMPLE_RATE)
        waiting = audio.encode(samples) + audio.encode(None)
        durations: deque[int] = deque()  # of the frames inside the encoder

        def mux(packets: list[av.Packet]) -> None:
            for packet in packets:
                packet.duration = durations.popleft()
                while waiting and (waiting[0].pts or 0) <= (packet.pts or 0) * _TICK * _SAMPLE_RATE:
                    output.mux(waiting.pop(0))
                output.mux(packet)

        now = 0
        for frame, replaced in chain([first], frames):
            until = round(((replaced if replaced < end + _WHOLE_FRAME else end) - start) / _TICK)
            if until > now:
                frame.pts, frame.time_base = now, _TICK
                frame.pict_type = PictureType.NONE  # the encoder picks its own key frames
                durations.append(until - now)
                now = until
                mux(picture.encode(frame))
            if replaced >= end:
                break
        mux(picture.encode(None))
        output.mux(waiting)
