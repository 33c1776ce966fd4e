"""Training MulT, and the measures of Table 6 in Ding et al."""

from collections.abc import Mapping
from copy import deepcopy
from dataclasses import dataclass

import numpy as np
import torch
from sklearn.metrics import f1_score
from torch import Tensor

from peakfinder.comments.agreement import agreement
from peakfinder.comments.fusion_data import Clips
from peakfinder.comments.fusion_network import MulT
from peakfinder.errors import InputError
from peakfinder.io.progress import progress

_CLIP_NORM = 1.0


@dataclass(frozen=True, kw_only=True)
class Schedule:
    """The defaults are those of Tsai et al. for MOSEI."""

    epochs: int = 20
    batch_size: int = 16
    learning_rate: float = 1e-3
    width: int = 40
    heads: int = 8
    layers: int = 4
    seed: int = 0

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            if not (value > 0 or (name, value) == ("seed", 0)):
                raise InputError(f"--{name.replace('_', '-')} must be positive, not {value}.")
        if self.width % self.heads or self.width % 2:
            raise InputError(f"--width must be even and a multiple of the {self.heads} heads.")


def measures(predicted: np.ndarray, truth: np.ndarray) -> dict[str, float]:
    """The two-class measures leave out neutral clips, as in MulT. True classes weight the F1."""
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


def _batch(sequences: np.ndarray, rows: np.ndarray, device: torch.device) -> Tensor:
    """COVAREP's features hold -inf, which MulT reads as 0. Steps that only pad are dropped."""
    values = np.nan_to_num(sequences[rows].astype(np.float32), posinf=0, neginf=0)
    real = np.flatnonzero(values.any(axis=(0, 2)))
    steps = slice(real[0], real[-1] + 1) if len(real) else slice(1)
    return torch.from_numpy(values[:, steps]).to(device)


def fit_and_predict(
    splits: Mapping[str, Clips],
    emotions: Mapping[str, np.ndarray],
    schedule: Schedule,
    device: torch.device,
    label: str,
) -> np.ndarray:
    """The test clips' sentiment, from the epoch with the least error on the validation clips.

    `emotions` has a row for each clip of each split; without columns, this is plain MulT.
    """

    def forward(split: str, rows: np.ndarray) -> Tensor:
        sequences = [_batch(each, rows, device) for each in splits[split].sequences]
        return network(sequences, torch.from_numpy(emotions[split][rows]).float().to(device))

    def batches(rows: np.ndarray) -> list[np.ndarray]:
        return np.split(rows, range(schedule.batch_size, len(rows), schedule.batch_size))

    @torch.no_grad()
    def predict(split: str) -> np.ndarray:
        network.eval()
        parts = [forward(split, rows) for rows in batches(np.arange(len(splits[split])))]
        return torch.cat(parts).cpu().numpy()

    train, order = splits["train"], np.random.default_rng(schedule.seed)
    with torch.random.fork_rng(), progress(label, schedule.epochs * len(train)) as advance:
        torch.manual_seed(schedule.seed)
        network = MulT(
            [each.shape[2] for each in train.sequences],
            emotions["train"].shape[1],
            width=schedule.width,
            heads=schedule.heads,
            layers=schedule.layers,
        ).to(device)
        optimiser = torch.optim.Adam(network.parameters(), schedule.learning_rate, fused=True)
        least, best = np.inf, None
        for _ in range(schedule.epochs):
            network.train()
            for rows in batches(order.permutation(len(train))):
                truth = torch.from_numpy(train.sentiment[rows]).to(device)
                optimiser.zero_grad()
                (forward("train", rows) - truth).abs().mean().backward()
                torch.nn.utils.clip_grad_norm_(network.parameters(), _CLIP_NORM)
                optimiser.step()
                advance(len(rows))
            if (error := np.abs(predict("valid") - splits["valid"].sentiment).mean()) < least:
                least, best = error, deepcopy(network.state_dict())
    if best is None:
        raise InputError("Training diverged. Lower --learning-rate, or scale the features down.")
    network.load_state_dict(best)
    return predict("test")
