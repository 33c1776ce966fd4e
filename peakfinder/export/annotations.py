"""Peaks for annotation tools: Praat's TextGrid, ELAN's EAF and Audacity's labels."""

import io
import mimetypes
import os
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from urllib.parse import unquote
from xml.etree import ElementTree
from xml.etree.ElementTree import SubElement

from peakfinder.core import Findings, Peak
from peakfinder.export.labels import one_line, printable, title

_TIERS = ("peaks", "speaker", "text", "reasons")
_SHORTEST = 0.001  # seconds; Praat has no interval without a length
_MEDIA_TYPES = {".wav": "audio/x-wav", ".mp4": "video/mp4"}  # as ELAN names them


def _marks(peak: Peak) -> list[str]:
    """What each tier says of the peak."""
    label = f"Peak {peak.rank}, score {peak.score:.2f}"
    return list(map(printable, (label, peak.speaker or "", peak.text, "; ".join(peak.reasons))))


def _in_order(findings: Findings) -> list[Peak]:
    return sorted(findings, key=lambda peak: peak.start)


class _Sink(io.StringIO):
    def close(self) -> None:
        """Stay readable: `TextGrid.write` closes what it is given."""


def textgrid(findings: Findings) -> str:
    """A TextGrid that spans the whole recording, so that Praat opens it beside the sound."""
    from textgrid import IntervalTier, TextGrid

    duration = max(float(findings.episode.duration), _SHORTEST)
    grid, sink = TextGrid(maxTime=duration), _Sink()
    tiers = [IntervalTier(name, maxTime=duration) for name in _TIERS]
    peaks = _in_order(findings)
    # Praat allows no overlap, not even a rounding error's.
    for peak, latest in zip(peaks, [*(peak.start for peak in peaks[1:]), duration], strict=False):
        for tier, mark in zip(tiers, _marks(peak), strict=True):
            tier.add(peak.start, min(max(peak.end, _SHORTEST), latest), mark)
    grid.extend(tiers)
    grid.write(sink)
    return sink.getvalue()


def _media_descriptor(media: Path, folder: Path) -> dict[str, str]:
    """ELAN takes a URL for a path behind "file://": it decodes no percent signs."""
    video = (mimetypes.guess_type(media.name)[0] or "").startswith("video")
    kind = _MEDIA_TYPES.get(media.suffix.lower(), "video/*" if video else "audio/*")
    url = unquote(media.as_uri())
    descriptor = {"MEDIA_URL": printable(url), "MIME_TYPE": kind}
    with suppress(ValueError):  # on Windows, no path leads from one drive to another
        relative = printable(Path(os.path.relpath(media, folder)).as_posix())
        descriptor["RELATIVE_MEDIA_URL"] = relative if relative[:3] == "../" else f"./{relative}"
    return descriptor


def eaf(findings: Findings, folder: Path) -> str:
    """An EAF 3.0 document, to be saved in `folder`, that links the recording's media."""
    document = ElementTree.Element(
        "ANNOTATION_DOCUMENT",
        {
            "xmlns:xsi": "http://www.w3.org/2001/XMLSchema-instance",
            "xsi:noNamespaceSchemaLocation": "http://www.mpi.nl/tools/elan/EAFv3.0.xsd",
        },
        AUTHOR="peakfinder",
        DATE=datetime.now(UTC).isoformat(timespec="seconds"),
        FORMAT="3.0",
        VERSION="3.0",
    )
    header = SubElement(document, "HEADER", MEDIA_FILE="", TIME_UNITS="milliseconds")
    for media in findings.episode.media:
        SubElement(header, "MEDIA_DESCRIPTOR", _media_descriptor(media.resolve(), folder))
    slots = SubElement(document, "TIME_ORDER")
    # The other tiers hang from the first, so that they follow when a peak's edge is dragged.
    top = SubElement(document, "TIER", LINGUISTIC_TYPE_REF="peak", TIER_ID=_TIERS[0])
    below = [
        SubElement(document, "TIER", LINGUISTIC_TYPE_REF="note", PARENT_REF=_TIERS[0], TIER_ID=name)
        for name in _TIERS[1:]
    ]
    count = 0
    for peak in _in_order(findings):
        edges = {}
        for key, seconds in (("TIME_SLOT_REF1", peak.start), ("TIME_SLOT_REF2", peak.end)):
            edges[key] = slot = f"ts{len(slots) + 1}"
            SubElement(slots, "TIME_SLOT", TIME_SLOT_ID=slot, TIME_VALUE=str(round(seconds * 1000)))
        parent = {"ANNOTATION_REF": f"a{count + 1}"}
        for tier, mark in zip((top, *below), _marks(peak), strict=True):
            if not mark:
                continue
            count += 1
            tag, link = (
                ("ALIGNABLE_ANNOTATION", edges) if tier is top else ("REF_ANNOTATION", parent)
            )
            entry = SubElement(SubElement(tier, "ANNOTATION"), tag, link, ANNOTATION_ID=f"a{count}")
            SubElement(entry, "ANNOTATION_VALUE").text = mark
    SubElement(header, "PROPERTY", NAME="lastUsedAnnotationId").text = str(count)
    SubElement(document, "LINGUISTIC_TYPE", LINGUISTIC_TYPE_ID="peak", TIME_ALIGNABLE="true")
    SubElement(
        document,
        "LINGUISTIC_TYPE",
        LINGUISTIC_TYPE_ID="note",
        TIME_ALIGNABLE="false",
        CONSTRAINTS="Symbolic_Association",
    )
    SubElement(document, "CONSTRAINT", STEREOTYPE="Symbolic_Association", DESCRIPTION="One to one")
    ElementTree.indent(document)
    body = ElementTree.tostring(document, encoding="unicode")
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{body}\n'


def audacity_labels(findings: Findings) -> str:
    """A label per line. The format has no escapes, so line breaks and tabs become spaces."""
    return "".join(
        f"{peak.start:.6f}\t{peak.end:.6f}\t"
        + one_line(f"{title(peak)}: {peak.text or '; '.join(peak.reasons)}")
        + "\n"
        for peak in _in_order(findings)
    )
