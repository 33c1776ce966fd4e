"""The training pieces of each kind. A source that is listed twice is drawn twice as often.

The shares, and the thresholds on the teacher's scores, are set by hand.
"""

from collections.abc import Callable, Iterable, Iterator
from functools import cache
from pathlib import Path

import numpy as np

from recipes.network import corpora
from recipes.network.corpora import files
from recipes.network.spectra import FRAME_RATE_HZ
from recipes.sounds import synthesis
from recipes.sounds.bursts import bursts_by_kind
from recipes.sounds.libraries import library_files
from recipes.sounds.pieces import Piece, cut, heard, sounding_spans, whole
from recipes.sounds.store import Stored, read, stored

# Effects with these words in their names are people's voices, and too near a scream or a laugh.
ACTED_EFFECTS = (
    "scream",
    "laugh",
    "vomit",
    "hurt",
    "death",
    "zombie",
    "undead",
    "ghost",
    "mermaid",
)

Pools = dict[str, list[list[Piece]]]  # for each kind, a list of pieces for each source


def speech(root: Path) -> dict[str, list[Stored]]:
    """Return read, acted, children's and synthetically raised speech, by source."""
    sources = {
        "emodb": corpora.emodb(root),
        "readers": corpora.librispeech_short(root),
        "learners": corpora.speechocean(root)[::2],
        "commands": corpora.arabic_commands(root)[::8],
    }
    found = {name: stored(root, name, read(c.path for c in cs)) for name, cs in sources.items()}
    rng, found["raised"] = np.random.default_rng(0), []
    for clip in sources["readers"] + sources["learners"][::10]:
        levels = synthesis.raised_voice(rng, corpora.load(clip.path)[: 5 * corpora.RATE_HZ])
        found["raised"].append(Stored("raised", levels, np.zeros_like(found["emodb"][0].scores)))
    return found


def _synthetic(
    root: Path, name: str, count: int, make: Callable[[synthesis.Generator], np.ndarray]
) -> list[Stored]:
    rng = np.random.default_rng(list(name.encode()))
    return stored(root, f"synthetic-{name}", ((name, make(rng)) for _ in range(count)))


def _from_voices(
    root: Path, name: str, count: int, make: Callable[..., np.ndarray], paths: list[Path]
) -> list[Stored]:
    voices = cache(lambda: [np.trim_zeros(samples) for _, samples in read(paths)])
    return _synthetic(root, name, count, lambda rng: make(rng, voices()))


def _library(root: Path, kind: str) -> list[Stored]:
    return stored(root, f"library-{kind}", read(library_files(root, "train", kind)))


def _spans_heard(root: Path, clips: Iterable[Stored]) -> Iterator[tuple[Piece, dict[str, float]]]:
    for clip in clips:
        for span in sounding_spans(clip.log_mel):
            yield cut(clip, *span), heard(root, clip, *span)


def _without_events(root: Path, clips: Iterable[Stored], below: float) -> list[Piece]:
    kinds = ("laughter", "crying", "scream", "applause", "cough")
    scored = ((clip, heard(root, clip)) for clip in clips)
    return [whole(clip) for clip, scores in scored if max(map(scores.get, kinds)) < below]


def _is_plain_effect(root: Path, clip: Stored) -> bool:
    scores = heard(root, clip)
    is_acted = any(word in clip.name for word in ACTED_EFFECTS)
    return not is_acted and scores["music"] < 0.6 and scores["scream"] < 0.2


def load_pools(root: Path) -> Pools:
    """Return the training pieces of every kind, and of `speech` and `other`."""
    vocal = bursts_by_kind(root)
    clear_screams = [clip for clip in vocal["scream"] if heard(root, clip)["scream"] > 0.14]
    laughs, screams = (
        [root / "EmoGator/data/mp3" / Path(clip.name).name for clip in clips]
        for clips in (vocal["laughter"][::2], clear_screams)
    )
    talk = [clip.path for clip in corpora.speechocean(root)[::20]]
    babies = stored(root, "babies", read(files(root, "donateacry-corpus/*cleaned*/*/*.wav")))
    coughs = stored(root, "coughs", read(files(root, "covid19-cough/raw/*")))
    effects = [clip for clip in _library(root, "other") if _is_plain_effect(root, clip)]
    ambience = [clip for clip in effects if len(clip.log_mel) > 5 * FRAME_RATE_HZ]
    audiences = _from_voices(root, "audience", 400, synthesis.crowd, laughs)
    applause = _synthetic(root, "applause", 500, synthesis.applause)
    noises = [
        *_synthetic(root, "patter", 150, synthesis.patter),
        *_synthetic(root, "knocks", 200, synthesis.knocks),
        *_synthetic(root, "tones", 150, synthesis.tone),
        *_from_voices(root, "babble", 100, synthesis.crowd, talk),
    ]

    recorded = {
        "laughter": [vocal["laughter"]] * 3 + [audiences],
        "crying": [vocal["crying"]],
        "scream": [
            vocal["scream"],
            clear_screams + 10 * _library(root, "scream"),
            _from_voices(root, "screams", 400, synthesis.harsh, screams),
        ],
        "applause": [applause] * 3 + [_library(root, "applause")],
        "music": [_library(root, "music")],
        "other": [vocal["other"], effects] * 3 + [noises] * 2 + [ambience],
    }
    pools = {kind: [list(map(whole, c)) for c in sources] for kind, sources in recorded.items()}
    pools["music"][0] = [piece for piece in pools["music"][0] for _ in range(_weight(piece))]
    pools["crying"] += [[p for p, scores in _spans_heard(root, babies) if scores["crying"] > 0.3]]
    pools["cough"] = [[p for p, scores in _spans_heard(root, coughs) if scores["cough"] > 0.2]]
    voices = {name: _without_events(root, clips, 0.3) for name, clips in speech(root).items()}
    pools["speech"] = [*voices.values(), *(voices[k] for k in ("emodb", "readers", "learners"))]
    return pools


def _weight(piece: Piece) -> int:
    """Count a piece of music once for each ten seconds that it begins."""
    return 1 + len(piece.log_mel) // (10 * FRAME_RATE_HZ)
