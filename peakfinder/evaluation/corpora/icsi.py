"""The ICSI meetings: words with per-word prosody, and hot spots of involvement. No audio.

Janin et al. 2003; hot spots by Wrede and Shriberg 2003; prosody by Gabriel Murray.
"""

import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from xml.etree import ElementTree

import numpy as np

from peakfinder.analysis.speakers.turns import with_turns
from peakfinder.core import Analysis, Contours, Episode, Span, Table, Words, frame_at
from peakfinder.core.limits import MAX_SECONDS
from peakfinder.errors import InputError
from peakfinder.evaluation.corpora.entries import Entry, folder_holding, loaded, with_words
from peakfinder.io.cache import cached
from peakfinder.io.files import PathLike, content_hash, existing_file
from peakfinder.io.text import read_text
from peakfinder.settings import Settings

_MIN_PROSODY_SHARE = 0.9  # of a meeting's one-token words; split ones (we 're) never have any
_TABLE_VERSION = 2  # of the cached table of words
_MEAN_LEVEL_DB = 60.0  # assumed: `energy` is a word's level divided by the speaker's mean
_VOICING = 0.8  # typical of voiced speech; the corpus has no such measure
_UTTERANCE_PAUSE = (
    2.0  # seconds, set by hand; it ends an utterance that broke off with no full stop
)
_MEAN_PITCHES_HZ = np.geomspace(30, 300, 200)  # tried as a speaker's mean, with unvoiced as 0
_TYPICAL_PITCH_HZ = 130.0  # between men's and women's; the prior for a speaker with few words
_NITE = "{http://nite.sourceforge.net/}"
_PUNCTUATION = {".", "CM"}
_NOT_SPOKEN = {"LQUOTE", "RQUOTE", "QUOTE", "SYM"}
_VOWELS = re.compile(r"[aeiouy]+(?!$)|[aiouy]+e?$|(?<=[^aeiouy]l)e$")  # a final e is mostly silent


def entries(root: PathLike) -> list[Entry]:
    """Every meeting under `root` that has an utterance file or words."""
    folder = folder_holding(root, "ICSIplus/Words/*.words.xml")
    if folder is None:
        return []
    paths = [*folder.glob("database/[!.]*.dadb"), *folder.glob("ICSIplus/Words/[!.]*.words.xml")]
    names = sorted({path.name.split(".")[0] for path in paths})
    return [Entry(name, partial(_load, folder, name)) for name in names]


def episodes(root: PathLike, settings: Settings | None = None) -> Iterator[Episode]:
    """The meetings, one at a time: together their contours would take a gigabyte."""
    return loaded(entries(root), settings)


def hot_spots(path: Path) -> tuple[tuple[Span, ...], float]:
    """A meeting's true peaks, and the time at which its labelling stops."""
    involved: list[list[Span]] = []
    labelled_until = 0.0
    for number, line in enumerate(read_text(existing_file(path)).splitlines(), 1):
        cells = line.split(",")
        if not line.strip():
            continue
        try:
            utterance, act, codes = Span(float(cells[0]), float(cells[1])), cells[5], cells[11]
            if not 0 <= utterance.end <= MAX_SECONDS:
                raise ValueError
        except (ValueError, IndexError):
            raise InputError(
                f"{path}, line {number}: not an utterance (a start, an end and 12 more columns). "
                "Unpack the corpus again."
            ) from None
        if act not in ("", "z"):  # z is the tag of what was not labelled
            labelled_until = max(labelled_until, utterance.end)
        for code in re.split(r"\.|\*\*|##", codes):
            if re.match(r"\d+=", code):
                involved.append([])
            elif code in ("b", "b-") and involved:
                involved[-1].append(utterance)
    spans = [Span(min(each).start, max(end for _, end in each)) for each in involved if each]
    return tuple(sorted(spans)), labelled_until


def _load(folder: Path, name: str, settings: Settings) -> Episode:
    truth, duration = hot_spots(folder / "database" / f"{name}.dadb")
    prosody = folder / "ICSIplus" / "Contributions" / "AutomaticProsody"
    files = {
        path: prosody / path.name.replace(".words.", ".prosody.")
        for path in sorted(folder.glob(f"ICSIplus/Words/{name}.*.words.xml"))
    }
    if not files:
        raise InputError(f"{folder / 'ICSIplus' / 'Words'} has no file of its words.")
    paths = [path for pair in files.items() for path in pair if path.exists()]
    key = _TABLE_VERSION, [(path.name, content_hash(path)) for path in paths]
    table = cached("icsi", key, lambda: _prosody_table(files))
    share = np.isfinite(table["energy"]).sum() / max(table["one_token"].sum(), 1)
    if share < _MIN_PROSODY_SHARE:
        raise InputError(
            f"{share:.0%} of its words have prosody; {_MIN_PROSODY_SHARE:.0%} are needed."
        )
    table = _select_rows(table, table["end"] <= duration)
    if not len(table["start"]):
        raise InputError("none of its words is in the labelled part.")
    text, speaker = table["text"].tolist(), table["speaker"].tolist()
    words = Words.of(
        table["start"], table["end"], text, speaker, _utterance_numbers(table), language="en"
    )
    contours = tuple(
        _contours(_select_rows(table, table["speaker"] == speaker), speaker, duration)
        for speaker in words.speakers
    )
    analysis = with_turns(Analysis(name, duration, contours, words))
    return with_words(Episode.of(analysis, truth, {"series": name[:3]}), words, settings)


def _select_rows(table: Table, rows: np.ndarray) -> Table:
    return {name: column[rows] for name, column in table.items()}


def _prosody_table(files: dict[Path, Path]) -> Table:
    """All words with their prosody, one speaker after another."""
    rows = [row for words, prosody in files.items() for row in _speaker_words(words, prosody)]
    kinds = {"speaker": str, "text": str}
    names = ("speaker", "text", "start", "end", "one_token", "f0_mean", "f0_std", "energy")
    return {
        name: np.array([row[column] for row in rows], kinds.get(name, float))
        for column, name in enumerate(names)
    }


def _speaker_words(words: Path, prosody: Path) -> list[list]:
    """One speaker's timed words. "we" and "'re" are joined; laughter and noises are left out."""
    measured, in_word = {}, False
    rows: list[list] = []
    speaker, path = words.name.split(".")[1], prosody
    try:
        for each in ElementTree.parse(path).getroot() if path.exists() else ():
            values = [float(each.attrib[name]) for name in ("f0_mean", "f0_std", "energy")]
            measured[each[0].attrib["href"].partition("#")[2]] = values
        path = words
        for token in ElementTree.parse(path).iterfind("w"):
            start, end, kind = token.get("starttime"), token.get("endtime"), token.get("c")
            if start and kind not in _PUNCTUATION | _NOT_SPOKEN:
                rows.append([speaker, "", float(start), np.nan, bool(end), *[np.nan] * 3])
                in_word = True
            if not rows or not (in_word or kind in _PUNCTUATION):
                continue
            if kind not in _NOT_SPOKEN and not rows[-1][1].endswith((".", "?", "!")):
                rows[-1][1] += token.text or ""
            rows[-1][5:] = measured.get(token.attrib[f"{_NITE}id"], rows[-1][5:])
            if in_word and end:
                rows[-1][3], in_word = float(end), False
    except (ElementTree.ParseError, ValueError, LookupError) as error:
        raise InputError(f"{path}: damaged XML ({error}). Unpack the corpus again.") from error
    return [row for row in rows if row[1] and 0 <= row[2] <= row[3]]


def _utterance_numbers(table: Table) -> np.ndarray:
    """The number of each word's sentence, counted in order of time."""
    is_first = np.ones(len(table["text"]), bool)
    is_first[1:] = (
        (table["speaker"][1:] != table["speaker"][:-1])
        | (table["start"][1:] - table["end"][:-1] > _UTTERANCE_PAUSE)
        | [text.endswith((".", "?", "!")) for text in table["text"][:-1].tolist()]
    )
    return table["start"][is_first].argsort(kind="stable").argsort()[is_first.cumsum() - 1]


def voiced_pitch(ratio: np.ndarray, deviation_hz: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """One speaker's words: the pitch of each in Hz (NaN if unvoiced), and its voiced share.

    The corpus's mean m and deviation s count unvoiced frames as 0 Hz, so a word at pitch p, voiced
    for a share v, has m = v p and m² + s² = v p². It gives m only as a ratio to the speaker's
    mean, which is estimated as the value that makes the words' pitches vary least.
    """
    voiced = (ratio > 0) & np.isfinite(ratio + deviation_hz)
    pitch, share = np.full(len(ratio), np.nan), np.zeros(len(ratio))
    if voiced.any():
        means = _MEAN_PITCHES_HZ[:, None] * ratio[voiced]
        pitches = means + deviation_hz[voiced] ** 2 / means
        octaves = np.log2(pitches / np.median(pitches, axis=1, keepdims=True))
        # A few words fit any mean, so a prior with the weight of one word favours a typical pitch.
        prior = np.abs(np.log2(np.median(pitches, axis=1) / _TYPICAL_PITCH_HZ))
        best = (np.abs(octaves).sum(axis=1) + prior).argmin()
        pitch[voiced], share[voiced] = pitches[best], means[best] / pitches[best]
    return pitch, share


def _contours(table: Table, speaker: str, duration: float) -> Contours:
    """Step contours: a word's level over its whole length, and its pitch over its voiced share."""
    count = int(frame_at(duration))
    first, last = frame_at(table["start"]), frame_at(table["end"])
    pitch, share = voiced_pitch(table["f0_mean"], table["f0_std"])
    margin = ((last - first) * (1 - share) / 2).astype(int)
    pitch_hz, intensity_db = np.full((2, count), np.nan, np.float32)
    nuclei = np.zeros(count, bool)
    columns = (first, last, margin, pitch, table["energy"] * _MEAN_LEVEL_DB, table["text"])
    for start, end, edge, hz, level, text in zip(*(each.tolist() for each in columns), strict=True):
        pitch_hz[start + edge : end - edge] = hz
        intensity_db[start:end] = level
        syllables = max(len(_VOWELS.findall(text.lower().rstrip(".,?!"))), 1) * (end > start)
        for syllable in range(syllables):
            nuclei[start + (end - start) * (2 * syllable + 1) // (2 * syllables)] = True
    voicing = np.where(np.isnan(pitch_hz), np.float32(0), np.float32(_VOICING))
    return Contours(pitch_hz, voicing, intensity_db, nuclei, speaker=speaker)
