"""Whether a transcript's rhythm of speech and pauses is that of a recording.

In the right recording, a transcript's phrases tend to start where a pause ends, and to end where
one starts. In another recording they fall anywhere. The evidence is the logarithm of the Bayes
factor between the two. It is averaged over where the transcript puts its cuts, how far it is out of
step, how precise its times are and what share of them is meaningful, so a transcript that says
little gives about 0.
docs/timing.md has the choice of the constants and the measured errors.
"""

from typing import NamedTuple

import numpy as np

from peakfinder.core import STEPS_PER_SECOND, Seconds, Words, step_at
from peakfinder.core.sentences import sentence_ends
from peakfinder.core.series import runs
from peakfinder.transcripts.cues import CuedWords

# Chosen on the tuning sets of benchmarks/transcript_fit.py. The priors are maximum likelihood
# estimates from its right pairs, with imprecise and shifted times made likelier.
MISMATCH = -2.5  # evidence below this gives a note
# Phrases start at a pause's end (captions may stay on screen after their speech); they also end at
# a pause's start; or they start anywhere in a pause, as where a recording was cut into pieces.
_CUT_PRIOR = (0.04, 0.74, 0.22)
_ERRORS: tuple[Seconds, ...] = (0.1, 0.2, 0.35, 0.6)  # standard deviations of a transcript's times
_ERROR_PRIOR = (0.58, 0.15, 0.15, 0.12)
# The same two where the times are whole seconds.
_ROUNDED_CUT_PRIOR = (0.04, 0.22, 0.74)
_ROUNDED_ERROR_PRIOR = (0.04, 0.07, 0.64, 0.25)
_SHARES = (0.3, 0.6, 0.8, 0.95)  # of its phrase edges that lie at a pause
_SHARE_PRIOR = (0.02, 0.15, 0.28, 0.55)
_IN_STEP_PRIOR = (0.8, 0.2)  # that it is in step, and that it is not
# Set by hand.
_IN_STEP: Seconds = 0.2  # the standard deviation of the lag of a transcript that is in step
_SHORTEST_PAUSE: Seconds = 0.2
_EXPECTED_PAUSE: tuple[Seconds, Seconds] = (0.6, 1.5)  # the range of a transcript's gap that counts
_LARGEST_LAG: Seconds = 3.0  # up to here a transcript is only slightly out of step
_BLOCK = 40  # phrases that share one lag, which lets a long transcript drift
_MOST_BLOCKS = 12  # more add time and no certainty
_CERTAIN = 5.0  # evidence from which a search over all shifts has found the true one


class _Edges(NamedTuple):
    """The starts, or the ends, of a transcript's phrases."""

    step: np.ndarray
    gap: np.ndarray  # the transcript's own pause there, in seconds, within _EXPECTED_PAUSE


class _Marks(NamedTuple):
    """The steps at which an edge is expected, with a value for each step of the recording."""

    length: np.ndarray  # of the pause that the step marks, in seconds; else 0
    part: np.ndarray  # of that pause's weight: 1 over the number of steps that mark it


def evidence(words: Words, speech: np.ndarray) -> float:
    """Positive if the words have the rhythm of `speech`, a value per step; negative if not."""
    starts, ends = _phrase_edges(words)
    if len(starts.step) < 2:
        return 0.0
    pauses = _pauses(speech)
    lag = int(step_at(_LARGEST_LAG))
    in_step = np.log(_gaussian(np.arange(-lag, lag + 1), _IN_STEP))
    blocks = np.array_split(starts.step, -(-len(starts.step) // _BLOCK))
    chosen = np.linspace(0, len(blocks) - 1, min(len(blocks), _MOST_BLOCKS)).round().astype(int)
    by_block = []
    for first, last in (blocks[each][[0, -1]] for each in chosen):
        at_start, at_end, inside = (
            _log_likelihoods(edges, marks, first, last, lag)
            for edges, marks in zip((starts, ends, starts), pauses, strict=True)
        )
        by_cut = np.stack([at_start, at_start + at_end, inside])
        by_block.append([_log_sum(by_cut + in_step), _log_mean(by_cut)])
    rounded = _grid(starts.step) >= STEPS_PER_SECOND
    cuts = _ROUNDED_CUT_PRIOR if rounded else _CUT_PRIOR
    errors = _ROUNDED_ERROR_PRIOR if rounded else _ERROR_PRIOR
    prior = np.einsum("i,j,k,l->ijkl", _IN_STEP_PRIOR, cuts, errors, _SHARE_PRIOR)
    return float(_log_sum((np.sum(by_block, axis=0) + np.log(prior)).ravel()))


def best_shift(words: Words, speech: np.ndarray) -> Seconds | None:
    """What to add to the words' times so that they fit `speech`; None if no shift clearly does."""
    starts, _ = _phrase_edges(words)
    weight = np.minimum(_pauses(speech)[0].length, _EXPECTED_PAUSE[1])
    if len(starts.step) < 2 or not weight.any():
        return None
    steps = starts.step[:: len(starts.step) // (_BLOCK * _MOST_BLOCKS) + 1]
    found = []
    for error in _ERRORS:
        kernel = _gaussian(np.arange(-2 * STEPS_PER_SECOND, 2 * STEPS_PER_SECOND + 1), error)
        ratio = np.convolve(weight / weight.mean(), kernel)[len(kernel) // 2 :][: len(weight)]
        gain = np.log1p(_SHARES[1] * (ratio - 1)).astype(np.float32)
        # Row i is the shift that puts the last phrase at step i.
        total = np.zeros(len(speech) + steps[-1] - steps[0], np.float32)
        for distance in (steps[-1] - steps).tolist():
            total[distance : distance + len(gain)] += gain
        found.append((float(_log_mean(total)), int(total.argmax() - steps[-1])))
    strength, shift = max(found)
    return shift / STEPS_PER_SECOND if strength > _CERTAIN else None


def _phrase_edges(words: Words) -> tuple[_Edges, _Edges]:
    """Where the transcript, by times of its own, opens a sentence or has a pause."""
    first = np.arange(len(words))
    ends_given = np.ones(len(words), bool)
    opens = np.zeros(len(words), bool)
    if isinstance(words, CuedWords):
        first = np.unique(words.cue_start, return_index=True)[1]
        ends_given = np.isclose(words.end, words.cue_end, rtol=0, atol=1e-6)
        opens[1:] = sentence_ends(words.text)[:-1] | (words.speaker[1:] != words.speaker[:-1])
    first = first[first > 0]
    spoken_until = np.maximum.accumulate(words.end)[first - 1]
    gap = words.start[first] - spoken_until
    paused = (gap > _SHORTEST_PAUSE - 1e-6) & ends_given[first - 1]
    counts = paused | (opens[first] & (gap > -_SHORTEST_PAUSE))
    # Times on a grid of 2 s or more, as in cues of a fixed length, say nothing about pauses.
    if _grid(step_at(words.start[first])) >= 2 * STEPS_PER_SECOND:
        counts = paused = np.zeros(len(first), bool)
    gap = np.where(paused, gap, 0).clip(*_EXPECTED_PAUSE)
    half_step = 0.5 / STEPS_PER_SECOND
    return (
        _Edges(step_at(words.start[first] + half_step)[counts], gap[counts]),
        _Edges(step_at(spoken_until + half_step)[paused], gap[paused]),
    )


def _grid(steps: np.ndarray) -> int:
    """The largest number of steps of which all distances between `steps` are multiples."""
    return int(np.gcd.reduce(np.diff(steps)))


def _pauses(speech: np.ndarray) -> tuple[_Marks, _Marks, _Marks]:
    """The pauses, marked where they end, where they start, and all along."""
    first, stop = runs(~speech)
    steps = stop - first
    length = np.where(steps < step_at(_SHORTEST_PAUSE), 0, steps / STEPS_PER_SECOND)
    before, after, along, whole, part = np.zeros((5, len(speech) + 1), np.float32)
    before[stop], after[first], whole[:] = length, length, 1
    silent = np.flatnonzero(~speech)
    along[silent], part[silent] = length.repeat(steps), 1 / steps.repeat(steps)
    return (
        _Marks(before[:-1], whole[:-1]),
        _Marks(after[:-1], whole[:-1]),
        _Marks(along[:-1], part[:-1]),
    )


def _log_likelihoods(edges: _Edges, marks: _Marks, first: int, last: int, lag: int) -> np.ndarray:
    """For the edges from step `first` to `last`: the log likelihood ratio by error, share and lag.

    An edge is drawn to a pause in proportion to its length, up to the transcript's own gap.
    """
    inside = (first <= edges.step) & (edges.step <= last)
    step, gap = edges.step[inside], edges.gap[inside, None]
    around = slice(max(first - lag, 0), max(last + lag, 0))
    length, part = marks.length[around], marks.part[around]
    heard = length > 0
    if not (len(step) and heard.any()):
        return np.zeros((len(_ERRORS), len(_SHARES), 2 * lag + 1))
    reach = lag + int(step_at(3 * max(_ERRORS)))
    offsets = np.arange(-reach, reach + 1)
    near = step[:, None] + offsets
    chance = np.minimum(length[heard], gap) @ part[heard, None] / len(length)
    weight = np.minimum(marks.length.take(near, mode="clip"), gap)
    ratio = weight * marks.part.take(near, mode="clip") / chance
    ratio[(near < 0) | (near >= len(marks.length))] = 1
    distance = offsets[:, None] - np.arange(-lag, lag + 1)
    smoothed = np.stack([ratio @ _gaussian(distance, error) for error in _ERRORS])
    # Under music or a crowd few pauses are heard, so few edges can lie at one.
    shares = np.array(_SHARES)[:, None, None] * min(part[heard].sum() / len(step), 1)
    return np.log1p(shares * (smoothed[:, None] - 1), dtype=np.float32).sum(axis=2)


def _gaussian(steps: np.ndarray, deviation: Seconds) -> np.ndarray:
    """Weights that add up to 1 along the first axis."""
    weights = np.exp(-0.5 * (steps / (deviation * STEPS_PER_SECOND)) ** 2)
    return weights / weights.sum(axis=0)


def _log_sum(logs: np.ndarray) -> np.ndarray:
    """The logarithm of the sum, along the last axis, of the values whose logarithms are given."""
    top = logs.max(axis=-1)
    return top + np.log(np.exp(logs - top[..., None]).sum(axis=-1))


def _log_mean(logs: np.ndarray) -> np.ndarray:
    """The same for their mean."""
    return _log_sum(logs) - np.log(logs.shape[-1])
