"""The log-mel spectrogram that the networks take, built from the blocks that prosody decodes.

Frame i is centred on (i + 0.5) / 50 s. Levels are in dB of full scale: the power of a band's
triangle, in a spectrum whose bins add up to the frame's mean square. recipes/network/spectra.py
computes the same with torch, for training.

Resampling and the FFT are kernels because soxr and numpy's FFT take twice as long.
"""

import threading
from functools import cache, lru_cache
from math import ceil, gcd
from typing import NamedTuple

import numpy as np

from peakfinder.analysis.compiler import compiled
from peakfinder.audio.reader import as_float
from peakfinder.core import Seconds, decibels, energy

# The shipped networks were trained on these; a change needs new networks.
RATE_HZ = 16_000
FRAME_RATE_HZ = 50
WINDOW_SAMPLES = 512
HOP_SAMPLES = RATE_HZ // FRAME_RATE_HZ
MARGIN_SAMPLES = (WINDOW_SAMPLES - HOP_SAMPLES) // 2  # of a window, on each side of its hop
BANDS = 64
LOWEST_HZ, HIGHEST_HZ = 50, 7000
BIN_HZ = np.arange(WINDOW_SAMPLES // 2 + 1) * (RATE_HZ / WINDOW_SAMPLES)
WINDOW = np.hanning(WINDOW_SAMPLES + 1)[:-1].astype(np.float32)  # periodic Hann
POWER_SCALE = float(2 / (WINDOW_SAMPLES * np.square(WINDOW).sum()))
POWER_FLOOR = 1e-12  # added to every band, so digital silence reads -120 dB

_CHUNK_SECONDS = 5  # transformed at once, in the processor's cache; `_resample` assumes 5
_BATCH_FRAMES = 64  # whose FFTs run side by side, in vector registers
_STOPBAND_DB = 80.0  # the resampler's attenuation of aliases and images
_PASSBAND_SHARE = 0.913  # of a lower rate's Nyquist frequency, as in soxr, which the recipes use
_MAX_PHASES = 1024  # of the resampling filter; exact for every usual rate, else the nearest is used
_TAP_MULTIPLE = 64  # so that a dot product has no slow remainder


def mel_band_edges(lowest_hz: float, highest_hz: float, bands: int) -> np.ndarray:
    """The corners of overlapping bands, in Hz, evenly spaced on HTK's mel scale."""
    return np.geomspace(700 + lowest_hz, 700 + highest_hz, bands + 2) - 700


def triangular_bands(edges_hz: np.ndarray, frequencies_hz: np.ndarray) -> np.ndarray:
    """Each band's weight at each frequency, of shape (bands, frequencies)."""
    corners = np.lib.stride_tricks.sliding_window_view(edges_hz, 3)
    return np.array([np.interp(frequencies_hz, each, [0, 1, 0]) for each in corners])


BAND_EDGES_HZ = mel_band_edges(LOWEST_HZ, HIGHEST_HZ, BANDS)


@cache
def mel_filters() -> np.ndarray:
    """The triangular bands, of shape (bins, bands)."""
    return triangular_bands(BAND_EDGES_HZ, BIN_HZ).T.astype(np.float32, order="C")


class SpectrogramBuilder:
    """Collects a recording's spectrogram. Any thread may add blocks, in any order.

    The tracks of a stream are mixed as samples. Streams, whose rates may differ, add in power.
    """

    def __init__(self, expected_duration: Seconds) -> None:
        self._levels = np.empty((0, BANDS), np.float16)
        self._lock = threading.Lock()
        self._grow(ceil(expected_duration) * FRAME_RATE_HZ)

    def add(self, samples: np.ndarray, offset: int, rate: int, seconds: range) -> None:
        """Add these seconds of a stream.

        `samples` has shape (tracks, samples) and starts at the stream's sample `offset`. It must
        reach 30 ms past both ends of `seconds`; where it does not, the stream is silent.
        """
        for second in seconds[::_CHUNK_SECONDS]:
            power = _chunk_power(samples, second * rate - offset, rate)
            first = second * FRAME_RATE_HZ
            stop = min(second + _CHUNK_SECONDS, seconds.stop) * FRAME_RATE_HZ
            with self._lock:
                self._grow(stop)
                earlier = energy(self._levels[first:stop].astype(np.float32))
                self._levels[first:stop] = decibels(earlier + power[: stop - first])

    def finish(self, frames: int) -> np.ndarray:
        """The first `frames` frames, as float16 of shape (frames, BANDS)."""
        return self._levels[:frames]

    def _grow(self, frames: int) -> None:
        """Add silent frames in place. A compressed file may decode to more than it states."""
        if frames > (held := len(self._levels)):
            self._levels.resize((frames, BANDS), refcheck=False)
            self._levels[held:] = 10 * np.log10(POWER_FLOOR)


def _chunk_power(samples: np.ndarray, origin: int, rate: int) -> np.ndarray:
    """The mel power, (frames, bands), of the chunk that starts at `samples[:, origin]`."""
    size = _CHUNK_SECONDS * RATE_HZ + 2 * MARGIN_SAMPLES
    if rate == RATE_HZ:
        signal = _mono(samples, origin - MARGIN_SAMPLES, size)
    else:
        resampler = _resampler(rate)
        source = _mono(samples, origin + resampler.first_sample, resampler.sample_count)
        signal = np.empty(size, np.float32)
        _resample(source, rate, resampler.filters, resampler.starts, resampler.phases, signal)
    power = np.empty((_CHUNK_SECONDS * FRAME_RATE_HZ, BANDS), np.float32)
    scratch = np.zeros((3, WINDOW_SAMPLES, _BATCH_FRAMES), np.float32)
    _mel_power(signal, *_fft_tables(), mel_filters(), scratch, power)
    return power


def _mono(samples: np.ndarray, start: int, size: int) -> np.ndarray:
    """The sum of the tracks over `size` samples from `start`, with zeros where there are none."""
    mono = np.zeros(size, np.float32)
    for track in samples[:, max(start, 0) : max(start + size, 0)]:
        mono[max(-start, 0) :][: len(track)] += as_float(track)
    return mono


class _Resampler(NamedTuple):
    """A polyphase filter that turns a chunk into samples at RATE_HZ."""

    first_sample: int  # that it reads, from the chunk's start; negative
    sample_count: int  # that it reads
    filters: np.ndarray  # (phases, taps)
    starts: np.ndarray  # for each output sample of the first second, its first input sample
    phases: np.ndarray  # and its row of `filters`


@lru_cache(maxsize=2)
def _resampler(rate: int) -> _Resampler:
    """A windowed sinc, with its length and shape from Kaiser's formulas (1974)."""
    if rate > RATE_HZ:  # aliases may land above the highest band
        pass_hz, stop_hz = float(HIGHEST_HZ), float(RATE_HZ - HIGHEST_HZ)
    else:
        pass_hz, stop_hz = _PASSBAND_SHARE * rate / 2, rate / 2
    length = (_STOPBAND_DB - 8) / (2.285 * 2 * np.pi * (stop_hz - pass_hz) / rate)
    taps = ceil(length / _TAP_MULTIPLE) * _TAP_MULTIPLE
    count = min(RATE_HZ // gcd(rate, RATE_HZ), _MAX_PHASES)
    distance = np.arange(taps) - (taps // 2 - 1) - np.arange(count)[:, None] / count
    kaiser = np.i0(0.1102 * (_STOPBAND_DB - 8.7) * np.sqrt(1 - np.square(2 * distance / taps)))
    filters = np.sinc(distance * (pass_hz + stop_hz) / rate) * kaiser
    filters /= filters.sum(axis=1, keepdims=True)
    outputs = np.arange(-MARGIN_SAMPLES, RATE_HZ + MARGIN_SAMPLES)
    positions = np.rint(outputs * (rate * count / RATE_HZ))
    centres, phases = np.divmod(positions.astype(np.int64), count)
    starts = centres - centres[0]
    return _Resampler(
        first_sample=int(centres[0]) - (taps // 2 - 1),
        sample_count=int(starts[-1]) + taps + (_CHUNK_SECONDS - 1) * rate,
        filters=filters.astype(np.float32),
        starts=starts.astype(np.uint32),
        phases=phases.astype(np.uint32),
    )


@cache
def _fft_tables() -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The scaled window, the bit-reversed order of the samples, and the twiddle factors."""
    bits = WINDOW_SAMPLES.bit_length() - 1
    order = np.array([int(f"{n:0{bits}b}"[::-1], 2) for n in range(WINDOW_SAMPLES)], np.uint32)
    angles = -2 * np.pi * np.arange(WINDOW_SAMPLES // 2) / WINDOW_SAMPLES
    twiddles = np.stack([np.cos(angles), np.sin(angles)], axis=1).astype(np.float32)
    return WINDOW * POWER_SCALE**0.5, order, twiddles


@compiled
def _resample(
    source: np.ndarray,
    rate: int,
    filters: np.ndarray,
    starts: np.ndarray,
    phases: np.ndarray,
    signal: np.ndarray,
) -> None:
    """Fill `signal`. Samples that are whole seconds apart share their taps, so five go at once."""
    for n in range(len(starts)):
        x, taps = source[starts[n] :], filters[phases[n]]
        x1, x2, x3, x4 = x[rate:], x[2 * rate :], x[3 * rate :], x[4 * rate :]
        y = y1 = y2 = y3 = y4 = np.float32(0)
        for k in range(len(taps)):
            y, y1, y2 = y + taps[k] * x[k], y1 + taps[k] * x1[k], y2 + taps[k] * x2[k]
            y3, y4 = y3 + taps[k] * x3[k], y4 + taps[k] * x4[k]
        signal[n], signal[n + RATE_HZ], signal[n + 2 * RATE_HZ] = y, y1, y2
        signal[n + 3 * RATE_HZ], signal[n + 4 * RATE_HZ] = y3, y4


@compiled
def _mel_power(
    signal: np.ndarray,
    window: np.ndarray,
    order: np.ndarray,
    twiddles: np.ndarray,
    filters: np.ndarray,
    scratch: np.ndarray,
    power: np.ndarray,
) -> None:
    """Fill `power` by radix-2 FFTs. In `scratch`, a row is a sample or bin and a column a frame."""
    real, imaginary, bands = scratch[0], scratch[1], scratch[2]
    for first in range(0, len(power), _BATCH_FRAMES):
        frames = min(_BATCH_FRAMES, len(power) - first)
        for n in range(WINDOW_SAMPLES):
            row, samples, weight = real[order[n]], signal[first * HOP_SAMPLES + n :], window[n]
            for frame in range(frames):
                row[frame] = samples[frame * HOP_SAMPLES] * weight
            for frame in range(_BATCH_FRAMES):
                imaginary[n, frame] = 0
        half = 1
        while half < WINDOW_SAMPLES:
            groups = WINDOW_SAMPLES // (2 * half)
            for group in range(groups):
                for k in range(half):
                    cos, sin = twiddles[k * groups, 0], twiddles[k * groups, 1]
                    even = 2 * half * group + k
                    even_re, even_im = real[even], imaginary[even]
                    odd_re, odd_im = real[even + half], imaginary[even + half]
                    for frame in range(_BATCH_FRAMES):
                        re = odd_re[frame] * cos - odd_im[frame] * sin
                        im = odd_re[frame] * sin + odd_im[frame] * cos
                        odd_re[frame], odd_im[frame] = even_re[frame] - re, even_im[frame] - im
                        even_re[frame], even_im[frame] = even_re[frame] + re, even_im[frame] + im
            half *= 2
        for band in range(BANDS):
            total = bands[band]
            for frame in range(_BATCH_FRAMES):
                total[frame] = 0
            for k in range(len(filters)):
                weight = filters[k, band]
                if weight > 0:
                    for frame in range(_BATCH_FRAMES):
                        total[frame] += weight * (real[k, frame] ** 2 + imaginary[k, frame] ** 2)
            for frame in range(frames):
                power[first + frame, band] = total[frame]
