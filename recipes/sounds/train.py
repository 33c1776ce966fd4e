"""Train the network that hears sounds. README.md beside this file lists what DATA holds."""

import random
from pathlib import Path

import click
import torch

from peakfinder.core.sounds import SOUND_KINDS
from recipes.network.export import export
from recipes.sounds.fitting import fit, logits
from recipes.sounds.model import StepNetwork
from recipes.sounds.pools import load_pools
from recipes.sounds.scenes import draw_batch

EXAMPLES = 32
LICENCE = "CC-BY-SA-4.0"


def new_network() -> StepNetwork:
    return StepNetwork(len(SOUND_KINDS), channels=32, width=128, dilations=(1, 2, 4, 8))


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("output", type=click.Path(path_type=Path))
@click.option("--updates", default=12_000, show_default=True)
@click.option("--start", type=click.Path(exists=True), help="A checkpoint to go on from.")
def main(data: Path, output: Path, updates: int, start: str | None) -> None:
    random.seed(updates)
    torch.manual_seed(updates)
    pools, network = load_pools(data), new_network()
    for kind, sources in pools.items():
        click.echo(f"{kind}: {sorted({len(pieces) for pieces in sources})} pieces")
    if start:
        network.load_state_dict(torch.load(start, weights_only=True))

    def draw_loss() -> torch.Tensor:
        log_mel, labels = draw_batch(pools, EXAMPLES)
        scores = logits(network, log_mel)
        return torch.nn.functional.binary_cross_entropy_with_logits(scores, labels)

    fit(network, draw_loss, updates, output.with_suffix(".pt"))
    difference = export(torch.nn.Sequential(network, torch.nn.Sigmoid()), output, LICENCE)
    click.echo(f"{output} differs from the trained network by {difference:.4f} at most.")


if __name__ == "__main__":
    main()
