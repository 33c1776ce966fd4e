"""One synthetic conversation, written in the layout of each tool that we read."""

import csv
import io
import json
import struct
import zipfile
from datetime import timedelta
from typing import NamedTuple
from xml.sax.saxutils import escape

import openpyxl


class Word(NamedTuple):
    start: float
    end: float
    text: str


class Turn(NamedTuple):
    start: float
    end: float
    speaker: str
    text: str
    words: list[Word]


def conversation(texts):
    """Ana and Ben take turns of ten words. A word lasts 0.4 s, and a turn starts every 4 s."""
    turns = []
    for number, first in enumerate(range(0, len(texts), 10)):
        own = enumerate(texts[first : first + 10], first + 5)
        words = [Word(round(i * 0.4, 1), round(i * 0.4 + 0.4, 1), text) for i, text in own]
        text = " ".join(word.text for word in words)
        turns.append(Turn(words[0].start, words[-1].end, ("Ana", "Ben")[number % 2], text, words))
    return turns


def ms(seconds):
    return round(seconds * 1000)


def clock(seconds, mark="."):
    whole, milliseconds = divmod(ms(seconds), 1000)
    return f"{whole // 3600:02}:{whole // 60 % 60:02}:{whole % 60:02}{mark}{milliseconds:03}"


def short(seconds):
    return clock(seconds)[:-4].removeprefix("00:").removeprefix("0")


def spoken(turns):
    return [(turn.speaker, word) for turn in turns for word in turn.words]


def cue(start, end, text, mark="."):
    return f"{clock(start, mark)} --> {clock(end, mark)}\n{text}\n\n"


def srt(turns):
    cues = (cue(t.start, t.end, f"[{t.speaker}]: {t.text}", ",") for t in turns)
    return "".join(f"{number}\n{each}" for number, each in enumerate(cues, 1))


def highlighted(turns):
    cues = (
        cue(w.start, w.end, " ".join(f"<u>{x.text}</u>" if x is w else x.text for x in t.words))
        for t in turns
        for w in t.words
    )
    return "WEBVTT\n\n" + "".join(cues)


def teams(turns):
    cues = (cue(t.start, t.end, f"<v {t.speaker}>{escape(t.text)}</v>") for t in turns)
    return "WEBVTT\n\n" + "".join(f"6235-4a1d/{i}-0\n{each}" for i, each in enumerate(cues))


def zoom(turns):
    cues = (cue(t.start, t.end, f"{t.speaker}: {t.text}") for t in turns)
    return "WEBVTT\n\n" + "".join(f"{number}\n{each}" for number, each in enumerate(cues, 1))


def youtube(turns):
    cues, above = ["WEBVTT\nKind: captions\nLanguage: en\n\n"], " "
    for t in turns:
        later = "".join(f"<{clock(w.start)}><c> {w.text}</c>" for w in t.words[1:])
        cues.append(cue(t.start, t.end - 0.01, f"{above}\n{t.words[0].text}{later}"))
        cues.append(cue(t.end - 0.01, t.end, f"{t.text}\n "))
        above = t.text
    return "".join(cues)


def whisperx(turns):
    def words(t):
        return [
            {"word": w.text, "start": w.start, "end": w.end, "score": 0.9, "speaker": t.speaker}
            for w in t.words
        ]

    segments = [{**t._asdict(), "words": words(t)} for t in turns]
    flat = [word for segment in segments for word in segment["words"]]
    return json.dumps({"segments": segments, "word_segments": flat, "language": "en"})


def whisper(turns):
    def words(t):
        return [{"word": " " + w.text, "start": w.start, "end": w.end} for w in t.words]

    segments = [{"start": t.start, "end": t.end, "text": t.text, "words": words(t)} for t in turns]
    return json.dumps({"segments": segments, "language": "en"})


def whisper_cpp(turns):
    def piece(each, text):
        return {"text": text, "offsets": {"from": ms(each.start), "to": ms(each.end)}}

    segments = [
        {**piece(t, t.text), "tokens": [piece(w, " " + w.text) for w in t.words]} for t in turns
    ]
    return json.dumps({"result": {"language": "en"}, "transcription": segments})


def deepgram(turns):
    words = [
        {"word": w.text.lower(), "start": w.start, "end": w.end, "confidence": 0.9}
        | {"speaker": name, "punctuated_word": w.text}
        for name, w in spoken(turns)
    ]
    return json.dumps({"results": {"channels": [{"alternatives": [{"words": words}]}]}})


def assemblyai(turns):
    def timed(each, name):
        return {"text": each.text, "start": ms(each.start), "end": ms(each.end), "speaker": name}

    said = [timed(t, t.speaker) | {"words": [timed(w, t.speaker) for w in t.words]} for t in turns]
    words = [word for each in said for word in each["words"]]
    return json.dumps({"audio_url": "", "words": words, "utterances": said})


def aws(turns):
    items = [
        {"start_time": str(w.start), "end_time": str(w.end), "type": "pronunciation"}
        | {"alternatives": [{"confidence": "0.9", "content": w.text}]}
        for _, w in spoken(turns)
    ]
    segments = [
        {"start_time": str(t.start), "end_time": str(t.end), "speaker_label": t.speaker}
        for t in turns
    ]
    return json.dumps({"results": {"speaker_labels": {"segments": segments}, "items": items}})


def rev(turns):
    def elements(t):
        for w in t.words:
            yield {"type": "text", "value": w.text, "ts": w.start, "end_ts": w.end}
            yield {"type": "punct", "value": " "}

    monologues = [{"speaker": t.speaker, "elements": list(elements(t))} for t in turns]
    return json.dumps({"monologues": monologues})


def google(turns):
    def words(labelled):
        return [
            {"startTime": f"{w.start}s", "endTime": f"{w.end}s", "word": w.text}
            | ({"speakerLabel": name} if labelled else {})
            for name, w in spoken(turns)
        ]

    return json.dumps({"results": [{"alternatives": [{"words": words(x)}]} for x in (0, 1)]})


def azure(turns):
    def ticks(each):
        start, end = ms(each.start) * 10_000, ms(each.end) * 10_000
        return {"offsetInTicks": start, "durationInTicks": end - start}

    def best(t):
        words = [ticks(w) | {"displayText": w.text} for w in t.words]
        return {"display": t.text, "displayWords": words}

    phrases = [ticks(t) | {"channel": 0, "speaker": t.speaker, "nBest": [best(t)]} for t in turns]
    return json.dumps({"recognizedPhrases": phrases})


def speechmatics(turns):
    results = [
        {"type": "word", "start_time": w.start, "end_time": w.end}
        | {"alternatives": [{"content": w.text, "language": "en", "speaker": name}]}
        for name, w in spoken(turns)
    ]
    return json.dumps({"format": "2.9", "results": results})


def watson(turns):
    results = [
        {"final": True, "alternatives": [{"timestamps": [[w.text, *w[:2]] for w in t.words]}]}
        for t in turns
    ]
    labels = [{"from": w.start, "to": w.end, "speaker": name} for name, w in spoken(turns)]
    return json.dumps({"result_index": 0, "results": results, "speaker_labels": labels})


def noscribe(turns):
    paragraphs = (
        f'<p><a name="ts_{ms(t.start)}_{ms(t.end)}_{t.speaker}" >{t.speaker}: '
        f"<span>[{clock(t.start)[:-4]}]</span> {escape(t.text)}</a></p>\n"
        for t in turns
    )
    return f"<html><body><p>talk</p>{''.join(paragraphs)}</body></html>"


def xlsx(turns):
    book = openpyxl.Workbook()
    book.active.append(["Start", "End", "Speaker", "Text"])
    for t in turns:
        book.active.append([timedelta(0, t.start), timedelta(0, t.end), t.speaker, t.text])
    book.save(file := io.BytesIO())
    return file.getvalue()


def podcast(turns):
    segments = [
        {"speaker": name, "startTime": w.start, "endTime": w.end, "body": w.text}
        for name, w in spoken(turns)
    ]
    return json.dumps({"version": "1.0.0", "segments": segments})


def aligned(turns):
    """An aligner's tiers: each speaker's words, and three phones for each."""
    tiers = {}
    for name in ("Ana", "Ben"):
        words = tiers[f"{name} - words"] = [w for who, w in spoken(turns) if who == name]
        tiers[f"{name} - phones"] = [
            Word(round(w.start + i * 0.1, 1), round(w.start + i * 0.1 + 0.1, 1), "AH0")
            for w in words
            for i in range(3)
        ]
    return tiers


def textgrid(turns):
    end = turns[-1].end
    lines = ['File type = "ooTextFile"', 'Object class = "TextGrid"', "", "xmin = 0"]
    lines += [f"xmax = {end}", "tiers? <exists>", "size = 4", "item []:"]
    for number, (name, words) in enumerate(aligned(turns).items(), 1):
        lines += [f"    item [{number}]:", '        class = "IntervalTier"']
        lines += [f'        name = "{name}"', "        xmin = 0", f"        xmax = {end}"]
        lines += [f"        intervals: size = {len(words)}"]
        for row, w in enumerate(words, 1):
            label = w.text.replace('"', '""')
            fields = (f"xmin = {w.start}", f"xmax = {w.end}", f'text = "{label}"')
            lines += [f"        intervals [{row}]:", *(f"            {each} " for each in fields)]
    return "\n".join(lines)


def binary_textgrid(turns):
    def string(text):
        if text.isascii():
            return struct.pack(">H", len(text)) + text.encode()
        return struct.pack(">HH", 0xFFFF, len(text)) + text.encode("utf-16-be")

    parts = [b"ooBinaryFile\x08TextGrid", struct.pack(">dd?i", 0, turns[-1].end, True, 4)]
    for name, words in aligned(turns).items():
        parts += [
            b"\x0cIntervalTier",
            string(name),
            struct.pack(">ddi", 0, turns[-1].end, len(words)),
        ]
        parts += [struct.pack(">dd", w.start, w.end) + string(w.text) for w in words]
    return b"".join(parts)


def eaf(turns):
    words = list(enumerate(spoken(turns)))
    slots = "".join(
        f'<TIME_SLOT TIME_SLOT_ID="{side}{i}" TIME_VALUE="{ms(time)}"/>\n'
        for i, (_, w) in words
        for side, time in (("s", w.start), ("e", w.end))
    )
    tiers = "".join(
        f'<TIER TIER_ID="{name}" PARTICIPANT="{name}">'
        + "".join(
            f'<ANNOTATION><ALIGNABLE_ANNOTATION ANNOTATION_ID="a{i}" TIME_SLOT_REF1="s{i}" '
            f'TIME_SLOT_REF2="e{i}"><ANNOTATION_VALUE>{escape(w.text)}</ANNOTATION_VALUE>'
            "</ALIGNABLE_ANNOTATION></ANNOTATION>\n"
            for i, (who, w) in words
            if who == name
        )
        + "</TIER>"
        for name in ("Ana", "Ben")
    )
    return (
        '<?xml version="1.0" encoding="UTF-8"?>\n<ANNOTATION_DOCUMENT><HEADER/>'
        f"<TIME_ORDER>{slots}</TIME_ORDER>{tiers}</ANNOTATION_DOCUMENT>"
    )


def chat(turns):
    def timed(each):
        return f"{each.text} \x15{ms(each.start)}_{ms(each.end)}\x15"

    lines = (
        f"*{t.speaker}:\t{timed(t)}\n%wor:\t{' '.join(map(timed, t.words))} .\n" for t in turns
    )
    return "@UTF8\n@Begin\n@Languages:\teng\n" + "".join(lines) + "@End\n"


def table(rows, separator=","):
    file = io.StringIO()
    csv.writer(file, delimiter=separator).writerows(rows)
    return file.getvalue()


def mfa_csv(turns):
    rows = [(*w, *name.split(" - ")[::-1]) for name, words in aligned(turns).items() for w in words]
    return table([("Begin", "End", "Label", "Type", "Speaker"), *rows])


def docx(body):
    """A Word file around the XML of its body."""
    namespace = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        document = f'<w:document xmlns:w="{namespace}"><w:body>{body}</w:body></w:document>'
        archive.writestr("word/document.xml", document)
    return file.getvalue()


def paragraph(*lines):
    style = '<w:rPr><w:rFonts w:ascii="Segoe UI"/><w:sz w:val="24"/></w:rPr>'
    runs = (f"<w:r>{style}<w:t>{escape(line)}</w:t></w:r>" for line in lines)
    return f"<w:p>{'<w:r><w:br/></w:r>'.join(runs)}</w:p>"


def each_turn(line):
    return lambda turns: "".join(line(turn) + "\n" for turn in turns)


def each_word(line):
    return lambda turns: "".join(line(name, word) + "\n" for name, word in spoken(turns))


WRITERS = {
    "whisperx.srt": srt,
    "teams.vtt": teams,
    "zoom.vtt": zoom,
    "youtube.vtt": youtube,
    "whisper-highlighted.vtt": highlighted,
    "youtube.sbv": each_turn(
        lambda t: f"{clock(t.start).removeprefix('0')},{clock(t.end).removeprefix('0')}\n{t.text}\n"
    ),
    "whisper.json": whisper,
    "whisperx.json": whisperx,
    "whisper-cpp.json": whisper_cpp,
    "deepgram.json": deepgram,
    "assemblyai.json": assemblyai,
    "aws.json": aws,
    "rev.json": rev,
    "google.json": google,
    "azure.json": azure,
    "speechmatics.json": speechmatics,
    "watson.json": watson,
    "noscribe.html": noscribe,
    "excel.xlsx": xlsx,
    "seconds.vtt": lambda turns: (
        "WEBVTT\n\n"
        + each_turn(lambda t: f"{t.start} --> {t.end}\n<v {t.speaker}>{t.text}\n")(turns)
    ),
    "podcast.json": podcast,
    "mfa.json": lambda turns: json.dumps(
        {"tiers": {name: {"type": "interval", "entries": w} for name, w in aligned(turns).items()}}
    ),
    "mfa.TextGrid": textgrid,
    "binary.TextGrid": binary_textgrid,
    "elan.eaf": eaf,
    "batchalign.cha": chat,
    "kaldi.ctm": each_word(lambda name, w: f"talk 1 {w.start} 0.4 {w.text} 0.9"),
    "nist.stm": each_turn(lambda t: f"talk 1 {t.speaker} {t.start} {t.end} <o,f0,male> {t.text}"),
    "words.csv": lambda turns: table(
        [("start", "end", "speaker", "word"), *((*w[:2], who, w.text) for who, w in spoken(turns))]
    ),
    "mfa.csv": mfa_csv,
    "gentle.csv": lambda turns: table((w.text, w.text.lower(), *w[:2]) for _, w in spoken(turns)),
    "whisper.tsv": lambda turns: (
        "start\tend\ttext\n" + each_turn(lambda t: f"{ms(t.start)}\t{ms(t.end)}\t{t.text}")(turns)
    ),
    "elan.tsv": lambda turns: table(
        ((f"tx@{t.speaker}", t.speaker, t.start, t.end, 4.0, t.text) for t in turns), "\t"
    ),
    "audacity.txt": each_word(lambda name, w: f"{w.start:f}\t{w.end:f}\t{w.text}"),
    "bracketed.txt": each_turn(lambda t: f"[{clock(t.start)[:-4]}] {t.speaker}: {t.text}"),
    "otter.txt": each_turn(lambda t: f"{t.speaker}  {short(t.start)}\n{t.text}\n"),
    "untimed.txt": each_turn(lambda t: f"{t.speaker}: {t.text}"),
    "teams.docx": lambda turns: docx(
        "".join(paragraph("", f"{t.speaker}   {short(t.start)}", t.text) for t in turns)
    ),
}
