"""Lists of segments or words: Whisper and its kin, AssemblyAI, editors and podcast hosts."""

import re
from collections.abc import Sequence
from itertools import chain, repeat
from math import isnan
from typing import Any

from peakfinder.errors import quoted
from peakfinder.transcripts.cues import (
    Cue,
    ParsedTranscript,
    TranscriptFile,
    cue_table,
    cues_of,
)
from peakfinder.transcripts.formats.services.records import (
    SPEAKER_KEYS,
    TEXT_KEYS,
    Columns,
    Record,
    assign_speakers,
    columns_of,
    record_at,
    records_at,
    speaker_name,
    stated_language,
)
from peakfinder.transcripts.formats.speaker_labels import name_speakers
from peakfinder.transcripts.pace import inside_segment
from peakfinder.transcripts.tokens import glued

# The keys of lists, best first.
SEGMENTS = (
    *("segments", "utterances", "sentences", "paragraphs"),
    *("speakers", "chunks", "fragments", "transcript"),
)
_WORDS = ("words", "word_segments", "result")
_TURNS = (*SEGMENTS, "turns", "speaker_segments", "speaker_labels", "diarization")
_SPEAKER_LISTS = ("speakers", "speaker_names", "speakerNames", "speaker_map", "participants")
_SPEAKER_ID_KEYS = ("id", "spkid", *SPEAKER_KEYS[2:], "label")
_SAMPLE = 99  # records, enough to tell what kind a list holds
_LOOKAHEAD_CHARS = 40  # how far on in the full text a word is looked for


def read(root: Record, source: TranscriptFile) -> ParsedTranscript:
    """The words, or else the segments, with speakers from whichever list has them."""
    # Whisper names the language of the speech, and translates into English.
    translated = root.get("task") == "translate"
    language = "en" if translated else stated_language(root, record_at(root, "result"))
    present = [name for name in (*SEGMENTS, *_WORDS) if isinstance(root.get(name), list)]
    filled = [name for name in present if root[name] and name != "speakers"]
    lists = [name for name in present if root[name] and _holds_text(root[name][0])] or filled
    if not lists:
        if isinstance(text := root.get("text", "" if present else None), str):
            return ParsedTranscript(name_speakers([Cue(text=text)]), language)
        if root.get("error"):
            raise source.error(None, f"holds no transcript, but the error {quoted(root['error'])}.")
        keys = quoted(", ".join(list(root)[:10]))
        problem = f'expected a transcript, with a list such as "segments" or "words", not {keys}.'
        raise source.error(None, problem)
    per_second = 1000 if "audio_url" in root else 1  # AssemblyAI counts milliseconds
    nesting = [n for n in lists if n not in _WORDS and any(map(_words_of, records_at(root, n)))]
    name = (nesting or [name for name in lists if name in _WORDS] or lists)[0]
    records = records_at(root, name)
    entries = columns_of(records, name, per_second=per_second, needs_text=not nesting)
    if "body" in records[0]:  # a podcast may name a speaker only at a change
        assign_speakers(entries, entries)
    nested = list(map(_words_of, records)) if nesting else []
    words = columns_of(list(chain.from_iterable(nested)), "words", per_second=per_second)
    if turns := _turns(root, name, per_second):
        if not any(entries.speaker):
            assign_speakers(words, turns)
        assign_speakers(entries, turns)
    if nesting:
        cues = words_in_segments(entries, words, list(map(len, nested)))
        # Whisper starts each word with a space, and lists the halves of "twenty-one" separately.
        sample = words.text[:_SAMPLE]
        cues = glued(cues) if sum(text[:1] == " " for text in sample) > len(sample) / 3 else cues
    else:
        cues = cues_of(*entries)
    if nesting:
        cues = copy_punctuation(cues, " ".join(entries.text))
    elif name in _WORDS:
        cues = copy_punctuation(cues, _full_text(root, lists[0]))
    elif any(" " in text.strip() for text in entries.text[:_SAMPLE]):
        cues = name_speakers(cues)
    whole = not any(cue.start % 1 > 0 or cue.end % 1 > 0 for cue in cues)
    return ParsedTranscript(listed_names(cues, root), language, unitless=whole and per_second == 1)


def _holds_text(record: Any) -> bool:
    return isinstance(record, dict) and not record.keys().isdisjoint((*TEXT_KEYS, *_WORDS))


def _words_of(segment: Record) -> list[Record]:
    return records_at(segment, "words" if "words" in segment else "result")


def _full_text(root: Record, first_list: str) -> str:
    if first_list in SEGMENTS:
        return " ".join(columns_of(records_at(root, first_list), first_list).text)
    text = root.get("text") or root.get("transcript")
    return text if isinstance(text, str) else ""


def _turns(root: Record, other_than: str, per_second: float) -> Columns | None:
    """The first further list that says who speaks when."""
    for name in _TURNS:
        if name != other_than and isinstance(listed := root.get(name), list):
            records = [each for each in listed if isinstance(each, dict)]
            if name == "speakers":
                records = [{"speaker": each.get("name"), **each} for each in records]
            turns = columns_of(records, name, per_second=per_second, needs_text=False)
            if any(turns.speaker) and not all(map(isnan, turns.start)):
                return turns
    return None


def listed_names(cues: Sequence[Cue], root: Record) -> Sequence[Cue]:
    """The cues with a name for each speaker's id, where the document lists the speakers."""
    names: dict[str, str] = {}
    for listed in map(root.get, _SPEAKER_LISTS):
        if isinstance(listed, dict):
            names |= {key: speaker_name(value) for key, value in listed.items()}
        elif isinstance(listed, list):
            # Without ids, a number is a place in the list.
            used = set(cue_table(cues).speaker)
            first = int(str(len(listed)) in used and "0" not in used)
            for place, each in enumerate(listed, first):
                record = each if isinstance(each, dict) else {"name": each}
                ids = (record[key] for key in _SPEAKER_ID_KEYS if key in record)
                spelled = map(record.get, ("display_name", "name", *SPEAKER_KEYS[:2], "label"))
                name = speaker_name(next(filter(None, spelled), None))
                if name not in used:
                    names[speaker_name(next(ids, place))] = name
    names = {key: name for key, name in names.items() if key and name}
    if not names:
        return cues
    start, end, text, speakers, *rest = cue_table(cues).columns
    return cues_of(start, end, text, [names.get(each, each) for each in speakers], *rest)


def words_in_segments(segments: Columns, words: Columns, counts: list[int]) -> Sequence[Cue]:
    """Each segment's words as an utterance, or the segment itself where it lists none.

    `counts` has the number of words in each segment. They take from it what they lack.
    """
    continues = [True] * len(words.text)
    wordless = []
    first = 0
    for start, end, text, speaker, count in zip(*segments, counts, strict=True):
        last, own = first + count - 1, slice(first, first + count)
        if not count:
            wordless.append((first, Cue(start, end, text, speaker)))
            continue
        continues[first] = False
        if not (start <= min(words.start[own]) and max(words.end[own]) <= end):
            times = inside_segment(words.start[own], words.end[own], start, end)
            words.start[own], words.end[own] = times
        if isnan(words.start[first]):
            words.start[first] = start
        if isnan(words.end[last]) and not end < words.start[last]:
            words.end[last] = end
        if len(set(words.speaker[own])) > 1:  # WhisperX gives an untimed word no speaker either
            for row in range(first, last + 1):
                words.speaker[row] = speaker = words.speaker[row] or speaker
                continues[row] &= speaker == words.speaker[row - 1]
        elif not words.speaker[first]:
            words.speaker[own] = [speaker] * count
        first = last + 1
    listed = cues_of(*words, repeat(0), continues)
    parts: list[Sequence[Cue]] = []
    done = 0
    for row, segment in wordless:
        parts += [listed[done:row], [segment]]
        done = row
    return cue_table(*parts, listed[done:])


def copy_punctuation(words: Sequence[Cue], text: str) -> Sequence[Cue]:
    """Words without punctuation, spelled as in the full text where they are found in it."""
    marks = re.compile(r"[.,?!。，？！](?!\w)")
    if not marks.search(text) or marks.search(" ".join(cue_table(words).text)):
        return words
    lower = text.replace("İ", "I").lower()  # the one letter whose lower case is longer
    after = re.compile(r"[^\w\s]*+")
    spelled: list[Cue] = []
    done, reach = 0, _LOOKAHEAD_CHARS
    for word in words:
        bare = word.text.strip().replace("İ", "I").lower()
        at = lower.find(bare, done, done + reach + len(bare)) if bare else -1
        gap = text[done:at]
        # Past words that the text spells in another way, only a whole word is a match.
        skips = any(map(str.isalnum, gap)) if at > done else False
        if at < 0 or (
            skips and (gap[-1].isalnum() or text[at + len(bare) : at + len(bare) + 1].isalnum())
        ):
            spelled.append(word)
            reach += 2 * len(bare)
            continue
        stop = at + len(bare)
        stop += len(after.findall(text[stop : stop + 9])[0])
        opening = "" if skips or not gap[-1:].strip() else gap.split()[-1]
        if at == done > 0 and text[at - 1] in "-,.'’:/" and text[at - 2].isalnum():
            # The list has "twenty-one" and "1,200" in halves.
            spelled[-1] = spelled[-1]._replace(end=word.end, text=spelled[-1].text + text[at:stop])
        else:
            spelled.append(Cue(word.start, word.end, opening + text[at:stop], *word[3:]))
        done, reach = stop, _LOOKAHEAD_CHARS
    return spelled
