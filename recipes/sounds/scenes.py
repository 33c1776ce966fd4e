"""Training examples: pieces of speech and sounds, in turn and over one another, in mel power.

All shares and ranges are set by hand.
"""

import random
from functools import cache

import numpy as np
import torch

from peakfinder.core.sounds import SOUND_KINDS
from recipes.network.augment import degrade
from recipes.network.spectra import BAND_HZ, BANDS, FRAMES_PER_STEP
from recipes.sounds.pieces import Piece
from recipes.sounds.pools import Pools

SCENE_FRAMES = 320
SHARES = {
    "speech": 34,
    "other": 25,
    "laughter": 12,
    "crying": 7,
    "scream": 7,
    "applause": 4,
    "cough": 8,
    "music": 3,
}
# The range of shifts in frequency, where it is not -3 to 3. Children laugh higher.
SEMITONES = {"speech": (-3, 4), "other": (-6, 6), "laughter": (-3, 6), "scream": (-3, 5)}
_NATS_PER_DB = np.float32(np.log(10) / 10)


@cache
def _shift(semitones: int) -> np.ndarray:
    """Return the matrix that moves power up the bands, and so both pitch and formants."""
    source_hz = BAND_HZ / 2 ** (semitones / 12)
    return np.array([np.interp(source_hz, BAND_HZ, band) for band in np.eye(BANDS)], np.float32)


def vary(log_mel: np.ndarray, frames: np.ndarray, semitones: int) -> np.ndarray:
    """Return the power of the chosen frames, shifted in frequency, with a mean of 1."""
    power = np.exp(log_mel[frames].astype(np.float32) * _NATS_PER_DB) @ _shift(semitones)
    return power / (power.mean() + 1e-20)


class Scene:
    def __init__(self, pools: Pools) -> None:
        self.pools = pools
        self.power = np.zeros((SCENE_FRAMES, BANDS), np.float32)
        self.labels = np.zeros((SCENE_FRAMES, len(SOUND_KINDS)), np.float32)

    def add(self, kind: str, at: int, gain_db: float, longest: int) -> int:
        """Add a random piece from frame `at`, and return the frame where its sound ends."""
        piece: Piece = random.choice(random.choice(self.pools[kind]))
        speed = 2 ** random.uniform(-1.2 if kind == "scream" else -0.4, 0.3)
        start = random.randint(0, piece.first)
        if piece.last - piece.first > longest * speed:
            start = random.randint(start, piece.last - int(longest * speed))
        frames = np.arange(start, len(piece.log_mel) - 0.5, speed).astype(int)[:longest]
        power = vary(piece.log_mel, frames, random.randint(*SEMITONES.get(kind, (-3, 3))))
        is_sounding = (frames >= piece.first) & (frames < piece.last)
        shown = slice(max(-at, 0), max(min(len(frames), SCENE_FRAMES - at), -at, 0))
        place = slice(at + shown.start, at + shown.stop)
        self.power[place] += power[shown] * np.float32(10 ** (gain_db / 10))
        if kind in SOUND_KINDS:
            self.labels[place, SOUND_KINDS.index(kind)] += is_sounding[shown]
        return at + int(np.searchsorted(frames, piece.last))


def _draw_kind() -> str:
    return random.choices(list(SHARES), list(SHARES.values()))[0]


def compose(pools: Pools) -> Scene:
    scene, now = Scene(pools), random.randint(-30, 20)
    is_talk = random.random() < 0.35
    kind = "speech" if is_talk else _draw_kind()
    while now < SCENE_FRAMES - 15:
        gain_db = random.gauss(0, 4) if kind == "speech" else random.uniform(-14, 8)
        now = scene.add(kind, now, gain_db, random.randint(100, SCENE_FRAMES))
        now += random.randint(0, 25) if random.random() < 0.85 else random.randint(25, 150)
        if not is_talk and random.random() < 0.8:  # or else the bout goes on
            kind = _draw_kind()
    for at in (0, SCENE_FRAMES // 2) if is_talk else ():
        scene.add(_draw_kind(), at + random.randint(0, 110), random.uniform(-8, 6), SCENE_FRAMES)
    if random.random() < (0.2 if is_talk else 0.04):
        scene.add("music", 0, random.uniform(-20, 0), SCENE_FRAMES)
    elif random.random() < 0.2:
        scene.add("other", 0, random.uniform(-30, -8), SCENE_FRAMES)
    return scene


def draw_batch(pools: Pools, examples: int) -> tuple[torch.Tensor, torch.Tensor]:
    """Return the network's inputs, and the share of each step that each kind fills."""
    scenes = [compose(pools) for _ in range(examples)]
    power = torch.from_numpy(np.stack([scene.power for scene in scenes]))
    labels = torch.from_numpy(np.stack([scene.labels for scene in scenes])).clamp(max=1)
    return degrade(power), labels.unflatten(1, (-1, FRAMES_PER_STEP)).mean(2)
