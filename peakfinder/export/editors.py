"""Peaks as markers for video editors: Resolve's EDL, Final Cut 7 XML and OpenTimelineIO."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple
from xml.etree import ElementTree

from peakfinder.core import Findings, Seconds
from peakfinder.errors import InputError
from peakfinder.export.labels import one_line, printable, title
from peakfinder.export.timecode import Timecode, exact_rate, nearest_rate, parse_rate
from peakfinder.io.notes import Notes
from peakfinder.io.output import Drafts, replacing

_AUDIO_FPS = Fraction(25)
_AUDIO_SIZE = (1920, 1080)  # of a timeline without any picture


class _Media(NamedTuple):
    path: Path
    duration: Seconds
    timecode: Timecode
    size: tuple[int, int] | None  # of the picture
    sample_rate: int
    channels: int


class _Marker(NamedTuple):
    start: int  # frames from the timeline's start
    frames: int
    name: str
    comment: str


@dataclass(frozen=True)
class _Timeline:
    """The whole recording, uncut, with a marker on each peak."""

    name: str
    timecode: Timecode
    frames: int
    media: list[_Media]
    markers: list[_Marker]


def _probe(path: Path, audio_fps: Fraction, duration: Seconds) -> _Media:
    from peakfinder.audio.container import open_container, picture_of

    with open_container(path) as container:
        rate, size = audio_fps, None
        if picture := picture_of(container):
            nominal, average = float(picture.guessed_rate or 0), float(picture.average_rate or 0)
            # At a variable rate, the nominal one is often just the tick of the file's clock.
            believable = not average or 0.9 < nominal / average < 1.5
            believable |= average < 23 < nominal <= 60  # a screen recording leaves frames out
            rate = nearest_rate(
                nominal if believable and exact_rate(nominal) else average or float(rate)
            )
            size = picture.codec_context.width, picture.codec_context.height
        sounds = [each.codec_context for each in container.streams.audio if each.codec_context]
        holders = [*container.streams, container]
        tags = {key.lower(): value for each in holders for key, value in each.metadata.items()}
        timecode = Timecode.parse(tags.get("timecode", ""), rate) or Timecode(rate)
        if (samples := tags.get("time_reference", "")).isdecimal() and not timecode.first:
            timecode = Timecode(rate, timecode.frames(int(samples) / sounds[0].rate))  # BWF
        if container.format.name != "mp3" and container.duration:  # an MP3's is a guess
            duration = container.duration / 1e6
        channels = sum(sound.channels for sound in sounds)
        return _Media(path.resolve(), duration, timecode, size, sounds[0].rate, channels)


def _timeline(findings: Findings, fps: float | str | None, start: str | None) -> _Timeline:
    episode = findings.episode
    rate = None if fps is None else parse_rate(fps)
    media = [_probe(path, rate or _AUDIO_FPS, episode.duration) for path in episode.media]
    media.sort(key=lambda each: each.size is None)
    timecode = media[0].timecode if media else Timecode(_AUDIO_FPS)
    timecode = timecode.at_rate(rate or timecode.rate)
    if start is not None:
        if (given := Timecode.parse(start, timecode.rate)) is None:
            raise InputError(
                f"--timeline-start {start} is no frame at {float(timecode.rate):.5g} fps. "
                "Write it as 01:00:00:00, or as 01:00:00;00 for drop-frame."
            )
        timecode = given
    markers = []
    for peak in sorted(findings, key=lambda peak: peak.start):
        first = timecode.frames(peak.start)
        comment = printable("\n".join(filter(None, [peak.text, "; ".join(peak.reasons)])))
        markers.append(
            _Marker(first, max(timecode.frames(peak.end) - first, 1), title(peak), comment)
        )
    frames = timecode.frames(max([episode.duration, *(each.duration for each in media)]))
    return _Timeline(one_line(episode.id), timecode, frames, media, markers)


def _start(timeline: _Timeline) -> str:
    return f"{timeline.timecode.label()} at {float(timeline.timecode.rate):.5g} fps"


def _edl(timeline: _Timeline) -> str:
    """As Resolve exports markers: an event of one frame, then a line with the marker's fields."""
    timecode = timeline.timecode
    # The title is the one free text that belongs to no event, and so cannot be taken for a marker.
    heading = f"TITLE: {timeline.name} (timeline starts {_start(timeline)})"
    lines = [heading, f"FCM: {'' if timecode.drop else 'NON-'}DROP FRAME", ""]
    for number, marker in enumerate(timeline.markers, 1):
        span = f"{timecode.label(marker.start)} {timecode.label(marker.start + 1)}"
        # A bar starts a field. The note begins with the name, so that no words begin its line.
        name, comment = (one_line(text).replace("|", "¦") for text in (marker.name, marker.comment))
        lines += [
            f"{number:03}  001      V     C        {span} {span}  ",
            f"{name}: {comment} |C:ResolveColorRed |M:{name} |D:{marker.frames}",
            "",
        ]
    return "\r\n".join([*lines, ""])


def _add(parent: ElementTree.Element, tag: str, **children: Any) -> ElementTree.Element:
    """Add an element. A child that is a dict nests, and a trailing underscore is dropped."""
    element = ElementTree.SubElement(parent, tag)
    for name, value in children.items():
        if isinstance(value, dict):
            _add(element, name, **value)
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


def _xml_file(item: ElementTree.Element, media: _Media) -> ElementTree.Element:
    kinds: dict[str, Any] = {}
    if media.size:
        kinds["video"] = {
            "samplecharacteristics": {"width": media.size[0], "height": media.size[1]}
        }
    kinds["audio"] = {
        "samplecharacteristics": {"samplerate": media.sample_rate},
        "channelcount": media.channels,
    }
    return _add(
        item,
        "file",
        name=one_line(media.path.name),
        pathurl=media.path.as_uri().replace("file:///", "file://localhost/"),
        duration=media.timecode.frames(media.duration),
        **_xml_timing(media.timecode),
        media=kinds,
    )


def _xml(timeline: _Timeline) -> str:
    """Apple's XML Interchange Format, version 4: the one that Premiere Pro reads and writes."""
    root = ElementTree.Element("xmeml", version="4")
    timing = _xml_timing(timeline.timecode)
    sequence = _add(root, "sequence", name=timeline.name, duration=timeline.frames, **timing)
    width, height = next((each.size for each in timeline.media if each.size), _AUDIO_SIZE)
    picture = {"rate": timing["rate"], "width": width, "height": height}
    holder = _add(sequence, "media")
    kinds = {
        "video": _add(holder, "video", format={"samplecharacteristics": picture}),
        "audio": _add(holder, "audio"),
    }
    for number, media in enumerate(timeline.media, 1):
        frames = timeline.timecode.frames(media.duration)
        # The format has a track for each channel of sound.
        parts = [("video", 1)] * bool(media.size) + [
            ("audio", n + 1) for n in range(media.channels)
        ]
        ids = [f"clipitem-{number}-{kind}-{index}" for kind, index in parts]
        for (kind, index), name in zip(parts, ids, strict=True):
            item = _add(
                _add(kinds[kind], "track"),
                "clipitem",
                name=one_line(media.path.name),
                duration=frames,
                rate=timing["rate"],
                start=0,
                end=frames,
                in_=0,
                out=frames,
                sourcetrack={"mediatype": kind, "trackindex": index},
            )
            item.set("id", name)
            file = _xml_file(item, media) if name == ids[0] else _add(item, "file")
            file.set("id", f"file-{number}")
            for linked in ids:
                _add(item, "link", linkclipref=linked)
    for start, frames, name, comment in timeline.markers:
        _add(sequence, "marker", name=name, comment=comment, in_=start, out=start + frames)
    ElementTree.indent(root)
    text = ElementTree.tostring(root, "unicode")
    return f'<?xml version="1.0" encoding="UTF-8"?>\n<!DOCTYPE xmeml>\n{text}\n'


def _otio(timeline: _Timeline) -> str:
    def schema(kind: str, /, **fields: Any) -> dict[str, Any]:
        return {"OTIO_SCHEMA": kind, **fields}

    def time(frames: int, timecode: Timecode) -> dict[str, Any]:
        return schema("RationalTime.1", rate=float(timecode.rate), value=float(frames))

    def span(start: int, frames: int, timecode: Timecode = timeline.timecode) -> dict[str, Any]:
        return schema(
            "TimeRange.1", start_time=time(start, timecode), duration=time(frames, timecode)
        )

    def track(kind: str, child: dict[str, Any]) -> dict[str, Any]:
        return schema("Track.1", name=kind, kind=kind, children=[child])

    tracks = []
    for media in timeline.media:
        whole = span(media.timecode.first, media.timecode.frames(media.duration), media.timecode)
        file = schema("ExternalReference.1", target_url=media.path.as_uri(), available_range=whole)
        clip = schema(
            "Clip.2",
            name=one_line(media.path.name),
            source_range=whole,
            media_references={"DEFAULT_MEDIA": file},
            active_media_reference_key="DEFAULT_MEDIA",
        )
        tracks += [track(kind, clip) for kind in ["Video"] * bool(media.size) + ["Audio"]]
    empty = track("Audio", schema("Gap.1", source_range=span(0, timeline.frames)))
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


def _write(
    render: Callable[[_Timeline], str],
    findings: Findings,
    path: Path,
    *,
    fps: float | str | None = None,
    timeline_start: str | None = None,
    drafts: Drafts | None = None,
    notes: Notes | None = None,
) -> None:
    timeline = _timeline(findings, fps, timeline_start)
    if render is _edl and timeline_start is None:
        (Notes() if notes is None else notes).add(
            f"{path}: the markers assume a timeline that starts at {_start(timeline)}, with the "
            "recording at its head. If yours differs, give --timeline-start or --fps; Resolve "
            "starts a new timeline at 01:00:00:00."
        )
    text = render(timeline)
    with replacing(path, drafts) as draft:
        draft.write_text(text, encoding="utf-8", newline="")


WRITERS = {
    ".edl": partial(_write, _edl),
    ".xml": partial(_write, _xml),
    ".otio": partial(_write, _otio),
}
