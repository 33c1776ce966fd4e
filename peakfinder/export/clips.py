"""One clip per peak, cut where nobody is in the middle of a word."""

import io
import re
from pathlib import Path

import numpy as np

from peakfinder.audio import Recording, open_recording
from peakfinder.core import (
    FRAMES_PER_SECOND,
    Episode,
    Findings,
    Peak,
    Seconds,
    Span,
    Words,
    frame_at,
)
from peakfinder.errors import InputError
from peakfinder.io.files import PathLike
from peakfinder.io.output import Drafts, check_output, replacing
from peakfinder.io.progress import progress

_REACH: Seconds = 5.0  # how far beyond its peak a clip may run, on each side
_BREATH: Seconds = 0.3  # of a pause that is kept before the first word and after the last
_PAUSE: Seconds = 0.12  # longer than the closure of a stop consonant
_LONG_PAUSE: Seconds = 0.5  # without punctuation, this is taken for the end of a sentence
_QUIET_DB = 25.0  # below the loudest moment nearby; de Jong and Wempe's silence threshold
_FULL_STOP = re.compile(r"(?<!\bMr)(?<!\bMrs)(?<!\bMs)(?<!\bDr)[.?!…。？！؟।]\W*$")
_WORD, _CUE, _SENTENCE = range(3)  # what ends at a gap; a higher one makes a better cut


def clip_span(findings: Findings, peak: Peak) -> Span:
    """The peak, widened to the nearest ends of sentences, or else of cues, or else of words."""
    episode = findings.episode
    near = Span(max(peak.start - 2 * _REACH, 0), min(peak.end + 2 * _REACH, episode.duration))
    if episode.words is not None and len(episode.words.within(peak.start, peak.end)):
        opens, closes, kinds = _between_words(episode.words, episode.duration)
    else:
        opens, closes, kinds = _pauses(episode, near)
    start = _cut_before(peak.start, opens, closes, kinds)
    end = -_cut_before(-peak.end, -closes, -opens, kinds)  # the same, with time running backwards
    return Span(max(start, 0.0), min(end, episode.duration))


def _cut_before(time: Seconds, opens: np.ndarray, closes: np.ndarray, kinds: np.ndarray) -> Seconds:
    cuts = np.minimum(np.maximum(closes - _BREATH, (opens + closes) / 2), time)
    usable = (opens <= time) & (cuts >= time - _REACH)
    choices = zip(kinds[usable].tolist(), cuts[usable].tolist(), strict=True)
    return max(choices, default=(_WORD, time))[1]


def _between_words(words: Words, duration: Seconds) -> tuple[np.ndarray, ...]:
    """Where each gap between words opens and closes, and what ends there."""
    opens = np.append(-_BREATH, np.maximum.accumulate(words.end))
    closes = np.append(words.start, duration + _BREATH)
    kinds = np.full(len(opens), _SENTENCE)
    stops = np.fromiter(map(bool, map(_FULL_STOP.search, words.text[:-1])), bool)
    ended = stops | (words.speaker[1:] != words.speaker[:-1])
    paused = (closes - opens)[1:-1] >= _LONG_PAUSE
    cue_ended = paused | (words.utterance[1:] != words.utterance[:-1])
    kinds[1:-1] = np.where(ended, _SENTENCE, np.where(cue_ended, _CUE, _WORD))
    clear = opens <= closes + 0.02  # nobody else is in mid-word, beyond a rounding of the times
    return opens[clear], closes[clear], kinds[clear]


def _pauses(episode: Episode, near: Span) -> tuple[np.ndarray, ...]:
    """The same, from the audio alone."""
    first, last = frame_at(near).tolist()
    level = np.full(last - first, -np.inf)
    for contours in episode.contours:
        heard = contours.intensity_db[first:last]
        level[: len(heard)] = np.fmax(level[: len(heard)], heard)
    quiet = level < level.max(initial=-np.inf) - _QUIET_DB
    edges = np.flatnonzero(np.diff(quiet, prepend=False, append=False))
    opens, closes = (first + edges.reshape(-1, 2).T) / FRAMES_PER_SECOND
    long = closes - opens >= _PAUSE
    return (
        opens[long],
        closes[long],
        np.where(closes - opens >= _LONG_PAUSE, _SENTENCE, _WORD)[long],
    )


def write_clips(
    findings: Findings,
    folder: PathLike,
    recording: Recording | None = None,
    *,
    drafts: Drafts | None = None,
) -> list[Path]:
    """Write MP4 clips where the source has a picture, else WAV. An array needs its `recording`."""
    import soundfile

    from peakfinder.export import video

    episode, folder = findings.episode, Path(folder)
    if recording is None and not episode.media:
        raise InputError("--clips cuts clips from a recording. Give its file as well.")
    recording = recording or open_recording(episode.media)
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"{folder}: cannot be made into a folder ({error.strerror}).") from error
    film = next(filter(video.has_picture, recording.paths), None)
    rate = max(stream.rate for stream in recording.streams)
    stem = recording.paths[0].stem[:60] if recording.paths else "audio"
    paths, sides = [], recording.sides()

    def sound_of(span: Span, rate: int) -> np.ndarray:
        sound = np.stack([side.excerpt(*span, rate) for side in sides])
        return sound / np.abs(sound).max(initial=1)  # several voices can add up past full scale

    with progress("Cutting clips", len(findings)) as advance:
        for peak in findings:
            span = clip_span(findings, peak)
            minutes, seconds = divmod(int(span.start), 60)
            name = f"{stem}-peak{peak.rank}-{minutes}m{seconds:02}s.{'mp4' if film else 'wav'}"
            paths.append(check_output(folder / name, recording.paths))
            with replacing(paths[-1], drafts) as draft, draft.open("wb") as file:
                if film:
                    video.write_clip(film, span, sound_of, file)
                else:
                    wav = io.BytesIO()
                    soundfile.write(wav, sound_of(span, rate).T, rate, "PCM_16", format="WAV")
                    file.write(wav.getbuffer())  # libsndfile would hide a full disk's cause
            advance(1)
    return paths
