"""How much speech a diarizer gives to the wrong speaker."""

import numpy as np
from scipy.optimize import linear_sum_assignment

from peakfinder.core.timeline import step_middle

Turn = tuple[float, float, str]  # start, end, speaker
COLLAR_S = 0.25  # around each edge of a true turn, where nothing is scored


def true_speakers(turns: list[Turn], steps: int) -> np.ndarray:
    """Number each step's speaker. It is -1 in silence, in overlap and in the collars."""
    names = sorted({name for *_, name in turns})
    times, speaking = step_middle(np.arange(steps)), np.zeros((len(names), steps), bool)
    scored = np.ones(steps, bool)
    for start, end, name in turns:
        speaking[names.index(name), slice(*np.searchsorted(times, [start, end]))] = True
        for edge in (start, end):
            scored[slice(*np.searchsorted(times, [edge - COLLAR_S, edge + COLLAR_S]))] = False
    return np.where(scored & (speaking.sum(0) == 1), speaking.argmax(0), -1)


def right_steps(truth: np.ndarray, found: np.ndarray) -> np.ndarray:
    """Return which steps have the right speaker, when speakers are matched one to one at best."""
    both = (truth >= 0) & (found >= 0)
    shared = np.zeros((truth.max() + 1, found.max() + 1))
    np.add.at(shared, (truth[both], found[both]), 1)
    partner = np.full(len(shared) + 1, -1)
    rows, columns = linear_sum_assignment(shared, maximize=True)
    partner[rows] = columns
    return both & (partner[truth] == found)
