"""From cues to words: each word gets a start, an end and an utterance, and each sound a time."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from peakfinder.core import Seconds, Sound, Words
from peakfinder.core.limits import MAX_SECONDS
from peakfinder.core.sentences import renumbered, sentence_numbers
from peakfinder.core.sounds import merged_sounds
from peakfinder.errors import mistake, quoted
from peakfinder.io.files import PathLike
from peakfinder.io.notes import Notes
from peakfinder.transcripts import pace
from peakfinder.transcripts.cues import (
    Cue,
    CuedWords,
    ParsedTranscript,
    SoundMark,
    Untimed,
    cue_table,
)
from peakfinder.transcripts.descriptions import sound_kinds
from peakfinder.transcripts.marked_sounds import LONGEST_OPEN_SOUND, sound_at
from peakfinder.transcripts.origin import move_to_recording
from peakfinder.transcripts.pace import CueTimes, runs_of
from peakfinder.transcripts.tokens import Tokens, tokenize, visible
from peakfinder.transcripts.unspaced import LONGEST_WORD, pieces_of

# All are set by hand. Paces are seconds a word.
_ABSURD_PACE = 40.0  # whole numbers that make speech this slow count a finer unit
_OWN_PACE = (0.3, 0.5)  # the range in which a file's own pace is believed
_STRETCH = 1.5  # a turn without an end may be this much slower than the file's pace,
_SLOWEST_PACE = (0.6, pace.SLOW_PACE)  # within this range,
_LAST_WORD: Seconds = 0.5  # and take this much longer for its last word
_FEWEST_TO_DISTRUST = 50  # words; fewer in too short a time are spread out instead
_LONGEST_UTTERANCE = 100  # words; a longer segment is a whole turn or the whole recording
_MANNER = r" [(\[](?:[a-z][a-z /]{2,40}|V\.O\.|O\.S\.|CONT.D)[)\]]$"  # after a speaker's name


class _Runs(NamedTuple):
    """A row per run of cues between two given times."""

    first: np.ndarray  # the row of its first cue
    word_count: np.ndarray
    start: np.ndarray
    end: np.ndarray  # of its words
    limit: np.ndarray  # the end that the file gives, or else the next start


def place_words(
    found: ParsedTranscript,
    path: PathLike,
    *,
    offset: Seconds | None,
    duration: Seconds | None,
    notes: Notes,
) -> Words | Untimed:
    """Spread each cue's words evenly over it, and untimed ones between their neighbours."""
    starts, ends, texts, labels, _, continues = cue_table(found.cues or [Cue()]).columns
    names = _usual_spellings(labels)
    speakers = list(map(names.__getitem__, labels))
    by_word = _one_word_each(texts)
    ungrouped = by_word and not any(continues)
    tokens = tokenize(texts, [True] * len(texts) if ungrouped else continues, speakers)
    _check_tokens(tokens, path, notes)
    text, count = tokens.text, tokens.word_count
    marks = tokens.sounds + _sounds_in_labels(labels, count)
    speaker = np.array(speakers, object)
    utterance = np.cumsum(np.logical_not(continues)).repeat(count)

    times = CueTimes(
        np.array(starts, float), np.array(ends, float), tokens.size, speaker, found.cues, path
    )
    speaker = speaker.repeat(count)
    if not (found.timed and _in_seconds(times, found, notes)):
        sounds = tuple(mark for _, mark in marks)
        return Untimed(text, speaker, renumbered(utterance), found.language, sounds)
    # A point label only says when its words begin.
    times.end[(times.end == times.start) & (count > 1)] = np.nan
    origin = move_to_recording(
        times, timecode=found.timecode, offset=offset, duration=duration, notes=notes
    )
    pace.repair(times, has_audio=duration is not None, exact=found.tiered, notes=notes)
    runs = _timed_runs(times, count, duration)
    start, end = _spread(runs)
    if duration is None and (early := int((start + end < 0).sum())):
        notes.add(f"{path}: {early} word(s) lie before the start of the recording, in no window.")

    if ungrouped:
        utterance = sentence_numbers(start, end, text, speaker)
    elif by_word and np.bincount(utterance).max() > _LONGEST_UTTERANCE:
        utterance = utterance * len(text) + sentence_numbers(start, end, text, speaker)
    unrated = np.full(len(text), np.nan)
    words = CuedWords(
        *(start, end, text, speaker, utterance, unrated, unrated, unrated),
        language=found.language,
        sounds=_timed_sounds(marks, runs),
        cue_start=runs.start.round(9).repeat(runs.word_count),
        cue_end=runs.limit.round(9).repeat(runs.word_count),
        origin=origin,
    )[np.argsort(start, kind="stable")]
    return replace(words, utterance=renumbered(words.utterance))


def _one_word_each(texts: Sequence[str]) -> bool:
    """Whether nearly every cue is a single word, judged on a sample of them."""
    sample = [text.strip() for text in texts[:: len(texts) // 997 + 1]]
    single = (
        len(text.split()) <= 1 and (text.isascii() or len(pieces_of(text)) <= LONGEST_WORD)
        for text in sample
    )
    return sum(single) > 0.9 * len(sample)


def _check_tokens(tokens: Tokens, path: PathLike, notes: Notes) -> None:
    if not len(tokens.text):
        raise mistake(path, None, "the transcript holds no words. Check it, or leave it out.")
    if tokens.doubtful:
        notes.add(
            f"{path}: {len(tokens.doubtful)} passage(s) in square brackets, such as "
            f"{quoted(tokens.doubtful[0])}, were taken as descriptions and not as speech."
        )


def _sounds_in_labels(labels: Sequence[str], count: np.ndarray) -> list[tuple[int, SoundMark]]:
    """A label such as "Ana (laughing)" marks a sound where it first stands."""
    kinds = {label: sounds for label in set(labels) if (sounds := _manner_sounds(label))}
    if not kinds:
        return []
    first_word = (count.cumsum() - count).tolist()
    return [
        (row, SoundMark(kind, first_word[row], first_word[row]))
        for row, label in enumerate(labels)
        if label in kinds and not (row and labels[row - 1] == label)
        for kind in kinds[label]
    ]


def _usual_spellings(speakers: Sequence[str]) -> dict[str, str]:
    """Each name in its commonest spelling: "ANA", "Ana " and "Ana (laughing)" are one person."""
    usual: dict[str, str] = {}
    names = {}
    counts = Counter(speakers)
    for name, _ in counts.most_common():
        bare = re.sub(_MANNER, "", name)
        plain = " ".join(
            visible(bare if bare in counts or _manner_sounds(name) else name)
            .replace("\0", "")
            .split()
        )
        key = unicodedata.normalize("NFKC", plain).casefold().rstrip(".")
        names[name] = usual.setdefault(key, plain)
    return names


def _manner_sounds(label: str) -> tuple[str, ...]:
    """The sounds in a speaker's label such as "Ana (laughing)"."""
    manner = re.search(_MANNER, label)
    return sound_kinds(manner[0]) if manner else ()


def _median(values: np.ndarray) -> float:
    """As np.median, which takes as long to import as an hour's transcript takes to read."""
    return float(np.sort(values)[[(len(values) - 1) // 2, len(values) // 2]].mean())


def _in_seconds(times: CueTimes, found: ParsedTranscript, notes: Notes) -> bool:
    """Bring the times to seconds in place. False if they leave no time to say the words in."""
    start, end, size = times.start, times.end, times.size
    for finer in (1000, 10_000) if found.unitless else ():  # milliseconds, then HTK's 100 ns
        length = np.where(end > start, end - start, np.diff(start, append=np.nan))
        usable = (length > 0) & (size > 0)
        if usable.any() and _median(length[usable] / size[usable]) > _ABSURD_PACE:
            start /= finer
            end /= finer
    latest = np.fmax(abs(start), abs(end))
    if len(rows := np.flatnonzero(latest > MAX_SECONDS)):
        cue = times.cues[rows[0]]
        problem = (
            f"{quoted(cue.text)} is timed at {latest[rows[0]] / 3600:.4g} hours, past the limit "
            f"of {MAX_SECONDS / 3600:g} hours. Check the time and its unit."
        )
        raise mistake(times.path, cue.line, problem)

    # The words between the first and the last time that the file gives.
    timed = np.flatnonzero(~np.isnan(latest))
    words = size[timed[0] : timed[-1] + (not np.isnan(end[timed[-1]]))].sum()
    span = np.fmax.reduce(np.fmax(start, end)) - np.fmin.reduce(np.fmin(start, end))
    if words < _FEWEST_TO_DISTRUST or span >= words * pace.IMPOSSIBLE_PACE:
        return True
    whole = not (latest % 1 > 0).any() and latest[timed].max() < 24 * 60
    if found.timecode and whole and pace.FAST_PACE < 60 * span / words < 2 * pace.SLOW_PACE:
        notes.add(f"{times.path}: its times fit the words only as hours and minutes.")
        start *= 60
        end *= 60
        return True
    notes.add(
        f"{times.path}: {words:.0f} words in {span:.3g} s is an implausible rate, faster than "
        "anyone speaks, so its times are not used. Check them and their unit."
    )
    return False


def _timed_runs(times: CueTimes, count: np.ndarray, duration: Seconds | None) -> _Runs:
    """Give each run a start and an end, where the file leaves one out."""
    first, last, size = runs_of(times)
    stamped = ~np.isnan(times.start[first])
    start = np.where(stamped, times.start[first], np.append(np.nan, times.end[last[:-1]]))
    end = times.end[last]
    following = np.append(start[1:], np.nan)
    if np.isnan(start[0]):
        end[0] = following[0] if np.isnan(end[0]) else end[0]
        start[0] = min(max(end[0] - size[0] * pace.USUAL_PACE, 0), end[0])
    limit = end
    if (unended := np.isnan(end)).any():
        # Whole seconds give several turns one start, so look for the next start that is later.
        known = np.append(np.sort(start), np.inf)
        later = known[np.searchsorted(known, start, side="right")]
        limit = np.where(unended, np.where(stamped | np.isnan(following), later, following), end)
        length = _open_lengths(start, limit, size, unended, times.speaker[first], duration)
        end = np.where(unended, start + length, end)
    end = np.maximum(start, end)
    return _Runs(first, np.add.reduceat(count, first), start, end, np.maximum(limit, end))


def _open_lengths(
    start: np.ndarray,
    limit: np.ndarray,
    size: np.ndarray,
    unended: np.ndarray,
    speaker: np.ndarray,
    duration: Seconds | None,
) -> np.ndarray:
    """How long runs without an end last: up to the next, unless that is no pace for speech."""
    room = limit - start
    bounded = unended & np.isfinite(room) & (size > 0)
    own_pace = _median(room[bounded] / size[bounded]) if bounded.any() else pace.USUAL_PACE
    usual = size * np.clip(own_pace, *_OWN_PACE)
    slowest = size * np.clip(_STRETCH * own_pace, *_SLOWEST_PACE) + _LAST_WORD
    length = np.minimum(np.where(np.isfinite(room), room, usual), slowest)
    length[size == 0] = np.minimum(room[size == 0], LONGEST_OPEN_SOUND)
    # Meeting tools keep a turn in one piece while others interject, so it may overlap them.
    if (crowded := bounded & (size >= pace.LONG_TURN) & (room < size * pace.FAST_PACE)).any():
        resumes: dict[str, float] = {}
        for run in np.argsort(start, kind="stable")[::-1].tolist():
            if crowded[run]:
                own_room = resumes.get(speaker[run], np.inf) - start[run]
                length[run] = max(length[run], min(usual[run], own_room))
            resumes[speaker[run]] = start[run]
    if duration is not None:
        # The audio's end closes a turn, unless the transcript goes on or the words cannot fit.
        left = duration - start
        fits = (left > size * pace.IMPOSSIBLE_PACE) & (left < slowest)
        length = np.where(fits & ~np.isfinite(room), left, length)
    return length


def _spread(runs: _Runs) -> tuple[np.ndarray, np.ndarray]:
    """Each word's start and end."""
    count = runs.word_count
    step = ((runs.end - runs.start) / np.maximum(count, 1)).repeat(count)
    position = np.arange(count.sum()) - (count.cumsum() - count).repeat(count)
    start = runs.start.repeat(count) + step * position
    return start.round(9), (start + step).round(9)


def _timed_sounds(marks: list[tuple[int, SoundMark]], runs: _Runs) -> tuple[Sound, ...]:
    """A sound fills a run that has no words, and otherwise lies where it is written among them."""
    first_word = runs.word_count.cumsum() - runs.word_count
    sounds = []
    for cue, mark in marks:
        run = np.searchsorted(runs.first, cue, side="right") - 1
        low, high, count = runs.start[run], runs.end[run], runs.word_count[run]
        start, end = low, high
        if count:
            start, end = low + (np.array(mark[1:]) - first_word[run]) * (high - low) / count
        sounds.append(sound_at(mark.kind, start, end, within=(low, high)))
    return tuple(merged_sounds(sounds))
