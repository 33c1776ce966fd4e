"""Hearing laughter, crying, screams, applause, coughs and music, also over speech."""

from pathlib import Path

import numpy as np

from peakfinder.analysis.network import run_network
from peakfinder.analysis.sounds.events import find_events
from peakfinder.analysis.spectrogram import FRAME_RATE_HZ
from peakfinder.core.sounds import Sound

NETWORK = Path(__file__).with_name("sounds.onnx")
CONTEXT_STEPS = 31  # what recipes/sounds/model.py sees to each side


def detect_sounds(log_mel: np.ndarray) -> list[Sound]:
    """Return the events in a recording's spectrogram, in order of their start."""
    chances = run_network(NETWORK, log_mel, context_steps=CONTEXT_STEPS)
    return find_events(chances, len(log_mel) / FRAME_RATE_HZ)
