"""VideoCLEF 2009's narrative peaks: Dutch documentaries, each marked by three annotators.

No file of the task is public, so the layout is ours: media, transcripts and one `peaks.csv` with
the columns episode, annotator, start and end.
"""

from functools import partial

from peakfinder.core import Episode
from peakfinder.errors import InputError
from peakfinder.evaluation.corpora.entries import Entry, with_note
from peakfinder.evaluation.corpora.manifest import LabelledRecording, labelled_recordings, load
from peakfinder.io.files import PathLike
from peakfinder.io.notes import Notes
from peakfinder.settings import Settings

ANNOTATORS = 3


def entries(
    root: PathLike, *, agreement: int | None = None, notes: Notes | None = None
) -> list[Entry]:
    """The episodes. A peak needs `agreement` annotators; by default, as in §4.1, all three."""
    return [
        Entry(each.id, partial(_load, each, agreement or ANNOTATORS))
        for each in labelled_recordings(root, notes or Notes())
    ]


def _load(labelled: LabelledRecording, agreement: int, settings: Settings) -> Episode:
    if labelled.transcript and not labelled.media:
        raise InputError(f"{labelled.transcript} has no audio or video of the same name.")
    episode = load(labelled, agreement, settings)
    if episode.words is None:
        episode = with_note(
            episode, f"episode {episode.id} has no transcript, so its lexical features are empty."
        )
    if len(labelled.annotators) < agreement:
        episode = with_note(
            episode,
            f"episode {episode.id} has marks from {len(labelled.annotators)} of the {agreement} "
            "annotators that a true peak needs, so it has none. --agreement lowers that number.",
        )
    return episode
