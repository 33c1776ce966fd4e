"""YAMNet (Plakal and Ellis 2019; Apache-2.0), which says what a clip holds.

It only chooses and labels the training clips. The file is its makers', from their repository.
"""

from pathlib import Path

import numpy as np
from ai_edge_litert.interpreter import Interpreter

from recipes.network.corpora import RATE_HZ

REPOSITORY = "tflite-support/tensorflow_lite_support"
MODEL = "cc/test/testdata/task/audio/yamnet_audio_classifier_with_metadata.tflite"
CLASS_NAMES = "metadata/python/tests/testdata/audio_classifier/yamnet_521_labels.txt"
PATCH_SAMPLES = 15_600
PATCH_HOP_S = 0.5


def class_names(root: Path) -> list[str]:
    return (root / REPOSITORY / CLASS_NAMES).read_text(encoding="utf-8").splitlines()


class Teacher:
    def __init__(self, root: Path) -> None:
        self._model = Interpreter(str(root / REPOSITORY / MODEL), num_threads=1)
        self._model.allocate_tensors()
        self._input = self._model.get_input_details()[0]["index"]
        self._output = self._model.get_output_details()[0]["index"]

    def score(self, samples: np.ndarray) -> np.ndarray:
        """Return (patches, classes), 0 to 1. Patch `i` is centred on the `i`th half second."""
        hop = int(PATCH_HOP_S * RATE_HZ)
        scaled = samples * (0.7 / (np.abs(samples).max() + 1e-9))
        padded = np.pad(scaled, ((PATCH_SAMPLES - hop) // 2, PATCH_SAMPLES)).astype(np.float32)
        scores = []
        for start in range(0, len(samples), hop):
            self._model.set_tensor(self._input, padded[start : start + PATCH_SAMPLES])
            self._model.invoke()
            scores.append(self._model.get_tensor(self._output)[0])
        return np.array(scores, np.float16)
