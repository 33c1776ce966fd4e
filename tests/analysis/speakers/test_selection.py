"""--speaker where each has a microphone that also hears the other."""

import numpy as np
import pytest
import soundfile

import peakfinder
from tests.media import write_media
from tests.voices import syllables

RATE = 16_000
PITCHES = (120, 200)


def microphones(folder, bleed, gain):
    """Ana talks for the first six seconds and Ben for the last six; they share one."""
    ana, ben = (np.pad(syllables(hertz, 6), (0, 5 * RATE)) for hertz in PITCHES)
    ben = np.roll(ben, 5 * RATE - 1500)
    for name, own, other, scale in (("ana", ana, ben, 1), ("ben", ben, ana, gain)):
        sound = scale * (own + bleed * np.roll(other, 50))
        soundfile.write(folder / f"{name}.wav", sound, RATE, "FLOAT")
    return [folder / "ana.wav", folder / "ben.wav"]


@pytest.mark.parametrize(("bleed", "gain"), [(0, 1), (0, 0.03), (0.25, 1), (0.15, 0.1)])
def test_a_track_keeps_its_own_speaker_alone(tmp_path, bleed, gain):
    files = microphones(tmp_path, bleed, gain)
    (tmp_path / "words.txt").write_text("0 4 one two\n7 11 three four five\n", encoding="utf-8")
    for name, hertz, words in zip(("ana", "ben"), PITCHES, (2, 3), strict=True):
        frames = peakfinder.extract(files, speaker=name, per="frame").dropna()
        one_talks = frames[abs(frames.time - 5.5) > 0.8]
        assert one_talks.pitch.to_numpy() == pytest.approx(hertz, rel=0.03)
        row = peakfinder.extract(files, tmp_path / "words.txt", speaker=name, window=11).iloc[0]
        assert row.syllables == pytest.approx(24, abs=1)
        assert row.speech_rate == pytest.approx(words / 11)


def test_a_named_speaker_finds_their_track_although_it_is_turned_down(tmp_path):
    files = microphones(tmp_path, 0.2, 0.1)
    (tmp_path / "words.txt").write_text("0 4 Ann: one two\n7 11 Bo: three\n", encoding="utf-8")
    row = peakfinder.extract(files, tmp_path / "words.txt", speaker="Bo", window=11).iloc[0]
    alone = peakfinder.extract(files[1], window=11).iloc[0]
    assert row.intensity_max == pytest.approx(alone.intensity_max, abs=0.5)


def test_the_same_sound_on_two_streams_counts_once(tmp_path):
    talk, other = syllables(120, 8), syllables(200, 8) * (np.arange(8 * RATE) // RATE == 3)
    once = peakfinder.extract(write_media(tmp_path / "once.mp4", talk))
    assert peakfinder.extract(write_media(tmp_path / "twice.mp4", talk, talk)).equals(once)
    both = write_media(tmp_path / "both.mp4", talk, 0.3 * talk + other)
    assert set(peakfinder.extract(both, per="frame").speaker) == {"track 1", "track 2"}
