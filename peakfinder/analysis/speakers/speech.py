"""Speech, as against music, tones, bangs, coughs and noise.

A voice glides, starts and stops, and changes its vowel several times a second. A small network,
made by recipes/speech_detector.py, weighs such movement around each voiced tick. It sees no
absolute level and nothing of the pauses' sound, so gain and background do not matter.
"""

import json
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import numpy as np

from peakfinder.analysis.speakers.ticks import Ticks
from peakfinder.core.series import moving_mean, sigmoid

NETWORK = Path(__file__).with_name("speech.json")
_REACHES = (1, 5, 15)  # ticks on either side: a syllable, a word or two, a phrase
_COMPANY = 25  # ticks on either side; speech comes with more speech, a false alarm comes alone
_ALONE_ODDS = 5.0
_BATCH = 2**14  # ticks at a time, which keeps the work in the processor's cache


def speech_share(ticks: Ticks, prior_odds: np.ndarray | np.float32) -> np.ndarray:
    """How much of each tick is voiced speech, from 0 to 1.

    Contours without a spectrum come from a corpus that measured its words only, so all are speech.
    """
    if ticks.cepstra is None:
        return ticks.voiced
    odds = np.full(len(ticks), prior_odds, np.float32)
    *hidden, last = _layers()
    for rows, values in movement(ticks, ticks.cepstra):
        for weights, bias in hidden:
            values = np.maximum(values @ weights + bias, 0)
        odds[rows] += (values @ last[0] + last[1])[:, 0]
    speech = moving_mean(ticks.voiced * sigmoid(odds), _COMPANY)
    company = speech / (moving_mean(ticks.voiced, _COMPANY) + 0.03)
    return ticks.voiced * sigmoid(odds - _ALONE_ODDS * (1 - company))


def movement(ticks: Ticks, cepstra: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """The network's input, a batch at a time: the voiced ticks, and a row of measures for each."""
    voiced, margin = ticks.voiced, max(_REACHES) + 1
    every = np.flatnonzero(voiced)
    for first in range(0, len(every), _BATCH):
        rows = every[first : first + _BATCH]
        near = every[max(first - margin, 0) : first + _BATCH + margin]
        shares = _shares(ticks, cepstra, near)
        totals = (
            np.pad(shares * voiced[near], [(0, 0), (1, 0)]).cumsum(axis=1, dtype=float).T.copy()
        )
        columns = [ticks.semitones[rows, None] / 12, voiced[rows, None]]
        for reach in _REACHES:
            low, high = np.searchsorted(near, [rows - reach, rows + reach + 1])
            sums = (totals[high] - totals[low]).astype(np.float32)
            columns += [sums[:, :1] / (2 * reach + 1), np.sqrt(np.abs(sums[:, 1:] / sums[:, :1]))]
        yield rows, np.concatenate(columns, axis=1)


def _shares(ticks: Ticks, cepstra: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """What is averaged around a tick, each about 0 to 1. Changes are from the last voiced tick."""
    voiced = ticks.voiced[rows]
    before = np.concatenate([rows[:1], rows[:-1]])
    runs_on = (rows - before == 1) * ticks.voiced[before]
    spectral = np.abs(cepstra[rows, 1:] - cepstra[before, 1:])
    interval = np.abs(ticks.semitones[rows] - ticks.semitones[before])
    louder = ticks.voiced_db[rows] - ticks.voiced_db[before]
    held = ticks.held[rows] / voiced
    return np.stack(
        [
            np.ones_like(voiced),
            held,
            held**4,
            ticks.glide[rows],
            np.minimum(ticks.glide[rows] * 4, 1),
            ticks.roughness[rows],
            ticks.jumps[rows] / 2,
            1 - np.minimum(ticks.voicing[rows], 1),
            ticks.rise_db[rows] / 10,
            ticks.rising[rows],
            ticks.nuclei[rows],
            runs_on,
            runs_on / (1 + np.square(interval / 0.15)),
            runs_on * np.minimum(interval / 2, 1),
            np.minimum(interval / 12, 1) ** 2,
            np.clip(louder / 10, 0, 1),
            runs_on * np.clip(-louder / 10, 0, 1),
            np.minimum(np.einsum("ij->i", spectral[:, :2]) / 60, 1),
            np.minimum(np.einsum("ij->i", spectral[:, 2:8]) / 100, 1),
            np.minimum(np.einsum("ij->i", spectral[:, 8:]) / 100, 1),
        ],
        dtype=np.float32,
    )


@cache
def _layers() -> list[tuple[np.ndarray, np.ndarray]]:
    layers = json.loads(NETWORK.read_bytes())["layers"]
    return [(np.array(weights, np.float32), np.array(bias, np.float32)) for weights, bias in layers]
