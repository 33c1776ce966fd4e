"""Several tracks: without duplicates, and mixed into one."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from peakfinder.core import FRAMES_PER_STEP, Contours, decibels, energy
from peakfinder.core.series import sliding

# How far two encodings of one sound may differ. Set by hand, on AAC against AC-3.
_MAX_DELAY_FRAMES = 10
_MAX_LEVEL_DIFFERENCE_DB = 4.0
_MAX_PITCH_DIFFERENCE = 0.12  # a share of the pitch; two semitones


def distinct_tracks(contours: tuple[Contours, ...]) -> tuple[Contours, ...]:
    """Without the tracks that repeat an earlier one, as a video's AC-3 repeats its AAC."""
    kept: list[Contours] = []
    for each in contours:
        # Two microphones that hear each other also contain each other, but at unrelated gains.
        gains_db = (_gain_db(other, each) + _gain_db(each, other) for other in kept)
        if not any(abs(total) < _MAX_LEVEL_DIFFERENCE_DB for total in gains_db):
            kept.append(each)
    return (replace(kept[0], speaker=""),) if len(kept) == 1 < len(contours) else tuple(kept)


def _gain_db(one: Contours, other: Contours) -> float:
    """How much louder `other` is than `one`, if `one` contains its voice; else NaN.

    It does if most voiced frames agree in pitch, and none is louder than the gain explains.
    """
    voiced = np.flatnonzero(other.pitch_hz + other.intensity_db > 0)
    if not len(voiced) or voiced[-1] >= len(one):
        return np.nan
    if (
        np.mean(np.abs(one.pitch_hz[voiced] / other.pitch_hz[voiced] - 1) < _MAX_PITCH_DIFFERENCE)
        < 0.5
    ):
        return np.nan
    level_db = np.nan_to_num(one.intensity_db, nan=-99)
    gain_db = float(np.median(other.intensity_db[voiced] - level_db[voiced]))
    highest_db = (
        sliding(np.maximum, level_db, _MAX_DELAY_FRAMES)[voiced]
        + gain_db
        + _MAX_LEVEL_DIFFERENCE_DB
    )
    return gain_db if (other.intensity_db[voiced] <= highest_db).all() else np.nan


def mixed(contours: Sequence[Contours]) -> Contours:
    """Energies add up; pitch, nuclei and spectrum are those of the loudest voice in each frame."""
    if len(contours) == 1:
        return contours[0]
    frames = max(map(len, contours))
    pitch, loudest = np.full(frames, np.nan, np.float32), np.zeros(frames, np.float32)
    voicing, total, nuclei = np.zeros_like(loudest), np.zeros_like(loudest), np.zeros(frames, bool)
    spectra = [each.cepstra for each in contours if each.cepstra is not None]
    cepstra = max(spectra, key=len).copy() if spectra else None
    for each in contours:
        own = np.nan_to_num(energy(each.intensity_db))
        total[: len(each)] += own
        # Any voiced frame outranks an unvoiced one, so noise on one track hides no speech.
        own *= np.where(np.isnan(each.pitch_hz), np.float32(1e-12), np.float32(1))
        wins = np.flatnonzero(own > loudest[: len(each)])
        loudest[wins] = own[wins]
        pitch[wins], voicing[wins] = each.pitch_hz[wins], each.voicing[wins]
        nuclei[wins] = each.nuclei[wins]
        if cepstra is not None and each.cepstra is not None:
            rows, place = np.divmod(wins, FRAMES_PER_STEP)
            rows = rows[(place == FRAMES_PER_STEP // 2) & (rows < len(each.cepstra))]
            cepstra[rows] = each.cepstra[rows]
    return Contours(pitch, voicing, decibels(total), nuclei, cepstra, phase=contours[0].phase)
