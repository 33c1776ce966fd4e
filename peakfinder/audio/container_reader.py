"""The audio streams of a container, with every frame at the time that a player gives it.

Timestamps are rounded (Matroska keeps milliseconds), jitter (browsers stamp by the wall clock)
and jump (packets were lost). Frames are therefore laid end to end, and moved to their timestamp
only at a jump and at a resync point, which comes every 10 s. A read decodes from a resync point,
so it gives the same samples wherever it was asked to begin.
"""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial
from itertools import chain, pairwise, takewhile
from math import gcd, inf

import av
import numpy as np
import soundfile
from av.container import InputContainer

from peakfinder.audio import container as media
from peakfinder.audio.byte_range import ByteRange
from peakfinder.audio.faults import Faults, OnDamage
from peakfinder.audio.headers import asf_duration, ends_inside_ogg_page
from peakfinder.audio.pcm import open_sound_file
from peakfinder.audio.pieces import (
    DecodedPiece,
    concatenate_frames,
    even_blocks,
    samples_of,
    with_channels,
)
from peakfinder.audio.reader import BLOCK, DURATION_ERROR, check_duration
from peakfinder.core import Seconds, Span
from peakfinder.core.limits import MAX_SECONDS
from peakfinder.errors import InputError

_TIMESTAMP_ERROR: Seconds = 0.0011  # between two timestamps that are rounded to milliseconds
# The others are set by hand.
_RESYNC_INTERVAL: Seconds = 10.0
_WARM_UP: Seconds = 1.0  # decoded and dropped after a seek, while the decoder settles
_JITTER: Seconds = 0.1  # how far unsteady timestamps stray without any loss
_UNWRITTEN_BYTES = 4096  # zeros at the end of an unfinished copy; no packet ends with as many
FIRST_FRAMES = 64  # that tell whether the timestamps are steady

# By FFmpeg's names for them, the formats that ...
_SEEKS_TO_END = ("mov", "matroska", "flac", "wv", "asf")  # declare a duration, and seek well
_DECLARES_DURATION = (*_SEEKS_TO_END, "mxf", "flv")
_ENDS_WITH_PACKET = ("ogg", "flv", "mpeg")


class ContainerReader:
    """One audio stream that FFmpeg demuxes and decodes. Its opener sets `length`."""

    length: int
    cut_short = False
    seekable = True  # False where a seek gives wrong times, so that each read starts at the start
    use_timestamps = True  # False where FFmpeg has made them up, and wrongly
    min_gap = _JITTER  # a longer gap in the timestamps is noted as damage
    error_detection = "0"  # FFmpeg's err_detect

    def __init__(
        self,
        file: ByteRange,
        index: int,
        first_frames: list[av.AudioFrame],
        origin: Seconds,
        faults: Faults,
    ) -> None:
        """`origin` is the timestamp of time 0."""
        self.file, self.index, self.origin = file, index, origin
        self.rate, self.channels = first_frames[0].rate, first_frames[0].layout.nb_channels
        self._faults = faults
        stamped = np.array([self._position_of(frame) for frame in first_frames])
        sizes = [frame.samples for frame in first_frames]
        counted = stamped[0] + np.cumsum([0, *sizes[:-1]])
        error = np.abs(stamped - counted).max()
        self._steady = error <= _TIMESTAMP_ERROR * self.rate
        # Frames start at multiples of this many samples, which undoes the rounding of timestamps.
        grid = gcd(*sizes[1:-1])
        self._grid = grid if error and self._steady and grid > _TIMESTAMP_ERROR * self.rate else 1
        self._grid_origin = int(counted[-1])
        self._sample_exact = not error or self._grid > 1
        faults.add_search(partial(self._pieces, 0))

    @property
    def seek_cost(self) -> Seconds:
        return _RESYNC_INTERVAL if self.seekable else inf

    def blocks(self, start: int) -> Iterator[np.ndarray]:
        pieces = self._pieces(start, self._faults.on_damage)
        return even_blocks(pieces, start, self.rate, self.channels)

    def snippets(self, starts: Iterable[int], size: int) -> Iterator[np.ndarray]:
        with media.open_container(self.file) as container:
            stream = container.streams[self.index]
            packets, tick = media.packets_of(container, [stream]), float(stream.time_base)
            reached, undershoot = self.origin, 0.0
            for start in starts:
                seconds = self.origin + start / self.rate
                # A seek lands on the picture's key frame. If that is far back, read on instead.
                if seconds - reached > undershoot + _WARM_UP and media.seek(container, seconds):
                    packets, undershoot = media.packets_of(container, [stream]), 0.0
                frames: list[av.AudioFrame] = []
                for packet in packets:
                    reached = seconds if packet.pts is None else packet.pts * tick
                    undershoot = undershoot or seconds - reached
                    if reached >= seconds:
                        frames += media.decoded(stream, packet) or []
                        if sum(frame.samples for frame in frames[1:]) >= size:
                            break
                alike = (each for each in frames[1:] if _format_of(each) == _format_of(frames[-1]))
                yield with_channels(concatenate_frames(alike), self.channels)

    def _pieces(self, start: int, on_damage: OnDamage) -> Iterator[DecodedPiece]:
        """Decode in bulk wherever that is possible, and packet by packet in between."""
        if self._sample_exact and self.seekable:
            for piece in self._bulk_pieces(start):
                if piece.position > start:
                    yield from self._packet_pieces(start, piece.position, on_damage)
                yield piece
                start = max(start, piece.position + BLOCK)
        yield from self._packet_pieces(start, inf, on_damage)

    def _resync_point_before(self, sample: int) -> Seconds:
        return max(sample / self.rate - _WARM_UP, 0) // _RESYNC_INTERVAL * _RESYNC_INTERVAL

    def _bulk_pieces(self, start: int) -> Iterator[DecodedPiece]:
        """Pieces of BLOCK samples, but none from a jump in timestamps to the next resync point."""
        seconds = max(self._resync_point_before(start) - _WARM_UP, 0)
        tolerance = _TIMESTAMP_ERROR * self.rate * (self._grid > 1)
        position: int | None = None
        contiguous_from = inf
        frames = media.bulk_frames(self.file, self.index, BLOCK, seconds=seconds)
        for frame, following in pairwise(frames):
            if frame.rate != self.rate:
                return
            if position is None:
                position = self._on_grid(self._position_of(frame))
                at_file_start = contiguous_from == inf and not seconds
                contiguous_from = -inf if at_file_start else position / self.rate
                check_duration(self.file.path, position / self.rate)
                if (position - self._grid_origin) % self._grid:
                    return
            if abs(self._position_of(following) - position - BLOCK) > tolerance:
                position = None
                continue
            if contiguous_from + _WARM_UP / 2 < self._resync_point_before(max(position, start)):
                yield DecodedPiece(position, self.rate, samples_of(frame))
            position += BLOCK

    def _packet_pieces(
        self, start: int, stop: float, on_damage: OnDamage
    ) -> Iterator[DecodedPiece]:
        """Decode packet by packet, from the resync point before `start` until past `stop`."""

        def if_inside(damage: Span) -> None:
            # Before `start` the decoder is settling, and the last packet may just be cut short.
            last = self.length / self.rate - _WARM_UP * self.cut_short
            if start / self.rate <= damage.end and damage.start < last:
                on_damage(damage)

        resync_point, margin = self._resync_point_before(start), _WARM_UP
        while True:
            with media.open_container(self.file) as container:
                seeking = self.seekable and resync_point > margin
                if not seeking or media.seek(container, self.origin + resync_point - margin):
                    frames = self._frames(container, if_inside)
                    first = next(frames, None)
                    if first and not (seeking and self._time_of(first) >= resync_point):
                        pieces = self._on_timeline(chain([first], frames), if_inside)
                        yield from takewhile(lambda each: each.time < stop / self.rate, pieces)
                        return
                if not seeking or start >= self.length + self.rate:
                    return
            margin *= 8  # the seek landed late: in a gap, or where the file has no index

    def _frames(self, container: InputContainer, on_damage: OnDamage) -> Iterator[av.AudioFrame]:
        stream = container.streams[self.index]
        assert stream.codec_context is not None
        stream.codec_context.options = {"err_detect": self.error_detection}
        for packet in chain(media.packets_of(container, [stream]), [None]):
            frames = media.decoded(stream, packet)
            if frames is not None:
                yield from frames
            elif packet is not None and packet.pts is not None:
                seconds = float(packet.pts * stream.time_base) - self.origin
                on_damage(Span(seconds, seconds))

    def _on_timeline(
        self, frames: Iterator[av.AudioFrame], on_damage: OnDamage
    ) -> Iterator[DecodedPiece]:
        """Lay frames end to end. A new piece starts at a jump, a resync point or a new format."""
        tolerance = 2 * _TIMESTAMP_ERROR if self._steady else _JITTER
        pending: list[av.AudioFrame] = []
        first, end, rate, shift = 0, 0, self.rate, 0.0
        frame_format, interval = None, None
        for frame in frames:
            expected = end / rate
            timestamp = frame.time if self.use_timestamps else None
            seconds = expected if timestamp is None else timestamp - self.origin + shift
            if frame_format and seconds < expected - media.RESTART:
                shift, seconds = shift + expected - seconds, expected
            elif frame_format and seconds > expected + self.min_gap:
                on_damage(Span(expected, seconds))
            now = _format_of(frame), seconds // _RESYNC_INTERVAL
            moved = now != (frame_format, interval) or abs(seconds - expected) > tolerance
            if pending and (moved or end - first >= BLOCK):
                yield DecodedPiece(first, rate, concatenate_frames(pending))
                pending, first = [], end
            if moved:
                check_duration(self.file.path, seconds)
                (frame_format, interval), rate = now, frame.rate
                first = end = self._on_grid(round(seconds * rate))
            pending.append(frame)
            end += frame.samples
        yield DecodedPiece(first, rate, concatenate_frames(pending))

    def _time_of(self, frame: av.AudioFrame) -> Seconds:
        return 0.0 if frame.time is None else frame.time - self.origin

    def _position_of(self, frame: av.AudioFrame) -> int:
        return round(self._time_of(frame) * frame.rate)

    def _on_grid(self, position: int) -> int:
        steps = round((position - self._grid_origin) / self._grid)
        nearest = self._grid_origin + steps * self._grid
        return nearest if abs(nearest - position) <= 2 * _TIMESTAMP_ERROR * self.rate else position


class FlacReader(ContainerReader):
    """A FLAC. Damage can decode to loud noise without an error, so every checksum is verified."""

    min_gap = _TIMESTAMP_ERROR  # its timestamps count samples
    error_detection = "crccheck+explode"

    def _bulk_pieces(self, start: int) -> Iterator[DecodedPiece]:
        """Decode with libsndfile up to any damage. FFmpeg's amovie filter ignores checksums."""
        with suppress(soundfile.LibsndfileError), open_sound_file(self.file) as sound:
            dtype = "int16" if sound.subtype == "PCM_16" else "float32"
            sound.seek(start + round(self.origin * self.rate))
            for position in range(start, self.length - BLOCK, BLOCK):
                samples = sound.read(BLOCK, dtype, always_2d=True)
                if len(samples) < BLOCK:
                    return
                yield DecodedPiece(position, self.rate, samples.T)


def _format_of(frame: av.AudioFrame) -> tuple[int, str, str]:
    return frame.rate, frame.format.name, frame.layout.name


def open_streams(
    file: ByteRange, container: InputContainer, faults: Faults
) -> list[ContainerReader]:
    """A reader for every audio stream that can be decoded."""
    indices = [stream.index for stream in container.streams.audio]
    starts = {index: media.first_frames(file, index, FIRST_FRAMES) for index in indices}
    if not any(starts.values()):
        raise InputError(f"{file.path}: its sound is empty or cannot be decoded. Export it again.")
    for number, index in enumerate(indices, 1):
        if not starts[index]:
            faults.notes.add(
                f"{file.path}: audio stream {number} is empty or cannot be decoded; it is left out."
            )
    origin = media.first_timestamp(container, starts.values())
    flac = container.format.name == "flac"
    if flac and origin and _starts_with_damage(file):  # else it was cut from a longer one
        faults.damaged([Span(0, origin)])
        origin = 0.0
    reader = FlacReader if flac else ContainerReader
    readers = [
        reader(file, index, frames, origin, faults) for index, frames in starts.items() if frames
    ]
    _set_lengths(file, container, readers, faults)
    return readers


def _starts_with_damage(file: ByteRange) -> bool:
    with media.open_container(file) as container:
        stream = container.streams.audio[0]
        stream.codec_context.options = {"err_detect": FlacReader.error_detection}
        return media.decoded(stream, next(media.packets_of(container, [stream]))) is None


def _set_lengths(
    file: ByteRange, container: InputContainer, readers: list[ContainerReader], faults: Faults
) -> None:
    """Take each stream's length from its last packet, since headers are missing or wrong."""
    origin, demuxer = readers[0].origin, container.format.name.split(",")[0]
    declared = _declared_duration(file, container, demuxer)
    ends = media.StreamEnds({})
    near_end = origin + declared - media.TAIL
    at_tail = declared and demuxer in _SEEKS_TO_END and media.seek(container, near_end)
    if at_tail or demuxer == "flv":  # the declared duration is the longest stream's
        ends = media.stream_ends(container, list(container.streams))
    last_timestamp = max(ends.times.values(), default=0)
    if ends.restarts or any(reader.index not in ends.times for reader in readers):
        with media.open_container(file) as again:
            ends = media.stream_ends(again, [again.streams[each.index] for each in readers])
    for reader in readers:
        reader.length = round((ends.times.get(reader.index, origin) - origin) * reader.rate)
    seconds = max(reader.length / reader.rate for reader in readers)
    short = max(last_timestamp, seconds) < declared - DURATION_ERROR
    cut_short = (
        short
        or ends.partial_packet
        or (demuxer == "ogg" and ends_inside_ogg_page(file))
        or (demuxer in _ENDS_WITH_PACKET and not any(file.read(-_UNWRITTEN_BYTES, file.size)))
    )
    if short and demuxer == "avi" and int.from_bytes(file.read(4, 4), "little") < file.size:
        faults.notes.add(  # all its bytes are there, and its packets have no timestamps
            f"{file.path}: {declared - seconds:.1f} s of its audio are damaged and left out, "
            "so later times may be shifted."
        )
    elif cut_short:
        faults.cut_short(seconds, declared - origin * (demuxer == "matroska") if short else None)
    for reader in readers:
        reader.cut_short = cut_short
        # FFmpeg times a compressed WAV by a rounded byte rate.
        reader.use_timestamps = demuxer != "wav"
        # An MXF's index is at its end.
        reader.seekable = not (demuxer == "wav" or ends.restarts or (short and demuxer == "mxf"))


def _declared_duration(file: ByteRange, container: InputContainer, demuxer: str) -> Seconds:
    """The duration in the header, or 0 where there is none or only a placeholder."""
    if demuxer == "asf":
        seconds = asf_duration(file)
    elif demuxer == "avi":  # FFmpeg scales its duration down to what is left
        seconds = max(float(each.frames * each.time_base) for each in container.streams.audio)
    else:
        seconds = (container.duration or 0) / av.time_base * (demuxer in _DECLARES_DURATION)
    return seconds if 0 < seconds < MAX_SECONDS else 0.0
