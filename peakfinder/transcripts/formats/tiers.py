"""Which tiers hold the speech, each word once, and whose it is."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from itertools import repeat

import numpy as np

from peakfinder.core.limits import MAX_TIERS
from peakfinder.errors import quoted
from peakfinder.transcripts.cues import Cue, CueTable, TranscriptFile, cue_table, cues_of
from peakfinder.transcripts.formats.speaker_labels import is_name, name_speakers


class Role(IntEnum):
    """What a tier holds. Of two that cover the same speech, the earlier is read."""

    WORDS = 0
    PHRASES = 1
    UNKNOWN = 2  # the tier's name is taken for its speaker's
    PHONES = 3
    ANNOTATION = 4


_ROLE_NAMES = {
    Role.ANNOTATION: """background break code comment emotion error event ft gaze gesture gloss gls
        hotspot intensity language lemma marker misc mor morph morpheme mute noise note peak pitch
        pos ref remark silences sound stress tag title tobi tone topic translation type vad""",
    Role.PHONES: "ipa kan mas mau phn phon phone phoneme phonetic syl syll syllable",
    Role.WORDS: "mot ort palabra token wd woord woorden word wort wörter wrd",
    Role.PHRASES: """chunk ipu label orth ortho orthographic orthography phrase segment sentence
        speech text transcript transcription trn turn tx txt utt utterance""",
}
_ROLES = {name: role for role, names in _ROLE_NAMES.items() for name in names.split()}
_PAUSES = ("silence", "silent", "pause", "pau")  # labels where frequent in a tier; else words
# A tier of phones has mostly labels of one or two letters, and short intervals. Set by hand.
_SHORT_LABEL_SHARE = 0.85
_LONGEST_PHONE_S = 0.13  # the median


@dataclass(eq=False)
class Tier:
    """A named row of labelled intervals. They are only read if they may be speech."""

    name: str
    load: Callable[[], Sequence[Cue]]
    participant: str = ""
    is_annotation: bool = False  # the file itself says that this is not the speech

    @cached_property
    def cues(self) -> CueTable:
        cues = cue_table(self.load())
        cues = cues.where(list(map(str.strip, cues.text)))
        labels = Counter(cues.text)
        pauses = {label for label in labels if label.lower() in _PAUSES}
        if sum(labels[label] for label in pauses) > max(1, len(cues) / 10):
            return cues.where([text not in pauses for text in cues.text])
        return cues

    @cached_property
    def sample(self) -> Sequence[Cue]:
        """Enough of the cues to tell what kind they are."""
        return self.cues[:: len(self.cues) // 500 + 1]

    @cached_property
    def word_count(self) -> int:
        """About how many words the tier has."""
        return len(" ".join(self.cues.text).split())

    @cached_property
    def tokens(self) -> Counter[str]:
        return Counter(re.findall(r"\w+", " ".join(self.cues.text).lower()))

    @cached_property
    def by_word(self) -> bool:
        """Whether most intervals hold a single word."""
        return sum(len(cue.text.split()) > 1 for cue in self.sample) <= len(self.sample) / 4

    @cached_property
    def _role_and_speaker(self) -> tuple[Role, str]:
        """The role and the speaker in a name such as "Ana - words", "tx@Ana" or "ORT-MAU"."""
        name = re.sub(r"(?<=.)(?:-MAU|Align)$", "", self.name[:200])
        roles = []

        def without_role(part: re.Match[str]) -> str:
            word = part[0].lower()
            role = _ROLES.get(word, _ROLES.get(word.removesuffix("s")))
            roles.append(role)
            return part[0] if role is None else ""

        rest = re.sub(r"[A-Z]+(?![a-z])|[^\W\d_][^\W\d_A-Z]*", without_role, name)
        known = [role for role in roles if role is not None]
        if not known:
            return Role.UNKNOWN, "" if name.lower() == "default" else name.strip()
        role = max(known) if max(known) > Role.UNKNOWN else min(known)
        return role, rest.strip(" -–_@.:/()[]\"'")

    @property
    def speaker(self) -> str:
        return self.participant or self._role_and_speaker[1]

    @cached_property
    def role(self) -> Role:
        role = Role.ANNOTATION if self.is_annotation else self._role_and_speaker[0]
        if role == Role.WORDS and not self.by_word:
            return Role.PHRASES
        if role in (Role.PHRASES, Role.UNKNOWN) and len(self.cues) >= 8:
            short = sum(len(cue.text.strip("012 ")) <= 2 for cue in self.sample) / len(self.sample)
            length = np.median([cue.end - cue.start for cue in self.sample])
            if short > _SHORT_LABEL_SHARE and length < _LONGEST_PHONE_S:
                return Role.PHONES
        return role

    @cached_property
    def _labelled_seconds(self) -> tuple[np.ndarray, np.ndarray]:
        """The intervals' edges in order, and the labelled time that lies before each."""
        spans = np.array([self.cues.start, self.cues.end]).T
        spans = np.clip(spans[~np.isnan(spans).any(axis=1)], -1e9, 1e9)
        edges = np.append(-1e9, np.maximum.accumulate(spans[spans[:, 0].argsort()].ravel()))
        return edges, np.append(0, (np.diff(edges) * (np.arange(len(edges) - 1) % 2)).cumsum())

    def overlap_share(self, other: "Tier") -> float:
        """How much of this tier's labelled time the other tier labels too."""
        edges, seconds = self._labelled_seconds
        covered = np.interp(edges[1:], *other._labelled_seconds)
        return float((covered[1::2] - covered[::2]).sum() / max(seconds[-1], 1e-9))


def speech_cues(tiers: list[Tier], source: TranscriptFile) -> Sequence[Cue]:
    """The cues of the tiers that the user named, or else of those that hold the speech."""
    if len(tiers) > MAX_TIERS:
        raise source.error(None, f"has {len(tiers)} tiers, past the limit of {MAX_TIERS}.")
    chosen = (
        _speech_tiers(tiers, source) if source.tier is None else _requested_tiers(tiers, source)
    )
    turns = next((t for t in tiers if _is_speaker_tier(t) and t not in chosen and t.cues), None)
    parts = []
    for tier in (tier for tier in chosen if tier.cues):
        start, end, text, _, line, continues = tier.cues.columns
        speakers = repeat(tier.speaker) if tier.speaker or not turns else _labels_at(turns, end)
        own = cues_of(start, end, text, speakers, line, continues)
        parts.append(own if tier.by_word else name_speakers(own))
    return cue_table(*parts)


def _is_speaker_tier(tier: Tier) -> bool:
    """Whether a tier's labels say who speaks."""
    return tier.name.lower() in ("speaker", "speakers") and all(
        is_name(cue.text) or cue.text.isdigit() for cue in tier.sample
    )


def _labels_at(tier: Tier, ends: Sequence[float]) -> list[str]:
    """The label of the last interval to start before each of the ends."""
    cues = sorted(tier.cues)
    rows = np.searchsorted([cue.start + 1e-3 for cue in cues[1:]], ends).tolist()
    return [cues[row].text for row in rows]


def _quoted_names(tiers: list[Tier]) -> str:
    return ", ".join(quoted(tier.name) for tier in tiers[:20]) + ", ..." * (len(tiers) > 20)


def _requested_tiers(tiers: list[Tier], source: TranscriptFile) -> list[Tier]:
    whole = source.tier or ""
    chosen = []
    for name in [whole] if any(tier.name == whole for tier in tiers) else whole.split(","):
        part = re.compile(rf"(?i)(?<![^\W_]){re.escape(name.strip())}(?![^\W_])")
        same = [tier for tier in tiers if tier.name.casefold() == name.strip().casefold()]
        found = same or [tier for tier in tiers if name.strip() and part.search(tier.name)]
        if not found:
            raise source.error(
                None, f"has no tier {quoted(name)}. Its tiers are {_quoted_names(tiers)}."
            )
        # "Ana" also fits "Ana - phones".
        best = min(tier.role for tier in found)
        chosen += [tier for tier in found if same or tier.role == best]
    return list(dict.fromkeys(chosen))


def _speech_tiers(tiers: list[Tier], source: TranscriptFile) -> list[Tier]:
    tiers = [tier for tier in tiers if not _is_speaker_tier(tier)] or tiers
    candidates = [tier for tier in tiers if tier.role <= Role.UNKNOWN and tier.cues]
    if not candidates and any(tier.cues for tier in tiers):
        problem = (
            f"no tier holds words; there are only {_quoted_names(tiers)}. --tier reads one anyway."
        )
        raise source.error(None, problem)

    def rank(tier: Tier) -> tuple[bool, Role, bool, bool, bool, int]:
        # An unfinished word tier ranks below the full text of its speaker.
        texts = (each for each in candidates if each.speaker == tier.speaker and not each.by_word)
        partial = tier.role == Role.WORDS and any(
            tier.word_count < each.word_count / 2 for each in texts
        )
        multiline = any("\n" in cue.text for cue in tier.cues[:20])
        derived = any(_is_named_after(tier, each) for each in candidates)
        return partial, tier.role, multiline, not tier.by_word, derived, -tier.word_count

    kept: list[Tier] = []
    for tier in sorted(candidates, key=rank) if len(candidates) > 1 else candidates:
        if not any(_is_redundant(tier, other) for other in kept):
            kept.append(tier)
    unread = [
        tier
        for tier in tiers
        if tier not in kept and tier.role in (Role.UNKNOWN, Role.ANNOTATION) and tier.cues
    ]
    if unread:
        source.notes.add(
            f"{source.path}: read the words of {_quoted_names(kept)} and left out "
            f"{_quoted_names(unread)}. --tier chooses others."
        )
    return [tier for tier in tiers if tier in kept]


def _is_named_after(tier: Tier, other: Tier) -> bool:
    """Whether a tier is named after another, as "Ana_English" is after "Ana"."""
    suffix = tier.name.removeprefix(other.name)
    return suffix != tier.name and suffix[:1] in tuple(" -_.") and suffix[-1].isalpha()


def _is_redundant(tier: Tier, kept: Tier) -> bool:
    """Whether a tier repeats or annotates the speech of one that is read already."""
    if tier.speaker == kept.speaker or not (tier.speaker and kept.speaker):
        return max(tier.overlap_share(kept), kept.overlap_share(tier)) > 0.5
    if _is_named_after(tier, kept) and tier.overlap_share(kept) > 0.9:
        return True
    if tier.role != Role.UNKNOWN or tier.participant:
        return False
    if kept.role != Role.UNKNOWN or kept.participant:
        return tier.overlap_share(kept) > 0.5
    finer = kept.by_word and not tier.by_word
    return finer and (tier.tokens & kept.tokens).total() > 0.8 * tier.tokens.total()
