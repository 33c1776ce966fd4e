"""Batches for the speech detector: speech that starts and stops, among other sounds.

The shares and ranges are set by hand.
"""

from pathlib import Path

import numpy as np
import torch

from recipes.network import augment
from recipes.network.augment import chosen, uniform
from recipes.network.spectra import BANDS, FRAMES_PER_STEP, to_decibels, to_power
from recipes.speakers.voices import Voices, draw_efforts

KIND_SHARES = {"music": 0.5, "effects": 0.23, "synthetic": 0.17, "bursts": 0.1}
BURST_TARGET = 0.35  # a laugh or a cry counts partly as speech, or weeping speech would be lost
SPEECH_SHARE, OTHER_SHARE = 0.65, 0.7  # of scenes
OVERLAP_SHARE, WHISPERED_SHARE, DIGITAL_SILENCE_SHARE = 0.15, 0.08, 0.03
SWITCH_CHANCE = 0.012  # that a source starts or stops, in a frame


def _on_and_off(examples: int, frames: int) -> torch.Tensor:
    switches = torch.rand(examples, frames, 1) < SWITCH_CHANCE
    return (switches.cumsum(1) + chosen(examples, 0.6)) % 2 == 1


def _unit_power(power: torch.Tensor) -> torch.Tensor:
    return power / (power.mean((1, 2), keepdim=True) + 1e-20)


class Scenes:
    """Mixes `voices` with the cache that `other_sounds` wrote."""

    def __init__(self, voices: Voices, other_sounds: Path) -> None:
        self.voices = voices
        with np.load(other_sounds) as cache:
            kinds = [torch.from_numpy(cache[kind]) for kind in KIND_SHARES]
        self.other = torch.cat(kinds)
        self.frames = torch.tensor([len(kind) for kind in kinds])
        self.starts = self.frames.cumsum(0) - self.frames

    def batch(self, examples: int, frames: int) -> tuple[torch.Tensor, torch.Tensor]:
        """Return log-mel spectrograms, and the share of each step that is speech."""
        voice = self.voices.draw(examples, with_words=True)
        effort = draw_efforts(examples)
        speech = _unit_power(self.voices.speak(voice, effort, frames, WHISPERED_SHARE))
        speech += speech.roll(1, 0) * uniform(examples, 0, 1) * chosen(examples, OVERLAP_SHARE)
        speaking = _on_and_off(examples, frames) & chosen(examples, SPEECH_SHARE)

        # Another sound goes on under the speech, or only in its pauses, where it may be louder.
        under = chosen(examples, 0.5)
        other_db = torch.where(under, uniform(examples, -25, 0), uniform(examples, -20, 12))
        sounding = (under | ~speaking) & (chosen(examples, 0.6) | _on_and_off(examples, frames))
        sounding &= chosen(examples, OTHER_SHARE)
        kind = torch.multinomial(torch.tensor([*KIND_SHARES.values()]), examples, True)[:, None]
        other = self._other(kind, frames) * sounding
        power = speech * speaking + other * to_power(other_db)
        is_burst = (kind == list(KIND_SHARES).index("bursts"))[..., None]
        in_burst = is_burst & (other.mean(2, keepdim=True) > 0.05)
        target = torch.maximum(speaking.float(), BURST_TARGET * in_burst)

        power[:, 0] += power.sum((1, 2))[:, None] == 0  # something to scale the noise by
        power = augment.add_noise(augment.add_room(power), share=0.85, snr_db=(0, 45))
        power = augment.limit_band(augment.imitate_codec(augment.equalise(power)))
        power = augment.change_gain(power, level_db=(-65, -10))
        power *= speaking | ~chosen(examples, DIGITAL_SILENCE_SHARE)
        return to_decibels(power), target.view(examples, -1, FRAMES_PER_STEP).mean(2)

    def _other(self, kind: torch.Tensor, frames: int) -> torch.Tensor:
        """Return the mel power of other sounds, at another tempo and shifted in frequency."""
        examples = len(kind)
        tempo = 2 ** uniform(examples, -0.5, 0.5)[:, 0]
        offsets = torch.randint(2**30, (examples, 1)) + (torch.arange(frames) * tempo).long()
        log_mel = self.other[self.starts[kind] + offsets % self.frames[kind]].float()
        bands = torch.arange(BANDS) * 2 ** uniform(examples, -0.3, 0.3)
        shifted = log_mel.gather(2, bands.round().long().clamp(max=BANDS - 1).expand_as(log_mel))
        return _unit_power(to_power(shifted))
