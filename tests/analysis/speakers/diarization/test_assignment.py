from itertools import product

import numpy as np
import pytest

from peakfinder.analysis.speakers.diarization import Voices
from peakfinder.analysis.speakers.diarization.assignment import (
    CHANGE_COST,
    CHANGE_COST_AT_PAUSE,
    assign,
)
from peakfinder.analysis.speakers.diarization.speech import Speech


@pytest.mark.parametrize("seed", range(8))
def test_the_path_is_the_best_of_all(seed):
    rng = np.random.default_rng(seed)
    embeddings = rng.normal(size=(12, 3)).astype(np.float16)
    steps = np.array([0, 1, 2, 3, 8, 9, 10])
    known = np.array([-1, -1, 2 if seed % 2 else -1, -1, -1, -1, -1])
    heard = embeddings[steps].astype(float)
    scores = 3 * heard / np.linalg.norm(heard, axis=1).mean()
    costs = np.where(np.diff(steps) > 1, CHANGE_COST_AT_PAUSE, CHANGE_COST)
    paths = np.array(list(product(range(3), repeat=len(steps))))
    paths = paths[((paths == known) | (known < 0)).all(axis=1)]
    totals = scores[np.arange(len(steps)), paths].sum(axis=1) - (np.diff(paths) != 0) @ costs

    speech = Speech(steps, np.ones(len(steps)), Voices(np.ones(12), embeddings, np.zeros(12)))
    found = assign(speech, 3 * np.eye(3, dtype=np.float32), known)
    assert found.tolist() == paths[totals.argmax()].tolist()
