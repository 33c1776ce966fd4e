"""An analysis that is saved, loaded, kept and used in place of its recording."""

import json
import pickle
import shutil
from dataclasses import asdict, replace

import av
import numpy as np
import pandas as pd
import pytest
import soundfile

import peakfinder
from peakfinder.analysis import storage
from peakfinder.analysis.inputs import Inputs
from peakfinder.analysis.pipeline import analyse_inputs, cached_analysis
from peakfinder.audio import open_recording
from peakfinder.core import Sound


@pytest.fixture(scope="module")
def analysis(sample):
    return peakfinder.analyse(*sample)


@pytest.fixture
def saved(analysis, tmp_path):
    storage.save_analysis(analysis, tmp_path / "talk.npz")
    return tmp_path / "talk.npz"


@pytest.fixture
def forbid_decoding(monkeypatch):
    return lambda: monkeypatch.delattr("peakfinder.analysis.inputs.open_recording")


@pytest.mark.parametrize("lacks", [{}, {"words": None}, {"contours": (), "media": ()}], ids=str)
def test_every_field_comes_back(analysis, tmp_path, lacks):
    sounds = (Sound(1.0, 2.5, "laughter", 0.75),)
    original = replace(analysis, sounds=sounds, notes=("Zoë’s note",), **lacks)
    storage.save_analysis(original, tmp_path / "a.npz")
    np.testing.assert_equal(asdict(peakfinder.load_analysis(tmp_path / "a.npz")), asdict(original))


def test_it_gives_the_recordings_results_without_decoding(run, sample, saved, forbid_decoding):
    options = {"window": 6, "speaker": "Guest"}
    peaks, table = peakfinder.find(*sample, k=5, **options), peakfinder.extract(*sample, **options)
    forbid_decoding()
    assert peakfinder.find(saved, k=5, **options).peaks == peaks.peaks
    pd.testing.assert_frame_equal(peakfinder.extract(saved, **options), table)
    assert len(json.loads(run("find", saved, "--format", "json").stdout)["peaks"]) == 3


def test_its_recording_is_opened_again_for_clips(saved, tmp_path):
    peakfinder.find(saved, k=1, clips=tmp_path / "clips")
    assert len(list((tmp_path / "clips").glob("*.wav"))) == 1


def write_streams(path, voices):
    with av.open(str(path), "w") as container:
        streams = [container.add_stream("pcm_s16le", 16_000, layout="mono") for _ in voices]
        for stream, voice in zip(streams, voices, strict=True):
            frame = av.AudioFrame.from_ndarray(np.int16(voice[None] * 32767), "s16", "mono")
            frame.sample_rate, frame.pts = 16_000, 0
            container.mux([*stream.encode(frame), *stream.encode(None)])


@pytest.mark.parametrize("option", ["channel", "track"])
def test_its_clips_hold_only_the_part_that_was_analysed(sample, tmp_path, option):
    voice = open_recording(sample[0]).excerpt(20, 36, 16_000)
    voices = [voice[::-1] / 2, voice]
    if option == "channel":
        soundfile.write(path := tmp_path / "talk.wav", np.transpose(voices), 16_000)
    else:
        write_streams(path := tmp_path / "talk.mka", voices)
    peakfinder.analyse(path, output=tmp_path / "talk.npz", **{option: 2})
    peakfinder.find(tmp_path / "talk.npz", k=1, clips=tmp_path / "later")
    peakfinder.find(path, k=1, clips=tmp_path / "direct", **{option: 2})
    (later,), (direct,) = ((tmp_path / name).glob("*.wav") for name in ("later", "direct"))
    np.testing.assert_array_equal(soundfile.read(later)[0], soundfile.read(direct)[0])


def test_an_option_that_needs_the_audio_is_refused(saved, sample):
    with pytest.raises(peakfinder.InputError, match="--pitch-floor cannot change an analysis"):
        peakfinder.find(saved, pitch_floor_hz=60)
    with pytest.raises(peakfinder.InputError, match="holds its words already"):
        peakfinder.find(saved, sample[1])


def test_damage_code_and_later_versions_are_refused(analysis, saved, monkeypatch):
    whole = saved.read_bytes()
    flipped = whole[:-9000] + bytes(255 - each for each in whole[-9000:-8000]) + whole[-8000:]
    for content in (whole[:5000], flipped, pickle.dumps(analysis), b"text"):
        saved.write_bytes(content)
        with pytest.raises(peakfinder.InputError, match="not an analysis, or it is damaged"):
            peakfinder.load_analysis(saved)
    with monkeypatch.context() as patch:
        patch.setattr(storage, "FORMAT_VERSION", 99)
        storage.save_analysis(analysis, saved)
    with pytest.raises(peakfinder.InputError, match="version 99, newer"):
        peakfinder.load_analysis(saved)


def test_a_kept_analysis_lasts_until_an_input_or_a_setting_changes(sample, tmp_path):
    audio, text = (shutil.copy(path, tmp_path) for path in sample)

    def is_decoded(**settings):
        inputs = Inputs(audio, text, peakfinder.Settings(**settings))
        analyse_inputs(inputs, keep_as=tmp_path / "kept.npz")
        return "recording" in vars(inputs)

    assert [is_decoded(), is_decoded(), is_decoded(window=5, lexicon="nl")] == [True, False, False]
    assert is_decoded(offset=0.5)
    (tmp_path / "interview.srt").write_text(sample[1].read_text("utf-8").replace("bakery", "shop"))
    assert is_decoded(offset=0.5)


def test_the_cached_analysis_is_private(sample, tmp_path, monkeypatch):
    monkeypatch.setenv("PEAKFINDER_CACHE", str(tmp_path))
    cached_analysis(Inputs(sample[1]))
    (entry,) = tmp_path.rglob("*.npz")
    assert entry.stat().st_mode & 0o077 == entry.parent.stat().st_mode & 0o077 == 0
