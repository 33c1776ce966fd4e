"""How strongly viewers react at each second, from named times, quotes and the rate of live chat.

Every constant was set by hand; none is fitted to data, and a video's replay curve is never read.
"""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from math import log1p
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from peakfinder.comments.audience.named_times import is_chapter_list, named_times
from peakfinder.comments.audience.quotes import Quote
from peakfinder.comments.inputs.comment import Comment
from peakfinder.core import Seconds, WindowGrid
from peakfinder.core.limits import MAX_SECONDS
from peakfinder.errors import InputError
from peakfinder.ranking.picking import pick_windows

_SPREAD_S = 5  # the standard deviation of the times that viewers give for one moment
KERNEL_RADIUS_S = 3 * _SPREAD_S  # of the Gaussian that smooths the reactions
_REPLY_WEIGHT = 0.5  # of a top-level comment's, since replies often repeat their thread's time
_QUOTE_REACH_S = 30.0  # a time that is named this near a quote in the same comment means that quote
_CHAT_LAG_S = 5.0  # for the stream to arrive and a reaction to be typed
_CHAT_CONTEXT_S = 150  # on either side, over which the chat's usual rate is taken
_MIN_BURST_Z = 2.0  # standard deviations above that rate, up to which a rise is chance
_LONG_STREAM_S = 600.0  # the chat of a longer stream opens with greetings
_GREETINGS_S = 30.0  # at the start of such a chat, which are ignored


class Reaction(NamedTuple):
    """A comment or chat message, at one moment that it is about."""

    time: Seconds
    weight: float
    comment: Comment
    words: str  # its text without the times
    is_quote: bool = False


def _moments(named: list[Seconds], quotes: list[Quote]) -> list[tuple[Seconds, float, bool]]:
    """Each time that a comment means, its share of the comment's vote, and whether it is quoted.

    A named time chooses among a quote's places, and then gives way to the quote, which is exact.
    """

    def is_near(time: Seconds, others: list[Seconds]) -> bool:
        return any(abs(time - other) <= _QUOTE_REACH_S for other in others)

    quotes = [[time for time in places if is_near(time, named)] or places for places in quotes]
    named = [time for time in named if not any(is_near(time, places) for places in quotes)]
    count = len(named) + len(quotes)
    return [(time, 1 / count, False) for time in named] + [
        (time, 1 / count / len(places), True) for places in quotes for time in places
    ]


def _reactions(
    comments: Sequence[Comment],
    quotes: Mapping[str, list[Quote]],
    duration: Seconds,
    offset: Seconds,
) -> Iterator[Reaction]:
    """A chat message has weight 1. A comment has 1 + ln(1 + likes), shared among its moments.

    `offset` moves no quote, since that is in the transcript's time already.
    """
    greetings = _GREETINGS_S * any((each.time or 0) > _LONG_STREAM_S for each in comments)
    earliest = max(greetings + min(offset, 0), 0)  # a section may start after the greetings
    for comment in comments:
        if comment.time is not None:
            time = comment.time + offset
            if earliest <= time <= duration + _CHAT_LAG_S:
                yield Reaction(max(time - _CHAT_LAG_S, 0), 1, comment, comment.text)
            continue
        times, words = named_times(comment.text)
        vote = (1 + log1p(comment.likes or 0)) * (_REPLY_WEIGHT if comment.reply else 1)
        quoted = quotes.get(comment.text, [])
        if times or (quoted and not is_chapter_list(comment.text)):
            for time, share, is_quote in _moments([time + offset for time in times], quoted):
                if 0 <= time <= duration:
                    yield Reaction(time, vote * share, comment, words, is_quote)


class Audience:
    """How strongly one video's viewers react, second by second."""

    def __init__(
        self,
        comments: Sequence[Comment],
        duration: Seconds | None,
        *,
        quotes: Mapping[str, list[Quote]],
        offset: Seconds = 0,
        window: Seconds = 0,
    ) -> None:
        if not abs(offset) <= MAX_SECONDS:
            raise InputError(f"The offset must be within {MAX_SECONDS:,.0f} seconds, not {offset}.")
        found = _reactions(comments, quotes, duration or MAX_SECONDS, offset)
        self.reactions = sorted(found, key=lambda each: each.time)
        self.times = np.array([each.time for each in self.reactions])
        # Where the length is unknown, leave room to centre a window on the last moment.
        end = float(self.times.max(initial=0)) + max(2 * _SPREAD_S, window / 2 + 1)
        self.duration = duration or min(end, MAX_SECONDS)
        in_chat = np.array([each.comment.time is not None for each in self.reactions], bool)
        weights = np.array([each.weight for each in self.reactions])
        votes, self.chat = self._density(weights * ~in_chat), self._density(weights * in_chat)

        context = sliding_window_view(
            np.pad(self.chat, _CHAT_CONTEXT_S, "reflect"), 2 * _CHAT_CONTEXT_S + 1
        )
        self.usual_chat = np.median(context[:, :: 2 * _SPREAD_S], axis=1)
        # Under a Gaussian kernel of height 1, a Poisson count's variance is its mean / sqrt 2.
        z_score = (self.chat - self.usual_chat) / np.sqrt(self.usual_chat / np.sqrt(2) + 1)
        self.bursts = np.maximum(z_score - _MIN_BURST_Z, 0)
        # On the scale of the ranker's log odds: a lone comment gives about 1.4, and ten give 4.8.
        self.strength = 2 * np.log1p(votes / (1 + np.median(votes)) + self.bursts)
        padded = np.pad(self.strength, 1)
        self.maxima = np.flatnonzero((self.strength > padded[:-2]) & (self.strength >= padded[2:]))

    def _density(self, weights: np.ndarray) -> np.ndarray:
        seconds = round(self.duration) + 1
        counts = np.bincount(np.rint(self.times).astype(int), weights, seconds)
        offsets = np.arange(-KERNEL_RADIUS_S, KERNEL_RADIUS_S + 1)
        kernel = np.exp(-0.5 * (offsets / _SPREAD_S) ** 2)
        return np.convolve(counts, kernel)[KERNEL_RADIUS_S : KERNEL_RADIUS_S + seconds]

    def strongest_seconds(self, grid: WindowGrid) -> np.ndarray:
        """For each window, its strongest second that is not within _SPREAD_S of an edge."""
        middles = np.rint((grid.start + grid.end) / 2).astype(int)
        radius = max(int(min(grid.window, self.duration) / 2 - _SPREAD_S), 0)
        seconds, window = np.unique(middles, return_inverse=True)
        firsts = np.maximum(seconds - radius, 0)
        spans = zip(firsts.tolist(), (seconds + radius + 1).tolist(), strict=True)
        return (firsts + [self.strength[first:stop].argmax() for first, stop in spans])[window]

    def top_moments(self, grid: WindowGrid, k: int) -> list[tuple[int, int]]:
        """The row and second of each of the `k` highest local maxima of the strength."""
        seconds = self.maxima[np.argsort(self.strength[self.maxima], kind="stable")]
        middles = (grid.start + grid.end) / 2
        rows = np.searchsorted((middles[:-1] + middles[1:]) / 2, seconds)
        best = dict(zip(rows.tolist(), seconds.tolist(), strict=True))  # a row's strongest is last
        scores = np.full(len(grid), np.nan)
        scores[list(best)] = self.strength[list(best.values())]
        return [(row, best[row]) for row in pick_windows(scores, grid, k)]

    def reactions_near(self, second: int) -> list[Reaction]:
        """The reactions near a second, those with words and the most weight first."""
        first, stop = np.searchsorted(
            self.times.round(), [second - KERNEL_RADIUS_S, second + KERNEL_RADIUS_S + 1]
        )
        near = self.reactions[first:stop]
        near = [each for each in near if each.comment.time is None or self.bursts[second] > 0]
        near = [each for each in near if abs(each.time - second) <= 2 * _SPREAD_S] or near
        repeats = Counter(each.words for each in near)
        return sorted(near, key=lambda each: (not each.words, -each.weight, -repeats[each.words]))

    def reasons(self, second: int) -> list[str]:
        """The number of comments and the rate of chat at a second, in words."""
        near = (each for each in self.reactions_near(second) if each.comment.time is None)
        by_comment = {id(each.comment): each for each in near}.values()
        reasons = []
        for verb, is_quote in (("name", False), ("quote", True)):
            comments = [each.comment for each in by_comment if each.is_quote == is_quote]
            if count := len(comments):
                likes = sum(comment.likes or 0 for comment in comments)
                liked = f" ({likes:,} like{'s' * (likes > 1)})" if likes else ""
                subject = f"1 comment {verb}s" if count == 1 else f"{count:,} comments {verb}"
                reasons.append(f"{subject} this moment{liked}")
        if self.bursts[second] > 0:
            usual = self.usual_chat[second]
            rate = (
                f"runs at {self.chat[second] / usual:.1f} times its usual rate"
                if usual >= 1
                else ""
            )
            reasons.append(f"live chat {rate or 'bursts out of near silence'}")
        return reasons
