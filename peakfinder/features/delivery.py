"""How each step of speech departs from its speaker's usual pitch, level and brightness.

Lengths count steps of the speaker's own voiced speech, of which a second of talk has about 7.
The constants were set by hand, on the ICSI meetings and on spliced EmoDB.
"""

from dataclasses import dataclass

import numpy as np

from peakfinder.core import Analysis, Sound, step_at
from peakfinder.core.series import in_ranges, moving_mean, sigmoid
from peakfinder.features.speaker_steps import SpeakerSteps, speaker_steps

# A change of level that lasts this long, with no rise in the voice, is a change of gain.
_GAIN_CHANGE_STEPS, _BRIEF_GAIN_CHANGE_STEPS = 128, 16
_MICROPHONE_CHANGE_STEPS = 32  # likewise, for a change of brightness
_LEAST_CHANGE_DB = 3.5  # a smaller change may be the speaker's own
_DB_PER_SEMITONE = 2.0  # the most that a raised voice gains in level as its pitch rises
PITCH_LIMITS_SEMITONES = (-5.0, 12.0)  # beyond them lie mostly the tracker's octave errors
LEVEL_LIMIT_DB, _LOUDNESS_LIMIT = 15.0, 3.0
_BASELINE_STEPS = 200  # that show what is usual for a speaker; about half a minute of talk
_PHRASE_REACH_STEPS, _BRIGHTNESS_REACH_STEPS = 5, 7  # on either side


@dataclass(frozen=True, eq=False)
class Delivery:
    """A row per step of each speaker's voiced speech, in order of time."""

    step: np.ndarray
    speaker: np.ndarray  # the speaker's place in the turns' `speakers`
    weight: np.ndarray
    certainty: np.ndarray  # below 1 for a speaker who says too little to show what is usual
    arousal: np.ndarray  # 0 to 1, on one scale for all speakers; NaN if unknown, or during a sound
    pitch: np.ndarray  # semitones above the speaker's usual
    phrase_pitch: np.ndarray  # the same, averaged over about two seconds
    loudness_db: np.ndarray  # above the speaker's usual, with changes of gain taken out
    loudness: np.ndarray  # the same, in standard deviations
    brightness_db: np.ndarray  # above the speaker's usual, over about two seconds, or NaN
    arousal_rise: np.ndarray  # above the speaker's usual, or NaN


def measure_delivery(analysis: Analysis) -> Delivery | None:
    """All speakers' departures, or None where nobody speaks.

    Speech during a sound counts as usual, since its pitch and level may be the sound's.
    """
    numbers = {name: number for number, name in enumerate(analysis.turns.speakers)}
    parts = []
    for own in speaker_steps(analysis):
        clear = ~_during_sounds(own.step, analysis.sounds)
        departures = np.zeros((6, len(clear)), np.float32)
        if clear.any():
            departures[:, clear] = _departures(own, clear)
        speaker = np.full(len(clear), numbers[own.speaker])
        certainty = np.full(len(clear), min(clear.sum() / _BASELINE_STEPS, 1), np.float32)
        arousal = np.where(clear, own.arousal, np.nan)
        parts.append((own.step, speaker, own.weight, certainty, arousal, *departures))
    if not parts:
        return None
    columns = [np.concatenate(each) for each in zip(*parts, strict=True)]
    order = np.argsort(columns[0], kind="stable")
    return Delivery(*(column[order] for column in columns))


def _during_sounds(step: np.ndarray, sounds: tuple[Sound, ...]) -> np.ndarray:
    """Music under most of a speaker's speech is left aside: it is part of what is usual."""

    def during(chosen: list[Sound]) -> np.ndarray:
        first, last = step_at(np.reshape([each[:2] for each in chosen], (-1, 2))).T
        return in_ranges(first, last + 1, step[-1] + 1)[step]

    music = during([each for each in sounds if each.kind == "music"])
    return during([each for each in sounds if each.kind != "music"]) | music & (music.mean() < 0.5)


def _departures(own: SpeakerSteps, rows: np.ndarray) -> tuple[np.ndarray, ...]:
    """The last six columns of Delivery, for these rows of one speaker."""
    weight = own.weight[rows]

    def smooth(values: np.ndarray, reach: int) -> np.ndarray:
        return moving_mean(values * weight, reach) / moving_mean(weight, reach)

    def centred(values: np.ndarray) -> np.ndarray:
        return values - np.median(values)

    def lasting_part(values: np.ndarray, steps: int) -> np.ndarray:
        return centred(_opening(smooth(values, min(steps // 5, 10)), steps))

    def without_equipment(values_db: np.ndarray, steps: int, voice_rise: np.ndarray) -> np.ndarray:
        """Remove each large change that lasts `steps`, but for what `voice_rise` explains."""
        change_db = lasting_part(values_db, steps)
        explained_db = _DB_PER_SEMITONE * np.maximum(lasting_part(voice_rise, steps) - 0.5, 0)
        change_db -= change_db.clip(0, explained_db)
        return centred(values_db - change_db * sigmoid(np.abs(change_db) - _LEAST_CHANGE_DB))

    # A raised voice is higher and brighter too. Other changes come from gain and microphones.
    pitch = centred(own.semitones[rows]).clip(*PITCH_LIMITS_SEMITONES)
    phrase_pitch, brightness = smooth(pitch, _PHRASE_REACH_STEPS), own.brightness_db[rows]
    level = without_equipment(own.level_db[rows], _GAIN_CHANGE_STEPS, pitch)
    if not np.isnan(brightness[0]):
        brightness = without_equipment(brightness, _MICROPHONE_CHANGE_STEPS, pitch)
        brightness = smooth(brightness, _BRIGHTNESS_REACH_STEPS)
        rise = np.minimum(brightness, phrase_pitch)
        level = without_equipment(level, _BRIEF_GAIN_CHANGE_STEPS, rise)
    level = level.clip(-LEVEL_LIMIT_DB, LEVEL_LIMIT_DB)
    loudness = (level / (level.std() + 0.5)).clip(-_LOUDNESS_LIMIT, _LOUDNESS_LIMIT)
    return pitch, phrase_pitch, level, loudness, brightness, centred(own.arousal[rows])


def _opening(values: np.ndarray, length: int) -> np.ndarray:
    """The series less every rise that is shorter than `length`, a power of two. Edges stay sharp.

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
