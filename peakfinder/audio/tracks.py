"""The audio streams of a container, with every frame at the time that a player gives it.

Timestamps are rounded (Matroska keeps milliseconds), jitter (browsers stamp by the wall clock)
and jump (packets were lost). Frames are therefore laid end to end, and moved to their timestamp
only at a real jump and at the start of each chapter of the timeline. A read begins at a chapter's
start, so it gives the same samples wherever it was asked to begin.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, pairwise, takewhile
from math import gcd, inf
from pathlib import Path

import av
import numpy as np
from av.container import InputContainer

from peakfinder.audio import container as media
from peakfinder.audio.faults import Faults
from peakfinder.audio.mp3 import Mp3Reader
from peakfinder.audio.pieces import Piece, even_blocks, joined, samples_of, with_channels
from peakfinder.audio.reader import BLOCK, Reader, check_duration
from peakfinder.core import Seconds
from peakfinder.core.limits import MAX_SECONDS
from peakfinder.errors import InputError

_CHAPTER: Seconds = 10.0
_WARM_UP: Seconds = 1.0  # decoded and dropped after a seek, while the decoder settles
_ROUNDING: Seconds = 0.0011  # how far two timestamps in milliseconds can be from each other's clock
_JITTER: Seconds = 0.1  # how far an unsteady clock strays without any loss
_FIRST_FRAMES = 64  # that tell whether a clock is steady
_DECLARES_LENGTH = ("mov", "matroska", "flac", "wv")  # and can be trusted to, and to seek
_AAC_RATES = (96000, 88200, 64000, 48000, 44100, 32000, 24000, 22050, 16000, 12000, 11025, 8000)


class Track:
    """One audio stream of a container."""

    length: int
    cut_short: bool
    seek_cost: Seconds
    seekable = True  # False where a time is no address, so that every read starts at the top
    stamped = True  # False where FFmpeg has made the timestamps up, and wrongly

    def __init__(
        self, path: Path, index: int, frames: list[av.AudioFrame], origin: Seconds, faults: Faults
    ) -> None:
        self.path, self.index, self.faults = path, index, faults
        self.origin = origin
        self.rate, self.channels = frames[0].rate, frames[0].layout.nb_channels
        self._noted = False
        stamps = np.array([self._stamp(frame) for frame in frames])
        sizes = [frame.samples for frame in frames]
        positions = stamps[0] + np.cumsum([0, *sizes[:-1]])
        error = np.abs(stamps - positions).max()
        self._steady = error <= _ROUNDING * self.rate
        # Rounded timestamps are mended by the grid on which this codec's frames start.
        grid = gcd(*sizes[1:-1])
        self._grid = grid if error and self._steady and grid > _ROUNDING * self.rate else 1
        self._exact = not error or self._grid > 1
        self._phase = int(positions[-1])

    def blocks(self, start: int) -> Iterator[np.ndarray]:
        return even_blocks(self._pieces(start), start, self.rate, self.channels)

    def snippets(self, starts: Iterable[int], size: int) -> Iterator[np.ndarray]:
        with media.open_container(self.path) as container:
            stream = container.streams[self.index]
            packets, tick = media.packets_of(container, [stream]), float(stream.time_base)
            reached, shortfall = self.origin, 0.0
            for start in starts:
                seconds = self.origin + start / self.rate
                # A seek lands on the picture's key frame. If that is far back, read on instead.
                if seconds - reached > shortfall + _WARM_UP and media.seek(container, seconds):
                    packets, shortfall = media.packets_of(container, [stream]), 0.0
                frames: list[av.AudioFrame] = []
                for packet in packets:
                    reached = seconds if packet.pts is None else packet.pts * tick
                    shortfall = shortfall or seconds - reached
                    if reached >= seconds:
                        frames += media.decoded(stream, packet) or []
                        if sum(frame.samples for frame in frames[1:]) >= size:
                            break
                alike = (frame for frame in frames[1:] if _form(frame) == _form(frames[-1]))
                yield with_channels(joined(alike), self.channels)

    def _pieces(self, start: int) -> Iterator[Piece]:
        if self._exact and self.seekable:
            for piece in self._regular_blocks(start):
                if piece.position > start:
                    yield from self._carefully(start, piece.position)
                yield piece
                start = max(start, piece.position + BLOCK)
        yield from self._carefully(start)

    def _chapter_before(self, sample: int) -> Seconds:
        return max(sample / self.rate - _WARM_UP, 0) // _CHAPTER * _CHAPTER

    def _regular_blocks(self, start: int) -> Iterator[Piece]:
        """The blocks, decoded in bulk, whose chapter has had no jump in its timestamps so far."""
        seconds = max(self._chapter_before(start) - _WARM_UP, 0)
        slack = _ROUNDING * self.rate * (self._grid > 1)
        position: int | None = None
        regular_from = inf
        frames = media.bulk_frames(self.path, self.index, BLOCK, seconds=seconds)
        for frame, following in pairwise(frames):
            if frame.rate != self.rate:
                return
            if position is None:
                position = self._on_grid(self._stamp(frame))
                at_top = regular_from == inf and not seconds
                regular_from = -inf if at_top else position / self.rate
                check_duration(self.path, position / self.rate)
                if (position - self._phase) % self._grid:
                    return
            if abs(self._stamp(following) - position - BLOCK) > slack:
                position = None
                continue
            if regular_from + _WARM_UP / 2 < self._chapter_before(max(position, start)):
                yield Piece(position, self.rate, samples_of(frame))
            position += BLOCK

    def _carefully(self, start: int, stop: float = inf) -> Iterator[Piece]:
        """Decode packet by packet, from the start of a chapter until `stop` has been passed."""
        chapter, lead = self._chapter_before(start), _WARM_UP
        while True:
            with media.open_container(self.path) as container:
                sought = self.seekable and chapter > lead
                if not sought or media.seek(container, self.origin + chapter - lead):
                    frames = self._frames(container, start / self.rate)
                    first = next(frames, None)
                    if first and (not sought or self._stamp(first) / first.rate < chapter):
                        pieces = self._placed(chain([first], frames))
                        yield from takewhile(lambda each: each.time < stop / self.rate, pieces)
                        return
                if not sought or start >= self.length + self.rate:
                    return
            lead *= 8  # the seek landed late: in a gap, or where the file has no index

    def _frames(self, container: InputContainer, heard_from: Seconds) -> Iterator[av.AudioFrame]:
        stream = container.streams[self.index]
        for packet in chain(media.packets_of(container, [stream]), [None]):
            frames = media.decoded(stream, packet)
            if frames is not None:
                yield from frames
            elif packet is not None and packet.pts is not None and not self._noted:
                seconds = float(packet.pts * stream.time_base) - self.origin
                if heard_from <= seconds < self.length / self.rate - _WARM_UP:
                    self._noted = True
                    self.faults.damaged(self.path, [seconds])

    def _placed(self, frames: Iterator[av.AudioFrame]) -> Iterator[Piece]:
        tolerance = 2 * _ROUNDING if self._steady else _JITTER
        held: list[av.AudioFrame] = []
        first, end, rate, shift = 0, 0, self.rate, 0.0
        form, chapter = None, None
        for frame in frames:
            expected = end / rate
            time = frame.time if self.stamped else None
            seconds = expected if time is None else time - self.origin + shift
            if form and seconds < expected - media.RESET_SECONDS:
                shift, seconds = shift + expected - seconds, expected
            now = _form(frame), seconds // _CHAPTER
            moved = now != (form, chapter) or abs(seconds - expected) > tolerance
            if held and (moved or end - first >= BLOCK):
                yield Piece(first, rate, joined(held))
                held, first = [], end
            if moved:
                check_duration(self.path, seconds)
                (form, chapter), rate = now, frame.rate
                first = end = self._on_grid(round(seconds * rate))
            held.append(frame)
            end += frame.samples
        yield Piece(first, rate, joined(held))

    def _stamp(self, frame: av.AudioFrame) -> int:
        return 0 if frame.time is None else round((frame.time - self.origin) * frame.rate)

    def _on_grid(self, stamp: int) -> int:
        nearest = self._phase + round((stamp - self._phase) / self._grid) * self._grid
        return nearest if abs(nearest - stamp) <= 2 * _ROUNDING * self.rate else stamp


def _form(frame: av.AudioFrame) -> tuple[int, str, str]:
    return frame.rate, frame.format.name, frame.layout.name


def open_tracks(path: Path, faults: Faults) -> Sequence[Reader]:
    """Every audio stream that can be decoded."""
    with media.open_container(path) as container:
        streams = container.streams.audio
        if not streams:
            raise InputError(f"{path}: it has no sound. Name the file that holds the audio.")
        if container.format.name == "mp3" and streams[0].codec_context.name == "mp3float":
            packet = next(media.packets_of(container, streams), None)
            if (
                packet is not None
                and (mp3 := Mp3Reader(path, streams[0], packet.pos or 0, faults)).runs
            ):
                return [mp3]
        starts = {
            each.index: media.first_frames(path, each.index, _FIRST_FRAMES) for each in streams
        }
        if not any(starts.values()):
            raise InputError(f"{path}: its sound is empty or cannot be decoded. Export it again.")
        for number, index in enumerate(starts, 1):
            if not starts[index]:
                faults.notes.add(
                    f"{path}: audio stream {number} is empty or cannot be decoded; it is left out."
                )
        origin = _origin(container, starts.values())
        tracks = [
            Track(path, index, frames, origin, faults) for index, frames in starts.items() if frames
        ]
        _find_ends(path, container, tracks)
    return tracks


def time_origin(path: Path) -> Seconds:
    """The time on a file's own clock that a player shows as zero."""
    with media.open_container(path) as container:
        sounds = [media.first_frames(path, each.index, 1) for each in container.streams.audio]
        return _origin(container, sounds)


def picture_duration(path: Path) -> Seconds:
    """When the picture ends, by its last packets and as a player counts; 0 if there is none."""
    with media.open_container(path) as container:
        if (picture := media.picture_of(container)) is None:
            return 0.0
        origin, index = time_origin(path), picture.index
        # Matroska's duration may count from zero or from its first timestamp; this precedes both.
        media.seek(container, max((container.duration or 0) / av.time_base - 2 * _WARM_UP, origin))
        ends = media.stream_ends(container, [picture]).times
    if not ends:  # the seek passed the end of a file that was cut short
        with media.open_container(path) as container:
            ends = media.stream_ends(container, [container.streams[index]]).times
    return ends.get(index, origin) - origin


def _origin(container: InputContainer, sounds: Iterable[list[av.AudioFrame]]) -> Seconds:
    times = [frames[0].time or 0.0 for frames in sounds if frames]
    if (picture := media.picture_of(container)) and picture.start_time is not None:
        times.append(float(picture.start_time * picture.time_base))
    return min(times)


def _find_ends(path: Path, container: InputContainer, tracks: list[Track]) -> None:
    """Set each track's length from its last packet, since headers are missing or wrong."""
    origin, kind = tracks[0].origin, container.format.name.split(",")[0]
    promised = (container.duration or 0) / av.time_base if kind in _DECLARES_LENGTH else 0
    ending = media.Ending({})
    if promised and media.seek(container, origin + promised - 2 * _WARM_UP):
        ending = media.stream_ends(container, list(container.streams))
    last = max(ending.times.values(), default=0)
    # A FLAC's header is exact. If the end disagrees, it may be that of another that was joined on.
    doubtful = ending.restarted or (kind == "flac" and abs(last - promised) > _ROUNDING)
    if doubtful or any(track.index not in ending.times for track in tracks):
        with media.open_container(path) as again:
            ending = media.stream_ends(again, [again.streams[each.index] for each in tracks])
    for track in tracks:
        track.length = round((ending.times.get(track.index, origin) - origin) * track.rate)
        if kind == "aac" and len(rates := _adts_rates(path)) > 1:
            seconds = sum(1024 * frames / rate for rate, frames in rates.items())
            track.length, track.stamped = round(seconds * track.rate), False
        elif kind == "wav":  # compressed, and timed only by a rounded byte rate
            track.stamped = False
    seconds = max(track.length / track.rate for track in tracks)
    if kind == "avi":  # FFmpeg scales its duration down to what is left
        promised = max(float(each.frames * each.time_base) for each in container.streams.audio)
    elif kind == "mxf":
        promised = (container.duration or 0) / av.time_base
    short = max(last, seconds) < promised - _WARM_UP < MAX_SECONDS  # past it lie placeholders
    if cut_short := short or ending.torn or (kind == "ogg" and _ends_inside_page(path)):
        tracks[0].faults.cut_short(path, seconds, promised if short else None)
    for track in tracks:
        track.cut_short = cut_short
        # Without the index at its end, a seek in an MXF gives wrong times.
        track.seekable = track.stamped and not ending.restarted and not (short and kind == "mxf")
        track.seek_cost = _CHAPTER if track.seekable else inf


def _adts_rates(path: Path) -> Counter[int]:
    """How many frames of a bare AAC file have each rate. FFmpeg times them all by the first."""
    with media.open_container(path) as container:
        packets = media.packets_of(container, container.streams.audio)
        return Counter(
            _AAC_RATES[min(bytes(each)[2] >> 2 & 15, 11)] for each in packets if each.size > 2
        )


def _ends_inside_page(path: Path) -> bool:
    """An Ogg page is 27 bytes of header, a table of sizes, and at most 64 kB (RFC 3533)."""
    with path.open("rb") as file:
        file.seek(max(path.stat().st_size - 2**16, 0))
        page = file.read().rpartition(b"OggS\0")[2]
    return len(page) < 22 or len(page) < 22 + page[21] + sum(page[22 : 22 + page[21]])
