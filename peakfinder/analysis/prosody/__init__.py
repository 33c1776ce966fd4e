"""Pitch, intensity and syllable nuclei in frames of 10 ms, in one pass over the audio."""

from importlib.util import find_spec
from typing import TYPE_CHECKING

import numpy as np

from peakfinder.core import FRAMES_PER_SECOND, Contours
from peakfinder.errors import InputError
from peakfinder.settings import Settings

if TYPE_CHECKING:
    from peakfinder.analysis.spectrogram import SpectrogramBuilder
    from peakfinder.audio import Recording


def measure(recording: "Recording", settings: Settings) -> tuple[Contours, ...]:
    """One set of contours for each track of the recording."""
    return _measure_streams(recording, settings, None)


def measure_with_spectrogram(
    recording: "Recording", settings: Settings
) -> tuple[tuple[Contours, ...], np.ndarray]:
    """The contours and, from the same pass, the log-mel spectrogram of all the tracks together."""
    from peakfinder.analysis.spectrogram import FRAME_RATE_HZ, SpectrogramBuilder

    spectrogram = SpectrogramBuilder(recording.duration)
    contours = _measure_streams(recording, settings, spectrogram)
    frames = max(map(len, contours)) * FRAME_RATE_HZ // FRAMES_PER_SECOND
    return contours, spectrogram.finish(frames)


def spectrogram_alone(recording: "Recording") -> tuple[tuple[Contours, ...], np.ndarray]:
    """The spectrogram of a recording with one track, and contours that hold only its length."""
    from peakfinder.analysis.prosody.engine import stream_spectrogram
    from peakfinder.analysis.spectrogram import FRAME_RATE_HZ, SpectrogramBuilder

    spectrogram = SpectrogramBuilder(recording.duration)
    frames = int(stream_spectrogram(recording.streams[0], spectrogram) * FRAMES_PER_SECOND + 1e-6)
    unknown = np.broadcast_to(np.float32(np.nan), frames)
    log_mel = spectrogram.finish(frames * FRAME_RATE_HZ // FRAMES_PER_SECOND)
    return (Contours(unknown, unknown, unknown, np.zeros(frames, bool)),), log_mel


def _measure_streams(
    recording: "Recording", settings: Settings, spectrogram: "SpectrogramBuilder | None"
) -> tuple[Contours, ...]:
    from peakfinder.analysis.prosody.engine import stream_contours

    if settings.engine == "praat" and not find_spec("parselmouth"):
        raise InputError(
            "--engine praat needs Parselmouth, which is not installed: it has no wheel for some "
            "platforms, such as Linux on Arm. Leave the option out to use the fast engine, or "
            "build it with a C++ compiler: pip install praat-parselmouth"
        )
    contours: list[Contours] = []
    for stream in recording.streams:
        tracks = list(stream_contours(recording, stream, settings, spectrogram))
        if settings.engine == "praat":
            from peakfinder.analysis.prosody.praat import measure_with_praat

            tracks = list(measure_with_praat(recording.name, stream, tracks))
        contours += tracks
    return tuple(contours)
