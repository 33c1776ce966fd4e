"""Excerpts of recordings as one track of sound, encoded one excerpt at a time."""

from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

import av
import numpy as np
from av.container import OutputContainer

from peakfinder.audio import Recording
from peakfinder.core import Seconds, Span

FADE: Seconds = 0.005  # at each cut; set by hand, to remove a click and spare a consonant
_LOSSLESS = ("pcm_s16le", "flac")  # these keep the source's sample rate
_LOSSY_RATE = 48_000  # Hz; video's usual rate, which AAC, MP3 and Opus all have
_BIT_RATE = 96_000  # of each channel

Source = tuple[Recording, Span]


class Placement(NamedTuple):
    """Where an excerpt lies in the file that was written."""

    span: Span  # of its recording
    delay: Seconds  # from the recording's time to the file's


def fade_in(sound: np.ndarray, rate: int) -> None:
    """Fade the start of each row, in place. Given a reversed view, this fades out."""
    opening = sound[:, : round(FADE * rate)]
    opening *= np.linspace(0, 1, opening.shape[1], endpoint=False)


class SoundTrack:
    """An audio stream that is being written. It is stereo if any of the recordings is."""

    def __init__(self, output: OutputContainer, codec: str, sources: Sequence[Source]) -> None:
        own_rate = max(each.rate for recording, _ in sources for each in recording.streams)
        self.rate = own_rate if codec in _LOSSLESS else _LOSSY_RATE
        self.length = 0  # samples so far
        self._channels = max(len(recording.sides()) for recording, _ in sources)
        self._layout = "mono" if self._channels == 1 else "stereo"
        stream = output.add_stream(codec, self.rate, layout=self._layout)
        assert isinstance(stream, av.AudioStream)
        if codec not in _LOSSLESS:
            stream.codec_context.bit_rate = _BIT_RATE * self._channels
        self._output, self._stream = output, stream

    def read(self, recording: Recording, span: Span) -> np.ndarray:
        """A span's sound as this track takes it: a row per channel, faded in."""
        sides = [side.excerpt(*span, self.rate) for side in recording.sides()]
        sound = np.stack(sides * (self._channels // len(sides)))
        sound /= np.abs(sound).max(initial=1)  # several voices can add up past full scale
        fade_in(sound, self.rate)
        return sound

    def append(self, sound: np.ndarray) -> None:
        """Encode samples, a second at a time."""
        for first in range(0, sound.shape[1], self.rate):
            block = np.ascontiguousarray(sound[:, first : first + self.rate])
            frame = av.AudioFrame.from_ndarray(block, "fltp", self._layout)
            frame.rate, frame.pts, frame.time_base = self.rate, self.length, Fraction(1, self.rate)
            self.length += block.shape[1]
            self._output.mux(self._stream.encode(frame))

    def finish(self) -> None:
        """Write what the encoder still holds."""
        self._output.mux(self._stream.encode(None))


def write_sound(sources: Sequence[Source], output: OutputContainer, codec: str) -> list[Placement]:
    """Encode the spans one after another, each to the sample."""
    track, placements = SoundTrack(output, codec, sources), []
    for recording, span in sources:
        placements.append(Placement(span, track.length / track.rate - span.start))
        sound = track.read(recording, span)
        fade_in(sound[:, ::-1], track.rate)
        track.append(sound)
    track.finish()
    return placements
