"""The shipped network, on recordings that took no part in its training."""

import numpy as np
import pytest

from peakfinder.analysis.network import CHUNK_STEPS
from peakfinder.analysis.speakers.diarization import diarize, hear_voices
from peakfinder.analysis.spectrogram import RATE_HZ
from recipes.network import corpora
from recipes.speakers import talks
from recipes.speakers.scoring import right_steps, true_speakers
from tests.analysis.spectrograms import spectrogram


def speakers(samples):
    return diarize(hear_voices(spectrogram(samples)))


def count_and_error(talk):
    found = speakers(talk.samples)
    truth = true_speakers(talk.turns, len(found))
    return found.max() + 1, 1 - right_steps(truth, found)[truth >= 0].mean()


@pytest.fixture(scope="module")
def address(shared):
    return corpora.load(shared / "data/speech/address.flac")


@pytest.fixture(scope="module")
def reading(shared):
    return corpora.load(shared / "data/speech/reading.mp3")


@pytest.fixture(scope="module")
def actors(unpacked):
    return corpora.by_speaker(corpora.emodb(unpacked("emodb")))


def test_one_speaker_is_one(address, reading):
    assert speakers(address).max() == speakers(reading).max() == 0
    assert speakers(reading[: 2 * RATE_HZ]).tolist().count(0) >= 18


@pytest.mark.parametrize("channel", ["clean", "telephone", "room"])
def test_a_guest_of_20_seconds_is_found(address, reading, channel):
    guest = address[30 * RATE_HZ : 50 * RATE_HZ]
    samples = np.insert(reading, 300 * RATE_HZ, guest * reading.std() / guest.std())
    talk = talks.Talk("", samples, [])
    if channel != "clean":
        rng = np.random.default_rng(0)
        talk = talks.by_telephone(talk) if channel == "telephone" else talks.in_room(talk, rng)
    found = speakers(talk.samples)
    assert found.max() == 1
    assert 0 not in found[3005:3195]
    assert 1 not in np.delete(found, range(2995, 3205))


@pytest.mark.parametrize("cast", [["03"], ["08"], ["12"], ["14"], ["03", "08"], ["12", "14"]])
def test_an_actor_who_shouts_stays_one_person(actors, cast):
    own = {name: actors[f"emodb-{name}"] for name in cast}
    count, error = count_and_error(talks.spliced("", own, 120, np.random.default_rng(0)))
    assert count == len(cast)
    assert error < 0.1


def test_the_level_does_not_matter(sample):
    samples = corpora.load(sample[0])
    loud, quiet = speakers(samples), speakers(samples / 100)
    assert loud.max() == 1
    assert np.mean(loud == quiet) > 0.99


def test_chunks_get_all_the_context_that_the_network_uses(sample):
    levels = spectrogram(corpora.load(sample[0]))
    whole, later = hear_voices(levels), hear_voices(levels[5 * 100 :])
    around = np.arange(CHUNK_STEPS - 30, CHUNK_STEPS + 30)
    np.testing.assert_allclose(whole.speech[around], later.speech[around - 100], atol=2e-3)
    np.testing.assert_allclose(whole.embeddings[around], later.embeddings[around - 100], atol=5e-3)


def test_a_whisper_is_speech(reading):
    """Synthetic: each frame keeps its spectral envelope, and is excited by noise."""
    frames = np.lib.stride_tricks.sliding_window_view(reading[: 30 * RATE_HZ], 512)[::256]
    cepstra = np.fft.irfft(np.log(np.abs(np.fft.rfft(frames * np.hanning(512))) + 1e-6))
    cepstra[:, 24:-23] = 0
    noise = np.fft.rfft(np.random.default_rng(0).normal(size=frames.shape))
    whispered = np.fft.irfft(np.exp(np.fft.rfft(cepstra).real) * noise) * np.hanning(512) ** 0.5
    samples = np.diff((whispered[1:, :256] + whispered[:-1, 256:]).ravel())
    assert np.mean(speakers(samples * 0.05 / samples.std()) == 0) > 0.9


TIME = np.arange(20 * RATE_HZ) / RATE_HZ
NOTES_HZ = 220 * 2 ** (np.random.default_rng(0).integers(0, 13, 60)[(TIME * 3).astype(int)] / 12)
NOT_SPEECH = {
    "nothing": TIME[:0],
    "silence": 0 * TIME,
    "hiss": np.random.default_rng(0).normal(0, 0.05, len(TIME)),
    "hum": 0.1 * np.sin(2 * np.pi * 50 * TIME) ** 7,
    "tune": sum(np.sin(2 * np.pi * k * NOTES_HZ * TIME) / k for k in range(1, 9))
    * (0.1 * np.exp(-3 * (TIME * 3 % 1))),
}


@pytest.mark.parametrize("kind", NOT_SPEECH)
def test_other_sound_has_no_speaker(kind):
    voices = hear_voices(spectrogram(NOT_SPEECH[kind]))
    assert not (voices.speech > 0.5).any()
    assert not (diarize(voices) >= 0).any()
