"""An analysis on disk: a NumPy .npz file of plain arrays, so loading it runs no code.

docs/architecture.md lists the keys. They are spelled out here, and not taken from the records'
fields, so that a change to a record cannot change the format unnoticed.
"""

import json
import zipfile
import zlib
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from peakfinder import __version__
from peakfinder.core import Analysis, Contours, Sound, Turns, Words
from peakfinder.errors import InputError
from peakfinder.io.files import PathLike, existing_file
from peakfinder.io.output import replacing

SUFFIX = ".npz"
FORMAT_VERSION = 1
_HEADER = "peakfinder-analysis"  # the first key: JSON with all that is not an array of numbers
_TRACK_ARRAYS = ("pitch_hz", "voicing", "intensity_db", "nuclei", "cepstra", "speech")
_TRACK_VALUES = ("speaker", "pitch_range_hz", "phase", "intensity_phase")
_WORD_ARRAYS = ("start", "end", "utterance", "valence", "arousal", "pronoun")
_TURN_ARRAYS = ("start", "end", "track")


def save_analysis(analysis: Analysis, path: PathLike, key: str = "") -> None:
    """Write an analysis, for `load_analysis`. It holds the words, so only its owner can read it.

    `key` identifies the inputs and the settings that it was made from.
    """
    words, turns = analysis.words, analysis.turns
    header: dict[str, Any] = {
        "format_version": FORMAT_VERSION,
        "peakfinder": __version__,
        "key": key,
        "id": analysis.id,
        "duration": analysis.duration,
        "media": [str(each.absolute()) for each in analysis.media],
        "media_starts": analysis.media_starts,
        "media_channel": analysis.media_channel,
        "media_track": analysis.media_track,
        "notes": analysis.notes,
        "sounds": analysis.sounds,
        "tracks": [
            {key: getattr(each, key) for key in _TRACK_VALUES} for each in analysis.contours
        ],
        "turn_speakers": turns.speaker.tolist(),
        "words": None,
    }
    arrays = {f"turns/{key}": getattr(turns, key) for key in _TURN_ARRAYS}
    if analysis.arousal is not None:
        arrays["arousal"] = analysis.arousal
    for number, track in enumerate(analysis.contours):
        held = (key for key in _TRACK_ARRAYS if getattr(track, key) is not None)
        arrays |= {f"tracks/{number}/{key}": getattr(track, key) for key in held}
    if words is not None:
        arrays |= {f"words/{key}": getattr(words, key) for key in _WORD_ARRAYS}
        header["words"] = {
            "text": words.text.tolist(),
            "speaker": words.speaker.tolist(),
            "language": words.language,
            "sounds": words.sounds,
        }
    text = json.dumps(header, default=np.generic.item).encode()
    with replacing(path, private=True) as draft, draft.open("wb") as file:
        np.savez(file, allow_pickle=False, **{_HEADER: np.frombuffer(text, np.uint8)}, **arrays)


def load_analysis(path: PathLike, *, key: str | None = None) -> Analysis:
    """Read what `analyse` or `batch` saved. Given a `key`, refuse one that has another."""
    try:
        with existing_file(path).open("rb") as file, np.load(file, allow_pickle=False) as arrays:
            header = json.loads(arrays[_HEADER].tobytes())
            if header["format_version"] > FORMAT_VERSION:
                raise InputError(
                    f"{path}: the analysis has format version {header['format_version']}, newer "
                    f"than the version {FORMAT_VERSION} that this peakfinder reads. Upgrade it."
                )
            if key not in (None, header["key"]):
                raise InputError(f"{path}: it was made from other inputs or settings.")
            return _analysis_from(header, dict(arrays))
    except InputError:
        raise
    except (ValueError, TypeError, LookupError, EOFError, zipfile.BadZipFile, zlib.error) as error:
        raise InputError(
            f"{path}: this is not an analysis, or it is damaged. Make it with `peakfinder analyse`."
        ) from error


def _analysis_from(header: dict[str, Any], arrays: dict[str, np.ndarray]) -> Analysis:
    def sounds(rows: list) -> tuple[Sound, ...]:
        return tuple(Sound(*row) for row in rows)

    tracks = []
    for number, values in enumerate(header["tracks"]):
        series: dict[str, Any] = {
            key: arrays.get(f"tracks/{number}/{key}") for key in _TRACK_ARRAYS
        }
        track = Contours(**series, **{key: values[key] for key in _TRACK_VALUES})
        _check_lengths(track.pitch_hz, track.voicing, track.intensity_db, track.nuclei)
        span = track.pitch_range_hz
        tracks.append(replace(track, pitch_range_hz=span and (span[0], span[1])))
    start, end, track_number = (arrays[f"turns/{key}"] for key in _TURN_ARRAYS)
    turns = Turns(start, end, np.array(header["turn_speakers"], object), track_number)
    _check_lengths(*vars(turns).values())
    words = None
    if (stored := header["words"]) is not None:
        columns: dict[str, Any] = {key: arrays[f"words/{key}"] for key in _WORD_ARRAYS}
        columns |= {key: np.array(stored[key], object) for key in ("text", "speaker")}
        _check_lengths(*columns.values())
        words = Words(**columns, language=stored["language"], sounds=sounds(stored["sounds"]))
    return Analysis(
        header["id"],
        float(header["duration"]),
        tuple(tracks),
        words,
        turns=turns,
        sounds=sounds(header["sounds"]),
        arousal=arrays.get("arousal"),
        notes=tuple(header["notes"]),
        media=tuple(map(Path, header["media"])),
        media_starts=tuple(header["media_starts"]),
        media_channel=header.get("media_channel"),
        media_track=header.get("media_track"),
    )


def _check_lengths(*columns: np.ndarray) -> None:
    if len(set(map(len, columns))) > 1:
        raise ValueError("its columns differ in length")
