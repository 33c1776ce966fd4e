"""Transcripts against made-up speech activity with known times, and against the sample."""

from dataclasses import replace
from itertools import pairwise
from math import nan

import numpy as np
import pytest
import soundfile
from hypothesis import given
from hypothesis import strategies as st

import peakfinder
from peakfinder.analysis.transcript_fit import fit_to_audio
from peakfinder.io.notes import Notes
from peakfinder.transcripts import read_transcript
from peakfinder.transcripts.cues import Cue, ParsedTranscript
from peakfinder.transcripts.timing import place_words


def activity(duration, *spans):
    speech = np.zeros(round(duration * 10), bool)
    for start, end, *_ in spans:
        speech[round(start * 10) : round(end * 10)] = True
    return speech


def read(cues, speech, offset=None):
    found = ParsedTranscript([Cue(*cue) for cue in cues], timecode=True)
    return place_words(found, "t", offset=offset, duration=len(speech) / 10, notes=Notes())


def fit(cues, speech, offset=None):
    notes = Notes()
    notes.add("An earlier note.")
    words = fit_to_audio(read(cues, speech, offset), speech, len(speech) / 10, "t", notes)
    return words, list(notes)


def talk(seed, count=60):
    """Sentences of 1 to 6 s, with pauses of 0.3 to 1.2 s."""
    rng = np.random.default_rng(seed)
    edges = np.stack([rng.uniform(0.3, 1.2, count), rng.uniform(1, 6, count)], 1).cumsum()
    return [(a, b, "w " * int(2 * (b - a)) + "end.") for a, b in edges.reshape(-1, 2)]


def shifted(cues, by):
    return [(start + by, end + by, text) for start, end, text in cues]


@pytest.mark.parametrize("spoken", [(1, 3), (26, 28), (12, 14)])
def test_a_cue_that_swallows_a_silence_has_its_words_on_its_speech(spoken):
    words, _ = fit([(1, 28, "a b c d")], activity(30, spoken))
    assert words.start.tolist() == [spoken[0] + 0.5 * n for n in range(4)]


def test_a_silence_inside_a_cue_falls_between_its_sentences():
    words, _ = fit([(0, 29, "a b c. d e f g h")], activity(30, (0, 2), (27, 29)))
    assert (words.end[2], words.start[3]) == (2, 27)


def test_a_click_and_a_neighbours_last_syllable_take_no_word():
    speech = activity(30, (0, 2.6), (10, 10.2), (26, 28))
    words, _ = fit([(0, 2, "x y"), (2, 28, "a b c d")], speech)
    assert words.start.tolist() == [0, 1, 26, 26.5, 27, 27.5]


def test_a_turn_without_an_end_reaches_speech_that_starts_late():
    words, _ = fit([(0, nan, "w " * 20), (30, nan, "x")], activity(40, (8, 16), (30, 31)))
    assert (words.start[0], words.end[19]) == (8, 16)


def test_two_speakers_in_cues_with_the_same_times_both_move():
    cues = [(0, 20, "a b", "Ana"), (0, 20, "c d", "Ben")]
    assert fit(cues, activity(20, (18, 20)))[0].start.tolist() == [18, 18, 19, 19]


@pytest.mark.parametrize("speech", [[(0, 3), (4.9, 8)], [(0.9, 7.1)], [(10, 20)], []])
def test_words_stay_where_a_cue_holds_no_long_silence_or_no_speech(speech):
    assert fit([(0, 8, "a b c d")], activity(20, *speech))[0].start.tolist() == [0, 2, 4, 6]


def test_words_that_a_caller_has_moved_stay():
    speech = activity(40, (12, 18), (26, 28))
    words = read([(1, 28, "a b c")], speech)
    words = replace(words, start=words.start + 5, end=words.end + 5)
    assert fit_to_audio(words, speech, 40, "t", Notes()).start.tolist() == [6, 15, 24]


@given(st.integers(0, 999), st.booleans())
def test_no_word_is_lost_reordered_or_moved_out_of_its_cue(seed, has_ends):
    rng = np.random.default_rng(seed)
    edges = np.sort(rng.uniform(0, 90, 6))
    names = iter(range(999))
    cues = [
        (a, b if has_ends else nan, " ".join(f"w{next(names)}" for _ in range(int(b - a) + 1)))
        for a, b in edges.reshape(-1, 2)
    ]
    speech = activity(100, *np.sort(rng.uniform(0, 100, 16)).reshape(-1, 2))
    written, (words, _) = read(cues, speech), fit(cues, speech)
    assert words.text.tolist() == written.text.tolist()
    assert (words.start >= written.cue_start - 1e-6).all() and (words.start < words.end).all()
    assert (words.end <= written.cue_end + 1e-6).all()


@pytest.mark.parametrize("seed", range(5))
def test_another_recordings_transcript_gets_the_first_note(seed):
    words, notes = fit(talk(seed), activity(330, *talk(seed + 100, 75)))
    assert "another recording" in notes[0]
    assert words.start[0] == pytest.approx(talk(seed)[0][0])


RIGHT = {
    "exact": lambda cues: cues,
    "late": lambda cues: shifted(cues, 1.7),
    "partial": lambda cues: cues[20:35],
    "one speaker of two": lambda cues: cues[::2],
    "drifting": lambda cues: [(a * 1.002, b * 1.002, text) for a, b, text in cues],
    "whole seconds": lambda cues: [(start // 1, nan, text) for start, _, text in cues],
    "coarse": lambda cues: [
        (a[0], b[1], "w " * 60) for a, b in zip(cues[::8], cues[7::8], strict=False)
    ],
    "fixed length": lambda cues: [(t, t + 10, "w " * 20 + "end.") for t in range(0, 200, 10)],
}


@pytest.mark.parametrize("form", RIGHT)
@pytest.mark.parametrize("seed", range(3))
def test_the_right_transcript_gets_no_note(form, seed):
    assert fit(RIGHT[form](talk(seed)), activity(330, *talk(seed)))[1] == ["An earlier note."]


def test_audio_without_pauses_says_nothing_against_a_transcript():
    assert fit(talk(0), np.ones(3300, bool))[1] == ["An earlier note."]


def test_a_transcript_far_out_of_step_is_told_its_offset():
    _, notes = fit(shifted(talk(0), 20), activity(330, *talk(0)))
    assert "out of step" in notes[0] and "Add -20.0 to --offset" in notes[0]


@pytest.mark.parametrize("first", [0, 12])
def test_times_of_day_are_placed_by_their_rhythm(first):
    """The captions start before the recording, or some time into it."""
    cues = talk(1)
    stamps = [((start + 48720) // 1, nan, text) for start, _, text in cues[first:]]
    recorded = shifted(cues[6:], 1 - cues[6][0])
    words, _ = fit(stamps, activity(recorded[-1][1] + 1, *recorded))
    assert words.start[words.utterance == words.utterance[-1]][0] == pytest.approx(
        recorded[-1][0], abs=0.7
    )
    assert words.start[0] >= 0


def test_a_few_times_of_day_start_with_the_speech():
    words, _ = fit(
        [(36190, nan, "Good morning."), (36195, nan, "Hi.")], activity(20, (4, 5), (9, 10))
    )
    assert words.start[[0, 2]].tolist() == [4, 9]


def test_whole_captions_fit_a_section_of_the_sample(sample, tmp_path):
    audio, captions = sample
    sound, rate = soundfile.read(audio)
    soundfile.write(section := tmp_path / "part.wav", sound[20 * rate : 50 * rate], rate)
    with pytest.raises(peakfinder.InputError, match=r"far past the end.*section"):
        peakfinder.words(captions, audio=section)
    with pytest.raises(peakfinder.InputError, match="none in"):
        peakfinder.words(captions, audio=section, offset=200)
    words = peakfinder.words(captions, audio=section, offset=-20)
    assert words.word.tolist() == read_transcript(captions).within(20, 50).text.tolist()


def test_real_transcripts_fit_their_own_audio_and_stay_in_place(shared, sample, caplog):
    speech = shared / "data" / "speech"
    for audio, transcript in (sample, (speech / "address.flac", speech / "address.json")):
        stayed = (
            peakfinder.words(transcript, audio=audio).start == peakfinder.words(transcript).start
        )
        assert stayed.mean() > 0.98
    assert not caplog.text
    peakfinder.words(sample[1], audio=speech / "address.flac")
    assert "Check that the two belong together" in caplog.text


@pytest.mark.parametrize("seed", range(5))
def test_a_dozen_cues_cut_inside_their_pauses_tell_their_own_audio_from_another(seed):
    def sentences(seed):
        rng = np.random.default_rng(seed)
        edges = np.stack([rng.uniform(0.3, 1.8, 12), rng.uniform(8, 14, 12)], 1).cumsum()
        return edges.reshape(-1, 2)

    own, other = sentences(seed), sentences(seed + 100)
    cuts = [0, *(own[1:, 0] + own[:-1, 1]) / 2, own[-1, 1]]
    cues = [(a, b, "w " * 24 + "end.") for a, b in pairwise(cuts)]
    assert fit(cues, activity(170, *own))[1] == ["An earlier note."]
    assert "Check that the two belong together" in fit(cues, activity(170, *other))[1][0]
