"""Speech recognition on the user's machine: Whisper, with word times. Needs the extra `transcribe`.

chunks.py finds the speech, whisper.py decodes it, and word_times.py fits the words to the
contours. checkpoints.py and conversion.py provide the model.
"""

import hashlib
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from peakfinder.analysis.recognition.checkpoints import (
    Checkpoint,
    converted_folder,
    named_checkpoint,
)
from peakfinder.analysis.recognition.chunks import (
    CHUNK_FRAMES,
    NormalisedTrack,
    find_chunks,
    normalised_tracks,
)
from peakfinder.analysis.recognition.word_times import RecognisedWord
from peakfinder.audio import Recording
from peakfinder.core import FRAMES_PER_SECOND, Contours, Table, Words
from peakfinder.errors import InputError, require_extra
from peakfinder.io.cache import cached
from peakfinder.io.files import PathLike
from peakfinder.io.notes import Notes
from peakfinder.io.progress import progress
from peakfinder.io.telemetry import disable_hub_telemetry, disable_onnxruntime_telemetry
from peakfinder.lexicon.language import language_code

_CACHE_VERSION = (
    2  # of a cached result; raised whenever recognition would give other words or times
)


def require_whisper(text: PathLike | None = None) -> None:
    """Refuse to recognise speech, or to align the untimed `text`, unless the extra is there."""
    purpose = f"{text}: the text has no times, and aligning it" if text else "Speech recognition"
    alone = "Or run on the audio alone: peakfinder find AUDIO, or peakfinder extract AUDIO."
    require_extra("transcribe", "faster_whisper", "safetensors", purpose=purpose, otherwise=alone)


def recognise(
    recording: Recording,
    contours: Sequence[Contours],
    *,
    whisper: PathLike | None = None,
    language: str | None = None,
    notes: Notes | None = None,
) -> Words:
    """The words of a recording, whose `contours` are one for each track. The result is cached.

    Channels, tracks and files that hold one speaker each give their names to the words.
    """
    require_whisper()
    notes = notes or Notes()
    checkpoint = named_checkpoint(whisper)
    code = language.lower() if language else None
    tracks = normalised_tracks(recording, contours)
    key = _CACHE_VERSION, list(map(_fingerprint, tracks)), checkpoint.identity, code
    table = cached("transcripts", key, lambda: _run_whisper(tracks, checkpoint, code, notes))
    words = Words.of(
        table["first"] / FRAMES_PER_SECOND,
        table["last"] / FRAMES_PER_SECOND,
        table["text"].tolist(),
        table["speaker"].tolist(),
        language=str(table["language"]) or None,
    )
    if not len(words):
        notes.add(f"{recording.name}: no speech was recognised.")
    return replace(words, utterance=words.sentence)


def _fingerprint(track: NormalisedTrack) -> tuple[str, str]:
    """A track's levels identify its sound, whether that came from a file or an array."""
    content = track.level_db.tobytes() + track.crosstalk.tobytes()
    return track.name, hashlib.sha256(content).hexdigest()


def _run_whisper(
    tracks: Sequence[NormalisedTrack], checkpoint: Checkpoint, language: str | None, notes: Notes
) -> Table:
    disable_hub_telemetry()
    disable_onnxruntime_telemetry()  # it runs the speech detector
    from peakfinder.analysis.recognition.whisper import Whisper

    frames = sum(len(track.level_db) for track in tracks)
    with converted_folder(checkpoint, notes) as folder:
        model = Whisper(folder, chunks=frames // CHUNK_FRAMES + 1, notes=notes)
    spellings = (language, language_code(language)) if language else ()
    code = next(filter(model.knows, spellings), None)
    if language and not code:
        raise InputError(
            f"--language {language}: {checkpoint.name} does not know this language. Give a code "
            "such as en or nl, or leave the option out to have it detected."
        )
    with progress("Finding speech", frames) as advance:
        chunks = find_chunks(tracks, advance)
    if not chunks:
        return _table([], code or "")
    with progress("Recognising speech", len(chunks)) as advance:
        return _table(*model.transcribe(chunks, code, advance))


def _table(words: list[RecognisedWord], language: str) -> Table:
    table = {
        name: np.array([getattr(word, name) for word in words]) for name in RecognisedWord._fields
    }
    return table | {"language": np.array(language)}
