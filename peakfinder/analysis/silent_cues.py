"""Cues that hold a long silence: their words are spread over their speech, and not evenly."""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from peakfinder.core import STEPS_PER_SECOND, Seconds, Span
from peakfinder.core.sentences import sentence_ends
from peakfinder.core.series import runs
from peakfinder.transcripts.cues import CuedWords
from peakfinder.transcripts.pace import IMPOSSIBLE_PACE, USUAL_PACE

# All are set by hand.
_LONG_SILENCE: Seconds = 2.0
_PHRASE_PAUSE: Seconds = 0.6  # a shorter pause is part of the speech around it
_CLICK: Seconds = 0.2  # a lone sound no longer than this is not a word
_SPILL: Seconds = 1.0  # how far a neighbouring cue's speech may reach into a cue
# A pause moves to the end of a sentence within this many words, or this share of the shorter side.
_SNAP_WORDS, _SNAP_SHARE = 1.5, 0.3


def moved_onto_speech(words: CuedWords, speech: np.ndarray, *, is_section: bool) -> CuedWords:
    """Move the words of each cue that holds over 2 s of silence. All others stay where they are.

    Outside the audio there is silence, unless it `is_section` of a longer recording.
    """
    onset, offset = _phrases(speech)
    if not (len(onset) and len(words)):
        return words
    order = np.lexsort((words.start, words.cue_end, words.cue_start))
    cue_start, cue_end = words.cue_start[order], words.cue_end[order]
    opens = np.append(True, (cue_start[1:] != cue_start[:-1]) | (cue_end[1:] != cue_end[:-1]))
    first = np.flatnonzero(opens)
    stop = np.append(first[1:], len(order))
    low, high = words.start[order][first], np.maximum.reduceat(words.end[order], first)
    # A caller may have changed the words' times since they were read.
    movable = (low == cue_start[first]) & (high <= cue_end[first] + 1e-6)
    if is_section:
        movable &= (low >= 0) & (high <= len(speech) / STEPS_PER_SECOND)
    start, end = words.start.copy(), words.end.copy()
    for cue in np.flatnonzero(movable & _holds_silence(low, high, onset, offset)).tolist():
        rows = order[first[cue] : stop[cue]]
        spans = _speech_in(Span(low[cue], high[cue]), cue_end[first[cue]], len(rows), onset, offset)
        # Two speakers' cues may have the same times, and then each has its own words.
        speakers = words.speaker[rows]
        at_once = (start[rows][1:] == start[rows][:-1]).any()
        for own in [rows[speakers == name] for name in set(speakers)] if at_once else [rows]:
            if sum(b - a for a, b in spans) > len(own) * IMPOSSIBLE_PACE:
                start[own], end[own] = _spread_over(spans, words.text[own])
    return replace(words, start=start, end=end)[np.argsort(start, kind="stable")]


def _phrases(speech: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The starts and ends of the stretches of speech, in seconds."""
    onset, offset = (edges / STEPS_PER_SECOND for edges in runs(speech))
    if not len(onset):
        return onset, offset
    apart = onset[1:] - offset[:-1] >= _PHRASE_PAUSE
    onset, offset = onset[np.append(True, apart)], offset[np.append(apart, True)]
    long = offset - onset > _CLICK + 1e-6
    return onset[long], offset[long]


def _holds_silence(
    low: np.ndarray, high: np.ndarray, onset: np.ndarray, offset: np.ndarray
) -> np.ndarray:
    """Whether each span has speech, and a long silence inside it or at its two ends together."""
    first, last = np.searchsorted(offset, low, side="right"), np.searchsorted(onset, high) - 1
    has_speech = first <= last
    first, last = first.clip(max=len(onset) - 1), last.clip(0)
    at_ends = (onset[first] - low).clip(0) + (high - offset[last]).clip(0)
    long_pauses = np.append(0, onset[1:] - offset[:-1] > _LONG_SILENCE).cumsum()
    return has_speech & ((at_ends > _LONG_SILENCE) | (long_pauses[last] > long_pauses[first]))


def _speech_in(
    cue: Span, limit: Seconds, count: int, onset: np.ndarray, offset: np.ndarray
) -> list[Span]:
    """The speech for a cue's `count` words. One without an end may take speech up to `limit`."""
    first, stop = np.searchsorted(offset, cue.start, side="right"), np.searchsorted(onset, limit)
    spans, left = [], count * USUAL_PACE
    for row in range(first, stop):
        if onset[row] >= cue.end and left < count * USUAL_PACE / 4:
            break
        start = max(onset[row], cue.start)
        end = min(offset[row], limit, max(cue.end, start + left))
        spans.append(Span(start, end))
        left -= end - start
    for side, spills in (
        (0, onset[first] < cue.start),
        (-1, offset[first + len(spans) - 1] > limit),
    ):
        length = spans[side].end - spans[side].start
        others = sum(end - start for start, end in spans) - length
        if spills and length < min(_SPILL, others):
            del spans[side]
    return spans


def _spread_over(spans: list[Span], text: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Starts and ends for words that share the spans by length. No word crosses a pause."""
    lengths = np.cumsum([end - start for start, end in spans])
    ideal = len(text) * lengths[:-1] / lengths[-1]  # the words before each pause
    cuts = np.rint(ideal).astype(int)
    if len(sentence_cuts := np.flatnonzero(sentence_ends(text)[:-1]) + 1):
        after = np.searchsorted(sentence_cuts, ideal)
        near = sentence_cuts.take([after - 1, after], mode="clip")
        nearest = near[abs(near - ideal).argmin(axis=0), np.arange(len(ideal))]
        sizes = np.diff(ideal, prepend=0, append=len(text))
        reach = np.maximum(_SNAP_WORDS, _SNAP_SHARE * np.minimum(sizes[:-1], sizes[1:]))
        cuts = np.maximum.accumulate(np.where(abs(nearest - ideal) <= reach, nearest, cuts))
    edges = [
        np.linspace(*span, stop - first + 1).round(9)
        for span, (first, stop) in zip(spans, pairwise([0, *cuts, len(text)]), strict=True)
    ]
    return np.concatenate([e[:-1] for e in edges]), np.concatenate([e[1:] for e in edges])
