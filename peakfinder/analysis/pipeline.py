"""From a recording and its transcript to an Episode: the contours, and words that fit them."""

import os
from collections.abc import Sequence
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

import numpy as np

from peakfinder import transcripts
from peakfinder.analysis import prosody
from peakfinder.analysis.mix import distinct, mixed
from peakfinder.audio import Recording, is_media, open_recording
from peakfinder.core import FRAMES_PER_SECOND, Contours, Episode, Seconds, Words
from peakfinder.core.spans import SpanStatistics
from peakfinder.errors import InputError
from peakfinder.io.files import PathLike, as_name
from peakfinder.io.notes import note
from peakfinder.io.times import clock
from peakfinder.lexicon import rate_words
from peakfinder.settings import Settings

Audio = PathLike | Sequence[PathLike] | np.ndarray | Recording
Transcript = PathLike | Words

_OVERRUN: Seconds = 10.0  # or a twentieth of the audio, by which a transcript may outlast it
_NEAR: Seconds = 0.3  # a word this close to voiced sound is in step with it


def open_inputs(
    audio: Audio | Transcript | None,
    transcript: Transcript | None,
    settings: Settings,
    sample_rate: float | None = None,
) -> tuple[Recording | None, Transcript | None]:
    """The opened recording and the transcript. Files may come in any order."""
    first, transcript = _sorted_out(audio, transcript)
    if first is None and transcript is None:
        raise InputError("Give a recording, a transcript, or both.")
    if settings.transcribe and transcript is not None:
        raise InputError(f"{_name(transcript)}: give a transcript or --transcribe, not both.")
    if first is None or isinstance(first, Recording):
        return first, transcript
    channel, track = settings.channel, settings.track
    return open_recording(first, sample_rate=sample_rate, channel=channel, track=track), transcript


def _sorted_out(audio: Any, transcript: Any) -> tuple[Any, Transcript | None]:
    if isinstance(audio, Words) and (transcript is None or _is_path(transcript)):
        return transcript, audio
    files = list(audio) if isinstance(audio, list | tuple) else [audio]
    if not files or not all(map(_is_path, files)):
        return audio, transcript
    if _is_path(transcript) and is_media(transcript):
        files, transcript = [*files, transcript], None
    texts = [each for each in files if Path(each).suffix.lower() in transcripts.TRANSCRIPT_SUFFIXES]
    media = [each for each in files if each not in texts]
    texts += [transcript] * (transcript is not None)
    if len(texts) > 1:
        raise InputError(
            f"{_name(texts[0])} and {_name(texts[1])} are both transcripts. Give one, "
            "with its recording."
        )
    return media or None, texts[0] if texts else None


def _is_path(source: object) -> bool:
    return isinstance(source, str | os.PathLike)


def _name(transcript: Transcript) -> str:
    return "the words" if isinstance(transcript, Words) else str(transcript)


def load_episode(
    audio: Audio | Transcript | None,
    transcript: Transcript | None,
    settings: Settings,
    *,
    sample_rate: float | None = None,
    cache: bool = False,
) -> Episode:
    """Measure the audio and rate the words. With `cache`, contours are kept between runs."""
    recording, transcript = open_inputs(audio, transcript, settings, sample_rate)
    if recording is None:
        assert transcript is not None
        words = timed_words(transcript, None, settings)
        name = "words" if isinstance(transcript, Words) else as_name(Path(transcript).stem)
        episode = Episode(name, float(words.end.max(initial=0)), words=words)
    else:
        episode = _heard(recording, transcript, settings, cache)
    if episode.words is not None:
        rated = rate_words(episode.words, language=settings.language, lexicon=settings.lexicon)
        episode = replace(episode, words=rated)
    if settings.speaker is not None:
        from peakfinder.analysis.speakers.sides import one_side

        episode = one_side(episode, settings.speaker)
    return episode


def _heard(
    recording: Recording, transcript: Transcript | None, settings: Settings, cache: bool
) -> Episode:
    # The transcript comes first, so that a mistake in it is reported before the long work.
    text = None if transcript is None else _read(transcript, recording, settings)
    if settings.transcribe or not isinstance(text, Words | None):
        from peakfinder.analysis.recognition import require_whisper

        require_whisper(None if transcript is None else _name(transcript))
    measure = _cached_contours if cache and recording.paths else prosody.measure
    contours = measure(recording, settings)
    measured = max(map(len, contours)) / FRAMES_PER_SECOND
    # A compressed file's stated length is an estimate; what was decoded is the truth.
    exact = 0 <= round(recording.duration - measured, 6) < 1 / FRAMES_PER_SECOND
    duration = recording.duration if exact else measured
    words = None
    if settings.transcribe:
        from peakfinder.analysis.recognition import recognise

        words = recognise(recording, contours, whisper=settings.whisper, language=settings.language)
    elif isinstance(text, Words):
        assert transcript is not None
        words = text
        _check_in_step(words[words.start < duration], mixed(contours), _name(transcript))
    elif text is not None:
        words = _aligned(text, transcript, recording, contours, settings)
    name = as_name(recording.paths[0].stem) if recording.paths else "audio"
    if settings.speaker is None:
        contours = distinct(contours)
    return Episode(name, duration, contours, words, media=recording.paths)


def timed_words(transcript: Transcript, recording: Recording | None, settings: Settings) -> Words:
    """The transcript's words; where it has no times, they come from the recording."""
    text = _read(transcript, recording, settings)
    if isinstance(text, Words):
        return text
    if recording is None:
        raise InputError(
            f"{transcript}: the text has no times. Give its recording too (to `words`, with "
            "--audio), and the words will be aligned to it."
        )
    return _aligned(text, transcript, recording, prosody.measure(recording, settings), settings)


def _read(
    transcript: Transcript, recording: Recording | None, settings: Settings
) -> "Words | transcripts.Untimed":
    duration = None if recording is None else recording.duration
    text: Words | transcripts.Untimed
    if isinstance(transcript, Words):
        text = transcript
    else:
        text = transcripts.read_transcript(
            transcript, tier=settings.tier, offset=settings.offset, duration=duration
        )
    if recording is not None and isinstance(text, Words) and len(text):
        _check_length(text, recording, _name(transcript))
    return text


def _aligned(
    text: "transcripts.Untimed",
    source: Any,
    recording: Recording,
    contours: tuple[Contours, ...],
    settings: Settings,
) -> Words:
    from peakfinder.analysis.alignment import align

    return align(
        text,
        recording,
        contours,
        source=source,
        whisper=settings.whisper,
        language=settings.language,
    )


def _check_length(words: Words, recording: Recording, name: str) -> None:
    duration = recording.duration
    whole = not recording.cut_short
    if whole and words.start[-1] > duration + max(_OVERRUN, duration / 20):
        raise InputError(
            f"{name}: the transcript runs to {clock(words.end.max())}, far past the end of "
            f"{recording.name} at {clock(duration)}. Check that the two belong together and that "
            "its times are in seconds; --offset shifts them."
        )
    if late := int((words.midpoint > duration + _NEAR).sum()):
        note(f"{name}: its last {late} word(s) lie past the audio's end at {clock(duration)}.")


def _check_in_step(words: Words, voice: Contours, name: str) -> None:
    around = SpanStatistics.of_frames(words.start - _NEAR, words.end + _NEAR, len(voice))
    outside = int((around.count(voice.pitch_hz) == 0).sum())
    if outside > len(words) / 2:
        note(
            f"{name} is out of step with the audio: {outside / len(words):.0%} of its words fall "
            "outside the speech. Check that the two belong together; --offset shifts its times."
        )


def _cached_contours(recording: Recording, settings: Settings) -> tuple[Contours, ...]:
    from peakfinder.io.cache import cached
    from peakfinder.io.files import content_hash

    names = [each.name for each in fields(Contours)]

    def compute() -> dict[str, np.ndarray]:
        contours = enumerate(prosody.measure(recording, settings))
        return {f"{name} {i}": np.asarray(getattr(c, name)) for i, c in contours for name in names}

    key = (
        [content_hash(path) for path in recording.paths],
        [stream.voices for stream in recording.streams],
        (settings.engine, settings.pitch_floor_hz, settings.pitch_ceiling_hz),
        (settings.channel, settings.track),
    )
    arrays = cached("contours", key, compute)
    stored: list[dict[str, Any]] = [
        {name: arrays[f"{name} {i}"] for name in names} for i in range(len(arrays) // len(names))
    ]
    for each in stored:
        each["pitch_range_hz"] = tuple(each["pitch_range_hz"].tolist())
        each |= {name: each[name].item() for name in ("speaker", "phase", "intensity_phase")}
    return tuple(Contours(**each) for each in stored)
