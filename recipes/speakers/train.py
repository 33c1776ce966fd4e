"""Train the embedder or the speech detector, or write both as one ONNX file.

python -m recipes.speakers.train DATA WORK embedder|detector|export

WORK holds voices.npz and other.npz, and gets the checkpoints and voices.onnx. A run that was
stopped goes on from its checkpoint.
"""

import argparse
import time
from collections.abc import Callable
from pathlib import Path

import torch
from torch import nn
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy, normalize, one_hot

from recipes.network.export import export
from recipes.speakers.effort import fit_effort
from recipes.speakers.model import DIMENSIONS, Embedder, SpeechDetector, VoiceNetwork
from recipes.speakers.scenes import Scenes
from recipes.speakers.voices import Voices

# Set by hand, but for the whitening.
UPDATES = {"embedder": 14_000, "detector": 3_000}
BATCH_FRAMES = 6_000
EXAMPLE_FRAMES = (50, 60, 100, 60)
SCENE_FRAMES = 200
LEARNING_RATE, WEIGHT_DECAY = 3e-3, 0.1
WARM_UPDATES, COOLING_SHARE = 50, 0.6  # the rate rises, stays, and falls to zero
MARGIN, SCALE = 0.15, 30  # of the additive-margin softmax (Wang et al. 2018)
MARGIN_UPDATES = 3_000  # over which the margin grows
WHITENING = 0.5  # from none to full; chosen on the tuning talks
CHECKPOINT_UPDATES = 250


def fit(parts: nn.Module, loss: Callable[[int], torch.Tensor], updates: int, file: Path) -> None:
    """Lower the loss of each update's batch. The network is the first of `parts`."""
    hidden = {name for name, each in parts[0].named_parameters("0") if _is_matrix(each)}
    matrices = [each for name, each in parts.named_parameters() if name in hidden]
    others = [each for name, each in parts.named_parameters() if name not in hidden]
    optimisers = (
        torch.optim.Muon(matrices, weight_decay=WEIGHT_DECAY, adjust_lr_fn="match_rms_adamw"),
        torch.optim.AdamW(others, weight_decay=WEIGHT_DECAY, fused=True),
    )
    done, total = 0, 0.0
    if file.exists():
        saved = torch.load(file)
        parts.load_state_dict(saved["parts"])
        done = saved["update"]
    torch.manual_seed(done)
    for update in range(done + 1, updates + 1):
        share = min((update - done) / WARM_UPDATES, 1, (1 - update / updates) / COOLING_SHARE)
        parts.zero_grad()
        value = loss(update)
        value.backward()
        for optimiser in optimisers:
            optimiser.param_groups[0]["lr"] = LEARNING_RATE * share
            optimiser.step()
        total += value.item() / CHECKPOINT_UPDATES
        if update % CHECKPOINT_UPDATES == 0 or update == updates:
            print(f"{update}: loss {total:.3f}, {time.process_time():.0f} CPU s", flush=True)
            torch.save({"parts": parts.state_dict(), "update": update}, file)
            total = 0.0


def _is_matrix(parameter: torch.Tensor) -> bool:
    return parameter.ndim == 2 and len(parameter) > 2


def in_bfloat16(network: Callable[..., torch.Tensor], log_mel: torch.Tensor) -> torch.Tensor:
    with torch.autocast("cpu", torch.bfloat16):
        return network(log_mel).float()


def train_embedder(work: Path, updates: int) -> None:
    """Teach the network to tell the training voices apart."""
    voices, network = Voices(work / "voices.npz"), Embedder()
    centres = nn.Linear(DIMENSIONS, voices.count, bias=False)

    def loss(update: int) -> torch.Tensor:
        frames = EXAMPLE_FRAMES[update % len(EXAMPLE_FRAMES)]
        voice = voices.draw(BATCH_FRAMES // frames)
        pooled = in_bfloat16(network.pooled, voices.examples(voice, frames))
        cosines = normalize(pooled - pooled.mean(0)) @ normalize(centres.weight).T
        margin = MARGIN * min(1, update / MARGIN_UPDATES)
        return cross_entropy(SCALE * (cosines - margin * one_hot(voice, voices.count)), voice)

    fit(nn.Sequential(network, centres), loss, updates, work / "embedder.pt")


def train_detector(work: Path, updates: int) -> None:
    scenes, network = Scenes(Voices(work / "voices.npz"), work / "other.npz"), SpeechDetector()

    def loss(_: int) -> torch.Tensor:
        log_mel, speech = scenes.batch(BATCH_FRAMES // SCENE_FRAMES, SCENE_FRAMES)
        return binary_cross_entropy_with_logits(in_bfloat16(network, log_mel)[..., 0], speech)

    fit(nn.Sequential(network), loss, updates, work / "detector.pt")


@torch.no_grad()
def normalise(embedder: Embedder, voices: Voices) -> None:
    """Centre the embeddings, and shrink the directions in which one voice varies most."""
    embedder.eval()
    pairs = []
    for _ in range(10):
        voice = voices.draw(80)
        pairs.append(torch.stack([embedder.pooled(voices.examples(voice, 200)) for _ in range(2)]))
    first, second = torch.cat(pairs, 1)
    within = (first - second).T.cov()
    within = torch.eye(DIMENSIONS).lerp(within * DIMENSIONS / within.trace(), WHITENING)
    variances, directions = torch.linalg.eigh(within)
    mean, whiten = (first + second).mean(0) / 2, (directions / variances.sqrt()).T
    whiten /= ((first - mean) @ whiten.T).norm(dim=1).mean()
    layer = embedder.embedding
    layer.weight.copy_(whiten @ layer.weight)
    layer.bias.copy_(whiten @ (layer.bias - mean))


def write(work: Path, data: Path) -> None:
    detector, embedder = SpeechDetector(), Embedder()
    for name, network in (("detector", detector), ("embedder", embedder)):
        saved = torch.load(work / f"{name}.pt")["parts"]
        network.load_state_dict({key[2:]: saved[key] for key in saved if key.startswith("0.")})
    voices = Voices(work / "voices.npz")
    normalise(embedder, voices)
    network = VoiceNetwork(detector, embedder, fit_effort(embedder, voices, data))
    difference = export(network, work / "voices.onnx", "CC-BY-SA-4.0")
    print(f"The file's outputs differ from the networks' by up to {difference:.4f}.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("step", choices=[*UPDATES, "export"])
    parser.add_argument("--updates", type=int)
    arguments = parser.parse_args()
    torch.manual_seed(0)
    torch.set_flush_denormal(True)
    if arguments.step == "export":
        write(arguments.work, arguments.data)
    else:
        train = train_embedder if arguments.step == "embedder" else train_detector
        train(arguments.work, arguments.updates or UPDATES[arguments.step])


if __name__ == "__main__":
    main()
