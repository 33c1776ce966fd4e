"""Chunks and word times, on synthetic contours."""

from dataclasses import replace

import numpy as np
import pytest
import soundfile
from hypothesis import given
from hypothesis import strategies as st

from peakfinder.analysis import prosody
from peakfinder.analysis.recognition.chunks import (
    CHUNK_FRAMES,
    Chunk,
    NormalisedTrack,
    cut_at_pauses,
    normalised_tracks,
)
from peakfinder.analysis.recognition.word_times import missed_speech, time_words
from peakfinder.audio import open_recording
from peakfinder.settings import Settings
from tests.voices import syllables


def track(length, *talk, level=80):
    levels = np.full(length, 20, np.float32)
    for first, last in talk:
        levels[first:last] = level
    return NormalisedTrack("", None, levels, 1.0, np.zeros(length, bool))


def chunk(length, *talk, frames=None):
    own = track(length, *talk)
    frames = np.arange(length) if frames is None else frames
    return Chunk(own, frames, (own.level_db[frames] > 20).astype(np.float32))


def timed(chunk, *pieces, end):
    texts, edges = zip(*pieces, strict=True)
    return [word[:3] for word in time_words(chunk, texts, np.array([*edges, end]))]


def test_a_pause_is_taken_out_of_the_word_after_it():
    pieces = (" Well", 0), (" then", 73), (" go", 113), (" on", 243)
    assert timed(chunk(330, (40, 130), (230, 290)), *pieces, end=280) == [
        (40, 80, "Well"), (80, 130, "then"), (230, 250, "go"), (250, 290, "on"),
    ]  # fmt: skip


def test_a_noise_before_the_first_word_is_not_that_word():
    pieces = (" My", 0), (" friends", 110)
    spoken = chunk(200, (3, 16), (100, 160))
    assert timed(spoken, *pieces, end=153) == [(100, 117, "My"), (117, 160, "friends")]


def test_punctuation_joins_its_word_and_takes_no_time():
    pieces = (
        (" It", 0),
        ("'s", 20),
        (":", 50),
        (' "', 90),
        ("forty", 95),
        ("-", 120),
        ("two", 125),
        ('."', 150),
    )
    assert timed(chunk(200, (10, 60), (100, 160)), *pieces, end=190) == [
        (10, 60, "It's:"), (100, 160, '"forty-two."'),
    ]  # fmt: skip


def test_times_are_those_of_the_recording_and_a_made_up_ending_is_dropped():
    spoken = chunk(9000, (40, 100), (8040, 8100), frames=np.r_[0:140, 8000:8140])
    pieces = (" 你好", 0), ("。", 90), ("再见", 170), (" Thank", 260), (" you", 270)
    assert timed(spoken, *pieces, end=278) == [(40, 100, "你好。"), (8040, 8100, "再见")]


@given(
    st.lists(st.integers(0, 599), min_size=2, max_size=60),
    st.lists(st.integers(0, 5599), max_size=12),
    st.data(),
)
def test_words_are_in_order_and_inside_the_chunk(edges, talk, data):
    spans = [(at % 300 + 5000 * (at % 2), at % 300 + 5000 * (at % 2) + 60) for at in talk]
    spoken = chunk(5400, *spans, frames=np.r_[0:300, 5000:5300])
    pieces = [data.draw(st.sampled_from([" a", "b", ",", ' "', " "])) for _ in edges[1:]]
    words = list(time_words(spoken, pieces, np.sort(edges)))
    times = [time for word in words for time in word[:2]]
    assert times == sorted(times)
    assert all(np.isin(range(word.first, word.last), spoken.frames).all() for word in words)
    assert all(word.last > word.first and word.text.strip(',"') for word in words)


def test_speech_without_words_is_noticed():
    spoken = chunk(1000, (0, 1000))
    for count, missed in ((20, False), (10, True)):
        words = list(time_words(spoken, [" word"] * count, np.arange(count + 1) * 50))
        assert missed_speech(spoken, words) is missed


def test_chunks_are_cut_in_pauses_and_lose_nothing():
    speech = chunk(20_000, *((first, first + 670) for first in range(0, 20_000, 700)))
    chunks = list(cut_at_pauses(speech))
    assert np.array_equal(np.concatenate([each.frames for each in chunks]), speech.frames)
    assert all(len(each) <= CHUNK_FRAMES and each.frames[0] % 700 >= 670 for each in chunks[1:])
    assert len(chunks) == 8  # four sentences fit a window


def test_crosstalk_is_marked_and_overlapping_talk_is_not(tmp_path):
    ana = np.append(syllables(210, 6), np.zeros(4 * 16_000))
    ben = np.append(np.zeros(4 * 16_000), syllables(120, 6))
    paths = [tmp_path / "ana.wav", tmp_path / "ben.wav"]
    soundfile.write(paths[0], ana + 0.1 * ben, 16_000)
    soundfile.write(paths[1], (ben + 0.1 * ana) / 10, 16_000)
    recording = open_recording(paths)
    first, second = normalised_tracks(recording, prosody.measure(recording, Settings()))
    assert first.crosstalk[650:950].all() and not first.crosstalk[50:580].any()
    assert second.crosstalk[50:350].all() and not second.crosstalk[420:950].any()


def test_a_chunk_has_the_audio_of_its_frames():
    ramp = np.arange(160 * 3000, dtype=np.float32) / 1e6
    whole = replace(track(3000), audio=open_recording(ramp, sample_rate=16_000), gain=2.0)
    frames = np.r_[5:40, 41:90, 2900:3000]
    samples = Chunk(whole, frames, np.ones(len(frames))).samples()
    np.testing.assert_allclose(samples, 2 * ramp.reshape(-1, 160)[frames].ravel(), atol=1e-6)


def test_a_loop_is_cut_to_its_first_phrase():
    pytest.importorskip("faster_whisper", reason="needs the extra transcribe")
    from peakfinder.analysis.recognition.whisper import without_loop

    assert without_loop([1, 2, *[3, 4, 5] * 40, 3]) == [1, 2, 3, 4, 5]
    assert without_loop([1, 2, 3, 2, 3]) == [1, 2, 3, 2, 3]
