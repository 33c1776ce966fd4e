"""The record that every reader of comments and chat gives."""

from typing import NamedTuple

from peakfinder.core import Seconds


class Comment(NamedTuple):
    """One comment or chat message. Only a chat message has a `time`."""

    video: str
    text: str
    likes: int | None = 0  # None where the file's count cannot be read
    time: Seconds | None = None  # in the video; negative before the stream starts
    reply: bool = False
    duration: Seconds | None = None  # of the video
    id: str = ""  # the platform's
    parent: str = ""  # the id of the comment that this one answers
    sent: Seconds | None = None  # by the clock: since 1970, or since midnight
    time_origin: str = ""  # what `time` counts from, where that may not be the video's start
    title: str = ""  # of the video
