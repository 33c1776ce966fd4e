"""Which media files are one recording: the files of a Zoom meeting, or copies with one name."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from peakfinder.archive.listing import folded
from peakfinder.archive.same_sound import is_same_sound
from peakfinder.audio import is_media

# Of several copies the first is read: lossless, then compressed audio, then video.
_LOSSLESS = (".wav", ".flac", ".aiff", ".aif")
_PREFERRED = (*_LOSSLESS, ".m4a", ".mp3", ".ogg", ".opus")

# The view and size that Zoom adds to a name, and the format number that yt-dlp adds.
_MEDIA_TAG = re.compile(r"(?:_(?:gallery|avo|gvo|as))?_\d{3,4}x\d{3,4}$|\.f[1-9]\d\d?(?:-\w+)?$")

# Zoom's names, in folded case. Its help page "Understanding recording file formats" lists them.
ZOOM_CLOUD = re.compile(r"gmt\d{8}-\d{6}")
_CLOUD_PARTICIPANT = re.compile(r"_separate\d+$")
_LOCAL_MIX = re.compile(r"(?:audio|video)(\d+)|(?:zoom|audio_only)(?:_(\d+))?")
# A participant's name has no spaces. Anyone may write audiobook1.wav, so a short number needs M4A.
_LOCAL_PARTICIPANT = re.compile(
    r"audio(?:(?:(?!_only)(?=.*[^\W\d_].*\.).*\d{5}|\d{12,}|_only_\d+_.+)\.\w+|[^\W\d_]\S*\d\.m4a)"
)
_LOOSE_PARTICIPANT = re.compile(r"audio(?:\D.*\d{5}|_only_\d+_.+)\.m4a")  # beside the mix
_PARTICIPANTS_FOLDER = "audio record"
_ZOOM_SIDE_FILES = {"recording.conf", "chat.txt", "meeting_saved_chat.txt", "playback.m3u"}
_ID_DIGITS = 5  # at least, in a local recording's number; anyone may write video1.mp4


@dataclass(frozen=True)
class Pair:
    """One recording, and its transcript if it has one."""

    media: tuple[Path, ...]  # one file, or one for each participant
    transcript: Path | None = None
    copies: tuple[Path, ...] = ()  # the same recording in other files, which are not read
    from_zoom: bool = False
    notes: tuple[str, ...] = ()  # on the choice of transcript


def plain_stem(path: Path) -> str:
    """The folded stem. After Zoom's name, which is unique, "(1)" only marks a second download."""
    stem = folded(path.stem)
    return re.sub(r" ?\(\d+\)$", "", stem) if ZOOM_CLOUD.match(stem) else stem


def untagged_stem(path: Path) -> str:
    """The stem of a media file, without what Zoom and yt-dlp add."""
    return _MEDIA_TAG.sub("", plain_stem(path))


def preference(path: Path, suffixes: tuple[str, ...]) -> int:
    """The position of the file's extension among `suffixes`. Others come last."""
    return (*suffixes, path.suffix.lower()).index(path.suffix.lower())


def meeting_folder(path: Path) -> Path:
    """The file's folder or, for a participant's file in Audio Record, the folder above."""
    in_subfolder = folded(path.parent.name) == _PARTICIPANTS_FOLDER and is_media(path)
    is_participant = in_subfolder and _LOCAL_PARTICIPANT.fullmatch(folded(path.name))
    return path.parents[1] if is_participant else path.parent


def group_recordings(files: Iterable[Path]) -> list[Pair]:
    """The recordings among the files, in order of path, without their transcripts."""
    folders = defaultdict(list)
    for path in files:
        folders[meeting_folder(path)].append(path)
    pairs = (pair for folder, paths in folders.items() for pair in _in_folder(folder, paths))
    return sorted(pairs, key=lambda pair: pair.media)


def _in_folder(folder: Path, files: list[Path]) -> Iterator[Pair]:
    is_zoom = any(path.parent != folder or folded(path.name) in _ZOOM_SIDE_FILES for path in files)
    local, cloud, namesakes, participants = (
        defaultdict(list),
        defaultdict(list),
        defaultdict(list),
        [],
    )
    media = (path for path in files if is_media(path))
    for path in sorted(
        media, key=lambda path: (preference(path, _PREFERRED), len(path.name), path)
    ):
        name, suffix = untagged_stem(path), path.suffix.lower()
        mix = _LOCAL_MIX.fullmatch(name) if suffix in (".mp4", ".m4a") else None
        if path.parent != folder or (is_zoom and _LOOSE_PARTICIPANT.fullmatch(folded(path.name))):
            participants.append(path)
        elif mix and (is_zoom or not mix[1] or len(mix[1]) >= _ID_DIGITS):
            local[mix[1] or mix[2] or "0"].append(path)
        elif ZOOM_CLOUD.match(name):
            cloud[_CLOUD_PARTICIPANT.sub("", name)].append(path)
        else:  # no tagged download is lossless, so there .f12 is part of the name
            namesakes[plain_stem(path) if suffix in _LOSSLESS else name].append(path)
    suffixes = [[path.suffix.lower() for path in paths] for paths in local.values()]
    if is_zoom and suffixes == [[".m4a"], [".mp4"]]:  # one meeting, though the numbers differ
        (number, audio), (_, video) = local.items()
        local = defaultdict(list, {number: audio + video})
    yield from _local_meetings(local, participants)
    for paths in cloud.values():
        separate = [path for path in paths if _CLOUD_PARTICIPANT.search(untagged_stem(path))]
        yield _meeting([path for path in paths if path not in separate], separate)
    for paths in namesakes.values():
        yield from _by_sound(paths)


def _local_meetings(mixes: dict[str, list[Path]], participants: list[Path]) -> Iterator[Pair]:
    """Zoom numbers each start of the recorder, and ends each participant's file in that number."""
    endings = defaultdict(list)
    for path in participants:
        endings[path.stem[-_ID_DIGITS:]].append(path)
    numbers = [number[-_ID_DIGITS:] for number in mixes]
    shares_number = any(
        ending.isdigit() and (ending in numbers or (not mixes and len(_distinct(paths)) > 1))
        for ending, paths in endings.items()
    )
    if not shares_number:  # older versions number each file on its own
        endings = defaultdict(list, {numbers[0] if numbers else "": participants})
    for number, paths in zip(numbers, mixes.values(), strict=True):
        yield _meeting(paths, endings.pop(number, []))
    yield from (_meeting([], paths) for paths in endings.values() if paths)


def _meeting(mixes: list[Path], participants: list[Path]) -> Pair:
    """The best mix is read. Without one, each participant's file is a track."""
    media = mixes[:1] or sorted(_distinct(participants))
    copies = (path for path in (*mixes, *participants) if path not in media)
    return Pair(tuple(media), copies=tuple(copies), from_zoom=True)


def _distinct(participants: list[Path]) -> list[Path]:
    """The first file of each name."""
    return list({plain_stem(path): path for path in reversed(participants)}.values())


def _by_sound(namesakes: list[Path]) -> Iterator[Pair]:
    copies: dict[Path, list[Path]] = {}
    for path in namesakes:
        if original := next((each for each in copies if is_same_sound(each, path)), None):
            copies[original].append(path)
        else:
            copies[path] = []
    return (Pair((path,), copies=tuple(others)) for path, others in copies.items())
