import shutil

import pytest

import peakfinder
from tests.archive.folders import SAMPLE, record


@pytest.fixture
def archive(tmp_path):
    folder = tmp_path / "in put"
    record(folder / "a" / "talk.wav")
    record(folder / "b" / "talk.wav", skip=20)
    shutil.copyfile(SAMPLE / "interview.srt", folder / "a" / "talk.en.srt")
    return folder


@pytest.fixture(scope="session")
def many(tmp_path_factory):
    """Sixteen different recordings, and the table of a run in one process."""
    folder, output = tmp_path_factory.mktemp("many"), tmp_path_factory.mktemp("local")
    for number in range(16):
        record(folder / f"{number:02}.wav", skip=number)
    peakfinder.batch(folder, output, jobs=1)
    return folder, (output / "peaks.csv").read_bytes()
