"""Speakers' names written into the text, told from speech that has a colon too."""

import re
from collections import Counter
from functools import lru_cache
from math import nan

from peakfinder.transcripts.cues import Cue
from peakfinder.transcripts.descriptions import is_sound

_LABEL = re.compile(
    r"[ \t]*+(?P<change>>>++|[-–—](?![-\d]))?[ \t]*+(?:"
    r"\[\[(?P<double>[^][]{1,60}+)\]\]:?|\[(?P<square>[^][]{1,60}+)\] ?:"
    r"|[\[(](?P<numbered>(?i:speaker)[ _]?[\w?]{1,3})[\])]:?"
    r"|(?:\*\*)?(?P<name>[^\s:：*\[(<>][^:：*\t\n]{0,79}+)(?:\*\*)?(?::(?:\*\*)?(?=\s|$)|：|\t)"
    r")?"
)
_MAY_HAVE_LABEL = re.compile(r"[:：\t\[(>]|(?<![^\n]) ?[-–—]")
# [Ana] Hi.    (Ana) Hi.    Ana - Hi.    Ana:Hi.    Q. Why?    12. Ana: Hi.
_LOOSE_LABEL = (
    r"(?:>>|- )? ?(?:\d{1,5}\.?\s++([^:\t\n]{1,40}+)[:\t]\s*+|(?![^:\n]{0,50}+:\s)(?:"
    r"[\[(]([^][()]{1,40}+)[\])]\s++|([QA])\.\s++|([^\W\d][^:\n]{0,40}?)(?: [-–—] |:(?![\s\d/]))"
    r"))(?=\S)"
)
_PARTICLES = r"v[ao]n|de[rnl]?|della|d[iau]|dos|l[ae]|[ea]l|bin|te[rn]"
# Words with which speech or a heading, and no name, leads up to a colon.
_NOT_NAMES = (
    r"actually|also|and|anyway|because|but|caution|chapter|example|fact|finally|first|here(.s)?"
    r"|hey|hi|hello|hint|however|how|important|is|it(.s)?|last(ly)?|like|listen|look|meaning|next"
    r"|no|note|now|number|oh|ok(ay)?|part|plus|point|problem|quote|reason|remember|reminder|result"
    r"|rule|said|says?|second|see|so|step|sure|that(.s)?|then|there(.s)?|thing|third|this|tip"
    r"|update|wait|warning|was|we|well|what|why|yeah|yes|one|two|three"
    r"|date|duration|file|length|location|subject|time|title|topic|agenda|summary|attendees|participants"
)
_OPENERS = r"an?|the|my|our|your|his|her|their|in|of|for|to|i|you|he|she|they"
_MOSTLY = 0.6  # the share of cues with a label from which the file is taken to name every speaker


@lru_cache(maxsize=1024)
def is_name(label: str) -> bool:
    """Whether a label looks like Ana, Dr. de Vries, Chen, Li (she/her), SPEAKER_01 or P2."""
    parts = re.sub(r"\([^()]*\)|\[[^][]*\]", " ", label).split()
    if not (0 < len(parts) <= 6 and parts[0][0].isalpha()) or re.search(r'[!?;"]|,$', label):
        return False
    if re.fullmatch(r"(?i)(?:speaker|spk|participant|spreker|sprecher)[ _-]?\w{1,5}", label):
        return True
    # So Yeon Kim and Wei Hi are names, so in longer labels only words in capitals count.
    telling = parts if len(parts) == 1 or label.isupper() or parts[-1].isdigit() else []
    if any(re.fullmatch(_NOT_NAMES, part.strip(",.").lower()) for part in telling):
        return False
    if parts[0][-1] == "," and re.fullmatch(_NOT_NAMES, parts[0][:-1].lower()):
        return False
    if len(parts) == 1 and label.lower() == label.upper():  # a script without capitals
        return len(label) <= 8
    sentence = any(len(part) > 5 and part.endswith(".") for part in parts[:-1])
    return not sentence and all(not p.islower() or re.fullmatch(_PARTICLES, p) for p in parts)


def name_speakers(cues: list[Cue]) -> list[Cue]:
    """Take labels such as "Ana:" out of the text. A name holds until the speaker changes.

    A cue whose lines have different speakers is split, and its parts share its time.
    """
    cues = _with_colons(cues)
    lines = {
        row: _labels(cue.text)
        for row, cue in enumerate(cues)
        if not cue.speaker and _MAY_HAVE_LABEL.search(cue.text)
    }
    if not lines:
        return cues
    names = _names(lines, cues)
    # A known name may also take over in the middle of a line.
    inside = rf"(?<=[.?!…]) (?=(?:{'|'.join(map(re.escape, names))}): )"
    named: list[Cue] = []
    speaker = ""
    for row, cue in enumerate(cues):
        if row not in lines:
            named.append(Cue(*cue[:3], speaker, *cue[4:]) if speaker and not cue.speaker else cue)
            continue
        matches = lines[row]
        if 1 < len(names) < 100 and cue.text.count(": ") > (matches[0]["name"] in names):
            matches = _labels(re.sub(inside, "\n", cue.text))
        parts: list[tuple[str, list[str]]] = []
        for match in matches:
            label = match[match.lastgroup] if match.lastgroup not in (None, "change") else ""
            if match["name"] and label.strip() not in names:
                label, rest = "", match.string[match.start("name") :]
            else:
                rest = match.string[match.end() :]
            # A dash may also open a line of one speaker, who then is the only one named.
            changes = match["change"] and (match["change"][0] == ">" or len(matches) > 1)
            if label or changes:
                speaker = label.strip()
            if not parts or parts[-1][0] != speaker:
                parts.append((speaker, []))
            parts[-1][1].append(rest)
        for number, (name, texts) in enumerate(parts):
            start = nan if number else cue.start
            end = cue.end if number == len(parts) - 1 else nan
            continues = cue.continues and bool(named) and named[-1].speaker == name
            named.append(Cue(start, end, "\n".join(texts), name, cue.line, continues))
    return named


def _labels(text: str) -> list[re.Match[str]]:
    """What may be a label on each line."""
    return list(filter(None, map(_LABEL.match, text.split("\n"))))


def _with_colons(cues: list[Cue]) -> list[Cue]:
    """Labels that could as well be speech count only where a few names open most cues."""

    def label(cue: Cue) -> tuple[str, str]:
        match = None if cue.speaker else re.match(_LOOSE_LABEL, cue.text)
        name = match[match.lastindex or 0] if match else ""
        if not (match and is_name(name)) or is_sound(name):
            return "", cue.text
        return name, cue.text[match.end() :]

    sample = cues[:: len(cues) // 200 + 1]
    names = Counter(name for name, _ in map(label, sample) if name)
    if names.total() < _MOSTLY * len(sample) or not 1 < len(names) < 0.7 * names.total():
        return cues
    return [
        cue._replace(text=f"{name}: {rest}") if name else cue
        for cue, (name, rest) in zip(cues, map(label, cues), strict=True)
    ]


def _names(lines: dict[int, list[re.Match[str]]], cues: list[Cue]) -> set[str]:
    """The labels before a colon that are speakers, judged over the whole file."""
    counts: Counter[str] = Counter()
    leading: Counter[str] = Counter()  # labels on a cue's first line
    opening: set[str] = set()  # labels that stand between two sentences
    marked: set[str] = set()  # by capitals that the speech does not have, or by >>
    for row, matches in lines.items():
        above = cues[row - 1].text if row else ""
        for match in matches:
            if match["name"]:
                label, rest = match["name"].strip(), match.string[match.end() :].strip()
                counts[label] += 1
                leading[label] += match is matches[0]
                last = above.rstrip()[-1:]
                ended = match["change"] or not (last.isalpha() or last == ",")
                if (ended or (match is matches[0] and " " in label)) and not rest[:1].islower():
                    opening.add(label)
                if label.isupper() and (match["change"] or " " not in label or not rest.isupper()):
                    marked.add(label)
            above = match.string
    spoken = [row for row, cue in enumerate(cues) if cue.text]
    plausible = {label for label in counts if is_name(label)}
    names = {label for label in plausible if counts[label] > 1 or label in marked}
    if leading.total() >= _MOSTLY * len(spoken):
        # Zoom shows whatever people typed as their name, such as "sam's iPad".
        names |= plausible & {*+leading, *opening}
        names |= {
            label
            for label, count in (+leading).items()
            if (count > 2 and len(label.split()) <= 8) or (len(spoken) > 1 and _is_handle(label))
        }
    elif sum(counts[label] for label in plausible) > max(len(spoken) / 20, 1):
        # Where labels are rare, one that is seen once is a title, as in "Alien: Covenant".
        names |= {label for label in plausible & opening if not label.isupper()}
    if spoken and spoken[0] in lines and (first := lines[spoken[0]][0]["name"]):
        names |= {first.strip()} & plausible & opening
    return names


def _is_handle(label: str) -> bool:
    """Whether a label that is seen once may be what someone typed as a name."""
    first, *others = label.split()
    if others and (label == label.capitalize() or re.fullmatch(_OPENERS, first.lower())):
        return False
    capitals = sum(word[0].isupper() for word in (first, *others))
    if 2 <= capitals > len(others) / 2 and not re.fullmatch(_NOT_NAMES, first.strip(",").lower()):
        # As in "Jo - Head of Sales".
        return not re.search(r'[!?;"]|\w{5}\. ', label) and not label.isupper()
    return len(others) <= 2 and (is_name(label.upper()) or bool(re.fullmatch(r"\+?\d{7,}", label)))
