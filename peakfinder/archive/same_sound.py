"""Whether two files hold the same recording, in whatever encodings."""

from pathlib import Path

import numpy as np

from peakfinder.audio import Recording, open_recording
from peakfinder.core import Seconds
from peakfinder.errors import InputError
from peakfinder.io.cache import cached
from peakfinder.io.notes import Notes

_MAX_SHIFT: Seconds = 0.5  # in length or in time; encoders pad by up to a few frames
_EXCERPTS = 16  # evenly spaced, so that a shared opening does not decide
_EXCERPT: Seconds = 3.0
_RATE_HZ = 2000  # every speech codec keeps the waveform below 1 kHz
_QUIET_DB = 25.0  # below the loudest excerpt; codecs do not keep the waveform of background noise
_MIN_CORRELATION = 0.85  # copies reach 0.97, other speech 0.06 (benchmarks/same_sound.py)


def is_same_sound(first: Path, second: Path) -> bool:
    """Whether the files are equally long and sound alike. An unreadable file is like no other."""

    def compare() -> dict[str, np.ndarray]:
        # Notes on a file are raised again when it is analysed.
        one, other = (open_recording(path, notes=Notes(log=False)) for path in (first, second))
        equally_long = abs(one.duration - other.duration) <= _MAX_SHIFT
        return {
            "same": np.array(equally_long and least_correlation(one, other) >= _MIN_CORRELATION)
        }

    try:
        states = ((str(path.resolve()), path.stat()) for path in (first, second))
        key = [(name, each.st_size, each.st_mtime_ns, each.st_ctime_ns) for name, each in states]
        return bool(cached("same-sound", key, compare)["same"])
    except (InputError, OSError):
        return False


def least_correlation(first: Recording, second: Recording) -> float:
    """The correlation of the waveforms, at the best shift, in the excerpt where it is lowest."""
    count = min(int(np.ceil(first.duration / _EXCERPT)), _EXCERPTS)
    starts = np.linspace(0, max(first.duration - _EXCERPT, 0), count).tolist()
    ours, theirs = (
        np.array([each.excerpt(at - pad, at + _EXCERPT + pad, _RATE_HZ) for at in starts], float)
        for each, pad in ((first, 0.0), (second, _MAX_SHIFT))
    )
    if not (ours.any() or theirs.any()):  # silence says nothing of what lies between the excerpts
        return float(count * _EXCERPT >= first.duration)
    ours, theirs = (each - each.mean(axis=1, keepdims=True) for each in (ours, theirs))
    margin = round(_MAX_SHIFT * _RATE_HZ)
    audible = _is_audible(ours) | _is_audible(theirs[:, margin:-margin])
    return min(map(_correlation, ours[audible], theirs[audible]), default=0.0)


def _is_audible(excerpts: np.ndarray) -> np.ndarray:
    power = (excerpts**2).mean(axis=1)
    return power > power.max() * 10 ** (-_QUIET_DB / 10)


def _correlation(excerpt: np.ndarray, longer: np.ndarray) -> float:
    """The largest normalised cross-correlation of an excerpt with a stretch of a longer one."""
    size, shifts = len(longer), len(longer) - len(excerpt) + 1
    products = np.fft.irfft(np.fft.rfft(longer) * np.fft.rfft(excerpt, size).conj(), size)[:shifts]
    energy = np.append(0, (longer**2).cumsum())
    # The floor keeps rounding errors from being divided by the energy of silence.
    stretches = np.maximum(energy[len(excerpt) :] - energy[:shifts], energy[-1] * 1e-9)
    norms = np.sqrt(stretches * (excerpt**2).sum())
    return float((np.abs(products) / norms).max()) if norms.all() else 0.0
