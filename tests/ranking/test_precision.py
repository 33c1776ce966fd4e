"""A guard on the shipped ranker's precision, on data that took no part in making it."""

import json

import numpy as np

import peakfinder


def test_passages_where_people_wept_rank_high_from_their_words_alone(unpacked):
    """The percentile of each marked passage's best score among equally long stretches."""
    folder = unpacked("testimony") / "testimony"
    percentiles = []
    for name, passages in json.loads((folder / "weeping.json").read_bytes()).items():
        findings = peakfinder.find(folder / f"{name}.srt", language="en")
        scores = np.nan_to_num(findings.scores, nan=-99)
        for start, end in passages:
            windows = round(end - start - findings.grid.window) + 1
            best = np.lib.stride_tricks.sliding_window_view(scores, windows).max(axis=1)
            percentiles.append(np.mean(best < best[min(round(start), len(best) - 1)]))
    assert len(percentiles) > 100
    assert np.mean(percentiles) > 0.64  # chance is 0.50, with a standard error of 0.02
