from math import nan

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from peakfinder.errors import InputError
from peakfinder.io.notes import Notes
from peakfinder.transcripts.cues import Cue, ParsedTranscript, Untimed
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


def srt(*cues):
    return "".join(f"{n}\n{times}\n{text}\n\n" for n, (times, text) in enumerate(cues, 1))


@pytest.mark.parametrize(
    ("cue", "span"),
    [((6, 4), (4, 6)), ((4, 0.5), (4, 5.5)), ((66, 6), (5.2, 6))],
    ids=["swapped", "wrong end", "wrong start"],
)
def test_one_reversed_cue_is_timed_by_its_neighbours(cue, span, caplog):
    words = place((1, 3, "a"), (*cue, "b c"), (7, 9, "d"))
    assert words.text.tolist() == list("abcd")
    assert words.start[1] == span[0] and words.end[2] == pytest.approx(span[1], abs=0.9)
    assert "before it starts" in caplog.text


def test_a_column_of_lengths_is_no_column_of_ends():
    with pytest.raises(InputError, match="before it starts"):
        place((1, 2, "a"), (4, 2, "b"), (8, 1, "c"))


@pytest.mark.parametrize("end", [7, nan])
@pytest.mark.parametrize("names", ["   ", "ABA"])
def test_cues_that_share_one_time_follow_each_other(end, names):
    cues = [(1, end, text, name) for text, name in zip(["a b", "c", "d e f"], names, strict=True)]
    words = place(*cues, (7, 8, "g"))
    assert words.text.tolist() == list("abcdefg")
    assert (words.end[:-1] <= words.start[1:]).all()


def test_two_speakers_may_share_a_time():
    assert place((1, 3, "a b", "Ana"), (1, 3, "c d", "Ben")).start.tolist() == [1, 1, 2, 2]


def test_without_audio_a_cue_that_swallows_a_silence_keeps_its_words_together(caplog):
    assert place((1, 30, "We ran home."), (30, 31, "Yes.")).end[2] == pytest.approx(2.2)
    assert place((1, 30, "We ran"), (30, 31, "home.")).start[0] == pytest.approx(29.2)
    assert "far longer" in caplog.text


def test_an_end_that_is_an_hour_late_gives_way_to_the_next_cue():
    assert place((1, 3603, "a b"), (3, 4, "c"), duration=10).end.tolist() == [2, 3, 4]


def test_a_cue_that_is_too_short_takes_the_free_time_around_it():
    words = place((0, 2, "a"), (5, 5.1, "w " * 5), (5.1, 5.2, "x " * 5), (8, 9, "b"))
    assert words.start.tolist() == pytest.approx([0, *(4 + 0.4 * np.arange(10)), 8])


def test_a_stamp_that_leaves_no_time_for_the_words_above_is_ignored():
    words = place((0, nan, "w " * 40), (1, nan, "x " * 10), (20, nan, "y"))
    assert words.start[40] == pytest.approx(16)


def test_times_that_leave_no_time_to_speak_are_not_used(caplog):
    assert isinstance(place(*[(0, 0, "w " * 10)] * 8), Untimed)
    assert "implausible" in caplog.text


@given(st.lists(st.tuples(st.floats(0, 5), st.floats(0.15, 0.9), st.integers(1, 30)), min_size=1))
def test_plausible_times_stay_as_they_are(spans):
    cues, time = [], 0
    for gap, pace, count in spans:
        cues.append((time + gap, time := time + gap + pace * count, "w " * count))
    expected = [t for a, b, text in cues for t in np.linspace(a, b, len(text) // 2 + 1)[:-1]]
    assert place(*cues).start == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("duration", [None, 600])
@pytest.mark.parametrize(
    "text",
    [
        "10:03:10 One.\n10:03:15 Two.\n10:04:20 Three.",
        "10:00:10 One.\n10:00:15 Two.\n10:01:20 Three.",
        "[Ana] 23:59:50\nOne.\n\n[Ben] 23:59:55\nTwo.\n\n[Ana] 00:01:00\nThree.",
        "[12:59:50 PM] Ana: One.\n[12:59:55 PM] Ben: Two.\n[1:01:00 PM] Ana: Three.",
        "Ana  2:10:00 pm\nOne.\nBen  2:10:05 pm\nTwo.\nAna  2:11:10 pm\nThree.",
        "2024-05-01 13:32:05 Ana: One.\n2024-05-01 13:32:10 Ben: Two.\n"
        "2024-05-01 13:33:15 Ana: Three.",
        "13:32:05 From Ana to Everyone:\n\tOne.\n13:32:10\t From  Ben : Two.\n"
        "13:33:15 From Ana to Ben(Direct Message):\n\tThree.",
        srt(
            ("13:32:05,500 --> 13:32:06,000", "One."),
            ("13:32:10,500 --> 13:32:11,000", "Two."),
            ("13:33:15,500 --> 13:33:16,000", "Three."),
        ),
    ],
)
def test_times_of_day_move_to_the_recording(read, caplog, text, duration):
    words = read(text, duration=duration)
    assert (words.text.tolist(), words.start.tolist()) == (["One.", "Two.", "Three."], [0, 5, 70])
    assert words.speakers == ["Ana", "Ben"] * ("Ana" in text)
    assert "times of day" in caplog.text


def test_late_times_that_fit_the_audio_or_have_an_offset_are_no_times_of_day(read):
    text = "10:03:10 One.\n10:03:15 Two."
    assert read(text, duration=11 * 3600).start[0] == 36190
    assert read(text, offset=-36000).start[0] == 190


def test_hours_and_minutes_are_told_from_minutes_and_seconds(read):
    words = read("".join(f"14:0{minute} {'w ' * 120}\n" for minute in range(3)))
    assert words.start[::120].tolist() == [0, 60, 120]


def test_a_turn_without_spaces_is_spread_over_its_time():
    words = place(
        (2, nan, "今天早上我很早就到了店里，先打开烤箱。"), (7, nan, "后来我们借用学校的厨房。")
    )
    assert (len(words), words.end[16], words.utterance.max()) == (28, 7, 1)


def test_sounds_have_the_times_of_their_marks():
    words = place(
        (0, 4, "a b [laughter] c d"),
        (5, 9, "[Applause]"),
        (9, 12, "[Applause]"),
        (20, 24, "♪ la la ♪"),
        (30, 34, "e f (crying)"),
        (40, 44, "g h", "Ana (coughs)"),
        (50, nan, "[screams]"),
    )
    assert [sound[:3] for sound in words.sounds] == [
        (1.5, 2.5, "laughter"),
        (5, 12, "applause"),
        (20, 24, "music"),
        (33, 34, "crying"),
        (40, 41, "cough"),
        (50, 53, "scream"),
    ]
    assert (words.start[:4].tolist(), words.speakers) == ([0, 1, 2, 3], ["Ana"])


def test_untimed_text_keeps_the_places_of_its_sounds():
    assert place((nan, nan, "a b [laughs] c")).sounds == (("laughter", 2, 2),)


@pytest.mark.parametrize("mistyped", [2468, 8])
def test_a_mistyped_stamp_is_timed_by_its_neighbours(mistyped, caplog):
    words = place((600, nan, "a"), (605, nan, "b"), (mistyped, nan, "c"), (606, nan, "d"))
    assert words.start.tolist() == [600, 605, 605.5, 606]
    assert "out of order" in caplog.text


def test_a_sound_that_goes_on_in_the_next_cue_is_one_sound(read):
    sounds = read("0 2 [Music]\n2 5 [Music]\n5 6 Hello.").sounds
    assert [sound[:3] for sound in sounds] == [(0, 5, "music")]
