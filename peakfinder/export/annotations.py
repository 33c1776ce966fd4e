"""Files for annotation tools: Praat's TextGrid, ELAN's EAF and Audacity's labels."""

import io
import mimetypes
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote
from xml.etree import ElementTree
from xml.etree.ElementTree import SubElement

import numpy as np

from peakfinder.core import Analysis, Findings, Peak, Seconds
from peakfinder.export.labels import one_line, printable, reasons_text, title

_SHORTEST_INTERVAL: Seconds = 0.001  # Praat has no interval without a length
_MEDIA_TYPES = {".wav": "audio/x-wav", ".mp4": "video/mp4"}  # as ELAN names them


class Interval(NamedTuple):
    """One annotation on a tier."""

    start: Seconds
    end: Seconds
    text: str


Tiers = Mapping[str, Sequence[Interval]]  # by name; each in order of time


def peak_tiers(findings: Findings) -> Tiers:
    """A tier each for the peaks' ranks, speakers, words and reasons."""
    texts: dict[str, Callable[[Peak], str]] = {
        "peaks": lambda peak: f"Peak {peak.rank}, score {peak.score:.2f}",
        "speaker": lambda peak: peak.speaker or "",
        "text": lambda peak: peak.text,
        "reasons": reasons_text,
    }
    return {
        name: [Interval(peak.start, peak.end, text(peak)) for peak in findings.in_time_order()]
        for name, text in texts.items()
    }


def _without_overlap(intervals: Sequence[Interval], duration: Seconds) -> Iterator[Interval]:
    """Neither tool allows intervals of one tier to overlap, not even by a rounding error."""
    ends = np.maximum.accumulate([each.end for each in intervals]).tolist()
    limits = [*(each.start for each in intervals[1:]), duration]
    for each, end, limit in zip(intervals, ends, limits, strict=False):
        if (end := min(max(end, each.start + _SHORTEST_INTERVAL), limit)) > each.start:
            yield Interval(float(each.start), float(end), printable(each.text))


class _KeptOpen(io.StringIO):
    def close(self) -> None:
        """Stay readable: `TextGrid.write` closes what it is given."""


def textgrid(tiers: Tiers, duration: Seconds) -> str:
    """A TextGrid that spans the whole recording, so that Praat opens it beside the sound."""
    from textgrid import IntervalTier, TextGrid

    duration = max(float(duration), _SHORTEST_INTERVAL)
    grid, buffer = TextGrid(maxTime=duration), _KeptOpen()
    for name, intervals in tiers.items():
        # The library escapes the quotes of a text, but not those of a name.
        grid.append(IntervalTier(one_line(name).replace('"', '""'), maxTime=duration))
        for interval in _without_overlap(intervals, duration):
            grid[-1].add(*interval)
    grid.write(buffer)
    return buffer.getvalue()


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


def eaf(tiers: Tiers, analysis: Analysis, folder: Path, *, linked: bool = False) -> str:
    """An EAF 3.0 document, to be saved in `folder`, that refers to the recording's media.

    `linked` tiers depend on the first, so that they follow when one of its edges is dragged.
    """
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
    # ELAN plays all its media at once, so of consecutive parts it gets the first.
    for media in analysis.media[: 1 if any(analysis.media_starts) else None]:
        SubElement(header, "MEDIA_DESCRIPTOR", _media_descriptor(media.resolve(), folder))
    slots = SubElement(document, "TIME_ORDER")
    count, parents, top = 0, dict[Seconds, str](), next(iter(tiers))
    for name, intervals in tiers.items():
        is_child = linked and name != top
        link = (
            {"LINGUISTIC_TYPE_REF": "note", "PARENT_REF": top}
            if is_child
            else {"LINGUISTIC_TYPE_REF": "span"}
        )
        tier = SubElement(document, "TIER", link, TIER_ID=one_line(name))
        for start, end, text in _without_overlap(
            intervals, max(analysis.duration, _SHORTEST_INTERVAL)
        ):
            if not text:
                continue
            count += 1
            if is_child:
                tag, link = "REF_ANNOTATION", {"ANNOTATION_REF": parents[start]}
            else:
                tag, link, parents[start] = "ALIGNABLE_ANNOTATION", {}, f"a{count}"
                for key, seconds in (("TIME_SLOT_REF1", start), ("TIME_SLOT_REF2", end)):
                    link[key] = slot = f"ts{len(slots) + 1}"
                    SubElement(
                        slots, "TIME_SLOT", TIME_SLOT_ID=slot, TIME_VALUE=str(round(seconds * 1000))
                    )
            entry = SubElement(SubElement(tier, "ANNOTATION"), tag, link, ANNOTATION_ID=f"a{count}")
            SubElement(entry, "ANNOTATION_VALUE").text = text
    SubElement(header, "PROPERTY", NAME="lastUsedAnnotationId").text = str(count)
    SubElement(document, "LINGUISTIC_TYPE", LINGUISTIC_TYPE_ID="span", TIME_ALIGNABLE="true")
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
        + one_line(f"{title(peak)}: {peak.text or reasons_text(peak)}")
        + "\n"
        for peak in findings.in_time_order()
    )
