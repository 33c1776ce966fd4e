"""Text in brackets: a description to leave out, a sound to keep as one, or speech after all.

Captions describe sounds in brackets, but linguists bracket speech that overlaps another's. The
functions here work on all cues as one string, in which each cue starts with CUE_START.
"""

import re
from collections.abc import Sequence
from itertools import accumulate, pairwise

from peakfinder.transcripts.descriptions import (
    is_noise,
    is_remark,
    is_sound,
    reads_as_speech,
    sound_kinds,
)

CUE_START = "\0"
NEW_UTTERANCE = "\v"  # follows CUE_START where the cue opens an utterance; else a space does
SOUND = "\x02"  # a token of this and a kind of sound takes the place of its description
MUSIC_NOTE = "\x03"  # the token for ♪, which stands around lyrics

_NOTES = "[♩♪♫♬🎵🎶]+"
_TAG = r"<[^\s<>]{1,60}+>"
_BRACES = r"\{([^{}]{0,100}+)\}|\(\(([^()]{0,200}+)\)\)"
_WIDE = r"[（【［]([^（）【】［］]{1,12}+)[）】］]"
_SQUARE = r"\[([^][]{0,400}+)\]"
_ASIDE = r"\([^()]{1,150}+\)|<[^\s\d<>][^<>]{1,80}+>|\*[^\s*][^*]{1,40}+\*"
_ACTION = r"(?:[^\W\d]+ ){0,3}[^\W\d]+(?:[^s\W]s|ing|ly)"  # "door slams", "dog barking loudly"
# Speech cannot break off at these words, so the bracket after one goes on with it.
_LEADS_ON = r"(?i)\b(?:an?|the|my|your|his|our|their|its|whose|was|were|keeps?|kept)$"
_OVERLAP_SHARE = 1 / 3  # of a file's square brackets; set by hand


def without_descriptions(text: str, speakers: Sequence[str]) -> tuple[str, list[str]]:
    """The spoken text with tokens for its sounds, and what was left out but may be speech.

    `speakers` has each cue's speaker.
    """
    doubtful: list[str] = []
    if not text.isascii():
        text = re.sub(_WIDE, lambda m: _left_out(m) if is_sound(m[1]) else m[0], text)
    if "<" in text:
        text = re.sub(_TAG, _left_out, text)
    if "{" in text or "((" in text:
        text = re.sub(_BRACES, _braces, text)
    if "(" in text or "<" in text or "*" in text:
        text = re.sub(_ASIDE, lambda m: _left_out(m) if _is_description(m) else m[0], text)
    if "[" in text:
        text, doubtful = _square_brackets(text, speakers)
    if not text.isascii():
        text = re.sub(_NOTES, f" {MUSIC_NOTE} ", text)
    return text, doubtful


def _plain(text: str) -> str:
    """The text of a bracket, which may span cues, without our tokens."""
    return " ".join(re.sub(rf"{CUE_START}|{SOUND}\w+", " ", text).split())


def _left_out(match: re.Match[str]) -> str:
    """What remains of a description: its sounds, and the starts of the cues that it spans."""
    # An opening mark that closes only some utterances later is a stray one.
    if match[0].count(CUE_START + NEW_UTTERANCE) > 1:
        return match[0]
    kinds = sound_kinds(match[0].replace(CUE_START, "")) or ("music",) * bool(
        re.search(_NOTES, match[0])
    )
    sounds = " " + "".join(f"{SOUND}{kind} " for kind in kinds)
    return sounds + f"{CUE_START} {sounds}" * match[0].count(CUE_START)


def _braces(match: re.Match[str]) -> str:
    """Braces and double parentheses hold comments, or speech that the transcriber is unsure of."""
    inside = match[1] or match[2] or ""
    return inside if reads_as_speech(_plain(inside)) else _left_out(match)


def _context(match: re.Match[str]) -> tuple[str, str]:
    """The text just before and just after a bracket, across the cues of one utterance."""
    before = match.string[max(match.start() - 40, 0) : match.start()]
    after = match.string[match.end() : match.end() + 8]
    return (
        re.sub(rf"{CUE_START} |{SOUND}\w+", " ", before).rstrip(" \t\n"),
        after.replace(CUE_START + " ", " ").lstrip(" \t\n"),
    )


def _inside_sentence(before: str) -> bool:
    """Whether the text before a bracket breaks off at a word, a comma or a colon."""
    return before[-1:].isalnum() or before.endswith((",", ";", ":", "'", "’"))


def _is_description(match: re.Match[str]) -> bool:
    """Whether text in (), <> or ** describes a sound or a pause, and is no spoken aside."""
    inside = _plain(match[0][1:-1])
    count = len(inside.split())
    sound = is_sound(inside)
    if match[0][0] != "(":
        return sound or "=" in inside or inside.lower().startswith("no speech")
    if not inside or re.fullmatch(r"\d{0,2}\.\d{0,2}|\d+:[\d:.]+", inside):
        return True
    if reads_as_speech(inside):
        return False
    opens_with_voice = {*sound_kinds(inside.split()[0])} & {"laughter", "crying", "cough"}
    if (sound and count <= 3) or opens_with_voice:
        return True
    before, after = _context(match)
    if _inside_sentence(before) or re.search(r"[!?]|\.$", inside):
        return count == 1 and inside.islower() and inside.endswith("ing")
    if sound or inside.isupper():
        return count <= 12
    alone = not after or after[0] == CUE_START
    return count <= (5 if alone else 1 if after[0].islower() else 4)


def _square_brackets(text: str, speakers: Sequence[str]) -> tuple[str, list[str]]:
    """Keep the square brackets that hold speech. The whole file shows if they mark overlap."""
    matches = list(re.finditer(_SQUARE, text))
    edges = [0, *(match.start() for match in matches)]
    rows = list(accumulate(map(text.count, [CUE_START] * len(matches), edges, edges[1:])))
    insides = [_plain(match[1]) for match in matches]
    spoken = list(map(reads_as_speech, insides))
    known = [
        not speech and _is_known_description(inside)
        for speech, inside in zip(spoken, insides, strict=True)
    ]
    candidates = [i for i in range(len(matches)) if not known[i]]
    noises = {i for i, inside in enumerate(insides) if not spoken[i] and is_noise(inside)}

    def pairs(brackets: list[int]) -> list[tuple[int, int]]:
        """Overlap is bracketed twice: in one speaker's cue and, a cue or two on, in another's."""
        return [
            (i, j)
            for i, j in pairwise(brackets)
            if rows[j] - rows[i] <= 2 and speakers[rows[i] - 1] != speakers[rows[j] - 1]
        ]

    others = [i for i in candidates if i not in noises]
    paired = {
        i
        for pair in pairs(candidates) + pairs(others)
        if not all(re.fullmatch(_ACTION, insides[each]) for each in pair)
        for i in pair
    }
    # What reads as a noise may be the speech that a bracket without a partner overlaps.
    single = set(others).difference(*pairs(others))
    beside_single = {
        i for pair in pairs(sorted({*others, *noises})) if single.intersection(pair) for i in pair
    }
    evidence = sum(spoken[i] or i in paired for i in candidates)
    marks_overlap = evidence > 1 and evidence >= _OVERLAP_SHARE * len(candidates)

    pieces, doubtful, done = [], [], 0
    for i, (match, inside) in enumerate(zip(matches, insides, strict=True)):
        if i in noises and marks_overlap:
            before = _context(match)[0]
            speech = bool(re.search(_LEADS_ON, before)) or _is_phrase(" ".join(inside.split()[:2]))
            if not speech and _inside_sentence(before):
                speech = i in beside_single
                doubtful += [] if speech or known[i] else [inside]
        elif known[i]:
            # Where brackets mark overlap, "[the music was loud]" is speech too.
            speech = marks_overlap and _is_phrase(inside)
        elif not (speech := spoken[i] or marks_overlap) and not re.fullmatch(_ACTION, inside):
            speech = bool(speakers[rows[i] - 1]) and _inside_sentence(_context(match)[0])
            doubtful += [] if speech or inside.isupper() else [inside]
        # The Santa Barbara corpus numbers its overlaps: [2 like this 2].
        kept = re.sub(r"(?s)^(\d)(.*)\1$", r"\2", match[1]) if speech else _left_out(match)
        pieces += [text[done : match.start()], kept]
        done = match.end()
    return "".join(pieces) + text[done:], doubtful


def _is_known_description(inside: str) -> bool:
    """Whether a square bracket holds a sound, a remark, a time, or a token such as BLANK_AUDIO."""
    has_letters = re.search(r"[^\W\d_]", inside)
    return not has_letters or "_" in inside or is_sound(inside) or is_remark(inside)


def _is_phrase(inside: str) -> bool:
    """Whether text has a small word that descriptions, in their telegram style, do without."""
    return (
        re.search(r"(?i)\b(?:the|that|this|it|is|was|were|he|she|they|so|but)\b", inside)
        is not None
    )
