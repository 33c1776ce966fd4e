"""Each track's speech, packed into the 30 s that Whisper takes at a time.

Whisper makes up words for silence and music, so it is given speech alone, as found by the Silero
detector that comes with faster-whisper. Only frame numbers are kept; the audio is read again.
"""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from itertools import repeat

import numpy as np
from numpy.typing import ArrayLike

from peakfinder.analysis.crosstalk import crosstalk
from peakfinder.audio import Recording
from peakfinder.core import FRAMES_PER_SECOND, FRAMES_PER_STEP, Contours
from peakfinder.core.series import runs
from peakfinder.io.parallel import cores

RATE_HZ = 16_000  # of the audio that Whisper and Silero take
SAMPLES_PER_FRAME = RATE_HZ // FRAMES_PER_SECOND
CHUNK_FRAMES = 2980  # Whisper's 30 s, less a little silence that tells it to stop
_DETECTOR_HOP_SAMPLES = 512  # Silero's
_SPEECH_STARTS, SPEECH_CONTINUES = 0.5, 0.35  # Silero's own thresholds on its probability
# The rest are set by hand.
_BLOCK_FRAMES = 3200  # given to the detector at a time; a whole number of its hops
_WARM_UP_FRAMES = 160  # of the block before, since the detector is recurrent
_MIN_SPEECH_FRAMES = 10
_MARGIN_FRAMES = 40  # kept on either side of speech
_CUT_SEARCH_FRAMES = 900  # before a full chunk's end, in which a pause is sought
_LOUD_DB = 80.0  # the level to which each track's loudest frames are brought
_PAUSE_DEPTH_DB = 30.0  # this far below loud speech, a frame counts fully as a pause
_PAUSE_WINDOW_FRAMES = 61  # over which that measure is smoothed


@dataclass(frozen=True, eq=False)
class NormalisedTrack:
    """One speaker's channel, track or file, or a whole ordinary recording, at a set level."""

    name: str
    audio: Recording
    level_db: np.ndarray  # per frame, with the gain; 0 in digital silence
    gain: float
    crosstalk: np.ndarray  # per frame: whether it holds only another track's speaker

    def samples(self, first: ArrayLike, stop: ArrayLike) -> np.ndarray:
        """The audio of each range of frames, end to end."""
        spans = np.column_stack([first, stop]) / FRAMES_PER_SECOND
        return np.concatenate(self.audio.excerpts(spans.tolist(), RATE_HZ)) * np.float32(self.gain)


@dataclass(frozen=True, eq=False)
class Chunk:
    """Up to 30 s of one track's speech, with its long pauses shortened."""

    track: NormalisedTrack
    frames: np.ndarray  # the recording's frames that it consists of
    speech: np.ndarray  # the detector's probability for each

    def __len__(self) -> int:
        return len(self.frames)

    def __getitem__(self, part: slice) -> "Chunk":
        return Chunk(self.track, self.frames[part], self.speech[part])

    @property
    def has_speech(self) -> bool:
        return bool((self.speech > _SPEECH_STARTS).any())

    def samples(self) -> np.ndarray:
        breaks = np.flatnonzero(np.diff(self.frames) > 1)
        return self.track.samples(self.frames[[0, *breaks + 1]], self.frames[[*breaks, -1]] + 1)

    def best_cut(self, first: int, last: int) -> int:
        """The frame from `first` up to `last` that is likeliest a pause; the later wins a tie."""
        level = self.track.level_db[self.frames]
        quiet = (
            np.clip((np.percentile(level, 90) - level) / _PAUSE_DEPTH_DB, 0, 1) + 1 - self.speech
        )
        pause = np.convolve(quiet, np.bartlett(_PAUSE_WINDOW_FRAMES) / 15, "same")
        return first + int(np.argmax(pause[first:last] + np.arange(last - first) * 0.001))


def normalised_tracks(recording: Recording, contours: Sequence[Contours]) -> list[NormalisedTrack]:
    """Each track by itself, at a common level. `contours` has one set for each, in order."""
    separate = [
        (name, replace(recording, streams=(replace(stream, mixes=(mix,), voices=(name,)),)))
        for stream in recording.streams
        for mix, name in zip(stream.mixes, stream.voices, strict=True)
    ]
    tracks = []
    for (name, audio), each, steps in zip(separate, contours, crosstalk(contours), strict=True):
        sounding = each.intensity_db[np.isfinite(each.intensity_db)]
        gain_db = round(_LOUD_DB - np.percentile(sounding, 99.5)) if len(sounding) else 0
        level = np.zeros(max(map(len, contours)), np.float32)
        level[: len(each)] = np.nan_to_num(each.intensity_db + gain_db).clip(0)
        is_crosstalk = steps.repeat(FRAMES_PER_STEP)[: len(level)]
        tracks.append(NormalisedTrack(name, audio, level, 10 ** (gain_db / 20), is_crosstalk))
    return tracks


def find_chunks(tracks: Sequence[NormalisedTrack], advance: Callable[[float], None]) -> list[Chunk]:
    """Every track's speech. `advance` is told the frames that are done."""

    def detect(track: NormalisedTrack, first: int) -> np.ndarray:
        probability = _speech_probability(track, first)
        advance(len(probability))
        return probability

    chunks: list[Chunk] = []
    for track in tracks:
        with ThreadPoolExecutor(cores()) as pool:
            blocks = pool.map(detect, repeat(track), range(0, len(track.level_db), _BLOCK_FRAMES))
            speech = np.concatenate([np.zeros(0, np.float32), *blocks])
        speech[track.crosstalk] = 0
        kept = np.zeros(len(speech), bool)
        for start, end in zip(*runs(speech > SPEECH_CONTINUES), strict=True):
            if np.count_nonzero(speech[start:end] > _SPEECH_STARTS) >= _MIN_SPEECH_FRAMES:
                kept[max(start - _MARGIN_FRAMES, 0) : end + _MARGIN_FRAMES] = True
        chunks += cut_at_pauses(Chunk(track, np.flatnonzero(kept), speech[kept]))
    return chunks


def _speech_probability(track: NormalisedTrack, first: int) -> np.ndarray:
    from faster_whisper.vad import get_vad_model

    last = min(first + _BLOCK_FRAMES, len(track.level_db))
    if not track.level_db[first:last].any():
        return np.zeros(last - first, np.float32)
    audio = track.samples(first - _WARM_UP_FRAMES, last)
    hops = get_vad_model()(np.pad(audio, (0, -len(audio) % _DETECTOR_HOP_SAMPLES))).ravel()
    return hops[
        (np.arange(last - first) + _WARM_UP_FRAMES) * SAMPLES_PER_FRAME // _DETECTOR_HOP_SAMPLES
    ]


def cut_at_pauses(speech: Chunk) -> Iterator[Chunk]:
    """Cut any length of speech at its pauses, into chunks of Whisper's length."""
    while len(speech) > CHUNK_FRAMES:
        cut = speech[: CHUNK_FRAMES + 50].best_cut(CHUNK_FRAMES - _CUT_SEARCH_FRAMES, CHUNK_FRAMES)
        yield speech[:cut]
        speech = speech[cut:]
    if speech.has_speech:
        yield speech
