"""`--speaker`: one side of a conversation, as Jochems et al. (2010) model SEMAINE's users."""

from dataclasses import replace

import numpy as np

from peakfinder.analysis.coverage import transcribed
from peakfinder.analysis.crosstalk import crosstalk
from peakfinder.core import (
    FRAMES_PER_STEP,
    Analysis,
    Contours,
    Turns,
    Words,
    frame_at,
    step_at,
    step_count,
)
from peakfinder.core.contours import VoicedSteps
from peakfinder.core.series import fitted_to, in_ranges
from peakfinder.core.spans import SpanStatistics
from peakfinder.core.turns import TURN_PAUSE
from peakfinder.errors import InputError


def only_speaker(analysis: Analysis, speaker: str) -> Analysis:
    """The voice, words and turns of one speaker, whom the words, the turns or a track name."""
    words, tracks, turns = analysis.words, analysis.contours, analysis.turns
    named, track_names = words.speakers if words else [], [each.speaker for each in tracks]
    name = _matching_name(speaker, [*named, *track_names, *turns.speakers], analysis)
    own_turns = turns[turns.speaker == name]
    if not tracks:
        return replace(analysis, words=words and words[words.speaker == name], turns=own_turns)

    count = step_count(analysis.duration)
    leaked = [fitted_to(mask, count, 0) > 0 for mask in crosstalk(tracks)]
    if name in track_names:
        track = track_names.index(name)
        talking, own_turns = ~leaked[track].repeat(FRAMES_PER_STEP), turns[turns.track == track]
        if words:
            by_name = name in named
            words = words[
                words.speaker == name
                if by_name
                else _track_of_words(tracks, leaked, words) == track
            ]
    elif words and name in named:
        own_words = words.speaker == name
        track = int(np.bincount(_track_of_words(tracks, leaked, words[own_words])).argmax())
        spoken = Turns.of(words.start, words.end, words.speaker).merged()
        uncovered = ~transcribed(words, count).repeat(FRAMES_PER_STEP)
        talking = _frames_in_turns(spoken[spoken.speaker == name], count)
        talking |= _frames_in_turns(own_turns, count) & uncovered
        words = words[own_words]
    else:
        track, talking = int(own_turns.track[0]), _frames_in_turns(own_turns, count)
        words = words and words[talking[frame_at(words.midpoint).clip(0, len(talking) - 1)]]
    own_turns = own_turns[own_turns.track == track]
    own_turns = Turns.of(own_turns.start, own_turns.end, [name] * len(own_turns))
    contours = _masked(replace(tracks[track], speaker=name), talking)
    return replace(analysis, contours=(contours,), words=words, turns=own_turns)


def _matching_name(speaker: str, names: list[str], analysis: Analysis) -> str:
    """The one name that `speaker` means; letter case counts only where names differ by it."""
    names = [name for name in dict.fromkeys(names) if name]
    alike = [name for name in names if name.casefold() == speaker.strip().casefold()]
    if speaker in names or len(alike) == 1:
        return speaker if speaker in names else alike[0]
    choice = f"Choose from: {', '.join(names)}." if names else "No transcript or track names one."
    source = analysis.media[0] if analysis.media else analysis.id
    raise InputError(f"{source}: there is no speaker {speaker!r}. {choice}")


def _track_of_words(
    tracks: tuple[Contours, ...], leaked: list[np.ndarray], words: Words
) -> np.ndarray:
    """For each word, the track with the most voice of its own while the word is spoken."""
    count = len(leaked[0])

    def steps(margin: float) -> SpanStatistics:
        first, last = step_at([words.start - margin, words.end + margin]).clip(0, count - 1)
        return SpanStatistics.of_rows(first, last + 1)

    during, around = steps(0), steps(TURN_PAUSE / 2)
    own = (VoicedSteps.of(t, count).share * ~mask for t, mask in zip(tracks, leaked, strict=True))
    # What lies around a word decides only where the word itself has no voiced frame.
    return np.argmax([during.sum(each) + 1e-6 * around.sum(each) for each in own], axis=0)


def _frames_in_turns(turns: Turns, steps: int) -> np.ndarray:
    return in_ranges(frame_at(turns.start), frame_at(turns.end), steps * FRAMES_PER_STEP)


def _masked(track: Contours, talking: np.ndarray) -> Contours:
    """The track in these frames, and empty elsewhere."""
    speech = track.speech
    if speech is not None:
        speech = speech * fitted_to(
            talking[FRAMES_PER_STEP // 2 :: FRAMES_PER_STEP], len(speech), 0
        )
    talking = fitted_to(talking, len(track), 0) > 0
    return replace(
        track,
        pitch_hz=np.where(talking, track.pitch_hz, np.nan),
        voicing=track.voicing * talking,
        intensity_db=np.where(talking, track.intensity_db, np.nan),
        nuclei=track.nuclei & talking,
        speech=speech,
    )
