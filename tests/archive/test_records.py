"""What release 0.1.0 stored.

tests/released/batch is the output of `peakfinder batch --features --tier words` on the sample in a
folder 2024, and results/interview.json that of `peakfinder find`.
"""

import json
import shutil
from dataclasses import asdict
from pathlib import Path

import peakfinder
from peakfinder.archive.records import read_record
from peakfinder.io.overwriting import own_format

RELEASED = Path(__file__).parents[1] / "released"
(RECORD,) = RELEASED.glob("batch/.peakfinder/*.json")


def test_a_released_record_opens_whole():
    outcome = read_record(RECORD).outcome
    assert [(peak.start, peak.speaker) for peak in outcome.peaks] == [
        (83, "Host"),
        (24, "Guest"),
        (54, "Guest"),
    ]
    stored = json.loads(RECORD.read_text())["outcome"]
    reopened = json.loads(json.dumps(asdict(outcome)))
    for old, new in zip(stored.pop("peaks"), reopened["peaks"], strict=True):
        assert old.items() <= new.items()
    assert stored.items() <= reopened.items()


def test_a_released_output_folder_is_brought_up_to_date(sample, tmp_path):
    output, archive = shutil.copytree(RELEASED / "batch", tmp_path / "out"), tmp_path / "in"
    (archive / "2024").mkdir(parents=True)
    for path in sample:
        shutil.copy(path, archive / "2024")
    (outcome,) = peakfinder.batch(archive, output, features=True, tier="words")
    assert outcome.peaks == peakfinder.find(*sample).peaks and not outcome.reused
    (record,) = output.glob(".peakfinder/*.json")
    assert record.name == RECORD.name and read_record(record).outcome == outcome


def test_released_results_are_still_known_and_keep_their_keys(sample, tmp_path):
    path = Path(shutil.copy(RELEASED / "results/interview.json", tmp_path))
    old = json.loads(path.read_text())
    assert own_format(path) == "peaks"
    peakfinder.find(*sample, output=path)
    new = json.loads(path.read_text())
    assert old.keys() <= new.keys() and old["peaks"][0].keys() <= new["peaks"][0].keys()
