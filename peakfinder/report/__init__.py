"""The HTML report: one file that opens offline, to hear the peaks and to judge them."""

from hashlib import sha256
from typing import TYPE_CHECKING

from peakfinder.core import Findings
from peakfinder.export.overview import overview
from peakfinder.features.speaker_steps import speaker_steps
from peakfinder.io.files import PathLike
from peakfinder.io.output import Drafts
from peakfinder.report.cards import cards
from peakfinder.report.lanes import COLUMNS, timeline
from peakfinder.report.page import write_page

if TYPE_CHECKING:
    from peakfinder.audio import Recording


def write_report(
    findings: Findings,
    path: PathLike,
    recording: "Recording | None" = None,
    drafts: Drafts | None = None,
) -> None:
    """Write the page. Without a `recording` its cards have no sound and no spectrogram."""
    episode = findings.episode
    speech = speaker_steps(episode)
    summary = overview(findings, speech, COLUMNS)
    colours = {lane.name: number for number, lane in enumerate(summary.lanes)}
    identity = f"{episode.id} {episode.duration} {episode.media}".encode(errors="replace")
    write_page(
        "report.html",
        path,
        drafts,
        title=episode.media[0].name if len(episode.media) == 1 else episode.id,
        findings=findings,
        timeline=timeline(findings, summary),
        cards=cards(findings, speech, colours, recording),
        storage_key=sha256(identity).hexdigest()[:16],
    )
