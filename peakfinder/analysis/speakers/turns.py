"""Turns. A transcript's names and the tracks come first; the voices decide the rest."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import count as numbers_from
from typing import TYPE_CHECKING

import numpy as np

from peakfinder.analysis.coverage import near_words
from peakfinder.analysis.crosstalk import crosstalk
from peakfinder.analysis.speakers.naming import numbered_name
from peakfinder.core import STEPS_PER_SECOND, Analysis, Contours, Turns, Words, step_at, step_count
from peakfinder.core.contours import VoicedSteps
from peakfinder.core.series import fitted_to, in_ranges, nearest_label, numbered, sliding

if TYPE_CHECKING:
    from peakfinder.analysis.speakers.diarization import Embed, Voices

# Both set by hand.
_WORD_ODDS = 7.0  # by which a transcript's word multiplies the odds of speech
_CONSONANT_STEPS = 2  # how far a track's speech reaches beyond its voiced steps


def with_speech(analysis: Analysis, probability: np.ndarray) -> Analysis:
    """The analysis with the probability of speech in the mix given to the tracks that hold it."""
    count, tracks = step_count(analysis.duration), analysis.contours
    speech = fitted_to(probability, count, 0)
    if words := analysis.words:
        spoken = in_ranges(step_at(words.start), step_at(words.end) + 1, count)
        speech[spoken] *= _WORD_ODDS / (1 + (_WORD_ODDS - 1) * speech[spoken])
    if len(tracks) == 1:
        return replace(analysis, contours=(replace(tracks[0], speech=speech),))
    own = [
        _near_voiced(track, count) & (fitted_to(leaked, count, 0) == 0)
        for track, leaked in zip(tracks, crosstalk(tracks), strict=True)
    ]
    heard = (replace(track, speech=speech * mask) for track, mask in zip(tracks, own, strict=True))
    return replace(analysis, contours=tuple(heard))


def with_turns(
    analysis: Analysis,
    voices: "Voices | None" = None,
    *,
    num_speakers: int | None = None,
    embed: "Embed | None" = None,
) -> Analysis:
    """The analysis with its turns. Without `voices`, only names and tracks tell speakers apart."""
    words = analysis.words[analysis.words.speaker != ""] if analysis.words else None
    if not analysis.contours:
        turns = Turns.of(words.start, words.end, words.speaker) if words else Turns.of()
        return replace(analysis, turns=turns.merged())
    count, tracks = step_count(analysis.duration), analysis.contours
    speaking = [is_speaking(track, count) for track in tracks]
    said = _words_by_track(words, tracks, speaking) if words else [None] * len(tracks)
    # Each of several tracks is one speaker, or those whom the transcript names on it.
    expected = [len(each.speakers) if each else 1 for each in said]
    counts: Sequence[int | None] = [num_speakers] if len(tracks) == 1 else expected
    if len(tracks) > 1 and (num_speakers or 0) > sum(expected):
        counts = [None] * len(tracks)
    # A speaker is a name or, until all are numbered, a pair of track and label.
    rows: list[tuple[int, int, str | tuple[int, int], int]] = []
    for number, (track, own) in enumerate(zip(tracks, said, strict=True)):
        names, known = _named_steps(own, speaking[number])
        if voices is None or track.speech is None:
            labels = np.where(speaking[number], nearest_label(known).clip(0), -1)
        else:
            labels = _diarized(voices, track.speech, known, counts[number], embed)
        names = names or [track.speaker] * bool(track.speaker)
        edges = np.flatnonzero(np.diff(labels, prepend=-1, append=-1)).tolist()
        for first, stop, label in zip(edges, edges[1:], labels[edges[:-1]].tolist(), strict=False):
            if label >= 0:
                speaker = names[label] if label < len(names) else (number, label)
                rows.append((first, stop, speaker, number))
    return replace(analysis, turns=_turns_of(sorted(rows, key=lambda row: row[0]), analysis))


def with_given_turns(analysis: Analysis, turns: Turns) -> Analysis:
    """The analysis with a user's own turns. Speech outside them belongs to nobody."""
    count, tracks = step_count(analysis.duration), analysis.contours
    if not tracks:
        return replace(analysis, turns=turns)
    first, stop = step_at(turns.start).clip(0, count), (step_at(turns.end) + 1).clip(0, count)
    totals = np.array([np.append(0, is_speaking(track, count).cumsum()) for track in tracks])
    speaker = numbered(turns.speaker)[1]
    spoken = [np.bincount(speaker, each[stop] - each[first]) for each in totals]
    turns = replace(turns, track=np.argmax(spoken, axis=0)[speaker])
    inside = (
        in_ranges(first[turns.track == n], stop[turns.track == n], count)
        for n in range(len(tracks))
    )
    kept = (replace(track, speech=track.speech * next(inside)) for track in tracks)
    return replace(analysis, contours=tuple(kept), turns=turns)


def is_speaking(track: Contours, count: int) -> np.ndarray:
    """For each step, whether a track's speaker talks. Without audio, any voiced step is speech."""
    return VoicedSteps.of(track, count).share > 0 if track.speech is None else track.speech > 0.5


def _near_voiced(track: Contours, count: int) -> np.ndarray:
    return sliding(np.maximum, VoicedSteps.of(track, count).share > 0, _CONSONANT_STEPS)


def _words_by_track(
    words: Words, tracks: Sequence[Contours], speaking: Sequence[np.ndarray]
) -> Sequence[Words | None]:
    """Give each speaker's words to the track of that name, or to the one that speaks with them."""
    names, numbers = numbered(words.speaker)
    steps = step_at(words.midpoint).clip(0, len(speaking[0]) - 1)
    agreement = np.array([np.bincount(numbers, each[steps]) for each in speaking])
    for number, track in enumerate(tracks):
        if track.speaker in names:
            agreement[number, names.index(track.speaker)] = np.inf
    track_of_word = agreement.argmax(axis=0)[numbers]
    return [words[track_of_word == number] for number in range(len(tracks))]


def _named_steps(words: Words | None, speaking: np.ndarray) -> tuple[list[str], np.ndarray]:
    """The speakers who say these words, and each step's place among them, or -1."""
    if not words:
        return [], np.full(len(speaking), -1)
    names, numbers = numbered(words.speaker)
    rows = Turns.of(words.start, words.end, words.speaker).rows_by_step(len(speaking))
    return names, np.where(speaking & near_words(words, len(speaking)), numbers[rows], -1)


def _diarized(
    voices: "Voices",
    speech: np.ndarray,
    known: np.ndarray,
    num_speakers: int | None,
    embed: "Embed | None",
) -> np.ndarray:
    from peakfinder.analysis.speakers.diarization import diarize

    steps = min(len(voices.speech), len(speech))
    own = replace(voices, speech=speech[:steps], embeddings=voices.embeddings[:steps])
    known_steps = known[:steps] if known.max() >= 0 else None
    return diarize(own, num_speakers=num_speakers, known=known_steps, embed=embed)


def _turns_of(rows: list[tuple[int, int, str | tuple[int, int], int]], analysis: Analysis) -> Turns:
    """Turns from runs of steps. Speakers without a name take the first numbers that are free."""
    if not rows:
        return Turns.of()
    first, stop, speakers, tracks = zip(*rows, strict=True)
    taken = {*speakers, *(analysis.words.speakers if analysis.words else ())}
    free = (name for name in map(numbered_name, numbers_from(1)) if name not in taken)
    names = {
        each: each if isinstance(each, str) else next(free) for each in dict.fromkeys(speakers)
    }
    start, end = np.divide([first, stop], STEPS_PER_SECOND).clip(max=analysis.duration)
    return Turns.of(start, end, [names[each] for each in speakers], tracks)[start < end].merged()
