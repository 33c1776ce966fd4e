"""Arousal from the voice alone, on one scale across speakers, languages and recording levels."""

from pathlib import Path

import numpy as np

from peakfinder.analysis.network import run_network

NETWORK = Path(__file__).with_name("arousal.onnx")
CONTEXT_STEPS = 23  # what the network of recipes/arousal/train.py sees to each side


def rate_arousal(log_mel: np.ndarray) -> np.ndarray:
    """Rate each step of a spectrogram, from 0 (calm) to 1 (highly aroused).

    A rating means something only where someone speaks, and is meant to be averaged over seconds.
    """
    return run_network(NETWORK, log_mel, context_steps=CONTEXT_STEPS)[:, 0]
