import numpy as np
import pytest
from scipy import signal

from peakfinder.analysis import arousal, network, sounds
from peakfinder.analysis.sounds import detect_sounds
from peakfinder.analysis.spectrogram import BANDS, RATE_HZ
from tests.analysis.spectrograms import read, spectrogram


def applause(seconds):
    """Synthetic: 60 claps a second, in a hall."""
    rng = np.random.default_rng(0)
    count = seconds * RATE_HZ
    claps = (rng.random(count) < 60 / RATE_HZ) * rng.lognormal(0, 0.6, count)
    time = np.arange(RATE_HZ // 2) / RATE_HZ
    ring = rng.normal(size=len(time)) * (np.exp(-time / 0.005) + 0.15 * np.exp(-time / 0.12))
    band = signal.butter(1, (800, 2500), "bandpass", fs=RATE_HZ, output="sos")
    return signal.sosfilt(band, signal.oaconvolve(claps, ring)[:count])


def music(seconds):
    """Synthetic: plucked chords, two a second."""
    time = np.arange(RATE_HZ // 2) / RATE_HZ
    chords = [
        sum(
            np.sin(2 * np.pi * 196 * 2 ** ((root + note) / 12) * k * time)
            * np.exp(-2 * k * time)
            / k
            for note in (-12, 0, 4, 7)
            for k in range(1, 8)
        )
        for root in np.resize([0, 5, 7, 5, 0, -2], 2 * seconds)
    ]
    return np.concatenate(chords)


@pytest.fixture(scope="module")
def talk(shared):
    return read(shared / "data/speech/reading.mp3", 60)


@pytest.mark.parametrize("gain", [1, 0.01])
@pytest.mark.parametrize("speech_under_it", [0, 1])
@pytest.mark.parametrize("make", [applause, music])
def test_a_sound_is_found_at_its_time(talk, make, speech_under_it, gain):
    mix, sound, place = talk[: 20 * RATE_HZ].copy(), make(6), slice(7 * RATE_HZ, 13 * RATE_HZ)
    mix[place] = speech_under_it * mix[place] + sound * talk.std() / sound.std()
    (found,) = detect_sounds(spectrogram(gain * mix))
    assert found.kind == make.__name__
    assert (found.start, found.end) == pytest.approx((7, 13), abs=0.6)


def test_reading_and_an_address_have_no_sounds(talk, shared):
    assert detect_sounds(spectrogram(talk)) == []
    assert detect_sounds(spectrogram(read(shared / "data/speech/address.flac"))) == []


@pytest.mark.parametrize("frames", [0, 1, 7, 100, 3000])
def test_silence_of_any_length_has_no_sounds(frames):
    assert detect_sounds(np.full((frames, BANDS), -120, np.float16)) == []


@pytest.mark.parametrize("pole", [0, 0.9, 0.99])
def test_hiss_and_rumble_are_no_sounds(pole):
    noise = signal.lfilter([0.01], [1, -pole], np.random.default_rng(0).normal(size=20 * RATE_HZ))
    assert detect_sounds(spectrogram(noise)) == []


@pytest.mark.parametrize("module", [sounds, arousal])
def test_the_context_covers_all_that_a_network_sees(talk, module):
    levels = spectrogram(talk)
    stated, ample = (
        network.run_network(module.NETWORK, levels, context_steps=steps)
        for steps in (module.CONTEXT_STEPS, 100)
    )
    np.testing.assert_allclose(stated, ample, rtol=1e-4, atol=1e-7)
