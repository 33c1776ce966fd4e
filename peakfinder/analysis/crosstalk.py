"""Crosstalk: where a microphone only picks up the speaker of another track."""

from collections.abc import Sequence

import numpy as np

from peakfinder.core import FRAMES_PER_STEP, Contours
from peakfinder.core.contours import VoicedSteps
from peakfinder.core.series import moving_mean, sliding

# Set by hand, on speech that was mixed into a second track at -12 to -20 dB.
_GAIN_SHARE = 0.75  # of a track's loud level in dB, taken as gain; the rest is distance
_LOUD_QUANTILE = 0.98  # of the levels of its voiced steps: a track's loud level
_FAINT_DB = 12.0  # this far below another track, a voice is crosstalk whatever its pitch
_SAME_PITCH_SEMITONES = 1.0
_REACH_STEPS = 2  # on either side; bridges a consonant and a room's echo


def crosstalk(contours: Sequence[Contours]) -> list[np.ndarray]:
    """For each track and step, whether all that is heard there comes from another track.

    A voice belongs to the track on which it is loudest. A fainter one is a second speaker only if
    its pitch differs.
    """
    count = max(map(len, contours), default=0) // FRAMES_PER_STEP + 1
    if len(contours) < 2:
        return [np.zeros(count, bool) for _ in contours]
    tracks = [VoicedSteps.of(each, count) for each in contours]
    levels = np.array([_level_without_gain(each) for each in tracks])
    loudest, top_db = levels.argmax(axis=0), levels.max(axis=0)
    top_pitch = np.array([each.semitones for each in tracks])[loudest, np.arange(count)]
    masks = []
    for index, (track, level_db) in enumerate(zip(tracks, levels, strict=True)):
        voiced = track.share > 0
        interval = (track.semitones - top_pitch + 6) % 12 - 6  # faint sound is often an octave out
        other_pitch = np.abs(interval) > _SAME_PITCH_SEMITONES
        own = voiced & ((loudest == index) | (other_pitch & (level_db > top_db - _FAINT_DB)))
        # A single step of its own amid crosstalk is an error of the pitch tracker.
        own &= moving_mean(np.where(own, track.share, -track.share), _REACH_STEPS) > 0
        near_own, near_any = (
            sliding(np.maximum, each, _REACH_STEPS) for each in (own, np.isfinite(top_db))
        )
        masks.append(np.where(voiced, ~own, near_any & ~near_own))
    return masks


def _level_without_gain(track: VoicedSteps) -> np.ndarray:
    voiced = track.share > 0
    loud_db = np.quantile(track.level_db[voiced], _LOUD_QUANTILE) if voiced.any() else 0
    return np.where(voiced, track.level_db - _GAIN_SHARE * loud_db, -np.inf)
