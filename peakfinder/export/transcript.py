"""Timed words as a transcript: Whisper's JSON, captions, text or a table."""

import json
from collections.abc import Callable

import numpy as np

from peakfinder.core import Words
from peakfinder.export.captions import Caption, srt, webvtt
from peakfinder.export.labels import one_line
from peakfinder.export.subtitles import LINE_CHARACTERS, caption_of, screenfuls
from peakfinder.features.extraction import word_table
from peakfinder.io.files import PathLike
from peakfinder.io.output import Drafts, check_suffix, replacing
from peakfinder.io.tables.writing import write_table


def _utterances(words: Words) -> list[Words]:
    """In order of their start. Overlapping speakers' words are taken apart."""
    order = np.argsort(words.utterance, kind="stable")
    groups = np.split(order, np.flatnonzero(np.diff(words.utterance[order])) + 1)
    return [words[rows] for rows in groups if len(rows)]


def _captions(words: Words) -> list[Caption]:
    def fits(part: Words) -> bool:
        return len(caption_of(part).text) <= 2 * LINE_CHARACTERS

    parts = (part for each in _utterances(words) for part in screenfuls(each, fits))
    return sorted(map(caption_of, parts))


def _whisper_json(words: Words) -> str:
    """The layout of `whisper --word_timestamps True`, with speakers where WhisperX puts them."""
    segments = []
    for number, each in enumerate(_utterances(words)):
        start, end, text, speaker = caption_of(each)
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
    cues = map(caption_of, _utterances(words))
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
