import numpy as np
import pytest
import soundfile

from peakfinder.evaluation.corpora import emodb
from peakfinder.settings import Settings


@pytest.fixture(scope="module")
def clips(unpacked):
    return emodb.clips(unpacked("emodb"))


def test_the_truth_is_where_the_aroused_clips_lie(clips):
    assert len(clips) == 535 and all(each.text for each in clips)
    calm = [each for each in clips if each.speaker == "03" and each.emotion == "N"]
    aroused = [each for each in clips if each.speaker == "03" and each.emotion == "W"][:3]
    spliced = emodb.splice(calm, aroused, np.random.default_rng(0), seconds=90)
    for clip, (start, end) in zip(aroused, spliced.truth, strict=True):
        piece = spliced.samples[round(start * emodb.RATE) : round(end * emodb.RATE)]
        assert piece == pytest.approx(soundfile.read(clip.path)[0], abs=1e-4)
        assert " ".join(spliced.words.within(start, end).text) == clip.text
    assert np.diff(np.ravel(spliced.truth))[1::2].min() >= 15


def test_the_original_wav_files_give_the_same_episode(clips, unpacked, tmp_path):
    (tmp_path / "wav").mkdir()
    for clip in (each for each in clips if each.speaker == "03"):
        sound = soundfile.read(clip.path, dtype="int16")
        soundfile.write(tmp_path / "wav" / f"{clip.path.stem}.wav", *sound)
    wav, flac = (emodb.entries(root)[0].load(Settings()) for root in (tmp_path, unpacked("emodb")))
    assert (wav.id, wav.truth, wav.groups) == (flac.id, flac.truth, {"speaker": "03"})
    np.testing.assert_array_equal(wav.contours[0].pitch_hz, flac.contours[0].pitch_hz)
