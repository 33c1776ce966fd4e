"""ELAN's annotation files (EAF)."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import cache, partial
from itertools import repeat
from math import nan
from xml.etree.ElementTree import Element

import numpy as np

from peakfinder.errors import quoted
from peakfinder.transcripts.cues import Cue, ParsedTranscript, TranscriptFile, cues_of
from peakfinder.transcripts.formats.safe_xml import parse_xml
from peakfinder.transcripts.formats.tiers import Role, Tier, spoken


def read(source: TranscriptFile) -> ParsedTranscript:
    """The words of the top-level tiers that hold speech, at their times in the media file."""
    # Time slots are nearly half of the elements, and in ELAN's own spelling need no XML parser.
    fields = re.split(r'<TIME_SLOT TIME_SLOT_ID="(\w++)" TIME_VALUE="(\d++)" ?/>', source.text)
    root = parse_xml("".join(fields[::3]), source.path)
    if root.tag != "ANNOTATION_DOCUMENT":
        raise source.unexpected(1, "an ELAN file, with <ANNOTATION_DOCUMENT>", f"<{root.tag}>")
    times = _times(root, fields[1::3], fields[2::3], source)
    coded = {
        each.get("LINGUISTIC_TYPE_ID")
        for each in root.findall("LINGUISTIC_TYPE")
        if each.get("CONTROLLED_VOCABULARY_REF")
    }

    @cache
    def index() -> dict[str | None, Element]:
        return {each.get("ANNOTATION_ID"): each for each in root.iterfind("TIER/ANNOTATION/*")}

    elements = root.findall("TIER")
    tiers = [
        Tier(
            each.get("TIER_ID", ""),
            partial(_cues, each, index, times, source),
            each.get("PARTICIPANT", "").strip(),
        )
        for each in elements
    ]
    parents = {each.get("PARENT_REF") for each in elements}
    numbering = {tier.name for tier in tiers if tier.name in parents and _only_numbers(tier)}
    for tier, each in zip(tiers, elements, strict=True):
        parent = each.get("PARENT_REF")
        is_coded = each.get("LINGUISTIC_TYPE_REF") in coded
        depends = parent is not None and parent not in numbering
        tier.annotates = is_coded or depends or tier.name in numbering
    languages = (
        each.get("LANG_REF")
        for tier, each in zip(tiers, elements, strict=True)
        if each.get("LANG_REF") and tier.role <= Role.UNKNOWN
    )
    return ParsedTranscript(spoken(tiers, source), next(languages, None), tiered=True)


def _only_numbers(tier: Tier) -> bool:
    """Whether a tier only marks out utterances, as in Toolbox and FLEx, with the speech below."""
    ids = all(re.fullmatch(r"\S*\d\w?", cue.text.strip()) for cue in tier.sample)
    return ids or tier.name.lower().partition("@")[0] == "ref"


def _times(
    root: Element, names: list, values: list, source: TranscriptFile
) -> dict[str | None, float]:
    """Each time slot's seconds in the first media file, which ELAN plays from TIME_ORIGIN on."""
    origins = [each.get("TIME_ORIGIN") or "0" for each in root.iterfind("HEADER/MEDIA_DESCRIPTOR")]
    origin = origins[0] if origins else "0"
    if len(set(origins)) > 1:
        source.notes.add(
            f"{source.path}: its media files start at different times. The words are timed by the "
            "first; --offset shifts them to another."
        )
    try:
        for slot in root.iterfind("TIME_ORDER/TIME_SLOT"):
            names.append(slot.get("TIME_SLOT_ID"))
            values.append(slot.get("TIME_VALUE") or nan)
        seconds = (np.array(values, float) + float(origin)) / 1000
        return dict(zip(names, seconds.tolist(), strict=True))
    except ValueError as error:
        found = str(error).rpartition(": ")[2].strip("'")
        line = source.text.count("\n", 0, max(source.text.find(f'"{found}"'), 0)) + 1
        raise source.unexpected(line, "a time in milliseconds", found) from None


def _cues(
    tier: Element,
    index: Callable[[], dict[str | None, Element]],
    times: dict[str | None, float],
    source: TranscriptFile,
) -> list[Cue]:
    def timed(annotations: list[Element], texts: Iterable[str]) -> list[Cue]:
        slots = (map(Element.get, annotations, repeat(f"TIME_SLOT_REF{side}")) for side in (1, 2))
        try:
            return cues_of(*(map(times.__getitem__, each) for each in slots), texts)
        except KeyError as error:
            problem = (
                f"an annotation refers to the time slot {quoted(error.args[0])}, which is missing."
            )
            raise source.error(None, problem) from None

    def label(annotation: Element) -> str:
        return annotation.findtext("ANNOTATION_VALUE") or ""

    aligned = list(tier.iter("ALIGNABLE_ANNOTATION"))
    labels = [each.text or "" for each in tier.iter("ANNOTATION_VALUE")]
    cues = timed(aligned, labels if len(labels) == len(aligned) else map(label, aligned))
    if dependent := list(tier.iter("REF_ANNOTATION")):
        # These have no times. Those that lead to one timed annotation share its span.
        by_id = index()
        shared = defaultdict(list)
        for each in dependent:
            parent = each
            for _ in range(20):  # far deeper than tiers nest; it also ends a loop
                parent = by_id.get(parent.get("ANNOTATION_REF", ""), parent)
                if parent.tag != "REF_ANNOTATION":
                    break
            shared[parent].append(label(each))
        cues += timed(list(shared), map(" ".join, shared.values()))
    return cues
