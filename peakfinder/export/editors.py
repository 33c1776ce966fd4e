"""Peaks as markers for video editors: Resolve's EDL, Final Cut 7 XML and OpenTimelineIO."""

import json
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from peakfinder.core import Findings
from peakfinder.export.labels import one_line
from peakfinder.export.sequence import EditorSequence, MediaItem, sequence_of
from peakfinder.export.timecode import Timecode
from peakfinder.io.notes import Notes
from peakfinder.io.output import Drafts, write_text

_DEFAULT_SIZE = (1920, 1080)  # of a timeline without any picture


def _start_label(timeline: EditorSequence) -> str:
    return f"{timeline.timecode.label()} at {float(timeline.timecode.rate):.5g} fps"


def _edl(timeline: EditorSequence) -> str:
    """As Resolve exports markers: an event of one frame, then a line with the marker's fields."""
    timecode = timeline.timecode
    # The start goes in the title, since any other line of text would be read as a marker's note.
    heading = f"TITLE: {timeline.name} (timeline starts {_start_label(timeline)})"
    lines = [heading, f"FCM: {'' if timecode.drop else 'NON-'}DROP FRAME", ""]
    for number, marker in enumerate(timeline.markers, 1):
        span = f"{timecode.label(marker.start)} {timecode.label(marker.start + 1)}"
        # A bar starts a field. The name goes first, so that a quote cannot look like an event.
        name, comment = (one_line(text).replace("|", "¦") for text in (marker.name, marker.comment))
        lines += [
            f"{number:03}  001      V     C        {span} {span}  ",
            f"{name}: {comment} |C:ResolveColorRed |M:{name} |D:{marker.frames}",
            "",
        ]
    return "\r\n".join([*lines, ""])


def _add_element(parent: ElementTree.Element, tag: str, **children: Any) -> ElementTree.Element:
    """Add an element. A child that is a dict nests, and a trailing underscore is dropped."""
    element = ElementTree.SubElement(parent, tag)
    for name, value in children.items():
        if isinstance(value, dict):
            _add_element(element, name, **value)
        else:
            ElementTree.SubElement(element, name.rstrip("_")).text = str(value)
    return element


def _xml_timing(timecode: Timecode) -> dict[str, Any]:
    rate = {"timebase": timecode.base, "ntsc": str(timecode.rate != timecode.base).upper()}
    form = "DF" if timecode.drop else "NDF"
    start = {
        "rate": rate,
        "string": timecode.label(),
        "frame": timecode.first,
        "displayformat": form,
    }
    return {"rate": rate, "timecode": start}


def _xml_file(item: ElementTree.Element, media: MediaItem) -> ElementTree.Element:
    kinds: dict[str, Any] = {}
    if media.size:
        kinds["video"] = {
            "samplecharacteristics": {"width": media.size[0], "height": media.size[1]}
        }
    kinds["audio"] = {
        "samplecharacteristics": {"samplerate": media.sample_rate},
        "channelcount": media.channels,
    }
    return _add_element(
        item,
        "file",
        name=one_line(media.path.name),
        pathurl=media.path.as_uri().replace("file:///", "file://localhost/"),
        duration=media.timecode.frames(media.duration),
        **_xml_timing(media.timecode),
        media=kinds,
    )


def _xml(timeline: EditorSequence) -> str:
    """Apple's XML Interchange Format, version 4: the one that Premiere Pro reads and writes."""
    root = ElementTree.Element("xmeml", version="4")
    timing = _xml_timing(timeline.timecode)
    sequence = _add_element(
        root, "sequence", name=timeline.name, duration=timeline.frames, **timing
    )
    sizes = (media.size for row in timeline.rows for media in row if media.size)
    width, height = next(sizes, _DEFAULT_SIZE)
    picture = {"rate": timing["rate"], "width": width, "height": height}
    holder = _add_element(sequence, "media")
    kinds = {
        "video": _add_element(holder, "video", format={"samplecharacteristics": picture}),
        "audio": _add_element(holder, "audio"),
    }
    for row_number, row in enumerate(timeline.rows):
        tracks: dict[tuple[str, int], ElementTree.Element] = {}
        for number, media in enumerate(row, row_number + 1):  # one row, or one file to a row
            # The format has a track for each channel of sound.
            places = [("video", 1)] * bool(media.size)
            places += [("audio", channel + 1) for channel in range(media.channels)]
            ids = [f"clipitem-{number}-{kind}-{index}" for kind, index in places]
            for (kind, index), name in zip(places, ids, strict=True):
                if (kind, index) not in tracks:
                    tracks[kind, index] = _add_element(kinds[kind], "track")
                item = _add_element(
                    tracks[kind, index],
                    "clipitem",
                    name=one_line(media.path.name),
                    duration=timeline.timecode.frames(media.duration),
                    rate=timing["rate"],
                    start=media.start,
                    end=media.start + media.frames,
                    in_=0,
                    out=media.frames,
                    sourcetrack={"mediatype": kind, "trackindex": index},
                )
                item.set("id", name)
                file = _xml_file(item, media) if name == ids[0] else _add_element(item, "file")
                file.set("id", f"file-{number}")
                for linked in ids:
                    _add_element(item, "link", linkclipref=linked)
    for start, frames, name, comment in timeline.markers:
        _add_element(sequence, "marker", name=name, comment=comment, in_=start, out=start + frames)
    ElementTree.indent(root)
    text = ElementTree.tostring(root, "unicode")
    return f'<?xml version="1.0" encoding="UTF-8"?>\n<!DOCTYPE xmeml>\n{text}\n'


def _otio(timeline: EditorSequence) -> str:
    def schema(kind: str, /, **fields: Any) -> dict[str, Any]:
        return {"OTIO_SCHEMA": kind, **fields}

    def time(frames: float, timecode: Timecode) -> dict[str, Any]:
        return schema("RationalTime.1", rate=float(timecode.rate), value=float(frames))

    def span(start: int, frames: float, timecode: Timecode = timeline.timecode) -> dict[str, Any]:
        return schema(
            "TimeRange.1", start_time=time(start, timecode), duration=time(frames, timecode)
        )

    def clip(media: MediaItem) -> dict[str, Any]:
        own = media.timecode
        whole = span(own.first, own.frames(media.duration), own)
        file = schema("ExternalReference.1", target_url=media.path.as_uri(), available_range=whole)
        # Each part of a joined recording must end on a frame of the timeline, or errors add up.
        fitted = span(own.first, float(media.frames * own.rate / timeline.timecode.rate), own)
        return schema(
            "Clip.2",
            name=one_line(media.path.name),
            source_range=fitted if timeline.joined else whole,
            media_references={"DEFAULT_MEDIA": file},
            active_media_reference_key="DEFAULT_MEDIA",
        )

    def gap(frames: int) -> dict[str, Any]:
        return schema("Gap.1", source_range=span(0, frames))

    def track(kind: str, children: list[dict[str, Any]]) -> dict[str, Any]:
        return schema("Track.1", name=kind, kind=kind, children=children)

    tracks = []
    for row in timeline.rows:
        for kind in ("Video", "Audio"):
            children, end = [], 0
            for media in (each for each in row if each.size or kind == "Audio"):
                children += [gap(media.start - end)] * (media.start > end) + [clip(media)]
                end = media.start + media.frames
            tracks += [track(kind, children)] * bool(children)
    empty = track("Audio", [gap(timeline.frames)])
    markers = [
        schema(
            "Marker.2", name=name, comment=comment, color="RED", marked_range=span(start, frames)
        )
        for start, frames, name, comment in timeline.markers
    ]
    document = schema(
        "Timeline.1",
        name=timeline.name,
        metadata={"peakfinder": {"start_timecode": timeline.timecode.label()}},  # shows drop-frame
        global_start_time=time(timeline.timecode.first, timeline.timecode),
        tracks=schema("Stack.1", name="tracks", children=tracks or [empty], markers=markers),
    )
    return json.dumps(document, indent=2, ensure_ascii=False) + "\n"


def write_markers(
    findings: Findings,
    path: Path,
    *,
    fps: float | str | None = None,
    timeline_start: str | None = None,
    drafts: Drafts | None = None,
    notes: Notes | None = None,
) -> None:
    """Write the format that the extension names: .edl, .xml or .otio."""
    render = {".edl": _edl, ".xml": _xml, ".otio": _otio}[path.suffix.lower()]
    timeline = sequence_of(findings, fps, timeline_start)
    if render is _edl and timeline_start is None:
        (notes or Notes()).add(
            f"{path}: the markers assume a timeline that starts at {_start_label(timeline)}, with "
            "the recording at its head. If yours differs, give --timeline-start or --fps; Resolve "
            "starts a new timeline at 01:00:00:00."
        )
    write_text(path, render(timeline), drafts)
