"""Batches of training examples: more voices than were recorded, each calm, subdued and shouting.

A voice is a recorded speaker with the vocal tract scaled by one of a few factors. An example of
it keeps the upper formants, and changes what vocal effort changes: pitch, tempo, spectral tilt and
the first formant (Traunmüller and Eriksson 2000). The ranges are set by hand.
"""

from pathlib import Path

import numba
import numpy as np
import torch

from recipes.network import augment
from recipes.network.augment import chosen, smooth_curves, uniform
from recipes.network.spectra import (
    BAND_EDGES_HZ,
    BAND_HZ,
    BIN_HZ,
    mel_filters,
    to_decibels,
    to_power,
)
from recipes.speakers.prepare import HARMONICS_RANGE_DB, UNITS_PER_DB

FORMANT_FACTORS = (1.0, 0.86, 0.93, 1.075, 1.15)
CORPUS_SHARES = {"libri": 0.42, "ocean": 0.32, "gator": 0.13, "arabic": 0.05, "emodb": 0.08}
RAISED_SHARE, SUBDUED_SHARE = 0.33, 0.1
HIGHEST_PITCH_HZ = 460  # of a raised voice's median

_HZ = torch.tensor(BIN_HZ[: np.searchsorted(BIN_HZ, BAND_EDGES_HZ[-1])], dtype=torch.float32)
_FIRST_FORMANT = torch.exp(-(((_HZ - 450) / 600) ** 2))
_BAND_HZ = torch.tensor(BAND_HZ, dtype=torch.float32)
_ABOVE_FUNDAMENTAL = torch.sigmoid(2.5 * torch.log2(_BAND_HZ / 450))
_UPPER_FORMANTS = torch.exp(-(torch.log2(_BAND_HZ / 2500) ** 2))


@numba.njit(fastmath=True)
def _read_warped(envelope, harmonics, rows, envelope_bins, harmonic_bins, valley_depths, voicing):
    """Return the spectra in dB of `rows`, reading each part at its own fractional bins."""
    examples, frames = rows.shape
    bins = envelope_bins.shape[1]
    out = np.empty((examples, frames, bins), np.float32)
    zero = np.float32(HARMONICS_RANGE_DB * UNITS_PER_DB)
    for i in range(examples):
        e_bin, h_bin = envelope_bins[i].astype(np.uint16), harmonic_bins[i].astype(np.uint16)
        e_part, h_part = envelope_bins[i] - e_bin, harmonic_bins[i] - h_bin
        for t in range(frames):
            e, h = envelope[rows[i, t]].astype(np.float32), harmonics[rows[i, t]] - zero
            for k in range(bins):
                level = e[e_bin[k]] + e_part[k] * (e[e_bin[k] + 1] - e[e_bin[k]])
                ripple = h[h_bin[k]] + h_part[k] * (h[h_bin[k] + 1] - h[h_bin[k]])
                ripple += min(ripple, np.float32(0)) * valley_depths[i]
                out[i, t, k] = (level + ripple * voicing[i]) * np.float32(1 / UNITS_PER_DB)
    return out


def _bins(factors: torch.Tensor) -> np.ndarray:
    """Return the bin that each bin is read from, when frequencies grow by `factors`."""
    last = len(BIN_HZ) - 1.001
    return (last - (last - _HZ / factors / BIN_HZ[1]).abs())[:, 0].numpy()


def draw_efforts(examples: int) -> torch.Tensor:
    """Return vocal efforts: below 0 is subdued, 0 is as recorded and 1 is shouted."""
    kind = uniform(examples, 0, 1)
    most = (kind < RAISED_SHARE).float() - 0.3 * (kind > 1 - SUBDUED_SHARE)
    return most * uniform(examples, 0, 1)


class Voices:
    """Draws examples from the cache that `prepare` wrote."""

    def __init__(self, cache: Path) -> None:
        data = np.load(cache)
        self.envelope, self.harmonics = data["envelope"], data["harmonics"]
        self.frames = torch.tensor(data["frames"])
        self.starts = self.frames.cumsum(0) - self.frames
        self.pitch_hz = torch.tensor(data["pitch_hz"]).float()
        corpus = np.array([speaker.split("-")[0] for speaker in data["speakers"]])
        self.has_words = torch.tensor(corpus != "gator")
        self.already_emotional = torch.tensor(np.isin(corpus, ["gator", "emodb"]))
        self.weights = self.frames.sqrt()
        for name, share in CORPUS_SHARES.items():
            self.weights[corpus == name] *= share / self.weights[corpus == name].sum()

        self.count = len(corpus) * len(FORMANT_FACTORS)
        factors = torch.tensor(FORMANT_FACTORS).repeat_interleave(len(corpus))[:, None, None]
        made_up = factors != 1
        self.formant_factors = factors * (
            1 + 0.02 * smooth_curves(self.count, 6, len(_HZ)) * made_up
        )
        self.pitch_factors = factors * 2 ** (uniform(self.count, -0.2, 0.2) * made_up)

    def draw(self, examples: int, *, with_words: bool = False) -> torch.Tensor:
        """Return random voices' numbers."""
        weights = self.weights * self.has_words if with_words else self.weights
        speaker = torch.multinomial(weights, examples, replacement=True)
        return speaker + len(self.frames) * torch.randint(len(FORMANT_FACTORS), (examples,))

    def examples(self, voice: torch.Tensor, frames: int) -> torch.Tensor:
        """Return a log-mel spectrogram of each voice, in a room and by a microphone of its own."""
        examples = len(voice)
        power = self.speak(voice, draw_efforts(examples), frames, whispered_share=0.01)
        background_db = torch.where(chosen(examples, 0.1), uniform(examples, 10, 25), 200)
        power = augment.mix(power, power.roll(1, 0), background_db)
        power = augment.add_noise(augment.add_room(power), snr_db=(8, 40))
        power = augment.imitate_codec(augment.equalise(power, spread_db=3), share=0.15)
        return to_decibels(augment.change_gain(augment.limit_band(power, share=0.2)))

    def speak(
        self, voice: torch.Tensor, effort: torch.Tensor, frames: int, whispered_share: float
    ) -> torch.Tensor:
        """Return the mel power of two random stretches of each voice, at one vocal effort."""
        examples, speaker = len(voice), voice % len(self.frames)
        effort = effort * (1 - 0.8 * self.already_emotional[speaker, None, None])
        offsets = torch.randint(2**30, (examples, 2)).repeat_interleave(frames // 2, 1)
        tempo = 2 ** (uniform(examples, -0.25, 0.25) - effort * uniform(examples, 0, 1) ** 3)[:, 0]
        offsets += (torch.arange(frames) * tempo).long()
        rows = self.starts[speaker, None] + offsets % self.frames[speaker, None]

        pitch = self.pitch_factors[voice] * 2 ** uniform(examples, -0.12, 0.12)
        room_to_rise = HIGHEST_PITCH_HZ / (pitch * self.pitch_hz[speaker, None, None])
        pitch *= room_to_rise.clamp(1.2, 2.6) ** (effort * uniform(examples, 0.5, 1.1))
        formants = self.formant_factors[voice] * (1 + uniform(examples, -0.01, 0.01))
        formants *= 1 + effort * (
            uniform(examples, 0, 0.25) * _FIRST_FORMANT + uniform(examples, 0, 0.03)
        )
        # Stretching the harmonics widens each one, which deeper valleys undo.
        valleys = (pitch * uniform(examples, 0.9, 1.2) - 1).flatten().numpy()
        whispered = chosen(examples, whispered_share).flatten()
        warps = _bins(formants), _bins(pitch), valleys, (~whispered).float().numpy()
        spectra = _read_warped(self.envelope, self.harmonics, rows.numpy(), *warps)
        tilt_db = (
            uniform(examples, 0, 16) * _ABOVE_FUNDAMENTAL
            + uniform(examples, 0, 10) * _UPPER_FORMANTS
        )
        power = to_power(torch.from_numpy(spectra)) @ mel_filters()[: len(_HZ)]
        power *= to_power(effort * tilt_db)
        power[whispered] = _whisper(power[whispered])
        return power


def _whisper(envelope: torch.Tensor) -> torch.Tensor:
    """Excite an envelope with noise, which has little power where the fundamental was."""
    weakening = to_power(uniform(len(envelope), 10, 30) * _ABOVE_FUNDAMENTAL)
    return envelope * weakening * augment.noise_texture(envelope)
