"""Who speaks when: from the tracks, from the transcript's names, or from the voices themselves."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from peakfinder.analysis.speakers.speech import speech_share
from peakfinder.analysis.speakers.ticks import TICKS_PER_SECOND, Ticks, tick_at, ticks_of
from peakfinder.analysis.speakers.voices import CEPSTRA, tell_apart
from peakfinder.core import Contours, Episode, Words
from peakfinder.core.series import groups, moving_mean

_WORD_ODDS = 2.0  # what a transcript's having or lacking words there adds to the odds of speech
_SLACK = TICKS_PER_SECOND  # how far out a transcript's change of speaker may be
_DB_PER_SLOPE = -0.37  # cepstrum 1 is a half cosine over 24 bands: 2 * (2 / pi) * sqrt(2 / 24)
_TURN_PAUSE = 3  # ticks; a change of speaker that falls in a longer pause is in the right place
_LEAST_WEIGHT = 0.02
_CROSSTALK_DB = 12.0  # this far below another track, a voice is that track's, whatever its pitch


@dataclass(frozen=True, eq=False)
class Voice:
    """One speaker's voiced speech, a row per tick of it."""

    name: str  # from the transcript or the track; "" for a voice that only its sound tells apart
    track: int
    tick: np.ndarray
    weight: np.ndarray  # how much of the tick is voiced, times the chance that it is speech
    semitones: np.ndarray
    level_db: np.ndarray
    brightness_db: np.ndarray  # the upper half of the spectrum against the lower; NaN without one


@dataclass(frozen=True, eq=False)
class _Track:
    """The ticks of one track that hold voiced speech."""

    tick: np.ndarray
    weight: np.ndarray
    semitones: np.ndarray
    level_db: np.ndarray
    brightness_db: np.ndarray


def tick_count(episode: Episode) -> int:
    """How many ticks cover the episode."""
    return int(tick_at(episode.duration)) + 1


def voices_of(episode: Episode) -> list[Voice]:
    """Every speaker's speech. The cost grows with the tracks' length, not with the speakers."""
    count = tick_count(episode)
    words = episode.words if episode.words else None
    names = words.speakers if words else []
    worded = _near_words(words, count) if words else np.float32(0)
    tracks = [_speech_on(ticks_of(each, count), worded) for each in episode.contours]
    apart = all(each.speaker in names and each.cepstra is None for each in episode.contours)
    if len(tracks) > 1 and not apart:
        tracks = _without_crosstalk(tracks, count)
    said = _words_by_track(words, episode.contours, tracks, count) if words and names else None
    return [
        Voice(name, index, *(column[rows] for column in vars(track).values()))
        for index, (contours, track) in enumerate(zip(episode.contours, tracks, strict=True))
        for name, rows in _speakers_on(track, contours, said[index] if said else None)
    ]


def speaker_numbers(words: Words) -> tuple[list[str], np.ndarray]:
    """The speakers' names, "" among them, and each word's place in that list."""
    names: dict[str, int] = {}
    numbers = [names.setdefault(name, len(names)) for name in words.speaker.tolist()]
    return list(names), np.array(numbers, int)


def _near_words(words: Words, count: int) -> np.ndarray:
    edges = [tick_at(words.start) - _SLACK, tick_at(words.end) + _SLACK]
    opens, closes = (np.bincount(each.clip(0, count), minlength=count + 1) for each in edges)
    return np.where((opens - closes).cumsum()[:count] > 0, _WORD_ODDS, -_WORD_ODDS)


def _speech_on(ticks: Ticks, prior_odds: np.ndarray | np.float32) -> _Track:
    weight = speech_share(ticks, prior_odds)
    tick = np.flatnonzero(weight > _LEAST_WEIGHT)
    slope = (
        np.full(len(ticks), np.nan, np.float32) if ticks.cepstra is None else ticks.cepstra[:, 1]
    )
    columns = (weight, ticks.semitones, ticks.voiced_db, slope * _DB_PER_SLOPE)
    return _Track(tick, *(column[tick] for column in columns))


def _without_crosstalk(tracks: list[_Track], count: int) -> list[_Track]:
    """Each microphone also hears the others' speakers: more faintly, and at the same pitch."""
    # Levels are compared after evening out most of the difference between the tracks' gains.
    levels = [
        each.level_db - 0.75 * np.quantile(each.level_db, 0.98) if len(each.tick) else each.level_db
        for each in tracks
    ]
    top, top_pitch, owner = np.full(count, -np.inf), np.zeros(count), np.full(count, -1)
    for index, (track, level) in enumerate(zip(tracks, levels, strict=True)):
        louder = level > top[track.tick]
        tick = track.tick[louder]
        top[tick], top_pitch[tick], owner[tick] = level[louder], track.semitones[louder], index
    kept = []
    for index, (track, level) in enumerate(zip(tracks, levels, strict=True)):
        own_pitch = np.abs(track.semitones - top_pitch[track.tick]) > 1
        audible = level > top[track.tick] - _CROSSTALK_DB
        own = (owner[track.tick] == index) | (own_pitch & audible)
        # A lone tick of its own amid crosstalk is a slip of the pitch tracker.
        votes = np.bincount(track.tick, track.weight * np.where(own, 1, -1), count)
        rows = own & (moving_mean(votes, 2)[track.tick] > 0)
        kept.append(_Track(*(column[rows] for column in vars(track).values())))
    return kept


def _words_by_track(
    words: Words, contours: tuple[Contours, ...], tracks: list[_Track], count: int
) -> list[Words]:
    """Give each speaker's words to the track of that name, or to the one that sounds with them."""
    if len(tracks) == 1:
        return [words]
    names, numbers = speaker_numbers(words)
    ticks = tick_at(words.midpoint).clip(0, count - 1)
    affinity = np.zeros((len(tracks), len(names)))
    for index, (each, track) in enumerate(zip(contours, tracks, strict=True)):
        affinity[index] = np.bincount(numbers, np.bincount(track.tick, track.weight, count)[ticks])
        if each.speaker and each.speaker in names:
            affinity[index, names.index(each.speaker)] = np.inf
    home = affinity.argmax(axis=0)[numbers] if tracks else numbers
    return [words[home == index] for index in range(len(tracks))]


def _speakers_on(
    track: _Track, contours: Contours, words: Words | None
) -> Iterator[tuple[str, np.ndarray]]:
    """The speakers of one track, each with its rows."""
    names, labels = [""], np.zeros(len(track.tick), int)
    if words:
        names, numbers = speaker_numbers(words)
        # A pause between two words is shared between them.
        borders = np.minimum((words.end[:-1] + words.start[1:]) / 2, words.start[1:])
        times = (track.tick + 0.5) / TICKS_PER_SECOND
        labels = numbers[np.searchsorted(np.maximum.accumulate(borders), times)]
    if "" in names and contours.cepstra is not None:
        rows = np.flatnonzero(labels == names.index(""))
        tick = track.tick[rows].clip(max=len(contours.cepstra) - 1)
        cepstra = contours.cepstra[tick, CEPSTRA]
        labels[rows] = len(names) + tell_apart(
            tick, track.weight[rows], track.semitones[rows], cepstra
        )
    for label, rows in groups(_mend_changes(track, labels)):
        yield (names[label] if label < len(names) else "") or contours.speaker, rows


def _mend_changes(track: _Track, labels: np.ndarray) -> np.ndarray:
    """Near a change of speaker, give each tick to the voice whose pitch it is nearer.

    Without this, half a second of a high voice in a low voice's turn would look like a shout.
    """
    changes = np.flatnonzero(np.diff(labels)) + 1
    if not len(changes):
        return labels
    usual = np.zeros(labels.max() + 1)
    for label, rows in groups(labels):
        usual[label] = np.median(track.semitones[rows])
    before, after = track.tick[changes - 1], track.tick[changes]
    nearest = np.searchsorted((before + after)[1:] + (before + after)[:-1], 4 * track.tick)
    first, second = labels[changes - 1][nearest], labels[changes][nearest]
    close = (track.tick > before[nearest] - _SLACK) & (track.tick < after[nearest] + _SLACK)
    close &= (after - before <= _TURN_PAUSE)[nearest]
    other = np.where(labels == first, second, first)
    gain = np.abs(track.semitones - usual[labels]) - np.abs(track.semitones - usual[other])
    return np.where(close & (gain > 2), other, labels)
