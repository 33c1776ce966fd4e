"""Spliced episodes from EmoDB: one actor's neutral clips around a few aroused ones.

Burkhardt et al. 2005. The voices are real and the episodes are not; call them spliced.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np

from peakfinder.analysis.inputs import Inputs
from peakfinder.analysis.pipeline import analyse_inputs
from peakfinder.audio import open_recording
from peakfinder.core import Episode
from peakfinder.errors import InputError
from peakfinder.evaluation.corpora.entries import Entry, folder_holding, loaded
from peakfinder.evaluation.splicing import RATE, Piece, Spliced, at_level, spliced
from peakfinder.io.files import PathLike
from peakfinder.io.notes import Notes
from peakfinder.settings import Settings

NEUTRAL, AROUSED = "N", "WFA"  # anger, happiness and fear
_EPISODES_PER_SPEAKER = 4  # set by hand
_PEAKS_PER_EPISODE = 3  # as in a SEMAINE session of Jochems et al.
_NAME = re.compile(r"(\d\d)([ab]\d\d)([WFAETLN])[a-z]\.(?i:wav|flac)")
_SENTENCES = {
    "a01": "Der Lappen liegt auf dem Eisschrank.",
    "a02": "Das will sie am Mittwoch abgeben.",
    "a04": "Heute abend könnte ich es ihm sagen.",
    "a05": "Das schwarze Stück Papier befindet sich da oben neben dem Holzstück.",
    "a07": "In sieben Stunden wird es soweit sein.",
    "b01": "Was sind denn das für Tüten, die da unter dem Tisch stehen?",
    "b02": "Sie haben es gerade hochgetragen und jetzt gehen sie wieder runter.",
    "b03": "An den Wochenenden bin ich jetzt immer nach Hause gefahren und habe Agnes besucht.",
    "b09": "Ich will das eben wegbringen und dann mit Karl was trinken gehen.",
    "b10": "Die wird auf dem Platz sein, wo wir sie immer hinlegen.",
}


@dataclass(frozen=True)
class Clip:
    """One acted sentence."""

    path: Path
    speaker: str
    emotion: str
    text: str

    def samples(self) -> np.ndarray:
        """Mono float32 at RATE."""
        recording = open_recording(self.path)
        return recording.excerpt(0, recording.duration, RATE)


def clips(root: PathLike) -> list[Clip]:
    """Every clip under `root`, as WAV or FLAC, in order of name."""
    folder = folder_holding(root, "[0-9][0-9][ab][0-9][0-9][A-Z][a-z].[wfWF][alAL]*")
    paths = sorted(folder.iterdir()) if folder else []
    found = {
        path.stem: Clip(path, name[1], name[3], _SENTENCES.get(name[2], ""))
        for path in paths
        if (name := _NAME.fullmatch(path.name))
    }
    return list(found.values())


def splice(
    calm: Sequence[Clip],
    aroused: Sequence[Clip],
    rng: np.random.Generator,
    *,
    seconds: float = 180.0,
    level_db: float | None = None,
) -> Spliced:
    """About `seconds` of `calm` clips, drawn at random, around each `aroused` clip in turn.

    The clips may be of several speakers. `level_db` sets every clip's RMS, in dB of full scale.
    """
    pieces = {clip: Piece(clip.samples(), clip.text, clip.speaker) for clip in {*calm, *aroused}}
    if level_db is not None:
        for piece in pieces.values():
            piece.samples[:] = at_level(piece.samples, 10 ** (level_db / 20))

    def calm_turn() -> list[Piece]:
        return [pieces[calm[int(rng.integers(len(calm)))]]]

    peaks = [[pieces[clip]] for clip in aroused]
    return spliced(calm_turn, peaks, rng, seconds=seconds, language="de")


def entries(root: PathLike) -> list[Entry]:
    """A few episodes per speaker, the same on every run, each with three peaks."""
    every = clips(root)
    return [
        Entry(f"{speaker}-{number}", partial(_load, every, speaker, number))
        for speaker in dict.fromkeys(clip.speaker for clip in every)
        for number in range(1, _EPISODES_PER_SPEAKER + 1)
    ]


def episodes(root: PathLike, settings: Settings | None = None) -> Iterator[Episode]:
    """The spliced episodes, one at a time."""
    return loaded(entries(root), settings)


def _load(every: list[Clip], speaker: str, number: int, settings: Settings) -> Episode:
    calm = [clip for clip in every if clip.speaker == speaker and clip.emotion in NEUTRAL]
    aroused = [clip for clip in every if clip.speaker == speaker and clip.emotion in AROUSED]
    if not calm or not aroused:
        raise InputError(f"speaker {speaker} needs a neutral clip and a W, F or A clip.")
    order = np.random.default_rng(int(speaker)).permutation(len(aroused))
    places = np.arange(_PEAKS_PER_EPISODE) + _PEAKS_PER_EPISODE * (number - 1)
    peaks = [aroused[index] for index in order.take(places, mode="wrap")]
    made = splice(calm, peaks, np.random.default_rng([int(speaker), number]))
    inputs = Inputs(made.samples, made.words, settings, sample_rate=RATE, notes=Notes(log=False))
    episode = Episode.of(analyse_inputs(inputs), made.truth, {"speaker": speaker})
    return replace(episode, id=f"{speaker}-{number}")
