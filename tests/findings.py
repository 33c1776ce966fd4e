"""Findings made by hand, so that writers are tested apart from the ranker."""

import numpy as np

from peakfinder.core import Episode, Findings, Peak, WindowGrid

AWKWARD = 'She said "déjà vu", <b>twice</b> & left\nfor 東京 --> {\\an8}home'
PEAKS = (
    Peak(1, 3661.0, 3671.0, 2.71, 'Zoë "Z" <Ng>', AWKWARD, ("pitch 5 semitones up", "louder")),
    Peak(2, 41.5, 51.5, 1.5, None, "", ("faster than usual",)),
    Peak(3, 51.5, 61.5, -0.25, "=1+1", "@SUM(A1)", ()),
)
IN_ORDER = PEAKS[1], PEAKS[2], PEAKS[0]


def findings_of(peaks=PEAKS, duration=4000.25, notes=(), **episode):
    """Findings whose scores are 0, except at the peaks."""
    grid = WindowGrid(duration, 10.0, 0.5)
    scores = np.zeros(len(grid))
    for peak in peaks:
        scores[grid.start == peak.start] = peak.score
    episode = Episode(**{"id": "talk", "duration": duration} | episode)
    return Findings(tuple(peaks), episode, grid, scores, notes)
