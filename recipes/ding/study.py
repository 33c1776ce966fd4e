"""Ding et al.'s user study (section 6.3): Tables 3 and 4, the raters' agreement and the t-tests.

    python -m recipes.ding.study ITEMS RATINGS

ITEMS is the items.csv of recipes.ding.deap: item,model,dimension,end. RATINGS has one row per
rating: item,worker,valence,arousal, from 1 to 5. The tables give means from 0 to 1, with their
standard errors; a model that ranked at random would get the mean of all items at both ends.
"""

import argparse
from itertools import combinations
from pathlib import Path

import krippendorff
import pandas as pd
from scipy.stats import ttest_ind

from peakfinder.errors import InputError
from peakfinder.io.tables.reading import read_table
from recipes.ding.outputs import show

_TABLES = {"valence": 3, "arousal": 4}
_LEVEL = 0.01  # the paper's; the p-values that it calls significant are all above it


def read(path: Path, names: list[str], scales: tuple[str, ...] = ()) -> pd.DataFrame:
    rows = read_table(path, {}, required=[*names, *scales])
    table = pd.DataFrame({name: rows.text(name) for name in names})
    for name in scales:
        table[name] = rows.numbers(name, allow_empty=True)
        for row in table.index[(table[name] < 1) | (table[name] > 5)]:
            raise rows.error(row, f"{name} must be from 1 to 5.")
    return table


def alpha(ratings: pd.DataFrame, dimension: str) -> float | None:
    """Krippendorff's ordinal alpha; None unless some item has two ratings and ratings vary."""
    counts = pd.crosstab(ratings["item"], ratings[dimension])
    if counts.sum(axis=1).max() < 2 or counts.shape[1] < 2:
        return None
    return krippendorff.alpha(value_counts=counts.to_numpy(), level_of_measurement="ordinal")


def analyse(
    items: pd.DataFrame, ratings: pd.DataFrame, dimension: str
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """A row per model, and Welch's test for each pair of models at each end. Units are items."""
    rated = (ratings.groupby("item")[dimension].mean() - 1) / 4
    rows = (
        items[items.dimension == dimension]
        .assign(score=lambda each: each["item"].map(rated))
        .dropna()
    )
    if rows.empty:
        raise InputError(f"No item has a rating of {dimension}. Use the same items in both files.")
    scores = {key: each.score for key, each in rows.groupby(["model", "end"])}
    models = list(rows.model.unique())

    def p(first: tuple[str, str], second: tuple[str, str]) -> float:
        return ttest_ind(scores[first], scores[second], equal_var=False).pvalue

    table = [
        {"model": model}
        | {
            end: f"{scores[model, end].mean():.2f} ± {scores[model, end].sem():.2f}"
            for end in ("bottom", "top")
        }
        | {"all items": rated.mean(), "r with the end": each.score.corr((each.end == "top") * 1.0)}
        | {"p, top against bottom": p((model, "top"), (model, "bottom"))}
        for model, each in rows.groupby("model", sort=False)
    ]
    pairs = [
        {"end": end, "first": first, "second": second, "p": p((first, end), (second, end))}
        for end in ("bottom", "top")
        for first, second in combinations(models, 2)
    ]
    return pd.DataFrame(table), pd.DataFrame(pairs, columns=["end", "first", "second", "p"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("items", type=Path)
    parser.add_argument("ratings", type=Path)
    arguments = parser.parse_args()
    items = read(arguments.items, ["item", "model", "dimension", "end"])
    ratings = read(arguments.ratings, ["item", "worker"], tuple(_TABLES))
    if set(ratings.worker) == {"CSMV"}:
        print(
            "STAND-IN: nobody rated these items for us. CSMV's own labels take the raters' place."
        )
    for dimension, number in _TABLES.items():
        table, pairs = analyse(items, ratings, dimension)
        show(
            f"Table {number}: rated {dimension} of each model's lowest and highest comments", table
        )
        agreement = alpha(ratings, dimension)
        print(
            "\nKrippendorff's alpha:",
            "needs two raters" if agreement is None else f"{agreement:.3f}",
        )
        show(
            f"Of {len(pairs)} pairs, those that differ at p < {_LEVEL}, uncorrected",
            pairs[pairs.p < _LEVEL],
        )


if __name__ == "__main__":
    main()
