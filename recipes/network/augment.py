"""Rooms, noise, microphones, band limits, codecs and gain, applied to mel power.

Each function takes a batch of shape (examples, frames, bands), draws anew for every example
from torch's generator, and changes the given `share` of the examples. The ranges are set by hand.
"""

import torch

from recipes.network.spectra import BAND_HZ, BANDS, FRAME_RATE_HZ, to_decibels, to_power

_BAND_HZ = torch.tensor(BAND_HZ, dtype=torch.float32)
# A band of steady noise varies from frame to frame, and the more so the fewer bins it holds.
_NOISE_SPREAD_DB = torch.linspace(4.5, 2.0, BANDS)


def uniform(examples: int, low: float, high: float) -> torch.Tensor:
    """Draw one value an example, shaped to broadcast over a batch."""
    return torch.empty(examples, 1, 1).uniform_(low, high)


def chosen(examples: int, share: float) -> torch.Tensor:
    """Draw a mask that is true for about `share` of the examples."""
    return uniform(examples, 0, 1) < share


def smooth_curves(examples: int, terms: int = 8, points: int = BANDS) -> torch.Tensor:
    """Draw smooth curves over frequency, with a spread of about 1."""
    order = torch.arange(1, terms + 1)[:, None]
    cosines = torch.cos(order * torch.linspace(0, torch.pi, points)) / order**0.7
    return torch.randn(examples, 1, terms) @ cosines


def noise_texture(like: torch.Tensor) -> torch.Tensor:
    """Return the frame-to-frame variation of steady noise, cut from one longer draw."""
    examples, frames, _ = like.shape
    texture = to_power(torch.randn(4 * frames, BANDS) * _NOISE_SPREAD_DB - 1)
    return texture[torch.randint(3 * frames, (examples, 1)) + torch.arange(frames)]


def add_room(power: torch.Tensor, share: float = 0.4) -> torch.Tensor:
    """Add a tail that decays by 60 dB in 0.15 to 0.9 s, from 15 dB below the voice to 5 above."""
    rows = chosen(len(power), share).flatten()
    dry = power[rows]
    decay = to_power(-60 / FRAME_RATE_HZ / uniform(len(dry), 0.15, 0.9))[:, 0]
    tail = dry * (1 - decay[:, None])
    for frame in range(1, power.shape[1]):
        tail[:, frame].addcmul_(tail[:, frame - 1], decay)
    gain = to_power(uniform(len(dry), -15, 5) + 2 * smooth_curves(len(dry)))
    return power.index_put((rows,), dry + tail * gain * noise_texture(dry))


def mix(power: torch.Tensor, other: torch.Tensor, snr_db: torch.Tensor) -> torch.Tensor:
    """Add `other`, with its mean power `snr_db` below that of `power`."""
    ratio = power.mean((1, 2), keepdim=True) / (other.mean((1, 2), keepdim=True) + 1e-20)
    return torch.addcmul(power, other, ratio * to_power(-snr_db))


def add_noise(
    power: torch.Tensor, share: float = 0.7, snr_db: tuple[float, float] = (5, 40)
) -> torch.Tensor:
    """Add steady noise of a random colour."""
    examples = len(power)
    slope = uniform(examples, -30, 10) * torch.linspace(0, 1, BANDS)
    noise = to_power(slope + 4 * smooth_curves(examples, 16)) * noise_texture(power)
    snr = torch.where(chosen(examples, share), uniform(examples, *snr_db), 200)
    return mix(power, noise, snr)


def equalise(power: torch.Tensor, share: float = 0.8, spread_db: float = 4) -> torch.Tensor:
    """Apply a microphone's frequency response."""
    examples = len(power)
    return power * to_power(spread_db * smooth_curves(examples, 12) * chosen(examples, share))


def limit_band(power: torch.Tensor, share: float = 0.2) -> torch.Tensor:
    """Cut below 50 to 350 Hz and above 3.4 to 7 kHz; half of the cuts are a telephone's."""
    examples = len(power)
    low = uniform(examples, 50, 350)
    telephone = chosen(examples, 0.5)
    high = torch.where(telephone, uniform(examples, 3400, 4000), uniform(examples, 4000, 7000))
    response = 1 / (1 + (low / _BAND_HZ) ** 8) / (1 + (_BAND_HZ / high).double() ** 120)
    return power * torch.where(chosen(examples, share), response.float().clamp(min=1e-12), 1)


def imitate_codec(power: torch.Tensor, share: float = 0.2) -> torch.Tensor:
    """Roughen the bands, and drop weak ones as a lossy codec or a noise gate does."""
    rows = chosen(len(power), share).flatten()
    clean = power[rows]
    rough = clean * noise_texture(clean) ** uniform(len(clean), 0.1, 0.5)
    gate = clean.mean((1, 2), keepdim=True) * to_power(uniform(len(clean), -50, -25))
    return power.index_put((rows,), rough * (rough / (rough + gate + 1e-20)))


def change_gain(power: torch.Tensor, level_db: tuple[float, float] = (-50, -12)) -> torch.Tensor:
    """Set the mean level, in dB of full scale."""
    level = power.sum(2, keepdim=True).mean(1, keepdim=True)
    return power * (to_power(uniform(len(power), *level_db)) / (level + 1e-20))


def degrade(power: torch.Tensor) -> torch.Tensor:
    """Apply everything in a recording's order, and return the networks' input in dB."""
    for stage in (add_room, add_noise, equalise, imitate_codec, limit_band, change_gain):
        power = stage(power)
    return to_decibels(power)
