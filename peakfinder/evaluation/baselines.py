"""What a ranker has to beat: random windows, the loudest, and those where peaks usually lie."""

from collections.abc import Sequence

import numpy as np

from peakfinder.evaluation.examples import Example
from peakfinder.evaluation.folds import Fold, Picks, best_windows
from peakfinder.evaluation.matching import count_hits

# Both set by hand.
_CHANCE_DRAWS = 100
_POSITION_BINS = 10  # equal parts of an episode, in which true peaks are counted


def chance(examples: Sequence[Example], k: int) -> Picks:
    """Random windows. Of many draws it gives the one whose hits are nearest to their mean."""
    rng = np.random.default_rng(0)
    draws = [
        {each: best_windows(rng.random(len(each.grid)), each, k) for each in examples}
        for _ in range(_CHANCE_DRAWS)
    ]
    hits = np.array([sum(count_hits(draw[each], each.truth) for each in draw) for draw in draws])
    return draws[np.abs(hits - hits.mean()).argmin()]


def loudest(examples: Sequence[Example], k: int) -> Picks:
    """The windows in which the voice is loudest."""
    return {each: best_windows(each.loudness_db, each, k) for each in examples}


def position(fold: Fold, k: int) -> Picks:
    """The windows at the shares of an episode's length where training peaks are most frequent."""

    def share(example: Example) -> np.ndarray:
        return (np.arange(len(example.grid)) + 0.5) / len(example.grid)

    shares = np.concatenate([share(each) for each in fold.train])
    labels = np.concatenate([each.labels for each in fold.train])
    peaks, windows = (
        np.histogram(each, _POSITION_BINS, (0, 1))[0] for each in (shares[labels], shares)
    )
    centres, rates = (np.arange(_POSITION_BINS) + 0.5) / _POSITION_BINS, peaks / windows.clip(1)
    return {
        each: best_windows(np.interp(share(each), centres, rates), each, k) for each in fold.test
    }
