"""Which recordings a folder holds, and which transcript belongs to each, told by their names."""

import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from peakfinder.audio import MEDIA_SUFFIXES, open_recording
from peakfinder.errors import InputError
from peakfinder.io.notes import Notes
from peakfinder.transcripts import TRANSCRIPT_SUFFIXES

RESULTS = (
    ".peakfinder"  # a folder that holds this one has the output of `batch`, under these names:
)
RESULT_NAMES = ("peaks.csv", "index.html", "features", "reports")

# Best first: lossless sound before video, and timed words before sentences before plain text.
_MEDIA_ORDER = (".wav", ".flac", ".aiff", ".aif", ".m4a", ".mp3", ".ogg", ".opus")
_TRANSCRIPT_ORDER = (".textgrid", ".eaf", ".json", ".ctm", ".cha", ".vtt", ".srt", ".stm", ".docx")
_SAME_LENGTH = 0.5  # seconds between two encodings of one recording
_HEAD_BYTES = 1024

_ZOOM_CLOUD = re.compile(r"gmt\d{8}-\d{6}")
_ZOOM_LOCAL = re.compile(r"(?:audio|video)(\d+)|(?:zoom|audio_only)(?:_(\d+))?")
_ZOOM_VOICES = "audio record"  # the folder with a file for each participant
_ZOOM_VOICE = re.compile(r"audio(?:\D.*\d{5}|_only_\d+_.+)\.m4a")
_ZOOM_SIGNS = {"recording.conf", "chat.txt", "meeting_saved_chat.txt", "playback.m3u"}
_MEDIA_TAG = re.compile(r"(?:_(?:gallery|avo|gvo|as))?_\d{3,4}x\d{3,4}$|\.f\d{2,3}(?:-\w+)?$")
_LANGUAGE = r"[a-z]{2,3}(?:[-_][a-z0-9]{2,8}){0,2}"
_TRANSCRIPT_TAG = re.compile(
    rf"(?:\.(?:{_LANGUAGE}|mp4|m4a|mp3|flac|webm|opus|words|auto)"
    r"|[ ._-]+(?:transcripts?|transcription|captions?|subtitles?|subs))$"
)
_CAPTIONS = re.compile(r"caption|transcript|\.(?:vtt|srt)$")
_CHAT = re.compile(
    r"(?:^|[\W_]|new)chat(?: ?\(\d+\))?\.txt$|[._](?:info|live_chat|comments)\.json$"
    r"|^gmt\d{8}-\d{6}(?!.*(?:transcript|caption)).*\.txt$"
)
_CHAT_LINE = re.compile(r"\A(?:[\d/-]+ )?\d\d:\d\d:\d\d(?:\s+From\s.*:|\t[^\t\n]+:\t)")
_JSON_WORDS = re.compile(r'"(?:text|words?|transcripts?|segments|monologues|tiers)"', re.IGNORECASE)
_OWN_CLIP = re.compile(r"-peak\d+-\d+m\d\ds$")
_OWN_TEXT = re.compile(
    r'\A(?:(?:file,)?rank,start,end,score|start,end,(?:\w+,)*pitch_mean|episode,|\{\s*"peaks":)'
    r'|AUTHOR="peakfinder"|\bPeak \d+, score |\A[^a-z]*Peak \d+(?: \(.*\))?[:\r\n]'
)


@dataclass(frozen=True)
class Pair:
    """One recording."""

    media: tuple[Path, ...]  # one file, or one for each participant
    transcript: Path | None = None
    copies: tuple[Path, ...] = ()  # the same recording in other files, which are not read
    from_zoom: bool = False


@dataclass
class Pairing:
    """A folder's recordings, in order of path, and the transcripts that belong to none."""

    pairs: list[Pair] = field(default_factory=list)
    unpaired: list[Path] = field(default_factory=list)


def folded(name: str) -> str:
    """A name as it is compared: without case, and with accents as any file system stores them."""
    return unicodedata.normalize("NFC", name).casefold()


def visible_files(folder: Path, *, notes: Notes | None = None) -> Iterator[Path]:
    """The files under a folder, in order, without hidden ones and the output of `batch`."""
    seen, notes = set(), notes or Notes()

    def unreadable(error: OSError) -> None:
        notes.add(f"{error.filename}: this folder cannot be read ({error.strerror}).")

    for parent, folders, names in os.walk(folder, onerror=unreadable, followlinks=True):
        real = os.path.realpath(parent)
        if real in seen:
            folders.clear()
            continue
        seen.add(real)
        ours = set(RESULT_NAMES if RESULTS in folders else ())
        folders[:] = sorted(name for name in set(folders) - ours if not _is_hidden(name))
        paths = (Path(parent, name) for name in sorted(set(names) - ours) if not _is_hidden(name))
        # Reading a pipe would hang. A broken link stays, so that it is reported.
        yield from (path for path in paths if path.is_file() or not path.exists())


def _is_hidden(name: str) -> bool:
    return name.startswith((".", "~$")) or name in ("__MACOSX", "$RECYCLE.BIN", "@eaDir")


def pair_files(
    files: Iterable[Path], *, language: str | None = None, notes: Notes | None = None
) -> Pairing:
    """Pair recordings with transcripts. Of captions in several languages, `language` wins."""
    files = list(files)
    pairs = _recordings(files)
    in_folder = defaultdict(list)
    for index, pair in enumerate(pairs):
        in_folder[_meeting_folder(pair.media[0])].append(index)
    by_name = defaultdict(list)
    for index, pair in enumerate(pairs):
        for path in (*pair.media, *pair.copies):
            for name in {folded(path.name), folded(path.stem), _media_name(path)}:
                by_name[path.parent, name].append(index)

    offers, strays = defaultdict(list), []
    for path in filter(_is_transcript, files):
        named = (by_name[path.parent, name] for name in _transcript_names(path))
        owners, beside = next(filter(None, named), []), in_folder[path.parent]
        if len(beside) == 1 and pairs[beside[0]].from_zoom and _CAPTIONS.search(folded(path.name)):
            owners = beside  # Zoom does not name a local recording's captions after it
        for index in owners:
            offers[index].append(path)
        if not owners:
            strays.append(path)
    for index, paths in _across_folders(pairs, set(offers), strays):
        offers[index] = paths
    for index, paths in offers.items():
        pairs[index] = replace(pairs[index], transcript=min(paths, key=_preference(language)))
    used = {path for paths in offers.values() for path in paths}
    return Pairing(pairs, [path for path in strays if path not in used])


def _is_recording(path: Path) -> bool:
    return path.suffix.lower() in MEDIA_SUFFIXES and not _OWN_CLIP.search(folded(path.stem))


def _head(path: Path, size: int) -> str:
    try:
        with path.open("rb") as file:
            return file.read(size).decode("utf-8-sig", "replace")
    except OSError:
        return ""  # reading it will say why


def _is_transcript(path: Path) -> bool:
    if path.suffix.lower() not in map(str.lower, TRANSCRIPT_SUFFIXES):
        return False
    head = _head(path, _HEAD_BYTES)
    by_name = _CHAT.search(folded(path.name))
    # A talk may be called "Fireside chat", and its transcript after it.
    namesake = by_name and any(path.with_suffix(each).exists() for each in MEDIA_SUFFIXES)
    is_chat = by_name and not (namesake and not _ZOOM_CLOUD.match(folded(path.name)))
    return not (is_chat or _CHAT_LINE.match(head) or _OWN_TEXT.search(head))


def _media_name(path: Path) -> str:
    """The stem, without the view and size that Zoom adds and the format that yt-dlp adds."""
    return _MEDIA_TAG.sub("", _stem(path))


def _stem(path: Path) -> str:
    """Zoom's names hold the second that they began, so (1) after one is only a second download."""
    stem = folded(path.stem)
    return re.sub(r" ?\(\d+\)$", "", stem) if _ZOOM_CLOUD.match(stem) else stem


def _transcript_names(path: Path) -> Iterator[str]:
    """The stem, and the stem without each tag in turn: talk.en-US.transcript, talk.en-US, talk."""
    name, tagged = _stem(path), 1
    while tagged:
        yield name
        name, tagged = _TRANSCRIPT_TAG.subn("", name)


def _place(path: Path, order: tuple[str, ...]) -> int:
    return (*order, path.suffix.lower()).index(path.suffix.lower())


def _preference(language: str | None) -> Callable[[Path], tuple]:
    def key(path: Path) -> tuple:
        tag = Path(folded(path.stem)).suffix[1:]
        wanted = bool(language) and re.split("[-_]", tag)[0] == str(language)[:2].lower()
        # yt-dlp marks the spoken language with -orig; other tags may be translations.
        translated = bool(re.fullmatch(_LANGUAGE, tag)) and not tag.endswith("-orig")
        plain = path.suffix.lower() == ".txt"
        rank = _place(path, _TRANSCRIPT_ORDER)
        # Recorders and podcast tools leave a JSON file of their settings under the same name.
        is_json = path.suffix.lower() == ".json"
        wordless = is_json and not _JSON_WORDS.search(_head(path, 16 * _HEAD_BYTES))
        return wordless, not wanted, plain, translated, translated and tag[:2] != "en", rank, path

    return key


def _meeting_folder(path: Path) -> Path:
    return path.parents[1] if folded(path.parent.name) == _ZOOM_VOICES else path.parent


def _recordings(files: list[Path]) -> list[Pair]:
    """The media among the files, by recording."""
    folders = defaultdict(list)
    for path in files:
        folders[_meeting_folder(path)].append(path)
    pairs = [pair for folder, paths in folders.items() for pair in _in_folder(folder, paths)]
    return sorted(pairs, key=lambda pair: pair.media)


def _in_folder(folder: Path, files: list[Path]) -> Iterator[Pair]:
    """Zoom saves a meeting as video, as audio and as a file per participant. We read the audio."""
    signs = any(path.parent != folder or folded(path.name) in _ZOOM_SIGNS for path in files)
    meetings, others, voices = defaultdict(list), defaultdict(list), []
    media = filter(_is_recording, files)
    for path in sorted(media, key=lambda path: (_place(path, _MEDIA_ORDER), len(path.name), path)):
        name, suffix = _media_name(path), path.suffix.lower()
        local = _ZOOM_LOCAL.fullmatch(name) if suffix in (".mp4", ".m4a") else None
        # Anyone may write video1.mp4; Zoom's numbers are long.
        if path.parent == folder and local and (signs or not local[1] or len(local[1]) > 4):
            meetings[local[1] or local[2] or "0"].append(path)
        elif path.parent != folder or (signs and _ZOOM_VOICE.fullmatch(folded(path.name))):
            voices.append(path)
        elif _ZOOM_CLOUD.match(name):
            meetings[re.sub(r"_separate\d+$", "", name)].append(path)
        else:
            others[name].append(path)
    groups = list(meetings.values())
    if signs and [[path.suffix.lower() for path in each] for each in groups] == [
        [".m4a"],
        [".mp4"],
    ]:
        groups = [groups[0] + groups[1]]  # one meeting, though its two files' numbers differ
    if groups:
        groups[0] += voices
    elif voices:
        yield Pair(tuple(sorted(voices)), from_zoom=True)
    for first, *copies in groups:
        yield Pair((first,), copies=tuple(copies), from_zoom=True)
    for first, *copies in (each for paths in others.values() for each in _by_length(paths)):
        yield Pair((first,), copies=tuple(copies))


def _by_length(paths: list[Path]) -> list[list[Path]]:
    """Files of one name are one recording only if they are equally long."""
    if len(paths) == 1:
        return [paths]
    groups: list[tuple[float, list[Path]]] = []
    for path in paths:
        try:
            length = open_recording(path).duration
        except InputError:
            length = float("nan")  # it stands alone, and is reported when it is read
        same = next((each for known, each in groups if abs(known - length) <= _SAME_LENGTH), None)
        if same:
            same.append(path)
        else:
            groups.append((length, [path]))
    return [each for _, each in groups]


def _across_folders(
    pairs: list[Pair], taken: set[int], strays: list[Path]
) -> Iterator[tuple[int, list[Path]]]:
    """Pair audio/x.wav with transcripts/x.srt, where each is the other's only nearest namesake."""
    free = defaultdict(list)
    for index, pair in enumerate(pairs):
        if index not in taken:
            free[_media_name(pair.media[0])].append(index)

    def distance(index: int, path: Path) -> int:
        return len(set(pairs[index].media[0].parent.parts) ^ set(path.parent.parts))

    offers = defaultdict(list)
    for path in strays:
        indices = next(filter(None, map(free.get, _transcript_names(path))), [])
        for index in (nearest := _least(indices, lambda each, path=path: distance(each, path))):
            if len(nearest) == 1:
                offers[index].append(path)
    for index, paths in offers.items():
        paths = _least(paths, lambda each, index=index: distance(index, each))
        if len({path.parent for path in paths}) == 1:
            yield index, paths


def _least(items: list, key: Callable) -> list:
    lowest = min(map(key, items), default=0)
    return [each for each in items if key(each) == lowest]
