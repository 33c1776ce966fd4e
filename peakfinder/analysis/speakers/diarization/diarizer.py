"""From the network's outputs to a speaker for each step.

Short pieces of speech are first gathered into more clusters than there are speakers, so that each
holds one voice in one manner. Clusters then merge into speakers, and the steps are assigned anew.
"""

import numpy as np

from peakfinder.analysis.speakers.diarization.assignment import assign
from peakfinder.analysis.speakers.diarization.clustering import agglomerate, totals, unit
from peakfinder.analysis.speakers.diarization.refinement import Embed, regroup
from peakfinder.analysis.speakers.diarization.speech import Speech
from peakfinder.analysis.speakers.diarization.voices import Voices
from peakfinder.core.series import in_ranges, numbered
from peakfinder.errors import InputError

PIECE_STEPS = 15
BLOCK = 256
CLUSTERS = 32
CLUSTER_STEPS = 40
RELIABLE_STEPS = 10.0
SAME_COSINE = 0.75
EVIDENCE = 1.0
POWER = 0.5
ROUNDS = 2
TURN_PAUSE_STEPS = 10


def diarize(
    voices: Voices,
    *,
    num_speakers: int | None = None,
    known: np.ndarray | None = None,
    embed: Embed | None = None,
) -> np.ndarray:
    if num_speakers is not None and num_speakers < 1:
        raise InputError(f"The number of speakers is {num_speakers}; it must be at least 1.")
    speakers = np.full(len(voices.speech), -1, np.int32)
    known = speakers.copy() if known is None else known
    speech = Speech.of(voices)
    if len(speech):
        given = known[speech.steps]
        names = np.unique(given[given >= 0])
        fixed = len(names)
        given = np.where(given >= 0, np.searchsorted(names, given), -1)
        labels = _clusters(speech, given, fixed, num_speakers or 1)
        if embed:
            labels = regroup(speech, labels, embed, num_speakers, fixed)[labels]
        else:
            labels = _speakers(speech, labels, given, fixed, num_speakers)
        new = labels >= fixed
        labels[~new] = names[labels[~new]]
        labels[new] = numbered(labels[new])[1] + known.max() + 1
        speakers[speech.steps] = labels
    return np.where(known >= 0, known, _with_pauses(np.where(known >= 0, known, speakers)))


def _average(cosines: np.ndarray, sizes: np.ndarray, others: np.ndarray) -> np.ndarray:
    return cosines * np.sqrt(1 + RELIABLE_STEPS / sizes) * np.sqrt(1 + RELIABLE_STEPS / others)


def _ward(cosines: np.ndarray, sizes: np.ndarray, others: np.ndarray) -> np.ndarray:
    return (cosines - 1) / (1 / sizes + 1 / others)


FINE = _ward


def _same(cosines: np.ndarray, sizes: np.ndarray, others: np.ndarray) -> np.ndarray:
    return _average(cosines, sizes, others) + EVIDENCE * (1 / sizes + 1 / others) ** POWER


def _clusters(speech: Speech, given: np.ndarray, fixed: int, least: int) -> np.ndarray:
    labels = given.copy()
    free = given < 0
    if not free.any():
        return labels
    pieces = speech.pieces(given, PIECE_STEPS)
    labels[free] = np.unique(pieces[free], return_inverse=True)[1]
    sums, sizes = speech.sums(np.where(free, labels, -1)), np.bincount(labels[free])
    while True:
        parts, first = [], 0
        blocks = np.array_split(np.arange(len(sums)), -(-len(sums) // BLOCK))
        for rows in blocks:
            count = max(min(CLUSTERS, sizes[rows].sum() // CLUSTER_STEPS), least, 2)
            parts.append(first + agglomerate(sums[rows], sizes[rows], FINE, count=count))
            first = parts[-1].max() + 1
        into = np.concatenate(parts)
        labels[free], sums, sizes = into[labels[free]], totals(into, sums), totals(into, sizes)
        if len(sums) <= BLOCK:
            break
    labels[free] += fixed
    return labels


def _speakers(
    speech: Speech, labels: np.ndarray, given: np.ndarray, fixed: int, count: int | None
) -> np.ndarray:
    for _ in range(ROUNDS):
        labels = np.unique(assign(speech, unit(speech.sums(labels)), given), return_inverse=True)[1]
        into = agglomerate(
            speech.sums(labels),
            np.bincount(labels),
            _same,
            count=count or 1,
            least=-np.inf if count else SAME_COSINE,
            fixed=fixed,
        )
        labels = into[labels]
    return assign(speech, unit(speech.sums(labels)), given)


def _with_pauses(speakers: np.ndarray) -> np.ndarray:
    steps = np.flatnonzero(speakers >= 0)
    if not len(steps):
        return speakers
    same = (np.diff(speakers[steps]) == 0) & (np.diff(steps) <= TURN_PAUSE_STEPS + 1)
    inside = in_ranges(steps[:-1][same], steps[1:][same], len(speakers))
    result = speakers.copy()
    result[inside] = speakers[steps[np.searchsorted(steps, np.flatnonzero(inside), "right") - 1]]
    return result
