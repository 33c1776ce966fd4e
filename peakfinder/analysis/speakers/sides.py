"""One side of a conversation, as Jochems et al. (2010) model SEMAINE's users."""

from dataclasses import replace

import numpy as np

from peakfinder.core import Contours, Episode, Seconds, Words, energy, frame_at
from peakfinder.core.series import sliding
from peakfinder.core.spans import SpanStatistics
from peakfinder.errors import InputError

_PAUSE: Seconds = 1.0  # a shorter one between a speaker's words is part of their turn
_SYLLABLE = 15  # frames to each side, which bridge a consonant and a room's echo
_LEAD = 2.0  # 3 dB; with this much more energy on another track, a sound comes from there
_HELD = 3  # frames to each side, for which a pitch of one's own must last


def one_side(episode: Episode, speaker: str) -> Episode:
    """Only the voice and the words of a speaker whom the transcript or a track names."""
    words, tracks = episode.words, episode.contours
    named = words.speakers if words else []
    name = _matching(speaker, [*named, *(each.speaker for each in tracks)], episode)
    track = next((each for each in tracks if each.speaker == name), None)
    if words and name in named:
        own = words.speaker == name
        if tracks:
            track = track or tracks[np.bincount(_loudest(tracks, words[own])).argmax()]
            track = _only(track, _turns(words, own, len(track)))
        words = words[own]
    else:
        assert track is not None
        words = words and words[_loudest(tracks, words) == tracks.index(track)]
        track = _only(track, ~_crosstalk(track, tracks))
    return replace(episode, contours=(replace(track, speaker=name),) if track else (), words=words)


def _matching(speaker: str, names: list[str], episode: Episode) -> str:
    names = [name for name in dict.fromkeys(names) if name]
    alike = [name for name in names if name.casefold() == speaker.strip().casefold()]
    if speaker in names or len(alike) == 1:
        return speaker if speaker in names else alike[0]
    choice = f"Choose from: {', '.join(names)}." if names else "No transcript or track names one."
    source = episode.media[0] if episode.media else episode.id
    raise InputError(f"{source}: there is no speaker {speaker!r}. {choice}")


def _voice_energy(track: Contours, frames: int) -> np.ndarray:
    """The energy of the voiced frames, with most of the track's gain evened out."""
    voiced = np.flatnonzero(~np.isnan(track.pitch_hz + track.intensity_db)[:frames])
    level_db, result = track.intensity_db[voiced], np.zeros(frames, np.float32)
    if len(voiced):
        result[voiced] = energy(level_db - 0.75 * np.quantile(level_db, 0.99))
    return result


def _loudest(tracks: tuple[Contours, ...], words: Words) -> np.ndarray:
    """For each word, the track with the most voice while it is spoken."""
    frames = max(map(len, tracks))
    spoken = SpanStatistics.of_frames(words.start, words.end, frames)
    around = SpanStatistics.of_frames(words.start - _PAUSE / 2, words.end + _PAUSE / 2, frames)
    voices = (_voice_energy(each, frames) for each in tracks)
    # What lies around a word decides only where the word itself has no voiced frame.
    return np.argmax([spoken.sum(each) + 1e-6 * around.sum(each) for each in voices], axis=0)


def _crosstalk(track: Contours, tracks: tuple[Contours, ...]) -> np.ndarray:
    """Where a microphone hears only another's speaker: more faintly, and at no pitch of its own."""
    loudest, pitch_hz = np.zeros(len(track), np.float32), np.full(len(track), np.nan, np.float32)
    for other in tracks:
        if other is not track:
            voice = _voice_energy(other, len(track))
            louder = np.flatnonzero(voice > loudest)
            loudest[louder], pitch_hz[louder] = voice[louder], other.pitch_hz[louder]
    own = _voice_energy(track, len(track))
    octaves = np.log2(track.pitch_hz / pitch_hz)
    echoed = np.abs(octaves - np.rint(octaves)) < 1 / 12  # faint sound is often an octave out
    speaks = sliding(np.minimum, (own > 0) & ~echoed, _HELD)
    theirs, mine, speaks = (sliding(np.maximum, each, _SYLLABLE) for each in (loudest, own, speaks))
    return (theirs > _LEAD * mine) & ~speaks


def _turns(words: Words, own: np.ndarray, frames: int) -> np.ndarray:
    """The frames of the turns that these words make up."""
    goes_on = own[:-1] & own[1:] & (words.start[1:] - words.end[:-1] < _PAUSE)
    end = words.end.copy()
    end[:-1] = np.where(goes_on, np.maximum(end[:-1], words.start[1:]), end[:-1])
    opens, closes = (
        np.bincount(frame_at(times[own]).clip(0, frames), minlength=frames + 1)
        for times in (words.start, end)
    )
    return np.cumsum(opens - closes)[:-1] > 0


def _only(track: Contours, talking: np.ndarray) -> Contours:
    """The track in these frames, and empty elsewhere."""
    return replace(
        track,
        pitch_hz=np.where(talking, track.pitch_hz, np.nan),
        voicing=track.voicing * talking,
        intensity_db=np.where(talking, track.intensity_db, np.nan),
        nuclei=track.nuclei & talking,
    )
