"""Compare libraries that detect a text's encoding, on seeded synthetic transcripts.

    pip install charset-normalizer chardetng-py faust-cchardet
    python benchmarks/code_pages.py DATA                 # the half that is reported
    python benchmarks/code_pages.py DATA --half choice   # the half for choosing settings

English sentences come from DATA/speech/reading.srt, with typographic marks and a few borrowed
words put in. The others are translations in the gettext catalogues under /usr/share/locale. The
two halves share no sentence. A file counts as right if all of its text comes back unchanged.
"""

import argparse
import gettext
import json
import random
import re
import unicodedata
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

from peakfinder.io.notes import Notes
from peakfinder.io.text import decode

WESTERN = ("en", "nl", "de", "fr", "es", "pt", "it", "sv", "da")
MIXED = ("en", "de", "fr", "pl", "ru", "zh_CN")
STRAY_BYTE = "UTF-8 with a stray byte"
# Each group's encodings, with the languages that are saved in them.
GROUPS = {
    "Windows-1252": [("cp1252", each) for each in WESTERN],
    "Windows-1252, English": [("cp1252", "en")],
    "Mac Roman": [("mac_roman", each) for each in WESTERN],
    "Windows-1250": [("cp1250", each) for each in ("pl", "cs", "hu", "hr", "sk")],
    "Windows-1251": [("cp1251", each) for each in ("ru", "uk", "bg")],
    "GBK": [("gbk", "zh_CN")],
    "other code pages": [
        *(("cp1253", "el"), ("cp1254", "tr"), ("cp1255", "he"), ("cp1256", "ar"), ("cp1257", "lt")),
        *(("cp932", "ja"), ("cp949", "ko"), ("cp950", "zh_TW"), ("koi8_r", "ru")),
        ("iso8859_2", "pl"),
    ],
    "UTF-16 without a mark": [(f"utf_16_{end}", each) for end in ("le", "be") for each in MIXED],
    "UTF-8": [("utf_8", each) for each in MIXED],
    STRAY_BYTE: [("utf_8", each) for each in MIXED],
}
SIZES = {"short": (1, 2, 3, 5), "long": (20, 50, 200)}  # sentences
LAYOUTS = ("captions", "captions", "table", "JSON")
BORROWED = ("café", "José", "naïve", "£20", "Zoë", "résumé", "€5", "Müller", "–", "fiancée", "30°")


@cache
def sentences(language: str, data: Path, half: int) -> list[str]:
    """Sentences of one language, from one half of its material."""
    if language == "en":
        lines = (data / "speech" / "reading.srt").read_text("utf-8").splitlines()
        found = [line for line in lines if line.isascii() and line.count(" ") > 3]
    else:
        found = []
        for path in sorted(Path("/usr/share/locale", language).glob("LC_MESSAGES/[!i]*.mo")):
            with path.open("rb") as file, suppress(ValueError, IndexError):
                found += gettext.GNUTranslations(file)._catalog.values()
        prose = r"[^\x00-\x1f%_<>=/\\{}\[\]|$`@*]{15,120}"
        found = [each for each in found if re.fullmatch(prose, each) and "--" not in each]
    composed = {unicodedata.normalize("NFC", each) for each in found}
    return sorted(each for each in composed if zlib.crc32(each.encode()) % 2 == half)


def typeset(sentence: str, generator: random.Random) -> str:
    """An English sentence with what a word processor, or a name, adds outside ASCII."""
    words = sentence.split()
    place = generator.randrange(len(words))
    word = words[place]
    changes = [f"“{word}”", f"{word}’s", "don’t", f"{word}…", generator.choice(BORROWED)]
    words[place] = generator.choice([*changes, *[word] * 5])
    return " ".join(words)


def transcript(texts: list[str], layout: str) -> str:
    """The sentences as captions, or word by word in a table or in JSON."""
    if layout == "captions":
        stamps = [f"00:{cue // 20:02}:{cue % 20 * 3:02}" for cue in range(len(texts))]
        cues = enumerate(zip(stamps, texts, strict=True), 1)
        return "".join(f"{n}\n{at},000 --> {at},900\n{text}\n\n" for n, (at, text) in cues)
    words = enumerate(" ".join(texts).split())
    if layout == "table":
        return "start;end;word\n" + "".join(f"{at}.0;{at}.4;{word}\n" for at, word in words)
    records = [{"word": word, "start": at, "end": at + 0.4} for at, word in words]
    return json.dumps({"words": records}, ensure_ascii=False)


def files(data: Path, half: int, count: int) -> Iterator[tuple[str, str, str, bytes]]:
    """Each file's group, size, text and bytes. None is pure ASCII."""
    generator = random.Random(half)

    @cache
    def encodable(encoding: str, language: str) -> list[str]:
        found = sentences(language, data, half)
        return [each for each in found if each.encode(encoding, "ignore").decode(encoding) == each]

    for group, pairs in GROUPS.items():
        for size, counts in SIZES.items():
            for number in range(count):
                encoding, language = pairs[number % len(pairs)]
                pool = encodable(encoding, language)
                text = ""
                while text.isascii():
                    texts = generator.choices(pool, k=generator.choice(counts))
                    if language == "en":
                        texts = [typeset(each, generator) for each in texts]
                    text = transcript(texts, generator.choice(LAYOUTS))
                content = text.encode(encoding)
                if group == STRAY_BYTE:  # as where a line was pasted from a Windows-1252 file
                    content += b"It\x92s over.\n"
                yield group, size, text, content


def candidates() -> dict[str, Callable[[bytes], str]]:
    """Each library at its defaults, on the whole file, and then peakfinder."""
    import cchardet
    import chardet
    import chardetng_py
    import charset_normalizer

    def decoding(detect: Callable[[bytes], str | None]) -> Callable[[bytes], str]:
        return lambda content: content.decode(detect(content) or "utf-8", "replace")

    return {
        "charset-normalizer": decoding(lambda b: charset_normalizer.detect(b)["encoding"]),
        "cchardet": decoding(lambda b: cchardet.detect(b)["encoding"]),
        "chardetng": decoding(lambda b: chardetng_py.detect(b, allow_utf8=True)),
        "chardet": decoding(lambda b: chardet.detect(b, max_bytes=len(b))["encoding"]),
        "peakfinder": lambda content: decode(content, "a.srt", notes=Notes(log=False)),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("--half", choices=["choice", "report"], default="report")
    parser.add_argument("--files", type=int, default=60, help="for each group and size")
    options = parser.parse_args()
    decoders = candidates()
    right: dict[str, dict[str, int]] = defaultdict(lambda: dict.fromkeys(decoders, 0))
    for group, size, text, content in files(options.data, options.half == "report", options.files):
        for name, decoder in decoders.items():
            with suppress(LookupError, ValueError):  # an unknown encoding, or a refusal
                right[f"{group}, {size}"][name] += decoder(content).startswith(text)
    totals = {name: sum(row[name] for row in right.values()) for name in decoders}
    print(f"| right, of {options.files} | {' | '.join(decoders)} |")
    print("| --- " * (len(decoders) + 1) + "|")
    for label, row in {**right, f"all {len(right) * options.files:,}": totals}.items():
        print(f"| {label} | {' | '.join(map(str, row.values()))} |")


if __name__ == "__main__":
    main()
