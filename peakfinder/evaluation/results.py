"""Precision and recall with their intervals, as JSON or as a table."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from peakfinder import __version__
from peakfinder.evaluation.examples import Example
from peakfinder.evaluation.folds import Picks, grouped
from peakfinder.evaluation.matching import count_hits, precision, recall
from peakfinder.export.labels import one_line

if TYPE_CHECKING:
    import pandas as pd

JSON_VERSION = 1
_BOOTSTRAP_DRAWS = 2000  # set by hand
_MOST_COLUMNS = 12  # a group with more values is printed only on request

ConfidenceInterval = tuple[float, float]


@dataclass(frozen=True)
class Result:
    """One ranker on one set of features. Intervals are 95%, from a bootstrap over episodes."""

    ranker: str
    features: str
    precision: float
    recall: float
    precision_interval: ConfidenceInterval
    recall_interval: ConfidenceInterval
    groups: dict[str, dict[str, dict[str, float]]]  # as in groups["series"]["Bmr"]["precision"]
    episodes: list[dict[str, Any]]  # id, peaks, truth and hits


def score_picks(
    ranker: str, features: str, picks: Picks, examples: Sequence[Example], k: int
) -> Result:
    """Score the picked windows against the truth."""
    hits = {each: count_hits(picks[each], each.truth) for each in examples}

    def figures(members: Sequence[Example]) -> dict[str, float]:
        found, true = [hits[each] for each in members], [len(each.truth) for each in members]
        return {
            "precision": precision(found, k),
            "recall": recall(found, true),
            "episodes": len(true),
        }

    groups = {
        name: {value: figures(members) for value, members in grouped(examples, name, "").items()}
        for name in dict.fromkeys(name for each in examples for name in each.groups)
    }
    episodes = [
        {
            "id": each.id,
            "peaks": [span._asdict() for span in picks[each]],
            "truth": [{"start": float(start), "end": float(end)} for start, end in each.truth],
            "hits": hits[each],
        }
        for each in examples
    ]
    overall = figures(examples)
    intervals = bootstrap(list(hits.values()), [len(each.truth) for each in examples], k)
    return Result(
        ranker, features, overall["precision"], overall["recall"], *intervals, groups, episodes
    )


def bootstrap(
    found: Sequence[int], true_peaks: Sequence[int], k: int
) -> tuple[ConfidenceInterval, ConfidenceInterval]:
    """The 95% percentile intervals of precision and recall, resampling whole episodes."""
    draws = np.random.default_rng(0).integers(len(found), size=(_BOOTSTRAP_DRAWS, len(found)))
    pairs = zip(np.take(found, draws), np.take(true_peaks, draws), strict=True)
    figures = [(precision(hits, k), recall(hits, true)) for hits, true in pairs]
    low, high = np.percentile(figures, [2.5, 97.5], axis=0).tolist()
    return (low[0], high[0]), (low[1], high[1])


@dataclass(frozen=True)
class Evaluation:
    """The results of one run of `evaluate`. Print it for the table."""

    corpus: str
    method: str  # how the rankers were trained
    k: int
    window: float
    hop: float
    left_out: dict[str, str]  # the cause for each episode that could not be used
    results: list[Result]
    notes: tuple[str, ...] = ()

    def __iter__(self) -> Iterator[Result]:
        return iter(self.results)

    def __getitem__(self, key: str | tuple[str, str]) -> Result:
        """A result, as in `evaluation["tree", "lexical"]` or `evaluation["chance"]`."""
        for each in self:
            if key in (each.ranker, (each.ranker, each.features)):
                return each
        raise KeyError(key)

    def to_json(self) -> str:
        """Everything, with each episode's peaks."""
        versions = {"peakfinder": __version__, "format_version": JSON_VERSION}
        return json.dumps(asdict(self) | versions, indent=1) + "\n"

    def to_frame(self) -> "pd.DataFrame":
        """One row per result."""
        import pandas as pd

        return pd.DataFrame(self.results).drop(columns=["groups", "episodes"])

    @property
    def summary(self) -> str:
        """What was measured, in a line."""
        episodes = self.results[0].episodes
        peaks = sum(len(each["truth"]) for each in episodes)
        absent = f" ({len(self.left_out)} more could not be used)" * bool(self.left_out)
        size = f"{peaks} true peak(s) in {len(episodes)} episode(s){absent}"
        return f"{self.corpus}: {size}; {self.method}."

    def table(self, by: str | None = None) -> str:
        """The results in Markdown, then their precision by one group: by default, the first."""
        groups = self.results[0].groups
        header = ["ranker", "features", f"P@{self.k}", "95%", f"R@{self.k}", "95%"]
        rows = [
            [
                *(each.ranker, each.features),
                *(f"{each.precision:.3f}", "{:.2f} to {:.2f}".format(*each.precision_interval)),
                *(f"{each.recall:.3f}", "{:.2f} to {:.2f}".format(*each.recall_interval)),
            ]
            for each in self
        ]
        text = f"{self.summary}\n\n{markdown([header, *rows])}"
        by = by or next((name for name in groups if 1 < len(groups[name]) <= _MOST_COLUMNS), None)
        if by in groups:
            values = sorted(groups[by])
            header = [*header[:2], *(f"{each} ({groups[by][each]['episodes']})" for each in values)]
            rows = [
                [each.ranker, each.features]
                + [f"{each.groups[by][value]['precision']:.2f}" for value in values]
                for each in self
            ]
            text += f"\nP@{self.k} by {by} (episodes)\n\n{markdown([header, *rows])}"
        return text

    def __str__(self) -> str:
        return self.table()


def markdown(rows: list[list[str]]) -> str:
    """A table that reads as well in a terminal. The first row is its header."""
    rows = [[one_line(cell).replace("|", "/") for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    rows.insert(1, ["-" * width for width in widths])
    return "".join(f"| {' | '.join(map(str.ljust, row, widths))} |\n" for row in rows)
