"""Which comments a model learns from: the paper's filtering, and splits by video (section 5.2)."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from peakfinder.comments.affect.ratings import VideoRatings
from peakfinder.comments.inputs.comment import Comment
from peakfinder.lexicon.language import detect_language

WORD_COUNTS = range(2, 51)  # in a comment that is kept; section 5.2
COMMENTS_PER_VIDEO = 1000  # section 5.1


@dataclass(frozen=True)
class RatedComments:
    """Comments, each with the row of its video in `ratings`."""

    texts: np.ndarray
    video: np.ndarray
    ratings: VideoRatings

    @classmethod
    def of(cls, comments: Sequence[Comment], ratings: VideoRatings) -> "RatedComments":
        texts = np.array([comment.text for comment in comments], object)
        video = np.array([ratings.row_of[comment.video] for comment in comments], int)
        return cls(texts, video, ratings)

    def __len__(self) -> int:
        return len(self.texts)

    @property
    def videos(self) -> np.ndarray:
        return np.unique(self.video)

    def on(self, videos: np.ndarray) -> "RatedComments":
        """The comments on these videos."""
        kept = np.isin(self.video, videos)
        return replace(self, texts=self.texts[kept], video=self.video[kept])

    def split(self, share: float, seed: int) -> tuple["RatedComments", "RatedComments"]:
        """The remaining videos, and a held-out random `share` of them."""
        videos = np.random.default_rng(seed).permutation(self.videos)
        held = int(share * len(videos) + 1e-9)
        return self.on(videos[held:]), self.on(videos[:held])


def _reason_to_drop(comment: Comment) -> str | None:
    words = comment.text.split(None, WORD_COUNTS.stop)
    if comment.reply or comment.text.lstrip("\u200b ").startswith("@"):
        return "replies"
    if len(words) not in WORD_COUNTS:
        return f"outside {WORD_COUNTS[0]} to {WORD_COUNTS[-1]} words"
    plain = np.array([word[:50].lower() for word in words], object)
    return None if detect_language(plain) in ("en", None) else "not in English"


def paper_filter(comments: Sequence[Comment]) -> tuple[list[Comment], Counter[str]]:
    """The comments that the paper would keep, and how many were dropped for each reason."""
    kept: list[Comment] = []
    per_video: Counter[str] = Counter()
    dropped: Counter[str] = Counter()
    for comment in comments:
        full = per_video[comment.video] == COMMENTS_PER_VIDEO
        if (
            reason := f"past a video's first {COMMENTS_PER_VIDEO}"
            if full
            else _reason_to_drop(comment)
        ):
            dropped[reason] += 1
        else:
            kept.append(comment)
            per_video[comment.video] += 1
    return kept, dropped
