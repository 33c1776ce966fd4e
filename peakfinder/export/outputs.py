"""The files that `find` writes: checked before the work, and written all or none."""

from collections.abc import Sequence
from dataclasses import dataclass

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
    fps: float | str | None
    timeline_start: str | None

    def check(self, inputs: Inputs, other_inputs: Sequence[object]) -> None:
        """Refuse an output that could not be written, or would destroy a file."""
        paths = {"peaks": self.output, "report": self.report, "figure": self.plot}
        check_outputs(paths, [*inputs.files, *other_inputs])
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
        if self.clips is not None:
            if inputs.audio is None and inputs.analysis is None:
                raise InputError("--clips cuts clips from a recording. Give it as well.")
            check_folder(self.clips)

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
        if self.clips is not None:
            from peakfinder.export.clips import write_clips

            write_clips(findings, self.clips, recording, drafts=drafts)
