"""Ding et al.'s DEAP experiments: Tables 1 and 2, Figures 2 and 3, and the user study's items.

    python -m recipes.ding.deap --data COMMENTS video_list.csv --glove FILE --liwc FILE -o OUT
    python -m recipes.ding.deap --stand-in DATA -o OUT

A fifth of the videos is set aside. Each fold splits the rest 80 to 20 and trains the six models
afresh. The validation videos choose an epoch, at which Table 2 measures on those set aside.
Scores run from -0.5 to 0.5. OUT/items.csv is the input of recipes.ding.study.
"""

import argparse
from dataclasses import replace
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from peakfinder.comments.affect.agreement import agreement, video_agreement
from peakfinder.comments.affect.examples import RatedComments
from peakfinder.comments.affect.fitting import TrainingRun
from peakfinder.comments.affect.model import choose_device
from peakfinder.comments.affect.options import OBJECTIVES
from peakfinder.export.plot import write_figure
from peakfinder.io.output import check_output
from recipes.ding.csmv import CSMV_AROUSAL, csmv
from recipes.ding.experiments import parser, set_up, settings, table_1, write_stand_in
from recipes.ding.outputs import save_data, save_result, show
from recipes.ding.proxies import proxies

DIMENSIONS = ["valence", "arousal"]
_PAPER_SIZE = 120, 82, 31_481  # videos, videos with comments, comments; Table 1
_FIGURE_2_ENDS, _STUDY_ENDS = 500, 100  # comments at each end of a dimension
_FIGURE_2 = [("valence", "tone"), ("valence", "sad"), ("arousal", "anger"), ("arousal", "sad")]
_TARGETS = {
    "video": "the mean score of a video's comments against its rating",
    "proxy": "each comment against section 6.1.2's proxies",
    "label": "each comment against its own label in CSMV (not in the paper)",
}


def ends(scores: np.ndarray, count: int) -> dict[str, np.ndarray]:
    """The rows of the lowest and of the highest scores."""
    order, count = np.argsort(scores, kind="stable"), max(min(count, len(scores) // 2), 1)
    return {"bottom": order[:count], "top": order[-count:]}


def measures(
    scores: np.ndarray,
    test: RatedComments,
    truth: dict[str, np.ndarray],
    constants: dict[str, np.ndarray],
) -> list[dict]:
    """A row for each target and dimension."""
    found = {"video": video_agreement(scores, test.video, test.ratings, constants["video"])}
    found |= {name: agreement(scores, each, constants[name]) for name, each in truth.items()}
    return [
        {"target": target, "dimension": name, "MAE": mae, "constant": constant, "r": r}
        for target, each in found.items()
        for name, mae, constant, r in zip(DIMENSIONS, *each, strict=True)
    ]


def cross_validate(
    examples: RatedComments, labels: pd.DataFrame | None, arguments: argparse.Namespace
) -> tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame]:
    """Every epoch's errors, the word categories at the ends, and the first fold's study items."""
    rest, test = examples.split(0.2, seed=0)
    proxy_scores = proxies(examples.texts, arguments.liwc)
    held = np.isin(examples.video, test.videos)
    known = {"proxy": proxy_scores[DIMENSIONS].to_numpy()}
    if labels is not None:
        names = np.array(list(examples.ratings.row_of))[examples.video]
        known["label"] = (
            labels.loc[list(zip(names, examples.texts, strict=True))].to_numpy() - 5
        ) / 8
    truth = {name: each[held] for name, each in known.items()}
    constants = {name: each[~held].mean(axis=0) for name, each in known.items()}
    constants["video"] = examples.ratings.mean[rest.videos].mean(axis=0)

    random = np.random.default_rng(0).uniform(-0.5, 0.5, (len(examples.ratings.mean), 2))
    place = {"model": "random", "fold": 0, "epoch": 0, "chosen": True}
    errors = [place | row for row in measures(random[test.video], test, truth, constants)]
    words, items = [], []
    for fold, encoder, objective in product(range(arguments.folds), ("gru", "bigru"), OBJECTIVES):
        model = f"{encoder} {objective}"
        options = settings(arguments, encoder=encoder, objective=objective, seed=fold)
        run = TrainingRun(*rest.split(0.2, seed=fold), options, choose_device())
        inputs, by_epoch = run.model.prepare(test.texts), []
        while not run.finished:
            run.epoch()
            by_epoch.append(run.model.predict(inputs))
        for epoch, scores in enumerate(by_epoch):
            place = {
                "model": model,
                "fold": fold,
                "epoch": epoch + 1,
                "chosen": epoch == run.best_epoch,
            }
            errors += [place | row for row in measures(scores, test, truth, constants)]
            for name, category in _FIGURE_2:
                for end, rows in ends(scores[:, DIMENSIONS.index(name)], _FIGURE_2_ENDS).items():
                    score = proxy_scores[category][held].iloc[rows].mean()
                    words.append(
                        place
                        | {"dimension": name, "category": category, "end": end, "score": score}
                    )
        for name, scores in zip(DIMENSIONS, by_epoch[run.best_epoch].T, strict=True):
            for end, rows in ends(scores, _STUDY_ENDS).items() if fold == 0 else ():
                items += [
                    {
                        "item": row,
                        "text": test.texts[row],
                        "model": model,
                        "dimension": name,
                        "end": end,
                    }
                    for row in rows
                ]
    if labels is not None:  # CSMV's one label per comment stands in for the workers, from 1 to 5
        rated = pd.DataFrame(truth["label"] * 4 + 3, columns=DIMENSIONS).assign(worker="CSMV")
        save_data(rated.reset_index(names="item"), arguments.output / "item_ratings.csv")
    return pd.DataFrame(errors), pd.DataFrame(words), pd.DataFrame(items)


def table_2(errors: pd.DataFrame) -> None:
    for target, rows in errors[errors.chosen].groupby("target", sort=False):
        means = rows.groupby(["model", "dimension"], sort=False)[["MAE", "constant", "r"]].mean()
        wide = pd.concat(
            [means.xs(name, level=1).add_prefix(f"{name} ") for name in DIMENSIONS], axis=1
        )
        show(f"Table 2: {_TARGETS[str(target)]}", wide.reset_index())


def figure_2(words: pd.DataFrame, tool: str) -> Figure:
    figure = Figure((8, 5.5), layout="constrained")
    for axes, (name, category) in zip(figure.subplots(2, 2).flat, _FIGURE_2, strict=True):
        rows = words[(words.dimension == name) & (words.category == category)]
        for colour, (model, each) in enumerate(rows.groupby("model", sort=False)):
            curves = each.pivot_table("score", "epoch", "end")
            axes.plot(curves.top, f"C{colour}-", label=model)
            axes.plot(curves.bottom, f"C{colour}:")
        axes.set(
            xlabel="epoch",
            ylabel=f"{tool} {category}",
            title=f"highest (solid) and lowest (dotted) in {name}",
        )
    figure.legend(
        *axes.get_legend_handles_labels(), loc="outside lower center", ncols=6, frameon=False
    )
    return figure


def figure_3(errors: pd.DataFrame) -> Figure:
    figure = Figure((8, 5.5), layout="constrained")
    for axes, (target, name) in zip(
        figure.subplots(2, 2).flat, product(("proxy", "video"), DIMENSIONS), strict=True
    ):
        rows = errors[(errors.target == target) & (errors.dimension == name) & (errors.epoch > 0)]
        for model, each in rows.groupby("model", sort=False):
            axes.plot(each.groupby("epoch").MAE.mean(), label=model)
        axes.axhline(rows.constant.mean(), color="black", linestyle="--", label="constant")
        axes.set(xlabel="epoch", ylabel=f"MAE against the {target}'s {name}")
    figure.legend(
        *axes.get_legend_handles_labels(), loc="outside lower center", ncols=7, frameon=False
    )
    return figure


def main() -> None:
    options = parser(__doc__, "DEAP")
    options.add_argument("--folds", type=int, help="default: 10, or 2 for a stand-in")
    options.add_argument("--liwc", type=Path, help="LIWC's CSV for the comments; default: Empath")
    arguments = options.parse_args()
    set_up(arguments)
    figures = [check_output(arguments.output / f"figure{n}.png", kind="figure") for n in (2, 3)]
    arguments.folds = arguments.folds or (2 if arguments.stand_in else 10)
    files, labels = arguments.data, None
    if arguments.stand_in:
        print("STAND-IN: CSMV, cut to the number of comments that the paper has for DEAP. Its")
        print("arousal is model-labelled, from the names of CSMV's emotion labels.")
        rows = csmv(arguments.stand_in)
        rows = rows.assign(
            valence=5 + 4 * rows.valence, arousal=5 + 4 * rows.emotion.map(CSMV_AROUSAL)
        ).dropna()
        files = write_stand_in(rows, DIMENSIONS, _PAPER_SIZE[2], arguments.output)
        labels = rows.groupby(["video", "text"])[DIMENSIONS].mean()
    tool = "LIWC" if arguments.liwc else "Empath (for LIWC)"
    vectors = "GloVe" if arguments.glove else "learned"
    print(
        f"Folds: {arguments.folds}, epochs: {settings(arguments).epochs} (the paper has 10 and 50)."
    )
    print(f"Word vectors: {vectors}. Proxies: VADER and {tool}.")
    examples = table_1(files, _PAPER_SIZE)
    ratings = examples.ratings
    if list(ratings.dimensions) != DIMENSIONS:
        options.error("the ratings must be valence and arousal, from 1 to 9")
    ratings = replace(ratings, mean=(ratings.mean - 5) / 8, std=ratings.std / 8)
    errors, words, items = cross_validate(replace(examples, ratings=ratings), labels, arguments)
    table_2(errors)
    for name, table in (("errors", errors), ("words", words), ("items", items)):
        save_result(table, arguments.output / f"{name}.csv")
    write_figure(lambda: figure_2(words, tool), figures[0])
    write_figure(lambda: figure_3(errors), figures[1])


if __name__ == "__main__":
    main()
