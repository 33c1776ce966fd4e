"""CSMV's labelled comments, as a table and as the files that `peakfinder comments` reads.

    python -m recipes.ding.csmv DATA OUT

DATA holds csmv/lable_data_dict.json. OUT gets comments.csv and ratings.csv for the training
videos, and test.csv, with each comment's own valence, for a fifth of the videos.
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd

from peakfinder.io.text import normalised, read_json
from recipes.ding.outputs import save_data

_OPINIONS = {"negative": -1.0, "neutral": 0.0, "positive": 1.0}
# Model-labelled: each emotion's height on the circumplex of affect, from -1 to 1.
CSMV_AROUSAL = {
    "anger": 0.8,
    "fear": 0.7,
    "surprise": 0.7,
    "joy": 0.4,
    "disgust": 0.3,
    "anticipation": 0.0,
    "trust": -0.3,
    "sadness": -0.5,
}


def csmv(data: Path) -> pd.DataFrame:
    """CSMV's comments: video, text, valence, emotion, and the split of the video."""
    rows = pd.DataFrame(read_json(data / "csmv" / "lable_data_dict.json").values())
    names = {"video_file_id": "video", "comment": "text", "emotion_label": "emotion"}
    rows = rows.rename(columns=names).assign(valence=rows.opinion_label.map(_OPINIONS))
    rows = rows.dropna(subset="valence").reset_index(drop=True)
    videos = np.unique(rows.video)
    videos = videos[np.random.default_rng(0).permutation(len(videos))]
    test = len(videos) // 5
    valid = test + (len(videos) - test) // 5
    split = dict.fromkeys(videos[:test], "test") | dict.fromkeys(videos[test:valid], "valid")
    return rows.assign(
        text=rows.text.map(_as_read), split=[split.get(video, "train") for video in rows.video]
    )


def _as_read(text: str) -> str:
    """The text as `read_comments` returns it from a CSV file."""
    return normalised(text).strip()


def video_ratings(comments: pd.DataFrame, dimensions: list[str]) -> pd.DataFrame:
    """The mean and standard deviation over each video's comments."""
    videos = comments.groupby("video")[dimensions]
    return videos.mean().join(videos.std(ddof=0).add_suffix("_std")).reset_index()


def write_csmv(data: Path, folder: Path) -> None:
    rows = csmv(data)
    seen, test = rows[rows.split != "test"], rows[rows.split == "test"]
    folder.mkdir(parents=True, exist_ok=True)
    save_data(seen[["video", "text"]], folder / "comments.csv")
    save_data(video_ratings(seen, ["valence"]), folder / "ratings.csv")
    save_data(test[["video", "text", "valence"]], folder / "test.csv")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("out", type=Path)
    arguments = parser.parse_args()
    write_csmv(arguments.data, arguments.out)
