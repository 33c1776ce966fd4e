"""Which channels are speakers of their own, and how the others become one voice.

Snippets of the recording decide how many voices there are, and which channels would spoil a mix.
Those are turned down, never off: every channel is part of some voice's mix throughout.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from peakfinder.audio.reader import Reader, as_float, finite

CELL = 2**14  # samples over which a channel's polarity holds; it divides BLOCK
_CELL_STEP = 61  # a prime, so that the samples that judge a cell do not fall in step with a hum
_OPPOSED = -0.7  # the correlation below which a sum would cancel the sound
_FRAME_SECONDS = 0.05
_SNIPPET_FRAMES = 4
_SNIPPETS = (32, 512)  # a first look, and a closer one unless that shows ordinary stereo
_APART_DB = 9.0  # microphones of their own, rather than voices panned left and right
_ABOVE_FLOOR_DB = 12.0  # speech rises this far above its channel's floor; hiss and hum do not
_AUDIBLE_DB = 40.0  # below the loudest channel's sound
_LIVE_DB = 20.0  # a channel further below the loudest does not count towards the mix's level
_STEADY_DB = 6.0  # hiss, hum and timecode never rise this far
_IN_PHASE = 0.85  # the correlation below which one sound reached two microphones at different times
_ALIKE_DB = 3.0  # how far their levels then usually differ, gain aside
_SPACED = 1 / 16  # the second one's gain; a full sum would cancel some harmonics and move the pitch


@dataclass(frozen=True)
class ChannelGroup:
    """Channels that carry the same sound, the leading one first."""

    channels: tuple[int, ...]
    gains: tuple[float, ...] = (1.0,)  # negative where the polarity is usually opposite
    live: int = 1  # how many carry sound; a dead channel does not lower the mix's level

    @property
    def stereo(self) -> bool:
        """Whether these are a left and a right channel that can be played as they are."""
        pair = sorted(self.channels) == [0, 1]
        return pair and (self.gains[1], self.live) in ((1, 2), (_SPACED, 1))

    def mix(self, block: np.ndarray) -> np.ndarray:
        """One row of samples from a block that starts at a multiple of CELL."""
        if len(self.channels) == 1:
            return block[self.channels[0]]
        gains = self._gains(block)
        total = block[self.channels[0]].astype(np.float32)
        for channel, cells in zip(self.channels[1:], gains[1:], strict=True):
            gain = cells[0] if (cells == cells[0]).all() else cells.repeat(CELL)[: len(total)]
            total += block[channel] if np.all(gain == 1) else block[channel] * gain
        total *= (2.0**-15 if block.dtype == np.int16 else 1) / self.live
        return total

    def _gains(self, block: np.ndarray) -> np.ndarray:
        """Each channel's gain in each cell: its usual one, unless that cancels the first."""
        if short := -block.shape[1] % CELL:
            block = np.pad(block, ((0, 0), (0, short)), "edge")
        cells = block.reshape(len(block), -1, CELL)[self.channels, :, ::_CELL_STEP].astype(float)
        cells -= cells.mean(2, keepdims=True)
        usual = np.array(self.gains, np.float32)[:, None]
        energy = np.vecdot(cells, cells)
        together = np.sign(usual) * np.vecdot(cells, cells[0])
        opposed = together < _OPPOSED * np.sqrt(energy * energy[0])
        return np.where(opposed, -usual, usual)


class _Survey(NamedTuple):
    levels: np.ndarray  # dB, (channels, frames)
    covariance: np.ndarray  # (channels, channels)
    likeness: np.ndarray  # the same, whatever the polarity in each snippet

    @property
    def floor(self) -> np.ndarray:
        return np.sort(self.levels)[:, self.levels.shape[1] // 10, None]

    @property
    def sounding(self) -> np.ndarray:
        """The frames in which each channel holds more than its own noise."""
        audible = self.levels.max() - _AUDIBLE_DB
        return self.levels > np.maximum(self.floor + _ABOVE_FLOOR_DB, audible)

    @property
    def noise(self) -> np.ndarray:
        """The channels with one steady level throughout, where another has talk."""
        steady = (self.levels < self.floor + _STEADY_DB).all(axis=1)
        return steady & (self.sounding.mean(axis=1).max() > 0.1)

    def lopsided(self, one: int, other: int) -> float:
        """The share of the sound in two channels that is far louder in one of them."""
        a, b = self.levels[one], self.levels[other]
        amplitude = 10 ** (np.maximum(a, b) / 20)
        return amplitude[np.abs(a - b) > _APART_DB].sum() / amplitude.sum()


def _survey(reader: Reader, count: int) -> _Survey:
    frame = round(_FRAME_SECONDS * reader.rate)
    size = _SNIPPET_FRAMES * frame
    levels = [np.zeros((reader.channels, 1))]
    covariance, likeness = np.zeros((2, reader.channels, reader.channels))
    for snippet in reader.snippets(
        range(0, reader.length, max(reader.length // count, size)), size
    ):
        whole = snippet[:, : snippet.shape[1] // frame * frame]
        samples = np.array(as_float(finite(whole)), order="C")
        frames = samples.reshape(reader.channels, -1, frame)
        frames -= frames.mean(2, keepdims=True)
        levels.append(np.vecdot(frames, frames) / frame)
        covariance += (products := np.vecdot(samples[:, None], samples))
        likeness += np.abs(products)
    return _Survey(10 * np.log10(np.hstack(levels) + 1e-20), covariance, likeness)


def find_voices(reader: Reader) -> tuple[ChannelGroup, ...]:
    """One voice for ordinary stereo or surround sound, or one for each speaker's channel."""
    for count in _SNIPPETS:
        survey = _survey(reader, count)
        energy, sounding, noise = survey.covariance.diagonal(), survey.sounding, survey.noise
        loudest, *others = np.lexsort((-energy, noise)).tolist()
        if sounding.any() and all(survey.lopsided(loudest, each) < 0.2 for each in others):
            break

    def leads(one: int, other: int) -> bool:
        lead = survey.levels[one] - survey.levels[other]
        bleed = np.median(lead[sounding[other]]) if sounding[other].any() else 0.0
        # Where the other hardly bleeds into this channel, even a quieter sound is its own.
        ahead = lead > min(_APART_DB, bleed + _AUDIBLE_DB)
        return int(np.count_nonzero(sounding[one] & ahead)) >= 3  # more than a click

    def apart(one: int, other: int) -> bool:
        return leads(one, other) and leads(other, one) and survey.lopsided(one, other) > 0.5

    groups = [[loudest]]
    for channel in others:
        if near := [group for group in groups if not apart(group[0], channel)]:
            min(near, key=lambda group: survey.lopsided(group[0], channel)).append(channel)
        else:
            groups.append([channel])

    def gain(first: int, other: int) -> float:
        quiet = energy[first] * 10 ** (-_AUDIBLE_DB / 10)
        if noise[other]:
            return np.sqrt(quiet / energy[other]) if energy[other] > quiet else 1.0
        full = np.sqrt(energy[first] * energy[other])
        lead = (survey.levels[first] - survey.levels[other])[sounding[first]]
        alike = len(lead) and np.ptp(np.quantile(lead, [0.25, 0.75])) < 2 * _ALIKE_DB
        if alike and survey.likeness[first, other] < _IN_PHASE * full and not leads(other, first):
            return _SPACED
        return -1.0 if survey.covariance[first, other] < -0.3 * full else 1.0

    def voice(*channels: int) -> ChannelGroup:
        gains = (1.0, *(float(gain(channels[0], each)) for each in channels[1:]))
        heard = energy[list(channels)] * np.square(gains)
        return ChannelGroup(
            channels, gains, int((heard >= heard[0] * 10 ** (-_LIVE_DB / 10)).sum())
        )

    return tuple(voice(*group) for group in sorted(groups))
