"""The smallest real Whisper, and recordings cut from the bundled synthetic interview."""

from pathlib import Path

import numpy as np
import pytest

import peakfinder.sample
from peakfinder import InputError
from peakfinder.analysis.recognition import checkpoints
from peakfinder.audio import open_recording
from peakfinder.transcripts import read_transcript

SAMPLE = Path(peakfinder.sample.__file__).with_name("interview.ogg")


@pytest.fixture(scope="session")
def tiny_source():
    """The folder of openai/whisper-tiny, as Hugging Face has it."""
    pytest.importorskip("faster_whisper", reason="needs the extra transcribe")
    try:
        return checkpoints._fetch("openai/whisper-tiny")
    except InputError as error:
        pytest.skip(str(error))


@pytest.fixture(scope="session")
def tiny(tiny_source):
    return "openai/whisper-tiny"


@pytest.fixture(scope="session")
def interview():
    """The first seven sentences at 16 kHz, and their true times and speakers."""
    truth = read_transcript(SAMPLE.with_suffix(".srt")).within(0, 25)
    sentences = [truth[truth.utterance == number] for number in np.unique(truth.utterance)]
    return open_recording(SAMPLE).excerpt(0, 25.2, 16_000), sentences
