"""Where a moment may begin and end, and what each such cut costs.

A cut between sentences is free. The costs lie far apart, so that a worse kind of cut is taken only
where no better kind gives an allowed length. All constants are set by hand.
"""

from typing import NamedTuple

import numpy as np

from peakfinder.analysis.coverage import transcribed
from peakfinder.core import (
    STEPS_PER_SECOND,
    Analysis,
    Seconds,
    Words,
    rows_from,
    step_at,
    step_count,
)
from peakfinder.core.sentences import sentence_ends
from peakfinder.core.series import numbered, runs

_SHORT_PAUSE_COST = 12.0  # at most, for a pause that is shorter than a clear one
_UNMARKED_COST = 20.0  # for a sentence that breaks off without punctuation
_OVERLAP_COST = 40.0  # between sentences, while another speaker is in the middle of one
_PAUSE_COST = 100.0  # for a pause inside a sentence
_WORD_COST = 400.0  # between words, with no pause
_ANYWHERE_COST = 2000.0  # where the speech has no break at all
_ANYWHERE_HOP: Seconds = 0.5
_SHORTEST_PAUSE: Seconds = 0.15  # longer than the closure of a stop consonant
_CLEAR_PAUSE: Seconds = 0.6  # a longer one is no better a cut
_LONG_PAUSE: Seconds = 1.0  # a longer one may mark a change of subject
_MARGIN: Seconds = 0.1  # of a pause, kept before the first word and after the last
_HEARD_MARGIN: Seconds = 0.2  # the same around speech in the audio, which may end faintly
_ROUGH_TIME: Seconds = 0.25  # how far a sentence's edge is moved to reach a pause in the audio
_PUNCTUATED_SHARE = 0.2  # of the sentences that end in a mark, in a punctuated transcript


class Cuts(NamedTuple):
    """Possible starts, or possible ends, in order of time."""

    time: np.ndarray
    cost: np.ndarray
    change: np.ndarray  # 0 to 1: whether the speaker changes here, or there is a long pause
    question: np.ndarray  # whether the sentence on the moment's side of the cut is a question

    def between(self, first: Seconds, last: Seconds) -> "Cuts":
        rows = slice(np.searchsorted(self.time, first), np.searchsorted(self.time, last, "right"))
        return Cuts(*(column[rows] for column in self))


class _Edges(NamedTuple):
    """The starts, or the ends, of stretches of speech."""

    time: np.ndarray  # with a margin
    pause: np.ndarray  # seconds to the nearest other stretch on this side; negative in an overlap
    neighbour: np.ndarray  # the row of the adjacent stretch on this side


def _edges(start: np.ndarray, end: np.ndarray, margin: Seconds = _MARGIN) -> tuple[_Edges, _Edges]:
    def starts(first: np.ndarray, last: np.ndarray) -> _Edges:
        order = np.lexsort((-last, first))
        place = order.argsort()
        pause = first - np.append(-np.inf, np.maximum.accumulate(last[order]))[place]
        return _Edges(first - (pause / 2).clip(0, margin), pause, order[place - 1])

    ends = starts(-end, -start)  # with time reversed
    return starts(start, end), ends._replace(time=-ends.time)


def possible_cuts(analysis: Analysis, speech: np.ndarray | None) -> tuple[Cuts, Cuts]:
    """The starts and the ends. `speech` tells for each step whether the audio has any."""
    words, duration = analysis.words or None, analysis.duration
    time = np.append(np.arange(0, duration, _ANYWHERE_HOP), duration)
    parts = [[_plain_cuts(time, _ANYWHERE_COST)] * 2]
    heard = None
    if speech is not None and speech.any():
        start, end = np.divide(runs(speech), STEPS_PER_SECOND)
        heard = _edges(start, end, _HEARD_MARGIN)
    pauses, in_sentences = heard, np.zeros(step_count(duration), bool)
    if words:
        said = _edges(words.start, words.end)
        sentences, punctuated = _sentence_cuts(words, heard)
        parts += [sentences, [_plain_cuts(side.time, _WORD_COST) for side in said]]
        pauses, in_sentences = heard or said, transcribed(words, len(in_sentences)) & punctuated
    if pauses:
        parts.append([_pause_cuts(side, in_sentences) for side in pauses])
    starts, ends = (_in_order(side, duration) for side in zip(*parts, strict=True))
    return starts, ends


def _plain_cuts(time: np.ndarray, cost: float | np.ndarray, pause: float | np.ndarray = 0) -> Cuts:
    zeros = np.zeros(len(time))
    return Cuts(time, zeros + cost, np.clip(zeros + pause - _LONG_PAUSE, 0, 1), zeros > 0)


def _pause_cuts(edges: _Edges, in_sentences: np.ndarray) -> Cuts:
    time, pause = (each[edges.pause >= _SHORTEST_PAUSE] for each in edges[:2])
    shortness = 1 - np.minimum(pause / _CLEAR_PAUSE, 1)
    inside = in_sentences.take(step_at(time), mode="clip")
    return _plain_cuts(time, _SHORT_PAUSE_COST * shortness + _PAUSE_COST * inside, pause)


def _sentence_cuts(words: Words, heard: tuple[_Edges, _Edges] | None) -> tuple[list[Cuts], bool]:
    """The sentences' starts and ends, and whether the transcript is punctuated."""
    ordered = words[np.argsort(words.sentence, kind="stable")]
    first = np.flatnonzero(np.diff(np.sort(words.sentence), prepend=-1))
    last = np.append(first[1:], len(words)) - 1
    speaker, closed = numbered(ordered.speaker[first])[1], sentence_ends(ordered.text)[last]
    question = np.array(["?" in text or "？" in text for text in ordered.text[last]])
    # A sentence opens properly if it is its speaker's first, or their last one was closed.
    by_speaker, opened = np.argsort(speaker, kind="stable"), np.ones(len(first), bool)
    opened[by_speaker[1:]] = closed[by_speaker[:-1]] | (np.diff(speaker[by_speaker]) != 0)
    # A quote has the words whose midpoints it holds, so those decide if a sentence is split.
    midpoints = np.sort(words.midpoint)
    begun, ended = (np.sort(f.reduceat(ordered.midpoint, first)) for f in (np.minimum, np.maximum))
    sides, cuts = _edges(ordered.start[first], np.maximum.reduceat(ordered.end, first)), []
    for side, (edges, marked) in enumerate(zip(sides, (opened, closed), strict=True)):
        time = _moved_to_pauses(edges.time, heard[side], midpoints) if heard else edges.time
        splits = rows_from(begun, time.round(2)) > rows_from(ended, time.round(2))
        new_speaker = speaker != speaker[edges.neighbour]
        change = np.maximum(new_speaker, (edges.pause - _LONG_PAUSE).clip(0, 1))
        cuts.append(Cuts(time, _UNMARKED_COST * ~marked + _OVERLAP_COST * splits, change, question))
    return cuts, bool(closed.mean() > _PUNCTUATED_SHARE)


def _moved_to_pauses(time: np.ndarray, heard: _Edges, midpoints: np.ndarray) -> np.ndarray:
    """Each time moved to a pause close by, unless that would add or drop a word."""
    nearest = heard.time[np.searchsorted((heard.time[:-1] + heard.time[1:]) / 2, time)]
    same_words = np.searchsorted(midpoints, nearest) == np.searchsorted(midpoints, time)
    return np.where(same_words & (np.abs(nearest - time) <= _ROUGH_TIME), nearest, time)


def _in_order(parts: tuple[Cuts, ...], duration: Seconds) -> Cuts:
    time, *others = (np.concatenate(each) for each in zip(*parts, strict=True))
    order = np.argsort(time, kind="stable")
    return Cuts(time[order].round(2).clip(0, duration), *(each[order] for each in others))
