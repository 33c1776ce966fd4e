"""The engine's tight loops, compiled by numba. They fill arrays that the caller owns.

Indices are unsigned, or run from 0 over a slice: a loop that must allow for negative indices is
not vectorised.
"""

import numpy as np
from numpy import float32, uint64

from peakfinder.analysis.compiler import compiled

TILE_SAMPLES = 256  # decimated samples that are worked on at once, within the first-level cache
TAPS = 8  # of the low-pass filter, per decimated sample
LAGS_AT_ONCE = 16
LEADING_ZEROS = 16  # zeros before a frame
VECTOR_SIZE = 16  # dot products run over a multiple of this, so that no loop has a slow remainder
CANDIDATES = 8  # kept per frame
UNITS_PER_OCTAVE, UNITS_PER_STRENGTH = 2048, 16384  # a candidate's log pitch and strength are int16
CLEAR_STRENGTH = 0.75 * UNITS_PER_STRENGTH  # a stronger candidate is clearly voiced; set by hand

# Boersma (1993), with the standard values of Praat's "To Pitch (ac)".
VOICING_THRESHOLD = 0.45
SILENCE_THRESHOLD = 0.03
OCTAVE_COST = 0.01
OCTAVE_JUMP_COST = 0.35
VOICED_UNVOICED_COST = 0.14

SINC_LAGS = 6  # lags on each side from which the autocorrelation is interpolated
_OFFSETS = np.arange(SINC_LAGS) + 0.5
_HALFWAY_TAPS = (np.sinc(_OFFSETS) * np.cos(np.pi * _OFFSETS / (2 * SINC_LAGS + 1)) ** 2).astype(
    float32
)


@compiled
def decimate(
    samples: np.ndarray, taps: np.ndarray, scale: float, rows: np.ndarray, decimated: np.ndarray
) -> None:
    """Reduce each group of `len(taps)` samples to its low-passed value, its mean and its variance.

    The last two keep the energy of the whole band, free of any DC offset. `rows` is scratch.
    """
    factor = uint64(len(taps))
    share = float32(1 / factor)
    gain = float32(scale)
    for first in range(0, decimated.shape[1], TILE_SAMPLES):
        tile = samples[first * len(taps) :]
        low = decimated[0, first : first + TILE_SAMPLES]
        mean = decimated[1, first : first + TILE_SAMPLES]
        variance = decimated[2, first : first + TILE_SAMPLES]
        for n in range(TILE_SAMPLES):
            low[n] = mean[n] = variance[n] = 0
        for phase in range(factor):
            row, every = rows[phase], tile[phase:]
            if factor == 6:  # 48 and 44.1 kHz: a step that the compiler knows is vectorised
                for n in range(TILE_SAMPLES + TAPS):
                    row[n] = every[6 * n]
            elif factor == 5:
                for n in range(TILE_SAMPLES + TAPS):
                    row[n] = every[5 * n]
            else:
                for n in range(TILE_SAMPLES + TAPS):
                    row[n] = every[uint64(n) * factor]
        offset = rows[0]
        for phase in range(factor):
            row = rows[phase]
            h = taps[phase]
            h0, h1, h2, h3, h4, h5, h6, h7 = h[0], h[1], h[2], h[3], h[4], h[5], h[6], h[7]
            for n in range(TILE_SAMPLES):
                early = h0 * row[n] + h1 * row[n + 1] + h2 * row[n + 2] + h3 * row[n + 3]
                late = h4 * row[n + 4] + h5 * row[n + 5] + h6 * row[n + 6] + h7 * row[n + 7]
                low[n] += (early + late) * gain
            for n in range(TILE_SAMPLES):
                step = row[n + TAPS // 2] - offset[n + TAPS // 2]
                mean[n] += step
                variance[n] += step * step
        for n in range(TILE_SAMPLES):
            step = mean[n] * share
            variance[n] = (variance[n] * share - step * step) * gain * gain
            mean[n] = (step + offset[n + TAPS // 2]) * gain


@compiled
def windowed_energy(
    decimated: np.ndarray, starts: np.ndarray, weights: np.ndarray, energies: np.ndarray
) -> None:
    """The weighted energy of the whole band from each start, less the frame's own mean."""
    size = len(weights)
    for frame in range(len(starts)):
        mean = decimated[1, starts[frame] :]
        variance = decimated[2, starts[frame] :]
        offset = mean[size // 2]  # so that a constant gives exactly zero
        centre = float32(0)
        for n in range(size):
            centre += mean[n] - offset
        centre = centre / float32(size) + offset
        total = float32(0)
        for n in range(size):
            total += weights[n] * (variance[n] + (mean[n] - centre) * (mean[n] - centre))
        energies[frame] = total


@compiled
def autocorrelate(
    signal: np.ndarray,
    step: int,
    starts: np.ndarray,
    window: np.ndarray,
    padded: np.ndarray,
    correlations: np.ndarray,
    peaks: np.ndarray,
) -> None:
    """Each windowed frame's autocorrelation, and its peak over the middle period.

    A frame takes every `step`th sample. `padded` is scratch, and zero around the frame. At these
    few lags direct sums are quicker than FFTs. Sixteen lags at once need only eight loads.
    """
    size = len(window)
    frame = padded[LEADING_ZEROS : LEADING_ZEROS + size]
    for row in range(len(starts)):
        x = signal[starts[row] :]
        offset = float32(x[size // 2 * step])  # so that a constant gives exactly zero
        if step == 1:  # a step that the compiler knows is vectorised
            for n in range(size):
                frame[n] = float32(x[n]) - offset
        else:
            for n in range(size):
                frame[n] = float32(x[uint64(n * step)]) - offset
        middle = frame[size // 6 : size - size // 6]  # a longest period to each side
        centre = float32(0)
        for n in range(len(middle)):
            centre += middle[n]
        centre /= float32(len(middle))
        for n in range(size):
            frame[n] = (frame[n] - centre) * window[n]
        middle = frame[size // 3 : size - size // 3]
        peak = float32(0)
        for n in range(len(middle)):
            peak = max(peak, abs(middle[n]))
        peaks[row] = peak
        for lag in range(0, correlations.shape[1], LAGS_AT_ONCE):
            early, late = padded[LEADING_ZEROS - 3 :], padded[LEADING_ZEROS + lag :]
            r0 = r1 = r2 = r3 = r4 = r5 = r6 = r7 = float32(0)
            r8 = r9 = r10 = r11 = r12 = r13 = r14 = r15 = float32(0)
            for n in range((size - lag + VECTOR_SIZE - 1) // VECTOR_SIZE * VECTOR_SIZE):
                a, b, c, d = early[n + 3], early[n + 2], early[n + 1], early[n]
                p, q, u, v = late[n], late[n + 4], late[n + 8], late[n + 12]
                r0, r1, r2, r3 = r0 + a * p, r1 + b * p, r2 + c * p, r3 + d * p
                r4, r5, r6, r7 = r4 + a * q, r5 + b * q, r6 + c * q, r7 + d * q
                r8, r9, r10, r11 = r8 + a * u, r9 + b * u, r10 + c * u, r11 + d * u
                r12, r13, r14, r15 = r12 + a * v, r13 + b * v, r14 + c * v, r15 + d * v
            r = correlations[row, lag:]
            r[0], r[1], r[2], r[3], r[4], r[5], r[6], r[7] = r0, r1, r2, r3, r4, r5, r6, r7
            r[8], r[9], r[10], r[11] = r8, r9, r10, r11
            r[12], r[13], r[14], r[15] = r12, r13, r14, r15


@compiled
def pick_candidates(
    correlations: np.ndarray,
    energies: np.ndarray,
    correction: np.ndarray,
    rate: float,
    shortest: float,
    longest: int,
    scratch: np.ndarray,
    maxima: np.ndarray,
    candidates: np.ndarray,
) -> None:
    """The best maxima of each frame's normalised autocorrelation, as (log pitch, strength).

    They come best first, and the places that are left stay zero. Lags are in samples.
    """
    r, half, scores = scratch[0], scratch[1], scratch[2]
    lags = correlations.shape[1]
    for row in range(len(energies)):
        if energies[row] <= 0:
            continue
        raw, scale = correlations[row], float32(1) / energies[row]
        for lag in range(lags):  # r[SINC_LAGS + lag], with the negative lags before it
            r[SINC_LAGS + lag] = raw[lag] * correction[lag] * scale
        for lag in range(SINC_LAGS):
            r[lag] = r[2 * SINC_LAGS - lag]
        for lag in range(lags - SINC_LAGS):  # half[lag] lies between lag and lag + 1
            total = float32(0)
            for tap in range(SINC_LAGS):
                total += _HALFWAY_TAPS[tap] * (
                    r[lag + SINC_LAGS - tap] + r[lag + SINC_LAGS + 1 + tap]
                )
            half[lag] = total
        found = uint64(0)
        for lag in range(uint64(max(int(shortest), 2)), uint64(longest + 1)):
            at = uint64(lag + SINC_LAGS)
            maxima[found] = lag  # kept only if it is one: a branch here would be mispredicted
            is_maximum = (r[at] > r[at - uint64(1)]) & (r[at] >= r[at + uint64(1)])
            found += uint64(is_maximum & (r[at] > float32(VOICING_THRESHOLD / 2)))
        best, kept = candidates[row], 0
        for lag in maxima[:found]:
            before, top, after, place = half[lag - 1], r[SINC_LAGS + lag], half[lag], float(lag)
            if after > top:
                before, top, after, place = top, after, r[SINC_LAGS + lag + 1], lag + 0.5
            elif before > top:
                before, top, after, place = r[SINC_LAGS + lag - 1], before, top, lag - 0.5
            shift = (after - before) / (2 * max(2 * top - before - after, 1e-9))
            shift = min(max(shift, -1.0), 1.0)
            place += shift / 2
            if place < shortest:
                continue
            strength = top + (after - before) * shift / 4
            if strength > 1:  # an artefact of the short window, which Boersma reflects
                strength = 1 / strength
            octaves = np.log2(float32(rate / place))
            score = strength + OCTAVE_COST * octaves
            slot = kept
            kept = min(kept + 1, CANDIDATES)
            while slot > 0 and scores[slot - 1] < score:
                if slot < CANDIDATES:
                    scores[slot] = scores[slot - 1]
                    best[slot, 0], best[slot, 1] = best[slot - 1, 0], best[slot - 1, 1]
                slot -= 1
            if slot < CANDIDATES:
                scores[slot] = score
                best[slot, 0], best[slot, 1] = (
                    octaves * UNITS_PER_OCTAVE + 0.5,
                    strength * UNITS_PER_STRENGTH + 0.5,
                )


@compiled
def search_path(
    candidates: np.ndarray,
    unvoiced: np.ndarray,
    ceiling: float,
    scores: np.ndarray,
    came_from: np.ndarray,
    path: np.ndarray,
) -> None:
    """Viterbi's best path through the candidates, given each frame's strength as unvoiced.

    The ceiling is in the candidates' units. `path` gets the chosen candidates, zero where unvoiced.
    """
    unvoiced_state = CANDIDATES
    old, new = scores[0], scores[1]
    old_count = 0
    for frame in range(len(unvoiced)):
        here, before = candidates[frame], candidates[max(frame - 1, 0)]
        best, origin = old[unvoiced_state], unvoiced_state
        for other in range(old_count):
            if old[other] - VOICED_UNVOICED_COST > best:
                best, origin = old[other] - VOICED_UNVOICED_COST, other
        new[unvoiced_state], came_from[frame, unvoiced_state] = best + unvoiced[frame], origin
        count = 0
        # Strength more than two switches below the unvoiced state's can be on no best path.
        min_strength = (unvoiced[frame] - 2 * VOICED_UNVOICED_COST) * UNITS_PER_STRENGTH
        while count < CANDIDATES and here[count, 1] > min_strength:
            best, origin = old[unvoiced_state] - VOICED_UNVOICED_COST, unvoiced_state
            for other in range(old_count):
                jump = abs(here[count, 0] - before[other, 0])
                score = old[other] - jump * (OCTAVE_JUMP_COST / UNITS_PER_OCTAVE)
                origin = other if score > best else origin
                best = max(best, score)
            below = ceiling - here[count, 0]
            gain = (
                here[count, 1] / UNITS_PER_STRENGTH - below * (OCTAVE_COST / UNITS_PER_OCTAVE)
                if below > 0
                else -1e9
            )
            new[count], came_from[frame, count] = best + gain, origin
            count += 1
        old, new, old_count = new, old, count
    state = unvoiced_state
    for other in range(old_count):
        if old[other] > old[state]:
            state = other
    for frame in range(len(unvoiced) - 1, -1, -1):
        if state != unvoiced_state:
            path[0, frame], path[1, frame] = (
                candidates[frame, state, 0],
                candidates[frame, state, 1],
            )
        state = came_from[frame, state]
