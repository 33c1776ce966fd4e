"""`transcribe`: a transcript of a recording, made on this machine."""

from typing import Any

from peakfinder.analysis import prosody
from peakfinder.analysis.recognition import recognise, require_whisper
from peakfinder.audio import open_recording
from peakfinder.core import Words
from peakfinder.export.transcript import check_transcript_format, write_transcript
from peakfinder.io.files import PathLike
from peakfinder.io.output import check_outputs
from peakfinder.settings import Settings


def transcribe(
    audio: Any,
    *,
    output: PathLike | None = None,
    whisper: PathLike | None = None,
    language: str | None = None,
    channel: int | None = None,
    track: int | None = None,
    sample_rate: float | None = None,
) -> Words:
    """The timed words of a recording, by Whisper. `find` and `extract` take them as a transcript.

    `audio` is a file, several files with one speaker each, or an array with its `sample_rate`.
    `whisper` is an openai/whisper-* name or a folder. `output` is a .json, .srt, .vtt, .txt or
    .csv file to write. The language is detected unless it is given.

    >>> " ".join(transcribe("interview.ogg").within(0, 10).text)
    """
    require_whisper()
    if output is not None:
        check_transcript_format(output)
    recording = open_recording(audio, sample_rate=sample_rate, channel=channel, track=track)
    check_outputs({"words": output}, recording.paths)
    contours = prosody.measure(recording, Settings())
    words = recognise(recording, contours, whisper=whisper, language=language)
    if output is not None:
        write_transcript(words, output)
    return words
