"""The diarizer on synthetic embeddings: each voice is a random direction, with noise on it."""

import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from peakfinder.analysis.speakers.diarization import Voices, diarize
from peakfinder.errors import InputError

DIRECTIONS = np.random.default_rng(0).normal(size=(60, 96))
SILENCE = -1


def talk(*turns, seed=0):
    """Turns are (voice, steps). Returns the network's outputs, and each step's voice."""
    truth = np.repeat(*np.array(turns, int).reshape(-1, 2).T)
    noise = np.random.default_rng(seed).standard_normal((len(truth), 96), np.float32)
    embeddings = (DIRECTIONS.astype(np.float32)[truth] + 1.5 * noise).astype(np.float16)
    return Voices((truth >= 0).astype(np.float32), embeddings, np.zeros(len(truth))), truth


def conversation(speakers, turns, steps=60):
    return [(turn % speakers, steps) for turn in range(turns)]


@pytest.mark.parametrize("speakers", [1, 2, 3, 7, 20])
def test_it_finds_the_speakers_and_numbers_them_as_they_appear(speakers):
    voices, truth = talk(*conversation(speakers, 4 * speakers))
    found = diarize(voices)
    assert found.max() == speakers - 1
    assert np.mean(found == truth) > 0.99


def test_only_a_short_pause_within_one_speaker_belongs_to_the_turn():
    voices, _ = talk(
        (0, 80), (SILENCE, 10), (0, 80), (SILENCE, 40), (0, 80), (SILENCE, 10), (1, 80)
    )
    assert diarize(voices)[[85, 190, 295]].tolist() == [0, -1, -1]


@pytest.mark.parametrize("hours", [1, 4])
def test_a_guest_of_20_seconds_is_found_in_memory_that_grows_no_faster_than_the_talk(hours):
    half = conversation(2, 300 * hours)
    voices, truth = talk(*half, (2, 200), *half)
    diarize(talk((0, 50))[0])  # compiles
    tracemalloc.start()
    found = diarize(voices)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert found.max() == 2
    assert np.mean(found[truth == 2] == 2) > 0.98
    assert peak < 25e6 + 5e6 * hours


def test_doubtful_speech_makes_no_speaker():
    voices, truth = talk((0, 600), (1, 15), (0, 600))
    voices.speech[truth == 1] = 0.5
    found = diarize(voices)
    assert found.max() == 0
    assert set(found[600:615]) == {0}


@pytest.mark.parametrize(("effort", "speakers"), [(0, 2), (0.9, 1)])
def test_a_half_like_voice_is_the_same_person_only_if_it_is_raised(effort, speakers):
    voices, truth = talk(*conversation(2, 12))
    voices.embeddings[truth == 1] += 0.5 * DIRECTIONS[0]
    voices.effort[truth == 1] = effort
    assert diarize(voices).max() == speakers - 1


@pytest.mark.parametrize("count", [1, 2, 3, 5])
def test_a_given_number_is_met(count):
    assert set(diarize(talk(*conversation(3, 12))[0], num_speakers=count)) == set(range(count))


@pytest.mark.parametrize("count", [0, -1, 101])
def test_an_impossible_number_is_refused(count):
    with pytest.raises(InputError, match="from 1 to 100"):
        diarize(talk((0, 50))[0], num_speakers=count)


def test_names_carry_over_and_new_speakers_come_after_them():
    voices, truth = talk((2, 100), *conversation(3, 9))
    known = np.full(len(truth), -1)
    known[100:160], known[160:220] = 4, 1
    assert np.mean(diarize(voices, known=known) == np.array([4, 1, 5])[truth]) > 0.99
    assert set(diarize(voices, known=known, num_speakers=2)) == {1, 4}


def test_two_names_for_one_voice_stay_two():
    voices, _ = talk((0, 300))
    known = np.repeat([0, 1, -1], 100)
    assert set(diarize(voices, known=known, num_speakers=1)) == {0, 1}


@pytest.mark.parametrize("offset", [0, 3])
def test_an_embedder_decides_who_is_who_from_a_few_windows(offset):
    """Our network hears two voices where the embedder hears one person."""
    half = conversation(3, 300)
    voices, truth = talk(*half, (3, 200), *half)
    person, calls = np.array([0, 1, 0, 2])[truth], []

    def embed(spans):
        calls.append(np.array(spans))
        middles = (calls[-1].mean(axis=1) * 10).astype(int)
        return DIRECTIONS[10 + person[middles]] + offset

    assert np.mean(diarize(voices, embed=embed) == person) > 0.99
    (spans,) = calls
    assert len(spans) <= 120
    assert np.diff(spans).max() <= 4
    assert (np.diff(spans.ravel()) >= 0).all()


@given(
    turns=st.lists(st.tuples(st.integers(-1, 3), st.integers(1, 60)), max_size=8),
    named=st.lists(
        st.tuples(st.integers(0, 300), st.integers(1, 90), st.integers(0, 4)), max_size=3
    ),
    count=st.none() | st.integers(1, 6),
    with_embedder=st.booleans(),
)
def test_any_talk_keeps_the_promises(turns, named, count, with_embedder):
    voices, truth = talk(*turns)
    known = np.full(len(truth), -1)
    for start, length, name in named:
        known[start : start + length] = name
    embed = (lambda spans: DIRECTIONS[: len(spans)]) if with_embedder else None
    found = diarize(voices, num_speakers=count, known=known, embed=embed)
    assert found.shape == truth.shape
    assert (found == known)[known >= 0].all()
    names = set(known) - {-1}
    new = [each for each in dict.fromkeys(found) if each >= 0 and each not in names]
    first = max(names, default=-1) + 1
    assert new == list(range(first, first + len(new)))
    assert count is None or len(names) + len(new) <= max(count, len(names))
