"""Comments and live chat from files and folders, joined into one list."""

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from peakfinder.comments.inputs.chat_logs import chat_log_comments, is_chat_log
from peakfinder.comments.inputs.columns import COMMENT_COLUMNS, table_comments
from peakfinder.comments.inputs.comment import Comment
from peakfinder.comments.inputs.json_layouts import JSON_SOURCES, is_json, json_comments
from peakfinder.errors import InputError
from peakfinder.io.files import PathLike
from peakfinder.io.notes import Notes
from peakfinder.io.overwriting import own_format
from peakfinder.io.tables.reading import TABLE_SUFFIXES, find_shape, read_table_text

CommentSources = PathLike | Sequence[PathLike]

_SUFFIXES = (".json", ".jsonl", *TABLE_SUFFIXES)
_SCORES_OR_RATINGS = re.compile(r"video,text,(valence|happy)\b|[^\n{\[]*\w_std\b")  # their headers


class _CommentFile(NamedTuple):
    video: str  # of the comments that name none
    comments: list[Comment]
    is_table: bool = False


def read_comments(
    sources: CommentSources, *, allow_empty: bool = False, notes: Notes | None = None
) -> list[Comment]:
    """Every comment, in order, in a file, a folder of files, or several of either.

    A file that names no video counts as one video, named after the file.
    """
    notes = Notes() if notes is None else notes
    named = set(_paths(sources))
    files = [_read_file(path, path in named, notes) for path in comment_files(sources)]
    comments = _with_chat_times(list(_with_videos([each for each in files if each])))
    if not (comments or allow_empty):
        raise InputError(
            f"{source_name(sources)}: there are no comments here. Expected a table with the "
            f"columns video,text, Zoom's chat, or {JSON_SOURCES}."
        )
    return comments


def comment_files(sources: CommentSources) -> list[Path]:
    """The files that `sources` name, and those in its folders that may hold comments."""
    files: list[Path] = []
    for path in _paths(sources):
        files += filter(_may_hold_comments, sorted(path.iterdir())) if path.is_dir() else [path]
    return files


def source_name(sources: CommentSources) -> str:
    """`sources`, for a message."""
    first, *others = _paths(sources) or [Path("COMMENTS")]
    return f"{first} and {len(others)} more" if others else str(first)


def shareable_notes(
    notes: Notes, sources: CommentSources, *others: PathLike | None
) -> tuple[str, ...]:
    """The notes for a result, without the folders of `sources` and of `others`."""
    paths = [*comment_files(sources), *_paths(sources), *map(Path, filter(None, others))]
    return notes.shareable(path for path in paths if path.name)  # "." has none


def _paths(sources: CommentSources) -> list[Path]:
    return [Path(sources)] if isinstance(sources, str | os.PathLike) else list(map(Path, sources))


def _may_hold_comments(path: Path) -> bool:
    """Other text files, such as Zoom's captions, lie beside a chat. "~$" marks Excel's locks."""
    suffix = path.suffix.lower()
    is_chat = suffix == ".txt" and "chat" in path.stem.lower()
    return (is_chat or suffix in _SUFFIXES) and not path.name.startswith((".", "~$"))


def _read_file(path: Path, is_named: bool, notes: Notes) -> _CommentFile | None:
    """None for a file in a folder that turns out to hold something else."""
    text = read_table_text(path, COMMENT_COLUMNS, required=["text"], notes=notes)
    if not is_named and (_SCORES_OR_RATINGS.match(text) or own_format(path)):
        notes.add(f"{path}: skipped, since it holds results or ratings. Name it to read it.")
        return None
    video = _video_name(path)
    if _is_chat(text):
        return _CommentFile(video, list(chat_log_comments(text, path, notes)))
    if not is_named and path.suffix.lower() == ".txt":
        return None
    if is_json(text):
        return _CommentFile(video, list(json_comments(text, path)))
    return _CommentFile(video, list(table_comments(text, path)), is_table=True)


def _is_chat(text: str) -> bool:
    """A line above the first message is a title, unless it is the header of a table."""
    if is_json(text) or not is_chat_log(text, allow_title=True):
        return False
    return is_chat_log(text) or find_shape(text, COMMENT_COLUMNS, required=["text"]) is None


def _with_videos(files: Sequence[_CommentFile]) -> Iterator[Comment]:
    """Each comment with its video: the one that it names, or its parent's, or its file's.

    Pages and repeated downloads overlap, so an id counts once. A table keeps all its rows.
    """
    own_videos = [
        {each.id: each.video or file.video for each in file.comments if each.id} for file in files
    ]
    all_videos = {key: video for each in own_videos for key, video in each.items()}
    seen = set()
    for file, own in zip(files, own_videos, strict=True):
        for comment in file.comments:
            if not comment.video:
                video = own.get(comment.parent) or all_videos.get(comment.parent, file.video)
                comment = comment._replace(video=video)
            if file.is_table or not comment.id or (comment.video, comment.id) not in seen:
                seen.add((comment.video, comment.id))
                yield comment


def _video_name(file: Path) -> str:
    if titled := re.search(r"\[([\w-]+)\]\.(live_chat|rechat)$", file.stem):  # yt-dlp: "Title [id]"
        return titled[1]
    return re.sub(r"\.(info|comments|live_chat|rechat)$", "", file.stem)


def _with_chat_times(comments: list[Comment]) -> list[Comment]:
    """Give a `time` to chat that has only the clock's.

    The video starts when a message with both says so, or else at its chat's first message.
    """
    stamped = [(each, each.sent) for each in comments if each.sent is not None]
    starts = {each.video: sent - each.time for each, sent in stamped if each.time is not None}
    firsts: dict[str, float] = {}
    for each, sent in stamped:
        firsts[each.video] = min(sent, firsts.get(each.video, sent))

    def placed(each: Comment) -> Comment:
        if each.sent is None or each.time is not None:
            return each
        if each.video in starts:
            return each._replace(time=each.sent - starts[each.video])
        origin = "its first message, since it has only the time of day"
        return each._replace(time=each.sent - firsts[each.video], time_origin=origin)

    return list(map(placed, comments))
