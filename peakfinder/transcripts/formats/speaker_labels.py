"""Speakers' names written into the text, told from speech that has a colon too."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import groupby
from math import isnan, nan
from operator import itemgetter

from peakfinder.core.words import UNSPACED
from peakfinder.transcripts.cues import Cue, cue_table
from peakfinder.transcripts.descriptions import is_remark, is_sound, reads_as_speech

_EAST_ASIAN = UNSPACED + "가-힣"  # with Korean
_LABEL = re.compile(
    r"[ \t]*+(?P<change>>>++|[-–—](?![-\d]))?[ \t]*+(?:"
    r"\[\[(?P<double>[^][]{1,60}+)\]\]:?|\[(?P<square>[^][]{1,60}+)\] ?:"
    r"|[\[(](?P<numbered>(?i:speaker)[ _]?[\w?]{1,3})[\])]:?"
    r"|(?:\*\*)?(?P<name>[^\s:：*\[(<>][^:：*\t\n]{0,79}+)(?:\*\*)?(?::(?:\*\*)?(?=\s|$)|：|\t)"
    r")?"
)
_MAY_HAVE_LABEL = re.compile(r":(?!\d)|[：\t\[(>]|(?<![^\n]) ?[-–—]")
# [Ana] Hi.    (Ana) Hi.    Ana - Hi.    Ana:Hi.    【安娜】你好    Q. Why?    12. Ana: Hi.
_LOOSE_LABEL = (
    r"(?:>>|- )? ?(?:\d{1,5}\.?\s++([^:\t\n]{1,40}+)[:\t]\s*+|(?![^:\n]{0,50}+:\s)(?:"
    r"[\[(]([^][()]{1,40}+)[\])]\s++|[（【]([^（）【】]{1,12}+)[）】]\s*+|([QA])\.\s++"
    rf"|([^\W\d][^:\n]{{0,40}}?)(?: [-–—] |:(?![\s\d/])|(?<=[{_EAST_ASIAN}]):(?=\d))"
    r"))(?=\S)"
)
_INTERJECTION = re.compile(r"(?<![:/])//(?!/)(?: ?([^\s:/][^:/\n]{0,39}+):(?!/))?")
_DASH = r"(?:[–—]{1,2}+|-{2,3}+|(?<= )-(?= ))"
_INNER_LABEL = r"(?P<name>[^\W\d][^][(){}:：/–—\n]{0,39}+)(?:: |：)"
# (Ben: mhm)    [Ben: mhm]    {Ben: mhm}    /Ben: mhm/    — Ben: mhm —
_ENCLOSED = (
    re.compile(rf"[(\[]{_INNER_LABEL}(?P<said>[^][()]{{1,200}}+)[)\]]"),
    re.compile(rf"\{{ ?{_INNER_LABEL}(?P<said>[^{{}}]{{1,200}}+)\}}"),
    re.compile(rf"/(?<![\w/:]/) ?{_INNER_LABEL}(?P<said>[^/]{{1,200}}+)/(?![\w/])"),
    # A dash before the next label is left to open that one.
    re.compile(
        rf"(?=[-–—])(?P<dash>{_DASH}) ?{_INNER_LABEL}(?P<said>[^\n]{{1,200}}?)"
        rf"(?:(?={_DASH} ?(?:[^\W\d][\w.]*+ ?){{1,3}}(?:: |：))|{_DASH})"
    ),
)
# "- [Ana] Hi" and its further lines, up to one that opens with a dash or a bracket.
_OCCASIONAL_NAME = re.compile(
    r"(?m)^ *+([-–—] ?)?\[([^][\n]{1,40}+)\]\s([^][\n]++(?:\n(?! *[-–—])[^][\n]++)*+)$"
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
_OPENERS = r"an?|the|my|our|your|his|her|their|in|of|for|from|to|i|you|he|she|they"
# Chinese that leads up to a colon: a pronoun, a verb such as "says" or "is", or a heading.
_NOT_CHINESE_NAMES = (
    r"[我你您他她它这這那第].*|.*(?:[说說是问問答]|如下|[问問][题題])"
    r"|注意|[比例]如|首先|其次|最[后後]|原因|[结結][果论論]|[时時][间間]|日期|地[点點]|[主标標][题題]"
)
_LABELLED_SHARE = (
    0.6  # with a label on this share of its cues, a file names every speaker; set by hand
)


@lru_cache(maxsize=1024)
def is_name(label: str) -> bool:
    """Whether a label looks like Ana, Dr. de Vries, Chen, Li (she/her), SPEAKER_01 or P2."""
    parts = re.sub(r"\([^()]*\)|\[[^][]*\]", " ", label).split()
    if not (0 < len(parts) <= 6 and parts[0][0].isalpha()) or re.search(r'[!?;"]|,$|//', label):
        return False
    if re.fullmatch(r"(?i)(?:speaker|spk|participant|spreker|sprecher)[ _-]?\w{1,5}", label):
        return True
    # "So" in So Yeon Kim is part of a name. Such words only rule out a label that is one word,
    # all capitals, or numbered.
    checked = parts if len(parts) == 1 or label.isupper() or parts[-1].isdigit() else []
    if any(re.fullmatch(_NOT_NAMES, part.strip(",.").lower()) for part in checked):
        return False
    if parts[0][-1] == "," and re.fullmatch(_NOT_NAMES, parts[0][:-1].lower()):
        return False
    if len(parts) == 1 and label.lower() == label.upper():  # a script without capitals
        return len(label) <= 8
    sentence = any(len(part) > 5 and part.endswith(".") for part in parts[:-1])
    return not sentence and all(not p.islower() or re.fullmatch(_PARTICLES, p) for p in parts)


def name_speakers(cues: Sequence[Cue]) -> Sequence[Cue]:
    """Take labels such as "Ana:" out of the text. A name holds until the speaker changes.

    A cue that has several speakers is split, and its parts share its time.
    """
    table = cue_table(cues)
    if rewrite := interjection_rewriter(table.text, table.speaker):
        cues = [cue._replace(text=rewrite(cue.text)) for cue in cues]
    speakers = cue_table(cues).speaker
    if any(speakers):
        cues = _without_repeated_labels(cues)
    if not all(speakers):
        cues = _with_label_speakers(_with_occasional_names(_with_colons(cues)))
    return _split_interjections(cues)


def split_cue(cue: Cue, parts: list[tuple[str, str]], speaker_before: str = "") -> list[Cue]:
    """A cue for each pair of speaker and text. The first has the start, and the last the end."""
    return [
        Cue(
            nan if row else cue.start,
            cue.end if row == len(parts) - 1 else nan,
            text,
            speaker,
            cue.line,
            cue.continues and not row and speaker == speaker_before,
        )
        for row, (speaker, text) in enumerate(parts)
    ]


def _without_repeated_labels(cues: Sequence[Cue]) -> Sequence[Cue]:
    """Cues that have a speaker already, without the labels in their text.

    A label counts if it is one of the file's speakers, or if most turns open with a label. It
    then takes the place of a code such as S01, which an editor may have renamed in the text only.
    """
    labelled = {
        row: matches
        for row, cue in enumerate(cues)
        if cue.speaker and (":" in cue.text or "：" in cue.text or "[" in cue.text)
        if any(map(_label_of, matches := _labels(cue.text)))
    }
    if not labelled:
        return cues
    known = {cue.speaker.casefold(): cue.speaker for cue in cues if cue.speaker}
    own_names = set(known)
    turns = [row for row, cue in enumerate(cues) if not row or cue.speaker != cues[row - 1].speaker]
    opening = [(_label_of(labelled[row][0]), cues[row].speaker) for row in turns if row in labelled]
    opening = [(label, speaker) for label, speaker in opening if is_name(label)]
    if len(opening) >= max(_LABELLED_SHARE * len(turns), 2):
        for label, speaker in opening:
            known.setdefault(label.casefold(), label if re.search(r"\d", speaker) else speaker)
    named: list[Cue] = []
    own = speaker = ""  # the speaker that the file gives, and the one that the last label names
    for row, cue in enumerate(cues):
        speaker = speaker if cue.speaker == own else cue.speaker
        own = cue.speaker
        parts = [] if row in labelled else [(speaker, cue.text)]
        for match in labelled.get(row, ()):
            name = known.get(_label_of(match).casefold())
            speaker = name or speaker
            parts.append((speaker, match.string[match.end() :] if name else match.string))
        named += split_cue(cue, _merge_lines(parts), named[-1].speaker if named else "")
        # Only a new name for a code holds past its cue.
        speaker = speaker if speaker.casefold() not in own_names else own
    return named


def _merge_lines(lines: list[tuple[str, str]]) -> list[tuple[str, str]]:
    """Pairs of speaker and text, with one speaker's consecutive lines as one."""
    if len(lines) == 1:
        return lines
    runs = groupby(lines, itemgetter(0))
    return [(speaker, "\n".join(text for _, text in run)) for speaker, run in runs]


def interjection_rewriter(
    texts: Sequence[str], speakers: Sequence[str]
) -> Callable[[str], str] | None:
    """A function that writes the texts' interjections as "//Ben: mhm//"; None if there are none."""
    text = "\n".join(texts)
    if not (found := [match for pattern in _ENCLOSED for match in pattern.finditer(text)]):
        return None
    known = {*speakers, *map(_label_of, _labels(text))}
    names = {
        label
        for match in found
        if is_name(label := match["name"]) and not is_sound(label)
        if not _dash_opens_label(match, known) and (label in known or _is_reply(match))
    }

    def rewritten(match: re.Match[str]) -> str:
        interjects = match["name"] in names and not _dash_opens_label(match, known)
        return f" //{match['name']}: {match['said']}// " if interjects else match[0]

    def rewrite(text: str) -> str:
        for pattern in _ENCLOSED:
            text = pattern.sub(rewritten, text)
        return text

    return rewrite if names else None


def _dash_opens_label(match: re.Match[str], speakers: set[str]) -> bool:
    """Whether a match starts at a dialogue dash, or inside a label such as "Ana - Acme:"."""
    if not (dash := match.groupdict().get("dash")):
        return False
    before = match.string[max(match.start() - 100, 0) : match.start()].split("\n")[-1].strip()
    if not before:  # "--Ben: mhm--" may have a line of its own
        return not (dash == "--" and match.string[match.end() : match.end() + 1] in ("", "\n"))
    in_label = ":" not in before and is_name(before) and match["name"] not in speakers
    return in_label or before.startswith(dash)


def _is_reply(match: re.Match[str]) -> bool:
    """Whether enclosed text is speech. Dashes also set off asides: "— Paris: my home —"."""
    said = match["said"].strip()
    aside = "dash" in match.groupdict() and said[:1].islower() and " " in said
    return reads_as_speech(said) and (not aside or said.endswith(("?", "!")))


def _with_occasional_names(cues: Sequence[Cue]) -> Sequence[Cue]:
    """Rewrite "[Ana] Hi" as an interjection. Captions name a speaker so only when off screen.

    The name must recur or follow a dialogue dash, and is not a sound or overlapping speech.
    """
    texts = [text for text in cue_table(cues).text if "[" in text]
    found = [each for text in texts for each in _OCCASIONAL_NAME.findall(text)]
    counts = Counter(label for _, label, _ in found)
    names = {
        label
        for dash, label, said in found
        if (dash or counts[label] > 1) and is_name(label) and not said[0].islower()
        if not (is_sound(label) or is_remark(label) or reads_as_speech(label))
        if not re.fullmatch(r"[A-Z ]+ [A-Z]+(?:S|ING)", label)  # as in [DOOR SLAMS]
    }
    if not names:
        return cues

    def rewritten(match: re.Match[str]) -> str:
        return f"{match[1] or ''}//{match[2]}: {match[3]} //" if match[2] in names else match[0]

    return [cue._replace(text=_OCCASIONAL_NAME.sub(rewritten, cue.text)) for cue in cues]


def _split_interjections(cues: Sequence[Cue]) -> Sequence[Cue]:
    """Give its own cue to "//Ben: mhm//" inside another's turn, as noScribe and f4 write it."""
    table = cue_table(cues)
    if "//" not in " ".join(table.text + table.speaker):
        return cues
    split: list[Cue] = []
    inner = ""  # who is interjecting
    for cue in cues:
        outer = cue.speaker.removeprefix("//")
        inner = inner if cue.continues else ""
        fields = _INTERJECTION.split(cue.text)
        parts = [(inner or outer, fields[0])]
        for label, text in zip(fields[1::2], fields[2::2], strict=True):
            inner = label if label and is_name(label) else ""
            parts.append((inner or outer, f"{label}:{text}" if label and not inner else text))
        parts = _merge_lines([part for part in parts if part[1].strip(" \n-–—")]) or [(outer, "")]
        split += split_cue(cue, parts, split[-1].speaker if split else "")
    return split


def _with_label_speakers(cues: Sequence[Cue]) -> Sequence[Cue]:
    """Give the cues that have no speaker the one that the labels name."""
    table = cue_table(cues)
    lines = {
        row: _labels(text)
        for row, (speaker, text) in enumerate(zip(table.speaker, table.text, strict=True))
        if not speaker and _MAY_HAVE_LABEL.search(text)
    }
    if not lines:
        return cues
    cues = list(cues)
    names = _speaker_labels(lines, cues)
    # A known name may also take over in the middle of a line, after punctuation.
    inside = re.compile(rf"(?<=[^\w\s,]) (?=(?:{'|'.join(map(re.escape, names))}): )")
    named: list[Cue] = []
    speaker = ""
    for row, cue in enumerate(cues):
        if row not in lines:
            named.append(Cue(*cue[:3], speaker, *cue[4:]) if speaker and not cue.speaker else cue)
            continue
        matches = lines[row]
        if 1 < len(names) < 100 and cue.text.count(": ") > (matches[0]["name"] in names):
            matches = _labels(inside.sub("\n", cue.text))
        parts = []
        for match in matches:
            label = _label_of(match)
            if match["name"] and label not in names:
                label, rest = "", match.string[match.start("name") :]
            else:
                rest = match.string[match.end() :]
            # A dash may also open a line of one speaker, who then is the only one named.
            changes = match["change"] and (match["change"][0] == ">" or len(matches) > 1)
            if label or changes:
                speaker = label.removeprefix("From ").lstrip()  # as in a line of Zoom's chat
            parts.append((speaker, rest))
        named += split_cue(cue, _merge_lines(parts), named[-1].speaker if named else "")
    return named


def _labels(text: str) -> list[re.Match[str]]:
    """What may be a label on each line."""
    return list(filter(None, map(_LABEL.match, text.split("\n"))))


def _label_of(match: re.Match[str]) -> str:
    return match[match.lastgroup].strip() if match.lastgroup not in (None, "change") else ""


def _with_colons(cues: Sequence[Cue]) -> Sequence[Cue]:
    """Rewrite loose labels as "Ana:". They may be speech, so a few names must open most cues."""

    def label(cue: Cue) -> tuple[str, str]:
        match = None if cue.speaker else re.match(_LOOSE_LABEL, cue.text)
        name = match[match.lastindex or 0] if match else ""
        if not (match and is_name(name)) or is_sound(name):
            return "", cue.text
        return name, cue.text[match.end() :]

    sample = cues[:: len(cues) // 200 + 1]
    names = Counter(name for name, _ in map(label, sample) if name)
    # In a short file no name may recur. Then each must be in brackets, before a whole sentence.
    all_bracketed = all(
        name and cue.text[0] in "[（【" and not (rest[0].islower() or reads_as_speech(name))
        for cue, (name, rest) in zip(sample, map(label, sample), strict=True)
    )
    recur = len(names) > 1 and (len(names) < 0.7 * names.total() or all_bracketed)
    if names.total() < _LABELLED_SHARE * len(sample) or not (
        recur or all(_is_east_asian_label(cue.text) for cue in sample if label(cue)[0])
    ):
        return cues
    return [
        cue._replace(text=f"{name}: {rest}") if name else cue
        for cue, (name, rest) in zip(cues, map(label, cues), strict=True)
    ]


def _is_east_asian_label(text: str) -> bool:
    """Whether text opens like "张三:你好". In such scripts no space need follow a label's colon."""
    match = re.match(rf"([{_EAST_ASIAN}]{{1,5}}[A-Z\d]?):", text)
    return match is not None and not re.fullmatch(_NOT_CHINESE_NAMES, match[1])


def _speaker_labels(lines: dict[int, list[re.Match[str]]], cues: Sequence[Cue]) -> set[str]:
    """The labels before a colon that are speakers, judged over the whole file."""
    counts: Counter[str] = Counter()
    leading: Counter[str] = Counter()  # labels on a cue's first line
    opening: set[str] = set()  # labels that stand between two sentences
    marked: set[str] = set()  # by capitals that the speech does not have, or by >>
    for row, matches in lines.items():
        # An untimed paragraph starts afresh, also under a heading without a full stop.
        afresh = not row or (isnan(cues[row].start) and not cues[row].continues)
        above = "" if afresh else cues[row - 1].text
        for match in matches:
            if match["name"] and "//" not in match["name"]:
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
    if leading.total() >= _LABELLED_SHARE * len(spoken):
        # Zoom shows whatever people typed as their name, such as "sam's iPad".
        names |= plausible & {*+leading, *opening}
        names |= {
            label
            for label, count in (+leading).items()
            if (count > 2 and len(label.split()) <= 8)
            or (len(spoken) > 1 and _is_display_name(label))
        }
    elif sum(counts[label] for label in plausible) > max(len(spoken) / 20, 1):
        # Where labels are rare, one that is seen once is a title, as in "Alien: Covenant".
        names |= {label for label in plausible & opening if not label.isupper()}
    if spoken and spoken[0] in lines and (first := lines[spoken[0]][0]["name"]):
        names |= {first.strip()} & plausible & opening
    return names


def _is_display_name(label: str) -> bool:
    """Whether a label that is seen once may be what someone typed as a name."""
    first, *others = label.split()
    if others and (label == label.capitalize() or re.fullmatch(_OPENERS, first.lower())):
        return False
    capitals = sum(word[0].isupper() for word in (first, *others))
    if 2 <= capitals > len(others) / 2 and not re.fullmatch(_NOT_NAMES, first.strip(",").lower()):
        # As in "Jo - Head of Sales".
        return not re.search(r'[!?;"]|\w{5}\. ', label) and not label.isupper()
    return len(others) <= 2 and (is_name(label.upper()) or bool(re.fullmatch(r"\+?\d{7,}", label)))
