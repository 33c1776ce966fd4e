"""The pitch range that suits the voices, and the path through the candidates (Boersma 1993)."""

import numpy as np

from peakfinder.analysis.prosody import kernels
from peakfinder.analysis.prosody.frames import Frames
from peakfinder.analysis.prosody.levels import above_dips, speech_reference
from peakfinder.core.series import sliding

# Praat's standard range is the first of each. A range only ever widens, and in few steps, so that
# small changes to a recording leave it as it is.
FLOORS_HZ = (75.0, 60.0, 50.0, 40.0)
CEILINGS_HZ = (600.0, 800.0, 1000.0, 1300.0)

_PERIODIC = kernels.VOICING_THRESHOLD * kernels.UNITS_PER_STRENGTH
_CREST = 1.04  # a recording's largest sample over its largest sustained peak, typically
# The rest are set by hand.
_MIN_REFERENCE = 1e-4  # of full scale; what a lossy codec leaves of digital silence has no pitch
_TURN_FRAMES = 30  # clearly voiced frames of the coarse search, about six seconds of talk
_HEADROOM = 1.1  # the ceiling over the highest pitch, at least
_HELD_FRAMES = 7  # on each side, for which a high pitch must last
_DIP_STEPS = 4  # on each side, within which speech dips and a hum does not
_LOUD_SHARE = 0.1  # of loud speech's amplitude; fainter frames do not widen the range
_LOW_TOLERANCE, _HIGH_TOLERANCE = 0.15, 0.03  # of strength, in choosing the floor and the ceiling


def _candidate_units(hertz: float) -> float:
    return float(np.log2(hertz)) * kernels.UNITS_PER_OCTAVE


def _fundamental(candidates: np.ndarray, tolerance: float) -> np.ndarray:
    """Each frame's highest candidate of about the best strength: the rest are its subharmonics."""
    near_best = candidates[:, :, 1] >= candidates[:, :1, 1] - tolerance * kernels.UNITS_PER_STRENGTH
    return (candidates[:, :, 0] * near_best).max(axis=1)


def suitable_floor(frames: Frames) -> float:
    """The highest floor that leaves below it under a tenth of all pitches, and half of a turn's."""
    clear = frames.low_candidates[:, 0, 1] > kernels.CLEAR_STRENGTH
    clear &= above_dips(frames.low_peak, _DIP_STEPS)
    if clear.any():
        clear &= frames.low_peak > _LOUD_SHARE * np.quantile(frames.low_peak[clear], 0.9)
    pitch = _fundamental(frames.low_candidates[clear], _LOW_TOLERANCE)
    for floor_hz in FLOORS_HZ:
        lost = pitch < _candidate_units(floor_hz)
        in_a_turn = np.convolve(np.append(lost, False), np.ones(_TURN_FRAMES)).max()
        if lost.sum() < max(len(lost) / 10, 3) and in_a_turn < _TURN_FRAMES / 2:
            break
    return floor_hz


def silence_reference(frames: Frames) -> np.ndarray:
    """Each frame's reference for the silence threshold, where Praat takes the largest sample."""
    loud = speech_reference(frames.peak, frames.candidates[:, 0, 1] > _PERIODIC)
    return _CREST * np.maximum(loud, _MIN_REFERENCE)


def suitable_ceiling(frames: Frames, reference: np.ndarray) -> float:
    """The lowest ceiling above every pitch that is loud, clearly voiced and sustained."""
    clear = frames.candidates[:, 0, 1] > kernels.CLEAR_STRENGTH
    clear &= frames.peak > _LOUD_SHARE * reference
    # Only frames with a candidate near the lowest ceiling can matter, and they are few.
    near_ceiling = _candidate_units(CEILINGS_HZ[0] / _HEADROOM)
    clear &= (frames.candidates[:, :3, 0] > near_ceiling).any(axis=1)
    pitch = np.zeros(len(clear), np.int16)
    pitch[clear] = _fundamental(frames.candidates[clear], _HIGH_TOLERANCE)
    highest = sliding(np.minimum, pitch, _HELD_FRAMES).max()
    return next(
        (hz for hz in CEILINGS_HZ if highest < _candidate_units(hz / _HEADROOM)), CEILINGS_HZ[-1]
    )


def track_pitch(
    frames: Frames, reference: np.ndarray, ceiling_hz: float
) -> tuple[np.ndarray, np.ndarray]:
    """Each frame's pitch in Hz, NaN where unvoiced, and its strength."""
    threshold = kernels.SILENCE_THRESHOLD / (1 + kernels.VOICING_THRESHOLD)
    unvoiced = kernels.VOICING_THRESHOLD + np.maximum(2 - frames.peak / reference / threshold, 0)
    path = np.zeros((2, len(unvoiced)), np.float32)
    scores = np.zeros((2, kernels.CANDIDATES + 1))
    came_from = np.empty((len(unvoiced), kernels.CANDIDATES + 1), np.int8)
    kernels.search_path(
        frames.candidates, unvoiced, _candidate_units(ceiling_hz), scores, came_from, path
    )
    log_pitch, strength = path
    pitch_hz = np.where(log_pitch > 0, np.exp2(log_pitch / kernels.UNITS_PER_OCTAVE), np.nan)
    return pitch_hz, strength / kernels.UNITS_PER_STRENGTH
