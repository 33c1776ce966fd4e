"""The reference engine: pitch and intensity from Praat itself, through Parselmouth."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import parselmouth

from peakfinder.analysis.prosody.frames import INTENSITY_WINDOW, PERIODS_PER_WINDOW
from peakfinder.analysis.prosody.nuclei import syllable_nuclei
from peakfinder.audio import Stream
from peakfinder.core import FRAMES_PER_SECOND, Contours
from peakfinder.core.series import fitted_to
from peakfinder.errors import InputError

_MAX_SAMPLES = 2**30  # Praat holds them all at once, in 8 bytes each


def measure_with_praat(name: str, stream: Stream, voices: Sequence[Contours]) -> Iterator[Contours]:
    """The contours as Praat measures them, in the same pitch ranges."""
    if stream.length > _MAX_SAMPLES:
        raise InputError(
            f"{name}: --engine praat holds all the audio in memory, and takes at most "
            f"{_MAX_SAMPLES / stream.rate / 3600:.1f} hours at this rate. Use the fast engine."
        )
    for row, contours in enumerate(voices):
        samples = np.concatenate([block[row].copy() for block in stream.read(0, None)])
        sound = parselmouth.Sound(samples, stream.rate)
        if samples.dtype == np.int16:
            sound.multiply(2.0**-15)
        yield _contours(sound, contours)


def _contours(sound: parselmouth.Sound, fast: Contours) -> Contours:
    assert fast.pitch_range_hz is not None
    floor_hz, ceiling_hz = fast.pitch_range_hz
    if sound.duration <= max(INTENSITY_WINDOW, PERIODS_PER_WINDOW / floor_hz):
        return fast  # too short for a frame

    def on_our_frames(analysis: Any, values: np.ndarray) -> np.ndarray:
        first = int(round(analysis.x1 * FRAMES_PER_SECOND, 6))
        return fitted_to(np.pad(values, (first, 0), constant_values=np.nan), len(fast), np.nan)

    step = 1 / FRAMES_PER_SECOND
    pitch = sound.to_pitch_ac(step, floor_hz, pitch_ceiling=ceiling_hz)
    chosen = pitch.selected_array
    voiced = chosen["frequency"] > 0
    pitch_hz = on_our_frames(pitch, np.where(voiced, chosen["frequency"], np.nan))
    intensity = sound.to_intensity(100, step)
    intensity_db = on_our_frames(intensity, intensity.values[0])
    intensity_db[np.isnan(fast.intensity_db)] = np.nan  # digital silence, which Praat gives as -300
    return replace(
        fast,
        pitch_hz=pitch_hz,
        voicing=np.nan_to_num(on_our_frames(pitch, chosen["strength"] * voiced)),
        intensity_db=intensity_db,
        nuclei=syllable_nuclei(pitch_hz, intensity_db),
        phase=round(pitch.x1 * FRAMES_PER_SECOND, 6) % 1 / FRAMES_PER_SECOND,
        intensity_phase=round(intensity.x1 * FRAMES_PER_SECOND, 6) % 1 / FRAMES_PER_SECOND,
    )
