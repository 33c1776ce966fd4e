"""Cache the training voices as spectral envelope and harmonics, so that each can be warped alone.

python -m recipes.speakers.prepare DATA CACHE.npz
"""

import argparse
import zlib
from pathlib import Path

import numpy as np
import parselmouth
import torch

from recipes.network import corpora
from recipes.network.corpora import RATE_HZ, Clip
from recipes.network.spectra import BIN_HZ, FRAME_RATE_HZ, power_spectrum, to_decibels

# Levels are stored as bytes. All of these are set by hand.
UNITS_PER_DB = 2
ENVELOPE_RANGE_DB = 120  # below the clip's strongest bin
HARMONICS_RANGE_DB = 60  # below the envelope
PAUSE_DB = 32  # below the clip's strongest frame
BACKGROUND_DB = 6  # in a noisy clip, a pause is within this of its quietest tenth
PAUSE_KEPT_FRAMES = 4  # on each side of speech
PITCH_RANGE_HZ = (65, 600)
BURSTS_PER_PERSON = 24
COMMANDS_PER_PERSON = 200

HELD_OUT_ACTORS = {"emodb-03", "emodb-08", "emodb-12", "emodb-14"}  # two men, two women


def is_held_out(speaker: str) -> bool:
    """Whether a speaker of a training corpus is kept for the benchmark."""
    if speaker.startswith(("libri", "ocean")):
        return zlib.crc32(speaker.encode()) % 10 == 0
    return speaker in HELD_OUT_ACTORS


def training_voices(root: Path) -> dict[str, list[Clip]]:
    """Return the clips of each training speaker."""
    rng = np.random.default_rng(0)
    read = corpora.librispeech_short(root) + corpora.librispeech_long(root)
    voices = corpora.by_speaker(read + corpora.speechocean(root) + corpora.emodb(root))
    for clips, count in (
        (corpora.emogator(root), BURSTS_PER_PERSON),
        (corpora.arabic_commands(root), COMMANDS_PER_PERSON),
    ):
        for speaker, own in corpora.by_speaker(clips).items():
            voices[speaker] = [own[i] for i in rng.permutation(len(own))[:count]]
    return {speaker: own for speaker, own in voices.items() if not is_held_out(speaker)}


def smooth(spectra: torch.Tensor, width_hz: torch.Tensor) -> torch.Tensor:
    """Average each frame over a band of its own width, which may be a fraction of a bin."""
    bins = spectra.shape[1]
    mirrored = torch.cat([spectra.flip(1)[:, :-1], spectra, spectra.flip(1)[:, 1:]], 1)
    total = mirrored.double().cumsum(1)

    def total_at(offset: torch.Tensor) -> torch.Tensor:
        place = torch.arange(bins) + bins - 1.5 + offset
        below = place.long()
        return total.gather(1, below).lerp(total.gather(1, below + 1), (place - below).double())

    half = width_hz[:, None] / BIN_HZ[1] / 2
    return ((total_at(half) - total_at(-half)) / (2 * half)).float().clamp(min=0)


def pitch(samples: np.ndarray, frames: int) -> torch.Tensor:
    """Return each frame's pitch in Hz, or 0."""
    sound = parselmouth.Sound(samples.astype(float), RATE_HZ)
    track = sound.to_pitch(1 / FRAME_RATE_HZ, *PITCH_RANGE_HZ)
    nearest = np.arange(frames) + round(0.5 - track.x1 * FRAME_RATE_HZ)
    return torch.tensor(track.selected_array["frequency"].take(nearest, mode="clip")).float()


def decompose(samples: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the envelope, harmonics and pitch of a clip's frames, with its pauses shortened.

    Averaging over one harmonic spacing removes the harmonics, as in Morise's CheapTrick (2015).
    """
    power = power_spectrum(samples / (np.abs(samples).max() + 1e-9))
    level = to_decibels(power[:, 3:].sum(1))
    background = level.quantile(0.1) + BACKGROUND_DB
    threshold = background.clamp(level.max() - PAUSE_DB, level.max() - PAUSE_DB / 2)
    loud = (level >= threshold).float()[None]
    kept = torch.max_pool1d(loud, 2 * PAUSE_KEPT_FRAMES + 1, 1, PAUSE_KEPT_FRAMES)[0] > 0
    power, hz = power[kept], pitch(samples, len(power))[kept]
    spacing = hz.clamp(min=PITCH_RANGE_HZ[0])
    envelope = torch.where(hz[:, None] > 0, smooth(smooth(power, spacing), spacing / 2), power)
    envelope_db, power_db = to_decibels(envelope), to_decibels(power)

    def as_bytes(decibels: torch.Tensor) -> np.ndarray:
        return (decibels * UNITS_PER_DB).round().clamp(0, 255).byte().numpy()

    return (
        as_bytes(envelope_db - power_db.max() + ENVELOPE_RANGE_DB),
        as_bytes(power_db - envelope_db + HARMONICS_RANGE_DB),
        hz.numpy(),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("cache", type=Path)
    arguments = parser.parse_args()
    voices = training_voices(arguments.data)
    parts, frames, pitches = [], [], []
    for clips in voices.values():
        loaded = (corpora.load(clip.path) for clip in clips)
        own = [decompose(samples) for samples in loaded if len(samples) > RATE_HZ / 5]
        hz = np.concatenate([part[2] for part in own])
        parts += own
        frames.append(len(hz))
        pitches.append(np.median(hz[hz > 0]) if hz.any() else PITCH_RANGE_HZ[1])
    np.savez(
        arguments.cache,
        envelope=np.concatenate([part[0] for part in parts]),
        harmonics=np.concatenate([part[1] for part in parts]),
        speakers=list(voices),
        frames=frames,
        pitch_hz=pitches,
    )


if __name__ == "__main__":
    main()
