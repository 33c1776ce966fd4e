"""A command's inputs: a recording, a transcript or an analysis, which may come in any order."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from peakfinder.analysis.storage import SUFFIX
from peakfinder.audio import Recording, is_media, open_recording
from peakfinder.core import Analysis, Words
from peakfinder.errors import InputError
from peakfinder.io.files import PathLike, content_hash, existing_file, is_path
from peakfinder.io.notes import Notes
from peakfinder.settings import Settings
from peakfinder.transcripts import TRANSCRIPT_SUFFIXES

Audio = PathLike | Sequence[PathLike] | np.ndarray | Recording
Transcript = PathLike | Words
FirstInput = Audio | Transcript | Analysis | None


class Inputs:
    """The inputs sorted by kind, with how to read them. Nothing is opened until it is needed."""

    def __init__(
        self,
        first: FirstInput,
        second: Transcript | None = None,
        settings: Settings | None = None,
        *,
        sample_rate: float | None = None,
        notes: Notes | None = None,
    ) -> None:
        self.settings, self.notes = settings or Settings(), notes or Notes()
        self._sample_rate = sample_rate
        self.analysis: Analysis | PathLike | None = None
        if isinstance(first, Analysis) or (is_path(first) and str(first).lower().endswith(SUFFIX)):
            self.analysis, first = first, None
        self.audio, self.transcript = _sorted_by_kind(first, second)
        if self.analysis is not None and self.transcript is not None:
            problem = "an analysis holds its words already. Give it alone."
            raise InputError(f"{self.transcript_name}: {problem}")
        if self.analysis is None and self.audio is None and self.transcript is None:
            raise InputError("Give a recording, a transcript, or both.")
        if self.settings.transcribe and self.transcript is not None:
            problem = "give a transcript or --transcribe, not both."
            raise InputError(f"{self.transcript_name}: {problem}")

    @cached_property
    def recording(self) -> Recording | None:
        if self.audio is None or isinstance(self.audio, Recording):
            return self.audio
        return open_recording(
            self.audio,
            sample_rate=self._sample_rate,
            channel=self.settings.channel,
            track=self.settings.track,
            join=self.settings.join,
            notes=self.notes,
        )

    @property
    def media(self) -> tuple[Path, ...]:
        """The audio or video files."""
        if isinstance(self.audio, Recording):
            return self.audio.paths
        listed = self.audio if isinstance(self.audio, list) else []
        return tuple(Path(each) for each in listed if is_path(each))

    @property
    def files(self) -> list[Path]:
        """The media, and every other file that the analysis is made from."""
        others = self.transcript, self.analysis, self.settings.turns, self.settings.speaker_model
        return [*self.media, *(Path(each) for each in others if is_path(each))]

    @cached_property
    def checksums(self) -> tuple[str, ...]:
        """The SHA-256 of each of the files."""
        return tuple(content_hash(existing_file(path)) for path in self.files)

    @property
    def transcript_name(self) -> str:
        """How a message refers to the transcript."""
        return _name_in_messages(self.transcript)


def recording_of(analysis: Analysis, inputs: Inputs, notes: Notes) -> Recording | None:
    """The recording to play or cut: the one that was given, or else the analysis's own."""
    if inputs.analysis is None or not analysis.media:
        return inputs.recording
    if missing := [path.name for path in analysis.media if not path.is_file()]:
        notes.add(f"{missing[0]} has moved since it was analysed, so it cannot be played.")
        return None
    return open_recording(
        analysis.media,
        channel=analysis.media_channel,
        track=analysis.media_track,
        join=any(analysis.media_starts),
        notes=Notes(log=False),
    )


def _sorted_by_kind(first: Any, second: Any) -> tuple[Any, Transcript | None]:
    if isinstance(first, Words) and (second is None or is_path(second)):
        return second and [second], first
    files = list(first) if isinstance(first, list | tuple) else [first]
    if not files or not all(map(is_path, files)):
        return first, second
    if is_path(second) and is_media(second):
        files, second = [*files, second], None
    texts = [each for each in files if Path(each).suffix.lower() in TRANSCRIPT_SUFFIXES]
    media = [each for each in files if each not in texts]
    texts += [second] * (second is not None)
    if len(texts) > 1:
        names = " and ".join(map(_name_in_messages, texts[:2]))
        raise InputError(f"{names} are both transcripts. Give one, with its recording.")
    return media or None, texts[0] if texts else None


def _name_in_messages(transcript: Transcript | None) -> str:
    return "the words" if isinstance(transcript, Words) else str(transcript)
