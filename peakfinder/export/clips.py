"""Peaks cut out of their recording: a clip for each, or one reel of them all.

A clip is a reel of one excerpt. Either has subtitles beside it, where there are words.
"""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from peakfinder.audio import Recording
from peakfinder.core import Findings, Peak, Span, Words
from peakfinder.errors import InputError
from peakfinder.export.captions import srt
from peakfinder.export.subtitles import subtitles
from peakfinder.io.files import PathLike
from peakfinder.io.notes import Notes
from peakfinder.io.output import Drafts, check_output, check_suffix, replacing
from peakfinder.io.overwriting import remember_written, was_written
from peakfinder.io.progress import progress

if TYPE_CHECKING:
    from peakfinder.export.sound import Placement


class _ClipFormat(NamedTuple):
    muxer: str  # FFmpeg's names
    sound_codec: str
    has_picture: bool = False


_FORMATS = {
    ".mp4": _ClipFormat("mp4", "aac", has_picture=True),
    ".mov": _ClipFormat("mov", "aac", has_picture=True),
    ".mkv": _ClipFormat("matroska", "aac", has_picture=True),
    ".wav": _ClipFormat("wav", "pcm_s16le"),
    ".mp3": _ClipFormat("mp3", "libmp3lame"),
    ".m4a": _ClipFormat("ipod", "aac"),
    ".flac": _ClipFormat("flac", "flac"),
    ".ogg": _ClipFormat("ogg", "libopus"),
}
_MAX_STEM = 60  # characters of the recording's name, so that a clip's fits any file system
_CLIP_NAME = re.compile(r"-peak\d+-\d+m\d\ds$", re.IGNORECASE)
_REEL_TAG = "A reel cut by peakfinder"  # in its metadata, since its name is the user's
_TAG_BYTES = 4096  # every format above has its metadata this near the start or the end


class Excerpt(NamedTuple):
    """A peak's span of a recording, with the words in it."""

    recording: Recording
    span: Span
    words: Words


def excerpt_of(peak: Peak, recording: Recording, words: Words | None) -> Excerpt:
    """What a peak's clip holds. `words` are the whole recording's."""
    span = Span(peak.start, peak.end)
    return Excerpt(recording, span, words.within(*span) if words else Words.of([], [], []))


def subtitles_path(media: PathLike) -> Path:
    """Where players look for a clip's or a reel's subtitles."""
    return Path(media).with_suffix(".srt")


def is_clip(path: Path) -> bool:
    """Whether the name is one that a clip or its subtitles get."""
    return bool(_CLIP_NAME.search(path.stem))


def is_reel(path: Path) -> bool:
    """Whether a file's metadata says that it is a reel."""
    if path.suffix.lower() in _FORMATS:
        with suppress(OSError), path.open("rb") as file:
            head = file.read(_TAG_BYTES)
            file.seek(max(path.stat().st_size - _TAG_BYTES, 0))
            return _REEL_TAG.encode() in head + file.read()
    return False


def write_clips(
    findings: Findings,
    folder: PathLike,
    recording: Recording,
    drafts: Drafts,
    *,
    checksums: Path | None = None,
) -> list[list[Path]]:
    """Write MP4 clips where there is a picture, else WAV. Returns each peak's files.

    They replace no file but those that peakfinder wrote and nobody has edited.
    The folder `checksums` keeps track of those, in place of the cache.
    """
    folder = Path(folder)
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"{folder}: cannot be made into a folder ({error.strerror}).") from error
    stem = recording.paths[0].stem[:_MAX_STEM] if recording.paths else "audio"
    clips, files = {}, []
    for peak in findings:
        excerpt = excerpt_of(peak, recording, findings.episode.words)
        minutes, seconds = divmod(int(peak.start), 60)
        suffix = "mp4" if recording.videos_during(excerpt.span) else "wav"
        path = folder / f"{stem}-peak{peak.rank}-{minutes}m{seconds:02}s.{suffix}"
        clips[path] = excerpt
        files.append(_checked_files(path, bool(excerpt.words), recording.paths, checksums))
    with progress("Cutting clips", len(clips)) as advance:
        for path, excerpt in clips.items():
            _write([excerpt], path, drafts, checksums)
            advance(1)
    return files


def remove_other_clips(folder: Path, kept: Iterable[Path], checksums: Path) -> None:
    """Delete a folder's other clips with their subtitles, unless someone has edited either."""
    others = set(filter(is_clip, folder.iterdir())) - set(kept)
    edited = {path.stem for path in others if not was_written(path, "clip", checksums)}
    for path in others:
        if path.stem not in edited:
            path.unlink()


def check_reel(
    path: PathLike,
    inputs: Sequence[object],
    *,
    has_words: bool,
    new_folder: PathLike | None,
    checksums: Path | None = None,
) -> None:
    """Refuse, before any work is done, a reel that could not be written.

    It may lie in `new_folder`, which the same command is about to make.
    """
    advice = "The first three are for video, and the others for sound alone."
    check_suffix(path, "a reel", list(_FORMATS), advice)
    folder = Path(path).parent
    if folder.exists() or new_folder is None or folder.resolve() != Path(new_folder).resolve():
        _checked_files(Path(path), has_words, inputs, checksums)


def write_reel(
    excerpts: Sequence[Excerpt],
    path: PathLike,
    drafts: Drafts,
    notes: Notes,
    *,
    checksums: Path | None = None,
) -> None:
    """Join the excerpts, in the format that the extension names. Guards are as for clips."""
    path = Path(path)
    if not excerpts:
        notes.add(f"{path.name} is not written, since there are no peaks.")
        return
    _checked_files(path, any(each.words for each in excerpts), (), checksums)
    if _FORMATS[path.suffix.lower()].has_picture and not _has_picture(excerpts):
        notes.add(f"{path.name} holds only sound, since none of its moments has a picture.")
    _write(excerpts, path, drafts, checksums, {"comment": _REEL_TAG})


def _checked_files(
    path: Path, has_words: bool, inputs: Sequence[object], checksums: Path | None
) -> list[Path]:
    paths = [path, subtitles_path(path)] if has_words else [path]
    return [check_output(each, inputs, kind="clip", checksums=checksums) for each in paths]


def _has_picture(excerpts: Sequence[Excerpt]) -> bool:
    return any(each.recording.videos_during(each.span) for each in excerpts)


def _write(
    excerpts: Sequence[Excerpt],
    path: Path,
    drafts: Drafts,
    checksums: Path | None,
    metadata: dict[str, str] | None = None,
) -> None:
    """Write the excerpts as one file, and their subtitles in that file's time."""
    with replacing(path, drafts) as draft:
        placements = _encode(excerpts, draft, metadata or {})
        remember_written(draft, "clip", checksums)
    named = len({name for each in excerpts for name in each.words.speakers}) > 1
    cues = [
        cue
        for excerpt, (span, delay) in zip(excerpts, placements, strict=True)
        for cue in subtitles(excerpt.words, span, delay, named=named)
    ]
    beside = subtitles_path(path)
    if cues:
        with replacing(beside, drafts) as draft:
            draft.write_text(srt(cues), encoding="utf-8", errors="replace", newline="\n")
            remember_written(draft, "clip", checksums)
    elif was_written(beside, "clip", checksums):  # those of the file that this one replaces
        drafts.push(lambda failure, *_: None if failure else beside.unlink(missing_ok=True))


def _encode(excerpts: Sequence[Excerpt], path: Path, metadata: dict[str, str]) -> "list[Placement]":
    import av

    from peakfinder.export.sound import write_sound
    from peakfinder.export.video import write_video

    form, sources = _FORMATS[path.suffix.lower()], [each[:2] for each in excerpts]
    encode = write_video if form.has_picture and _has_picture(excerpts) else write_sound
    options = {"rf64": "auto"} if form.muxer == "wav" else {}  # plain WAV ends at 4 GB
    try:
        with path.open("wb") as file, av.open(file, "w", form.muxer, options) as output:
            output.metadata.update(metadata)
            return encode(sources, output, form.sound_codec)
    except av.error.PyAVCallbackError as error:  # closing fails too, and would hide a full disk
        raise error.__context__ or error from None
