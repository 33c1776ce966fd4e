"""How each moment of speech departs from its speaker's usual pitch, level and timbre."""

from dataclasses import dataclass

import numpy as np

from peakfinder.analysis.speakers.attribution import Voice
from peakfinder.core.series import moving_mean, sigmoid

# Lengths are in ticks of the speaker's own voiced speech, of which a second of talk has about 7.
_SETTLED, _PHRASES, _BRIEF = 128, 32, 16
_STEP_DB = 3.5  # a smaller change may be the speaker's own
_PITCH_LIMITS = (-5.0, 12.0)  # semitones; beyond them lie mostly the tracker's octave errors


@dataclass(frozen=True, eq=False)
class Delivery:
    """A row per tick of each speaker's voiced speech, in order of time."""

    tick: np.ndarray
    voice: np.ndarray  # the speaker's place in the list of voices
    weight: np.ndarray
    pitch: np.ndarray  # semitones above the speaker's usual
    phrase_pitch: np.ndarray  # the same, averaged over about two seconds
    loudness_db: np.ndarray  # above the speaker's usual, with changes of gain taken out
    loudness: np.ndarray  # the same, in units of the speaker's spread
    brightness_db: np.ndarray  # above the speaker's usual, over about two seconds, or NaN


def delivery_of(voices: list[Voice]) -> Delivery:
    """All the voices' departures, merged."""
    parts = [_departures(voice, number) for number, voice in enumerate(voices)]
    columns = [np.concatenate(each) for each in zip(*parts, strict=True)]
    order = np.argsort(columns[0], kind="stable")
    return Delivery(*(column[order] for column in columns))


def _departures(voice: Voice, number: int) -> tuple[np.ndarray, ...]:
    weight = voice.weight

    def smooth(values: np.ndarray, reach: int) -> np.ndarray:
        return moving_mean(values * weight, reach) / moving_mean(weight, reach)

    def centred(values: np.ndarray) -> np.ndarray:
        return values - np.median(values)

    def lasting(values: np.ndarray, length: int) -> np.ndarray:
        return centred(_opening(smooth(values, min(length // 5, 10)), length))

    def own(values: np.ndarray, length: int, witness: np.ndarray) -> np.ndarray:
        """Less any large change that lasts `length` and that the witness does not rise with."""
        change = lasting(values, length)
        earned_db = 2 * np.maximum(lasting(witness, length) - 0.5, 0)
        change -= change.clip(0, earned_db)
        return centred(values - change * sigmoid(np.abs(change) - _STEP_DB))

    # A voice that is really raised is higher and brighter too. The rest is gain and microphones.
    pitch = centred(voice.semitones).clip(*_PITCH_LIMITS)
    level, brightness = own(voice.level_db, _SETTLED, pitch), voice.brightness_db
    if not np.isnan(brightness[0]):
        brightness = smooth(own(brightness, _PHRASES, pitch), 7)
        level = own(level, _BRIEF, np.minimum(brightness, smooth(pitch, 5)))
    level = level.clip(-15, 15)
    loudness = (level / (level.std() + 0.5)).clip(-3, 3)
    numbers = np.full(len(weight), number)
    return voice.tick, numbers, weight, pitch, smooth(pitch, 5), level, loudness, brightness


def _opening(values: np.ndarray, length: int) -> np.ndarray:
    """The series less every rise that is shorter than `length`, a power of two. Steps stay sharp.

    This is the opening of mathematical morphology: a running minimum, then a running maximum.
    """
    if len(values) <= length:
        return np.full_like(values, values.min())
    shifts = [2**power for power in range(length.bit_length() - 1)]
    for shift in shifts:
        values = np.minimum(values[shift:], values[:-shift])
    values = np.pad(values, length - 1, "edge")
    for shift in shifts:
        values = np.maximum(values[shift:], values[:-shift])
    return values
