"""How well scores agree with ratings: their error, a constant's error, and the correlation."""

from typing import NamedTuple

import numpy as np

from peakfinder.comments.affect.ratings import VideoRatings, pool


class Agreement(NamedTuple):
    """One value per dimension in each field."""

    mae: np.ndarray
    constant_mae: np.ndarray  # of giving every item the same score
    correlation: np.ndarray  # Pearson's; NaN where either side does not vary


def agreement(scores: np.ndarray, truth: np.ndarray, constant: np.ndarray) -> Agreement:
    """Compare two arrays of shape (items, dimensions). `constant` comes from training data."""
    first, second = scores - scores.mean(axis=0), truth - truth.mean(axis=0)
    varies = (np.ptp(scores, axis=0) > 0) & (np.ptp(truth, axis=0) > 0)
    norms = np.where(varies, np.linalg.norm(first, axis=0) * np.linalg.norm(second, axis=0), np.nan)
    mae, constant_mae = (abs(guess - truth).mean(axis=0) for guess in (scores, constant))
    return Agreement(mae, constant_mae, (first * second).sum(axis=0) / norms)


def video_agreement(
    scores: np.ndarray, video: np.ndarray, ratings: VideoRatings, constant: np.ndarray
) -> Agreement:
    """Compare the mean score of each video's comments with its rating."""
    rated = np.unique(video)
    return agreement(pool(scores, video)[0][rated], ratings.mean[rated], constant)
