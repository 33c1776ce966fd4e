"""Ding et al.'s MOSEI comments: Table 1, Figure 4 and Table 5, from a C-VAE on six emotions.

    python -m recipes.ding.mosei --data COMMENTS segments.csv --glove FILE -o OUT
    python -m recipes.ding.mosei --stand-in DATA -o OUT

The ratings' column `mode` gives the official split. OUT/model is a model for `comments score`.
"""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from peakfinder.comments.affect.agreement import video_agreement
from peakfinder.comments.affect.fitting import TrainingRun
from peakfinder.comments.affect.folder import MODEL_FILE, check_model_folder
from peakfinder.comments.affect.model import choose_device
from peakfinder.comments.affect.ratings import EMOTIONS, pool
from peakfinder.export.plot import write_figure
from peakfinder.io.output import check_output
from recipes.ding.experiments import parser, set_up, settings, table_1, write_stand_in
from recipes.ding.outputs import show

_PAPER_SIZE = 3228, 764, 17_217  # videos, videos with comments, comments; Table 1


def shares(emotions: np.ndarray) -> np.ndarray:
    """Each emotion's percentage of the total over videos."""
    totals = emotions.clip(min=0).sum(axis=0)
    return 100 * totals / totals.sum()


def figure_4(table: pd.DataFrame) -> Figure:
    figure = Figure((6, 3), layout="constrained")
    axes = figure.subplots()
    table.set_index("emotion").filter(like="%").plot.bar(
        ax=axes, rot=0, ylabel="share of all emotion"
    )
    return figure


def main() -> None:
    options = parser(__doc__, "MOSEI")
    arguments = options.parse_args()
    set_up(arguments)
    folder = arguments.output / "model"
    check_model_folder(folder)
    figure = check_output(arguments.output / "figure4.png", kind="figure")
    files = arguments.data
    if arguments.stand_in:
        print("STAND-IN: what MOSEI's speakers say takes the place of viewers' comments, cut to")
        print("the paper's number of comments.")
        rows = pd.read_csv(arguments.stand_in / "mosei" / "segments.csv", dtype={"video_id": str})
        rows = rows.rename(columns={"video_id": "video"})
        files = write_stand_in(rows, list(EMOTIONS), _PAPER_SIZE[2], arguments.output)
    chosen = settings(arguments)
    vectors = "GloVe" if chosen.glove else "learned"
    print(f"Epochs: {chosen.epochs} (the paper has 50). Word vectors: {vectors}.")
    examples = table_1(files, _PAPER_SIZE)
    ratings = examples.ratings
    train, valid, test = (
        examples.on(np.flatnonzero(ratings.split == name)) for name in ("train", "valid", "test")
    )
    if not (len(train) and len(test)):
        options.error("the ratings need a column `mode`, with commented videos in train and test")
    run = TrainingRun(train, valid, chosen, choose_device())
    while not run.finished:
        run.epoch()
    model = run.best_model()
    folder.mkdir(exist_ok=True)
    model.save(folder / MODEL_FILE)

    scores, constant = model.score(test.texts), ratings.mean[train.videos].mean(axis=0)
    means, found = (
        pool(scores, test.video)[0],
        video_agreement(scores, test.video, ratings, constant),
    )
    table = pd.DataFrame(
        {
            "emotion": ratings.dimensions,
            "rated %": shares(ratings.mean[test.videos]),
            "predicted %": shares(means[test.videos]),
            "constant %": shares(constant[None]),
            "MAE": found.mae,
            "constant MAE": found.constant_mae,
            "r": found.correlation,
        }
    )
    show("Figure 4: the test videos' emotions", table)
    write_figure(lambda: figure_4(table), figure)

    # The paper selected its examples. Ours go by a rule, so they are not picked to look right.
    rows = (scores - means[test.video]).argmax(axis=0)
    cases = pd.DataFrame(
        {"furthest above its video in": ratings.dimensions, "comment": test.texts[rows]}
    )
    video = test.video[rows]
    for name, values in (
        ("video, rated", ratings.mean[video]),
        ("video, predicted", means[video]),
        ("comment, predicted", scores[rows]),
    ):
        cases[name] = [" ".join(f"{value:.2f}" for value in each) for each in values]
    show(f"Table 5: single comments ({', '.join(ratings.dimensions)})", cases)


if __name__ == "__main__":
    main()
