"""`peakfinder comments score`."""

from typing import TYPE_CHECKING, Literal

import numpy as np

from peakfinder.comments.affect.options import require_torch
from peakfinder.comments.affect.ratings import pool
from peakfinder.comments.inputs.reading import (
    CommentSources,
    comment_files,
    read_comments,
    shareable_notes,
)
from peakfinder.core import Table
from peakfinder.core.series import numbered
from peakfinder.errors import InputError
from peakfinder.io.files import PathLike
from peakfinder.io.notes import Notes
from peakfinder.io.output import Drafts, check_outputs
from peakfinder.io.overwriting import remember_written
from peakfinder.io.tables.writing import check_table_format, write_table

if TYPE_CHECKING:
    import pandas as pd


def score(
    comments: CommentSources,
    *,
    model: PathLike | None = None,
    by: Literal["comment", "video"] = "comment",
    output: PathLike | None = None,
    plot: PathLike | None = None,
    device: str | None = None,
) -> "pd.DataFrame":
    """Place comments in affect space: `video`, `text`, then a column per dimension.

    There is one row per comment, in order. `by="video"` gives each video's mean, its standard
    deviation as `NAME_std`, and the number of `comments`. Without `model`, a folder made by
    `train`, the dimensions are valence and arousal, from -1 to 1. `output` is a table to write,
    and `plot` a figure of the affect plane. The result's `attrs["notes"]` holds any notes.

    >>> score("talk.info.json", by="video", plot="plane.png")
    """
    import pandas as pd

    notes = Notes()
    frame = pd.DataFrame(
        score_table(comments, notes, model=model, by=by, output=output, plot=plot, device=device)
    )
    frame.attrs["notes"] = shareable_notes(notes, comments, plot)
    return frame


def score_table(
    comments: CommentSources,
    notes: Notes,
    *,
    model: PathLike | None,
    by: str,
    output: PathLike | None,
    plot: PathLike | None,
    device: str | None,
) -> Table:
    """`score` as plain columns, so that the command need not import pandas."""
    require_torch("Scoring comments")
    if by not in ("comment", "video"):
        raise InputError(f"Scores are by comment or by video, not by {by}.")
    if output is not None:
        check_table_format(output)
    if plot is not None:
        from peakfinder.export.plot import check_plot_format

        check_plot_format(plot)
    check_outputs({"scores": output, "figure": plot}, comment_files(comments))
    given = read_comments(comments, notes=notes)
    from peakfinder.comments.affect.model import load_affect_model

    scorer = load_affect_model(model, device=device)
    texts, videos = [each.text for each in given], np.array([each.video for each in given], object)
    scores, dimensions = scorer.score(texts), scorer.layout.dimensions
    names, video = numbered(videos)
    if by == "video":
        mean, std = pool(scores, video)
        table = {"video": np.array(names, object)}
        table |= zip(dimensions, mean.T, strict=True)
        table |= zip((f"{name}_std" for name in dimensions), std.T, strict=True)
        table["comments"] = np.bincount(video)
    else:
        table = {"video": videos, "text": np.array(texts, object)}
        table |= zip(dimensions, scores.T, strict=True)
    with Drafts() as drafts:
        if output is not None:
            write_table(table, output, drafts)
        if plot is not None:
            from peakfinder.comments.affect.plane import draw_plane
            from peakfinder.export.plot import write_figure

            write_figure(lambda: draw_plane(scores, dimensions, video, names), plot, drafts, notes)
    if output is not None:
        remember_written(output, "scores")
    return table
