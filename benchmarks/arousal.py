"""How well arousal tells angry and happy clips from neutral and sad ones, beside mean pitch.

    python -m benchmarks.arousal DATA [choose|report]

DATA is the folder of recipes/sounds/README.md. The AUC pools all speakers of a corpus, and no
corpus here took part in training.
"""

import sys
import time
from pathlib import Path

import numpy as np
import parselmouth
from sklearn.metrics import roc_auc_score

from benchmarks.sounds import by_telephone, spectrogram
from peakfinder.analysis.arousal import rate_arousal
from recipes.arousal.corpora import CORPORA
from recipes.network.corpora import RATE_HZ, load
from recipes.network.spectra import BANDS, FRAME_RATE_HZ, FRAMES_PER_STEP

SPEECH_WITHIN_DB = 25  # of a clip's loudest step


def mean_arousal(levels: np.ndarray) -> float:
    loudest = np.maximum.reduceat(levels.max(axis=1), np.arange(0, len(levels), FRAMES_PER_STEP))
    return float(rate_arousal(levels)[loudest > loudest.max() - SPEECH_WITHIN_DB].mean())


def mean_pitch(samples: np.ndarray) -> float:
    """Praat's mean at its standard settings, in Hz; 0 for a clip without a voiced frame."""
    hertz = parselmouth.Sound(samples.astype(float), RATE_HZ).to_pitch().selected_array["frequency"]
    return float(hertz.sum() / max(np.count_nonzero(hertz), 1))


def measure(samples: np.ndarray) -> dict[str, float]:
    return {
        "arousal": mean_arousal(spectrogram(samples)),
        "by telephone": mean_arousal(spectrogram(by_telephone(samples))),
        "40 dB fainter": mean_arousal(spectrogram(samples / 100)),
        "mean pitch": mean_pitch(samples),
    }


def main(root: Path, use: str) -> None:
    for corpus in CORPORA[use]:
        high, low = corpus(root)
        rows = [measure(load(clip.path)) for clip in high + low]
        is_high = np.arange(len(rows)) < len(high)
        columns = {name: np.array([row[name] for row in rows]) for name in rows[0]}
        cells = (f"{name} {roc_auc_score(is_high, values):.3f}" for name, values in columns.items())
        means = (f"{columns['arousal'][side].mean():.2f}" for side in (is_high, ~is_high))
        print(f"{corpus.__name__}, {len(rows)} clips, AUC: {'; '.join(cells)}")
        print(f"  mean arousal of the high and the low clips: {', '.join(means)}")
    hour = np.resize(spectrogram(load(high[0].path)), (3600 * FRAME_RATE_HZ, BANDS))
    started = time.process_time()
    rate_arousal(hour)
    print(f"An hour takes {time.process_time() - started:.2f} CPU s")


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2] if len(sys.argv) > 2 else "report")
