"""One clip per peak, cut where nobody is in the middle of a word."""

import io
from enum import IntEnum
from pathlib import Path
from typing import NamedTuple

import numpy as np

from peakfinder.audio import Recording, open_recording
from peakfinder.core import (
    FRAMES_PER_SECOND,
    Analysis,
    Findings,
    Peak,
    Seconds,
    Span,
    Words,
    frame_at,
)
from peakfinder.core.series import runs
from peakfinder.errors import InputError
from peakfinder.io.files import PathLike
from peakfinder.io.notes import Notes
from peakfinder.io.output import Drafts, check_output, replacing
from peakfinder.io.overwriting import remember_written
from peakfinder.io.progress import progress

_SILENCE_DB = 25.0  # below the loudest frame nearby; de Jong and Wempe's silence threshold
# The others are set by hand.
_MAX_EXTENSION: Seconds = 5.0  # how far beyond its peak a clip may run, on each side
_KEPT_PAUSE: Seconds = 0.3  # before the first word and after the last
_MIN_PAUSE: Seconds = 0.12  # longer than the closure of a stop consonant
_LONG_PAUSE: Seconds = 0.5  # as good a cut as the end of a caption
_WORD_OVERLAP: Seconds = 0.02  # words that overlap no more than this have rounded times
_MAX_STEM = 60  # characters of the recording's name, so that a clip's fits any file system


class _Boundary(IntEnum):
    """What ends at a gap. A higher one makes a better cut."""

    WORD = 0
    PHRASE = 1
    SENTENCE = 2


class _Gaps(NamedTuple):
    """The gaps in speech, as arrays of equal length."""

    start: np.ndarray
    end: np.ndarray
    boundary: np.ndarray


def clip_span(findings: Findings, peak: Peak) -> Span:
    """The peak, widened to the nearest ends of sentences, or else of phrases, or else of words."""
    analysis = findings.episode
    if analysis.words is not None and len(analysis.words.within(peak.start, peak.end)):
        gaps = _gaps_between_words(analysis.words, analysis.duration)
    else:
        gaps = _pauses_around(analysis, peak)
    start = _cut_before(peak.start, gaps)
    end = -_cut_before(-peak.end, _Gaps(-gaps.end, -gaps.start, gaps.boundary))  # time reversed
    return Span(max(start, 0.0), min(end, analysis.duration))


def _cut_before(time: Seconds, gaps: _Gaps) -> Seconds:
    """The latest cut at the best kind of boundary in reach, or else `time` itself."""
    cuts = np.minimum(np.maximum(gaps.end - _KEPT_PAUSE, (gaps.start + gaps.end) / 2), time)
    usable = (gaps.start <= time) & (cuts >= time - _MAX_EXTENSION)
    choices = zip(gaps.boundary[usable].tolist(), cuts[usable].tolist(), strict=True)
    return max(choices, default=(_Boundary.WORD, time))[1]


def _gaps_between_words(words: Words, duration: Seconds) -> _Gaps:
    start = np.append(-_KEPT_PAUSE, np.maximum.accumulate(words.end))
    end = np.append(words.start, duration + _KEPT_PAUSE)
    new_sentence = np.diff(words.sentence) != 0
    new_phrase = ((end - start)[1:-1] >= _LONG_PAUSE) | (np.diff(words.utterance) != 0)
    boundary = np.full(len(start), _Boundary.SENTENCE)
    boundary[1:-1] = np.select(
        [new_sentence, new_phrase], [_Boundary.SENTENCE, _Boundary.PHRASE], _Boundary.WORD
    )
    silent = start <= end + _WORD_OVERLAP  # nobody else is in mid-word
    return _Gaps(start[silent], end[silent], boundary[silent])


def _pauses_around(analysis: Analysis, peak: Peak) -> _Gaps:
    """Gaps from the intensity alone."""
    near = np.array([peak.start - 2 * _MAX_EXTENSION, peak.end + 2 * _MAX_EXTENSION])
    first, stop = frame_at(near.clip(0, analysis.duration)).tolist()
    level_db = np.full(stop - first, -np.inf)
    for contours in analysis.contours:
        track_db = contours.intensity_db[first:stop]
        level_db[: len(track_db)] = np.fmax(level_db[: len(track_db)], track_db)
    silent = level_db < level_db.max(initial=-np.inf) - _SILENCE_DB
    start, end = (first + np.array(runs(silent))) / FRAMES_PER_SECOND
    boundary = np.where(end - start >= _LONG_PAUSE, _Boundary.PHRASE, _Boundary.WORD)
    pause = end - start >= _MIN_PAUSE
    return _Gaps(start[pause], end[pause], boundary[pause])


def write_clips(
    findings: Findings,
    folder: PathLike,
    recording: Recording | None = None,
    *,
    drafts: Drafts | None = None,
) -> list[Path]:
    """Write MP4 clips where there is a picture, else WAV. An array needs its `recording`.

    A clip replaces no file but a clip that peakfinder wrote and nobody has edited.
    """
    analysis, folder = findings.episode, Path(folder)
    if recording is None:
        if not analysis.media:
            raise InputError("--clips cuts clips from a recording. Give its file as well.")
        join = any(analysis.media_starts)
        recording = open_recording(analysis.media, join=join, notes=Notes(log=False))
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"{folder}: cannot be made into a folder ({error.strerror}).") from error
    stem = recording.paths[0].stem[:_MAX_STEM] if recording.paths else "audio"
    spans: dict[Path, Span] = {}
    for peak in findings:
        span = clip_span(findings, peak)
        minutes, seconds = divmod(int(span.start), 60)
        suffix = "mp4" if recording.videos_during(span) else "wav"
        path = folder / f"{stem}-peak{peak.rank}-{minutes}m{seconds:02}s.{suffix}"
        spans[check_output(path, recording.paths, kind="clip")] = span
    with progress("Cutting clips", len(spans)) as advance:
        for path, span in spans.items():
            with replacing(path, drafts) as draft:
                _write_clip(recording, span, draft)
                remember_written(draft, "clip")
            advance(1)
    return list(spans)


def _write_clip(recording: Recording, span: Span, path: Path) -> None:
    def sound_of(span: Span, rate: int) -> np.ndarray:
        sound = np.stack([side.excerpt(*span, rate) for side in recording.sides()])
        return sound / np.abs(sound).max(initial=1)  # several voices can add up past full scale

    if videos := recording.videos_during(span):
        from peakfinder.export.video import write_video

        with path.open("wb") as file:
            write_video(videos, span, sound_of, file)
    else:
        import soundfile

        wav, rate = io.BytesIO(), max(stream.rate for stream in recording.streams)
        soundfile.write(wav, sound_of(span, rate).T, rate, "PCM_16", format="WAV")
        path.write_bytes(wav.getbuffer())  # libsndfile would hide a full disk's cause
