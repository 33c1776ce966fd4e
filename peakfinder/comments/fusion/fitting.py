"""Training MulT, and the measures of Table 6 in Ding et al."""

from collections.abc import Mapping
from copy import deepcopy

import numpy as np
import torch
from sklearn.metrics import f1_score
from torch import Tensor

from peakfinder.comments.affect.agreement import agreement
from peakfinder.comments.fusion.network import MulT
from peakfinder.comments.fusion.options import FusionOptions
from peakfinder.comments.fusion.segments import Segments
from peakfinder.errors import InputError
from peakfinder.io.progress import progress

_MAX_GRADIENT_NORM = 1.0  # Tsai et al.'s for MOSEI


def sentiment_measures(predicted: np.ndarray, truth: np.ndarray) -> dict[str, float]:
    """The two-class measures leave out neutral segments, as in MulT. True classes weight the F1."""
    seven = np.rint(predicted.clip(-3, 3)) == np.rint(truth.clip(-3, 3))
    guessed, positive = predicted[truth != 0] > 0, truth[truth != 0] > 0
    fit = agreement(predicted[:, None], truth[:, None], np.zeros(1))
    return {
        "acc7": 100 * float(seven.mean()),
        "acc2": 100 * float(np.mean(guessed == positive)) if len(positive) else np.nan,
        "f1": 100 * f1_score(positive, guessed, average="weighted") if len(positive) else np.nan,
        "mae": fit.mae.item(),
        "corr": fit.correlation.item(),
    }


def _batch_tensor(sequences: np.ndarray, rows: np.ndarray, device: torch.device) -> Tensor:
    """COVAREP's features hold -inf, which MulT reads as 0. Steps that only pad are dropped."""
    values = np.nan_to_num(sequences[rows].astype(np.float32), posinf=0, neginf=0)
    unpadded = np.flatnonzero(values.any(axis=(0, 2)))
    steps = slice(unpadded[0], unpadded[-1] + 1) if len(unpadded) else slice(1)
    return torch.from_numpy(values[:, steps]).to(device)


def fit_and_predict(
    splits: Mapping[str, Segments],
    emotions: Mapping[str, np.ndarray],
    options: FusionOptions,
    device: torch.device,
    label: str,
) -> np.ndarray:
    """The test segments' sentiment, from the epoch with the least error on the validation segments.

    `emotions` has a row for each segment of each split; without columns, this is plain MulT.
    """

    def forward(split: str, rows: np.ndarray) -> Tensor:
        sequences = [_batch_tensor(each, rows, device) for each in splits[split].sequences]
        return network(sequences, torch.from_numpy(emotions[split][rows]).float().to(device))

    def batches(rows: np.ndarray) -> list[np.ndarray]:
        return np.split(rows, range(options.batch_size, len(rows), options.batch_size))

    @torch.no_grad()
    def predict(split: str) -> np.ndarray:
        network.eval()
        parts = [forward(split, rows) for rows in batches(np.arange(len(splits[split])))]
        return torch.cat(parts).cpu().numpy()

    train, order = splits["train"], np.random.default_rng(options.seed)
    with torch.random.fork_rng(), progress(label, options.epochs * len(train)) as advance:
        torch.manual_seed(options.seed)
        network = MulT(
            [each.shape[2] for each in train.sequences],
            emotions["train"].shape[1],
            width=options.width,
            heads=options.heads,
            layers=options.layers,
        ).to(device)
        optimiser = torch.optim.Adam(network.parameters(), options.learning_rate, fused=True)
        least, best = np.inf, None
        for _ in range(options.epochs):
            network.train()
            for rows in batches(order.permutation(len(train))):
                truth = torch.from_numpy(train.sentiment[rows]).to(device)
                optimiser.zero_grad()
                (forward("train", rows) - truth).abs().mean().backward()
                torch.nn.utils.clip_grad_norm_(network.parameters(), _MAX_GRADIENT_NORM)
                optimiser.step()
                advance(len(rows))
            if (error := np.abs(predict("valid") - splits["valid"].sentiment).mean()) < least:
                least, best = error, deepcopy(network.state_dict())
    if best is None:
        raise InputError("Training diverged. Lower --learning-rate, or scale the features down.")
    network.load_state_dict(best)
    return predict("test")
