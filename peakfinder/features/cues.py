"""The cues of the project's own ranker: how far each window departs from what is usual.

Every cue is 0 in the recording's median window, and about 1 at a common departure from it. Cues
taper off from the window's centre, so that a moment has one best window and not a plateau of ties.
"""

from dataclasses import dataclass

import numpy as np

from peakfinder.analysis.speakers.attribution import Voice, tick_count, voices_of
from peakfinder.analysis.speakers.ticks import TICKS_PER_SECOND, tick_at
from peakfinder.core import Episode, Table, WindowGrid
from peakfinder.core.series import sigmoid
from peakfinder.features.delivery import Delivery, delivery_of
from peakfinder.features.wording import HORIZON, Wording, wording_of

# What counts as 1 of each cue: roughly its standard deviation in meetings.
_UNITS = {
    "pitch": 1.0,
    "raised_pitch": 0.2,
    "effort": 0.11,
    "strain": 0.15,
    "accents_around": 0.07,
    "emotive_words": 0.05,
    "pronouns": 0.07,
    "exclamations": 0.08,
    "sentences": 0.2,
    "loud_endings": 0.15,
    "silences": 0.07,
    "fresh_words": 0.07,
    "jargon": 0.07,
    "lively_words": 0.1,
    "sentence_pauses": 0.12,
    "banter_around": 0.04,
    "questions_around": 0.035,
}
COLUMNS = ("speech", *_UNITS)
LEAST_SPEECH = 0.3  # a window with less "speech" than this is no candidate
_NEARBY, _AROUND = 14.0, 28.0  # seconds on either side that the wider cues reach
_PIECES = 10  # straight ones, in the parabola
_TAPER = 0.62  # of a window's length on either side of its centre
_SECONDS_PER_WORD = 0.35  # where there is no audio to measure
_USUAL_WINDOW = 10.0
_HEARD = 0.03  # seconds of voiced speech that mark the talk's beginning and end


@dataclass(frozen=True, eq=False)
class Cues:
    """A row per window, and the measures behind them. Without speech or words, theirs are None."""

    table: Table
    voices: list[Voice]
    delivery: Delivery | None
    wording: Wording | None


class _Averages:
    """Turns values at some ticks into a rate per second in, near or around each window."""

    def __init__(self, tick: np.ndarray, grid: WindowGrid, count: int) -> None:
        self.tick, self.count = tick.clip(0, count - 1), count
        self.first, self.stop = tick_at(grid.start), tick_at(grid.end)
        self.centres, self.centre_of = np.unique((self.first + self.stop) // 2, return_inverse=True)
        self.seconds = min(grid.window, grid.duration)

    def speech(self, seconds: np.ndarray) -> np.ndarray:
        """The seconds in each window, scaled up in a short one.

        Windows that begin before the talk or end after it get none. They hold a part of what the
        first or last window holds, and would exist only by the accident of a silent lead-in.
        """
        total = np.bincount(self.tick + 1, seconds, self.count + 1).cumsum()
        inside = total[np.maximum(self.stop, self.first + 1)] - total[self.first]
        begins, ends = np.searchsorted(total, [min(_HEARD, total[-1] / 2), total[-1] - _HEARD])
        first = max(np.searchsorted(self.first, begins - 1, "right") - 1, 0)
        last = np.searchsorted(self.stop, ends)
        inside[: min(first, last)] = inside[max(first, last) + 1 :] = 0
        return inside * max(_USUAL_WINDOW / max(self.seconds, 0.1), 1)

    def near(self, values: np.ndarray) -> np.ndarray:
        return self._tapered(values, _TAPER * self.seconds)

    def around(self, values: np.ndarray, reach: float = _AROUND) -> np.ndarray:
        return self._tapered(values, max(reach, 2 * _TAPER * self.seconds))

    def _tapered(self, values: np.ndarray, seconds: float) -> np.ndarray:
        """A weighted mean whose weights fall off as a parabola, to 0 at `seconds` from the centre.

        Unlike a box or a triangle, a parabola has one best place between two close events. It is
        drawn in straight pieces, so that it takes a few readings of a twice-summed series.
        """
        reach = max(round(seconds * TICKS_PER_SECOND), 1)
        knots = np.unique(np.linspace(-reach, reach, _PIECES + 1).round().astype(int))
        heights = 1 - np.square(knots / reach)
        slopes = np.diff(heights) / np.diff(knots)
        bends = np.diff(slopes, prepend=0, append=0) / np.trapezoid(heights, knots)
        series = np.bincount(self.tick + reach + 1, values, self.count + 2 * reach + 1)
        summed = series.cumsum().cumsum()
        mean = np.zeros(len(self.centres))
        for knot, bend in zip(knots, bends, strict=True):
            mean += bend * summed[self.centres + reach + knot]
        return mean[self.centre_of] * TICKS_PER_SECOND


def measure_cues(episode: Episode, grid: WindowGrid) -> Cues:
    """Every cue of every window; NaN where the audio or the transcript that it needs is missing.

    "speech" is no departure: it is the seconds of voiced speech, scaled up in a short window.
    """
    count, voices = tick_count(episode), voices_of(episode)
    delivery = delivery_of(voices) if voices else None
    wording = wording_of(episode.words) if episode.words else None
    speech = np.zeros(len(grid))
    found: Table = {}
    if wording:
        averages = _Averages(tick_at(wording.time), grid, count)
        speech = averages.speech(np.full(len(wording.time), _SECONDS_PER_WORD))
        found |= _word_cues(wording, averages)
        if delivery:
            # Against the usual ending, so that "sentences" keeps its worth where there is no audio.
            loud = loud_endings(wording, delivery)
            usual = loud.sum() / max(wording.ends.sum(), 1)
            found["loud_endings"] = averages.near(loud - usual * wording.ends)
    if delivery:
        averages = _Averages(delivery.tick, grid, count)
        speech = averages.speech(delivery.weight / TICKS_PER_SECOND)
        found |= _voice_cues(delivery, averages)
    spoken = speech >= min(speech.max(), 1)
    table = {"speech": speech.astype(np.float32)}
    for name, unit in _UNITS.items():
        values = found.pop(name, np.full(len(grid), np.nan))
        table[name] = ((values - np.median(values[spoken])) / unit).astype(np.float32)
    return Cues(table, voices, delivery, wording)


def loud_endings(wording: Wording, delivery: Delivery) -> np.ndarray:
    """For each word, how far it ends a sentence at full voice, where most sentences trail off."""
    ticks = tick_at(wording.time)
    first, stop = np.searchsorted(delivery.tick, [ticks - 1, ticks + 2])

    def total(values: np.ndarray) -> np.ndarray:
        summed = np.append(0, values.cumsum(dtype=float))
        return summed[stop] - summed[first]

    loudness = total(delivery.weight * delivery.loudness) / (total(delivery.weight) + 0.1)
    return wording.ends * _above(loudness, -0.5)


def _voice_cues(delivery: Delivery, averages: _Averages) -> Table:
    # One usual tick a second is mixed in, so that a word or two cannot make a window.
    weight = delivery.weight
    voiced_near, voiced_around = averages.near(weight) + 1, averages.around(weight) + 1

    def near(values: np.ndarray) -> np.ndarray:
        return averages.near(weight * values) / voiced_near

    # Loudness and brightness count only with pitch: a voice raised, not a microphone moved.
    effort = _above(delivery.loudness, 0.5) * sigmoid(delivery.pitch - 1)
    strain = _above(delivery.phrase_pitch, 1.5) * (
        0.3 + 0.7 * sigmoid(delivery.brightness_db / 2 - 1)
    )
    # Lively accents, not a sustained shout: that would make peaks of the calm windows beside it.
    accents = _above(delivery.pitch, 4) * sigmoid(2 * (4 - delivery.phrase_pitch))
    return {
        "pitch": near(delivery.pitch),
        "raised_pitch": np.sqrt(near(_above(delivery.phrase_pitch, 2)) + 0.05),
        "effort": np.sqrt(near(effort) + 0.02),
        "strain": np.sqrt(near(strain) + 0.05),
        "accents_around": np.sqrt(averages.around(weight * accents) / voiced_around + 0.02),
    }


def _word_cues(wording: Wording, averages: _Averages) -> Table:
    # Half a usual word a second is mixed in, likewise. Square roots even out the spread of counts.
    every = np.ones(len(wording.time))
    words_near, words_around = averages.near(every) + 0.5, averages.around(every) + 0.5

    def near(values: np.ndarray) -> np.ndarray:
        return (averages.near(values) + 0.5 * values.mean()) / words_near

    def around(values: np.ndarray) -> np.ndarray:
        return (averages.around(values) + 0.5 * values.mean()) / words_around

    # An emotive word counts double where it is not the talk's daily fare, and where those near it
    # pull the same way: grief is all dark words, a review has "ugly" beside "splendid".
    charge = wording.charge * (1 + wording.fresh) / 2
    one_way = np.abs(averages.near(charge * np.sign(np.nan_to_num(wording.words.valence))))
    banter = (wording.closes >= 2) & (wording.closes <= 8)
    lively = averages.around(wording.liveliness, _NEARBY) / (averages.around(every, _NEARBY) + 0.5)
    # A pause after a whole sentence is where listeners laugh or take it in; a long one is a lull.
    room = (wording.closes > 2) * (wording.pause.clip(0.7, 4) - 0.7)
    sure = min(np.ptp(wording.time) / HORIZON, 1)  # a short talk cannot show that a word is rare
    return {
        "emotive_words": (averages.near(charge) + one_way) / 2,
        "pronouns": np.sqrt(near(np.nan_to_num(wording.words.pronoun)) + 0.02),
        "exclamations": np.sqrt(averages.near(wording.exclaims) + 0.05),
        "sentences": np.sqrt(averages.near(wording.ends) + 0.05),
        "silences": np.sqrt(near(wording.pause.clip(1.5, 5) - 1.5) + 0.02),
        "fresh_words": np.sqrt(near(wording.fresh) + 0.02) * sure,
        "jargon": np.sqrt(near((wording.length > 7) * (1 - wording.fresh)) + 0.02),
        "lively_words": lively,
        "sentence_pauses": np.sqrt(averages.around(room, _NEARBY) + 0.02),
        "banter_around": np.sqrt(around(banter) + 0.005),
        "questions_around": np.sqrt(around(wording.asks) + 0.005),
    }


def _above(values: np.ndarray, threshold: float) -> np.ndarray:
    return np.maximum(values - threshold, 0)
