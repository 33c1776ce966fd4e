"""What earlier runs have finished: one JSON record per recording, written as soon as it is done.

A file whose size and times are unchanged is not read again. Otherwise its checksum decides.
"""

import hashlib
import json
from contextlib import suppress
from dataclasses import asdict, replace
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from peakfinder import __version__
from peakfinder.archive.job import Job, Outcome
from peakfinder.archive.listing import RECORDS
from peakfinder.core import Peak
from peakfinder.io.files import content_hash
from peakfinder.io.output import replacing

_FORMAT_VERSION = 1

FileStates = list[list[int]]  # each input's size, modification time and change time


class Record(NamedTuple):
    """A finished job."""

    key: str  # a hash of all that the outcome depends on, except the inputs' content
    states: FileStates  # from before the job began
    outcome: Outcome


def file_states(job: Job) -> FileStates:
    """The inputs' present states; none if one cannot be found."""
    with suppress(OSError):
        stats = [path.stat() for path in job.inputs]
        return [[each.st_size, each.st_mtime_ns, each.st_ctime_ns] for each in stats]
    return []


def read_record(path: Path) -> Record | None:
    """The record in a file. None if it is missing, damaged or of a later format."""
    with suppress(OSError, ValueError, LookupError, TypeError, AttributeError):
        stored = json.loads(path.read_bytes())
        if stored.pop("sha256") == _digest(stored) and stored["version"] == _FORMAT_VERSION:
            fields = stored["outcome"]
            peaks = (Peak(**each | {"reasons": tuple(each["reasons"])}) for each in fields["peaks"])
            fields |= {name: tuple(fields[name]) for name in ("notes", "hashes")}
            fields["clips"] = tuple(map(tuple, fields.get("clips", ())))
            outcome = Outcome(**fields | {"peaks": tuple(peaks)})
            return Record(stored["recipe"], stored["stamps"], outcome)
    return None


def write_record(job: Job, states: FileStates, outcome: Outcome) -> None:
    """Record a finished job."""
    stored = {
        "version": _FORMAT_VERSION,
        "recipe": _key(job),
        "stamps": states,
        "outcome": asdict(outcome),
    }
    with replacing(record_path(job), private=True) as draft:
        draft.write_text(json.dumps(stored | {"sha256": _digest(stored)}), encoding="ascii")


def earlier_outcome(job: Job, states: FileStates) -> Outcome | None:
    """The job's recorded outcome, unless something that it depends on has changed."""
    record = read_record(record_path(job))
    if record is None or record.key != _key(job) or not states:
        return None
    outcome = _still_present(record.outcome, job.output)
    if not outcome.extras.keys() >= set(job.extras):
        return None
    if record.states != states:
        try:
            if tuple(map(content_hash, job.inputs)) != outcome.hashes:
                return None
        except OSError:
            return None  # running the job reports it
        write_record(job, states, outcome)
    return replace(outcome, reused=True)


def _still_present(outcome: Outcome, output: Path) -> Outcome:
    """The outcome without the extras of which a file has gone."""

    def is_whole(subfolder: str) -> bool:
        names = chain(*outcome.clips) if subfolder == "clips" else [outcome.extras[subfolder]]
        return all((output / name).is_file() for name in names)

    extras = {each: outcome.extras[each] for each in filter(is_whole, outcome.extras)}
    return replace(outcome, extras=extras, clips=outcome.clips if "clips" in extras else ())


def record_path(job: Job) -> Path:
    """Where the job's record is."""
    return job.output / RECORDS / f"{_digest(job.file)}.json"


def _key(job: Job) -> str:
    names = [path.name for path in job.inputs]
    return _digest(
        [__version__, job.dependencies, names, job.pair.notes, job.k, job.length, job.settings]
    )


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True, default=str).encode()).hexdigest()
