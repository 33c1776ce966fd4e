"""One adapter per corpus. Each is a module here whose `entries(root)` lists the episodes."""

import os
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from peakfinder.errors import InputError
from peakfinder.io.files import PathLike
from peakfinder.io.notes import Notes

if TYPE_CHECKING:
    from peakfinder.evaluation.corpora.entries import Entry

_SAMPLE = Path(__file__).parents[2] / "sample"


@dataclass(frozen=True)
class Corpus:
    """What is known of a corpus without its files."""

    layout: str
    source: str  # how to get it
    folds: str = "episode"  # what is held out at a time, unless the user says otherwise
    annotators: bool = False  # whether its truth is an agreement between annotators


CORPORA = {
    "semaine": Corpus(
        "Sessions/<N>/session.xml, with the user's audio, transcripts and traces beside it",
        "SEMAINE needs a signed licence agreement: ask for it at https://semaine-db.eu.",
    ),
    "videoclef": Corpus(
        "media and transcripts, with one peaks.csv (episode,annotator,start,end)",
        "VideoCLEF 2009's narrative peak task is not public: ask its organisers at MediaEval "
        "(https://multimediaeval.github.io) for the Beeldenstorm episodes and their annotations.",
        annotators=True,
    ),
    "icsi": Corpus(
        "ICSIplus/ (words and prosody) and database/*.dadb",
        "Get the ICSI core and contributed annotations from https://groups.inf.ed.ac.uk/ami/icsi/ "
        "and database/ from the ICSI MRDA release.",
    ),
    "emodb": Corpus(
        "clips such as wav/03a01Fa.wav, as WAV or FLAC",
        "EmoDB is free: get it from http://emodb.bilderbar.info.",
        folds="speaker",  # a speaker's episodes share their neutral clips
    ),
    "manifest": Corpus(
        "your recordings and transcripts, with peaks.csv (episode,start,end) or saved verdicts",
        "The page that `peakfinder find --report` writes can save your verdicts as such a table.",
        annotators=True,
    ),
}


def open_corpus(
    name: str,
    root: PathLike | None = None,
    *,
    agreement: int | None = None,
    notes: Notes | None = None,
) -> list["Entry"]:
    """A corpus's episodes, not yet loaded. `root` defaults to $PEAKFINDER_<NAME>."""
    if name not in CORPORA:
        raise InputError(f"--corpus {name!r} is none of {', '.join(CORPORA)}.")
    corpus, variable = CORPORA[name], f"PEAKFINDER_{name.upper()}"
    if agreement is not None and (agreement < 1 or not corpus.annotators):
        raise InputError("--agreement takes a number from 1, and only for videoclef and manifest.")
    if not (root := root or os.environ.get(variable)):
        problem = f"No folder is given for the corpus {name}."
    elif not (root := Path(root).expanduser()).exists():
        problem = f"{root}: no such folder."
    else:
        options = {"agreement": agreement, "notes": notes} if corpus.annotators else {}
        if entries := import_module(f"{__name__}.{name}").entries(root, **options):
            return entries
        problem = f"{root}: no episode of {name} was found here."
    raise InputError(
        f"{problem} Give --root, or set {variable} to, a folder with {corpus.layout}.\n"
        f"{corpus.source}\nThis runs now, on the bundled synthetic sample:\n"
        f'  peakfinder evaluate --corpus manifest --root "{_SAMPLE}" --ranker shipped'
    )
