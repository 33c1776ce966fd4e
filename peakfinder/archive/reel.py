"""One reel of the best moments in a whole archive."""

from collections.abc import Sequence
from pathlib import Path

from peakfinder.analysis.inputs import Inputs
from peakfinder.archive.job import Job, Outcome, analysis_of, recording_to_cut
from peakfinder.export.clips import Excerpt, excerpt_of, write_reel
from peakfinder.io.notes import Notes
from peakfinder.io.output import Drafts
from peakfinder.ranking.model import chosen_model


def write_archive_reel(jobs: Sequence[Job], outcomes: Sequence[Outcome], path: Path) -> None:
    """Join the `k` peaks with the highest scores, in order of recording and then of time."""
    peaks = [(number, peak) for number, each in enumerate(outcomes) for peak in each.peaks]
    best = sorted(peaks, key=lambda each: -each[1].score)[: jobs[0].k]
    model = chosen_model(jobs[0].model)
    excerpts: list[Excerpt] = []
    for number in sorted({number for number, _ in best}):
        job, repeated = jobs[number], Notes(log=False)  # the job has given its notes already
        settings = model.settings(job.settings)
        inputs = Inputs(list(job.pair.media), job.pair.transcript, settings, notes=repeated)
        words, recording = analysis_of(job, inputs, repeated).words, recording_to_cut(job, inputs)
        own = sorted((peak for each, peak in best if each == number), key=lambda peak: peak.start)
        excerpts += (excerpt_of(peak, recording, words) for peak in own)
    with Drafts() as drafts:
        write_reel(excerpts, path, drafts, Notes(), checksums=jobs[0].clip_checksums)
