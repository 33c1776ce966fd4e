"""Make the model that `peakfinder comments score` uses by default.

    python -m recipes.comment_model.train DATA

DATA holds csmv/, emobank/ and goemotions/. Two dense layers learn valence and arousal, from -1
to 1, on a frozen encoder. The figures printed are for data that the model never learns from:
a fifth of CSMV's videos and EmoBank's dev sentences. `--tune` leaves those alone, and holds out
other data to compare settings on.
"""

import argparse
import logging
from pathlib import Path

import numpy as np
import pandas as pd
import torch

from peakfinder.comments.affect.agreement import agreement
from peakfinder.comments.affect.model import SHIPPED, AffectModel, ModelLayout
from peakfinder.comments.affect.networks import CommentBatch, initialise
from peakfinder.comments.affect.options import PRETRAINED
from peakfinder.comments.affect.pretrained import SentenceEncoder
from peakfinder.io.output import check_output
from recipes.ding.csmv import CSMV_AROUSAL, csmv
from recipes.ding.outputs import show

DIMENSIONS = ["valence", "arousal"]
CREDIT = (
    "Licence: CC BY-SA 4.0. Learned from CSMV (Jia et al. 2024, CC BY-SA 4.0), EmoBank (Buechel "
    "and Hahn 2017, CC BY-SA 4.0) and GoEmotions (Demszky et al. 2020, Apache-2.0)."
)
# Model-labelled: the place of each of GoEmotions' categories in the affect plane.
# fmt: off
POSITIONS = {
    "admiration": (0.9, 0.2), "amusement": (0.8, 0.4), "anger": (-1.0, 0.8),
    "annoyance": (-0.7, 0.3), "approval": (0.5, -0.2), "caring": (0.5, -0.2),
    "confusion": (-0.1, 0.0), "curiosity": (0.0, 0.0), "desire": (0.4, 0.2),
    "disappointment": (-0.7, -0.3), "disapproval": (-0.6, 0.0), "disgust": (-1.0, 0.4),
    "embarrassment": (-0.6, 0.1), "excitement": (0.9, 0.9), "fear": (-0.8, 0.7),
    "gratitude": (0.9, 0.0), "grief": (-0.9, -0.2), "joy": (1.0, 0.5), "love": (1.0, 0.3),
    "nervousness": (-0.5, 0.5), "optimism": (0.6, 0.0), "pride": (0.8, 0.3),
    "realization": (0.0, -0.1), "relief": (0.6, -0.5), "remorse": (-0.5, -0.3),
    "sadness": (-0.9, -0.4), "surprise": (0.2, 0.7), "neutral": (0.0, -0.2),
}
# fmt: on
# The loss's weights on one text's valence and arousal, set by hand. Only EmoBank's arousal was
# rated as such, so it counts most.
WEIGHTS = {
    "CSMV": (1.0, 0.15),
    "EmoBank": (1.0, 6.0),
    "GoEmotions": (0.5, 0.6),
    "glossary": (6.0, 6.0),
}
_NEUTRAL_PREFIXES = ("", "", "the ending", "this part", "when she said that", "bro")
_REDDIT_COMMENTS = 24_000
_EPOCHS, _BATCH, _LEARNING_RATE = 8, 256, 1e-3  # set by hand


def labelled(data: Path) -> pd.DataFrame:
    """source, text, valence, arousal, and a split of train, valid or test."""
    videos = csmv(data)
    videos["arousal"] = videos.emotion.map(CSMV_AROUSAL) * 0.5  # coarse labels, so a narrow range
    bank = pd.read_csv(data / "emobank" / "emobank.csv", keep_default_na=False)
    inner = np.where(np.random.default_rng(0).random(len(bank)) < 0.15, "valid", "train")
    bank = bank.assign(
        valence=(bank.V - 3).clip(-1, 1),
        arousal=(bank.A - 3).clip(-1, 1),
        split=np.where(bank.split == "train", inner, "test"),
    )
    names = (data / "goemotions" / "labels.txt").read_text(encoding="utf-8").split()
    reddit = pd.read_csv(
        data / "goemotions" / "train.tsv",
        sep="\t",
        names=["text", "labels", "id"],
        nrows=_REDDIT_COMMENTS,
        dtype=str,
    )
    reddit[DIMENSIONS] = [
        np.mean([POSITIONS[names[int(label)]] for label in each.split(",")], axis=0)
        for each in reddit.labels
    ]
    sources = {"CSMV": videos, "EmoBank": bank, "GoEmotions": reddit.assign(split="train")}
    rows = pd.concat(
        [each.assign(source=name) for name, each in sources.items()], ignore_index=True
    )
    return rows[["source", "text", *DIMENSIONS, "split"]]


def glossary() -> pd.DataFrame:
    """Model-labelled emoji and slang, alone and after neutral words.

    The corpora have few of each, and a Unicode name can mislead: 😡 is a "pouting face".
    """
    rows = pd.read_csv(Path(__file__).with_name("glossary.csv"))
    rows["text"] = [
        [f"{words} {term}".strip() for term in terms.split("|") for words in _NEUTRAL_PREFIXES]
        for terms in rows.pop("terms")
    ]
    return rows.explode("text").assign(source="glossary", split="train")


def fit(model: AffectModel, inputs: CommentBatch, rows: pd.DataFrame) -> None:
    """Weighted least squares on `rows`, whose index is their place in `inputs`."""
    generator = torch.Generator().manual_seed(0)
    initialise(model, generator)
    places = torch.tensor(rows.index)
    model.encoder.standardise(inputs.vectors[places])
    truth = torch.tensor(rows[DIMENSIONS].to_numpy(np.float32))
    weights = torch.tensor([WEIGHTS[source] for source in rows.source]) * truth.isfinite()
    optimiser = torch.optim.AdamW(
        model.encoder.parameters(), _LEARNING_RATE, weight_decay=0.1, fused=True
    )
    batches = [
        batch
        for _ in range(_EPOCHS)
        for batch in torch.randperm(len(rows), generator=generator).split(_BATCH)
    ]
    schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1, 0, len(batches))
    for batch in batches:
        scores = model(inputs.rows(places[batch], model.device), generator).mean
        optimiser.zero_grad()
        (weights[batch] * (scores - truth[batch].nan_to_num()) ** 2).mean().backward()
        optimiser.step()
        schedule.step()


def report(scores: np.ndarray, learned: pd.DataFrame, held: pd.DataFrame) -> None:
    table = []
    for source, name in (("CSMV", "valence"), ("EmoBank", "valence"), ("EmoBank", "arousal")):
        rows, constant = (
            held[held.source == source],
            learned[learned.source == source][[name]].mean(),
        )
        found = agreement(
            scores[rows.index, DIMENSIONS.index(name), None],
            rows[[name]].to_numpy(),
            constant.to_numpy(),
        )
        table.append([source, name, len(rows), *(each[0] for each in found)])
    show(
        "Held out",
        pd.DataFrame(table, columns=["data", "dimension", "texts", "MAE", "constant MAE", "r"]),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("-o", "--output", type=Path, default=SHIPPED)
    parser.add_argument(
        "--tune", action="store_true", help="measure on validation data; save nothing"
    )
    arguments = parser.parse_args()
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    check_output(arguments.output, kind="comment model")
    parts = labelled(arguments.data), glossary()
    rows = pd.concat(parts, ignore_index=True)
    sentences = SentenceEncoder(PRETRAINED, torch.device("cpu"))
    layout = ModelLayout(
        dimensions=DIMENSIONS,
        encoder="pretrained",
        pretrained=PRETRAINED,
        vector_width=sentences.width,
        credit=CREDIT,
        seen_videos=(),  # none of MOSEI's, which is what `comments fuse` asks
    )
    model = AffectModel(layout, sentences)
    prepared = [model.prepare(part.text.tolist(), cache=True) for part in parts]
    inputs = CommentBatch(*map(torch.cat, zip(*prepared, strict=True)))
    learned = rows[rows.split.isin(["train"] if arguments.tune else ["train", "valid"])]
    fit(model, inputs, learned)
    report(
        model.predict(inputs), learned, rows[rows.split == ("valid" if arguments.tune else "test")]
    )
    if not arguments.tune:
        model.save(arguments.output)


if __name__ == "__main__":
    main()
