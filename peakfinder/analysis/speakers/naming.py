"""Speakers' names: numbers for the unnamed, names for their words, and `--names`."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from peakfinder.core import Analysis, Turns, Words, step_at, step_count
from peakfinder.core.series import groups, moving_mean, numbered
from peakfinder.io.notes import Notes

# Both set by hand.
_SENTENCE_SHARE = 0.7  # of its length that one speaker must have, to be given the whole sentence
_WORD_REACH_STEPS = 2  # on either side of a word's middle, in which its track is sought


def numbered_name(number: int) -> str:
    """The name of a speaker whom nothing names."""
    return f"Speaker {number}"


def with_named_words(analysis: Analysis) -> Analysis:
    """The analysis with each word that has no speaker given to the one who talks at its time."""
    words, turns = analysis.words, analysis.turns
    if not words or not len(turns) or not (unnamed := words.speaker == "").any():
        return analysis
    names, numbers = numbered(turns.speaker)
    said = words[unnamed]
    heard = numbers[_turn_of_words(said, analysis)]
    # Times are rough at a change of speaker, and such changes mostly fall between sentences.
    for _, rows in groups(said.sentence):
        votes = np.bincount(heard[rows], said.end[rows] - said.start[rows] + 0.01)
        if votes.max() >= _SENTENCE_SHARE * votes.sum():
            heard[rows] = votes.argmax()
    speaker = words.speaker.copy()
    speaker[unnamed] = np.array(names, object)[heard]
    words = replace(words, speaker=speaker)
    return replace(analysis, words=replace(words, utterance=words.utterance_by_speaker()))


def _turn_of_words(words: Words, analysis: Analysis) -> np.ndarray:
    """For each word, the nearest turn on the track that speaks most at its time."""
    count, turns = step_count(analysis.duration), analysis.turns
    steps = step_at(words.midpoint).clip(0, count - 1)
    best, most = np.zeros(len(words), int), np.full(len(words), -np.inf)
    for track, rows in groups(turns.track):
        own = turns[rows]
        nearest = own.rows_by_step(count)[steps]
        distance = np.maximum(
            own.start[nearest] - words.midpoint, words.midpoint - own.end[nearest]
        )
        fit = -distance.clip(0)
        if analysis.contours and (speech := analysis.contours[track].speech) is not None:
            fit = fit + moving_mean(speech, _WORD_REACH_STEPS)[steps]
        best, most = np.where(fit > most, rows[nearest], best), np.maximum(fit, most)
    return best


def named_after_words(turns: Turns, analysis: Analysis) -> Turns:
    """The turns, with each speaker called as the transcript calls most of their words."""
    words = analysis.words and analysis.words[analysis.words.speaker != ""]
    if not words:
        return turns
    rows = _turn_of_words(words, replace(analysis, turns=turns))
    inside = (turns.start[rows] <= words.midpoint) & (words.midpoint <= turns.end[rows])
    (labels, label), (names, name) = numbered(turns.speaker), numbered(words.speaker[inside])
    for number, own in groups(label[rows[inside]]):
        labels[number] = names[np.bincount(name[own]).argmax()]
    return replace(turns, speaker=np.array(labels, object)[label])


def renamed(analysis: Analysis, names: str | Sequence[str], notes: Notes) -> Analysis:
    """With Speaker 1, Speaker 2 ... called by these names. An empty name changes nothing."""
    listed = names.split(",") if isinstance(names, str) else names
    new = {numbered_name(n): name.strip() for n, name in enumerate(listed, 1) if name.strip()}
    words, turns = analysis.words, analysis.turns
    present = list(dict.fromkeys([*turns.speakers, *(words.speakers if words else ())]))
    if unused := [name for old, name in new.items() if old not in present]:
        notes.add(
            f"--names: no unnamed speaker is left for {', '.join(unused)}. The speakers are: "
            f"{', '.join(present) or 'none'}. --num-speakers sets their number."
        )

    def called(speaker: np.ndarray) -> np.ndarray:
        return np.array([new.get(name, name) for name in speaker.tolist()], object)

    words = words and replace(words, speaker=called(words.speaker))
    return replace(analysis, words=words, turns=replace(turns, speaker=called(turns.speaker)))
