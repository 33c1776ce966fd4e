"""What is measured in each frame of a block of samples, before any decision across frames."""

from dataclasses import dataclass
from functools import cached_property
from math import ceil
from typing import NamedTuple

import numpy as np

from peakfinder.analysis.prosody import kernels
from peakfinder.analysis.prosody.cepstrum import band_matrix
from peakfinder.core import FRAMES_PER_SECOND, FRAMES_PER_STEP, Seconds

PERIODS_PER_WINDOW = 3
INTENSITY_WINDOW: Seconds = 0.064  # Praat's, at a minimum pitch of 100 Hz
_LOWEST_FLOOR_HZ = 40.0  # the range of the coarse search that chooses the floor
_LOW_CEILING_HZ = 600.0
# The next five are set by hand, for agreement with Praat. Pitch is sought in a decimated signal,
# and again at a higher rate in periodic frames that have much energy above its band.
_DECIMATED_RATE_HZ = 8000  # at least; vowels have next to no energy above this band
_WIDE_RATE_HZ = 22_050  # at least, where the recording has it
_HIGH_BAND_SHARE = 0.05  # of a frame's energy
_EARLY_LAGS: Seconds = 0.0013  # the part of the autocorrelation that tells noise from a voice
_MIN_EARLY_CORRELATION = 0.2  # near the end of that part; below it, a frame is noise
_SILENCE_ENERGY = 1e-3  # -30 dB, or 124 dB below full scale: less than any converter's own noise
_KAISER_BETA = 2 * np.pi**2 + 0.5  # Praat's
_HEARING_THRESHOLD = 2e-5  # pascal; Praat reads a full-scale sample as 1 Pa


class Frames(NamedTuple):
    """Measurements with a row per frame, or per step of 100 ms (the last three)."""

    candidates: np.ndarray  # (frames, CANDIDATES, 2), as log pitch and strength in int16
    peak: np.ndarray  # amplitude
    energy: np.ndarray  # relative to the threshold of hearing
    bands: np.ndarray  # energy in each mel band
    low_candidates: np.ndarray  # from a coarse search down to _LOWEST_FLOOR_HZ, whatever the floor
    low_peak: np.ndarray  # amplitude in that search's window


def _round_up(count: float, multiple: int) -> int:
    return ceil(count / multiple) * multiple


def _full_scale(samples: np.ndarray) -> float:
    return 2.0**-15 if samples.dtype == np.int16 else 1.0


def _starts(times: np.ndarray, rate: float, size: int) -> np.ndarray:
    """The first sample of a window of this size around each time."""
    return np.floor(times * rate - size / 2 + 0.5).astype(np.int64)


class _Correlator:
    """The autocorrelation of Boersma (1993), for one rate and one pitch range."""

    def __init__(self, rate: float, floor_hz: float, ceiling_hz: float) -> None:
        size = 2 * round(PERIODS_PER_WINDOW * rate / floor_hz / 2)
        window = np.hanning(size + 2)[1:-1]
        self.rate, self.shortest, self.longest = rate, rate / ceiling_hz, round(rate / floor_hz)
        self.lags = _round_up(self.longest + kernels.SINC_LAGS + 1, kernels.LAGS_AT_ONCE)
        of_window = np.correlate(np.pad(window, (0, self.lags - 1)), window)
        self.window = window.astype(np.float32)
        self.correction = (of_window[0] / np.maximum(of_window, of_window[0] / 100)).astype(
            np.float32
        )

    def correlate(
        self, signal: np.ndarray, step: int, starts: np.ndarray, lags: int | None = None
    ) -> tuple[np.ndarray, np.ndarray]:
        lags = lags or self.lags
        correlations = np.empty((len(starts), lags), np.float32)
        peaks = np.empty(len(starts), np.float32)
        padded = np.zeros(
            kernels.LEADING_ZEROS + len(self.window) + lags + 3 * kernels.VECTOR_SIZE, np.float32
        )
        aligned = padded[-padded.ctypes.data % 64 // padded.itemsize :]  # to a cache line
        window = self.window * _full_scale(signal)
        kernels.autocorrelate(signal, step, starts, window, aligned, correlations, peaks)
        return correlations, peaks

    def candidates(self, correlations: np.ndarray, energies: np.ndarray) -> np.ndarray:
        candidates = np.zeros((len(energies), kernels.CANDIDATES, 2), np.int16)
        scratch = np.empty((3, self.lags + kernels.SINC_LAGS), np.float32)
        kernels.pick_candidates(
            correlations,
            energies,
            self.correction,
            self.rate,
            self.shortest,
            self.longest,
            scratch,
            np.empty(self.lags, np.int64),
            candidates,
        )
        return candidates


@dataclass(frozen=True)
class FrameAnalyser:
    """Measures a stream's frames. A frame's result does not depend on the block that holds it."""

    rate: int
    length: int  # samples
    floor_hz: float
    ceiling_hz: float

    @property
    def pitch_window(self) -> Seconds:
        return PERIODS_PER_WINDOW / self.floor_hz

    def phase(self, window: Seconds) -> Seconds:
        """Where in its 10 ms a frame lies: as in Praat, which centres its frames in the sound."""
        duration = self.length * (1 / self.rate)
        steps = int((duration - window) / (1 / FRAMES_PER_SECOND))
        return round((duration * FRAMES_PER_SECOND - steps) / 2, 6) % 1 / FRAMES_PER_SECOND

    @property
    def _decimation(self) -> int:
        return max(self.rate // _DECIMATED_RATE_HZ, 1)

    @cached_property
    def _taps(self) -> np.ndarray:
        factor = self._decimation
        # Centred on the middle of the group that `decimate` takes the mean of, to half a sample.
        offset = np.arange(kernels.TAPS * factor) - (kernels.TAPS // 2 * factor + (factor - 1) // 2)
        taps = np.sinc(offset / factor) * np.cos(np.pi * offset / (kernels.TAPS * factor))
        return (taps / taps.sum()).reshape(kernels.TAPS, factor).T.astype(np.float32, order="C")

    @cached_property
    def _pitch(self) -> _Correlator:
        return _Correlator(self.rate / self._decimation, self.floor_hz, self.ceiling_hz)

    @cached_property
    def _wide(self) -> _Correlator:
        step = max(self.rate // _WIDE_RATE_HZ, 1)
        return _Correlator(self.rate / step, self.floor_hz, self.ceiling_hz)

    @cached_property
    def _low(self) -> _Correlator:
        return _Correlator(self.rate / self._decimation / 2, _LOWEST_FLOOR_HZ, _LOW_CEILING_HZ)

    @cached_property
    def _intensity_weights(self) -> np.ndarray:
        weights = np.kaiser(2 * round(INTENSITY_WINDOW * self._pitch.rate / 2), _KAISER_BETA)
        return (weights / weights.sum() / _HEARING_THRESHOLD**2).astype(np.float32)

    @cached_property
    def _frame_weights(self) -> np.ndarray:
        """Even weights over a frame's own 10 ms, to tell whether it is digital silence."""
        size = round(self._pitch.rate / FRAMES_PER_SECOND)
        return np.full(size, 1 / size / _HEARING_THRESHOLD**2, np.float32)

    @cached_property
    def _band_weights(self) -> np.ndarray:
        scale = FRAMES_PER_STEP * np.square(self._pitch.window).sum() * _HEARING_THRESHOLD**2
        return (band_matrix(self._pitch.rate, self._pitch.longest) / scale).astype(np.float32)

    def samples_for(self, first: int, stop: int) -> tuple[int, int]:
        """The samples that these frames need. They may lie before or after the recording."""
        margin = max(len(self._pitch.window) // 2, len(self._low.window)) + 2 * kernels.TAPS
        start, end = (int(each / FRAMES_PER_SECOND * self._pitch.rate) for each in (first, stop))
        start -= margin
        size = _round_up(end + margin - start, kernels.TILE_SAMPLES) + kernels.TAPS
        return start * self._decimation, (start + size) * self._decimation

    def measure(self, samples: np.ndarray, first: int, stop: int) -> Frames:
        """The frames from `first` up to `stop`, both multiples of FRAMES_PER_STEP."""
        factor, pitch, low = self._decimation, self._pitch, self._low
        decimated = np.empty((3, len(samples) // factor - kernels.TAPS), np.float32)
        rows = np.empty((factor, kernels.TILE_SAMPLES + 2 * kernels.TAPS), np.float32)
        kernels.decimate(samples, self._taps, _full_scale(samples), rows, decimated)
        first_sample = self.samples_for(first, stop)[0]
        origin = first_sample // factor + kernels.TAPS // 2
        times = np.arange(first, stop) / FRAMES_PER_SECOND
        pitch_times = times + self.phase(self.pitch_window)

        def energies(times: np.ndarray, weights: np.ndarray) -> np.ndarray:
            result = np.empty(len(times), np.float32)
            starts = _starts(times, pitch.rate, len(weights)) - origin
            kernels.windowed_energy(decimated, starts, weights, result)
            return result

        level_times = times + self.phase(INTENSITY_WINDOW)
        energy = energies(level_times, self._intensity_weights)
        energy[energies(level_times, self._frame_weights) < _SILENCE_ENERGY] = 0

        starts = _starts(pitch_times, pitch.rate, len(pitch.window)) - origin
        correlations, peak = pitch.correlate(decimated[0], 1, starts)
        total = np.maximum(energies(pitch_times, np.square(pitch.window)), correlations[:, 0])
        candidates = pitch.candidates(correlations, total)
        if factor > 1:
            high_band = correlations[:, 0] < (1 - _HIGH_BAND_SHARE) * total
            doubtful = np.flatnonzero(high_band & (candidates[:, 0, 1] < kernels.CLEAR_STRENGTH))
            wide, step = self._wide, round(self.rate / self._wide.rate)
            starts = (
                _starts(pitch_times[doubtful], self.rate, len(wide.window) * step) - first_sample
            )
            # Most such frames are plain noise, which the first few lags already show.
            lags = _round_up(_EARLY_LAGS * wide.rate, kernels.LAGS_AT_ONCE)
            early, peak[doubtful] = wide.correlate(samples, step, starts, lags)
            periodic = (
                np.abs(early[:, -lags // 4 :]).max(axis=1) > _MIN_EARLY_CORRELATION * early[:, 0]
            )
            whole, _ = wide.correlate(samples, step, starts[periodic])
            candidates[doubtful[periodic]] = wide.candidates(whole, whole[:, 0].copy())

        summed = correlations.reshape(-1, FRAMES_PER_STEP, pitch.lags).sum(axis=1)
        mel = np.einsum("fl,bl->fb", summed[:, : pitch.longest], self._band_weights)

        low_times = times[FRAMES_PER_STEP // 2 :: FRAMES_PER_STEP]
        starts = _starts(low_times, low.rate, len(low.window)) * 2 - origin
        correlations, low_peak = low.correlate(decimated[0], 2, starts)
        low_candidates = low.candidates(correlations, correlations[:, 0].copy())
        return Frames(candidates, peak, energy, mel, low_candidates, low_peak)
