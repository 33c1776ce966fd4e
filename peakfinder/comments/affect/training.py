"""`peakfinder comments train`."""

import json
from dataclasses import asdict, fields
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from peakfinder.comments.affect.examples import RatedComments, paper_filter
from peakfinder.comments.affect.folder import MODEL_FILE, SUMMARY_FILE, check_model_folder
from peakfinder.comments.affect.options import (
    Encoder,
    Objective,
    TrainingOptions,
    choose_options,
    require_torch,
)
from peakfinder.comments.affect.ratings import read_video_ratings
from peakfinder.comments.inputs.reading import (
    CommentSources,
    read_comments,
    shareable_notes,
    source_name,
)
from peakfinder.errors import InputError, quoted
from peakfinder.io.files import PathLike
from peakfinder.io.notes import Notes, logger
from peakfinder.io.output import Drafts, write_text

if TYPE_CHECKING:
    from peakfinder.comments.affect.fitting import TrainingRun

_MIN_VALIDATION_VIDEOS = 5  # set by hand; fewer would choose an epoch by chance


def train(
    comments: CommentSources,
    ratings: PathLike,
    output: PathLike,
    *,
    paper: bool = False,
    device: str | None = None,
    objective: Objective = TrainingOptions.objective,
    encoder: Encoder = TrainingOptions.encoder,
    pretrained: PathLike = TrainingOptions.pretrained,
    glove: PathLike | None = None,
    seed: int = TrainingOptions.seed,
    epochs: int | None = None,
    batch_size: int = TrainingOptions.batch_size,
    learning_rate: float | None = None,
    decay: bool | None = None,
    anneal_epoch: float | None = None,
    reconstruction: float | None = None,
    consensus: float | None = None,
    samples: int | None = None,
    mixture_bound: bool = TrainingOptions.mixture_bound,
    std_floor: float = TrainingOptions.std_floor,
    words: int | None = None,
    decoder_words: int | None = None,
    validation: float | None = None,
    filter: bool = TrainingOptions.filter,
) -> dict[str, Any]:
    """Learn to place comments in affect space from ratings of their videos (Ding et al. 2020).

    The folder `output` gets the model and training.json, whose content is returned. After an
    interruption, the same call goes on from the last whole epoch. `TrainingOptions` explains
    the keywords. One left at None takes its default there or, with `paper`, that of section 5.4.

    >>> train("comments.csv", "ratings.csv", "model", objective="cgm-vae", encoder="bigru")
    """
    arguments = locals()
    require_torch("Training on comments")
    given = {field.name: arguments[field.name] for field in fields(TrainingOptions)}
    chosen, folder = choose_options(given, paper=paper), Path(output)
    check_model_folder(folder)
    notes = Notes()
    training, valid = _train_and_valid(
        rated_comments(comments, ratings, filtered=chosen.filter, notes=notes), chosen
    )
    if not len(training):
        raise InputError(f"{ratings}: no video with comments is in the split `train`. Add some.")
    logger.info(
        f"Training on {len(training)} comments of {len(training.videos)} videos; "
        f"{len(valid.videos)} other videos validate."
    )
    from peakfinder.comments.affect.fitting import TrainingRun
    from peakfinder.comments.affect.model import choose_device

    target = choose_device(device)
    folder.mkdir(parents=True, exist_ok=True)
    run = TrainingRun(training, valid, chosen, target)
    checkpoint = folder / f"checkpoint-{run.fingerprint()}.safetensors"
    if checkpoint.exists():
        try:
            run.resume(checkpoint)
        except InputError:
            notes.add(f"{checkpoint} is damaged, so training starts again.")
    while not run.finished:
        run.epoch()
        run.save(checkpoint)
    model = run.best_model()
    summary = _summary(run) | {"notes": list(shareable_notes(notes, comments, ratings, checkpoint))}
    with Drafts() as drafts:
        model.save(folder / MODEL_FILE, drafts)
        write_text(folder / SUMMARY_FILE, json.dumps(summary, indent=1, default=str), drafts)
    checkpoint.unlink(missing_ok=True)
    return summary


def rated_comments(
    comments: CommentSources,
    ratings: PathLike,
    *,
    filtered: bool = True,
    notes: Notes | None = None,
) -> RatedComments:
    """The comments whose videos are rated, through the paper's filter."""
    notes = Notes() if notes is None else notes
    rated, given = read_video_ratings(ratings, notes=notes), read_comments(comments, notes=notes)
    kept = [comment for comment in given if comment.video in rated.row_of]
    if not kept:
        raise InputError(
            f"{ratings}: none of these videos has comments in {source_name(comments)}. The ratings "
            f"name videos like {quoted(next(iter(rated.row_of)))}, and the comments like "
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
                f"{source_name(comments)}: the filter leaves no comment ({counts}). "
                "Try --no-filter."
            )
        if dropped:
            notes.add(f"Left out, as in the paper: {counts}. --no-filter keeps them.")
    return RatedComments.of(kept, rated)


def _train_and_valid(
    examples: RatedComments, options: TrainingOptions
) -> tuple[RatedComments, RatedComments]:
    """Videos to learn from and to validate on. A split that the ratings name comes first."""
    split = examples.ratings.split
    training = examples.on(np.flatnonzero((split != "valid") & (split != "test")))
    valid = examples.on(np.flatnonzero(split == "valid"))
    if len(valid):
        return training, valid
    enough = options.validation * len(training.videos) >= _MIN_VALIDATION_VIDEOS
    return training.split(options.validation if enough else 0, options.seed)


def _summary(run: "TrainingRun") -> dict[str, Any]:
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
