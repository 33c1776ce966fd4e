"""`peakfinder comments fuse`: whether a video's comments help to tell its segments' sentiment."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from peakfinder.comments.fusion_data import Clips, read_clips
from peakfinder.comments.inputs import VIDEO_NAMES, Sources, comment_files, named, read_comments
from peakfinder.comments.options import require_torch
from peakfinder.comments.ratings import pool
from peakfinder.errors import InputError, mistake, quoted
from peakfinder.io.files import PathLike
from peakfinder.io.notes import Notes
from peakfinder.io.output import check_output
from peakfinder.io.tables.reading import read_table
from peakfinder.io.tables.writing import check_table_format, write_table

if TYPE_CHECKING:
    import pandas as pd


def fuse(
    features: PathLike,
    comments: Sources | None = None,
    *,
    model: PathLike | None = None,
    emotions: PathLike | None = None,
    output: PathLike | None = None,
    device: str | None = None,
    **schedule: Any,
) -> "pd.DataFrame":
    """Table 6 of Ding et al.: a row for a constant, for MulT, and for MulT with comments.

    `features` is MOSEI's pickle in MulT's or MMSA's layout. The videos' emotions come from their
    `comments`, scored by `model` (a folder from `train`, or else the shipped one), or from a table
    of `emotions` with `video` and a column per dimension. With neither, the last row is left out.
    The other keywords are epochs, batch_size, learning_rate, width, heads, layers and seed.

    >>> fuse("mosei_senti_data_noalign.pkl", "comments.csv", model="c-vae")
    """
    require_torch("Fusion")
    if comments and emotions:
        raise InputError("Give comments or --emotions, not both.")
    if model and not comments:
        raise InputError("--model scores comments. Give their file after the features.")
    if output is not None:
        inputs = [features, emotions, *(comment_files(comments) if comments else ())]
        check_table_format(check_output(output, inputs))
    import pandas as pd

    from peakfinder.comments.fusion_fitting import Schedule, fit_and_predict, measures
    from peakfinder.comments.model import choose_device

    plan, place = Schedule(**schedule), choose_device(device)
    splits, notes = read_clips(features), Notes()
    variants = {"MulT": {name: np.zeros((len(clips), 0)) for name, clips in splits.items()}}
    if comments:
        variants["MulT + comments"] = _per_clip(
            _scored(comments, model, device, notes), splits, named(comments), notes
        )
    elif emotions:
        variants["MulT + comments"] = _per_clip(
            _read_emotions(emotions, notes), splits, emotions, notes
        )

    truth = splits["test"].sentiment
    guesses = {"constant": np.full(len(truth), np.median(splits["train"].sentiment))}
    for name, appended in variants.items():
        guesses[name] = fit_and_predict(splits, appended, plan, place, f"Training {name}")
    table = pd.DataFrame({"model": name} | measures(each, truth) for name, each in guesses.items())
    table.attrs["notes"] = tuple(notes)
    if output is not None:
        write_table({str(name): column.to_numpy() for name, column in table.items()}, output)
    return table


def _scored(
    comments: Sources, model: PathLike | None, device: str | None, notes: Notes
) -> dict[str, np.ndarray]:
    from peakfinder.comments.model import load_model

    given = read_comments(comments, notes=notes)
    scores = load_model(model, device=device).score([each.text for each in given])
    videos, video = np.unique([each.video for each in given], return_inverse=True)
    return dict(zip(videos.tolist(), pool(scores, video)[0], strict=True))


def _read_emotions(path: PathLike, notes: Notes) -> dict[str, np.ndarray]:
    """What `comments score` writes, by video or by comment, or any table like it."""
    rows = read_table(path, {"video": VIDEO_NAMES}, required=["video"], notes=notes)
    others = ("video", "text", "comments")
    names = [name for name in rows.columns if name not in others and not name.endswith("_std")]
    if not names:
        raise mistake(path, None, "there is no column beside video. Add one for each emotion.")
    scores = np.column_stack([rows.numbers(name) for name in names])
    videos, video = np.unique(rows.text("video"), return_inverse=True)
    return dict(zip(videos.tolist(), pool(scores, video)[0], strict=True))


def _per_clip(
    emotions: Mapping[str, np.ndarray], splits: Mapping[str, Clips], source: PathLike, notes: Notes
) -> dict[str, np.ndarray]:
    """Emotions in standard units of the training videos. A video without comments gets zeros."""
    known = [emotions[video] for video in dict.fromkeys(splits["train"].video) if video in emotions]
    if not known:
        raise InputError(
            f"{source}: none of its videos, such as {quoted(next(iter(emotions)))}, is among the "
            f"training clips', such as {quoted(splits['train'].video[0])}. Use the same ids."
        )
    videos = {video for clips in splits.values() for video in clips.video}
    if without := len(videos - emotions.keys()):
        notes.add(
            f"{without:,} of {len(videos):,} videos have no comments, and get the mean emotions."
        )
    mean, spread = np.mean(known, axis=0), np.std(known, axis=0)
    spread[spread < 1e-9] = 1
    return {
        name: (np.array([emotions.get(video, mean) for video in clips.video]) - mean) / spread
        for name, clips in splits.items()
    }
