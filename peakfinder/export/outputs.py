"""The files that `find` writes: checked before the work, and written all or none."""

from collections.abc import Sequence
from dataclasses import dataclass
from os.path import realpath

from peakfinder.analysis.inputs import Inputs
from peakfinder.audio import Recording
from peakfinder.core import Findings
from peakfinder.errors import InputError
from peakfinder.export import check_peaks_format, write_peaks
from peakfinder.io.files import PathLike
from peakfinder.io.notes import Notes
from peakfinder.io.output import Drafts, check_folder, check_outputs, check_suffix


@dataclass(frozen=True)
class PeakOutputs:
    """What was asked for. Each writer is imported only if it is needed."""

    output: PathLike | None
    report: PathLike | None
    plot: PathLike | None
    clips: PathLike | None
    reel: PathLike | None
    fps: float | str | None
    timeline_start: str | None

    def check(self, inputs: Inputs, other_inputs: Sequence[object]) -> None:
        """Refuse an output that could not be written, or would destroy a file."""
        paths = {"peaks": self.output, "report": self.report, "figure": self.plot}
        files = [*inputs.files, *other_inputs]
        check_outputs(paths, files)
        if self.output is not None:
            check_peaks_format(self.output)
        if self.report is not None:
            check_suffix(self.report, "a report", [".html", ".htm"])
        if self.fps is not None:
            from peakfinder.export.timecode import parse_rate

            parse_rate(self.fps)
        if self.plot is not None:
            from peakfinder.export.plot import check_plot_format

            check_plot_format(self.plot)
        if inputs.audio is None and inputs.analysis is None:
            self._refuse_cutting()
        if self.clips is not None:
            check_folder(self.clips)
        if self.reel is not None:
            from peakfinder.export.clips import check_reel, subtitles_path

            has_words = inputs.transcript is not None or inputs.settings.transcribe
            check_reel(self.reel, files, has_words=has_words, new_folder=self.clips)
            if self.output and realpath(self.output) == realpath(subtitles_path(self.reel)):
                raise InputError(
                    f"{self.output}: the reel's subtitles have this name. Give -o another."
                )

    def _refuse_cutting(self) -> None:
        for option, path in (("--clips", self.clips), ("--reel", self.reel)):
            if path is not None:
                raise InputError(f"{option} cuts moments from a recording. Give its file as well.")

    def write(
        self, findings: Findings, recording: Recording | None, drafts: Drafts, notes: Notes
    ) -> None:
        """Write each output but the report, which has its own package."""
        if self.output is not None:
            write_peaks(
                findings,
                self.output,
                fps=self.fps,
                timeline_start=self.timeline_start,
                drafts=drafts,
                notes=notes,
            )
        if self.plot is not None:
            from peakfinder.export.plot import write_plot

            write_plot(findings, self.plot, drafts, notes)
        if recording is None:
            self._refuse_cutting()
            return
        if self.clips is not None:
            from peakfinder.export.clips import write_clips

            write_clips(findings, self.clips, recording, drafts)
        if self.reel is not None:
            from peakfinder.export.clips import excerpt_of, write_reel

            peaks = sorted(findings, key=lambda peak: peak.start)
            excerpts = [excerpt_of(peak, recording, findings.episode.words) for peak in peaks]
            write_reel(excerpts, self.reel, drafts, notes)
