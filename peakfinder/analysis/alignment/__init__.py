"""Times for a text that has none. Needs the extra `transcribe`.

The recording is recognised, the text is matched to what was heard (matching.py), and the words
that were not heard as written are put between those that were (placing.py).
"""

from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np

from peakfinder.analysis.alignment.matching import Letters, match_letters
from peakfinder.analysis.alignment.placing import SpeechTime, place, room_for
from peakfinder.analysis.recognition import recognise, require_whisper
from peakfinder.audio import Recording
from peakfinder.core import Contours, Seconds, Sound, Words
from peakfinder.core.sentences import ends_sentence, sentence_numbers
from peakfinder.core.series import runs
from peakfinder.core.sounds import merged_sounds
from peakfinder.core.words import joined
from peakfinder.errors import InputError
from peakfinder.io.files import PathLike
from peakfinder.io.notes import Notes
from peakfinder.io.times import clock
from peakfinder.transcripts.cues import SoundMark, Untimed
from peakfinder.transcripts.marked_sounds import LONGEST_OPEN_SOUND, sound_at

# All are set by hand.
_MIN_MATCHED_SHARE = 0.35  # of the shorter side's letters; an unrelated text reaches about 0.05
_MIN_LETTERS = 100  # the shorter side counts as this long, since a phrase can match by chance
_MAX_MISHEARD_WORDS = 25  # a longer unmatched run is a passage that one side lacks
_PHRASE_PAUSE: Seconds = 0.2  # after a longer pause, a skipped passage may start or end


def align(
    untimed: Untimed,
    recording: Recording,
    contours: Sequence[Contours],
    *,
    source: PathLike,
    whisper: PathLike | None = None,
    language: str | None = None,
    notes: Notes | None = None,
) -> Words:
    """The text's own words and speakers, at the times when the recording has them."""
    require_whisper(source)
    notes = notes or Notes()
    heard = recognise(recording, contours, whisper=whisper, language=language, notes=notes)
    return timed_by(heard, untimed, contours, source=source, audio=recording.name, notes=notes)


def timed_by(
    heard: Words,
    untimed: Untimed,
    contours: Sequence[Contours],
    *,
    source: PathLike,
    audio: str,
    notes: Notes,
) -> Words:
    """Time the text by the words that were recognised in `audio`."""
    heard = heard[np.argsort(heard.utterance, kind="stable")]  # overlapping turns stay whole
    text, line = untimed.text, untimed.utterance
    # With each line as a speaker of its own, no sentence runs on into the next line.
    utterance = sentence_numbers(np.zeros(len(text)), np.zeros(len(text)), text, line)
    written = Letters.of(text.tolist(), np.diff(utterance, prepend=-1) != 0)
    paused = heard.start - np.r_[-np.inf, heard.end][:-1] > _PHRASE_PAUSE
    spoken = Letters.of(heard.text.tolist(), paused | (np.diff(heard.utterance, prepend=-1) != 0))
    start, end, origin = _heard_words(written, spoken, heard)
    found, letters = origin >= 0, np.diff(written.word_edges)

    shorter, longer = sorted([len(written), len(spoken)])
    if letters[found].sum() <= _MIN_MATCHED_SHARE * max(shorter, min(_MIN_LETTERS, longer)):
        begins = f'which begins "{_excerpt(heard.text)}"' if len(heard) else "where none is heard"
        raise InputError(
            f"{source}: this text does not belong to {audio}. Only {found.sum()} of its "
            f"{len(text)} words match the speech, {begins}. Check that the two belong together. "
            "If they do, name the --language, or try --whisper openai/whisper-small."
        )

    speech = SpeechTime(heard, contours)
    start, end = speech.at(start), speech.at(end)
    length = letters.clip(1) * (end - start)[found].sum() / letters[found].sum() + 1e-3
    said = np.ones(len(text), bool)
    for gap in map(range, *runs(~found)):
        low, high = room_for(gap, start, end, speech)
        parts = utterance if len(gap) > _MAX_MISHEARD_WORDS else line
        said[gap] = ~_unspoken(gap, (high - low) / length[gap].sum(), text, parts, source, notes)
    if not said.all():
        passages = [f'"{_excerpt(text[a:b])}"' for a, b in zip(*runs(~said), strict=True)]
        notes.add(
            f"{source}: left out {(~said).sum()} word(s) that nobody says: {_first_few(passages)}."
        )
    speaker = _word_speakers(untimed.speaker, utterance, origin, heard)[said]
    start, end, length, utterance = start[said], end[said], length[said], utterance[said]
    for gap in map(range, *runs(~found[said])):
        place(gap, start, end, length, utterance, speech)
    language = untimed.language or heard.language
    start, end = speech.seconds(start, end)
    sounds = _placed_sounds(untimed.sounds, said, start, end)
    words = Words.of(start, end, text[said], speaker, utterance, language=language, sounds=sounds)
    _note_omissions(words, heard, source, notes)
    return words


def _heard_words(written: Letters, spoken: Letters, heard: Words) -> tuple[np.ndarray, ...]:
    """Each written word's start and end, and the heard word that it begins in, or else -1.

    A word was heard if half of its letters were.
    """
    match = match_letters(written, spoken)
    matched, edges = np.flatnonzero(match >= 0), written.word_edges
    rank = np.searchsorted(matched, edges)
    words = np.flatnonzero(2 * np.diff(rank) >= np.diff(edges).clip(1))

    def seconds(letter: np.ndarray, edge: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The time of a written word's edge, in the heard word that holds its nearest letter."""
        word = np.searchsorted(spoken.word_edges, match[letter], "right") - 1
        first, last = spoken.word_edges[word], spoken.word_edges[word + 1]
        into = ((match[letter] + edge - letter - first) / (last - first)).clip(0, 1)
        return heard.start[word] + into * (heard.end - heard.start)[word], word

    count = len(rank) - 1
    start, end, origin = np.zeros(count), np.zeros(count), np.full(count, -1)
    start[words], origin[words] = seconds(matched[rank[words]], edges[words])
    end[words], _ = seconds(matched[rank[words + 1] - 1], edges[words + 1])
    # Two written words that share one heard word may overlap. Split the overlap between them.
    before, after = words[:-1], words[1:]
    shared = (start[before] <= start[after]) & (end[before] > start[after])
    shared &= heard.speaker[origin[before]] == heard.speaker[origin[after]]
    before, after = before[shared], after[shared]
    end[before] = start[after] = (end[before] + start[after]) / 2
    return start, np.maximum(start, end), origin


def _unspoken(
    gap: range, fill: float, text: np.ndarray, parts: np.ndarray, source: PathLike, notes: Notes
) -> np.ndarray:
    """Which of the unmatched words in `gap` nobody says.

    `fill` is the speech in the gap over the time that its words need. Only whole lines or
    sentences (`parts`) are left out, so one with a misheard word keeps it.
    """
    around = [parts[word] for word in (gap.start - 1, gap.stop) if 0 <= word < len(text)]
    whole = ~np.isin(parts[gap], around)
    if len(gap) > _MAX_MISHEARD_WORDS:
        if 0.5 <= fill <= 2:
            notes.add(
                f'{source}: the {len(gap)} words from "{_excerpt(text[gap])}" were not recognised. '
                "Their times are estimated from the words around them."
            )
            return np.zeros(len(gap), bool)
        return whole | (len(gap) - whole.sum() > _MAX_MISHEARD_WORDS)
    # A heading or a footer. Amid the text, a short sentence may be a reply that Whisper missed.
    sentence = any(ends_sentence(word) or word.endswith(",") for word in text[gap][whole])
    return whole & (fill < 0.5 and (len(around) == 1 or not sentence))


def _placed_sounds(
    marks: Sequence[SoundMark], said: np.ndarray, start: np.ndarray, end: np.ndarray
) -> tuple[Sound, ...]:
    """A marked sound lies in the pause where it is written. The times are of the `said` words."""
    rank = np.append(0, said.cumsum())
    sounds = []
    for mark in marks:
        first, stop = rank[mark.first], rank[mark.stop]
        if first < stop:
            low, high = start[first], end[stop - 1]
        elif first:
            low = end[first - 1]
            high = min(start[first] if first < len(start) else low, low + LONGEST_OPEN_SOUND)
        else:
            low, high = max(start[0] - LONGEST_OPEN_SOUND, 0), start[0]
        sounds.append(sound_at(mark.kind, low, high, within=(0, np.inf)))
    return tuple(merged_sounds(sounds))


def _word_speakers(
    named: np.ndarray, utterance: np.ndarray, origin: np.ndarray, heard: Words
) -> np.ndarray:
    """The text's speakers. If it names none, each utterance takes the name of its channel."""
    if any(named) or not heard.speakers:
        return named
    votes: dict[int, Counter[str]] = defaultdict(Counter)
    for number, word in zip(utterance[origin >= 0], origin[origin >= 0], strict=True):
        votes[number][heard.speaker[word]] += 1
    winners = {number: count.most_common(1)[0][0] for number, count in votes.items()}
    return np.array([winners.get(number, "") for number in utterance], object)


def _note_omissions(words: Words, heard: Words, source: PathLike, notes: Notes) -> None:
    """Say where much is heard that the text does not have, since it gets no words there."""
    low, high = np.r_[0, np.maximum.accumulate(words.end)], np.r_[words.start, np.inf]
    middles = np.sort(heard.midpoint)
    first, stop = np.searchsorted(middles, np.stack([low, high]))
    omitted = stop - first > _MAX_MISHEARD_WORDS
    spans = zip(middles[first[omitted]], middles[stop[omitted] - 1], strict=True)
    if places := [f"{clock(start)} to {clock(end)}" for start, end in spans]:
        notes.add(f"{source}: has no text for the speech from {_first_few(places)}.")


def _first_few(items: list[str]) -> str:
    return ", ".join(items[:3]) + (f" and {len(items) - 3} more" if len(items) > 3 else "")


def _excerpt(words: np.ndarray) -> str:
    return joined(words[:8]) + " …" * (len(words) > 8)
