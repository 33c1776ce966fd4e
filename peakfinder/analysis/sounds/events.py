"""From the network's probability of each kind of sound at each step, to events.

A candidate is a run of likely steps, with its short pauses closed. It is an event if the
probability stays high for long enough somewhere within it.
"""

from typing import NamedTuple

import numpy as np

from peakfinder.core import SOUND_KINDS, STEPS_PER_SECOND, Seconds, Sound
from peakfinder.core.series import runs


class Rule(NamedTuple):
    """An event needs a mean probability of `confidence` over `steps` steps in a row."""

    confidence: float
    steps: int


class Group(NamedTuple):
    """Kinds that share candidates, each of which goes to the likeliest kind."""

    kinds: tuple[str, ...]
    longest_pause_steps: int


# All chosen on the `choose` libraries of benchmarks/sounds.py.
RULES = {
    "laughter": Rule(0.7, 4),
    "crying": Rule(0.65, 7),
    "scream": Rule(0.5, 4),
    "applause": Rule(0.6, 10),
    "cough": Rule(0.55, 3),
    "music": Rule(0.75, 25),
}
GROUPS = (
    # Parts of a sob sound like a laugh, and of a laugh like a cough, so the whole bout decides.
    Group(("laughter", "crying", "scream", "cough"), 10),
    Group(("applause",), 10),
    Group(("music",), 20),
)
LIKELY = 0.2  # the probability at which a candidate starts and ends


def find_events(chances: np.ndarray, duration: Seconds) -> list[Sound]:
    """Turn probabilities of shape (steps, SOUND_KINDS) into events, in order of their start."""
    events = []
    for kinds, longest_pause_steps in GROUPS:
        shares = chances[:, [SOUND_KINDS.index(kind) for kind in kinds]]
        for first, stop in bridged_runs(shares.sum(axis=1) > LIKELY, longest_pause_steps):
            likeliest = shares[first:stop].sum(axis=0).argmax()
            rule = RULES[kinds[likeliest]]
            confidence = _highest_mean(shares[first:stop, likeliest], rule.steps)
            if confidence >= rule.confidence:
                start, end = first / STEPS_PER_SECOND, min(stop / STEPS_PER_SECOND, duration)
                events.append(Sound(start, end, kinds[likeliest], round(confidence, 2)))
    return sorted(events)


def bridged_runs(mask: np.ndarray, longest_pause: int) -> list[tuple[int, int]]:
    """The first row and the stop of each run of true values, joined across short pauses."""
    first, stop = runs(mask)
    joins = np.flatnonzero(first[1:] - stop[:-1] <= longest_pause)
    return list(
        zip(np.delete(first, joins + 1).tolist(), np.delete(stop, joins).tolist(), strict=True)
    )


def _highest_mean(values: np.ndarray, steps: int) -> float:
    """The highest mean of so many values in a row; those beyond the ends count as 0."""
    return float(np.convolve(values, np.ones(steps)).max() / steps)
