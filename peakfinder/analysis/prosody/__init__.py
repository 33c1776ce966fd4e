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
    return _measure(recording, settings, None)


def measure_with_spectrogram(
    recording: "Recording", settings: Settings
) -> tuple[tuple[Contours, ...], np.ndarray]:
    """The contours and, from the same pass, the log-mel spectrogram of all the tracks together."""
    from peakfinder.analysis.spectrogram import FRAME_RATE_HZ, SpectrogramBuilder

    spectrogram = SpectrogramBuilder(recording.duration)
    contours = _measure(recording, settings, spectrogram)
    frames = max(map(len, contours)) * FRAME_RATE_HZ // FRAMES_PER_SECOND
    return contours, spectrogram.finish(frames)


def _measure(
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
