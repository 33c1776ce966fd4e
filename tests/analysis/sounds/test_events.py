import numpy as np
import pytest

from peakfinder.analysis.sounds.events import RULES, bridged_runs, find_events
from peakfinder.core import SOUND_KINDS, Sound


def events(*stretches, duration=20.0):
    """The events in 20 s, given as (kind, first step, stop, probability)."""
    chances = np.zeros((200, len(SOUND_KINDS)), np.float32)
    for kind, first, stop, probability in stretches:
        chances[first:stop, SOUND_KINDS.index(kind)] = probability
    return find_events(chances, duration)


@pytest.mark.parametrize("kind", SOUND_KINDS)
def test_a_likely_stretch_is_an_event_with_its_times(kind):
    assert events((kind, 30, 75, 0.97)) == [Sound(3.0, 7.5, kind, 0.97)]


@pytest.mark.parametrize("kind", SOUND_KINDS)
def test_one_step_or_a_doubtful_stretch_is_no_event(kind):
    assert events((kind, 30, 31, 1.0), (kind, 100, 150, RULES[kind].confidence - 0.02)) == []


def test_a_breath_does_not_end_a_laugh_but_a_long_pause_does():
    found = events(*(("laughter", first, first + 10, 0.9) for first in (10, 25, 70)))
    assert [(each.start, each.end) for each in found] == [(1.0, 3.5), (7.0, 8.0)]


def test_a_sob_that_sounds_like_a_laugh_for_a_moment_is_one_event():
    found = events(("crying", 10, 30, 0.9), ("laughter", 30, 38, 0.9), ("crying", 38, 50, 0.9))
    assert found == [Sound(1.0, 5.0, "crying", 0.9)]


def test_laughter_applause_and_music_may_overlap():
    found = events(("music", 0, 200, 0.99), ("applause", 50, 90, 0.9), ("laughter", 40, 60, 0.9))
    assert [each.kind for each in found] == ["music", "laughter", "applause"]


def test_an_event_ends_with_the_recording():
    assert events(("applause", 150, 200, 0.9), duration=19.92)[0].end == 19.92


@pytest.mark.parametrize("seed", range(20))
def test_bridged_runs_agree_with_a_plain_loop(seed):
    rng = np.random.default_rng(seed)
    mask, pause = rng.random(rng.integers(60)) < rng.random(), rng.integers(5)
    expected = []
    for row in np.flatnonzero(mask):
        is_joined = expected and row - expected[-1][1] <= pause
        expected.append((expected.pop()[0] if is_joined else row, row + 1))
    assert bridged_runs(mask, pause) == expected
