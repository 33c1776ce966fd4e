"""TalkBank's CHAT, with times from its bullets, or by the word from its %wor tier."""

import re
from collections.abc import Sequence
from itertools import accumulate, chain, repeat
from math import isnan, nan

from peakfinder.transcripts.cues import (
    Cue,
    ParsedTranscript,
    TranscriptFile,
    cues_from_rows,
    event_tag,
)

_BULLET = re.compile(r'[\x15•·](?:%\w+:"[^"\n]*+"_)?(\d{1,15})_(\d{1,15})-?[\x15•·]')
_WORD = re.compile(r"(?<!\S)(?:[^\w\s\x15]|_)*+[^\W_][^\s\x15]*+")
_TIMED_WORD = re.compile(rf"({_WORD.pattern})(?:[^\w\x15]*+\x15(\d{{1,15}})_(\d{{1,15}})\x15)?")
_NOT_SAID = re.compile(
    r"\[[^][]*+\]"  # codes, comments and corrections
    r"|\([\d:.]*+\)"  # pauses
    r"|(?<![^\s<])(?:&[=*{}]|0[^\W\d]|0(?=\s))\S*+"  # events, others' talk, words left out
    r"|\b(?:xxx?|yyy?|www)\b"  # unintelligible or not transcribed
    r"|[∙·]h++\b"  # a breath
    r"|@[\w:$+]*+|\$[a-z:]++"  # the kind of a special form, and its part of speech
)
# &*MOT:mhm is an interjection; &=laughs, &{l=laughs and [=! laughs] are events.
_INSERTION = re.compile(r"&\*(\w++):([^\s>]++)|(?:&=|&\{[ln]=|\[=! *+)([\w:]++)")
# Fillers' prefixes, stutters, scope and overlap brackets, and the marks of conversation analysis.
_MARKS = re.compile(r"&(?<!\w&)[-+~]?|↫[^↫\s]*+↫|[⌈-⌋]\d?|[<>():^ˈˌʔ°∆∇∙∾≈≋≡⁎⁑⁇↑-⇙▁▔◉☺♋∬§‹›‡„]")


def read(source: TranscriptFile) -> ParsedTranscript:
    """What was said, with fillers and retraced words, under each speaker's code."""
    utterances: list[Sequence[Cue]] = []
    inserted: list[Sequence[Cue]] = []  # for each utterance, the sounds and interjections in it
    timed_words: dict[int, list[tuple]] = {}  # by the utterance's row, where %wor has them
    language = None
    for line, record in _records(source.text):
        head, colon, content = record.partition(":")
        if head == "@Languages":
            language = re.split(r"[\s,]+", content.strip())[0] or None
        elif record[0] == "*" and colon:
            utterances.append(_timed(content, head[1:].strip(), line))
            inserted.append(_insertions(content, utterances[-1]))
        elif head in ("%wor", "%xwor") and utterances:
            timed_words[len(utterances) - 1] = _word_times(utterances[-1], content)
        elif head in ("%snd", "%mov") and utterances and len(utterances[-1]) == 1:
            if span := re.search(r'"[ _](\d{1,15})[ _](\d{1,15})', content):  # the older link
                start, end = int(span[1]) / 1000, int(span[2]) / 1000
                utterances[-1] = [utterances[-1][0]._replace(start=start, end=end)]
        elif record[0] not in "@%":
            expected = "a line that starts with @, % or a speaker such as *CHI:"
            raise source.unexpected(line, expected, record)
    spoken = (timed_words.get(row) or cues for row, cues in enumerate(utterances))
    rows = [cue for own, others in zip(spoken, inserted, strict=True) for cue in (*own, *others)]
    return ParsedTranscript(cues_from_rows(rows), language)


def _records(text: str) -> list[tuple[int, str]]:
    """Each line with its number, and with the indented lines that continue it."""
    records: list[tuple[int, list[str]]] = []
    for number, line in enumerate(text.split("\n"), 1):
        if line[:1] in " \t" and records:
            records[-1][1].append(line)
        elif line.strip():
            records.append((number, [line]))
    return [(number, " ".join(lines)) for number, lines in records]


def _said(content: str) -> str:
    if re.search(r"[\[(&@$∙·]|xx|yy|www|[\s<]0", content):
        content = _NOT_SAID.sub(" ", content)
    return _MARKS.sub("", content)


def _timed(content: str, speaker: str, line: int) -> Sequence[Cue]:
    """A bullet times the text before it."""
    *fields, rest = _BULLET.split(content)
    cues = [
        Cue(int(start) / 1000, int(end) / 1000, _said(text), speaker, line, number > 0)
        for number, (text, start, end) in enumerate(
            zip(fields[::3], fields[1::3], fields[2::3], strict=True)
        )
    ]
    if rest.strip():
        cues.append(Cue(nan, nan, _said(rest), speaker, line, bool(cues)))
    return cues


def _insertions(content: str, utterance: Sequence[Cue]) -> Sequence[Cue]:
    """Sounds, and words that another speaker puts in, each timed by its place among the words."""
    if "&" not in content and "=!" not in content:
        return []
    cues = []
    for cue, text in zip(utterance, _BULLET.split(content)[::3], strict=False):
        before, *fields = _INSERTION.split(text)
        counts = [len(_WORD.findall(_said(each))) for each in (before, *fields[3::4])]
        step = (cue.end - cue.start) / (sum(counts) + 1)
        found = zip(accumulate(counts), fields[::4], fields[1::4], fields[2::4], strict=False)
        for place, speaker, words, event in found:
            said = _said(words).replace("_", " ") if speaker else event_tag(event)
            start = cue.start + place * step
            cues.append(Cue(start, start + step, said, speaker or cue.speaker, cue.line))
    return cues


def _word_times(utterance: Sequence[Cue], content: str) -> list[tuple]:
    """The utterance's words at the %wor tier's times; none if it has no times for them."""
    said = _WORD.findall(" ".join([cue.text for cue in utterance]))
    timed = _TIMED_WORD.findall(_said(content.replace("•", "\x15")))
    if len(timed) != len(said):
        # %wor leaves out fragments, and in some versions fillers and retraced words too. It keeps
        # the last copy of a repeated word, so match from the right.
        listed, timed = timed, []
        for word in reversed(said):
            found = listed and listed[-1][0].lower() == word.lower()
            timed.append(listed.pop() if found else (word, "", ""))
        timed = [] if listed else timed[::-1]
    if not any(start for _, start, _ in timed):
        return []
    _, *times = zip(*timed, strict=True)
    start, end = ([int(time) / 1000 if time else nan for time in each] for each in times)
    first = utterance[0]
    if isnan(start[0]):
        start[0] = first.start
    if isnan(end[-1]):
        end[-1] = next((cue.end for cue in reversed(utterance) if not isnan(cue.end)), nan)
    continues = chain([False], repeat(True))
    return list(zip(start, end, said, repeat(first.speaker), repeat(first.line), continues))
