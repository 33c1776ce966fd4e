"""Comments and chat in a table."""

import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from peakfinder.comments.inputs.chat_logs import MAX_ELAPSED_START_S
from peakfinder.comments.inputs.comment import Comment
from peakfinder.comments.inputs.fields import is_true, microsecond_stamp
from peakfinder.comments.inputs.likes import parse_likes
from peakfinder.core import Seconds
from peakfinder.io.tables.reading import parse_table
from peakfinder.io.times import past_midnight

VIDEO_NAMES = ("video_id", "video_file_id", "youtube_id")
COMMENT_COLUMNS = {
    "video": VIDEO_NAMES,
    "text": ("comment", "comment_text", "text_original", "message", "text_display", "body"),
    "likes": ("like_count", "votes"),
    "time_in_seconds": ("chat_time", "video_time", "content_offset_seconds"),
    "reply": ("is_reply",),
    "parent": ("parent_id",),
    "duration": (),
}
_EMPTY = "\uffff"  # marks an empty comment; Unicode keeps this character out of text


def table_comments(text: str, path: Path) -> Iterator[Comment]:
    """A comment for each row. `video` is empty where the table names none."""
    if re.match(r'"?\w+"?\n', text):  # in a single column, "" would be skipped as an empty row
        text = re.sub(r'(?m)^""$', _EMPTY, text)
    rows = parse_table(text, path, COMMENT_COLUMNS, required=["text"])

    def seconds(name: str) -> np.ndarray:
        return rows.times(name, allow_empty=True) if name in rows else np.full(len(rows), np.nan)

    times, durations = _optional(seconds("time_in_seconds")), _optional(seconds("duration"))
    sent = list(map(microsecond_stamp, rows.text("timestamp")))
    is_clock = ":" in rows.text("time_in_seconds")[0] and (times[0] or 0) > MAX_ELAPSED_START_S
    if is_clock:
        times, sent = [None] * len(rows), _optional(past_midnight(seconds("time_in_seconds")))
    videos, texts, likes, replies, parents = map(
        rows.text, ("video", "text", "likes", "reply", "parent")
    )
    ids = rows.text(next((name for name in ("comment_id", "cid") if name in rows), "id"))
    for row in range(len(rows)):
        parent = "" if parents[row] == "root" else parents[row]
        yield Comment(
            video=videos[row],
            text=texts[row].replace(_EMPTY, ""),
            likes=parse_likes(likes[row]) if likes[row] else 0,
            time=times[row],
            reply=is_true(replies[row]) or bool(parent),
            duration=durations[row],
            id=ids[row],
            parent=parent,
            sent=sent[row],
        )


def _optional(seconds: np.ndarray) -> list[Seconds | None]:
    return np.where(np.isnan(seconds), np.array(None), seconds).tolist()
