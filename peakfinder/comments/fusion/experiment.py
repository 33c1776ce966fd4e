"""`peakfinder comments fuse`: whether a video's comments help to tell its segments' sentiment."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np

from peakfinder.comments.affect.options import require_torch
from peakfinder.comments.affect.ratings import pool
from peakfinder.comments.fusion.options import FusionOptions
from peakfinder.comments.fusion.segments import Segments, read_segments, video_of_segment
from peakfinder.comments.inputs.columns import VIDEO_NAMES
from peakfinder.comments.inputs.reading import (
    CommentSources,
    comment_files,
    read_comments,
    shareable_notes,
    source_name,
)
from peakfinder.core.series import numbered
from peakfinder.errors import InputError, mistake, quoted
from peakfinder.io.files import PathLike
from peakfinder.io.notes import Notes
from peakfinder.io.output import check_output
from peakfinder.io.tables.reading import read_table
from peakfinder.io.tables.writing import check_table_format, write_table

if TYPE_CHECKING:
    import pandas as pd

_UNCHECKED = "The row with comments holds only if the test videos were not among them."


def fuse(
    features: PathLike,
    comments: CommentSources | None = None,
    *,
    model: PathLike | None = None,
    emotions: PathLike | None = None,
    output: PathLike | None = None,
    device: str | None = None,
    epochs: int = FusionOptions.epochs,
    batch_size: int = FusionOptions.batch_size,
    learning_rate: float = FusionOptions.learning_rate,
    width: int = FusionOptions.width,
    heads: int = FusionOptions.heads,
    layers: int = FusionOptions.layers,
    seed: int = FusionOptions.seed,
) -> "pd.DataFrame":
    """Table 6 of Ding et al.: a row for a constant, for MulT, and for MulT with comments.

    `features` is MOSEI's pickle in MulT's or MMSA's layout. The videos' emotions come from their
    `comments`, scored by `model` (a folder from `train`, or else the shipped one), or from a table
    of `emotions` with `video` and a column per dimension. With neither, the last row is left out.
    A model that has seen a test video is refused. `width`, `heads` and `layers` size the
    transformers. `attrs["notes"]` holds any notes.

    >>> fuse("mosei_senti_data_noalign.pkl", "comments.csv", model="c-vae")
    """
    require_torch("Fusion")
    if comments and emotions:
        raise InputError("Give comments or --emotions, not both.")
    if model and not comments:
        raise InputError("--model scores comments. Give their file after the features.")
    if output is not None:
        inputs = [features, emotions, *(comment_files(comments) if comments else ())]
        check_table_format(check_output(output, inputs, kind="fusion"))
    import pandas as pd

    from peakfinder.comments.affect.model import choose_device, load_affect_model
    from peakfinder.comments.fusion.fitting import fit_and_predict, sentiment_measures

    options = FusionOptions(
        epochs=epochs,
        batch_size=batch_size,
        learning_rate=learning_rate,
        width=width,
        heads=heads,
        layers=layers,
        seed=seed,
    )
    target = choose_device(device)
    splits, notes = read_segments(features), Notes()
    variants = {"MulT": {name: np.zeros((len(segments), 0)) for name, segments in splits.items()}}
    if comments:
        scorer = load_affect_model(model, device=device)
        _check_test_videos_unseen(scorer.layout.seen_videos, splits["test"], model, notes)
        given = read_comments(comments, notes=notes)
        scores = scorer.score([each.text for each in given])
        by_video = _video_means(scores, [each.video for each in given])
        variants["MulT + comments"] = _per_segment(by_video, splits, source_name(comments), notes)
    elif emotions:
        notes.add(f"{emotions}: a table does not say which videos its model has seen. {_UNCHECKED}")
        variants["MulT + comments"] = _per_segment(
            _read_emotions(emotions, notes), splits, emotions, notes
        )

    truth = splits["test"].sentiment
    predictions = {"constant": np.full(len(truth), np.median(splits["train"].sentiment))}
    for name, appended in variants.items():
        predictions[name] = fit_and_predict(splits, appended, options, target, f"Training {name}")
    table = pd.DataFrame(
        {"model": name} | sentiment_measures(each, truth) for name, each in predictions.items()
    )
    table.attrs["notes"] = shareable_notes(notes, comments or (), emotions, model)
    if output is not None:
        write_table({str(name): column.to_numpy() for name, column in table.items()}, output)
    return table


def _check_test_videos_unseen(
    seen: Sequence[str] | None, test: Segments, model: PathLike | None, notes: Notes
) -> None:
    """A comment model learns its videos' ratings, and would pass those of test videos to MulT."""
    if seen is None:
        notes.add(
            f"{model}: without its training.json, this model of release 0.1.0 does not say which "
            f"videos it has seen. {_UNCHECKED}",
            first=True,
        )
    elif leaked := sorted(set(map(video_of_segment, seen)) & set(test.video)):
        raise InputError(
            f"{model}: this model was trained or validated on {len(leaked):,} of the test videos, "
            f"such as {quoted(leaked[0])}, so the result would be too good. Train it again, with "
            "`test` for those videos in a column `split` of the ratings."
        )


def _video_means(scores: np.ndarray, videos: list[str]) -> dict[str, np.ndarray]:
    names, video = numbered(np.array(videos, object))
    return dict(zip(names, pool(scores, video)[0], strict=True))


def _read_emotions(path: PathLike, notes: Notes) -> dict[str, np.ndarray]:
    """What `comments score` writes, by video or by comment, or any table like it."""
    rows = read_table(path, {"video": VIDEO_NAMES}, required=["video"], notes=notes)
    others = ("video", "text", "comments")
    names = [name for name in rows.columns if name not in others and not name.endswith("_std")]
    if not names:
        raise mistake(path, None, "there is no column beside video. Add one for each emotion.")
    return _video_means(np.column_stack([rows.numbers(name) for name in names]), rows.text("video"))


def _per_segment(
    emotions: Mapping[str, np.ndarray],
    splits: Mapping[str, Segments],
    source: PathLike,
    notes: Notes,
) -> dict[str, np.ndarray]:
    """Emotions as z-scores over the training videos. A video without comments gets zeros."""
    known = [emotions[video] for video in dict.fromkeys(splits["train"].video) if video in emotions]
    if not known:
        raise InputError(
            f"{source}: none of its videos, such as {quoted(next(iter(emotions)))}, is among the "
            f"training segments', such as {quoted(splits['train'].video[0])}. Use the same ids."
        )
    videos = {video for segments in splits.values() for video in segments.video}
    if without := len(videos - emotions.keys()):
        notes.add(
            f"{without:,} of {len(videos):,} videos have no comments, and get the mean emotions."
        )
    mean, spread = np.mean(known, axis=0), np.std(known, axis=0)
    spread[spread < 1e-9] = 1
    return {
        name: (np.array([emotions.get(video, mean) for video in segments.video]) - mean) / spread
        for name, segments in splits.items()
    }
