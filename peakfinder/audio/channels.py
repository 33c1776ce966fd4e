"""Which channels are speakers of their own, and how the others become one voice.

Short snippets from all over the recording decide how many voices there are, and which channels
would spoil a mix. Those are attenuated but never muted, so a word that every snippet misses is
still heard.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from peakfinder.audio.reader import Reader, as_float, finite

# All of these are set by hand.
POLARITY_BLOCK = 2**14  # samples for which a channel's polarity is decided; it divides BLOCK
_POLARITY_STRIDE = 61  # samples between those that decide it; a prime, to avoid a hum's period
_OPPOSED = -0.7  # the correlation in such a block below which a sum would cancel the sound
_USUALLY_OPPOSED = -0.3  # the same, over all snippets
_FRAME_SECONDS = 0.05
_SNIPPET_FRAMES = 4
_SNIPPET_COUNTS = (32, 512)  # the second is taken unless the first shows ordinary stereo
_APART_DB = 9.0  # a larger level difference means separate microphones, not panning
_STEREO_SHARE = 0.2  # ordinary stereo has less of its sound that far apart
_SEPARATE_SHARE = 0.5  # two speakers' channels have more
_MIN_OWN_FRAMES = 3  # in which a speaker's channel is the louder; a click has fewer
_MIN_SPEECH_SHARE = 0.1  # of frames, before a steady channel beside this one counts as noise
_ABOVE_FLOOR_DB = 12.0  # speech rises this far above its channel's floor; hiss and hum do not
_AUDIBLE_DB = 40.0  # sound further below the loudest is ignored
_LIVE_DB = 20.0  # a channel further below the loudest does not count towards the mix's level
_STEADY_DB = 6.0  # hiss, hum and timecode never rise this far
# Spaced microphones hear one sound at different times. A full sum would be a comb filter, which
# cancels some harmonics and moves the pitch.
_SPACED_CORRELATION = 0.85  # their correlation is below this
_SPACED_SPREAD_DB = 6.0  # and the interquartile range of their level difference below this
_SPACED_GAIN = 1 / 16  # of the quieter one


@dataclass(frozen=True)
class ChannelGroup:
    """Channels that carry the same sound, the loudest first."""

    channels: tuple[int, ...]
    gains: tuple[float, ...] = (1.0,)  # negative where the polarity is usually opposite
    live: int = 1  # how many carry sound; a dead channel does not lower the mix's level

    @property
    def stereo(self) -> bool:
        """Whether these are a left and a right channel that can be played as they are."""
        pair = sorted(self.channels) == [0, 1]
        return pair and (self.gains[1], self.live) in ((1, 2), (_SPACED_GAIN, 1))

    def mix(self, block: np.ndarray) -> np.ndarray:
        """One row of samples from a block that starts at a multiple of POLARITY_BLOCK."""
        if len(self.channels) == 1:
            return block[self.channels[0]]
        gains = self._gains(block)
        total = block[self.channels[0]].astype(np.float32)
        for channel, steps in zip(self.channels[1:], gains[1:], strict=True):
            gain = (
                steps[0]
                if (steps == steps[0]).all()
                else steps.repeat(POLARITY_BLOCK)[: len(total)]
            )
            total += block[channel] if np.all(gain == 1) else block[channel] * gain
        total *= (2.0**-15 if block.dtype == np.int16 else 1) / self.live
        return total

    def _gains(self, block: np.ndarray) -> np.ndarray:
        """Each channel's gain per POLARITY_BLOCK: the usual one, negated where that cancels."""
        if short := -block.shape[1] % POLARITY_BLOCK:
            block = np.pad(block, ((0, 0), (0, short)), "edge")
        strided = block.reshape(len(block), -1, POLARITY_BLOCK)[
            self.channels, :, ::_POLARITY_STRIDE
        ].astype(float)
        strided -= strided.mean(2, keepdims=True)
        usual = np.array(self.gains, np.float32)[:, None]
        energy = np.vecdot(strided, strided)
        products = np.sign(usual) * np.vecdot(strided, strided[0])
        opposed = products < _OPPOSED * np.sqrt(energy * energy[0])
        return np.where(opposed, -usual, usual)


class _ChannelStatistics(NamedTuple):
    """The levels and covariances of the channels, over some snippets."""

    levels: np.ndarray  # dB, (channels, frames)
    covariance: np.ndarray  # (channels, channels)
    unsigned_covariance: np.ndarray  # summed without each snippet's sign

    @property
    def floor(self) -> np.ndarray:
        """Each channel's noise floor: the tenth percentile of its levels."""
        return np.sort(self.levels)[:, self.levels.shape[1] // 10, None]

    @property
    def active(self) -> np.ndarray:
        """The frames in which each channel holds more than its own noise."""
        audible = self.levels.max() - _AUDIBLE_DB
        return self.levels > np.maximum(self.floor + _ABOVE_FLOOR_DB, audible)

    @property
    def noise(self) -> np.ndarray:
        """The channels with one steady level throughout, where another has speech."""
        steady = (self.levels < self.floor + _STEADY_DB).all(axis=1)
        return steady & (self.active.mean(axis=1).max() > _MIN_SPEECH_SHARE)

    def share_apart(self, one: int, other: int) -> float:
        """The share of the sound in two channels that is _APART_DB louder in one of them."""
        a, b = self.levels[one], self.levels[other]
        amplitude = 10 ** (np.maximum(a, b) / 20)
        return amplitude[np.abs(a - b) > _APART_DB].sum() / amplitude.sum()


def _channel_statistics(reader: Reader, count: int) -> _ChannelStatistics:
    frame = round(_FRAME_SECONDS * reader.rate)
    size = _SNIPPET_FRAMES * frame
    levels = [np.zeros((reader.channels, 1))]
    covariance, unsigned_covariance = np.zeros((2, reader.channels, reader.channels))
    for snippet in reader.snippets(
        range(0, reader.length, max(reader.length // count, size)), size
    ):
        whole = snippet[:, : snippet.shape[1] // frame * frame]
        samples = np.array(as_float(finite(whole)), order="C")
        frames = samples.reshape(reader.channels, -1, frame)
        frames -= frames.mean(2, keepdims=True)
        levels.append(np.vecdot(frames, frames) / frame)
        covariance += (products := np.vecdot(samples[:, None], samples))
        unsigned_covariance += np.abs(products)
    return _ChannelStatistics(
        10 * np.log10(np.hstack(levels) + 1e-20), covariance, unsigned_covariance
    )


def find_voices(reader: Reader) -> tuple[ChannelGroup, ...]:
    """One voice for ordinary stereo or surround sound, or one for each speaker's channel."""
    for count in _SNIPPET_COUNTS:
        statistics = _channel_statistics(reader, count)
        energy, active, noise = (
            statistics.covariance.diagonal(),
            statistics.active,
            statistics.noise,
        )
        loudest, *others = np.lexsort((-energy, noise)).tolist()
        if active.any() and all(
            statistics.share_apart(loudest, each) < _STEREO_SHARE for each in others
        ):
            break

    def has_own_sound(one: int, other: int) -> bool:
        difference = statistics.levels[one] - statistics.levels[other]
        bleed = np.median(difference[active[other]]) if active[other].any() else 0.0
        # Where the other hardly bleeds into this channel, even a quieter sound is its own.
        louder = difference > min(_APART_DB, bleed + _AUDIBLE_DB)
        return int(np.count_nonzero(active[one] & louder)) >= _MIN_OWN_FRAMES

    def are_two_speakers(one: int, other: int) -> bool:
        return (
            has_own_sound(one, other)
            and has_own_sound(other, one)
            and statistics.share_apart(one, other) > _SEPARATE_SHARE
        )

    groups = [[loudest]]
    for channel in others:
        if near := [group for group in groups if not are_two_speakers(group[0], channel)]:
            min(near, key=lambda group: statistics.share_apart(group[0], channel)).append(channel)
        else:
            groups.append([channel])

    def gain(first: int, other: int) -> float:
        quiet = energy[first] * 10 ** (-_AUDIBLE_DB / 10)
        if noise[other]:
            return np.sqrt(quiet / energy[other]) if energy[other] > quiet else 1.0
        identical = np.sqrt(energy[first] * energy[other])
        difference = (statistics.levels[first] - statistics.levels[other])[active[first]]
        same_sound = (
            len(difference) and np.ptp(np.quantile(difference, [0.25, 0.75])) < _SPACED_SPREAD_DB
        )
        if (
            same_sound
            and statistics.unsigned_covariance[first, other] < _SPACED_CORRELATION * identical
            and not has_own_sound(other, first)
        ):
            return _SPACED_GAIN
        return -1.0 if statistics.covariance[first, other] < _USUALLY_OPPOSED * identical else 1.0

    def voice(*channels: int) -> ChannelGroup:
        gains = (1.0, *(float(gain(channels[0], each)) for each in channels[1:]))
        heard = energy[list(channels)] * np.square(gains)
        return ChannelGroup(
            channels, gains, int((heard >= heard[0] * 10 ** (-_LIVE_DB / 10)).sum())
        )

    return tuple(voice(*group) for group in sorted(groups))
