"""The affect plane: comments by their first two dimensions, and each video's mean."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from matplotlib.figure import Figure

from peakfinder.comments.affect.ratings import pool
from peakfinder.export.labels import one_line

# Set by hand, for a legible figure.
_MAX_POINTS = 20_000  # comments drawn
_MAX_NAMED = 12  # videos labelled
_LONGEST_NAME = 24  # characters


def draw_plane(
    scores: np.ndarray, dimensions: Sequence[str], video: np.ndarray, names: Sequence[str]
) -> Figure:
    """`video` numbers each comment's video in `names`. One dimension gives a histogram."""
    figure = Figure((5, 4.2), layout="constrained")
    axes = figure.subplots()
    means = pool(scores, video)[0]
    dots = partial(axes.scatter, linewidth=0, rasterized=True)
    if len(dimensions) == 1:
        counts, _, _ = axes.hist(
            scores[:, 0], bins=40, color="#0072b2", alpha=0.5, label="comments"
        )
        heights = np.max(counts) * (np.arange(len(means)) + 0.5) / len(means)
        means = np.column_stack([means, heights])
    else:
        shown = scores[:: len(scores) // _MAX_POINTS + 1]
        opacity = float(np.clip(10 / np.sqrt(len(shown)), 0.1, 0.6))
        dots(shown[:, 0], shown[:, 1], 8, "#0072b2", alpha=opacity, label="comments")
    named = len(names) <= _MAX_NAMED
    dots(means[:, 0], means[:, 1], 30 if named else 8, "#d55e00", label="video means")
    for name, place in zip(names if named else (), means, strict=False):
        axes.annotate(
            one_line(name)[:_LONGEST_NAME], tuple(place[:2]), (4, 4), textcoords="offset points"
        )
    axes.set(xlabel=dimensions[0], ylabel=[*dimensions, "comments"][1])
    axes.grid(color="0.9", linewidth=0.5)
    axes.set_axisbelow(True)
    figure.legend(loc="outside upper right", ncols=2, frameon=False)
    return figure
