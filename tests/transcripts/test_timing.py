from math import nan

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from peakfinder.errors import InputError
from peakfinder.io.notes import Notes
from peakfinder.transcripts.cues import Cue, ParsedTranscript
from peakfinder.transcripts.timing import place_words


def place(*cues, offset=None, duration=None):
    return place_words(
        ParsedTranscript([Cue(*cue) for cue in cues]),
        "t",
        offset=offset,
        duration=duration,
        notes=Notes(),
    )


def test_words_spread_evenly_and_untimed_ones_lie_between_their_neighbours():
    words = place((1, 2, "a b"), (nan, nan, "c"), (nan, nan, "d"), (3, 4, "e"))
    assert (words.start.tolist(), words.end.tolist()) == ([1, 1.5, 2, 2.5, 3], [1.5, 2, 2.5, 3, 4])


def test_a_short_turn_does_not_stretch_over_a_long_silence():
    words = place((0, nan, "a b c d e"), (2, nan, "yes please"), (600, nan, "f g"))
    assert words.end[4] == 2
    assert words.end[6] < 5
    assert 600 < words.end[-1] < 602


def test_the_audio_closes_the_last_turn():
    assert place((10, nan, "a b c d e f"), duration=11).end[-1] == 11
    assert place((10, nan, "a b c d e f"), duration=1000).end[-1] < 15


def test_a_long_turn_runs_on_under_an_interjection():
    words = place((0, nan, "w " * 50, "Ana"), (2, nan, "yeah", "Ben"), (20, nan, "so", "Ana"))
    assert 10 < words.end[words.text == "w"].max() <= 20


def test_turns_that_start_in_the_same_second_have_a_length():
    words = place((3, nan, "a b", "Ana"), (3, nan, "c", "Ben"), (4, nan, "d", "Ana"))
    assert (words.end > words.start).all()


def test_single_words_form_utterances_by_speaker_pause_and_sentence():
    said = [(0, "Dr.", "A"), (1, "mm", "B"), (1.2, "Li.", "A"), (2, "Go", "A"), (9, "on", "A")]
    words = place(*((start, start + 0.5, text, name) for start, text, name in said))
    assert words.utterance.tolist() == [0, 1, 0, 2, 3]


def test_notes_on_doubtful_times(caplog):
    place((1, 1.2, "w " * 16), (2, 3, "a"), offset=-2)
    assert "16 words in 0.2 s" in caplog.text
    assert "16 word(s) lie before the start" in caplog.text


def test_an_offset_must_be_a_time():
    with pytest.raises(InputError, match="--offset"):
        place((1, 2, "a"), offset=nan)


TIMES = st.floats(0, 1000) | st.just(nan)


@given(
    st.lists(st.tuples(TIMES, TIMES, st.integers(0, 12)), min_size=1),
    st.none() | st.floats(1, 2000),
)
def test_every_word_gets_a_place(spans, duration):
    cues = [
        (start, start + length if start >= 0 else length, "w " * n) for start, length, n in spans
    ]
    words = place(*cues, (5, 6, "w"), duration=duration)
    assert len(words) == 1 + sum(n for _, _, n in spans)
    assert np.isfinite(words.start).all() and (words.start <= words.end).all()
