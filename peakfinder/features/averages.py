"""Weighted averages of the measures of voice, words and sounds, about the centre of each window.

The weights taper off from the centre, so that a moment has one best window and not a run of ties.
The constants were set by hand, on the ICSI meetings.
"""

import numpy as np

from peakfinder.core import STEPS_PER_SECOND, Seconds, WindowGrid, step_at, step_count
from peakfinder.features.delivery import Delivery
from peakfinder.features.reactions import Reactions
from peakfinder.features.wording import Wording

# How far an average reaches on either side of the window's centre.
_REACH_WINDOWS = 0.62
NEARBY: Seconds = 14.0
AROUND: Seconds = 28.0
_PARABOLA_PIECES = 10
_STANDARD_WINDOW: Seconds = 10.0
_FIRST_SPEECH: Seconds = 0.03  # of voiced speech, which marks the talk's beginning and its end
_SECONDS_PER_WORD = 0.35  # of voiced speech, where there is no audio to measure it
# Mixed into each mean, so that a word or two cannot make a peak.
_USUAL_STEPS_PER_SECOND, _USUAL_WORDS_PER_SECOND = 1.0, 0.5


class Rates:
    """Turns values at some steps into amounts per second."""

    def __init__(self, step: np.ndarray, grid: WindowGrid) -> None:
        self._count = step_count(grid.duration)
        self._step = step.clip(0, self._count - 1)
        self._first, self._stop = step_at(grid.start), step_at(grid.end)
        centres = (self._first + self._stop) // 2
        self._centres, self._centre_of = np.unique(centres, return_inverse=True)
        self._window = min(grid.window, grid.duration)

    def rate(self, values: np.ndarray, reach: Seconds | None = None) -> np.ndarray:
        """In each window or, with a `reach`, around it.

        The weights are a parabola, which unlike a box or a triangle has one best place between
        two close events. Made of straight pieces, it takes a few readings of a twice-summed series.
        """
        own_reach = _REACH_WINDOWS * self._window
        seconds = own_reach if reach is None else max(reach, 2 * own_reach)
        steps = max(round(seconds * STEPS_PER_SECOND), 1)
        knots = np.unique(np.linspace(-steps, steps, _PARABOLA_PIECES + 1).round().astype(int))
        heights = 1 - np.square(knots / steps)
        slopes = np.diff(heights) / np.diff(knots)
        bends = np.diff(slopes, prepend=0, append=0) / np.trapezoid(heights, knots)
        series = np.bincount(self._step + steps + 1, values, self._count + 2 * steps + 1)
        summed = series.cumsum().cumsum()
        mean = np.zeros(len(self._centres))
        for knot, bend in zip(knots, bends, strict=True):
            mean += bend * summed[self._centres + steps + knot]
        return mean[self._centre_of] * STEPS_PER_SECOND

    def _speech(self, seconds: np.ndarray) -> np.ndarray:
        """The seconds in each window, scaled up in a window shorter than the standard.

        Windows that begin before the talk or end after it get none. They hold only a part of what
        the first or last window holds, and a silent lead-in must not change the peaks.
        """
        total = np.bincount(self._step + 1, seconds, self._count + 1).cumsum()
        inside = total[np.maximum(self._stop, self._first + 1)] - total[self._first]
        marks = [min(_FIRST_SPEECH, total[-1] / 2), total[-1] - _FIRST_SPEECH]
        begins, ends = np.searchsorted(total, marks)
        first = max(np.searchsorted(self._first, begins - 1, "right") - 1, 0)
        last = np.searchsorted(self._stop, ends)
        inside[: min(first, last)] = inside[max(first, last) + 1 :] = 0
        return inside * max(_STANDARD_WINDOW / max(self._window, 0.1), 1)


class VoiceAverages(Rates):
    """Averages of values that have a row per step of `delivery`."""

    def __init__(self, delivery: Delivery, grid: WindowGrid) -> None:
        super().__init__(delivery.step, grid)
        self.delivery = delivery
        self.speech = self._speech(delivery.weight / STEPS_PER_SECOND)
        self._steps = {reach: self.rate(delivery.weight, reach) for reach in (None, AROUND)}

    def absolute_mean(self, values: np.ndarray, reach: Seconds | None = None) -> np.ndarray:
        """Over the voiced speech, of values that are 0 in ordinary talk. NaN counts as 0."""
        total = self.rate(self.delivery.weight * np.nan_to_num(values), reach)
        return total / (self._steps[reach] + _USUAL_STEPS_PER_SECOND)

    def mean(self, values: np.ndarray, reach: Seconds | None = None) -> np.ndarray:
        """The same of departures from a speaker's usual, as far as that is known."""
        return self.absolute_mean(self.delivery.certainty * values, reach)


class WordAverages(Rates):
    """Averages of values that have a row per word of `wording`."""

    def __init__(self, wording: Wording, grid: WindowGrid) -> None:
        super().__init__(step_at(wording.time), grid)
        self.wording, every = wording, np.ones(len(wording.time))
        self.speech = self._speech(every * _SECONDS_PER_WORD)
        self._words = {reach: self.rate(every, reach) for reach in (None, NEARBY, AROUND)}

    def mean(self, values: np.ndarray, reach: Seconds | None = None) -> np.ndarray:
        """Over the words."""
        total = self.rate(values, reach) + _USUAL_WORDS_PER_SECOND * values.mean()
        return total / (self._words[reach] + _USUAL_WORDS_PER_SECOND)


class SoundAverages(Rates):
    """Amounts of each kind of sound, at the times at which they count."""

    def __init__(self, reactions: Reactions, grid: WindowGrid) -> None:
        super().__init__(step_at(reactions.time), grid)
        self.reactions = reactions

    def amount(self, kind: str) -> np.ndarray:
        """In seconds of that sound; about its length, for a window centred on its time."""
        seconds = self.rate(self.reactions.seconds * (self.reactions.kind == kind))
        return np.maximum(seconds, 0) * _REACH_WINDOWS * self._window * 4 / 3
