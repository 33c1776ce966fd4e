"""Where each voice speaks, packed into the 30 s that Whisper hears at a time.

Whisper makes up words for silence and music, so it is given speech alone, as found by the Silero
detector that comes with faster-whisper. Only frame numbers are kept; the audio is read again.
"""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from itertools import repeat

import numpy as np

from peakfinder.audio import Recording
from peakfinder.core import FRAMES_PER_SECOND, Contours
from peakfinder.core.series import sliding
from peakfinder.io.parallel import cores

RATE = 16_000  # what Whisper and Silero hear
SAMPLES_PER_FRAME = RATE // FRAMES_PER_SECOND
WINDOW = 2980  # frames; Whisper's 30 s, less a little silence that tells it to stop
_CUT_SEARCH = 900  # frames before a full window's end in which we look for a pause
_BLOCK = 3200  # frames given to the detector at a time; whole steps of its 512 samples
_WARM_UP = 160  # frames of the block before, since the detector has a memory
_STEP = 512
_SURE, POSSIBLE = 0.5, 0.35  # Silero's own thresholds for starting and for going on
_MARGIN = 40  # frames kept on either side of speech
_LOUD_DB = 80.0  # the level to which each voice's loudest frames are brought
_LEAK_MARGIN_DB = 10.0


@dataclass(frozen=True, eq=False)
class Voice:
    """One speaker's channel, track or file, or the whole of an ordinary recording."""

    name: str
    audio: Recording
    level_db: np.ndarray  # per frame, with the gain; 0 in digital silence
    gain: float

    def samples(self, first: int, last: int) -> np.ndarray:
        """The audio of frames `first` up to `last`."""
        seconds = first / FRAMES_PER_SECOND, last / FRAMES_PER_SECOND
        return self.audio.excerpt(*seconds, RATE) * np.float32(self.gain)


@dataclass(frozen=True, eq=False)
class Passage:
    """Up to 30 s of one voice's speech, with its long pauses shortened."""

    voice: Voice
    frames: np.ndarray  # the recording's frame for each of ours
    speech: np.ndarray  # the detector's probability for each

    def __len__(self) -> int:
        return len(self.frames)

    def __getitem__(self, part: slice) -> "Passage":
        return Passage(self.voice, self.frames[part], self.speech[part])

    @property
    def has_speech(self) -> bool:
        return bool((self.speech > _SURE).any())

    def samples(self) -> np.ndarray:
        pieces = []
        # To decode through a short gap is quicker than to seek past it.
        for near in np.split(self.frames, np.flatnonzero(np.diff(self.frames) > 1000) + 1):
            audio = self.voice.samples(near[0], near[-1] + 1)
            pieces.append(audio.reshape(-1, SAMPLES_PER_FRAME)[near - near[0]].ravel())
        return np.concatenate(pieces)

    def best_cut(self, first: int, last: int) -> int:
        """The frame from `first` up to `last` that is most surely a pause; late ones win ties."""
        level = self.voice.level_db[self.frames]
        quiet = np.clip((np.percentile(level, 90) - level) / 30, 0, 1) + 1 - self.speech
        pause = np.convolve(quiet, np.bartlett(61) / 15, "same")
        return first + int(np.argmax(pause[first:last] + np.arange(last - first) * 0.001))


def runs(mask: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Where each run of True starts, and where it has ended."""
    edges = np.flatnonzero(np.diff(mask, prepend=False, append=False))
    return edges[::2], edges[1::2]


def voices_of(recording: Recording, contours: Sequence[Contours]) -> list[Voice]:
    """Each voice by itself, at a common level. `contours` has one set for each, in order."""
    solos = [
        (name, replace(recording, streams=(replace(stream, mixes=(mix,), voices=(name,)),)))
        for stream in recording.streams
        for mix, name in zip(stream.mixes, stream.voices, strict=True)
    ]
    voices = []
    for (name, audio), each in zip(solos, contours, strict=True):
        heard = each.intensity_db[np.isfinite(each.intensity_db)]
        gain_db = round(_LOUD_DB - np.percentile(heard, 99.5)) if len(heard) else 0
        level = np.zeros(max(map(len, contours)), np.float32)
        level[: len(each)] = np.nan_to_num(each.intensity_db + gain_db).clip(0)
        voices.append(Voice(name, audio, level, 10 ** (gain_db / 20)))
    return voices


def find_passages(voices: Sequence[Voice], advance: Callable[[float], None]) -> list[Passage]:
    """Every voice's speech. `advance` is told the frames that have been listened to."""

    def listen(voice: Voice, first: int) -> np.ndarray:
        probability = _speech_probability(voice, first)
        advance(len(probability))
        return probability

    passages: list[Passage] = []
    for voice in voices:
        with ThreadPoolExecutor(cores()) as pool:
            blocks = pool.map(listen, repeat(voice), range(0, len(voice.level_db), _BLOCK))
            speech = np.concatenate([np.zeros(0, np.float32), *blocks])
        for other in voices:
            if other is not voice:
                speech[leakage(voice, other)] = 0
        kept = np.zeros(len(speech), bool)
        for start, end in zip(*runs(speech > POSSIBLE), strict=True):
            if np.count_nonzero(speech[start:end] > _SURE) >= 10:
                kept[max(start - _MARGIN, 0) : end + _MARGIN] = True
        passages += pack(Passage(voice, np.flatnonzero(kept), speech[kept]))
    return passages


def _speech_probability(voice: Voice, first: int) -> np.ndarray:
    from faster_whisper.vad import get_vad_model

    last = min(first + _BLOCK, len(voice.level_db))
    if not voice.level_db[first:last].any():
        return np.zeros(last - first, np.float32)
    audio = voice.samples(first - _WARM_UP, last)
    steps = get_vad_model()(np.pad(audio, (0, -len(audio) % _STEP))).ravel()
    return steps[(np.arange(last - first) + _WARM_UP) * SAMPLES_PER_FRAME // _STEP]


def leakage(voice: Voice, other: Voice) -> np.ndarray:
    """The frames in which `voice` holds no more than its microphone picks up of `other`."""
    own, theirs = voice.level_db, other.level_db
    leak, back = _leak_db(own, theirs), _leak_db(theirs, own)
    # Where each seems to explain the other there is one talker, who belongs to the louder one.
    if leak + back > -2 * _LEAK_MARGIN_DB and voice.gain <= other.gain:
        return np.zeros(len(own), bool)
    # A room rings on for a few tenths of a second, and the detector is as slow.
    return sliding(np.maximum, own, 10) < sliding(np.maximum, theirs, 25) + leak + _LEAK_MARGIN_DB


def _leak_db(own: np.ndarray, theirs: np.ndarray) -> float:
    """How our level compares with theirs while they talk, in the moments when we least do."""
    own, theirs = sliding(np.maximum, own, 10), sliding(np.maximum, theirs, 10)
    talking = theirs > _LOUD_DB - 10
    return float(np.percentile((own - theirs)[talking], 10)) if talking.any() else -np.inf


def pack(speech: Passage) -> Iterator[Passage]:
    """Cut any length of speech at its pauses, into passages that Whisper can hear."""
    while len(speech) > WINDOW:
        cut = speech[: WINDOW + 50].best_cut(WINDOW - _CUT_SEARCH, WINDOW)
        yield speech[:cut]
        speech = speech[cut:]
    if speech.has_speech:
        yield speech
