"""What the shipped network hears in each step of 100 ms: whether it is speech, and what voice."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from peakfinder.analysis.network import run_network
from peakfinder.core.series import in_ranges, moving_mean

NETWORK = Path(__file__).with_name("voices.onnx")
CONTEXT_STEPS = 20  # how far the network looks to each side (recipes/speakers/model.py)

# Chosen on the tuning talks (recipes/speakers/talks.py). Real speech is sure of itself now and
# then, and music or a stray sound seldom is.
SURE_CHANCE = 0.85
NEARBY_STEPS = 20  # on each side
MOST_CHANCE_ALONE = 0.25  # of a step with no sure speech nearby


@dataclass(frozen=True, eq=False)
class Voices:
    """A row for each step. The embeddings describe people's voices, so they are never stored."""

    speech: np.ndarray  # the chance that the step is speech, 0 to 1
    embeddings: np.ndarray  # float16; a stretch of speech is embedded as the sum of its rows
    effort: np.ndarray  # its mean over a stretch is about 0 for calm speech and 1 for shouting


def hear_voices(log_mel: np.ndarray) -> Voices:
    """Run the network on a spectrogram of shape (frames, bands), in dB."""
    outputs = run_network(NETWORK, log_mel, context_steps=CONTEXT_STEPS, dtype=np.float16)
    speech = outputs[:, 0].astype(np.float32)
    sure = np.flatnonzero(smoothed(speech) > SURE_CHANCE)
    alone = ~in_ranges(sure - NEARBY_STEPS, sure + NEARBY_STEPS + 1, len(speech))
    speech[alone] = speech[alone].clip(max=MOST_CHANCE_ALONE)
    return Voices(speech, embeddings=outputs[:, 2:], effort=outputs[:, 1])


def smoothed(chance: np.ndarray) -> np.ndarray:
    """The chance of speech over three steps."""
    return moving_mean(chance, 1)
