import numpy as np
import pytest

from peakfinder.analysis.arousal import rate_arousal
from peakfinder.analysis.spectrogram import BANDS
from tests.analysis.spectrograms import read, spectrogram


@pytest.mark.parametrize(("frames", "steps"), [(0, 0), (1, 1), (5, 1), (6, 2), (2500, 500)])
def test_each_step_has_a_rating_from_0_to_1(frames, steps):
    levels = np.random.default_rng(0).uniform(-120, 0, (frames, BANDS)).astype(np.float16)
    ratings = rate_arousal(levels)
    assert ratings.shape == (steps,)
    assert np.all((ratings >= 0) & (ratings <= 1))


def test_the_recording_level_does_not_matter(shared):
    samples = read(shared / "data/speech/reading.mp3", 20)
    loud, faint = (rate_arousal(spectrogram(gain * samples)) for gain in (1, 0.01))
    np.testing.assert_allclose(faint, loud, atol=0.03)


def test_an_angry_man_rates_above_a_woman_who_reads_and_a_grave_address(shared, unpacked):
    """EmoDB trained the network, but the two calm voices did not."""
    angry = np.concatenate([read(p) for p in sorted(unpacked("emodb").rglob("03*W?.flac"))])
    assert rate_arousal(spectrogram(angry)).mean() > 0.7
    for name in ("reading.mp3", "address.flac"):
        assert rate_arousal(spectrogram(read(shared / "data/speech" / name, 30))).mean() < 0.5
