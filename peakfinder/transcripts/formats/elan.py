"""ELAN's annotation files (EAF)."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from itertools import repeat, takewhile
from math import nan
from pathlib import Path, PurePosixPath
from urllib.parse import unquote

import numpy as np

from peakfinder.errors import quoted
from peakfinder.io.text import normalised
from peakfinder.transcripts.cues import (
    Cue,
    ParsedTranscript,
    TranscriptFile,
    cues_of,
)
from peakfinder.transcripts.formats.safe_xml import parse_xml
from peakfinder.transcripts.formats.tiers import Role, Tier, speech_cues

Attributes = dict[str, str]

_MAX_TIER_DEPTH = 20  # far deeper than tiers nest; it also ends a loop of references


@dataclass
class _Document:
    """The attributes of an EAF's elements. An annotation's value is under "text"."""

    elements: dict[str, list[Attributes]]  # by tag, for all but annotations
    annotations: list[list[Attributes]]  # of each TIER
    times: dict[str | None, float] = field(default_factory=dict)  # seconds, by time slot

    @cached_property
    def by_id(self) -> dict[str | None, Attributes]:
        return {each.get("ANNOTATION_ID"): each for tier in self.annotations for each in tier}

    @cached_property
    def place(self) -> dict[str | None, int]:
        """Each annotation's place among those that subdivide one parent."""
        following = {each.get("PREVIOUS_ANNOTATION"): id_ for id_, each in self.by_id.items()}
        places: dict[str | None, int] = {}
        for id_, each in self.by_id.items():
            place = 0
            while "PREVIOUS_ANNOTATION" not in each and id_ and id_ not in places:
                places[id_] = place
                id_, place = following.get(id_), place + 1
        return places


def read(source: TranscriptFile) -> ParsedTranscript:
    """The words of the tiers that hold speech, at their times in the recording."""
    tiers, language = read_tiers(source)
    return ParsedTranscript(speech_cues(tiers, source), language, tiered=True)


def read_tiers(source: TranscriptFile) -> tuple[list[Tier], str | None]:
    """The tiers, and the language of the first that may hold speech."""
    document = _parse(source)
    document.times = _slot_times(document, source)
    elements = document.elements["TIER"]
    tiers = [
        Tier(
            each.get("TIER_ID", ""),
            partial(_cues, annotations, document, source),
            each.get("PARTICIPANT", "").strip(),
        )
        for each, annotations in zip(elements, document.annotations, strict=True)
    ]
    parents = {each.get("PARENT_REF") for each in elements}
    containers = {tier.name for tier in tiers if tier.name in parents and _is_container(tier)}
    vocabularies = {
        each.get("LINGUISTIC_TYPE_ID")
        for each in document.elements["LINGUISTIC_TYPE"]
        if each.get("CONTROLLED_VOCABULARY_REF")
    }
    by_name: dict[str | None, Tier] = {tier.name: tier for tier in tiers}
    for tier, each in zip(tiers, elements, strict=True):
        parent = by_name.get(each.get("PARENT_REF"))
        tier.participant = tier.participant or (parent.participant if parent else "")
        tier.is_annotation = (
            tier.name in containers
            or each.get("LINGUISTIC_TYPE_REF", "") in vocabularies
            or ("PARENT_REF" in each and each["PARENT_REF"] not in containers)
        )
    languages = (
        each["LANG_REF"]
        for tier, each in zip(tiers, elements, strict=True)
        if each.get("LANG_REF") and tier.role <= Role.UNKNOWN
    )
    language = next(languages, None)
    return _merge_word_tiers(tiers, document) if source.tier is None else tiers, language


def _parse(source: TranscriptFile) -> _Document:
    elements: dict[str, list[Attributes]] = defaultdict(list)
    annotations: list[list[Attributes]] = []
    latest: list[Attributes] = [{}]  # the annotations of the tier being read
    # All character data. A null character opens each value, and "\1" any other element's text.
    pieces: list[str] = []
    valued: list[Attributes] = []

    def on_start(tag: str, attributes: Attributes) -> None:
        nonlocal latest
        if tag == "ANNOTATION_VALUE":
            pieces.append("\0")
            valued.append(latest[-1] if latest else {})
        elif tag in ("ALIGNABLE_ANNOTATION", "REF_ANNOTATION"):
            latest.append(attributes)
        elif tag != "ANNOTATION":
            elements[tag].append(attributes)
            pieces.append("\1")
            if tag == "TIER":
                annotations.append(latest := [])

    parse_xml(source.text, source.path, on_start=on_start, on_text=pieces.append)
    if (root := next(iter(elements), "ANNOTATION")) != "ANNOTATION_DOCUMENT":
        raise source.unexpected(1, "an ELAN file, with <ANNOTATION_DOCUMENT>", f"<{root}>")
    for annotation, text in zip(valued, "".join(pieces).split("\0")[1:], strict=True):
        annotation["text"] = text.partition("\1")[0].strip()
    return _Document(elements, annotations)


def _slot_times(document: _Document, source: TranscriptFile) -> dict[str | None, float]:
    """Each time slot's seconds in the recording; NaN for a slot that is not aligned."""
    slots = document.elements["TIME_SLOT"]
    values = [each.get("TIME_VALUE") or nan for each in slots]
    origin = _time_origin(document.elements["MEDIA_DESCRIPTOR"], source)
    try:
        seconds = (np.array(values, float) + float(origin)) / 1000
    except ValueError as error:
        found = str(error).rpartition(": ")[2].strip("'")
        line = source.text.count("\n", 0, max(source.text.find(f'"{found}"'), 0)) + 1
        raise source.unexpected(line, "a time in milliseconds", found) from None
    return dict(zip(map(dict.get, slots, repeat("TIME_SLOT_ID")), seconds.tolist(), strict=True))


def _time_origin(descriptors: list[Attributes], source: TranscriptFile) -> str:
    """The millisecond of the given recording at which ELAN's own times start."""
    origins = [each.get("TIME_ORIGIN") or "0" for each in descriptors] or ["0"]
    if len(set(origins)) == 1:
        return origins[0]
    fitting = []
    for recording in source.media:
        scores = [_name_match(each, Path(recording)) for each in descriptors]
        best = max(scores)
        fitting += [row for row, score in enumerate(scores) if score == best > 0]
    chosen = fitting[0] if fitting else 0
    if len({origins[row] for row in fitting}) != 1:
        name = _url_path(descriptors[chosen].get("MEDIA_URL", "")).name
        source.notes.add(
            f"{source.path}: its media files start at different times. The words are timed by "
            f"{quoted(name)}; --offset shifts them to another."
        )
    return origins[chosen]


def _url_path(url: str) -> PurePosixPath:
    return PurePosixPath(normalised(unquote(url)).replace("\\", "/"))


def _name_match(descriptor: Attributes, recording: Path) -> int:
    """1 if a linked file has the recording's stem, and 1 more for each equal part of its path."""
    given = _url_path(recording.absolute().as_posix().casefold())
    scores = []
    for key in ("MEDIA_URL", "RELATIVE_MEDIA_URL"):
        linked = _url_path(descriptor.get(key, "").casefold())
        pairs = zip(reversed(linked.parts), reversed(given.parts), strict=False)
        shared = len(list(takewhile(lambda pair: pair[0] == pair[1], pairs)))
        scores.append((linked.stem == given.stem) + shared)
    return max(scores)


def _cues(
    annotations: list[Attributes], document: _Document, source: TranscriptFile
) -> Sequence[Cue]:
    """A tier's annotations. Those without times share the span of their aligned ancestor."""
    texts = list(map(dict.get, annotations, repeat("text"), repeat("")))
    if annotations and "ANNOTATION_REF" in annotations[0]:
        annotations, texts = _by_ancestor(annotations, document)
    slots = [list(map(dict.get, annotations, repeat(f"TIME_SLOT_REF{side}"))) for side in (1, 2)]
    try:
        start, end = (list(map(document.times.__getitem__, each)) for each in slots)
    except KeyError as error:
        slot = quoted(error.args[0])
        problem = f"an annotation refers to the time slot {slot}, which is missing."
        raise source.error(None, problem) from None
    return cues_of(start, end, texts)


def _by_ancestor(
    annotations: list[Attributes], document: _Document
) -> tuple[list[Attributes], list[str]]:
    """The aligned annotations that these depend on, and the text under each, in order."""
    groups: dict[str | None, list[tuple[list[int], str]]] = defaultdict(list)
    for each in annotations:
        ancestor = each
        places: list[int] = []
        while "ANNOTATION_REF" in ancestor and len(places) < _MAX_TIER_DEPTH:
            places.append(document.place.get(ancestor.get("ANNOTATION_ID"), 0))
            ancestor = document.by_id.get(ancestor["ANNOTATION_REF"], ancestor)
        groups[ancestor.get("ANNOTATION_ID")].append((places[::-1], each.get("text", "")))
    ordered = (sorted(group, key=lambda entry: entry[0]) for group in groups.values())
    texts = [" ".join(text for _, text in group) for group in ordered]
    return [document.by_id[id_] for id_ in groups], texts


def _is_container(tier: Tier) -> bool:
    """Whether a parent tier only numbers or titles the speech below it, as in Toolbox and FLEx."""
    numbers = all(re.fullmatch(r"\S*\d\w?", cue.text) for cue in tier.sample)
    return numbers or re.search(r"(?i)^ref(?:@|$)|\btitle\b", tier.name) is not None


def _merge_word_tiers(tiers: list[Tier], document: _Document) -> list[Tier]:
    """The tiers, with each time-aligned tier of words merged into its parent."""
    merged = {tier: tier for tier in tiers}
    by_name: dict[str | None, Tier] = {t.name: t for t in tiers if not t.is_annotation}
    rows = zip(tiers, document.elements["TIER"], document.annotations, strict=True)
    for tier, element, annotations in rows:
        parent = by_name.get(element.get("PARENT_REF"))
        if parent and annotations and "TIME_SLOT_REF1" in annotations[0]:
            cues = _with_word_times(parent.cues, tier.cues)
            if len(cues) > len(parent.cues):
                merged[parent] = replace(parent, load=partial(list, cues))
                del merged[tier]
    return list(merged.values())


def _with_word_times(utterances: Sequence[Cue], words: Sequence[Cue]) -> Sequence[Cue]:
    """Each utterance by the word, if the timed words inside it spell it."""

    def letters(text: str) -> str:
        return re.sub(r"\W+", "", text.casefold())

    # A word whose start is not aligned goes with the one before.
    given = np.array([word.start for word in words])
    known = given[np.maximum.accumulate(~np.isnan(given) * np.arange(len(given)))].tolist()
    ordered = sorted(zip(known, words, strict=True), key=lambda pair: pair[0])
    starts = [start for start, _ in ordered]
    cues = []
    for utterance in utterances:
        rows = slice(bisect_left(starts, utterance.start), bisect_left(starts, utterance.end))
        inside = [word for _, word in ordered[rows] if letters(word.text)]
        said = list(filter(letters, utterance.text.split()))
        if inside and [letters(word.text) for word in inside] == list(map(letters, said)):
            pairs = enumerate(zip(inside, said, strict=True))
            cues += [word._replace(text=text, continues=row > 0) for row, (word, text) in pairs]
        else:
            cues.append(utterance)
    return cues
