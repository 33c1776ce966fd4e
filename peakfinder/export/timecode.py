"""Frame rates and SMPTE timecode, with drop-frame counting."""

import re
from dataclasses import dataclass
from fractions import Fraction
from typing import Self

from peakfinder.core import Seconds
from peakfinder.errors import InputError

_NTSC = Fraction(1000, 1001)  # turns 30 fps into 29.97
_RATES = [
    *(Fraction(whole) for whole in (24, 25, 30, 48, 50, 60, 100, 120, 240)),
    *(whole * _NTSC for whole in (24, 30, 48, 60, 120)),
]
_MAX_FPS = 240
_ROUNDING_FPS = 0.006  # 23.98 and 119.88 are that close to the rates that they stand for
_LABEL = re.compile(r"([01]?\d|2[0-3])[:;]([0-5]\d)[:;]([0-5]\d)(?:([:;.,])(\d{1,3}))?")


def exact_rate(fps: float) -> Fraction | None:
    """The whole or NTSC rate that a figure such as 25 or 29.97 stands for, if there is one."""
    if not 0.5 < fps < _MAX_FPS + 0.5:
        return None
    rates = [Fraction(round(fps)), *_RATES]
    nearest = min(rates, key=lambda rate: abs(float(rate) - fps))
    return nearest if abs(float(nearest) - fps) < _ROUNDING_FPS else None


def nearest_rate(fps: float) -> Fraction:
    """The rate of the timeline on which an editor puts variable frame rate video."""
    return exact_rate(fps) or min(_RATES, key=lambda rate: abs(float(rate) - fps))


def parse_rate(fps: float | str) -> Fraction:
    """`--fps`, as in 25, 29.97, 29,97 or 30000/1001."""
    frames, _, seconds = str(fps).replace(",", ".").partition("/")
    try:
        rate = exact_rate(float(frames) / float(seconds or 1))
    except (ValueError, ZeroDivisionError):
        rate = None
    if rate is None:
        raise InputError(
            f"--fps {fps} is not a timeline's rate. Give a whole number up to {_MAX_FPS}, "
            "or 23.976, 29.97, 47.952, 59.94 or 119.88."
        )
    return rate


@dataclass(frozen=True)
class Timecode:
    """How the frames of a recording or a timeline are counted and labelled."""

    rate: Fraction
    first: int = 0  # the start, in frames since midnight
    drop: bool = False

    @classmethod
    def parse(cls, label: str, rate: Fraction) -> Self | None:
        """Start at HH:MM:SS:FF, or at drop-frame HH:MM:SS;FF. None if no frame has that label."""
        if not (match := _LABEL.fullmatch(label.strip())):
            return None
        hours, minutes, seconds, frames = (int(match[group] or 0) for group in (1, 2, 3, 5))
        counting = cls(rate, 0, match[4] not in (None, ":") and rate % (30 * _NTSC) == 0)
        minutes += 60 * hours
        skipped = counting._dropped if minutes % 10 and not seconds else 0
        if not skipped <= frames < counting.base:
            return None
        first = (60 * minutes + seconds) * counting.base + frames
        return cls(rate, first - counting._dropped * (minutes - minutes // 10), counting.drop)

    @property
    def base(self) -> int:
        """Frame labels to a second: 30 at 29.97."""
        return round(self.rate)

    @property
    def _dropped(self) -> int:
        """Labels that drop-frame skips at the start of each minute but every tenth (SMPTE 12M)."""
        return self.base // 15 * self.drop

    def frames(self, seconds: Seconds) -> int:
        """The nearest count of frames."""
        return round(seconds * self.rate)

    def label(self, frame: int = 0) -> str:
        """The timecode of a frame, counted from the start. It wraps at midnight."""
        count = self.first + frame
        minute = 60 * self.base - self._dropped
        tens, rest = divmod(count, 10 * minute + self._dropped)
        count += self._dropped * (9 * tens + max(rest - self._dropped, 0) // minute)
        seconds, frames = divmod(count, self.base)
        clock = f"{seconds // 3600 % 24:02}:{seconds // 60 % 60:02}:{seconds % 60:02}"
        return f"{clock}{';' if self.drop else ':'}{frames:02}"

    def at_rate(self, rate: Fraction) -> "Timecode":
        """The same time of day on a timeline of another rate."""
        label = self.label()
        frames = int(label[9:]) * round(rate) // self.base
        same_label = Timecode.parse(f"{label[:9]}{frames}", rate)
        return same_label or Timecode(rate, self.first * rate // self.rate, self.drop)
