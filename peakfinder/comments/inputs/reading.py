"""Comments and live chat, from a table or from what the usual downloaders save."""

import html
import math
import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from peakfinder.errors import InputError, mistake, quoted
from peakfinder.io.files import PathLike
from peakfinder.io.notes import Notes
from peakfinder.io.tables.reading import parse_table
from peakfinder.io.text import parse_json, read_text

CommentSources = PathLike | Sequence[PathLike]

VIDEO_NAMES = ("video_id", "video_file_id", "youtube_id")
_COLUMNS = {
    "video": VIDEO_NAMES,
    "text": ("comment", "comment_text", "text_original", "message", "text_display", "body"),
    "likes": ("like_count", "votes"),
    "time_in_seconds": ("chat_time", "video_time"),
    "reply": ("is_reply",),
    "parent": ("parent_id",),
    "author_is_uploader": ("uploader",),
    "duration": (),
}
_SUFFIXES = (".json", ".jsonl", ".csv", ".tsv")
_RESULTS = re.compile(r"video,text,(valence|happy)\b|[^\n{\[]*\w_std\b")  # as a table's header
_EMPTY = "\uffff"  # no text holds this character
_COUNT = re.compile(r"(\d{1,12}(?:\.\d+)?(?:E\+?0?\d)?)([KM]?)")
_LAYOUTS = (
    "Expected CSV with the columns video,text, or JSON from yt-dlp --write-comments, the YouTube "
    "Data API, youtube-comment-downloader or chat-downloader."
)


class Comment(NamedTuple):
    """One comment or chat message. A file that names no video stands for one video itself."""

    video: str
    text: str
    likes: int = 0
    time: float | None = None  # of a chat message, in seconds; negative before the stream starts
    reply: bool = False
    by_uploader: bool = False
    duration: float | None = None  # of the video


def read_comments(
    sources: CommentSources, *, allow_empty: bool = False, notes: Notes | None = None
) -> list[Comment]:
    """Every comment, in order, in a file, a folder of files, or several of either."""
    notes = Notes() if notes is None else notes
    comments: list[Comment] = []
    by_name = set(_paths(sources))
    for file in comment_files(sources):
        text = read_text(file, notes=notes)
        if file not in by_name and _RESULTS.match(text):
            notes.add(f"{file}: skipped, since it holds scores or ratings. Name it to read it.")
        else:
            comments += _read_file(file, text)
    if not (comments or allow_empty):
        raise InputError(f"{source_name(sources)}: there are no comments here. {_LAYOUTS}")
    return comments


def comment_files(sources: CommentSources) -> list[Path]:
    """The files that `sources` stand for."""
    files = []
    for path in _paths(sources):
        inside = sorted(path.glob("[!.]*")) if path.is_dir() else None
        files += [path] if inside is None else [f for f in inside if f.suffix.lower() in _SUFFIXES]
    return files


def source_name(sources: CommentSources) -> str:
    """`sources`, for a message."""
    first, *others = _paths(sources) or [Path("COMMENTS")]
    return f"{first} and {len(others)} more" if others else str(first)


def _paths(sources: CommentSources) -> list[Path]:
    return [Path(sources)] if isinstance(sources, str | os.PathLike) else list(map(Path, sources))


def _read_file(path: Path, text: str) -> Iterator[Comment]:
    video = re.sub(r"\.(info|comments|live_chat)$", "", path.stem)
    if titled := re.search(r"\[([\w-]+)\]\.live_chat$", path.stem):  # yt-dlp: "Title [id]"
        video = titled[1]
    if not re.match(r"\s*(\{|\[\s*[\[{\]])", text):
        yield from _table(text, path, video)
        return
    # JSON Lines: a whole object on the first line, and another straight after.
    lines = re.match(r"\s*\{[^\n]*\}[ \t]*\n\s*\{", text)
    for line, piece in enumerate(text.split("\n") if lines else [text], 1):
        value = parse_json(piece, path, line) if piece.strip() else []
        try:
            yield from _json(value, Comment(video, ""))
        except (AttributeError, LookupError, RecursionError, TypeError, ValueError) as error:
            cause = f"the key {error} is missing" if isinstance(error, KeyError) else error
            problem = f"cannot be read as comments ({cause}). {_LAYOUTS}"
            raise mistake(path, line if lines else None, problem) from None


def _table(text: str, path: Path, video: str) -> Iterator[Comment]:
    if re.match(r'"?\w+"?\n', text):  # in a single column, an empty comment is no empty row
        text = re.sub(r'(?m)^""$', _EMPTY, text)
    rows = parse_table(text, path, _COLUMNS, required=["text"])
    videos = rows.text("video") if "video" in rows else [video] * len(rows)
    flags = zip(*map(rows.text, ("reply", "parent", "author_is_uploader")), strict=True)
    times, durations = (
        rows.times(name, allow_empty=True).tolist() if name in rows else [None] * len(rows)
        for name in ("time_in_seconds", "duration")
    )
    for name, said, likes, time, duration, (reply, parent, uploader) in zip(
        videos, rows.text("text"), rows.text("likes"), times, durations, flags, strict=True
    ):
        said = said.replace(_EMPTY, "")
        is_reply = _true(reply) or parent not in ("", "root")
        yield Comment(
            name, said, _count(likes), _seconds(time), is_reply, _true(uploader), _seconds(duration)
        )


def _json(value: Any, known: Comment) -> Iterator[Comment]:
    """The comments in any of the JSON layouts; `known` is what the enclosing levels have said."""
    if isinstance(value, list):
        for each in value:
            yield from _json(each, known)
    elif not isinstance(value, dict):
        raise ValueError(f"found {quoted(value)} where a comment should be")
    elif "snippet" in value:
        yield from _data_api(value, known)
    elif "replayChatItemAction" in value:
        yield from _chat_replay(value["replayChatItemAction"], known)
    elif keys := {"text", "message", "message_type"} & value.keys():
        if keys != {"message_type"}:  # a ban or a deletion has no words
            yield _record(value, known)
    elif "comments" in value or "extractor" in value:
        video, duration = str(value.get("id") or known.video), _seconds(value.get("duration"))
        known = known._replace(video=video, duration=duration)
        yield from _json(value.get("comments") or value.get("entries") or [], known)
    elif "items" in value:
        yield from _json(value["items"], known)
    else:
        raise ValueError(f"no text or comments among the keys {quoted(', '.join(value))}")


def _record(value: dict[str, Any], known: Comment) -> Comment:
    """A comment of yt-dlp or youtube-comment-downloader, or a message of chat-downloader."""
    author = value.get("author")
    badges = author.get("badges") or [] if isinstance(author, dict) else []
    titles = {str(badge.get("title")).lower() for badge in badges}
    return known._replace(
        video=str(value.get("video") or value.get("video_id") or known.video),
        text=_text(value.get("text", value.get("message"))),
        likes=_count(value.get("like_count") or value.get("votes") or value.get("likes")),
        time=_seconds(value.get("time_in_seconds")),
        reply=_true(value.get("reply")) or value.get("parent") not in (None, "root"),
        by_uploader=_true(value.get("author_is_uploader"))
        or bool(titles & {"owner", "broadcaster"}),
    )


def _data_api(item: dict[str, Any], known: Comment) -> Iterator[Comment]:
    """A `commentThread` or `comment` resource."""
    snippet = item["snippet"]
    known = known._replace(video=str(snippet.get("videoId") or known.video))
    if "topLevelComment" in snippet:
        replies = (item.get("replies") or {}).get("comments", [])
        yield from _json(snippet["topLevelComment"], known)
        yield from _json(replies, known._replace(reply=True))
        return
    author = (snippet.get("authorChannelId") or {}).get("value")
    yield known._replace(
        text=_text(
            snippet["textOriginal"] if "textOriginal" in snippet else _shown(snippet["textDisplay"])
        ),
        likes=_count(snippet.get("likeCount")),
        reply=known.reply or "parentId" in snippet,
        by_uploader=bool(author) and author == snippet.get("channelId"),
    )


def _shown(markup: str) -> str:
    """The text of the API's HTML."""
    return html.unescape(re.sub(r"</?[a-z][^<>]*>", "", markup.replace("<br>", "\n")))


def _chat_replay(replay: dict[str, Any], known: Comment) -> Iterator[Comment]:
    """A line of the .live_chat.json that yt-dlp saves among the subtitles."""
    for action in replay["actions"]:
        item = action.get("addChatItemAction", {}).get("item", {})
        if message := item.get("liveChatTextMessageRenderer"):
            runs = message.get("message", {}).get("runs", [])
            text = "".join(run["text"] if "text" in run else _emoji(run["emoji"]) for run in runs)
            # Chat from before the stream has the offset 0; only its label says so.
            early = message.get("timestampText", {}).get("simpleText", "").startswith("-")
            time = -1.0 if early else float(replay.get("videoOffsetTimeMsec", "nan")) / 1000
            yield known._replace(text=_text(text), time=_seconds(time))


def _emoji(emoji: dict[str, Any]) -> str:
    return emoji["shortcuts"][0] if emoji.get("isCustomEmoji") else emoji["emojiId"]


def _text(value: object) -> str:
    if isinstance(value, dict | list):
        raise ValueError(f"found {quoted(value)} where a comment's text should be")
    # JSON can hold half an emoji, which no file could be written with.
    return "" if value is None else str(value).encode(errors="replace").decode()


def _true(value: object) -> bool:
    return str(value).lower() in ("true", "yes", "1", "1.0")


def _seconds(value: Any) -> float | None:
    seconds = math.nan if value is None else float(str(value))
    return seconds if math.isfinite(seconds) else None


def _count(value: object) -> int:
    """Likes as YouTube shows them in any locale: 12, 1,234, 1 234 or 1.2K."""
    plain = re.sub(r"\s|[.,'](?=\d{3}(?![\dE]))", "", str(value).upper()).replace(",", ".")
    match = _COUNT.match(plain)
    return round(float(match[1]) * {"": 1, "K": 1e3, "M": 1e6}[match[2]]) if match else 0
