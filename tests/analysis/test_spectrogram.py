"""The networks' input against librosa, a closed form, and the recipes that train on it."""

from dataclasses import replace

import numpy as np
import pytest
import soundfile
import soxr

from peakfinder.analysis import prosody
from peakfinder.analysis.prosody import blocks
from peakfinder.analysis.spectrogram import SpectrogramBuilder
from peakfinder.audio import open_recording
from peakfinder.settings import Settings
from tests.praat import ENGINES
from tests.voices import syllables

RATE = 16_000
FLOAT16_STEP_DB = 0.0625  # between -64 and -128 dB


def spectrogram(samples, rate=RATE, **settings):
    recording = open_recording(samples, sample_rate=rate)
    return prosody.measure_with_spectrogram(recording, Settings(**settings))[1]


def by_librosa(samples):
    import librosa

    power = librosa.feature.melspectrogram(
        y=np.pad(samples, 96), sr=RATE, n_fft=512, hop_length=320, center=False,
        n_mels=64, fmin=50, fmax=7000, htk=True, norm=None,
    )  # fmt: skip
    return 10 * np.log10(power.T * 2 / (512 * 192) + 1e-12)  # a Hann's squares add to 3/8 of 512


def noise(seconds, rate=RATE):
    return np.random.default_rng(0).normal(0, 0.1, round(seconds * rate)).astype(np.float32)


@pytest.fixture(scope="module")
def speech(sample):
    samples, rate = soundfile.read(sample[0], dtype="float32")
    return soxr.resample(samples[3 * rate : 25 * rate], rate, RATE)[:-77]


@pytest.mark.parametrize("engine", ENGINES)
def test_it_agrees_with_librosa(speech, engine):
    ours = spectrogram(speech, engine=engine)
    assert (ours.dtype, ours.shape) == (np.float16, (len(speech) // 320, 64))
    np.testing.assert_allclose(ours, by_librosa(speech), atol=FLOAT16_STEP_DB)


def test_the_recipes_train_on_the_same(speech):
    pytest.importorskip("torch")
    from recipes.network.spectra import log_mel

    np.testing.assert_allclose(spectrogram(speech), log_mel(speech), atol=FLOAT16_STEP_DB)


@pytest.mark.parametrize("rate", [4000, 8000, 11_025, 17_000, 22_050, 44_056, 44_100, 192_000])
def test_any_rate_gives_what_resampling_first_would(rate):
    samples = noise(6.5, rate)
    theirs = by_librosa(soxr.resample(samples, rate, RATE))
    band_tops_hz = np.geomspace(750, 7700, 66)[2:] - 700
    passed = band_tops_hz < 0.9 * rate / 2
    ours = spectrogram(samples, rate)
    np.testing.assert_allclose(ours[1:-1, passed], theirs[1:-1, passed], atol=0.2)


@pytest.mark.parametrize(("rate", "hertz"), [(8000, 1000), (16_000, 200), (48_000, 6000)])
def test_the_bands_of_a_sine_add_up_to_its_power(rate, hertz):
    sine = (16_384 * np.sin(2 * np.pi * hertz * np.arange(rate) / rate)).astype(np.int16)
    total = (10 ** (spectrogram(sine, rate)[1:-1].astype(float) / 10)).sum(axis=1)
    assert total == pytest.approx(0.5**2 / 2, rel=0.005)


def test_sound_above_the_bands_is_not_folded_into_them():
    sine = np.sin(2 * np.pi * 9500 * np.arange(48_000) / 48_000)
    assert spectrogram(sine, 48_000)[1:-1].max() < -80


def test_digital_silence_is_at_the_floor():
    assert (spectrogram(np.zeros(44_100), 44_100) == -120).all()


@pytest.mark.parametrize("rate", [4000, 44_100])
@pytest.mark.parametrize(("block", "cores"), [(2**15, 1), (2**19, 3)])
def test_blocks_and_cores_change_nothing(monkeypatch, rate, block, cores):
    samples = noise(33.3, rate)
    usual = spectrogram(samples, rate)
    monkeypatch.setattr(blocks, "BLOCK_SAMPLES", block)
    monkeypatch.setattr(blocks, "cores", lambda: cores)
    np.testing.assert_array_equal(spectrogram(samples, rate), usual)


def test_a_second_pass_for_a_lower_pitch_floor_adds_nothing():
    bass = syllables(50, 6, per_second=3)
    np.testing.assert_array_equal(spectrogram(bass), spectrogram(bass, pitch_floor_hz=75))


def test_tracks_of_different_rates_and_lengths_add_in_power():
    short, long = noise(2, 48_000), noise(4)
    one, other = open_recording(short, sample_rate=48_000), open_recording(long, sample_rate=RATE)
    recording = replace(one, streams=one.streams + other.streams)
    expected = 10 ** (spectrogram(long).astype(float) / 10)
    expected[:100] += 10 ** (spectrogram(short, 48_000).astype(float) / 10)
    both = prosody.measure_with_spectrogram(recording, Settings())[1]
    np.testing.assert_allclose(both, 10 * np.log10(expected), atol=FLOAT16_STEP_DB)


def test_a_file_may_decode_to_more_than_it_states():
    samples, builder = noise(7), SpectrogramBuilder(expected_duration=1)
    builder.add(np.stack([samples / 2, samples / 2]), 0, RATE, range(7))
    np.testing.assert_array_equal(builder.finish(350), spectrogram(samples))
