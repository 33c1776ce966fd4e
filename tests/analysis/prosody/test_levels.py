"""Loud sounds that are not speech set no reference for the speech."""

import numpy as np
import pytest
import soundfile

from peakfinder.analysis import prosody
from peakfinder.audio import open_recording
from peakfinder.settings import Settings

RATE = 16_000
TIME = np.arange(RATE // 2) / RATE
SOUNDS = {
    "click": np.ones(80),
    "crack": np.random.default_rng(0).uniform(-1, 1, 320),
    "knock": np.sin(2 * np.pi * 150 * TIME) * np.exp(-TIME / 0.05),
    "beep": np.sin(2 * np.pi * 440 * TIME),
}


@pytest.mark.parametrize("second", [0.5, 9, 14.3])
@pytest.mark.parametrize("sound", SOUNDS)
def test_a_full_scale_sound_in_quiet_speech_changes_nothing_elsewhere(shared, sound, second):
    speech = soundfile.read(shared / "data/speech/address.flac", 20 * RATE, start=10 * RATE)[0]
    quiet = np.concatenate([np.random.default_rng(0).normal(0, 1e-5, 2 * RATE), 0.03 * speech])
    struck = quiet.copy()
    struck[round(second * RATE) :][: len(SOUNDS[sound])] += SOUNDS[sound]
    before, after = (
        prosody.measure(open_recording(each, sample_rate=RATE), Settings())[0]
        for each in (quiet, struck)
    )
    far = np.abs(before.times - second - 0.25) > 0.75
    assert before.nuclei[far].sum() > 25
    np.testing.assert_array_equal(after.nuclei[far], before.nuclei[far])
    np.testing.assert_array_equal(after.pitch_hz[far], before.pitch_hz[far])
