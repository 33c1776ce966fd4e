"""Read the vocal effort off the embedder's first layers, by ridge regression.

It learns from voices raised by `voices.py`, and from the training actors' real emotions.
"""

from pathlib import Path

import torch
from torch import nn

from recipes.network import augment, corpora
from recipes.network.spectra import mel_power
from recipes.speakers.model import FEATURES, Embedder
from recipes.speakers.prepare import is_held_out
from recipes.speakers.voices import Voices, draw_efforts

# All set by hand.
EFFORT_OF_EMOTION = {"W": 1.0, "F": 0.9, "A": 0.7, "E": 0.4, "N": 0.0, "L": 0.0, "T": 0.0}
FRAMES = 100
ROUNDS, SYNTHETIC_EXAMPLES = 5, 300  # a round has these, and every acted clip once
RIDGE = 0.003  # per example


@torch.no_grad()
def fit_effort(embedder: Embedder, voices: Voices, data: Path) -> nn.Linear:
    """Return the layer that gives a step's effort from its features."""
    clips = [clip for clip in corpora.emodb(data) if not is_held_out(clip.speaker)]
    powers = (mel_power(corpora.load(clip.path)) for clip in clips)
    acted = torch.stack([power[torch.arange(FRAMES) % len(power)] for power in powers])
    features, efforts = [], []
    for _ in range(ROUNDS):
        voice, effort = voices.draw(SYNTHETIC_EXAMPLES), draw_efforts(SYNTHETIC_EXAMPLES)
        calm = ~voices.already_emotional[voice % len(voices.frames)]
        for power in (acted, voices.speak(voice[calm], effort[calm], FRAMES, whispered_share=0)):
            features.append(embedder.features(augment.degrade(power)).mean(1))
        efforts += [torch.tensor([EFFORT_OF_EMOTION[c.emotion] for c in clips]), effort[calm, 0, 0]]
    x, y = torch.cat(features), torch.cat(efforts)
    covariance = x.T.cov() + RIDGE * torch.eye(FEATURES)
    layer = nn.Linear(FEATURES, 1)
    layer.weight[0] = torch.linalg.solve(covariance, (x - x.mean(0)).T @ y / len(y))
    layer.bias[0] = y.mean() - x.mean(0) @ layer.weight[0]
    return layer
