"""Input for the tests of the networks."""

import soundfile
import soxr

from peakfinder.analysis.spectrogram import HOP_SAMPLES, RATE_HZ, SpectrogramBuilder


def read(path, seconds=None):
    """The start of a mono file, at 16 kHz."""
    with soundfile.SoundFile(path) as file:
        samples = file.read(seconds * file.samplerate if seconds else -1, "float32")
        return soxr.resample(samples, file.samplerate, RATE_HZ)


def spectrogram(samples):
    seconds = -(-len(samples) // RATE_HZ)
    builder = SpectrogramBuilder(seconds)
    builder.add(samples.astype("float32")[None], 0, RATE_HZ, range(seconds))
    return builder.finish(len(samples) // HOP_SAMPLES)
