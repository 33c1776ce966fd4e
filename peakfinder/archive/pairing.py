"""Which transcript belongs to each recording, and why each other file is not used."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from peakfinder.archive.listing import OWN_RESULT, folded
from peakfinder.archive.nearest import match_folders
from peakfinder.archive.recordings import (
    ZOOM_CLOUD,
    Pair,
    group_recordings,
    meeting_folder,
    plain_stem,
    preference,
    untagged_stem,
)
from peakfinder.core import Words
from peakfinder.errors import InputError
from peakfinder.export.clips import is_clip, is_reel, subtitles_path
from peakfinder.io.notes import Notes
from peakfinder.io.overwriting import own_format
from peakfinder.io.tables.reading import TABLE_SUFFIXES, read_table
from peakfinder.transcripts import TRANSCRIPT_SUFFIXES, read_transcript
from peakfinder.transcripts.formats.timed_lines import is_zoom_chat

_PAGE_SUFFIXES = (".html", ".htm")
# Timed words come before timed sentences, and those before plain text.
_PREFERRED: tuple[str, ...] = (
    ".textgrid",
    ".eaf",
    ".json",
    ".ctm",
    ".cha",
    ".vtt",
    ".srt",
    ".stm",
    ".docx",
)
_PREFERRED += (*TABLE_SUFFIXES, *_PAGE_SUFFIXES)
# Such a file beside a recording may as well hold settings, labels or show notes.
_GENERAL_SUFFIXES = (".json", ".jsonl", *TABLE_SUFFIXES, *_PAGE_SUFFIXES)
_HEAD_BYTES = 1024  # read from each text file, to tell what it is

_LANGUAGE = r"[a-z]{2,3}(?:[-_][a-z0-9]{2,8}){0,2}"
_TRANSCRIPT_TAG = re.compile(
    rf"(?:\.(?:{_LANGUAGE}|mp4|m4a|mp3|flac|webm|opus|words|auto)"
    r"|[ ._-]+(?:transcripts?|transcription|captions?|subtitles?|subs))$"
)
_CAPTIONS_NAME = re.compile(r"caption|transcript|\.(?:vtt|srt)$")
_CHAT_NAME = re.compile(
    r"(?:^|[\W_]|new)chat(?: ?\(\d+\))?\.txt$|[._](?:info|live_chat|comments)\.json$"
)
_ZOOM_CHAT_NAME = re.compile(rf"{ZOOM_CLOUD.pattern}(?!.*(?:transcript|caption)).*\.txt")
# A JSON key, or a heading in a table's first line, that only a transcript is likely to have.
_WORDS_KEY = re.compile(
    r'"(?:text|words?|transcripts?|segments|monologues|tiers)"\s*:'
    r"|\A(?![{\[])(?=[^\n]*start)[^\n]*\b(?:text|word|transcript)\b",
    re.IGNORECASE,
)
# Results that `own_format` does not know, because someone has added to them.
_EDITED_RESULT = re.compile(
    r"\A(?:file\W+)?rank\W+start\W+end\W+score|\Astart\W[^\n]*\bpitch_mean\b"
    r"|\bPeak \d+, score |\A[^a-z]*Peak \d+(?: \(.*\))?[:\r\n]"
)
_LABEL_COLUMN = {"verdict": ["annotator", "rater", "coder", "judge"]}
_CHAT = "a chat, comments or a download's details"


@dataclass(frozen=True)
class Pairing:
    """What a set of files holds."""

    pairs: list[Pair]  # in order of path
    unpaired: list[Path]  # transcripts that belong to no recording
    unused: dict[Path, str]  # every file that is in no pair, with the reason


def pair_files(files: Iterable[Path], *, language: str | None = None) -> Pairing:
    """Pair recordings with transcripts by name. Of several languages, `language` is taken."""
    files = list(files)
    cut = _cut_by_peakfinder(files)
    files = [path for path in files if path not in cut]
    pairs = group_recordings(files)
    unused = cut | {
        path: f"the same recording as {pair.media[0].name}"
        for pair in pairs
        for path in pair.copies
    }
    media = {path for pair in pairs for path in (*pair.media, *pair.copies)}
    unused |= {
        path: why for path in files if path not in media and (why := _why_not_transcript(path))
    }
    texts = [path for path in files if path not in media and path not in unused]

    candidates = _in_same_folder(pairs, texts)
    claimed = {path for paths in candidates.values() for path in paths}
    candidates |= _across_folders(
        pairs, candidates, [path for path in texts if path not in claimed]
    )
    for index, paths in candidates.items():
        ranked = sorted(paths, key=lambda path: _rank(path, pairs[index], language))
        pairs[index] = _with_transcript(pairs[index], ranked, unused)
    uses = Counter(pair.transcript for pair in pairs if pair.transcript)
    pairs = [_note_sharing(pair) if uses[pair.transcript or Path()] > 1 else pair for pair in pairs]

    unpaired = []
    for path in texts:
        if path in uses:
            unused.pop(path, None)
        elif path not in unused and _CHAT_NAME.search(folded(path.name)):
            unused[path] = _CHAT  # only now, because a talk may be called "Fireside chat"
        elif path not in unused:
            unused[path] = "no recording without a transcript has its name, or several have"
            unpaired.append(path)
    return Pairing(pairs, unpaired, unused)


def _cut_by_peakfinder(files: list[Path]) -> dict[Path, str]:
    """The clips and reels among the files, and their subtitles, each with that as the reason."""
    reels = set(filter(is_reel, files))
    subtitles = set(map(subtitles_path, reels)) & set(files)
    clips = dict.fromkeys(filter(is_clip, files), "a clip that peakfinder cut, or its subtitles")
    return clips | dict.fromkeys(reels | subtitles, "a reel that peakfinder cut, or its subtitles")


def _head(path: Path, size: int) -> str:
    try:
        with path.open("rb") as file:
            return file.read(size).decode("utf-8-sig", "replace")
    except OSError:
        return ""  # reading it as a transcript will say why


def _why_not_transcript(path: Path) -> str | None:
    """Why a file cannot be a transcript, as far as its name and its start show."""
    if path.suffix.lower() not in TRANSCRIPT_SUFFIXES:
        return "not named like a recording or a transcript"
    head = _head(path, _HEAD_BYTES)
    if own_format(path) not in (None, "words", "scores") or _EDITED_RESULT.search(head):
        return OWN_RESULT
    lines = head.rpartition("\n")[0] or head  # the last may be cut
    is_chat = _ZOOM_CHAT_NAME.fullmatch(folded(path.name)) or is_zoom_chat(lines)
    return _CHAT if is_chat else None


def _recording_names(transcript: Path) -> Iterator[str]:
    """The stem, and the stem without each tag in turn: talk.en-US.transcript, talk.en-US, talk."""
    name, tagged = plain_stem(transcript), 1
    while tagged:
        yield name
        name, tagged = _TRANSCRIPT_TAG.subn("", name)


def _in_same_folder(pairs: list[Pair], texts: list[Path]) -> dict[int, list[Path]]:
    """The transcripts beside each pair that have its name, by the pair's index."""
    by_folder, by_name = defaultdict(list), defaultdict(set)
    for index, pair in enumerate(pairs):
        by_folder[meeting_folder(pair.media[0])].append(index)
        for path in (*pair.media, *pair.copies):
            for name in (folded(path.name), folded(path.stem), untagged_stem(path)):
                by_name[path.parent, name].add(index)
    candidates = defaultdict(list)
    for path in texts:
        named = (by_name[path.parent, name] for name in _recording_names(path))
        owners, beside = next(filter(None, named), set()), by_folder[path.parent]
        is_meeting = len(beside) == 1 and pairs[beside[0]].from_zoom
        if is_meeting and _CAPTIONS_NAME.search(folded(path.name)):
            owners = set(beside)  # Zoom does not name a local recording's captions after it
        for index in owners:
            candidates[index].append(path)
    return candidates


def _across_folders(
    pairs: list[Pair], paired: dict[int, list[Path]], texts: list[Path]
) -> dict[int, list[Path]]:
    """The same for the other pairs, from other folders: audio/x.wav gets transcripts/x.srt."""
    by_name = defaultdict(list)
    for index, pair in enumerate(pairs):
        by_name[untagged_stem(pair.media[0])].append(index)
    namesakes: dict[str, dict[Path, list[Path]]] = defaultdict(lambda: defaultdict(list))
    for path in texts:
        if name := next((each for each in _recording_names(path) if each in by_name), None):
            namesakes[name][path.parent].append(path)
    taken = {index for index, paths in paired.items() if any(map(_is_likely_transcript, paths))}
    found: dict[int, list[Path]] = {}
    for name, by_folder in namesakes.items():
        # All recordings compete first, or b/x.wav would get text/a/x.srt where a/x.wav is taken.
        for everyone in (True, False):
            rivals = [i for i in by_name[name] if everyone or not (i in taken or i in found)]
            folders = [pairs[index].media[0].parent for index in rivals]
            for number, folder in match_folders(folders, list(by_folder)).items():
                found[rivals[number]] = by_folder.pop(folder)
    return {i: paired.get(i, []) + paths for i, paths in found.items() if i not in taken}


def _is_likely_transcript(path: Path) -> bool:
    """Whether to pair a file unread. If it then cannot be read, its recording fails."""
    suffix = path.suffix.lower()
    if suffix in _PAGE_SUFFIXES:
        return False
    return suffix not in _GENERAL_SUFFIXES or bool(_WORDS_KEY.search(_head(path, 16 * _HEAD_BYTES)))


def _rank(path: Path, pair: Pair, language: str | None) -> tuple:
    """The sort key of a recording's transcripts, best first."""
    tag = Path(folded(path.stem)).suffix[1:]
    has_full_name = folded(path.stem) == folded(pair.media[0].name)  # talk.wav.srt
    wanted = bool(language) and re.split("[-_]", tag)[0] == str(language)[:2].lower()
    # yt-dlp marks the spoken language with -orig; other tags may be translations.
    translated = not has_full_name and bool(re.fullmatch(_LANGUAGE, tag)) and "-orig" not in tag
    plain = path.suffix.lower() == ".txt"
    foreign = translated and tag[:2] != "en"
    return (
        not wanted,
        plain,
        translated,
        foreign,
        preference(path, _PREFERRED),
        not has_full_name,
        path,
    )


def _with_transcript(pair: Pair, ranked: list[Path], unused: dict[Path, str]) -> Pair:
    """The pair with the first of the files that is a transcript. The others become `unused`."""
    notes = []
    for place, path in enumerate(ranked, 1):
        if _is_likely_transcript(path) or not (problem := _reading_problem(path)):
            unused |= dict.fromkeys(ranked[place:], "its recording has a preferred transcript")
            return replace(pair, transcript=path)
        unused[path] = f"not a transcript ({problem.rstrip('.')})"
        notes.append(f"{path.name} is not used as its transcript: {problem}")
    return replace(pair, notes=tuple(notes))


def _reading_problem(path: Path) -> str | None:
    """Why a file is no transcript, found by reading it."""
    if path.suffix.lower() in TABLE_SUFFIXES:
        with suppress(InputError):  # its verdicts or annotators would pass for a tier of words
            read_table(path, _LABEL_COLUMN, required=["verdict"], notes=Notes(log=False))
            return "it is a table of labels."
    try:
        text = read_transcript(path, notes=Notes(log=False))
    except InputError as error:
        return str(error).removeprefix(str(path)).lstrip(":, ")
    is_page = path.suffix.lower() in _PAGE_SUFFIXES
    return "the page has no times." if is_page and not isinstance(text, Words) else None


def _note_sharing(pair: Pair) -> Pair:
    assert pair.transcript is not None
    message = (
        f"{pair.transcript.name} has the name of several recordings, and may belong to another. "
        f"Named {pair.media[0].name}{pair.transcript.suffix}, it would go to this one alone."
    )
    return replace(pair, notes=(message,))
