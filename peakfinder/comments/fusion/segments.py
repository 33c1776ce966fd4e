"""MOSEI's feature pickles, in MulT's layout and MMSA's, read without running anything in them."""

import pickle
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from peakfinder.errors import InputError, mistake, quoted
from peakfinder.io.files import PathLike, existing_file

SPLITS = ("train", "valid", "test")
MODALITIES = ("text", "audio", "vision")


@dataclass(frozen=True, eq=False)
class Segments:
    """One split's segments."""

    sequences: tuple[np.ndarray, ...]  # (segments, steps, features) for each of MODALITIES
    sentiment: np.ndarray  # -3 to 3
    video: list[str]

    def __len__(self) -> int:
        return len(self.sentiment)


# NumPy's own constructors can be made to read bytes as pointers, so a pickle never reaches them.
# These classes replace them, and make arrays only through `frombuffer`, which refuses objects.


class _Dtype:
    def __init__(self, code: str, *flags: object) -> None:
        if not re.fullmatch(r"[biufSUO]\d*", code):
            raise pickle.UnpicklingError(f"it holds an array of type {quoted(code)}")
        self.value = np.dtype(code)

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        self.value = self.value.newbyteorder(state[1])


class _Array:
    def __init__(self, *placeholders: object) -> None:
        self.value = np.empty(0)

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        *_, shape, dtype, fortran, content = state
        if isinstance(content, list):
            self.value = np.fromiter(map(_unwrapped, content), object).reshape(shape)
        else:
            self.value = _from_bytes(content, dtype, shape, "F" if fortran else "C")


def _from_bytes(content: Any, dtype: _Dtype, shape: Any, order: Any = "C") -> np.ndarray:
    return np.frombuffer(content, dtype.value).reshape(shape, order=order)


def _unwrapped(item: Any) -> Any:
    if isinstance(item, list | tuple):
        return [each.value if isinstance(each, _Array) else each for each in item]
    return item.value if isinstance(item, _Array) else item


class _ArraysOnly(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Callable[..., Any]:
        admitted: dict[tuple[str, str], Callable[..., Any]] = {
            ("numpy", "dtype"): _Dtype,
            ("numpy", "ndarray"): _Array,
            ("numpy", "_reconstruct"): _Array,
            ("numpy", "_frombuffer"): _from_bytes,
            ("numpy", "scalar"): lambda dtype, content: _from_bytes(content, dtype, ()).item(),
            ("_codecs", "encode"): lambda text, encoding: text.encode("latin-1"),
            ("collections", "OrderedDict"): dict,
        }
        if (key := (module.partition(".")[0], name)) not in admitted:
            raise pickle.UnpicklingError(f"it would call {quoted(f'{module}.{name}')}")
        return admitted[key]


def read_segments(path: PathLike) -> dict[str, Segments]:
    """The train, valid and test splits."""
    with existing_file(path).open("rb") as file:
        try:
            content = _ArraysOnly(file).load()
        except Exception as error:  # a damaged pickle may raise anything
            problem = (
                f"is not a whole pickle of arrays ({error}). Give MulT's or MMSA's MOSEI file."
            )
            raise mistake(path, None, problem) from None
    splits = {}
    for name in SPLITS:
        if not isinstance(content, dict) or not isinstance(content.get(name), dict):
            raise mistake(path, None, f"has no split {name!r}. It needs {', '.join(SPLITS)}.")
        try:
            splits[name] = _segments_of_split(content[name])
        except (ValueError, TypeError, IndexError) as error:
            raise InputError(f"{path}, split {name!r}: {error}") from None
    widths = {tuple(each.shape[2] for each in segments.sequences) for segments in splits.values()}
    if len(widths) > 1:
        raise mistake(path, None, "the splits differ in their number of features a step.")
    return splits


def video_of_segment(name: str) -> str:
    """A segment's id without its number, which MMSA writes as $_$3 and CMU's SDK as [3]."""
    return re.sub(r"\$_\$.*|\[\d+\]$", "", name)


def _segments_of_split(split: dict[str, Any]) -> Segments:
    labels = "regression_labels" if "regression_labels" in split else "labels"
    keys = (*MODALITIES, labels, "id")
    if missing := [key for key in keys if key not in split]:
        raise ValueError(f"{missing[0]!r} is missing. It needs {', '.join(keys)}.")
    *sequences, sentiment, ids = (np.asarray(_unwrapped(split[key])) for key in keys)
    count = len(ids)
    for key, each in zip(MODALITIES, sequences, strict=True):
        if each.ndim != 3 or len(each) != count or not each.size or each.dtype.kind not in "fiu":
            raise ValueError(
                f"{key!r} must be numbers of shape ({count} segments, steps, features), "
                f"and is {each.dtype} of shape {each.shape}."
            )
    sentiment = sentiment.astype(np.float32).ravel()
    if len(sentiment) != count or not np.isfinite(sentiment).all():
        raise ValueError(f"{labels!r} must hold one finite sentiment for each of {count} segments.")
    names = ids.reshape(count, -1)[:, 0].tolist()  # MulT's rows are the video, a start and an end
    names = [name.decode() if isinstance(name, bytes) else str(name) for name in names]
    return Segments(tuple(sequences), sentiment, list(map(video_of_segment, names)))
