"""Where a file's times count from: the recording's start, an editor's 01:00:00, or midnight."""

from math import isfinite

import numpy as np

from peakfinder.core import Seconds
from peakfinder.core.limits import MAX_SECONDS
from peakfinder.errors import InputError
from peakfinder.io.notes import Notes
from peakfinder.io.times import clock, past_midnight
from peakfinder.transcripts.cues import Origin
from peakfinder.transcripts.pace import CueTimes

_HOUR: Seconds = 3600.0
_EDITOR_STARTS = (1 * _HOUR, 10 * _HOUR)  # of editors' timelines; the second in broadcasting
# The rest is set by hand.
_LEAD_IN: Seconds = 120.0  # without audio, how soon after such a start the first cue must come
_MORNING: Seconds = 6 * _HOUR  # a transcript that starts later than this gives times of day
_OVERRUN: Seconds = 10.0
_OVERRUN_SHARE = 0.05


def latest_time(duration: Seconds) -> Seconds:
    """How far the transcript of a recording may run: its last cues often outlast the audio."""
    return duration + max(_OVERRUN, _OVERRUN_SHARE * duration)


def move_to_recording(
    times: CueTimes,
    *,
    timecode: bool,
    offset: Seconds | None,
    duration: Seconds | None,
    notes: Notes,
) -> Origin:
    """Shift the times in place so that they count from the recording's start."""
    start, end = times.start, times.end
    first = np.fmin(start, end)[~np.isnan(np.fmin(start, end))][0]
    if timecode and first >= _MORNING:
        start[:], end[:] = past_midnight(np.stack([start, end], axis=1).ravel()).reshape(-1, 2).T
    origin: Origin = "file"
    if offset is not None:
        if not (isfinite(offset) and abs(offset) <= MAX_SECONDS):
            limit = clock(MAX_SECONDS)
            raise InputError(f"--offset must be seconds within {limit}, not {offset:g}.")
        origin = "offset"
    elif timecode:
        offset, origin = _automatic_offset(times, duration, notes)
    start += offset or 0.0
    end += offset or 0.0
    return origin


def _automatic_offset(
    times: CueTimes, duration: Seconds | None, notes: Notes
) -> tuple[Seconds, Origin]:
    given = np.concatenate([times.start, times.end])
    given = given[~np.isnan(given)]
    first, last = float(given.min()), float(given.max())
    if duration is not None and last <= latest_time(duration):
        return 0.0, "file"
    # An editor writes frames or milliseconds and gives ends; a wall clock gives neither.
    wall_clock = not (given % 1).any() and np.isnan(times.end).all()
    for zero in _EDITOR_STARTS:
        if duration is None:
            fits = 0 <= first - zero < _LEAD_IN
        else:
            fits = 0 <= first - zero < duration and last - zero <= latest_time(duration)
        if fits and not (wall_clock and zero >= _MORNING):
            notes.add(
                f"{times.path}: the times count from {clock(zero)}, as on an editor's timeline, "
                "and were moved to start at 0. --offset 0 keeps them as written."
            )
            return -zero, "file"
    after_the_audio = duration is not None and first > max(duration, _HOUR)
    if first >= _MORNING or (wall_clock and after_the_audio):
        notes.add(
            f"{times.path}: its times are times of day, and were moved so that the first, "
            f"{clock(first)}, is the start. --offset sets any other shift, such as "
            f"--offset {-first:.0f} for this one."
        )
        return -first, "time of day"
    return 0.0, "file"
