"""Table 6 of Ding et al. (2020): MulT on MOSEI's sentiment, with and without comment emotions.

    python -m recipes.ding.fusion --data mosei_senti_data_noalign.pkl COMMENTS OUT/model
    python -m recipes.ding.fusion

The model is the C-VAE that recipes.ding.mosei trains on the training videos. Without --data,
synthetic sequences in the same layout stand in, with a small network: that shows the code can learn
from comments, and says nothing about MOSEI.
"""

import pickle
import tempfile
from pathlib import Path

import click
import numpy as np
import pandas as pd

from peakfinder.comments import fuse
from peakfinder.errors import InputError

PRINTED = pd.DataFrame(
    [
        ("paper: CTC + RAVEN (quoted there)", 45.5, 75.4, 75.7, 0.664, 0.599),
        ("paper: MulT", 50.1, 81.0, 81.2, 0.610, 0.681),
        ("paper: MulT + C-VAE", 49.1, 81.2, 81.5, 0.618, 0.681),
    ],
    columns=["model", "acc7", "acc2", "f1", "mae", "corr"],
)
SMALL = {"width": 16, "heads": 2, "layers": 1, "batch_size": 32, "learning_rate": 3e-3}
_SHAPES = {"text": (6, 8), "audio": (12, 5), "vision": (10, 4)}  # steps and features
_SEGMENTS_A_VIDEO = 4


def synthetic(
    folder: Path, *, crossmodal: float, mood: float, segments: int = 640
) -> tuple[Path, Path]:
    """Write a pickle in MulT's layout and a table of emotions, with two planted signals.

    Sentiment is `crossmodal` times the product of a sign in the text and one in the audio, each at
    a random place, so that neither modality tells anything alone. To that comes `mood` times a sign
    of the video's, which only its emotions show. No video is in two splits.
    """
    random = np.random.default_rng(0)
    content, emotions = {}, []
    for split, count in (("train", segments), ("valid", segments // 5), ("test", segments // 2)):
        part = {name: random.normal(0, 0.3, (count, *shape)) for name, shape in _SHAPES.items()}
        signs = random.choice([-1.0, 1.0], (3, count))
        for name, sign in zip(("text", "audio"), signs, strict=False):
            steps = random.integers(2, _SHAPES[name][0], count)
            part[name][np.arange(count), steps, 0] = 3 * sign
            part[name][::2, :2] = 0  # padding
        part["audio"][::7, -1, -1] = -np.inf
        video = np.arange(count) // _SEGMENTS_A_VIDEO
        sentiment = crossmodal * signs[0] * signs[1] + mood * signs[2, video]
        ids = np.array([(f"{split}{each}", "0.0", "1.0") for each in video])
        content[split] = part | {"labels": sentiment.reshape(-1, 1, 1), "id": ids}
        for each in np.unique(video):
            happy, sad = 0.15 + np.array([0.05, -0.05]) * signs[2, each] + random.normal(0, 0.01, 2)
            emotions.append((f"{split}{each}", happy, sad))
    features, table = folder / "synthetic.pkl", folder / "emotions.csv"
    features.write_bytes(pickle.dumps(content))
    pd.DataFrame(emotions, columns=["video", "happy", "sad"]).to_csv(table, index=False)
    return features, table


@click.command(help=__doc__)
@click.option("--data", nargs=3, type=click.Path(path_type=Path), metavar="PICKLE COMMENTS MODEL")
@click.option("--epochs", default=20, show_default=True)
def main(data: tuple[Path, Path, Path] | None, epochs: int) -> None:
    try:
        if data:
            table = pd.concat([fuse(data[0], data[1], model=data[2], epochs=epochs), PRINTED])
        else:
            print("STAND-IN: synthetic sequences, a small network. Not comparable with Table 6.")
            with tempfile.TemporaryDirectory() as folder:
                features, emotions = synthetic(Path(folder), crossmodal=2, mood=1)
                table = fuse(features, emotions=emotions, epochs=epochs, **SMALL)
    except InputError as error:
        raise click.ClickException(str(error)) from error
    print(table.round(3).to_string(index=False))


if __name__ == "__main__":
    main()
