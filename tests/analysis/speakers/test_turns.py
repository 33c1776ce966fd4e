"""Turns and speakers' names, through the commands, on the bundled synthetic interview."""

import io
import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pympi
import pytest
import soundfile

import peakfinder
from peakfinder.analysis.speakers.naming import with_named_words
from peakfinder.core import Analysis, Turns, Words
from peakfinder.features.speaker_steps import speaker_steps
from tests.ranking.scenes import RATE, SAMPLE, episode_of, heard, samples_of, talk

SRT = SAMPLE.with_suffix(".srt")
NUMBERS = {"Host": "Speaker 1", "Guest": "Speaker 2"}


@pytest.fixture(scope="module")
def truth():
    return peakfinder.words(SRT)


@pytest.fixture
def unnamed(tmp_path):
    (tmp_path / "unnamed.srt").write_text(re.sub("(Host|Guest): ", "", SRT.read_text("utf-8")))
    return tmp_path / "unnamed.srt"


def agreement(turns, words, names=None):
    """The share of the words whose middle lies in a turn of their speaker."""
    middle = ((words.start + words.end) / 2).to_numpy()[:, None]
    own = words.speaker.replace(names or {}).to_numpy()[:, None] == turns.speaker.to_numpy()
    return (
        (own & (turns.start.to_numpy() <= middle) & (middle <= turns.end.to_numpy())).any(1).mean()
    )


def test_voices_are_numbered_in_order_of_appearance_and_stay_one_when_raised(run, truth):
    turns = pd.read_csv(io.StringIO(run("speakers", SAMPLE).stdout))
    assert list(turns) == ["start", "end", "speaker"]
    assert turns.speaker.unique().tolist() == ["Speaker 1", "Speaker 2"]
    assert agreement(turns, truth, NUMBERS) > 0.95


def test_words_without_names_get_numbers_that_speaker_and_names_take(unnamed, truth):
    words = peakfinder.words(unnamed, audio=SAMPLE, num_speakers=2)
    assert (words.speaker == truth.speaker.replace(NUMBERS)).mean() > 0.97
    peaks = peakfinder.find(SAMPLE, unnamed, k=2, num_speakers=2, speaker="speaker 2")
    assert sorted(peak.text[:12] for peak in peaks) == ["I was terrif", "They lied to"]
    named = peakfinder.find(SAMPLE, unnamed, num_speakers=2, names="Ana, Ben,Cy")
    assert sorted(peak.speaker for peak in named) == ["Ana", "Ben", "Ben"]
    assert any("no unnamed speaker is left for Cy" in note for note in named.notes)


def test_a_transcripts_names_win_and_carry_over_to_what_it_does_not_cover(truth, tmp_path):
    whole = peakfinder.speakers(SAMPLE, SRT)
    assert (set(whole.speaker), agreement(whole, truth) > 0.99) == ({"Host", "Guest"}, True)
    (tmp_path / "opening.srt").write_text("\n\n".join(SRT.read_text("utf-8").split("\n\n")[:14]))
    assert agreement(peakfinder.speakers(SAMPLE, tmp_path / "opening.srt"), truth) > 0.95


@pytest.mark.parametrize("gain", [1, 0.1])
def test_tracks_win_and_crosstalk_goes_to_the_track_that_it_came_from(truth, tmp_path, gain):
    sound = samples_of(SAMPLE)
    rows = np.searchsorted(truth.start - 0.15, np.arange(len(sound)) / RATE) - 1
    host = (truth.speaker == "Host").to_numpy()[rows.clip(0)]
    files = [tmp_path / "left.wav", tmp_path / "right.wav"]
    for path, near in zip(
        files, (np.where(host, 1, 0.25), np.where(host, 0.25, 1) * gain), strict=True
    ):
        soundfile.write(path, sound * near, RATE, "FLOAT")
    turns, tracks = peakfinder.speakers(files), {"Host": "left", "Guest": "right"}
    assert agreement(turns, truth, tracks) > 0.95
    assert agreement(turns, truth, {"Host": "right", "Guest": "left"}) < 0.03
    named = peakfinder.analyse(files, SRT).turns
    assert set(zip(named.speaker, named.track, strict=True)) == {("Host", 0), ("Guest", 1)}


@pytest.mark.parametrize("suffix", [".csv", ".rttm", ".TextGrid", ".eaf"])
def test_written_turns_are_read_back(tmp_path, suffix):
    path, names = tmp_path / f"turns{suffix}", ["Zoë"] if suffix == ".rttm" else ['Zoë "Z" <N>']
    written = peakfinder.speakers(SAMPLE, num_speakers=2, names=names, output=path)
    pd.testing.assert_frame_equal(peakfinder.speakers(SAMPLE, turns=path), written, atol=1e-3)
    if suffix == ".eaf":
        assert list(pympi.Eaf(path).get_tier_names()) == [*names, "Speaker 2"]


def test_given_turns_are_used_as_they_are_under_the_transcripts_names(tmp_path):
    line = "SPEAKER interview 1 {} {} <NA> <NA> {} <NA> <NA>\n".format
    (tmp_path / "t.rttm").write_text(line(0, 12, "A") + line(12, 8, "B") + line(14, 1, "A"))
    turns = peakfinder.speakers(SAMPLE, SRT, turns=tmp_path / "t.rttm")
    assert turns.values.tolist() == [[0, 12, "Host"], [12, 20, "Guest"], [14, 15, "Host"]]
    assert "t.rttm has no turn for" in turns.attrs["notes"][0]


@pytest.mark.parametrize(("seconds", "speakers"), [(0.05, 0), (2, 1)])
def test_very_short_files(seconds, speakers):
    turns = peakfinder.speakers(samples_of(SAMPLE)[: int(seconds * RATE)], sample_rate=RATE)
    assert turns.speaker.nunique() == speakers
    assert turns.attrs["notes"] == ["No speech was found."] * (not speakers)


def test_a_sentence_goes_to_one_speaker_unless_it_is_shared():
    turns = Turns.of([0, 4.2, 10], [4.2, 10, 14], ["A", "B", "A"])
    text = ["a", "b", "c", "d", "e.", "f", "g", "h.", "i", "j", "k", "l"]
    words = Words.of(np.arange(12), np.arange(12) + 0.9, text)
    named = with_named_words(Analysis("x", 14, words=words, turns=turns)).words
    assert "".join(named.speaker) == "AAAAABBBBBAA"
    assert len(set(zip(named.utterance, named.speaker, strict=True))) == len(set(named.utterance))


def test_a_late_caption_does_not_lend_a_high_voice_to_a_low_one():
    track = talk(40, 100, rises=[(20, 40, 12, 0)])
    words = Words.of([0, 20.7], [20.7, 40], ["low", "high"], ["Lo", "Hi"])
    low, high = speaker_steps(episode_of(40, track, words=words))
    assert (low.step.max() < 200, high.step.min()) == (True, 200)


def test_a_calm_second_voice_is_no_peak(shared):
    reading = samples_of(shared / "data/speech/reading.mp3", 20)
    address = samples_of(shared / "data/speech/address.flac", 120)
    sound = np.concatenate([address[: 60 * RATE], reading, address[60 * RATE :]])
    findings = peakfinder.find(replace(heard(sound), notes=()), k=1)
    assert len(findings.episode.turns.speakers) == 2
    assert findings[0].score < 3


def test_the_commands_give_the_turns_and_sounds_of_a_whole_analysis():
    analysis = peakfinder.analyse(SAMPLE)
    for command in (peakfinder.speakers, peakfinder.sounds):
        pd.testing.assert_frame_equal(command(SAMPLE), command(analysis))
