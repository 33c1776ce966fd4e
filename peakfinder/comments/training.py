"""`peakfinder comments train`."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from peakfinder.comments.examples import Examples, paper_filter
from peakfinder.comments.inputs import Sources, named, read_comments
from peakfinder.comments.options import Options, choose, require_torch
from peakfinder.comments.ratings import read_ratings
from peakfinder.errors import InputError, quoted
from peakfinder.io.files import PathLike
from peakfinder.io.notes import Notes, logger
from peakfinder.io.output import replacing

if TYPE_CHECKING:
    from peakfinder.comments.fitting import Run

_FEWEST_VALIDATION_VIDEOS = 5  # fewer would choose an epoch by chance


def train(
    comments: Sources,
    ratings: PathLike,
    output: PathLike,
    *,
    paper: bool = False,
    device: str | None = None,
    **options: Any,
) -> dict[str, Any]:
    """Learn to place comments in affect space from ratings of their videos (Ding et al. 2020).

    The folder `output` gets the model and training.json, whose content is returned. After an
    interruption, the same call goes on from the last whole epoch. `options` are the fields of
    `peakfinder.comments.options.Options`, and `paper` starts from those of section 5.4.

    >>> train("comments.csv", "ratings.csv", "model", objective="cgm-vae", encoder="bigru")
    """
    require_torch("Training on comments")
    chosen, folder = choose(paper=paper, **options), Path(output)
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder}: this is a file. Name a folder for the model.")
    notes = Notes()
    learn, check = _split(
        rated_comments(comments, ratings, filtered=chosen.filter, notes=notes), chosen
    )
    if not len(learn):
        raise InputError(f"{ratings}: no video with comments is in the split `train`. Add some.")
    logger.info(
        f"Training on {len(learn)} comments of {len(learn.videos)} videos; "
        f"{len(check.videos)} other videos validate."
    )
    from peakfinder.comments.fitting import Run
    from peakfinder.comments.model import MODEL_FILE, choose_device

    place = choose_device(device)
    folder.mkdir(parents=True, exist_ok=True)
    run = Run(learn, check, chosen, place)
    checkpoint = folder / f"checkpoint-{run.fingerprint()}.safetensors"
    if checkpoint.exists():
        try:
            run.resume(checkpoint)
        except InputError:
            notes.add(f"{checkpoint} is damaged, so training starts again.")
    while not run.finished:
        run.epoch()
        run.save(checkpoint)
    run.best_model().save(folder / MODEL_FILE)
    summary = _summary(run) | {"notes": list(notes)}
    with replacing(folder / "training.json") as draft:
        draft.write_text(json.dumps(summary, indent=1, default=str), encoding="utf-8")
    checkpoint.unlink(missing_ok=True)
    return summary


def rated_comments(
    comments: Sources, ratings: PathLike, *, filtered: bool = True, notes: Notes | None = None
) -> Examples:
    """The comments whose videos are rated, through the paper's filter."""
    notes = Notes() if notes is None else notes
    rated, given = read_ratings(ratings, notes=notes), read_comments(comments, notes=notes)
    kept = [comment for comment in given if comment.video in rated.row_of]
    if not kept:
        raise InputError(
            f"{ratings}: none of these videos has comments in {named(comments)}. The ratings name "
            f"videos like {quoted(next(iter(rated.row_of)))}, and the comments like "
            f"{quoted(given[0].video)}. Use the same names in both; comments without a column "
            "`video` take their file's name."
        )
    if len(kept) < len(given):
        notes.add(f"Left out {len(given) - len(kept)} comments on videos that have no rating.")
    if filtered:
        kept, dropped = paper_filter(kept)
        counts = ", ".join(f"{count} {reason}" for reason, count in dropped.most_common())
        if not kept:
            raise InputError(
                f"{named(comments)}: the filter leaves no comment ({counts}). Try --no-filter."
            )
        if dropped:
            notes.add(f"Left out, as in the paper: {counts}. --no-filter keeps them.")
    return Examples.of(kept, rated)


def _split(examples: Examples, options: Options) -> tuple[Examples, Examples]:
    """Videos to learn from and to validate on. A split that the ratings name comes first."""
    split = examples.ratings.split
    learn = examples.on(np.flatnonzero((split != "valid") & (split != "test")))
    check = examples.on(np.flatnonzero(split == "valid"))
    if len(check):
        return learn, check
    enough = options.validation * len(learn.videos) >= _FEWEST_VALIDATION_VIDEOS
    return learn.split(options.validation if enough else 0, options.seed)


def _summary(run: "Run") -> dict[str, Any]:
    ratings, measures = run.train.ratings, {}
    if len(run.valid):
        for name, mae, constant, r in zip(ratings.dimensions, *run.validate(), strict=True):
            measures[name] = {
                "mae": mae,
                "constant_mae": constant,
                "correlation": None if np.isnan(r) else r,
            }
            logger.info(
                f"{name}, by validation video: MAE {mae:.3f} (a constant gets {constant:.3f}), "
                f"correlation {r:.2f}"
            )
    names = list(ratings.row_of)
    return {
        "version": 1,
        "options": asdict(run.options),
        "comments": len(run.train),
        "training_videos": [names[row] for row in run.train.videos],
        "validation_videos": [names[row] for row in run.valid.videos],
        "epochs": run.history,
        "best_epoch": run.best_epoch + 1,
        "validation": measures,
    }
