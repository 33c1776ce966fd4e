"""What earlier runs have finished: a record per recording, written the moment it is done.

As in git's index, a file's size and times say that it is unchanged, and where they differ its
content decides.
"""

import hashlib
import json
from contextlib import suppress
from dataclasses import asdict, replace
from pathlib import Path

from peakfinder import __version__
from peakfinder.archive.job import Job, Outcome
from peakfinder.archive.listing import RECORDS
from peakfinder.core import Peak
from peakfinder.io.files import content_hash
from peakfinder.io.output import replacing

_FORMAT_VERSION = 1


class Ledger:
    """The records in an output folder. `shared` stands for the model and the lexicon."""

    def __init__(self, output: Path, shared: object) -> None:
        self._folder, self._shared = output / RECORDS, shared
        self._stamps: dict[str, list[list[int]]] = {}
        self._folder.mkdir(0o700, parents=True, exist_ok=True)

    def recall(self, job: Job) -> Outcome | None:
        """The job's earlier outcome, if it still holds. A damaged record holds nothing."""
        with suppress(OSError, ValueError, LookupError, TypeError, AttributeError):
            stamps = [path.stat() for path in job.inputs]
            self._stamps[job.file] = [[s.st_size, s.st_mtime_ns, s.st_ctime_ns] for s in stamps]
            record = json.loads(self._path(job).read_bytes())
            if record.pop("sha256") != _digest(record) or record["recipe"] != self._recipe(job):
                return None
            kept = record["outcome"]
            outcome = Outcome(
                job.file,
                tuple(Peak(**each | {"reasons": tuple(each["reasons"])}) for each in kept["peaks"]),
                duration=kept["duration"],
                notes=tuple(kept["notes"]),
                extras={k: v for k, v in kept["extras"].items() if (job.output / v).is_file()},
                hashes=tuple(kept["hashes"]),
            )
            if not set(job.extras) <= set(outcome.extras):
                return None
            if record["stamps"] != self._stamps[job.file]:
                if tuple(map(content_hash, job.inputs)) != outcome.hashes:
                    return None
                self.keep(job, outcome)
            return replace(outcome, reused=True)
        return None

    def keep(self, job: Job, outcome: Outcome) -> None:
        """Record a finished job, under the times that its files had before it began."""
        record = {
            "version": _FORMAT_VERSION,
            "recipe": self._recipe(job),
            "stamps": self._stamps.get(job.file),
            "outcome": asdict(outcome),
        }
        with replacing(self._path(job), private=True) as draft:
            draft.write_text(json.dumps(record | {"sha256": _digest(record)}), encoding="ascii")

    def forget(self, job: Job) -> None:
        """Drop a record whose extra files are about to be written anew."""
        self._path(job).unlink(missing_ok=True)

    def _path(self, job: Job) -> Path:
        return self._folder / f"{_digest(job.file)}.json"

    def _recipe(self, job: Job) -> str:
        """All but the inputs' content that the outcome depends on."""
        names = [path.name for path in job.inputs]
        return _digest([_FORMAT_VERSION, __version__, self._shared, names, job.k, job.settings])


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True, default=str).encode()).hexdigest()
