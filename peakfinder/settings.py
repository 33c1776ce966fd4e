"""The options that say how a recording and its transcript are read and measured."""

import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import isfinite
from typing import Any, TypedDict, TypeVar

from peakfinder.core import WindowGrid
from peakfinder.errors import InputError
from peakfinder.io.files import PathLike

Function = TypeVar("Function", bound=Callable[..., Any])

# The lowest and highest that a user may ask for.
_FLOOR_LIMITS_HZ = (30, 1000)
_CEILING_LIMITS_HZ = (100, 3000)


@dataclass(frozen=True, kw_only=True)
class Settings:
    """Every field is a keyword of the API's functions and an option of the commands."""

    window: float = 10.0  # seconds
    hop: float = 1.0  # seconds
    engine: str = "fast"  # or "praat"
    pitch_floor_hz: float | None = None  # None adapts to the voices
    pitch_ceiling_hz: float | None = None
    speaker: str | None = None  # keep this speaker's voice and words only
    num_speakers: int | None = None  # None finds their number
    names: str | Sequence[str] | None = None  # for Speaker 1, Speaker 2 ...; text has commas
    turns: PathLike | None = None  # a file that says who speaks when
    speaker_model: PathLike | None = None  # an ONNX speaker embedder that refines the turns
    channel: int | None = None  # counted from 1
    track: int | None = None  # an audio stream of a container, counted from 1
    join: bool = False  # several files are consecutive parts, not simultaneous tracks
    language: str | None = None
    lexicon: PathLike | None = None  # a name or a file
    tier: str | None = None  # of a TextGrid or an ELAN file
    offset: float | None = None  # seconds added to the transcript's times
    transcribe: bool = False
    whisper: PathLike | None = None  # a checkpoint's name or folder; None for the default

    def __post_init__(self) -> None:
        WindowGrid(0, self.window, self.hop)  # refuses a window or hop that is not positive
        if self.engine not in ("fast", "praat"):
            raise InputError(f"--engine must be fast or praat, not {self.engine!r}.")
        floor, ceiling = self.pitch_floor_hz, self.pitch_ceiling_hz
        for name, hertz, (low, high) in (
            ("floor", floor, _FLOOR_LIMITS_HZ),
            ("ceiling", ceiling, _CEILING_LIMITS_HZ),
        ):
            if hertz is not None and not low <= hertz <= high:
                raise InputError(f"--pitch-{name} must be from {low} to {high} Hz, not {hertz:g}.")
        if floor and ceiling and floor >= ceiling:
            raise InputError(f"--pitch-floor {floor:g} must be below --pitch-ceiling {ceiling:g}.")
        if self.num_speakers is not None and self.num_speakers < 1:
            raise InputError(f"--num-speakers must be at least 1, not {self.num_speakers}.")
        if self.turns and (self.num_speakers or self.speaker_model):
            raise InputError(
                "--turns says who speaks when. Drop --num-speakers and --speaker-model."
            )
        if not isfinite(self.offset or 0):
            raise InputError(f"--offset must be a number of seconds, not {self.offset}.")


class SettingsKeywords(TypedDict, total=False):
    """The fields of `Settings` as keyword arguments, for editors and mypy."""

    window: float
    hop: float
    engine: str
    pitch_floor_hz: float | None
    pitch_ceiling_hz: float | None
    speaker: str | None
    num_speakers: int | None
    names: str | Sequence[str] | None
    turns: PathLike | None
    speaker_model: PathLike | None
    channel: int | None
    track: int | None
    join: bool
    language: str | None
    lexicon: PathLike | None
    tier: str | None
    offset: float | None
    transcribe: bool
    whisper: PathLike | None


def takes_settings(function: Function) -> Function:
    """Show a function's `**settings` to `help` and `inspect` as keywords with their defaults."""
    signature = inspect.signature(function)
    *own, _ = signature.parameters.values()
    parameters = [*own, *inspect.signature(Settings).parameters.values()]
    vars(function)["__signature__"] = signature.replace(parameters=parameters)
    return function
