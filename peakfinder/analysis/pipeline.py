"""The one place where a recording and its transcript become an Analysis."""

import hashlib
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import asdict, replace
from enum import Flag, auto
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from peakfinder import __version__
from peakfinder.analysis import prosody
from peakfinder.analysis.inputs import Inputs
from peakfinder.analysis.mix import distinct_tracks
from peakfinder.analysis.speakers.assignment import SpeakerInputs, with_speakers
from peakfinder.analysis.speakers.naming import renamed
from peakfinder.analysis.speakers.turns import with_speech
from peakfinder.analysis.storage import SUFFIX, load_analysis, save_analysis
from peakfinder.analysis.transcript_fit import check_length, fit_to_audio, voiced_speech
from peakfinder.audio import Recording
from peakfinder.core import FRAMES_PER_SECOND, Analysis, Contours, Seconds, Sound, Words, step_count
from peakfinder.core.series import fitted_to
from peakfinder.errors import InputError
from peakfinder.io.files import as_name, cache_folder, is_path, private_folder
from peakfinder.lexicon import rate_words
from peakfinder.settings import Settings
from peakfinder.transcripts import Untimed, read_transcript

if TYPE_CHECKING:
    from peakfinder.analysis.speakers.diarization import Voices

# The settings that can still be applied to an analysis once it is made.
_LATER_SETTINGS = ("window", "hop", "speaker", "names", "language", "lexicon")


class Needs(Flag):
    """What a job needs beyond the words."""

    NOTHING = 0
    PROSODY = auto()  # without it, the contours may be empty
    RATINGS = auto()
    NAMES = auto()  # the turns, if a word has no speaker
    TURNS = auto()
    SOUNDS = auto()
    AROUSAL = auto()
    ALL = PROSODY | RATINGS | TURNS | SOUNDS | AROUSAL


def analyse_inputs(
    inputs: Inputs, needs: Needs = Needs.ALL, *, keep_as: Path | None = None
) -> Analysis:
    """Decode the audio once, and run each analyser that the job needs.

    The analysis in the file `keep_as` is used if it was made from the same inputs and settings.
    Otherwise a new one takes its place.
    """
    settings = inputs.settings
    if inputs.analysis is not None:
        analysis = _given_analysis(inputs)
    elif keep_as is not None:
        analysis = _kept_analysis(inputs, keep_as)
    else:
        analysis = _new_analysis(
            inputs, needs | Needs.PROSODY | Needs.TURNS if settings.speaker else needs
        )
    if settings.names:
        analysis = renamed(analysis, settings.names, inputs.notes)
    words = analysis.words
    unrated = words is not None and np.isnan(words.valence).all()
    if words and Needs.RATINGS in needs and (unrated or settings.lexicon or settings.language):
        language, lexicon = settings.language, settings.lexicon
        words = rate_words(words, language=language, lexicon=lexicon, notes=inputs.notes)
    analysis = replace(analysis, words=words, notes=inputs.notes.shareable(inputs.files))
    if settings.speaker is not None:
        from peakfinder.analysis.speakers.selection import only_speaker

        analysis = only_speaker(analysis, settings.speaker)
    return analysis


def cached_analysis(inputs: Inputs) -> Analysis:
    """`analyse_inputs` for files that are analysed again and again, as a corpus's are."""
    with suppress(OSError):  # the cache is only a shortcut
        private_folder(cache_folder("analyses"))
    return analyse_inputs(
        inputs, keep_as=cache_folder("analyses") / f"{_inputs_hash(inputs)}{SUFFIX}"
    )


def _given_analysis(inputs: Inputs) -> Analysis:
    """An analysis that the user made earlier."""
    defaults = _analysis_settings(Settings())
    for name, value in _analysis_settings(inputs.settings).items():
        if value != defaults[name]:
            option = name.removesuffix("_hz").replace("_", "-")
            raise InputError(f"--{option} cannot change an analysis. Give the recording instead.")
    given = inputs.analysis
    analysis = load_analysis(given) if is_path(given) else given
    assert isinstance(analysis, Analysis)
    inputs.notes.extend(analysis.notes)
    return analysis


def _kept_analysis(inputs: Inputs, path: Path) -> Analysis:
    """The analysis in `path` if it is up to date, or else a new one, which is saved there."""
    key = _inputs_hash(inputs)
    with suppress(InputError, OSError):
        analysis = load_analysis(path, key=key)
        inputs.notes.extend(analysis.notes)
        return replace(analysis, media=inputs.media)  # the files may have been moved
    analysis = _new_analysis(inputs, Needs.ALL)
    with suppress(InputError):  # it can be made again
        save_analysis(replace(analysis, notes=inputs.notes.shareable(inputs.files)), path, key)
    return analysis


def _analysis_settings(settings: Settings) -> dict[str, object]:
    return {name: each for name, each in asdict(settings).items() if name not in _LATER_SETTINGS}


def _inputs_hash(inputs: Inputs) -> str:
    """A hash of all that an unrated analysis depends on. Files' names become tracks' names."""
    settings = _analysis_settings(inputs.settings) | {"language": inputs.settings.language}
    if inputs.settings.whisper:  # a folder's files may have changed
        from peakfinder.analysis.recognition.checkpoints import named_checkpoint

        settings["whisper"] = named_checkpoint(inputs.settings.whisper).identity
    names = [path.name for path in inputs.files]
    return hashlib.sha256(
        repr((__version__, names, inputs.checksums, settings)).encode()
    ).hexdigest()


def _new_analysis(inputs: Inputs, needs: Needs) -> Analysis:
    # The small inputs come first, so that a mistake in one is reported before the long work.
    recording, text, speakers = (
        inputs.recording,
        _checked_transcript(inputs),
        SpeakerInputs.of(inputs),
    )
    unnamed = not isinstance(text, Words) or "" in text.speaker
    if Needs.NAMES in needs and unnamed:
        needs |= Needs.TURNS
    if recording is not None:
        return _analyse_recording(inputs, recording, text, speakers, needs)
    if not isinstance(text, Words):
        raise InputError(
            f"{inputs.transcript_name}: the text has no times. Give its recording too (to `words`, "
            "with --audio), and the words will be aligned to it."
        )
    name = as_name(inputs.files[0].stem) if is_path(inputs.transcript) else "words"
    analysis = Analysis(name, float(text.end.max(initial=0)), words=text[:], sounds=text.sounds)
    return with_speakers(analysis, None, speakers, inputs) if Needs.TURNS in needs else analysis


def _checked_transcript(inputs: Inputs) -> Words | Untimed | None:
    recording, settings = inputs.recording, inputs.settings
    text: Words | Untimed | None
    if inputs.transcript is None or isinstance(inputs.transcript, Words):
        text = inputs.transcript
    else:
        text = read_transcript(
            inputs.transcript,
            tier=settings.tier,
            offset=settings.offset,
            duration=recording.duration if recording else None,
            media=inputs.media,
            notes=inputs.notes,
        )
    if recording and isinstance(text, Words) and len(text):
        check_length(text, recording, inputs.transcript_name, inputs.notes)
    if recording and (settings.transcribe or isinstance(text, Untimed)):
        from peakfinder.analysis.recognition import require_whisper

        require_whisper(None if text is None else inputs.transcript_name)
    return text


def _analyse_recording(
    inputs: Inputs,
    recording: Recording,
    text: Words | Untimed | None,
    speakers: SpeakerInputs,
    needs: Needs,
) -> Analysis:
    has_words = text is not None or inputs.settings.transcribe
    tracks = sum(len(stream.voices) for stream in recording.streams)
    if not needs & (Needs.TURNS | Needs.SOUNDS | Needs.AROUSAL):
        contours, log_mel = prosody.measure(recording, inputs.settings), None
    elif Needs.PROSODY in needs or has_words or tracks > 1:  # words and crosstalk need it too
        contours, log_mel = prosody.measure_with_spectrogram(recording, inputs.settings)
    else:
        contours, log_mel = prosody.spectrogram_alone(recording)
    decoded = max(map(len, contours)) / FRAMES_PER_SECOND
    # A compressed file only estimates its length, so the decoded length wins where they differ.
    exact = 0 <= round(recording.duration - decoded, 6) < 1 / FRAMES_PER_SECOND
    duration = recording.duration if exact else decoded
    words = _timed_words(inputs, recording, text, contours, duration)
    inputs.notes.extend(recording.notes)  # the caller may have opened it with other notes
    analysis = Analysis(
        as_name(recording.paths[0].stem) if recording.paths else "audio",
        duration,
        distinct_tracks(contours),
        words,
        sounds=() if words is None else words.sounds,
        media=recording.paths,
        media_starts=tuple(part.start for part in recording.parts),
        media_channel=inputs.settings.channel,
        media_track=inputs.settings.track,
    )
    if log_mel is None:
        return analysis
    # Clustering the voices takes one core, so the other networks run beside it.
    with ThreadPoolExecutor(1) as pool:
        voices = _heard_voices(log_mel) if needs & (Needs.TURNS | Needs.AROUSAL) else None
        sounds = pool.submit(_detected_sounds, log_mel, duration) if Needs.SOUNDS in needs else None
        arousal = pool.submit(_rated_arousal, log_mel, duration) if Needs.AROUSAL in needs else None
        if voices is not None:
            analysis = with_speech(analysis, voices.speech)
        if Needs.TURNS in needs:
            analysis = with_speakers(analysis, voices, speakers, inputs)
    every = (*analysis.sounds, *(sounds.result() if sounds else ()))
    return replace(
        analysis, sounds=tuple(sorted(every)), arousal=arousal.result() if arousal else None
    )


def _heard_voices(log_mel: np.ndarray) -> "Voices":
    from peakfinder.analysis.speakers.diarization import hear_voices

    return hear_voices(log_mel)


def _detected_sounds(log_mel: np.ndarray, duration: Seconds) -> list[Sound]:
    from peakfinder.analysis.sounds import detect_sounds

    return [each._replace(end=min(each.end, duration)) for each in detect_sounds(log_mel)]


def _rated_arousal(log_mel: np.ndarray, duration: Seconds) -> np.ndarray:
    from peakfinder.analysis.arousal import rate_arousal

    return fitted_to(rate_arousal(log_mel), step_count(duration), 0)


def _timed_words(
    inputs: Inputs,
    recording: Recording,
    text: Words | Untimed | None,
    contours: tuple[Contours, ...],
    duration: Seconds,
) -> Words | None:
    """The words, timed by the transcript, by alignment or by recognition."""
    name, notes = inputs.transcript_name, inputs.notes
    whisper, language = inputs.settings.whisper, inputs.settings.language
    if isinstance(text, Words):
        return fit_to_audio(text, voiced_speech(contours), duration, name, notes)
    if text is not None:
        from peakfinder.analysis.alignment import align

        return align(
            text, recording, contours, source=name, whisper=whisper, language=language, notes=notes
        )
    if inputs.settings.transcribe:
        from peakfinder.analysis.recognition import recognise

        return recognise(recording, contours, whisper=whisper, language=language, notes=notes)
    return None
