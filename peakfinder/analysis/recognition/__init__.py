"""Speech recognition on the user's machine: Whisper, with word times. Needs the extra `transcribe`.

passages.py finds the speech, whisper.py hears it, and timing.py fits the words to the contours.
checkpoints.py and conversion.py provide the model.
"""

import hashlib
import os
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from peakfinder.analysis.recognition.checkpoints import Checkpoint, loadable, named_checkpoint
from peakfinder.analysis.recognition.passages import WINDOW, find_passages, voices_of
from peakfinder.analysis.recognition.timing import Heard
from peakfinder.audio import Recording
from peakfinder.core import FRAMES_PER_SECOND, Contours, Table, Words
from peakfinder.errors import InputError, require_extra
from peakfinder.io.cache import cached
from peakfinder.io.files import PathLike
from peakfinder.io.notes import Notes
from peakfinder.io.progress import progress
from peakfinder.lexicon.language import language_code

# ONNX Runtime, which runs the speech detector, reports to Microsoft unless this is set before it
# loads (its Privacy.md). The Hub's client would describe the machine when it downloads.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"

_FORMAT = 1  # of a cached result; raised whenever recognition would give other words or times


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
    """The words of a recording, whose `contours` are one for each voice. The result is cached.

    Channels, tracks and files that hold one speaker each give their names to the words.
    """
    require_whisper()
    notes = notes or Notes()
    checkpoint = named_checkpoint(whisper)
    code = language.lower() if language else None
    # No two sounds share an intensity contour, be they files, tracks, channels or arrays.
    sounds = [hashlib.sha256(each.intensity_db.tobytes()).hexdigest() for each in contours]
    names = [stream.voices for stream in recording.streams]
    key = _FORMAT, sounds, names, checkpoint.identity, code
    heard = cached(
        "transcripts", key, lambda: _listen(recording, contours, checkpoint, code, notes)
    )
    words = Words.of(
        heard["first"] / FRAMES_PER_SECOND,
        heard["last"] / FRAMES_PER_SECOND,
        heard["text"].tolist(),
        heard["speaker"].tolist(),
        language=str(heard["language"]) or None,
    )
    if not len(words):
        notes.add(f"{recording.name}: no speech was recognised.")
        return words
    return replace(words, utterance=sentences(words))


def sentences(words: Words) -> np.ndarray:
    """The number of each word's sentence, counted in the order in which they begin."""
    groups = words.sentence
    _, first, group = np.unique(groups, return_index=True, return_inverse=True)
    return np.argsort(np.argsort(first))[group]


def _listen(
    recording: Recording,
    contours: Sequence[Contours],
    checkpoint: Checkpoint,
    language: str | None,
    notes: Notes,
) -> Table:
    from peakfinder.analysis.recognition.whisper import Whisper

    voices = voices_of(recording, contours)
    frames = sum(len(voice.level_db) for voice in voices)
    with loadable(checkpoint, notes) as folder:
        model = Whisper(folder, passages=frames // WINDOW + 1, notes=notes)
    spellings = (language, language_code(language)) if language else ()
    code = next(filter(model.knows, spellings), None)
    if language and not code:
        raise InputError(
            f"--language {language}: {checkpoint.name} does not know this language. Give a code "
            "such as en or nl, or leave the option out to have it detected."
        )
    with progress("Finding speech", frames) as advance:
        passages = find_passages(voices, advance)
    if not passages:
        return _table([], code or "")
    with progress("Recognising speech", len(passages)) as advance:
        return _table(*model.transcribe(passages, code, advance))


def _table(words: list[Heard], language: str) -> Table:
    table = {name: np.array([getattr(word, name) for word in words]) for name in Heard._fields}
    return table | {"language": np.array(language)}
