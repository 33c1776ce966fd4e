from dataclasses import replace

import numpy as np
import pytest

from peakfinder.analysis.speakers.turns import with_turns
from peakfinder.analysis.speakers.voices import tell_apart
from peakfinder.core import Words
from peakfinder.evaluation.corpora import emodb
from peakfinder.features.speaker_steps import speaker_steps
from tests.ranking.scenes import RATE, SAMPLE, episode_of, heard, samples_of, talk


@pytest.fixture(scope="module")
def interview():
    return heard(samples_of(SAMPLE), SAMPLE.with_suffix(".srt"))


def purity(voice, words):
    """The speaker who, by the transcript, says most of this voice's ticks, and their share."""
    rows = np.searchsorted(words.start, (voice.step + 1) / 10) - 1
    names, counts = np.unique(words.speaker[rows.clip(0)], return_counts=True)
    return names[counts.argmax()], counts.max() / counts.sum()


def test_named_speakers_keep_their_own_speech_even_when_raised(interview):
    found = {voice.speaker: purity(voice, interview.words) for voice in speaker_steps(interview)}
    assert found == {name: (name, pytest.approx(1, abs=0.005)) for name in ("Host", "Guest")}


def test_unnamed_voices_are_told_apart(interview):
    found = dict(
        purity(each, interview.words)
        for each in speaker_steps(with_turns(replace(interview, words=None)))
    )
    assert found == {name: pytest.approx(1, abs=0.15) for name in ("Host", "Guest")}


@pytest.mark.parametrize("speaker", ["10", "14", "15"])
def test_an_excited_stretch_is_not_another_voice(unpacked, speaker):
    clips = [clip for clip in emodb.clips(unpacked("emodb")) if clip.speaker == speaker]
    calm, angry = ([clip for clip in clips if clip.emotion == each] for each in "NW")
    spliced = emodb.splice(calm, angry[:5], np.random.default_rng(0), seconds=100, level_db=-26)
    assert len(speaker_steps(heard(spliced.samples))) == 1


@pytest.mark.parametrize("gain", [1, 0.1])
def test_crosstalk_goes_to_the_track_that_it_came_from(interview, gain):
    sound, words = samples_of(SAMPLE), interview.words
    rows = np.searchsorted(words.start - 0.15, np.arange(len(sound)) / RATE) - 1
    host = words.speaker[rows.clip(0)] == "Host"
    near = {"left": np.where(host, 1, 0.25), "right": np.where(host, 0.25, 1) * gain}
    tracks = [replace(heard(sound * each).contours[0], speaker=name) for name, each in near.items()]
    episode = replace(interview, contours=tuple(tracks))
    voices = speaker_steps(with_turns(replace(episode, words=None)))
    assert [(each.speaker, *purity(each, words)) for each in voices] == [
        ("left", "Host", pytest.approx(1, abs=0.02)),
        ("right", "Guest", pytest.approx(1, abs=0.02)),
    ]
    assert [(each.speaker, each.track) for each in speaker_steps(with_turns(episode))] == [
        ("Host", 0),
        ("Guest", 1),
    ]


def test_a_late_caption_does_not_lend_a_high_voice_to_a_low_one():
    track = talk(40, 100, rises=[(20, 40, 12, 0)])
    words = Words.of([0, 20.7], [20.7, 40], ["low", "high"], ["Lo", "Hi"])
    low, high = speaker_steps(episode_of(40, track, words=words))
    assert (low.step.max() < 200, high.step.min()) == (True, 200)


@pytest.mark.parametrize(("usual", "voices"), [(3, 2), (14, 1)])
def test_a_brief_higher_voice_of_another_shape_is_a_person_unless_it_is_shrill(usual, voices):
    tick, higher = np.arange(1000) + np.arange(1000) // 20 * 10, np.arange(1000) // 60 == 5
    cepstra = np.outer(higher, [-18, -10, 5, 5, -7, 3, -8, 3, -6, 2, -3, 3])
    found = tell_apart(tick, np.ones(1000), usual + 9.0 * higher, cepstra)
    assert len(set(found)) == voices
