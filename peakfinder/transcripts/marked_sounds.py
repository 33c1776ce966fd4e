"""Times for the sounds that a transcript marks. A mark among words has a place, but no length."""

from peakfinder.core import Seconds, Sound

# Both are set by hand.
_MARK_LENGTH: Seconds = 1.0  # about a short laugh
LONGEST_OPEN_SOUND: Seconds = 3.0  # a sound without a given end fills a gap up to this length


def sound_at(kind: str, start: Seconds, end: Seconds, *, within: tuple[Seconds, Seconds]) -> Sound:
    """The sound from `start` to `end`. A shorter one grows to a second, as far as `within` lets."""
    low, high = within
    if high <= low:
        high = low + _MARK_LENGTH
    if end - start < _MARK_LENGTH:
        start = max(min((start + end - _MARK_LENGTH) / 2, high - _MARK_LENGTH), low)
        end = min(start + _MARK_LENGTH, high)
    return Sound(round(float(start), 3), round(float(end), 3), kind)
