"""Timed words as a transcript: Whisper's JSON, captions, text or a table."""

import json
from collections.abc import Callable, Iterator

import numpy as np

from peakfinder.core import Words
from peakfinder.core.words import joined
from peakfinder.export.captions import Caption, srt, webvtt
from peakfinder.export.labels import one_line
from peakfinder.features.extraction import word_table
from peakfinder.io.files import PathLike
from peakfinder.io.output import Drafts, check_suffix, replacing
from peakfinder.io.tables.writing import write_table

_CUE_CHARACTERS = 84  # two lines of 42, as subtitlers have it
_CUE_SECONDS = 7.0


def _utterances(words: Words) -> list[Words]:
    """In order of their start. Overlapping speakers' words are taken apart."""
    order = np.argsort(words.utterance, kind="stable")
    groups = np.split(order, np.flatnonzero(np.diff(words.utterance[order])) + 1)
    return [words[rows] for rows in groups if len(rows)]


def _caption(words: Words) -> Caption:
    text = joined(words.text)
    return Caption(float(words.start[0]), float(words.end.max()), text, words.speaker[0])


def _subtitles(words: Words) -> Iterator[Caption]:
    """An utterance as cues that fit a screen, cut at its pauses and commas."""
    cue = _caption(words)
    fits = len(cue.text) <= _CUE_CHARACTERS and cue.end - cue.start <= _CUE_SECONDS
    if fits or len(words) == 1:
        yield cue
        return
    comma = np.array([not word[-1].isalnum() for word in words.text[:-1]])
    centred = -2 * np.linspace(-1, 1, len(words) + 1)[1:-1] ** 4
    cut = 1 + int(np.argmax((words.start[1:] - words.end[:-1]).clip(0, 1) + comma / 2 + centred))
    yield from _subtitles(words[:cut])
    yield from _subtitles(words[cut:])


def _captions(words: Words) -> list[Caption]:
    return sorted(cue for each in _utterances(words) for cue in _subtitles(each))


def _whisper_json(words: Words) -> str:
    """The layout of `whisper --word_timestamps True`, with speakers where WhisperX puts them."""
    segments = []
    for number, each in enumerate(_utterances(words)):
        start, end, text, speaker = _caption(each)
        named = {"speaker": speaker} if speaker else {}
        timed = [
            {"word": f" {word}", "start": first, "end": last} | named
            for word, first, last in zip(each.text, each.start, each.end, strict=True)
        ]
        segment = {"id": number, "start": start, "end": end, "text": f" {text}"}
        segments.append(segment | named | {"words": timed})
    whole = "".join(str(segment["text"]) for segment in segments)
    layout = {"text": whole, "segments": segments, "language": words.language}
    return json.dumps(layout, ensure_ascii=False) + "\n"


def _plain_text(words: Words) -> str:
    cues = map(_caption, _utterances(words))
    return "".join(f"{one_line(c.speaker)}: " * bool(c.speaker) + f"{c.text}\n" for c in cues)


TEXT_FORMATS: dict[str, Callable[[Words], str]] = {
    ".json": _whisper_json,
    ".srt": lambda words: srt(_captions(words)),
    ".vtt": lambda words: webvtt(_captions(words)),
    ".txt": _plain_text,
}


def check_transcript_format(path: PathLike) -> str:
    """The extension of `path`, where we can write a transcript with it."""
    return check_suffix(path, "a transcript", [*TEXT_FORMATS, ".csv"])


def write_transcript(words: Words, path: PathLike, drafts: Drafts | None = None) -> None:
    """Write the format that the extension names."""
    suffix = check_transcript_format(path)
    if suffix == ".csv":
        write_table(word_table(words), path, drafts)
        return
    with replacing(path, drafts) as draft:
        draft.write_bytes(TEXT_FORMATS[suffix](words).encode())
