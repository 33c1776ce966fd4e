"""Matching folders by their names, such as P7/audio with P7/text, in linear time.

The distance between two folders is the number of names that are in only one of their paths.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations
from pathlib import Path

_MAX_SHARED_NAMES = 6  # only the rarest count, because each subset of them is indexed


def match_folders(recordings: Sequence[Path], transcripts: Sequence[Path]) -> dict[int, Path]:
    """For each index into `recordings`, the folder among `transcripts` that belongs to it.

    A folder of transcripts goes to its nearest recording, which keeps the nearest of those that
    it gets. A tie, or a pair such as P1/audio and P2/text, gives no match.
    """
    ours, theirs = (list(map(_names, folders)) for folders in (recordings, transcripts))
    counts = Counter(name for names in ours for name in names)
    shared = counts.keys() & set().union(*theirs)

    def subsets(names: frozenset[str]) -> Iterator[frozenset[str]]:
        distinctive = (name for name in names & shared if counts[name] < len(ours))
        rarest = sorted(distinctive, key=lambda name: (counts[name], name))[:_MAX_SHARED_NAMES]
        for size in range(len(rarest) + 1):
            yield from map(frozenset, combinations(rarest, size))

    # Of the recordings that have a set of names in common with a folder, the one with the shortest
    # path is nearest. The runner-up shows a tie.
    shortest: dict[frozenset[str], list[int]] = defaultdict(list)
    for index in sorted(range(len(ours)), key=lambda index: len(ours[index])):
        for subset in subsets(ours[index]):
            if len(shortest[subset]) < 2:
                shortest[subset].append(index)

    offers: dict[int, dict[int, int]] = defaultdict(dict)
    for number, names in enumerate(theirs):
        candidates = {index for subset in subsets(names) for index in shortest.get(subset, ())}
        distances = {index: len(ours[index] ^ names) for index in candidates}
        nearest = _only_least(distances)
        if nearest is not None and not _numbered_differently(ours[nearest], names):
            offers[nearest][number] = distances[nearest]
    chosen = {index: _only_least(distances) for index, distances in offers.items()}
    return {index: transcripts[number] for index, number in chosen.items() if number is not None}


def _names(folder: Path) -> frozenset[str]:
    """The names in a path. Case and leading zeros do not count."""
    return frozenset(re.sub(r"(?<!\d)0+(?=\d)", "", part.casefold()) for part in folder.parts)


def _only_least(distances: dict[int, int]) -> int | None:
    """The key with the smallest distance, unless several have it."""
    least = min(distances.values(), default=None)
    keys = [key for key, distance in distances.items() if distance == least]
    return keys[0] if len(keys) == 1 else None


def _numbered_differently(first: frozenset[str], second: frozenset[str]) -> bool:
    """Whether two paths have names that differ only in a number, as P1 and P2 do."""
    one, other = (
        {re.sub(r"\d+", "0", name) for name in a - b} for a, b in ((first, second), (second, first))
    )
    return bool(one & other)
