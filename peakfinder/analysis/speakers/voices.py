"""Telling unnamed voices apart, so that each is measured against its own usual pitch.

The trap is an excited stretch of one voice, which is as high as another person. But effort makes a
voice brighter and leaves the shape of the vocal tract alone, where a higher speaker is no brighter
and has another shape; and excitement is rare, where a second speaker keeps talking. Voices at much
the same pitch are left as one, since they share a baseline anyway.
"""

import numpy as np

from peakfinder.core import STEPS_PER_SECOND

# A piece of speech is described by its pitch in semitones, then by cepstra 1 to 12.
CEPSTRA = slice(1, 13)
# Rounded from EmoDB: what each semitone of excitement adds to those, and how much people differ in
# that. The spread among one person's calm pieces is from read and broadcast speech.
_EXCITEMENT = np.array([8, -18, -10, -5, -4, -1, -3, -3, -2, -1.5, -1, 0, 0]) / 8
_EXCITEMENT_SPREAD = np.array([0, 12, 8, 5, 3.6, 2.8, 3, 2.7, 2.4, 2, 2.6, 2.4, 1.9]) / 8
_CALM_SPREAD = np.array([1.8, 7, 7, 5, 4.5, 3, 2.7, 2.4, 2, 1.8, 1.6, 1.4, 1.3])
_PAUSE = 3  # ticks from one voiced tick to the next that start a new piece
_LONGEST = 20  # ticks in a piece
_APART = 3.0  # semitones between the usual pitches of two voices, at least
# 250 Hz. Few adults talk calmly above it, and up there the harmonics alone change the shape.
_HIGHEST = 16.0
_LEAST_SECONDS = 2.0  # of voiced speech, for a voice of its own
_EXCITED_ODDS = 0.25  # against calm; generous, since a peak given to another voice is lost


def tell_apart(
    tick: np.ndarray, weight: np.ndarray, semitones: np.ndarray, cepstra: np.ndarray
) -> np.ndarray:
    """A voice's number for each tick of speech. `cepstra` holds the CEPSTRA columns."""
    if not len(tick):
        return np.zeros(0, int)
    first = _piece_starts(tick)
    sizes = np.diff(first, append=len(tick))
    total = np.add.reduceat(weight, first)
    values = np.column_stack([semitones, cepstra]) * weight[:, None]
    pieces = np.add.reduceat(values, first) / total[:, None]
    seconds = total / STEPS_PER_SECOND
    voices = _usual_voices(pieces, seconds)
    if len(voices) < 2:
        return np.zeros(len(tick), int)
    pauses = (tick[first[1:]] - tick[first[1:] - 1]) / STEPS_PER_SECOND
    return _assign(pieces, seconds, pauses, voices).repeat(sizes)


def _piece_starts(tick: np.ndarray) -> np.ndarray:
    """Cut at the pauses, and cut what is still too long into equal parts."""
    first = np.flatnonzero(np.diff(tick, prepend=-_PAUSE) >= _PAUSE)
    sizes = np.diff(first, append=len(tick))
    parts = -(-sizes // _LONGEST)
    run = np.arange(len(first)).repeat(parts)
    part = np.arange(len(run)) - (parts.cumsum() - parts)[run]
    return first[run] + part * sizes[run] // parts[run]


def _usual_voices(pieces: np.ndarray, seconds: np.ndarray) -> list[tuple[np.ndarray, float]]:
    """Each voice's usual piece and its seconds, trying the most used pitches first."""
    pitch, left = pieces[:, 0], seconds.copy()
    grid = np.arange(pitch.min(), pitch.max() + 0.2, 0.1)
    bins = np.rint((pitch - grid[0]) * 10).astype(int)
    nearness = np.exp(-0.5 * np.square((grid[:, None] - grid) / 1.5))
    voices: list[tuple[np.ndarray, float]] = []
    while left.sum() >= _LEAST_SECONDS:
        centre = grid[(nearness @ np.bincount(bins, left, len(grid))).argmax()]
        band = np.abs(pitch - centre) < _APART
        near = left * band * np.exp(-0.5 * np.square((pitch - centre) / 2))
        candidate = near @ pieces / near.sum(), float(left[band].sum())
        if candidate[1] >= _LEAST_SECONDS and all(_odds(candidate, each) > 0 for each in voices):
            voices.append(candidate)
        left[band] = 0
    return voices


def _odds(candidate: tuple[np.ndarray, float], voice: tuple[np.ndarray, float]) -> float:
    """The log-odds that the candidate is somebody else, not this voice at another pitch."""
    change, seconds = candidate[0] - voice[0], candidate[1]
    if abs(change[0]) < _APART:
        return -np.inf
    shape = ((change - change[0] * _EXCITEMENT) / _CALM_SPREAD)[3:]
    chance = 1 / seconds  # few syllables differ from the usual by their vowels alone
    odds = 4 * (np.sqrt(max(np.mean(shape**2) - chance, 0)) - 0.85)
    share = seconds / (seconds + voice[1])
    if change[0] < 0:
        return odds + 10 * share - 1
    odds -= 0.6 * max(candidate[0][0] - _HIGHEST, 0)
    return odds + 0.15 * np.clip(change[1], -20, 8) + 20 * max(share - 0.25, -0.1)


def _assign(
    pieces: np.ndarray,
    seconds: np.ndarray,
    pauses: np.ndarray,
    voices: list[tuple[np.ndarray, float]],
) -> np.ndarray:
    """The likeliest voice for each piece, calm or excited, given that turns last a while."""
    own = belief = np.array([_fit(pieces - usual, seconds) for usual, _ in voices])
    bond = 4 * np.exp(-pauses / 0.7)
    for _ in range(3):
        chances = np.exp(belief - belief.max(axis=0))
        chances /= chances.sum(axis=0)
        belief = own.copy()
        belief[:, 1:] += bond * chances[:, :-1]
        belief[:, :-1] += bond * chances[:, 1:]
    return belief.argmax(axis=0)


def _fit(change: np.ndarray, seconds: np.ndarray) -> np.ndarray:
    """The log-likelihood of pieces that differ by `change` from a voice's usual."""
    rise = change[:, 0]
    calm = np.exp(-0.5 * np.square(rise / _CALM_SPREAD[0])) / (2.5 * _CALM_SPREAD[0])
    raised = _EXCITED_ODDS / 12 * np.exp(-np.square(np.square((rise - 7) / 8)))  # 0 to 14 semitones
    pitch = np.log(calm + raised + 1e-3 * np.exp(-np.abs(rise) / 4))
    spectra = []
    for effort in (0.3, 1.0):  # a high voice may be light, as in delight, or pressed, as in anger
        excited = effort * np.maximum(rise[:, None] - 2, 0)
        variance = _CALM_SPREAD**2 * (0.35 + 0.45 / seconds[:, None])
        variance += np.square(excited * _EXCITEMENT_SPREAD)
        misfit = np.square(change - excited * _EXCITEMENT) / variance
        # Student's t with 7 degrees of freedom, so that one odd vowel decides nothing.
        spectra.append(-(4 * np.log1p(misfit / 7) + 0.5 * np.log(variance))[:, 1:].sum(axis=1))
    return pitch + np.logaddexp(*spectra)
