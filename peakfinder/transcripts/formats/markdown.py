"""Markdown's headings in plain text. They are titles or speakers' names, and nobody says them."""

import re
from collections import Counter

from peakfinder.core.sentences import ends_sentence
from peakfinder.errors import quoted
from peakfinder.transcripts.cues import TranscriptFile
from peakfinder.transcripts.formats.speaker_labels import is_name
from peakfinder.transcripts.formats.timed_lines import CLOCK, Line

# Subtitlers write lyrics as "# la la #".
_HEADING = re.compile(r"(?!# .*#$)(#{1,6})[ \t]++(.+)")
_UNDERLINE = re.compile(r"={3,}|-{3,}")


def without_headings(lines: list[Line], source: TranscriptFile) -> list[Line]:
    """The lines without their titles. A heading that names a speaker becomes a label."""
    if not (headings := _headings(lines)):
        return lines
    names = _speakers(headings, lines)
    kept, titles = [], []
    for row, line in enumerate(lines):
        if row not in headings:
            kept.append(line)
            continue
        label, _, said = headings[row][1].partition(":")
        if label in names:
            kept.append(Line(line.number, f"{label}:{said}"))
        else:
            titles.append(line)
    if titles:
        source.notes.add(
            f"{source.path}, line {titles[0].number}: {len(titles)} line(s), such as "
            f"{quoted(titles[0].text)}, were taken as headings and not as speech."
        )
    return kept


def _headings(lines: list[Line]) -> dict[int, tuple[str, str]]:
    """The mark and the text of each heading without a time, by its row."""
    found = {}
    for row, line in enumerate(lines):
        if match := _HEADING.match(line.text):
            found[row] = match[1], match[2].strip("#*_ ")
        elif row and _UNDERLINE.fullmatch(line.text):
            # Such a line may also be a rule under a paragraph of speech.
            above = lines[row - 1]
            alone = row == 1 or lines[row - 2].number < above.number - 1
            spoken = ends_sentence(above.text) or (":" in above.text and line.text[0] == "-")
            if alone and above.number == line.number - 1 and not spoken:
                found.setdefault(row - 1, (line.text[0], above.text))
    return {
        row: heading
        for row, heading in found.items()
        if not (lines[row].style or re.search(CLOCK, heading[1]))
    }


def _speakers(headings: dict[int, tuple[str, str]], lines: list[Line]) -> set[str]:
    """The names in the headings of a level where several take turns, or that label speech."""
    labels = ((mark, text.partition(":")[0]) for mark, text in headings.values())
    counts = Counter((mark, label) for mark, label in labels if is_name(label))
    names_at_level = Counter(mark for mark, _ in counts)
    in_speech = {line.text.partition(":")[0] for line in lines if ":" in line.text}
    levels = {mark for (mark, _), n in counts.items() if n > 1 and names_at_level[mark] > 1}
    return {label for mark, label in counts if mark in levels or label in in_speech}
