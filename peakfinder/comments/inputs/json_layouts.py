"""Comments and chat in the JSON that downloaders and the YouTube Data API give."""

import html
import math
import re
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import Any

from peakfinder.comments.inputs.comment import Comment
from peakfinder.comments.inputs.fields import is_true, microsecond_stamp
from peakfinder.comments.inputs.likes import parse_likes
from peakfinder.core import Seconds
from peakfinder.errors import mistake, quoted
from peakfinder.io.text import parse_json
from peakfinder.io.times import parse_time

JSON_SOURCES = (
    "JSON from yt-dlp --write-comments, the YouTube Data API, youtube-comment-downloader, "
    "chat-downloader or TwitchDownloader"
)
# What viewers send to YouTube's chat. Its other items are notices, or repeat a Super Chat.
_CHAT_ITEMS = (
    "liveChatTextMessageRenderer",
    "liveChatPaidMessageRenderer",
    "liveChatPaidStickerRenderer",
    "liveChatMembershipItemRenderer",
)
_API_CHAT_DETAILS = (
    "textMessageDetails",
    "superChatDetails",
    "superStickerDetails",
    "memberMilestoneChatDetails",
)


def is_json(text: str) -> bool:
    """Whether the text opens an object or a list of them, unlike a line such as "[0:01:02] …"."""
    return bool(re.match(r"\s*(\{|\[\s*[\[{\]])", text))


def json_comments(text: str, path: Path) -> Iterator[Comment]:
    """The comments in JSON or JSON Lines. `video` is empty where the file names none."""
    has_lines = re.match(r"\s*\{[^\n]*\}[ \t]*\n\s*\{", text)
    for line, piece in enumerate(text.split("\n") if has_lines else [text], 1):
        value = parse_json(piece, path, line) if piece.strip() else []
        try:
            yield from _comments_in(value, Comment("", ""))
        except (AttributeError, LookupError, RecursionError, TypeError, ValueError) as error:
            cause = f"the key {error} is missing" if isinstance(error, KeyError) else error
            problem = f"cannot be read as comments ({cause}). Expected {JSON_SOURCES}."
            raise mistake(path, line if has_lines else None, problem) from None


def _comments_in(value: Any, outer: Comment) -> Iterator[Comment]:
    """The comments in any layout. `outer` has the fields that the enclosing objects gave."""
    if isinstance(value, list):
        for each in value:
            yield from _comments_in(each, outer)
    elif not isinstance(value, dict):
        raise ValueError(f"found {quoted(value)} where a comment should be")
    elif "liveChatId" in value.get("snippet", ()):
        yield from _api_chat_message(value)
    elif "snippet" in value:
        yield from _api_comments(value, outer)
    elif "replayChatItemAction" in value:
        yield from _youtube_chat(value)
    elif "content_offset_seconds" in value:
        yield _twitch_message(value, outer)
    elif keys := {"text", "message", "message_type"} & value.keys():
        if keys != {"message_type"}:  # a ban or a deletion has no text
            yield _flat_comment(value, outer)
    elif "comments" in value or "extractor" in value:
        # TwitchDownloader describes the video in an object of its own; yt-dlp at the top level.
        video = value["video"] if isinstance(value.get("video"), dict) else value
        duration = _seconds(video.get("duration") or video.get("length") or None)
        outer = outer._replace(video=str(video.get("id") or outer.video), duration=duration)
        outer = outer._replace(title=str(video.get("title") or ""))
        yield from _comments_in(value.get("comments") or value.get("entries") or [], outer)
    elif "items" in value:
        yield from _comments_in(value["items"], outer)
    else:
        raise ValueError(f"no text or comments among the keys {quoted(', '.join(value))}")


def _flat_comment(value: dict[str, Any], outer: Comment) -> Comment:
    """A comment of yt-dlp or youtube-comment-downloader, or a message of chat-downloader."""
    # Outside yt-dlp's layout, which has "parent", a plain "id" may be the video's or the author's.
    own_id = value.get("cid") or value.get("message_id") or ("parent" in value and value.get("id"))
    parent = "" if value.get("parent") in (None, "root") else str(value["parent"])
    return outer._replace(
        video=str(value.get("video") or value.get("video_id") or outer.video),
        text=_text(value.get("text", value.get("message"))),
        likes=parse_likes(value.get("like_count") or value.get("votes") or value.get("likes")),
        time=_seconds(value.get("time_in_seconds")),
        reply=is_true(value.get("reply")) or bool(parent),
        id=str(own_id or ""),
        parent=parent,
        sent=microsecond_stamp(value.get("timestamp")),
    )


def _twitch_message(value: dict[str, Any], outer: Comment) -> Comment:
    """A message as Twitch's API gave it, which TwitchDownloader and yt-dlp's "rechat" keep."""
    message = value["message"]
    fragments = (each["text"] for each in message.get("fragments") or [])
    return outer._replace(
        video=outer.video or str(value.get("content_id") or ""),
        text=_text(message.get("body") or "".join(fragments)),
        time=_seconds(value["content_offset_seconds"]),
        id=str(value.get("_id") or ""),
    )


def _api_comments(item: dict[str, Any], outer: Comment) -> Iterator[Comment]:
    """A `commentThread` or `comment` resource. A reply that was fetched alone has no videoId."""
    snippet, own_id = item["snippet"], str(item.get("id") or "")
    outer = outer._replace(video=str(snippet.get("videoId") or outer.video))
    if "topLevelComment" in snippet:
        replies = (item.get("replies") or {}).get("comments", [])
        yield from _comments_in(snippet["topLevelComment"], outer._replace(id=own_id))
        yield from _comments_in(replies, outer._replace(reply=True, parent=own_id))
        return
    has_original = "textOriginal" in snippet
    yield outer._replace(
        text=_text(snippet["textOriginal"] if has_original else _html_text(snippet["textDisplay"])),
        likes=parse_likes(snippet.get("likeCount")),
        reply=outer.reply or "parentId" in snippet,
        id=own_id or outer.id,
        parent=str(snippet.get("parentId") or outer.parent),
    )


def _html_text(markup: str) -> str:
    return html.unescape(re.sub(r"</?[a-z][^<>]*>", "", markup.replace("<br>", "\n")))


def _api_chat_message(item: dict[str, Any]) -> Iterator[Comment]:
    """A `liveChatMessage` resource. The API serves these only while the stream is live."""
    snippet = item["snippet"]
    for details in (snippet[key] for key in _API_CHAT_DETAILS if key in snippet):
        yield Comment(
            str(snippet["liveChatId"]),
            _text(details.get("messageText") or details.get("userComment")),
            id=str(item.get("id") or ""),
            sent=datetime.fromisoformat(snippet["publishedAt"]).timestamp(),
        )


def _youtube_chat(line: dict[str, Any]) -> Iterator[Comment]:
    """A line of the .live_chat.json that yt-dlp saves among the subtitles.

    During a stream, yt-dlp puts the offset beside the action, and counts it from its own start.
    """
    replay = line["replayChatItemAction"]
    milliseconds = _seconds(replay.get("videoOffsetTimeMsec", line.get("videoOffsetTimeMsec")))
    origin = "the moment when yt-dlp began to save the live chat" if line.get("isLive") else ""
    for action in replay["actions"]:
        item = action.get("addChatItemAction", {}).get("item")
        item = item or action.get("replaceChatItemAction", {}).get("replacementItem", {})
        for message in (item[key] for key in _CHAT_ITEMS if key in item):
            time = None if milliseconds is None else milliseconds / 1000
            # In a replay, chat from before the stream has the offset 0 and a negative label.
            label = message.get("timestampText", {}).get("simpleText", "")
            if label.startswith("-") and (early := parse_time(label[1:])):
                time = -early
            text = "".join(map(_run_text, message.get("message", {}).get("runs", [])))
            own_id = str(message.get("id") or "")
            yield Comment("", _text(text), time=time, id=own_id, time_origin=origin)


def _run_text(run: dict[str, Any]) -> str:
    """A piece of a chat message: text, an emoji, or the :name: of a channel's own emoji."""
    if "text" in run:
        return run["text"]
    emoji = run["emoji"]
    return (emoji.get("shortcuts") or [""])[0] if emoji.get("isCustomEmoji") else emoji["emojiId"]


def _text(value: object) -> str:
    if isinstance(value, dict | list):
        raise ValueError(f"found {quoted(value)} where a comment's text should be")
    # JSON can hold an unpaired surrogate, which UTF-8 cannot encode.
    return "" if value is None else str(value).encode(errors="replace").decode()


def _seconds(value: object) -> Seconds | None:
    seconds = math.nan if value is None else float(str(value))
    return seconds if math.isfinite(seconds) else None
