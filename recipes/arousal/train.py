"""Train the network that rates arousal. recipes/sounds/README.md lists what DATA holds.

No source has ratings of arousal, so each emotion gets a target by its usual place on that axis.
The targets and the sources' shares are set by hand.
"""

import random
from pathlib import Path
from typing import NamedTuple

import click
import numpy as np
import torch

from recipes.network import augment
from recipes.network.export import export
from recipes.network.spectra import BANDS, FRAMES_PER_STEP, to_decibels
from recipes.sounds.bursts import bursts, speaker_and_prompt
from recipes.sounds.fitting import fit, logits
from recipes.sounds.model import StepNetwork
from recipes.sounds.pieces import Piece, whole
from recipes.sounds.pools import speech
from recipes.sounds.scenes import vary

EXAMPLES, EXAMPLE_FRAMES = 48, 130
LICENCE = "CC-BY-4.0"
# Anger, joy, fear, disgust, neutral, boredom and sadness.
EMODB_TARGETS = {"W": 0.95, "F": 0.85, "A": 0.7, "E": 0.5, "N": 0.22, "L": 0.12, "T": 0.05}
EMOGATOR_TARGETS = {
    **dict.fromkeys((3, 13, 15, 19, 30), 0.9),  # anger, elation, fear, pain and triumph
    **dict.fromkeys((11, 27, 28), 0.75),  # distress and both surprises
    **dict.fromkeys((5, 17, 21), 0.35),  # confusion, interest and realisation
    **dict.fromkeys((7, 9, 16, 18, 25, 26), 0.1),  # contentment, disappointment, guilt ...
}
PLAIN_TARGET, RAISED_TARGET = 0.25, 0.75  # of read speech, and of the same with a raised voice
SHARES = {"emodb": 7, "emogator": 9, "readers": 1.4, "learners": 1, "commands": 0.4, "raised": 1.4}
SOUNDING_WITHIN_DB = 25  # of an example's loudest step; the other steps have no target


class Rated(NamedTuple):
    piece: Piece
    target: float


def load_sources(root: Path) -> dict[str, list[Rated]]:
    sources = {}
    for name, clips in speech(root).items():
        target = RAISED_TARGET if name == "raised" else PLAIN_TARGET
        sources[name] = [
            Rated(whole(c), EMODB_TARGETS[Path(c.name).stem[5]] if name == "emodb" else target)
            for c in clips
        ]
    prompted = ((clip, speaker_and_prompt(clip)[1]) for clip in bursts(root))
    sources["emogator"] = [
        Rated(whole(clip), EMOGATOR_TARGETS[p]) for clip, p in prompted if p in EMOGATOR_TARGETS
    ]
    return sources


def _example(piece: Piece) -> np.ndarray:
    """Return a stretch of the piece in mel power, at another speed and with another voice."""
    frames = np.arange(0, len(piece.log_mel) - 0.5, 2 ** random.uniform(-0.2, 0.2)).astype(int)
    spare = len(frames) - EXAMPLE_FRAMES
    frames = frames[random.randint(0, max(spare, 0)) :][:EXAMPLE_FRAMES]
    power = np.zeros((EXAMPLE_FRAMES, BANDS), np.float32)
    at = random.randint(0, max(-spare, 0))
    power[at : at + len(frames)] = vary(piece.log_mel, frames, random.randint(-2, 2))
    return power


def draw_batch(sources: dict[str, list[Rated]]) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
    """Return the network's inputs, each example's target, and the weight of each of its steps."""
    names = random.choices(list(SHARES), list(SHARES.values()), k=EXAMPLES)
    chosen = [random.choice(sources[name]) for name in names]
    power = torch.from_numpy(np.stack([_example(rated.piece) for rated in chosen]))
    level = to_decibels(power.sum(2).unflatten(1, (-1, FRAMES_PER_STEP)).mean(2))
    is_sounding = level >= level.amax(1, keepdim=True) - SOUNDING_WITHIN_DB
    targets = torch.tensor([rated.target for rated in chosen])
    return augment.degrade(power), targets, is_sounding / is_sounding.sum(1, keepdim=True)


def new_network() -> StepNetwork:
    return StepNetwork(1, channels=16, width=64, dilations=(1, 2, 4))


def train(sources: dict[str, list[Rated]], output: Path, updates: int) -> None:
    network = new_network()

    def draw_loss() -> torch.Tensor:
        log_mel, targets, weights = draw_batch(sources)
        scores = logits(network, log_mel)[..., 0]
        losses = torch.nn.functional.binary_cross_entropy_with_logits(
            scores, targets[:, None].expand_as(scores), reduction="none"
        )
        return (losses * weights).sum(1).mean()

    fit(network, draw_loss, updates, output.with_suffix(".pt"))
    difference = export(torch.nn.Sequential(network, torch.nn.Sigmoid()), output, LICENCE)
    click.echo(f"{output} differs from the trained network by {difference:.4f} at most.")


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("output", type=click.Path(path_type=Path))
@click.option("--updates", default=3000, show_default=True)
def main(data: Path, output: Path, updates: int) -> None:
    random.seed(0)
    torch.manual_seed(0)
    train(load_sources(data), output, updates)


if __name__ == "__main__":
    main()
