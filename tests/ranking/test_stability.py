"""What should not matter moves no peak by over 2 s, but for near-ties and within long passages."""

import json
from dataclasses import replace

import numpy as np
import pytest
import soundfile
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from scipy.signal import resample_poly

import peakfinder
from tests.ranking.scenes import RATE, SAMPLE, heard, peaks_of, samples_of

NEAR_TIE = 0.4


@pytest.fixture(scope="module", params=["address", "sample"])
def paths(request):
    if request.param == "sample":
        return SAMPLE, SAMPLE.with_suffix(".srt")
    folder = request.getfixturevalue("shared") / "data" / "speech"
    return folder / "address.flac", folder / "address.json"


@pytest.fixture(scope="module")
def original(paths):
    return heard(samples_of(paths[0]), paths[1])


def assert_same_peaks(original, changed, shift=0.0):
    for one, other, moved in ((original, changed, shift), (changed, original, -shift)):
        starts, peaks = [peak.start for peak in peaks_of(other, k=4)], peaks_of(one, k=4)
        for peak in peaks[:3]:
            if peak.score > peaks[3].score + NEAR_TIE:
                # A passage that is longer than one window can be divided at more than one place.
                long = sum(abs(each.start - peak.start) <= 12 for each in peaks) > 1
                distance = np.abs(np.subtract(starts, peak.start + moved)).min()
                assert distance <= (12 if long else 2)


@settings(max_examples=6, phases=[Phase.generate])  # shrinking would take minutes
@given(decibels=st.floats(-30, 6), silence=st.floats(0, 40))
def test_gain_and_leading_silence(paths, original, decibels, silence):
    sound = np.pad(samples_of(paths[0]) * 10 ** (decibels / 20), (round(silence * RATE), 0))
    changed, words = heard(sound), original.words
    assert_same_peaks(replace(original, words=None), changed, silence)
    words = replace(words, start=words.start + silence, end=words.end + silence)
    assert_same_peaks(original, replace(changed, words=words), silence)


@pytest.mark.parametrize(("rate", "suffix"), [(8000, "wav"), (44_100, "flac"), (24_000, "mp3")])
def test_sample_rate_and_container(paths, original, tmp_path, rate, suffix):
    path = tmp_path / f"copy.{suffix}"
    soundfile.write(path, 0.8 * resample_poly(samples_of(paths[0]), rate, RATE), rate)
    assert_same_peaks(original, peakfinder.analyse(path, paths[1]))


def sentences(words):
    for number in np.unique(words.utterance):
        own = words[words.utterance == number]
        yield own, f"{own.speaker[0]}: " * bool(own.speaker[0]) + " ".join(own.text)


def stamp(seconds):
    return f"00:{int(seconds // 60):02}:{seconds % 60:06.3f}"


WRITERS = {
    "vtt": lambda words: (
        "WEBVTT\n\n"
        + "".join(
            f"{stamp(own.start[0])} --> {stamp(own.end[-1])}\n{text}\n\n"
            for own, text in sentences(words)
        )
    ),
    "txt": lambda words: "".join(
        f"{start:.3f} {end:.3f} {text}\n"
        for start, end, text in zip(words.start, words.end, words.text, strict=True)
    ),
    "json": lambda words: json.dumps(
        {
            "segments": [
                {"start": own.start[0], "end": own.end[-1], "text": " ".join(own.text)}
                for own, _ in sentences(words)
            ]
        }
    ),
}


@pytest.mark.parametrize("suffix", WRITERS)
def test_transcript_format(paths, original, tmp_path, suffix):
    path = tmp_path / f"words.{suffix}"
    path.write_text(WRITERS[suffix](original.words), encoding="utf-8")
    assert_same_peaks(original, heard(samples_of(paths[0]), path))
