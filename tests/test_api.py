"""The API's functions, on the bundled synthetic sample and on synthetic voices."""

import json
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
import soundfile

import peakfinder
from tests.voices import syllables

COLUMNS = (
    "start end pitch_mean pitch_min pitch_max pitch_range pitch_std intensity_mean intensity_min "
    "intensity_max intensity_range intensity_std pitch_delta_prev pitch_delta_next "
    "intensity_delta_prev intensity_delta_next syllables speech_rate affect_intensity pronouns"
)
TURNS = "0 4 Ana: I'm so glad that you’re here\n4 8 Ben: let's open the box on the table\n"


@pytest.fixture
def dialogue(tmp_path):
    """Ana speaks at 220 Hz for four seconds, and then Ben at 110 Hz."""
    soundfile.write(tmp_path / "talk.wav", np.append(syllables(220, 4), syllables(110, 4)), 16_000)
    (tmp_path / "talk.txt").write_text(TURNS, encoding="utf-8")
    return tmp_path / "talk.wav", tmp_path / "talk.txt"


def test_every_public_name_loads():
    assert all(getattr(peakfinder, name).__doc__ for name in peakfinder.__all__)


def test_extract_has_the_columns_and_counts_contractions(dialogue):
    table = peakfinder.extract(*dialogue, window=4, hop=4)
    assert list(table) == COLUMNS.split()
    assert table.pitch_mean.tolist() == pytest.approx([220, 110], rel=0.01)
    assert table.syllables.tolist() == [16, 16]
    assert table.speech_rate.tolist() == [6 / 4, 7 / 4]
    assert table.pronouns.tolist() == [2, 1]
    assert table.affect_intensity[0] > table.affect_intensity[1]


def test_either_input_may_come_alone_or_first(dialogue):
    audio, transcript = dialogue
    both = peakfinder.extract(audio, transcript)
    assert both[["start", "end"]].values.tolist() == [[0, 8]]
    pd.testing.assert_frame_equal(peakfinder.extract(transcript, audio), both)
    voice, words = peakfinder.extract(audio), peakfinder.extract(transcript)
    assert voice.iloc[0, -3:].isna().all()
    assert words.iloc[0, 2:-3].isna().all()
    pd.testing.assert_frame_equal(voice.fillna(words), both)


def test_an_array_gives_what_its_file_gives(dialogue):
    samples, rate = soundfile.read(dialogue[0], dtype="int16")
    from_array = peakfinder.extract(samples, dialogue[1], sample_rate=rate)
    pd.testing.assert_frame_equal(from_array, peakfinder.extract(*dialogue))


@pytest.mark.parametrize("name", ["Ben", "ben"])
def test_speaker_keeps_one_sides_voice_and_words(dialogue, name):
    whole = peakfinder.extract(*dialogue, speaker=name).iloc[0]
    assert (whole.pitch_mean, whole.syllables) == pytest.approx((110, 16), rel=0.01)
    assert (whole.speech_rate, whole.pronouns) == (7 / 8, 1)
    first = peakfinder.extract(*dialogue, speaker=name, window=3).iloc[0]
    assert first[["pitch_mean", "intensity_mean", "affect_intensity"]].isna().all()


def test_an_unknown_speaker_is_refused_with_the_known_ones(dialogue):
    with pytest.raises(peakfinder.InputError, match=r"no speaker 'Cy'.*Ana, Ben"):
        peakfinder.extract(*dialogue, speaker="Cy")


@pytest.mark.parametrize("speaker", ["Ben", "right"])
def test_with_a_file_per_speaker_a_name_finds_its_track(dialogue, tmp_path, speaker):
    quiet, files = syllables(100, 4, level=0), [tmp_path / "left.wav", tmp_path / "right.wav"]
    soundfile.write(files[0], np.append(syllables(220, 4), syllables(300, 4, level=0.05)), 16_000)
    soundfile.write(files[1], np.append(quiet, syllables(110, 4)), 16_000)
    row = peakfinder.extract(files, dialogue[1], speaker=speaker).iloc[0]
    assert (row.pitch_mean, row.pronouns) == pytest.approx((110, 1), rel=0.01)
    together = peakfinder.extract(files, window=3, hop=5)
    assert together.pitch_mean.tolist() == pytest.approx([220, 110], rel=0.02)


def test_an_utterance_has_only_its_own_words(dialogue):
    dialogue[1].write_text(TURNS + "5 6 Ana: you did\n", encoding="utf-8")
    table = peakfinder.extract(*dialogue, per="utterance")
    assert table.speaker.tolist() == ["Ana", "Ben", "Ana"]
    assert table.text[1] == "let's open the box on the table"
    assert table.pronouns.tolist() == [2, 1, 1]
    assert table.pitch_mean[0] == pytest.approx(220, rel=0.01)


def test_frames_and_the_record_of_an_adapted_range(tmp_path):
    record = tmp_path / "record.json"
    table = peakfinder.extract(syllables(55, 3), sample_rate=16_000, per="frame", record=record)
    assert np.diff(table.time) == pytest.approx([0.01] * 299)
    assert table.pitch.median() == pytest.approx(55, rel=0.02)
    assert json.loads(record.read_text("utf-8")) == table.attrs
    assert table.attrs["pitch_ranges"] == [{"voice": "", "floor_hz": 50, "ceiling_hz": 600}]
    assert table.attrs["peakfinder"] == peakfinder.__version__


def test_words_in_silence_are_reported_as_out_of_step(dialogue, caplog):
    soundfile.write(dialogue[0], np.append(np.zeros(9 * 16_000), syllables(110, 8)), 16_000)
    peakfinder.extract(*dialogue)
    assert "out of step" in caplog.text
    caplog.clear()
    peakfinder.extract(*dialogue, offset=9)
    assert "out of step" not in caplog.text


def test_find_hears_the_samples_three_moments(sample):
    peaks = sorted(peakfinder.find(*sample), key=lambda peak: peak.start)
    assert [peak.speaker for peak in peaks] == ["Guest", "Guest", "Host"]
    for peak, (start, end) in zip(peaks, [(25, 32), (55, 63), (83, 93)], strict=True):
        assert min(peak.end, end) - max(peak.start, start) >= 4
        assert peak.text and peak.reasons


def test_threads_get_the_same_peaks(sample):
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(lambda _: peakfinder.find(*sample).peaks, range(4)))
    assert results == [peakfinder.find(*sample).peaks] * 4
