"""The fast engine against Praat, closed forms, and itself under changes that must not matter."""

import sys

import numpy as np
import pytest
import soundfile
import soxr

from peakfinder.analysis import prosody
from peakfinder.analysis.prosody import blocks
from peakfinder.audio import open_recording
from peakfinder.errors import InputError
from peakfinder.settings import Settings
from tests.praat import ENGINES, needs_praat, parselmouth
from tests.voices import syllables

RATE = 16_000
COLUMNS = ("pitch_hz", "voicing", "intensity_db", "nuclei")


def measured(samples, rate=RATE, **settings):
    (contours,) = prosody.measure(open_recording(samples, sample_rate=rate), Settings(**settings))
    return contours


@pytest.fixture(scope="module")
def speech(shared):
    return soundfile.read(shared / "data/speech/address.flac", 45 * RATE + 77, dtype="float32")[0]


@pytest.fixture(scope="module", params=["bundled sample", "real speech"])
def either_speech(request, sample):
    """Agreement with Praat is checked also where the public data is absent."""
    if request.param == "real speech":
        return request.getfixturevalue("speech")
    return open_recording(sample[0]).excerpt(70, 100, RATE)  # with the loudest passage


@pytest.mark.parametrize(
    ("rate", "floor"), [(8000, 75), (16_000, 50), (22_050, 75), (44_100, 100), (96_000, 75)]
)
@needs_praat
def test_frames_agree_with_praat(either_speech, rate, floor):
    samples = soxr.resample(either_speech[: 20 * RATE + 77], RATE, rate)
    ours = measured(samples, rate, pitch_floor_hz=floor, pitch_ceiling_hz=500)
    sound = parselmouth().Sound(samples, rate)
    pitch, intensity = (
        sound.to_pitch_ac(0.01, floor, pitch_ceiling=500),
        sound.to_intensity(100, 0.01),
    )
    rows = np.rint((pitch.xs() - ours.phase) * 100).astype(int)
    assert ours.times[rows] == pytest.approx(pitch.xs(), abs=1e-6)
    mine, theirs = ours.pitch_hz[rows], pitch.selected_array["frequency"]
    assert np.mean((mine > 0) == (theirs > 0)) > 0.98
    both = (mine > 0) & (theirs > 0)
    assert np.mean(np.abs(1200 * np.log2(mine[both] / theirs[both])) < 50) > 0.99
    level = ours.intensity_db[np.rint((intensity.xs() - ours.intensity_phase) * 100).astype(int)]
    assert np.mean(np.abs(level - intensity.values[0]) < 0.2) > 0.99


@needs_praat
def test_the_reference_engine_is_praat(either_speech):
    ours = measured(either_speech, engine="praat", pitch_floor_hz=75, pitch_ceiling_hz=600)
    theirs = parselmouth().Sound(either_speech, RATE).to_pitch_ac(0.01).selected_array["frequency"]
    assert ours.pitch_hz[ours.pitch_hz > 0] == pytest.approx(theirs[theirs > 0], rel=1e-6)


def test_without_parselmouth_only_the_praat_engine_is_lost(monkeypatch):
    monkeypatch.setitem(sys.modules, "parselmouth", None)
    assert np.nanmedian(measured(syllables(150, 2)).pitch_hz) == pytest.approx(150, rel=0.02)
    with pytest.raises(InputError, match=r"--engine praat needs Parselmouth.*Linux on Arm"):
        measured(syllables(150, 2), engine="praat")


def test_a_sine_has_its_pitch_and_its_level():
    sine = 0.1 * np.sin(2 * np.pi * 220 * np.arange(2 * RATE) / RATE)
    contours = measured(sine)
    assert contours.pitch_hz[10:-10] == pytest.approx(220, abs=0.2)
    assert contours.intensity_db[10:-10] == pytest.approx(10 * np.log10(0.005 / 4e-10), abs=0.01)


@pytest.mark.parametrize("rate", [16_000, 44_100])
@pytest.mark.parametrize(("block", "cores"), [(2**15, 1), (2**18, 3), (2**23, 7)])
def test_blocks_and_cores_change_nothing(speech, monkeypatch, rate, block, cores):
    samples = soxr.resample(speech, RATE, rate)
    usual = measured(samples, rate)
    monkeypatch.setattr(blocks, "BLOCK_SAMPLES", block)
    monkeypatch.setattr(blocks, "cores", lambda: cores)
    other = measured(samples, rate)
    for name in COLUMNS:
        np.testing.assert_array_equal(getattr(other, name), getattr(usual, name))
    np.testing.assert_allclose(other.cepstra, usual.cepstra, atol=0.01)


@pytest.mark.parametrize("width", [1, 30, 300])
def test_a_click_changes_nothing_elsewhere(speech, width):
    quiet = speech * 0.05
    clicked = quiet.copy()
    for second in (5, 5.37, 5.81):
        clicked[int(second * RATE) :][:width] = 1
    before, after = measured(quiet), measured(clicked)
    for name in COLUMNS:
        np.testing.assert_array_equal(getattr(after, name)[700:], getattr(before, name)[700:])


def test_digital_silence_is_empty_and_changes_nothing_elsewhere(speech):
    before = measured(speech)
    after = measured(np.insert(speech, 10 * RATE, np.zeros(60 * RATE)))
    assert np.isnan(after.intensity_db[1001:6999]).all()
    assert np.nanmin(after.intensity_db) > np.nanmin(before.intensity_db) - 10
    for name in COLUMNS:
        np.testing.assert_array_equal(getattr(after, name)[7100:], getattr(before, name)[1100:])


def test_a_dc_offset_changes_nothing(speech):
    padded = np.concatenate([speech * 0.3, np.zeros(RATE, np.float32)])
    before, after = measured(padded), measured(padded + np.float32(0.3))
    np.testing.assert_allclose(after.intensity_db, before.intensity_db, atol=0.05)
    assert np.isclose(after.pitch_hz, before.pitch_hz, rtol=1e-3, equal_nan=True).mean() > 0.999


def test_a_quiet_speaker_keeps_their_voice_beside_a_loud_one(speech):
    both = measured(np.concatenate([speech[: 45 * RATE], speech[: 45 * RATE] * 0.03]))
    voiced = both.pitch_hz > 0
    assert voiced[6500:].sum() > 0.9 * voiced[2000:4500].sum()


@pytest.mark.parametrize("rate", [16_000, 48_000])
@pytest.mark.parametrize("hertz", [46, 58, 70, 110, 320, 590, 700, 950])
def test_the_range_adapts_to_the_voice(hertz, rate):
    contours = measured(syllables(hertz, 6, rate, per_second=3), rate)
    voiced = contours.pitch_hz[contours.pitch_hz > 0]
    assert len(voiced) > 300
    assert np.mean(np.abs(voiced / hertz - 1) < 0.03) > 0.95


def test_the_range_takes_in_a_late_bass_and_one_shout(speech):
    late = [np.tile(speech, 8), syllables(62, 12), syllables(750, 1, per_second=1)]
    contours = measured(np.concatenate(late))
    assert contours.pitch_range_hz == (60, 1000)
    assert np.nanmedian(contours.pitch_hz[-1200:-200]) == pytest.approx(62, rel=0.02)
    assert np.nanmedian(contours.pitch_hz[-90:]) == pytest.approx(750, rel=0.02)


def test_mains_hum_in_a_long_pause_moves_no_range_and_is_not_voiced(speech):
    samples = np.concatenate([speech, np.zeros(60 * RATE)])
    time = np.arange(len(samples)) / RATE
    contours = measured(samples + 0.002 * (np.sin(100 * np.pi * time) + np.sin(200 * np.pi * time)))
    assert contours.pitch_range_hz == (75, 600)
    assert np.isnan(contours.pitch_hz[4600:]).all()


def test_a_given_range_does_not_adapt():
    contours = measured(syllables(60, 3), pitch_floor_hz=100, pitch_ceiling_hz=300)
    assert contours.pitch_range_hz == (100, 300)
    assert not (contours.pitch_hz < 99).any()


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("per_second", [2, 4, 6])
def test_each_swell_is_a_syllable(engine, per_second):
    contours = measured(syllables(150, 5, per_second=per_second), engine=engine)
    assert contours.nuclei.sum() == 5 * per_second


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("samples", [160, 700, 1100, 16_000])
def test_short_and_silent_audio_is_empty(engine, samples):
    contours = measured(np.zeros(samples), engine=engine)
    assert len(contours) == samples // 160
    assert np.isnan(contours.pitch_hz).all()
    assert np.isnan(contours.intensity_db).all()


def test_the_spectrum_peaks_in_the_band_of_a_tone():
    from scipy.fft import idct

    levels = idct(
        measured(np.sin(2 * np.pi * 1000 * np.arange(RATE) / RATE)).cepstra[5], norm="ortho"
    )
    centres = np.geomspace(760, 4500, 26)[1:-1] - 700
    assert levels.argmax() == np.abs(centres - 1000).argmin()
