"""SEMAINE: users talking with an operator who plays a character, rated with Feeltrace.

Valstar et al. 2010. As in Jochems et al., only the user's microphone and words are read.
"""

import re
from dataclasses import replace
from functools import partial
from pathlib import Path
from xml.etree import ElementTree

import numpy as np

from peakfinder.analysis.inputs import Inputs
from peakfinder.analysis.mix import mixed
from peakfinder.analysis.pipeline import cached_analysis
from peakfinder.audio import open_recording
from peakfinder.core import Episode, Span, Words, frame_at
from peakfinder.errors import InputError, mistake, quoted
from peakfinder.evaluation.corpora.entries import Entry, folder_holding, with_note, with_words
from peakfinder.evaluation.truth import Trace, peaks_from_traces
from peakfinder.io.files import PathLike
from peakfinder.io.notes import Notes
from peakfinder.io.text import read_bytes, read_text
from peakfinder.settings import Settings

_NO_CONVERSATION = {"beginning", "end", "forbidden"}  # given in place of a character
_AGENT = re.compile(r"obadiah|poppy|prudence|spike|operator|agent|sal\b", re.IGNORECASE)
_AUDIO = r".*_User HeadMounted.*\.wav"
_TRACE = r"[AR]\d+[RS]\d+TUC(?:Ob|Po|Pr|Sp)2?D{}\.txt"
_WORD = re.compile(r"(\d+)\s+(\d+)\s+(\S+)")
_TIME = r"(\d+):(\d\d)[:.](\d{1,3})"
_SENTENCE = re.compile(rf"{_TIME}\s+{_TIME}\s+(\S[^\t]*?):?(?:\t|: |$)(.*)")
_ANNOTATION = re.compile(r"\([^()]*\)|<[^<>]*>|\[[^\[\]]*\]")  # (Laughs), <BREATH>
# All three are set by hand.
_MAX_OVERRUN = 1.0  # seconds by which a transcript may run past its audio
_MIN_RATED_SHARE = 0.9  # of the user's speech; traces that end sooner get a note
_OFFSET_STEP = 0.05  # seconds between the offsets that are tried

Sentence = tuple[Span, list[str]]  # its times and its words


def entries(root: PathLike) -> list[Entry]:
    """Every session that is a conversation with a character."""
    folder = folder_holding(root, "[!.]*/session.xml")
    sessions = sorted(
        (path for path in (folder.glob("[!.]*") if folder else ()) if path.is_dir()),
        key=lambda path: (len(path.name), path.name),
    )
    found, by_recording = [], dict[str, list[Path]]()
    for session in sessions:
        try:
            groups = _session_groups(session)
        except InputError:
            groups = {"recording": session.name, "character": ""}  # `_load` reports it
        earlier = by_recording.setdefault(groups["recording"], [])
        if groups["character"].lower() not in _NO_CONVERSATION:
            found.append(Entry(session.name, partial(_load, session, tuple(earlier))))
        earlier.append(session)
    return found


def _session_groups(session: Path) -> dict[str, str]:
    """The session's character, speaker and recording. The speaker defaults to the recording."""
    path = session / "session.xml"
    try:
        root = ElementTree.fromstring(read_bytes(path))
        character, recording = root.attrib["character"], root.attrib["recording"]
    except (ElementTree.ParseError, ValueError, LookupError) as error:
        if isinstance(error, InputError):
            raise
        problem = f"expected XML with the attributes recording and character ({error})."
        raise mistake(path, None, problem) from None
    users = (each.get("id") for each in root.iter() if each.get("role", "").lower() == "user")
    speaker = next(users, None) or recording
    return {"character": character.capitalize(), "speaker": speaker, "recording": recording}


def _files(session: Path, pattern: str) -> list[Path]:
    named = (path for path in session.glob("[!.]*") if re.fullmatch(pattern, path.name))
    return sorted(named)


def _load(session: Path, earlier: tuple[Path, ...], settings: Settings) -> Episode:
    groups = _session_groups(session)
    patterns = {
        "user's audio (*_User HeadMounted_*.wav)": _AUDIO,
        "valence trace (*DV.txt)": _TRACE.format("V"),
        "arousal trace (*DA.txt)": _TRACE.format("A"),
        "transcript": r"wordLevel_alignedTranscript.*_user(\.txt)?|alignedTranscript_.*",
    }
    files = {name: _files(session, pattern) for name, pattern in patterns.items()}
    if missing := [name for name, paths in files.items() if not paths]:
        raise InputError(f"{session} has no {' and no '.join(missing)}.")
    audio, valence, arousal, transcripts = files.values()
    traces = [list(map(_read_trace, paths)) for paths in (valence, arousal)]
    episode = Episode.of(cached_analysis(Inputs(audio[0], None, settings, notes=Notes(log=False))))
    transcript = transcripts[-1]  # the word-level file, where there is one
    if transcript.name.startswith("wordLevel"):
        words = _timed_words(transcript)
    else:
        words = _spread_words(transcript, episode, earlier)
    if not len(words):
        raise mistake(transcript, None, "holds no words of the user.")
    if words.end.max() > episode.duration + _MAX_OVERRUN:
        problem = (
            f"runs to {words.end.max():.0f} s, but the audio ends at {episode.duration:.0f} s."
        )
        raise mistake(transcript, None, problem)
    turns = [words[words.utterance == number] for number in np.unique(words.utterance)]
    speech = [Span(turn.start.min(), min(turn.end.max(), episode.duration)) for turn in turns]
    truth = peaks_from_traces(traces[0], traces[1], speech)
    if not truth:
        raise InputError(f"{session}: its traces cover none of the user's speech.")
    rated, spoken = min(max(times[-1] for times, _ in each) for each in traces), words.end.max()
    if rated < _MIN_RATED_SHARE * spoken:
        ends = f"its traces end at {rated:.0f} s, and the user talks to {spoken:.0f} s"
        episode = with_note(episode, f"{session}: {ends}.")
    return replace(
        with_words(episode, words, settings), id=session.name, truth=truth, groups=groups
    )


def _read_trace(path: Path) -> Trace:
    rows = []
    for number, line in enumerate(read_text(path).split("\n"), 1):
        if cells := line.split():
            try:
                time, value = map(float, cells)
            except ValueError:
                problem = f"expected a time and a value, but found {quoted(line)}."
                raise mistake(path, number, problem) from None
            rows.append((time, value))
    table = np.array(sorted(rows)).reshape(-1, 2)
    times, values = table[np.isfinite(table).all(axis=1)].T
    if not len(times):
        raise mistake(path, None, "holds no ratings.")
    return times, values


def _timed_words(path: Path) -> Words:
    """The word-level transcript, whose times count from the session's start."""
    rows, turn = [], 0
    for number, line in enumerate(map(str.strip, read_text(path).split("\n")), 1):
        if line.startswith("---") or line == ".":
            turn += 1
        elif word := _WORD.fullmatch(line):
            if text := _ANNOTATION.sub("", word[3]):
                rows.append((int(word[1]) / 1000, int(word[2]) / 1000, text.lower(), "User", turn))
        elif line:
            problem = f"expected two times in ms and a word, but found {quoted(line)}."
            raise mistake(path, number, problem)
    return _words_of_rows(rows)


def _spread_words(path: Path, episode: Episode, earlier: tuple[Path, ...]) -> Words:
    """The user's sentences, with their words spread evenly over them, as in §5.1."""
    by_speaker: dict[str, list[Sentence]] = {}
    for number, line in enumerate(map(str.strip, read_text(path).split("\n")), 1):
        if row := _SENTENCE.fullmatch(line):
            start, end = np.reshape(list(map(int, row.groups()[:6])), (2, 3)) @ [60, 1, 0.001]
            spoken = [
                word for word in _ANNOTATION.sub(" ", row[8]).split() if re.search(r"\w", word)
            ]
            by_speaker.setdefault(row[7], []).append((Span(start, max(start, end)), spoken))
        elif re.match(r"\d+:\d", line):
            problem = f"expected two times, a speaker and text, but found {quoted(line)}."
            raise mistake(path, number, problem)
    names = [name for name in by_speaker if "user" in name.lower()]
    names = names or [name for name in by_speaker if not _AGENT.match(name)]
    sentences = sorted(each for name in names for each in by_speaker[name] if each[1])
    if not sentences:
        return _words_of_rows([])
    everyone = [span for each in by_speaker.values() for span, _ in each]
    offset = _session_start([span for span, _ in sentences], everyone, episode, earlier)
    rows = []
    for number, (span, spoken) in enumerate(sentences):
        edges = np.linspace(*span, len(spoken) + 1) - offset
        rows += [(*edges[at : at + 2], text, "User", number) for at, text in enumerate(spoken)]
    return _words_of_rows(rows)


def _words_of_rows(rows: list) -> Words:
    start, end, text, speaker, turn = zip(*rows, strict=True) if rows else [()] * 5
    return Words.of(start, end, text, speaker, turn, language="en")


def _session_start(
    user: list[Span], everyone: list[Span], episode: Episode, earlier: tuple[Path, ...]
) -> float:
    """When the session starts on the transcript's clock, which may count from the recording.

    It is 0 or the length of the recording's earlier sessions, if the transcript then fits the
    audio; otherwise any time at which it fits. The one that puts the user's turns on the most
    voiced sound wins.
    """
    earliest = max(end for _, end in everyone) - episode.duration - _MAX_OVERRUN
    latest = min(everyone).start
    paths = [path for session in earlier for path in _files(session, _AUDIO)[:1]]
    try:
        elapsed = sum(open_recording(path).duration for path in paths)
    except InputError:  # an earlier session is damaged, which its own loading reports
        elapsed = 0.0
    offsets = [
        min(each, latest) for each in (0.0, elapsed) if earliest <= each <= latest + _MAX_OVERRUN
    ]
    offsets = offsets or np.arange(latest, earliest, -_OFFSET_STEP).tolist() or [0.0]
    voiced = np.append(0, np.isfinite(mixed(episode.contours).pitch_hz).cumsum())
    edges = frame_at(np.subtract(user, np.reshape(offsets, (-1, 1, 1)))).clip(0, len(voiced) - 1)
    return offsets[np.diff(voiced[edges]).sum(axis=(1, 2)).argmax()]
