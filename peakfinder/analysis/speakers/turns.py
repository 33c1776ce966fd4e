"""Turns: from the tracks, from the transcript's names, or from the voices themselves."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from peakfinder.analysis.coverage import near_words, transcribed
from peakfinder.analysis.crosstalk import crosstalk
from peakfinder.analysis.speakers.speech import speech_share
from peakfinder.analysis.speakers.ticks import ticks_of
from peakfinder.analysis.speakers.voices import CEPSTRA, tell_apart
from peakfinder.core import STEPS_PER_SECOND, Analysis, Contours, Turns, Words, step_at, step_count
from peakfinder.core.contours import VoicedSteps
from peakfinder.core.series import fitted_to, numbered
from peakfinder.core.timeline import step_middle

# Both set by hand.
_LEAST_SPEECH_WEIGHT = 0.02  # a step's voiced share times its probability of speech
_WORD_LOG_ODDS = 2.0  # what a transcript's having or lacking words there says of speech


def with_turns(analysis: Analysis) -> Analysis:
    """The analysis with its turns, and with the probability of speech on each track."""
    words = analysis.words or None
    if not analysis.contours:
        named = words[words.speaker != ""] if words else None
        turns = Turns.of(named.start, named.end, named.speaker) if named else Turns.of()
        return replace(analysis, turns=turns.merged())
    count = step_count(analysis.duration)
    voiced = [VoicedSteps.of(each, count) for each in analysis.contours]
    speech = _speech(analysis, voiced)
    weights = [each * steps.share for each, steps in zip(speech, voiced, strict=True)]
    parts = [np.flatnonzero(each > _LEAST_SPEECH_WEIGHT) for each in weights]
    said = words_by_track(words, analysis.contours, weights) if words and words.speakers else None
    covered = transcribed(words, count) if words else np.zeros(count, bool)
    names = []
    for track, (contours, step) in enumerate(zip(analysis.contours, parts, strict=True)):
        pitch, weight = voiced[track].semitones[step], weights[track][step]
        own = said[track] if said else None
        labels, voices = _speakers_on(contours, step, pitch, weight, own, covered[step])
        voices = [name or f"\0{track} {n}" for n, name in enumerate(voices)]
        names.append(np.array(voices, object)[labels])
    step = np.concatenate(parts)
    tracks = np.arange(len(parts)).repeat(list(map(len, parts)))
    start, end = step / STEPS_PER_SECOND, (step + 1) / STEPS_PER_SECOND
    turns = Turns.of(start, end, np.concatenate(names), tracks).merged()
    unnamed = [name for name in turns.speakers if name.startswith("\0")]
    numbers = {name: f"Speaker {n}" for n, name in enumerate(unnamed, 1)}
    turns = replace(turns, speaker=np.array([numbers.get(n, n) for n in turns.speaker], object))
    tracks_ = (replace(c, speech=s) for c, s in zip(analysis.contours, speech, strict=True))
    return replace(analysis, contours=tuple(tracks_), turns=turns)


def _speech(analysis: Analysis, voiced: Sequence[VoicedSteps]) -> list[np.ndarray]:
    """For each track and step, the probability that the track's own speaker talks."""
    count, words = step_count(analysis.duration), analysis.words
    prior: np.ndarray | np.float32 = np.float32(0)
    if words:
        prior = (
            _WORD_LOG_ODDS * np.where(near_words(words, count), 1, -1) * transcribed(words, count)
        )
    speech = [
        speech_share(ticks_of(each, count), prior) / np.maximum(steps.share, 0.01)
        for each, steps in zip(analysis.contours, voiced, strict=True)
    ]
    # A corpus that gives each speaker's prosody, and no audio, has no crosstalk.
    if any(each.cepstra is not None for each in analysis.contours):
        for each, mask in zip(speech, crosstalk(analysis.contours), strict=True):
            each *= 1 - fitted_to(mask, count, 0)
    return speech


def words_by_track(
    words: Words, contours: Sequence[Contours], weights: Sequence[np.ndarray]
) -> list[Words]:
    """Give each speaker's words to the track of that name, or to the one that sounds with them."""
    if len(contours) == 1:
        return [words]
    names, numbers = numbered(words.speaker)
    steps = step_at(words.midpoint).clip(0, len(weights[0]) - 1)
    affinity = np.array([np.bincount(numbers, weight[steps]) for weight in weights])
    for track, each in enumerate(contours):
        if each.speaker and each.speaker in names:
            affinity[track, names.index(each.speaker)] = np.inf
    home = affinity.argmax(axis=0)[numbers]
    return [words[home == track] for track in range(len(contours))]


def _speakers_on(
    contours: Contours,
    step: np.ndarray,
    pitch: np.ndarray,
    weight: np.ndarray,
    words: Words | None,
    covered: np.ndarray,
) -> tuple[np.ndarray, list[str]]:
    """For each step of speech on a track, its speaker's place in a list of names."""
    names, labels = [""], np.zeros(len(step), int)
    if words:
        names, numbers = numbered(np.append("", words.speaker))
        spoken = Turns.of(words.start, words.end, words.speaker)
        labels = numbers[1:][spoken.rows_at(step_middle(step))] * covered
    if contours.cepstra is not None:
        rows = np.flatnonzero(labels == 0)
        cepstra = contours.cepstra[step[rows].clip(max=len(contours.cepstra) - 1), CEPSTRA]
        labels[rows] = len(names) + tell_apart(step[rows], weight[rows], pitch[rows], cepstra)
    names += [""] * (labels.max(initial=0) + 1 - len(names))
    return labels, [name or contours.speaker for name in names]
