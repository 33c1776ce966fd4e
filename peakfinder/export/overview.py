"""A whole recording in a few hundred columns, for the sparkline, the figure and the report."""

from dataclasses import dataclass

import numpy as np

from peakfinder.core import (
    SOUND_KINDS,
    STEPS_PER_SECOND,
    Analysis,
    Findings,
    Turns,
    decibels,
    energy,
)
from peakfinder.core.contours import hertz
from peakfinder.core.series import groups, in_ranges, numbered, runs
from peakfinder.core.timeline import step_middle
from peakfinder.core.turns import TURN_PAUSE
from peakfinder.features.speaker_steps import SpeakerSteps

MOST_LANES = 8  # as many as the palette has colours; those who talk least share the last


@dataclass(frozen=True, eq=False)
class Lane:
    """One speaker's columns."""

    name: str
    pitch_hz: np.ndarray  # the geometric mean; NaN where the speaker says little or nothing
    turns: np.ndarray  # a row per turn: its first column, and the one after its last


@dataclass(frozen=True, eq=False)
class Overview:
    """Columns of equal duration. NaN marks what is not known."""

    times: np.ndarray  # each column's middle
    score: np.ndarray
    intensity_db: np.ndarray
    lanes: list[Lane]  # in order of appearance
    sounds: dict[str, np.ndarray]  # for each kind that occurs, its columns, as in Lane.turns


def column_at(seconds: np.ndarray, episode: Analysis, columns: int) -> np.ndarray:
    """Which of the recording's equal parts holds each time."""
    return np.clip(seconds / (episode.duration or 1) * columns, 0, columns - 1).astype(int)


def _middles(episode: Analysis, columns: int) -> np.ndarray:
    return (np.arange(columns) + 0.5) / columns * episode.duration


def best_scores(findings: Findings, columns: int) -> np.ndarray:
    """The best score of the windows centred in each column, so that no peak is averaged away."""
    centre = (findings.grid.start + findings.grid.end) / 2
    best = np.full(columns, np.nan)
    np.fmax.at(best, column_at(centre, findings.episode, columns), findings.scores)
    # A column narrower than the hop may hold no window's centre, and lies between two.
    return np.fmax(best, np.interp(_middles(findings.episode, columns), centre, findings.scores))


def _column_means(
    times: np.ndarray, values: np.ndarray, episode: Analysis, columns: int, least: float = 1
) -> np.ndarray:
    known = np.isfinite(values)
    column = column_at(times[known], episode, columns)
    count = np.bincount(column, minlength=columns)
    return np.bincount(column, values[known], columns) / np.where(count >= least, count, np.nan)


def _spoken_columns(spans: np.ndarray, episode: Analysis, columns: int) -> np.ndarray:
    """The runs of columns in which a speaker talks, from a row of starts and a row of ends."""
    starts, ends = spans[:, np.argsort(spans[0], kind="stable")]
    ends = np.maximum.accumulate(ends)
    first = np.flatnonzero(starts - np.r_[-np.inf, ends][:-1] >= TURN_PAUSE)
    edges = np.column_stack([starts[first], ends[np.roll(first, -1) - 1]]).ravel()
    spoken = np.cumsum(np.diff(edges, prepend=0) * (np.arange(len(edges)) % 2))
    seconds = np.diff(np.interp(np.linspace(0, episode.duration, columns + 1), edges, spoken))
    # A listener's "mm-hm" must not fill a column of half a minute, unless that is all they say.
    held = (seconds > 0) & (seconds >= min(episode.duration / columns / 3, seconds.max() / 2))
    return np.column_stack(runs(held))


def _lanes(episode: Analysis, speech: list[SpeakerSteps], columns: int) -> list[Lane]:
    heard: dict[str, np.ndarray] = {}  # rows of times and semitones
    for own in speech:
        earlier = heard.get(own.speaker, np.zeros((2, 0)))
        heard[own.speaker] = np.hstack([earlier, [step_middle(own.step), own.semitones]])
    turns = episode.turns
    if not len(turns) and episode.words:  # a transcript alone, without names
        turns = Turns.of(episode.words.start, episode.words.end, episode.words.speaker)
    speakers, numbers = numbered(turns.speaker)
    talk = {speakers[n]: np.stack([turns.start[own], turns.end[own]]) for n, own in groups(numbers)}

    by_amount = sorted(talk, key=lambda name: -np.diff(talk[name], axis=0).sum())
    rest = by_amount[MOST_LANES - 1 :] if len(talk) > MOST_LANES else []
    kept = sorted(by_amount[: len(talk) - len(rest)], key=lambda name: talk[name].min())
    members = [(name, [name]) for name in kept] + [(f"{len(rest)} others", rest)] * bool(rest)
    least = max(episode.duration * STEPS_PER_SECOND / columns / 10, 1)  # a tenth of a column
    lanes = []
    for label, names in members:
        times, semitones = np.hstack([heard.get(name, [[], []]) for name in names])
        spans = _spoken_columns(np.hstack([talk[name] for name in names]), episode, columns)
        lanes.append(
            Lane(label, hertz(_column_means(times, semitones, episode, columns, least)), spans)
        )
    return lanes


def _sound_columns(episode: Analysis, columns: int) -> dict[str, np.ndarray]:
    """Each sound fills at least one column, however brief it is."""
    found = {}
    for kind in SOUND_KINDS:
        if spans := [each[:2] for each in episode.sounds if each.kind == kind]:
            first, last = column_at(np.transpose(spans), episode, columns)
            found[kind] = np.column_stack(runs(in_ranges(first, last + 1, columns)))
    return found


def overview(findings: Findings, speech: list[SpeakerSteps], columns: int) -> Overview:
    """The score, the mean energy of all tracks together, and a lane per speaker and sound."""
    episode = findings.episode
    total = np.zeros(columns)
    for track in episode.contours:
        total += np.nan_to_num(
            _column_means(track.times, energy(track.intensity_db), episode, columns)
        )
    return Overview(
        times=_middles(episode, columns),
        score=best_scores(findings, columns),
        intensity_db=decibels(total),
        lanes=_lanes(episode, speech, columns),
        sounds=_sound_columns(episode, columns),
    )
