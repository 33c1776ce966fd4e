"""What sounds do to the ranking, and how they reach the results."""

import io
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import soundfile

import peakfinder
from peakfinder.core import Episode, Sound, WindowGrid
from peakfinder.features.cues import measure_cues
from tests.ranking.scenes import episode_of, peaks_of, said, talk


def with_sound(sound, turns=((0, 60), (68, 180)), **voice):
    return replace(episode_of(180, talk(180, turns=turns, **voice)), sounds=(sound,))


@pytest.mark.parametrize("kind", ["laughter", "applause"])
def test_a_reaction_credits_the_line_before_it(kind):
    peak = peaks_of(with_sound(Sound(60.2, 67.8, kind, 0.9)))[0]
    assert peak.start < 56 and peak.end > 59 and peak.score > 3
    assert peak.reasons[0] == f"draws 8 s of {kind}, at 1:00"


def test_applause_that_only_ends_a_talk_is_no_peak():
    assert peaks_of(with_sound(Sound(170, 180, "applause", 0.9), [(0, 170)]))[0].score < 1.5


def test_weeping_counts_and_is_painful():
    peak = peaks_of(with_sound(Sound(90, 94, "crying", 0.8)))[0]
    assert (peak.start < 92 < peak.end, peak.tone) == (True, "painful")
    assert peak.reasons[0].startswith("someone weeps")


@pytest.mark.parametrize("kind", ["laughter", "crying", "scream", "applause", "cough", "music"])
def test_no_sound_counts_towards_pitch_or_loudness(kind):
    episode = with_sound(Sound(100, 106, kind), rises=[(100, 106, 10, 12)])
    cues = measure_cues(episode, WindowGrid(180)).table
    assert max(cues[name].max() for name in ("pitch", "raised_pitch", "effort", "strain")) < 1


def test_music_under_a_whole_talk_hides_no_peak():
    episode = with_sound(Sound(0, 180, "music"), rises=[(100, 106, 6, 6)])
    assert 96 <= peaks_of(episode)[0].start <= 100


@pytest.fixture
def marked(sample, tmp_path):
    text = sample[1].read_text("utf-8").replace("on the ovens.", "on the ovens. [laughter]")
    (tmp_path / "marked.srt").write_text(text, encoding="utf-8")
    return tmp_path / "marked.srt"


def test_a_transcripts_marks_are_sounds_in_the_table_the_report_and_the_plot(run, sample, marked):
    table = pd.read_csv(io.StringIO(run("sounds", sample[0], marked).stdout))
    assert list(table) == ["start", "end", "sound", "confidence"]
    assert (table.sound.tolist(), 12 < table.start[0] < 17) == (["laughter"], True)
    page, plot = marked.with_suffix(".html"), marked.with_suffix(".svg")
    peakfinder.find(marked, report=page, plot=plot)
    assert 'title="Laughter"' in page.read_text("utf-8") and "[laughter]" in plot.read_text("utf-8")


def test_marks_are_no_evidence_in_evaluate():
    laughs = tuple(Sound(at, at + 5, "laughter") for at in (60.0, 160.0, 260.0))
    words = replace(said(400), sounds=laughs)
    episode = Episode("e", 400, (), words, tuple((each.start - 4, each.start) for each in laughs))
    episode = replace(episode, sounds=laughs)
    assert np.sort([peak.end for peak in peaks_of(episode)]) == pytest.approx([62, 162, 262], abs=3)
    assert peakfinder.evaluate([episode], ranker="shipped")["shipped"].precision < 0.5


def test_arousal_is_a_column_on_one_scale_whatever_the_level(sample):
    sound, rate = soundfile.read(sample[0])
    sound = np.append(sound, np.zeros(12 * rate))
    loud, quiet = (
        peakfinder.extract(sound * gain, sample_rate=rate, features="affect", window=6)
        for gain in (1, 0.03)
    )
    assert list(loud) == ["start", "end", "arousal"] and np.isnan(loud.arousal.iloc[-1])
    assert (loud.arousal - quiet.arousal).abs().max() < 0.05
    assert loud.arousal[26] > loud.arousal[13] + 0.1  # the same speaker, terrified and calm
