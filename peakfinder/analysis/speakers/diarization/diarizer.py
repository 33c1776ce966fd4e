"""From the network's outputs to a speaker for each step.

Short pieces of speech are first gathered into more clusters than there are speakers, so that each
holds one voice in one manner. Those then merge into speakers. Throughout, the speakers whom a
transcript names are the first clusters, and never merge with each other.
"""

import numpy as np

from peakfinder.analysis.speakers.diarization.assignment import assign
from peakfinder.analysis.speakers.diarization.clustering import (
    BLOCK_ROWS,
    Likeness,
    SameSpeaker,
    agglomerate,
    agglomerate_in_blocks,
    unit,
    ward,
)
from peakfinder.analysis.speakers.diarization.refinement import MOST_CLUSTERS, Embed, regroup
from peakfinder.analysis.speakers.diarization.speech import Speech
from peakfinder.analysis.speakers.diarization.voices import Voices
from peakfinder.core.series import in_ranges, nearest_label, numbered
from peakfinder.errors import InputError

MOST_SPEAKERS = 100  # that may be asked for, beyond those with names

# Chosen on the tuning talks (recipes/speakers/talks.py). Lengths are in steps of 100 ms.
PIECE_STEPS = 15
CLUSTERS_PER_PIECE = 0.2
LEAST_CLUSTERS = 8
SAME_SPEAKER = SameSpeaker(least_cosine=0.83, margin=2.5, effort_allowance=0.5)
TURN_PAUSE_STEPS = 15  # the longest pause inside a turn


def diarize(
    voices: Voices,
    *,
    num_speakers: int | None = None,
    known: np.ndarray | None = None,
    embed: Embed | None = None,
) -> np.ndarray:
    """Number each step's speaker, in order of appearance; -1 is nobody.

    `known` has a speaker for each step, or -1. Those steps keep their numbers, which carry over
    to the same voices elsewhere, and other speakers are numbered after them. `num_speakers`
    includes the known ones; fewer are found only where speech is too short to divide. `embed` is
    a stronger embedder, which then decides who is who. It is called once at most.
    """
    speakers = np.full(len(voices.speech), -1, np.int32)
    known = speakers.copy() if known is None else known
    everyone_known = np.unique(known[known >= 0])
    if num_speakers is not None and not 1 <= num_speakers <= MOST_SPEAKERS + len(everyone_known):
        raise InputError(
            f"{num_speakers} speakers cannot be sought. Give a number from 1 to {MOST_SPEAKERS}."
        )
    speech = Speech.of(voices)
    given = known[speech.steps]
    if (given < 0).any():
        heard = np.intersect1d(everyone_known, given)
        count = num_speakers and max(num_speakers - len(everyone_known) + len(heard), 1)
        given = np.where(given >= 0, np.searchsorted(heard, given), -1)
        labels = _speakers(speech, given, count, embed)
        new = labels >= len(heard)
        labels[~new] = heard[labels[~new]]
        labels[new] = known.max() + 1 + numbered(labels[new])[1]
        if num_speakers and num_speakers <= len(everyone_known) and not len(heard):
            labels = nearest_label(known)[speech.steps]  # no voice to go by, and none may be added
        speakers[speech.steps] = labels
    return _with_pauses(np.where(known >= 0, known, speakers).astype(np.int32))


def _speakers(
    speech: Speech, known: np.ndarray, count: int | None, embed: Embed | None
) -> np.ndarray:
    """A speaker for each row of `speech`."""
    fixed = known.max() + 1
    likeness = SAME_SPEAKER.in_speech_of(len(speech))

    def merged(labels: np.ndarray, count: int | None) -> np.ndarray:
        return agglomerate(speech.clusters(labels), likeness, count, fixed)[labels]

    def reassigned(labels: np.ndarray) -> np.ndarray:
        directions = unit(speech.clusters(labels).embeddings)
        left, new = np.unique(assign(speech, directions, known), return_inverse=True)
        return new if len(left) >= (count or 1) else labels

    labels = reassigned(_clusters(speech, known, likeness, count or 1))
    if embed:
        labels = merged(labels, max(MOST_CLUSTERS + fixed, 2 * (count or 1)))
        return regroup(speech, labels, embed, count, fixed)[labels]
    return reassigned(merged(labels, count))


def _clusters(speech: Speech, known: np.ndarray, likeness: Likeness, count: int) -> np.ndarray:
    """A cluster for each row: the known speakers, then well over `count` for the other speech."""
    unknown = known < 0
    pieces = np.full(len(speech), -1)
    pieces[unknown] = np.unique(speech.pieces(known, PIECE_STEPS)[unknown], return_inverse=True)[1]
    sums = speech.clusters(pieces)
    share = max(CLUSTERS_PER_PIECE, max(LEAST_CLUSTERS, 2 * count) / len(sums.sizes))
    labels = agglomerate_in_blocks(sums, ward, share)
    while labels.max() >= max(BLOCK_ROWS, 4 * count):
        labels = agglomerate_in_blocks(sums.merged(labels), likeness, 0.5)[labels]
    return np.where(unknown, known.max() + 1 + labels[pieces], known)


def _with_pauses(speakers: np.ndarray) -> np.ndarray:
    """Give a short pause to the speaker on both sides of it."""
    steps = np.flatnonzero(speakers >= 0)
    same = (np.diff(speakers[steps]) == 0) & (np.diff(steps) <= TURN_PAUSE_STEPS + 1)
    inside = in_ranges(steps[:-1][same], steps[1:][same], len(speakers))
    return np.where(inside, nearest_label(speakers), speakers).astype(np.int32)
