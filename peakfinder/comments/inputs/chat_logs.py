r"""Chat saved as plain text, by Zoom or TwitchDownloader. A message starts in one of these ways:

13:32:05 From Ana to Everyone:\n\tHello    Zoom, saved on a computer: the time of day
13:32:05\t From Ana : Hello                the same, in older releases
00:02:05\tAna:\tHello                      Zoom's cloud recording: the time elapsed
[0:02:05] ana: Hello                       TwitchDownloader, or with a date and UTC
"""

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from peakfinder.comments.inputs.comment import Comment
from peakfinder.core import Seconds
from peakfinder.io.notes import Notes
from peakfinder.io.times import clock, parse_time, past_midnight

# A chat whose first stamp is later than this gives times of day. Both were set by hand.
MAX_ELAPSED_START_S = 6 * 3600.0
_MAX_ELAPSED_START_LOCAL_S = 3600.0  # in the layout that Zoom saves on a computer

_HEADER = re.compile(
    r"^(?P<bracket>\[)?(?P<date>\d{4}-\d\d-\d\d )?"
    r"(?P<time>\d\d?:[0-5]\d:[0-5]\d(?:\.\d{1,3})?(?: ?[AP]M)?)(?: UTC)?\]?[ \t]{1,8}"
    r"(?P<sender>[^\t\n]{1,200}(?=: *\n\t)|[^\t\n]{1,200}?) ?(?:：|:(?:(?P<tab>\t)| |$))",
    re.MULTILINE,
)
_ZOOM_FOLDER = re.compile(r"\d{4}-\d\d-\d\d (\d\d\.[0-5]\d\.[0-5]\d)\b")  # then the meeting's topic
_PRIVATE = re.compile(r"\((?:privately|direct message)\) ?:", re.IGNORECASE)
# Zoom quotes the start of the message that is answered.
_REPLY = re.compile(r'Replying to ["“](?:.{0,60}?(?:\.\.\.|…)|.{0,60}?)["”]:?(?:\s+|$)', re.DOTALL)
_REACTION = re.compile(r'Reacted to ["“].{0,60}["”] with ', re.DOTALL)
_REMOVED_REACTION = re.compile(r'Removed an? .{1,40} (?:reaction )?from ["“]')


def is_chat_log(text: str, *, allow_title: bool = False) -> bool:
    """Whether the text starts with a message or, given `allow_title`, has one near its start."""
    find = _HEADER.search if allow_title else _HEADER.match
    return bool(find(text.lstrip()[:1000].replace("\xa0", " ")))


def chat_log_comments(text: str, path: Path, notes: Notes) -> Iterator[Comment]:
    """The public messages. The chat in a folder that Zoom named is on a video of that name."""
    text = text.lstrip().replace("\xa0", " ")
    headers = list(_HEADER.finditer(text))
    stamps = np.array([parse_time(header["time"]) for header in headers], float)
    folder = path.absolute().parent.name
    zoom_folder = _ZOOM_FOLDER.match(folder)
    start = parse_time(zoom_folder[1].replace(".", ":")) if zoom_folder else None
    is_time_of_day = _is_time_of_day(headers[0], stamps[0], start)
    if is_time_of_day and start is not None:
        origin = f"{clock(start)}, the time of day in the folder's name"
        times = past_midnight(np.array([start, *stamps]))[1:] - start
        blanks = [Comment(folder, "", time=time, time_origin=origin) for time in times.tolist()]
    elif is_time_of_day:
        blanks = [Comment("", "", sent=time) for time in past_midnight(stamps).tolist()]
    else:
        blanks = [Comment(folder if zoom_folder else "", "", time=time) for time in stamps.tolist()]

    ends = [header.start() for header in headers[1:]] + [len(text)]
    private, repeats = 0, Counter[tuple[str, str]]()
    for header, end, blank in zip(headers, ends, blanks, strict=True):
        body = "\n".join(line.strip() for line in text[header.end() : end].strip().split("\n"))
        if _is_private(header, text[header.start() : end].partition("\n")[0]):
            private += 1
        elif not _REMOVED_REACTION.match(body):
            quote = _REPLY.match(body) or _REACTION.match(body)
            body = body[quote.end() :] if quote else body
            # A meeting's folder may hold its chat twice. This id is the same in both files.
            repeats[header["time"], body] += 1
            own_id = f"{header['time']} {repeats[header['time'], body]} {body}"
            yield blank._replace(text=body, reply=bool(quote), id=own_id if zoom_folder else "")
    if private:
        notes.add(f"{path}: left out {private:,} private message(s).")


def _is_local_zoom(header: re.Match[str]) -> bool:
    return not (header["bracket"] or header["tab"])


def _is_time_of_day(header: re.Match[str], first: Seconds, start: Seconds | None) -> bool:
    if header["date"] or header["time"].endswith("M"):
        return True
    if _is_local_zoom(header):
        return start is not None or first > _MAX_ELAPSED_START_LOCAL_S
    return first > MAX_ELAPSED_START_S


def _is_private(header: re.Match[str], line: str) -> bool:
    """Zoom translates its mark, so in other languages any final parenthesis counts as one."""
    is_translated = _is_local_zoom(header) and not header["sender"].startswith("From ")
    return bool(_PRIVATE.search(line)) or (is_translated and header["sender"].endswith((")", "）")))
