"""The moments that viewers react to, from the times that comments name and from live chat.

Nothing here is fitted to data, and a video's replay curve is never read.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import log1p
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from peakfinder.comments.audience_affect import check_affect, describe_affect, mean_affect
from peakfinder.comments.audience_times import named_times
from peakfinder.comments.inputs import Comment, Sources, comment_files, named, read_comments
from peakfinder.core import Episode, Findings, Peak, Seconds, WindowGrid
from peakfinder.core.limits import MAX_SECONDS
from peakfinder.errors import InputError, quoted
from peakfinder.io.files import PathLike
from peakfinder.io.notes import Notes
from peakfinder.io.output import check_outputs
from peakfinder.io.times import clock
from peakfinder.ranking import Evidence
from peakfinder.ranking.picking import top_windows

SPREAD = 5  # seconds: the standard deviation of the times that viewers give for one moment
_REACH = 3 * SPREAD
REPLY_WEIGHT = 0.5  # a reply tends to echo its thread
CHAT_LAG = 5.0  # seconds for the stream to arrive and a reaction to be typed
_CHAT_CONTEXT = 150  # seconds on either side, over which the chat's usual rate is taken
_CHAT_NOISE = 2.0  # standard deviations above that rate, up to which a rise is chance
_GREETINGS, _LONG_STREAM = 30.0, 600.0  # seconds; a long stream's chat opens by saying hello
_SAMPLES, _SAMPLE_LENGTH = 3, 200
_NOTHING = "No comment names a time within the video, and there is no burst of live chat."


@dataclass(frozen=True)
class AudiencePeak(Peak):
    """A peak whose `text` is the first of its sample `comments`. Affect runs from -1 to 1."""

    valence: float | None
    arousal: float | None
    comments: tuple[str, ...]


class Reaction(NamedTuple):
    """A comment or chat message, at one moment that it is about."""

    time: Seconds
    weight: float
    comment: Comment
    words: str  # what it says beside the time


def _reactions(comments: Sequence[Comment], duration: Seconds) -> Iterator[Reaction]:
    """A comment has one vote, shared among its times, and more for each e-fold of likes."""
    greetings = _GREETINGS * any((each.time or 0) > _LONG_STREAM for each in comments)
    for comment in comments:
        if comment.time is not None:
            if greetings <= comment.time <= duration + CHAT_LAG:
                yield Reaction(max(comment.time - CHAT_LAG, 0), 1, comment, comment.text)
            continue
        times, words = named_times(comment.text)
        vote = (1 + log1p(comment.likes)) * (REPLY_WEIGHT if comment.reply else 1)
        for time in times:
            if time <= duration:
                yield Reaction(time, vote / len(times), comment, words)


class Audience:
    """How strongly one video's viewers react, second by second."""

    def __init__(
        self, comments: Sequence[Comment], duration: Seconds | None, window: Seconds = 0
    ) -> None:
        found = _reactions(comments, duration or MAX_SECONDS)
        self.reactions = sorted(found, key=lambda each: each.time)
        self.times = np.array([each.time for each in self.reactions])
        # Where the length is unknown, there is room to centre a window on the last moment.
        room = float(self.times.max(initial=0)) + max(2 * SPREAD, window / 2 + 1)
        self.duration = duration or min(room, MAX_SECONDS)
        in_chat = np.array([each.comment.time is not None for each in self.reactions], bool)
        weights = np.array([each.weight for each in self.reactions])
        votes, self.chat = self._density(weights * ~in_chat), self._density(weights * in_chat)

        context = sliding_window_view(
            np.pad(self.chat, _CHAT_CONTEXT, "reflect"), 2 * _CHAT_CONTEXT + 1
        )
        self.usual_chat = np.median(context[:, :: 2 * SPREAD], axis=1)
        # Under a Gaussian kernel of height 1, a Poisson count's variance is its mean / sqrt 2.
        surprise = (self.chat - self.usual_chat) / np.sqrt(self.usual_chat / np.sqrt(2) + 1)
        self.bursts = np.maximum(surprise - _CHAT_NOISE, 0)
        # On the scale of the ranker's log odds: a lone comment gives about 1.4, and ten give 4.8.
        self.strength = 2 * np.log1p(votes / (1 + np.median(votes)) + self.bursts)
        padded = np.pad(self.strength, 1)
        self.maxima = np.flatnonzero((self.strength > padded[:-2]) & (self.strength >= padded[2:]))

    def _density(self, weights: np.ndarray) -> np.ndarray:
        seconds = round(self.duration) + 1
        counts = np.bincount(np.rint(self.times).astype(int), weights, seconds)
        offsets = np.arange(-_REACH, _REACH + 1)
        kernel = np.exp(-0.5 * (offsets / SPREAD) ** 2)
        return np.convolve(counts, kernel)[_REACH : _REACH + seconds]

    def strongest(self, grid: WindowGrid) -> np.ndarray:
        """For each window, its strongest second that is not within SPREAD of an edge."""
        middles = np.rint((grid.start + grid.end) / 2).astype(int)
        reach = max(int(min(grid.window, self.duration) / 2 - SPREAD), 0)
        seconds, window = np.unique(middles, return_inverse=True)
        firsts = np.maximum(seconds - reach, 0)
        spans = zip(firsts.tolist(), (seconds + reach + 1).tolist(), strict=True)
        return (firsts + [self.strength[first:stop].argmax() for first, stop in spans])[window]

    def moments(self, grid: WindowGrid, k: int) -> list[tuple[int, int]]:
        """The row and second of the `k` highest local maxima; a maximum's flanks are no moments."""
        seconds = self.maxima[np.argsort(self.strength[self.maxima], kind="stable")]
        middles = (grid.start + grid.end) / 2
        rows = np.searchsorted((middles[:-1] + middles[1:]) / 2, seconds)
        best = dict(zip(rows.tolist(), seconds.tolist(), strict=True))  # a row's strongest is last
        scores = np.full(len(grid), np.nan)
        scores[list(best)] = self.strength[list(best.values())]
        return [(row, best[row]) for row in top_windows(scores, grid, k)]

    def around(self, second: int) -> list[Reaction]:
        """The reactions that make up the strength at a second, the most telling first."""
        first, stop = np.searchsorted(self.times.round(), [second - _REACH, second + _REACH + 1])
        near = self.reactions[first:stop]
        near = [each for each in near if each.comment.time is None or self.bursts[second] > 0]
        near = [each for each in near if abs(each.time - second) <= 2 * SPREAD] or near
        echoes = Counter(each.words for each in near)
        return sorted(near, key=lambda each: (not each.words, -each.weight, -echoes[each.words]))

    def reasons(self, second: int) -> list[str]:
        """In plain words, who reacts at a second."""
        near = self.around(second)
        naming = {id(each.comment): each.comment for each in near if each.comment.time is None}
        reasons = []
        if count := len(naming):
            likes = sum(comment.likes for comment in naming.values())
            liked = f" ({likes:,} like{'s' * (likes > 1)})" if likes else ""
            subject = "1 comment names" if count == 1 else f"{count:,} comments name"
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


def _samples(reactions: Sequence[Reaction]) -> tuple[str, ...]:
    texts = dict.fromkeys(" ".join(each.comment.text.split()) for each in reactions)
    shown = [text for text in texts if text][:_SAMPLES]
    return tuple(
        text if len(text) <= _SAMPLE_LENGTH else text[: _SAMPLE_LENGTH - 3] + "..."
        for text in shown
    )


def _one_video(sources: Sources, video: str | None, remedy: str, notes: Notes) -> list[Comment]:
    """A video's comments and its chat come in separate files, which may name it differently."""
    comments, name = read_comments(sources, allow_empty=True, notes=notes), named(sources)
    videos = list(dict.fromkeys(each.video for each in comments))
    listed = ", ".join(map(quoted, videos[:5])) + ", ..." * (len(videos) > 5)
    if video is not None:
        if video not in videos:
            raise InputError(f"{name}: no comments are on {quoted(video)}. It has {listed}.")
        return [each for each in comments if each.video == video]
    kinds = Counter(chat for chat, _ in {(each.time is not None, each.video) for each in comments})
    if any(count > 1 for count in kinds.values()):
        raise InputError(f"{name}: the comments are on {len(videos)} videos ({listed}). {remedy}")
    return comments


def _length(comments: Sequence[Comment]) -> Seconds | None:
    return next((each.duration for each in comments if each.duration), None)


def audience_evidence(
    comments: Sources, grid: WindowGrid, *, notes: Notes | None = None
) -> Evidence:
    """What the viewers add to each window of the recording that they comment on."""
    notes = Notes() if notes is None else notes
    chosen = _one_video(comments, None, "Give a file with this recording's comments alone.", notes)
    length = _length(chosen)
    if length and abs(length - grid.duration) > _REACH:
        notes.add(
            f"{named(comments)}: the comments are on a video of {clock(length)}, and the audio "
            f"lasts {clock(grid.duration)}. Their times hold only if the two start together."
        )
    audience = Audience(chosen, grid.duration)
    if not audience.strength.any():
        notes.add(f"{named(comments)}: {_NOTHING}")

    seconds = audience.strongest(grid)

    def reason(row: int) -> str:
        second = seconds[row]
        said = [each for each in audience.around(second) if each.words]
        sample = f': "{_samples(said)[0]}"' if said else ""
        return " and ".join(audience.reasons(second)) + sample

    # Only windows that hold a moment gain, or its flank could come out as a second peak.
    moments = np.minimum(audience.maxima, np.nextafter(grid.end[-1], 0))
    holds = np.searchsorted(moments, grid.end) > np.searchsorted(moments, grid.start)
    return Evidence(audience.strength[seconds] * holds, reason)


def audience_peaks(
    comments: Sources,
    *,
    k: int = 3,
    window: Seconds = 10.0,
    video: str | None = None,
    duration: Seconds | None = None,
    affect: str | None = None,
    output: PathLike | None = None,
) -> Findings:
    """The `k` moments that viewers react to most, as `AudiencePeak`s centred on them.

    `video` chooses among several in a file. Times past `duration`, or past the length that the
    file gives, are ignored. `affect` is "model" or "lexicon"; the default is the shipped comment
    model where its extra is installed. `output` names a file in any of `find`'s formats.

    >>> for peak in audience_peaks("talk.info.json"):
    ...     print(peak.start, peak.valence, peak.comments)
    """
    from peakfinder import export

    if k < 1:
        raise InputError(f"-k must be at least 1, not {k}.")
    check_affect(affect)
    check_outputs({"peaks": output}, comment_files(comments))
    if output is not None:
        export.check_peaks_format(output)
    notes = Notes()
    chosen = _one_video(comments, video, "Choose one with --video.", notes)
    if duration is None:
        duration = _length(chosen)
    if duration is not None and not 0 < duration <= MAX_SECONDS:
        raise InputError(
            f"A video's length must be above 0 and at most {MAX_SECONDS:,.0f} seconds, "
            f"not {duration:g}. Give it with --duration."
        )
    WindowGrid(0, window)  # refuses a window that is not positive
    audience = Audience(chosen, duration, window)
    grid = WindowGrid(audience.duration, window)
    moments = audience.moments(grid, k)
    near = [audience.around(second) for _, second in moments]
    said = [[each.words for each in reactions] for reactions in near]
    felt = mean_affect(said, [each.text for each in chosen], affect, notes)
    peaks: list[Peak] = []
    for (row, second), reactions, (valence, arousal) in zip(moments, near, felt, strict=True):
        samples = _samples(reactions)
        peaks.append(
            AudiencePeak(
                rank=len(peaks) + 1,
                start=float(grid.start[row]),
                end=float(grid.end[row]),
                score=round(float(audience.strength[second]), 2),
                speaker=None,
                text=samples[0] if samples else "",
                reasons=(*audience.reasons(second), *describe_affect(valence, arousal)),
                valence=valence,
                arousal=arousal,
                comments=samples,
            )
        )
    episode = Episode(chosen[0].video if chosen else "", audience.duration)
    scores = audience.strength[audience.strongest(grid)]
    if not peaks:
        notes.add(_NOTHING)
    findings = Findings(tuple(peaks), episode, grid, scores, tuple(notes))
    if output is not None:
        export.write_peaks(findings, output)
    return findings
