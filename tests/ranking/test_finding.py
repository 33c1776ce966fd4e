import re
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from peakfinder.core import WindowGrid, Words
from peakfinder.evaluation.corpora import emodb
from peakfinder.features.cues import measure_cues
from peakfinder.features.table import FEATURE_SETS, as_matrix, window_features
from peakfinder.ranking.finding import Evidence
from peakfinder.ranking.model import Model
from peakfinder.ranking.paper import NaiveBayes
from tests.ranking.scenes import (
    INTRUDERS,
    OUTBURSTS,
    RATE,
    SAMPLE,
    covered,
    episode_of,
    heard,
    intruder,
    peaks_of,
    said,
    samples_of,
    talk,
)

SRT = SAMPLE.with_suffix(".srt")
GRIEF = "the crash killed my poor sister and I was heartbroken and wept in horror and despair"


@pytest.fixture(scope="module")
def interview():
    return heard(samples_of(SAMPLE), SRT)


@pytest.fixture(scope="module")
def reading(shared):
    return samples_of(shared / "data/speech/reading.mp3", 90)


@pytest.mark.parametrize("lacks", [{}, {"words": None}, {"contours": ()}], ids=str)
def test_the_outbursts_are_found_with_audio_or_words_or_both(interview, lacks):
    assert covered(peaks_of(replace(interview, **lacks)), OUTBURSTS) == 3


def test_a_peak_names_who_is_excited_and_quotes_the_window(interview):
    peaks = sorted(peaks_of(interview), key=lambda peak: peak.start)
    assert [peak.speaker for peak in peaks] == ["Guest", "Guest", "Host"]
    for peak in peaks:
        unnamed = re.sub("(Host|Guest): ", "", peak.text)
        assert unnamed == " ".join(interview.words.within(peak.start, peak.end).text)


@pytest.mark.parametrize(("window", "hop"), [(3, 0.25), (5, 1), (10, 0.01), (10, 5), (20, 2)])
def test_other_windows_and_hops_find_the_same_moments(interview, window, hop):
    findings = peaks_of(interview, window, hop, k=3 if window >= 10 else 6)
    assert covered(findings, OUTBURSTS) == 3
    assert [peak.end - peak.start for peak in findings] == pytest.approx([window] * len(findings))


@pytest.mark.parametrize("speakers", [("11",), ("13",), ("11", "13"), ("10", "16")])
def test_spliced_anger_is_found_in_level_normalised_unnamed_voices(unpacked, speakers):
    """The models learned from these actors, so this checks the wiring and not the precision."""
    clips = [clip for clip in emodb.clips(unpacked("emodb")) if clip.speaker in speakers]
    angry = [clip for clip in clips if clip.emotion == "W"]
    calm = [clip for clip in clips if clip.emotion == "N"]
    peaks = [angry[3], angry[-4], angry[-2]]
    spliced = emodb.splice(calm, peaks, np.random.default_rng(5), seconds=120, level_db=-26)
    findings = peaks_of(heard(spliced.samples))
    assert covered(findings, spliced.truth) == 3
    assert not findings.notes
    flat = emodb.splice(calm, [], np.random.default_rng(5), seconds=120, level_db=-26)
    findings = peaks_of(heard(flat.samples))
    assert findings[0].score < 3
    assert "flat" in findings.notes[-1]


@pytest.mark.parametrize("name", [*INTRUDERS, "silence"])
def test_a_recording_without_speech_has_no_peaks_and_says_so(name):
    sound = np.zeros(20 * RATE) if name == "silence" else 0.1 * intruder(name, 20)
    findings = peaks_of(heard(sound))
    assert not findings.peaks
    assert "No speech" in findings.notes[0]
    assert np.isnan(findings.scores).all()


@pytest.mark.parametrize("name", INTRUDERS)
def test_a_loud_sound_between_sentences_is_not_a_peak(name):
    speech, at = samples_of(SAMPLE), int(44.2 * RATE)
    sound = np.concatenate([speech[:at], 3 * speech.std() * intruder(name, 8), speech[at:]])
    moved = [OUTBURSTS[0], *((start + 8, end + 8) for start, end in OUTBURSTS[1:])]
    assert covered(peaks_of(heard(sound)), moved) == 3


@pytest.mark.parametrize(("gain", "seconds"), [(4, 10), (4, 25), (4, 60), (0.2, 30)])
def test_a_gain_step_adds_little_to_an_even_reading(reading, gain, seconds):
    stepped = reading.copy()
    stepped[30 * RATE :][: seconds * RATE] *= gain
    assert np.nanmax(peaks_of(heard(stepped)).scores - peaks_of(heard(reading)).scores) < 1


def test_terrible_words_said_calmly_are_a_peak_and_the_reason():
    peak = peaks_of(episode_of(120, talk(120), words=said(120, [(70, GRIEF)])))[0]
    assert 65 <= peak.start <= 70
    quoted = set(re.findall(r'"(\w+)"', peak.reasons[0]))
    assert peak.reasons[0].startswith("speaks of something painful")
    assert (
        {"despair", "wept"}
        <= quoted
        <= set(GRIEF.split()) - {"the", "my", "sister", "and", "I", "was"}
    )
    assert not any("pitch" in reason or "dB" in reason for reason in peak.reasons)


def test_a_language_without_a_lexicon_is_ranked_by_the_voice():
    episode = episode_of(90, talk(90, rises=[(40, 50, 6, 0)]), words=said(90, language="hu"))
    assert peaks_of(episode)[0].start == 40


def test_reasons_give_the_true_rise_in_each_speakers_own_terms():
    low = talk(120, 100, rises=[(60, 70, 5, 0)], speaker="Ana", turns=[(0, 30), (50, 90)])
    high = talk(120, 240, speaker="Bea", turns=[(30, 50), (90, 120)])
    peak = peaks_of(episode_of(120, low, high))[0]
    assert (peak.start, peak.speaker) == (60, "Ana")
    rise = re.fullmatch(r"pitch (\S+) semitones above Ana's usual", peak.reasons[0])
    assert float(rise[1]) == pytest.approx(5, abs=0.15)
    assert not any("dB" in reason for reason in peak.reasons)


def test_a_brief_shout_is_reported_at_its_height_and_time():
    peak = peaks_of(episode_of(120, talk(120, rises=[(64, 66, 4, 9)])))[0]
    pattern = r"a raised voice, up to (\S+) dB louder than Speaker 1's usual, at 1:0[45]"
    assert float(re.fullmatch(pattern, peak.reasons[0])[1]) == pytest.approx(9, abs=0.6)


def test_the_flank_of_a_long_peak_does_not_crowd_out_a_smaller_one():
    findings = peaks_of(episode_of(200, talk(200, rises=[(50, 65, 9, 9), (140, 143, 3, 3)])), k=2)
    flank = np.nanmax(findings.scores[[int(findings[0].start) - 10, int(findings[0].start) + 10]])
    assert flank > findings[1].score
    assert covered(findings, [(50, 65), (140, 143)]) == 2


def test_a_clip_is_called_short_rather_than_flat():
    (note,) = peaks_of(episode_of(8, talk(8))).notes
    assert "too short" in note


def test_words_over_a_silent_track_are_ranked_alone_with_a_note():
    episode = replace(heard(np.zeros(60 * RATE)), words=said(60, [(30, GRIEF)]))
    findings = peaks_of(episode)
    assert "words alone" in findings.notes[0]
    assert 25 <= findings[0].start <= 30


def test_evidence_moves_the_peak_and_gives_its_reason_but_only_in_speech():
    episode = episode_of(120, talk(120, turns=[(0, 60), (100, 120)]))
    scores = np.zeros(len(WindowGrid(120)))
    scores[[20, 75]] = 4, 9
    peak = peaks_of(episode, evidence=Evidence(scores, lambda row: f"row {row}"))[0]
    assert (peak.start, peak.reasons[0]) == (20, "row 20")


def test_a_model_on_the_papers_features_gives_reasons_too():
    episode, columns = episode_of(120, talk(120, rises=[(60, 70, 12, 0)])), FEATURE_SETS["both"]
    grid = WindowGrid(120)
    X = as_matrix(window_features("both", measure_cues(episode, grid)), columns)
    kept = [columns.index("pitch_mean")]
    ranker = NaiveBayes().fit(X[:, kept], np.abs(grid.start - 60) <= 2)
    peak = peaks_of(episode, model=Model(ranker, "both", ("pitch_mean",)))[0]
    assert abs(peak.start - 60) <= 2
    assert re.fullmatch(r"mean pitch 2[1-4]\d Hz, where 120 Hz is usual", peak.reasons[0])


@given(
    seconds=st.floats(0.02, 40),
    window=st.floats(0.01, 60),
    hop=st.floats(0.05, 20),
    rows=st.lists(st.tuples(st.floats(0, 41), st.floats(0, 3), st.sampled_from(["", "A", "B"]))),
    tracks=st.integers(0, 2),
)
def test_any_episode_gives_ordered_peaks_that_do_not_overlap(seconds, window, hop, rows, tracks):
    start, length, names = zip(*rows, strict=True) if rows else ((), (), ())
    words = Words.of(start, np.add(start, length), ["Oh!"] * len(rows), names)
    episode = episode_of(
        seconds, *(talk(seconds, 100 + 90 * n) for n in range(tracks)), words=words
    )
    with np.errstate(all="raise", under="ignore"):
        findings = peaks_of(episode, window, hop, k=5)
    scores = [peak.score for peak in findings]
    assert scores == sorted(scores, reverse=True)
    assert np.isfinite(scores).all()
    assert all(peak.reasons for peak in findings)
    assert (np.diff(sorted(peak.start for peak in findings)) >= window - 1e-6).all()
    assert findings.peaks or not (tracks and seconds > 1 and window > 1)


def test_ranking_loads_nothing_heavy():
    code = "import sys, peakfinder.ranking.finding as r; r.shipped_model(); print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    )
    assert not {"scipy", "sklearn", "pandas", "numba"} & set(loaded.stdout.split())


def test_mild_words_are_not_quoted_as_emotive_and_none_is_quoted_twice():
    mild, strong = (
        peaks_of(episode_of(120, words=said(120, [(70, text)])))[0].reasons
        for text in ("summer summer summer", "Murder murder murder")
    )
    assert not any(reason.startswith("emotive words") for reason in mild)
    assert strong[0] == 'emotive words: "Murder"'
