"""Each speaker's voiced speech, a row per step, as the turns assign it."""

from dataclasses import dataclass

import numpy as np

from peakfinder.analysis.coverage import TIMING_ERROR
from peakfinder.core import Analysis, step_at, step_count
from peakfinder.core.contours import VoicedSteps
from peakfinder.core.series import groups, numbered

# Cepstrum 1 weighs 24 bands by a half cosine, so this is 2 * (2 / pi) * sqrt(2 / 24).
_BRIGHTNESS_DB_PER_CEPSTRUM = -0.37
# These three are set by hand.
_LEAST_WEIGHT = 0.02  # of a step that counts as voiced speech
_CLEAR_PAUSE_STEPS = 3  # a change of speaker that falls in a longer pause is in the right place
_NEARER_SEMITONES = 2.0  # by which a step must fit the other speaker better, to be given to them


@dataclass(frozen=True, eq=False)
class SpeakerSteps:
    """One speaker's voiced speech on one track."""

    speaker: str
    track: int
    step: np.ndarray
    weight: np.ndarray  # the share of the step that is voiced, times the probability of speech
    semitones: np.ndarray
    level_db: np.ndarray
    brightness_db: np.ndarray  # the upper half of the spectrum against the lower; NaN without one
    arousal: np.ndarray  # 0 to 1; NaN where the analysis has none


def speaker_steps(analysis: Analysis) -> list[SpeakerSteps]:
    """Every speaker's speech. The cost grows with the tracks' length, not with the speakers."""
    found = []
    for track, rows in groups(analysis.turns.track if analysis.contours else np.zeros(0, int)):
        contours, turns = analysis.contours[track], analysis.turns[rows]
        voiced = VoicedSteps.of(contours, step_count(analysis.duration))
        weight = voiced.share * (1 if contours.speech is None else contours.speech)
        step = np.flatnonzero(weight > _LEAST_WEIGHT)
        brightness_db = np.full(len(step), np.nan, np.float32)
        if contours.cepstra is not None:
            brightness_db = (
                contours.cepstra[:, 1].take(step, mode="clip") * _BRIGHTNESS_DB_PER_CEPSTRUM
            )
        arousal = np.full(len(step), np.nan) if analysis.arousal is None else analysis.arousal[step]
        names, numbers = numbered(turns.speaker)
        labels = numbers[turns.rows_by_step(len(weight))[step]]
        columns = (
            step,
            weight[step],
            voiced.semitones[step],
            voiced.level_db[step],
            brightness_db,
            arousal,
        )
        for label, own in groups(_corrected_by_pitch(step, voiced.semitones[step], labels)):
            found.append(SpeakerSteps(names[label], track, *(each[own] for each in columns)))
    return found


def _corrected_by_pitch(step: np.ndarray, pitch: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Near a change of speaker, give each step to the one whose median pitch it is nearer.

    Without this, half a second of a high voice in a low voice's turn would look like a shout.
    """
    changes = np.flatnonzero(np.diff(labels)) + 1
    if not len(changes):
        return labels
    median = np.zeros(labels.max() + 1)
    for label, rows in groups(labels):
        median[label] = np.median(pitch[rows])
    before, after, reach = step[changes - 1], step[changes], step_at(TIMING_ERROR)
    middles = (before + after) / 2
    nearest = np.searchsorted((middles[1:] + middles[:-1]) / 2, step)
    first, second = labels[changes - 1][nearest], labels[changes][nearest]
    doubtful = (step > before[nearest] - reach) & (step < after[nearest] + reach)
    doubtful &= (after - before <= _CLEAR_PAUSE_STEPS)[nearest]
    other = np.where(labels == first, second, first)
    nearer_by = np.abs(pitch - median[labels]) - np.abs(pitch - median[other])
    return np.where(doubtful & (nearer_by > _NEARER_SEMITONES), other, labels)
