"""From cues to words: each word gets a start, an end and an utterance."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from math import isfinite

import numpy as np

from peakfinder.core import Seconds, Words
from peakfinder.core.limits import MAX_SECONDS
from peakfinder.core.sentences import renumbered, sentence_numbers
from peakfinder.errors import InputError, mistake, quoted
from peakfinder.io.files import PathLike
from peakfinder.io.notes import Notes
from peakfinder.io.times import clock
from peakfinder.transcripts.cues import Cue, ParsedTranscript, Untimed
from peakfinder.transcripts.tokens import visible, words_of

# Paces are seconds a word. Conversation runs at about 150 words a minute.
_USUAL_PACE = 0.4
_FAST_PACE = 0.17
_IMPOSSIBLE_PACE = 0.08
_ABSURD_PACE = 40.0  # whole numbers that make speech this slow count a finer unit
_LONGEST_UTTERANCE = 100  # words; a longer segment is a whole turn or the whole recording
_JITTER: Seconds = 0.25  # recognisers let a word end up to this long before it starts
_EDITOR_STARTS = (3600.0, 36000.0)  # timelines start at 01:00:00, broadcast ones at 10:00:00


def place_words(
    found: ParsedTranscript,
    path: PathLike,
    *,
    offset: Seconds | None,
    duration: Seconds | None,
    notes: Notes | None = None,
) -> Words | Untimed:
    """Spread each cue's words evenly over it, and untimed ones between their neighbours."""
    notes = Notes() if notes is None else notes
    cues = found.cues
    starts, ends, texts, speakers, _, continues = zip(*(cues or [Cue()]), strict=True)
    sample = texts[:: len(texts) // 997 + 1]
    by_word = sum(len(each.split()) <= 1 for each in sample) > 0.9 * len(sample)
    ungrouped = by_word and not any(continues)
    text, count = words_of(texts, [True] * len(texts) if ungrouped else continues)
    if not count.any():
        raise mistake(path, None, "the transcript holds no words. Check it, or leave it out.")
    speaker = np.array(list(map(_spellings(speakers).__getitem__, speakers)), object)
    utterance = np.cumsum(np.logical_not(continues)).repeat(count)
    if not found.timed:
        return Untimed(text, speaker.repeat(count), renumbered(utterance), found.language)

    start, end = np.array(starts, float), np.array(ends, float)
    for finer in (1000, 10_000) if found.unitless else ():  # milliseconds, then HTK's 100 ns
        if _too_slow(start, end, count):
            start, end = start / finer, end / finer
    end[(end == start) & (count > 1)] = np.nan  # a point label only says when its words begin
    _check(start, end, count, cues, path, notes)
    if offset is None:
        offset = -_editor_start(start, end, duration, path, notes) if found.timecode else 0.0
    elif not (isfinite(offset) and abs(offset) <= MAX_SECONDS):
        raise InputError(f"--offset must be seconds within {clock(MAX_SECONDS)}, not {offset:g}.")
    end = _unstacked(start, np.where(end < start, start, end), count)
    start, end = _spread(start + offset, end + offset, count, speaker, duration)
    if early := int((start + end < 0).sum()):
        notes.add(f"{path}: {early} word(s) lie before the start of the recording, in no window.")

    speaker = speaker.repeat(count)
    if ungrouped:
        utterance = sentence_numbers(start, end, text, speaker)
    elif by_word and np.bincount(utterance).max() > _LONGEST_UTTERANCE:
        utterance = utterance * len(text) + sentence_numbers(start, end, text, speaker)
    words = Words.of(start, end, text, speaker, utterance, language=found.language)
    return replace(words, utterance=renumbered(words.utterance))


def _spellings(speakers: Sequence[str]) -> dict[str, str]:
    """Each name in its commonest spelling: "ANA", "Ana " and "Ana (laughing)" are one person."""
    usual: dict[str, str] = {}
    names = {}
    counts = Counter(speakers)
    for name, _ in counts.most_common():
        bare = re.sub(r" [(\[](?:[a-z][a-z /]{2,40}|V\.O\.|O\.S\.|CONT.D)[)\]]$", "", name)
        plain = " ".join(visible(bare if bare in counts else name).replace("\0", "").split())
        key = unicodedata.normalize("NFKC", plain).casefold().rstrip(".")
        names[name] = usual.setdefault(key, plain)
    return names


def _median(values: np.ndarray) -> float:
    """As np.median, which takes as long to import as an hour's transcript takes to read."""
    return float(np.sort(values)[[(len(values) - 1) // 2, len(values) // 2]].mean())


def _too_slow(start: np.ndarray, end: np.ndarray, count: np.ndarray) -> bool:
    length = np.where(end > start, end - start, np.diff(start, append=np.nan))
    usable = (length > 0) & (count > 0)
    return bool(usable.any() and _median(length[usable] / count[usable]) > _ABSURD_PACE)


def _check(
    start: np.ndarray,
    end: np.ndarray,
    count: np.ndarray,
    cues: list[Cue],
    path: PathLike,
    notes: Notes,
) -> None:
    spoken = count > 0
    extreme = np.fmax(abs(start), abs(end))
    if len(rows := np.flatnonzero(extreme > MAX_SECONDS)):
        cue = cues[rows[0]]
        problem = (
            f"{quoted(cue.text)} is timed at {extreme[rows[0]] / 3600:.4g} hours, past the limit "
            f"of {MAX_SECONDS / 3600:g} hours. Check the time and its unit."
        )
        raise mistake(path, cue.line, problem)
    if len(rows := np.flatnonzero(spoken & (end < start - _JITTER))):
        row = rows[0]
        problem = (
            f"{quoted(cues[row].text)} ends at {end[row]:g} s, before it starts at "
            f"{start[row]:g} s. Expected a start and then a later end."
        )
        raise mistake(path, cues[row].line, problem)
    if len(rows := np.flatnonzero((count >= 8) & (end - start < count * _IMPOSSIBLE_PACE))):
        row = rows[0]
        place = f"{path}, line {cues[row].line}" if cues[row].line else path
        notes.add(
            f"{place}: {count[row]} words in {end[row] - start[row]:.2g} s at {clock(start[row])} "
            "is an implausible rate, faster than anyone speaks. Check the times."
        )


def _editor_start(
    start: np.ndarray, end: np.ndarray, duration: Seconds | None, path: PathLike, notes: Notes
) -> Seconds:
    """The time at which an editor's timeline starts, where the captions count from there."""
    first, last = np.fmin.reduce(np.fmin(start, end)), np.fmax.reduce(np.fmax(start, end))
    for origin in _EDITOR_STARTS:
        if duration is None:
            counts_from_there = 0 <= first - origin < 120
        else:
            counts_from_there = 0 <= first - origin < duration < last - 10
        if counts_from_there and (duration is None or last - origin < 1.05 * duration + 10):
            notes.add(
                f"{path}: the times count from {clock(origin)}, as on an editor's timeline, and "
                "were moved to start at 0. --offset 0 keeps them as written."
            )
            return origin
    return 0.0


def _unstacked(start: np.ndarray, end: np.ndarray, count: np.ndarray) -> np.ndarray:
    """Ends without the time that a line only stays on screen, as YouTube's do under the next."""
    following = np.append(start[1:], np.nan)
    after_next = np.append(following[1:], np.nan)
    stacked = (count > 1) & (start < following) & (following < end) & (abs(end - after_next) < 0.05)
    if stacked.sum() < max(2, len(start) / 2):
        return end
    return np.where((start < following) & (following < end), following, end)


def _spread(
    start: np.ndarray,
    end: np.ndarray,
    count: np.ndarray,
    speaker: np.ndarray,
    duration: Seconds | None,
) -> tuple[np.ndarray, np.ndarray]:
    """Each word's start and end. A run is the cues between two known times."""
    opening = np.where(np.isnan(start), np.append(np.nan, end[:-1]), start)
    first = np.flatnonzero(np.append(True, ~np.isnan(opening[1:])))
    last = np.append(first[1:], len(start)) - 1
    words = np.add.reduceat(count, first)
    begin, finish = opening[first], end[last]
    following = np.append(begin[1:], np.nan)
    if np.isnan(begin[0]):
        finish[0] = following[0] if np.isnan(finish[0]) else finish[0]
        begin[0] = min(max(finish[0] - words[0] * _USUAL_PACE, 0), finish[0])
    if (unended := np.isnan(finish)).any():
        # Whole seconds give several turns one start, so look for the next start that is later.
        known = np.append(np.sort(begin), np.inf)
        later = known[np.searchsorted(known, begin, side="right")]
        stamped = ~np.isnan(start[first])
        limit = np.where(stamped | np.isnan(following), later, following)
        length = _open_lengths(begin, limit, words, unended, speaker[first], duration)
        finish = np.where(unended, begin + length, finish)
    step = (np.maximum(finish - begin, 0) / np.maximum(words, 1)).repeat(words)
    position = np.arange(words.sum()) - (words.cumsum() - words).repeat(words)
    starts = begin.repeat(words) + step * position
    return starts.round(9), (starts + step).round(9)


def _open_lengths(
    begin: np.ndarray,
    limit: np.ndarray,
    words: np.ndarray,
    unended: np.ndarray,
    speaker: np.ndarray,
    duration: Seconds | None,
) -> np.ndarray:
    """How long runs without an end last: up to the next, unless that is no pace for speech."""
    room = limit - begin
    closed = unended & np.isfinite(room) & (words > 0)
    pace = _median(room[closed] / words[closed]) if closed.any() else _USUAL_PACE
    usual = words * np.clip(pace, 0.3, 0.5)
    slowest = words * np.clip(1.5 * pace, 0.6, 0.9) + 0.5
    length = np.minimum(np.where(np.isfinite(room), room, usual), slowest)
    # Meeting tools keep a turn in one piece while others chip in, so it may run on under them.
    if (crowded := closed & (words >= 8) & (room < words * _FAST_PACE)).any():
        resumes: dict[str, float] = {}
        for run in np.argsort(begin, kind="stable")[::-1].tolist():
            if crowded[run]:
                own_room = resumes.get(speaker[run], np.inf) - begin[run]
                length[run] = max(length[run], min(usual[run], own_room))
            resumes[speaker[run]] = begin[run]
    if duration is not None:
        left = duration - begin
        reaches_end = ~np.isfinite(room) & (left < slowest)
        length = np.where(left > 0, np.where(reaches_end, left, np.minimum(length, left)), length)
    return length
