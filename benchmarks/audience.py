"""Comment peaks against YouTube's "most replayed" curve.

    python benchmarks/audience.py DATA

DATA holds audience/, a folder of yt-dlp .info.json files. The measure is the curve's percentile at
the midpoints of the top three peaks, averaged per video. The curve's first bins are always high
and are dropped. A peak that falls there counts as chance, 0.5, and so does a missing peak.
"""

import json
import logging
import re
import sys
from collections import Counter
from pathlib import Path

import numpy as np

from peakfinder.comments.audience import audience_peaks
from peakfinder.io.times import parse_time

K, DROPPED_BINS, CHANCE = 3, 3, 0.5


def percentiles(heatmap: list[dict[str, float]], midpoints: list[float]) -> list[float]:
    """Where the curve at each midpoint ranks among its bins; NaN in the dropped ones."""
    curve = np.array([each["value"] for each in heatmap])
    bins = np.searchsorted([each["start_time"] for each in heatmap], midpoints, "right") - 1
    kept = curve[DROPPED_BINS:]
    return [
        np.mean(kept < curve[at]) + np.mean(kept == curve[at]) / 2 if at >= DROPPED_BINS else np.nan
        for at in bins
    ]


def most_mentioned(info: dict) -> list[float]:
    """The baseline: the middles of the stretches of 10 s that are named most often."""
    named = (re.findall(r"\d+(?::\d\d)+", each["text"]) for each in info["comments"])
    times = (parse_time(each) for found in named for each in found)
    counts = Counter(time // 10 for time in times if time is not None and time < info["duration"])
    return [stretch * 10 + 5 for stretch, _ in counts.most_common(K)]


def main(data: Path) -> None:
    logging.disable(logging.WARNING)
    found: dict[str, list[list[float]]] = {"counting mentions": [], "comments peaks": []}
    for path in sorted((data / "audience").glob("*.json")):
        info = json.loads(path.read_text("utf-8"))
        if info["comments"]:
            ours = [(peak.start + peak.end) / 2 for peak in audience_peaks(path, k=K)]
            for name, midpoints in zip(found, (most_mentioned(info), ours), strict=True):
                found[name].append([*percentiles(info["heatmap"], midpoints), *[np.nan] * K][:K])
    print("| method | videos | mean percentile | standard error | over scored peaks only |")
    print("| --- | --- | --- | --- | --- |")
    for name, rows in found.items():
        videos = np.nan_to_num(rows, nan=CHANCE).mean(axis=1)
        error = videos.std(ddof=1) / np.sqrt(len(videos))
        print(
            f"| {name} | {len(rows)} | {videos.mean():.3f} | {error:.3f} | {np.nanmean(rows):.3f} |"
        )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
