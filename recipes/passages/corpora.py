"""The openly licensed transcripts that passages are taken from, each as a list of words.

A label points at its passage by document and word number, so a change in how a document is split
into words moves every label. `labels.py` checks each passage against a checksum.
"""

import html
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import pandas as pd


class Document(NamedTuple):
    collection: str
    name: str
    words: list[str]


_HEARINGS = {
    "post-office": ("pohi", ["human-impact-*/2*.rst"]),
    "lampard": ("lampard-inquiry", ["commemorative-*/2*.rst", "july-hearing/2*.rst"]),
    "covid": (
        "uk-covid19-inquiry",
        # The days on which bereaved people, patients and carers spoke.
        [
            "module-1/2023-07-18.rst",
            "module-2/2023-10-0[45].rst",
            "module-2B/2024-02-28.rst",
            "module-3/2024-09-10.rst",
            "module-3/2024-10-[23][08].rst",
            "module-3/2024-11-26.rst",
            "module-4/2025-01-15.rst",
            "module-6/2025-07-[03][01].rst",
            "module-7/2025-05-1[23].rst",
            "module-8/2025-09-29.rst",
        ],
    ),
}
_YIELD_COLLECTIONS = {"jsc": "nasa", "returned": "peace-corps"}  # the rest are the Archives' own
_NOT_SPOKEN = re.compile(r"\[[^\]]*\]|\((?:Pause|Witness)[^)]*\)|\\n")


def _words(text: str) -> list[str]:
    return [word for word in _NOT_SPOKEN.sub(" ", text).split() if re.search(r"\w", word)]


def _hearings(data: Path) -> Iterator[Document]:
    for collection, (folder, patterns) in _HEARINGS.items():
        for path in sorted(path for each in patterns for path in (data / folder).glob(each)):
            text = re.sub(r"(?m)^(\.\. .*|\s+:.*|\*\*[^*]+\*\*:)", "", path.read_text("utf-8"))
            name = path.relative_to(data / folder).with_suffix("").as_posix()
            yield Document(collection, name, _words(text))


def _oral_histories(data: Path) -> Iterator[Document]:
    folder = data / "yield-information-elicitation" / "datasets"
    turns = {
        dialogue["dialogue_id"]: [turn["utterance"] for turn in dialogue["turns"]]
        for dialogue in json.loads((folder / "yield-v1/train/train-014.json").read_bytes())
    }
    for part in ("dev/dev-001.jsonl", "test/test-001.jsonl"):
        for line in (folder / "yield-v1-experimental" / part).read_bytes().splitlines():
            block = json.loads(line)  # a few turns, which overlap those of the next block
            known = turns.setdefault(block["block_id"].partition(":")[0], [])
            recent = known[-6:]
            known += [m["content"] for m in block["messages"][1:] if m["content"] not in recent]
    for name, texts in turns.items():
        collection = _YIELD_COLLECTIONS.get(name.partition("-")[0], "national-archives")
        yield Document(collection, name, _words(" ".join(texts)))


def _slave_narratives(data: Path) -> Iterator[Document]:
    for path in sorted((data / "slave-narratives").glob("published-narratives/*/*/*.html")):
        body = path.read_text("utf-8", "replace").partition("<body")[2]
        text = html.unescape(re.sub(r"<strong>[^<]*</strong>:|<[^>]*>", " ", body))
        name = "-".join(re.findall(r"\w+", path.parent.name.removeprefix("Interview with"))[:3])
        yield Document("slave-narratives", name.lower(), _words(text))


def _video_monologues(data: Path) -> Iterator[Document]:
    segments = pd.read_csv(data / "mosei" / "segments.csv", keep_default_na=False)
    for video, texts in segments.groupby(segments.columns[0]).text:
        yield Document("mosei", str(video), _words(" ".join(texts)))


def read_documents(data: Path) -> list[Document]:
    readers = (_hearings, _oral_histories, _slave_narratives, _video_monologues)
    return [document for read in readers for document in read(data)]
