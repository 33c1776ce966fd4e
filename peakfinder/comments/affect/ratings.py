"""Ratings of videos: a mean and a standard deviation on each dimension of affect."""

import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from peakfinder.comments.inputs.columns import VIDEO_NAMES
from peakfinder.core.series import numbered
from peakfinder.errors import mistake, quoted
from peakfinder.io.files import PathLike
from peakfinder.io.notes import Notes
from peakfinder.io.tables.reading import TABLE_SUFFIXES, Rows, read_table

EMOTIONS = ("happy", "sad", "anger", "fear", "disgust", "surprise")  # MOSEI's, in Table 5's order
_AFFECT = ("valence", "arousal", "dominance", "sentiment", *EMOTIONS)
_COLUMNS = {"video": (*VIDEO_NAMES, "online_id", "id"), "split": ("mode",), "youtube_link": ()}
_SPLITS = {
    **dict.fromkeys(("train", "training"), "train"),
    **dict.fromkeys(("valid", "validation", "val", "dev"), "valid"),
    **dict.fromkeys(("test", "testing"), "test"),
}
_STD = re.compile(r"(?:std|sd|stdev)_(.+)|(.+)_(?:std|sd|stdev)")
_YOUTUBE_ID = re.compile(r"(?:[?&]v=|youtu\.be/|/shorts/|/embed/)([\w-]{11})")
_MAX_RATING = 1e9  # so that its square fits in float32


@dataclass(frozen=True)
class VideoRatings:
    """One row per video."""

    row_of: dict[str, int]  # by each name of a video: DEAP has a number and a YouTube id
    dimensions: tuple[str, ...]
    mean: np.ndarray  # (videos, dimensions)
    std: np.ndarray
    split: np.ndarray  # "train", "valid" or "test" where the file says so, else ""

    def names_of(self, rows: np.ndarray) -> list[str]:
        """Every name of the videos in these rows."""
        wanted = set(rows.tolist())
        return [name for name, row in self.row_of.items() if row in wanted]


def read_video_ratings(path: PathLike, *, notes: Notes | None = None) -> VideoRatings:
    """Read `video,NAME,NAME_std`, DEAP's `video_list`, or a table of several rows per video.

    The last kind covers DEAP's `online_ratings` and MOSEI's segments. Of DEAP we take valence
    and arousal, and of MOSEI the six emotions, as the paper does.
    """
    notes = Notes() if notes is None else notes
    rows = _read_rows(path, notes)
    names = rows.text("video")
    if "" in names:
        raise rows.error(names.index(""), "the video's name is empty. Fill it in.")
    distinct, video = numbered(np.array(names, object))
    row_of = {name: row for row, name in enumerate(distinct)}
    first = np.unique(video, return_index=True)[1]
    stds = {match[1] or match[2]: name for name in rows.columns if (match := _STD.fullmatch(name))}
    if not stds:
        dimensions, mean, std = _statistics_of_rows(rows, video)
    elif len(first) < len(rows):
        row = int(np.setdiff1d(np.arange(len(rows)), first)[0])
        raise rows.error(row, f"the video {quoted(names[row])} is rated twice. Keep one row.")
    else:
        dimensions, mean, std = _given_statistics(rows, stds, notes)
    for name, link in _youtube_links(rows, notes).items():
        if name in row_of and (match := _YOUTUBE_ID.search(link)):
            row_of.setdefault(match[1], row_of[name])
    split = [_SPLITS.get(cell.lower(), "") for cell in rows.text("split")]
    return VideoRatings(row_of, dimensions, mean, std, np.array(split)[first])


def pool(values: np.ndarray, video: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The mean and standard deviation of the rows of `values` for each video number."""
    count = np.maximum(np.bincount(video), 1)[:, None]
    mean = np.column_stack([np.bincount(video, column) for column in values.T]) / count
    squares = (values - mean[video]) ** 2
    return mean, np.sqrt(np.column_stack([np.bincount(video, each) for each in squares.T]) / count)


def _read_rows(path: PathLike, notes: Notes) -> Rows:
    return read_table(path, _COLUMNS, required=["video"], notes=notes)


def _is_deap(rows: Rows) -> bool:
    return rows.headings["video"].lower() == "online_id"


def _numbers(rows: Rows, names: list[str], allow_empty: bool = False) -> np.ndarray:
    values = np.column_stack([rows.numbers(name, allow_empty=allow_empty) for name in names])
    for row in np.flatnonzero((abs(values) > _MAX_RATING).any(axis=1)).tolist():
        raise rows.error(row, f"a rating is beyond {_MAX_RATING:.0e}. Use a smaller scale.")
    return values


def _given_statistics(
    rows: Rows, stds: dict[str, str], notes: Notes
) -> tuple[tuple[str, ...], np.ndarray, np.ndarray]:
    if _is_deap(rows):
        stds.pop("dominance", None)
    means = []
    for name in stds:
        found = [
            each for each in (name, f"{name}_mean", f"mean_{name}", f"avg_{name}") if each in rows
        ]
        if not found:
            problem = f"there is a column {stds[name]} but no column {name}. Add the means."
            raise mistake(rows.path, None, problem)
        means.append(found[0])
    unused = [name for name in rows.columns if name not in (*means, *stds.values(), *_COLUMNS)]
    for name in unused:
        if name in _AFFECT:
            raise _missing_std_error(rows, name)
    if unused and not _is_deap(rows):
        notes.add(
            f"{rows.path}: ignoring {', '.join(unused)}. A dimension needs NAME and NAME_std."
        )
    # pandas and spreadsheets give a single rating no standard deviation.
    std = np.nan_to_num(_numbers(rows, list(stds.values()), allow_empty=True))
    for row in np.flatnonzero((std < 0).any(axis=1)).tolist():
        raise rows.error(row, "a standard deviation is negative. Check the order of the columns.")
    return tuple(stds), _numbers(rows, means), std


def _statistics_of_rows(
    rows: Rows, video: np.ndarray
) -> tuple[tuple[str, ...], np.ndarray, np.ndarray]:
    names = [name for name in _AFFECT if name in rows]
    if _is_deap(rows):
        names = [name for name in names if name != "dominance"]
    if set(EMOTIONS) <= set(names):
        names = list(EMOTIONS)
    if "clip_id" in rows and "label" in rows and not names:  # MMSA's label.csv
        return ("sentiment",), *pool(_numbers(rows, ["label"]), video)
    if not names or video.max() + 1 == len(rows):
        others = (name for name in rows.columns if name not in _COLUMNS)
        raise _missing_std_error(rows, names[0] if names else next(others, "valence"))
    return tuple(names), *pool(_numbers(rows, names), video)


def _missing_std_error(rows: Rows, name: str) -> Exception:
    if name == "text":
        return mistake(rows.path, None, "holds comments, not ratings. Name COMMENTS, then RATINGS.")
    problem = (
        f"the column {name}_std is missing. Each dimension needs the mean and the standard "
        "deviation of a video's ratings, as in video,valence,valence_std."
    )
    return mistake(rows.path, None, problem)


def _youtube_links(rows: Rows, notes: Notes) -> dict[str, str]:
    """Each video's address. DEAP's `online_ratings` leaves them to the `video_list` beside it."""
    if _is_deap(rows) and "youtube_link" not in rows:
        beside = (Path(rows.path).with_name(f"video_list{end}") for end in TABLE_SUFFIXES)
        rows = next((_read_rows(path, notes) for path in beside if path.is_file()), rows)
    links = rows.text("youtube_link" if "youtube_link" in rows else "video")
    return dict(zip(rows.text("video"), links, strict=True))
