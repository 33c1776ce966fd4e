"""Viewers' reactions as peaks of their own, or as evidence for the peaks of a recording."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from peakfinder.comments.audience.moment_affect import (
    AffectSource,
    check_affect,
    describe_affect,
    mean_affect,
)
from peakfinder.comments.audience.quotes import Quote, find_quotes
from peakfinder.comments.audience.reactions import KERNEL_RADIUS_S, Audience, Reaction
from peakfinder.comments.inputs.comment import Comment
from peakfinder.comments.inputs.reading import (
    CommentSources,
    comment_files,
    read_comments,
    shareable_notes,
    source_name,
)
from peakfinder.core import Episode, Findings, Peak, Seconds, WindowGrid, Words
from peakfinder.core.limits import MAX_SECONDS
from peakfinder.errors import InputError, quoted
from peakfinder.io.files import PathLike
from peakfinder.io.notes import Notes
from peakfinder.io.output import check_outputs
from peakfinder.io.times import clock
from peakfinder.ranking.finding import Evidence
from peakfinder.transcripts import read_transcript

_SAMPLES = 3  # comments quoted for a peak
_SAMPLE_LENGTH = 200  # characters


@dataclass(frozen=True)
class AudiencePeak(Peak):
    """A peak whose `text` is the first of its sample `comments`. Affect runs from -1 to 1."""

    valence: float | None
    arousal: float | None
    comments: tuple[str, ...]


def _samples(reactions: Sequence[Reaction]) -> tuple[str, ...]:
    texts = dict.fromkeys(" ".join(each.comment.text.split()) for each in reactions)
    shown = [text for text in texts if text][:_SAMPLES]
    return tuple(
        text if len(text) <= _SAMPLE_LENGTH else text[: _SAMPLE_LENGTH - 3] + "..."
        for text in shown
    )


def _one_video(
    sources: CommentSources, video: str | None, remedy: str, notes: Notes
) -> list[Comment]:
    """One video's comments and chat. Their files may give it two different names."""
    comments, name = read_comments(sources, allow_empty=True, notes=notes), source_name(sources)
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


def _note_uncertainties(
    comments: Sequence[Comment], offset: Seconds, name: str, notes: Notes
) -> None:
    """Say where the files leave the chat's times or the counts of likes uncertain."""
    origin = next((each.time_origin for each in comments if each.time_origin), None)
    if origin and not offset:
        notes.add(
            f"{name}: the chat's times count from {origin}. If the recording starts at another "
            "moment, shift them with --offset, or with --comments-offset in `find`.",
            first=True,
        )
    if unclear := sum(each.likes is None for each in comments):
        notes.add(f"{name}: {unclear:,} count(s) of likes cannot be read, and add no weight.")


def _video_duration(comments: Sequence[Comment]) -> Seconds | None:
    return next((each.duration for each in comments if each.duration), None)


def _no_reactions(words: Words | None) -> str:
    quoting = " or quotes what is said" if words else ""
    return f"No comment names a time within the video{quoting}, and there is no burst of live chat."


def _timed_words(transcript: PathLike | Words | None, notes: Notes) -> Words | None:
    if transcript is None or isinstance(transcript, Words):
        return transcript
    if isinstance(words := read_transcript(transcript, notes=notes), Words):
        return words
    raise InputError(
        f"{transcript}: the text has no times, so quotes cannot be placed in it. Give it to "
        "`find`, with its recording and --comments."
    )


def _quotes(comments: Sequence[Comment], words: Words | None, name: str) -> dict[str, list[Quote]]:
    """The quotes in each comment's text. A file's `name` is often the video's title."""
    texts = [each.text for each in comments if each.time is None]  # chat has its own times
    if not (words and texts):
        return {}
    return find_quotes(texts, words, [name, *{each.title for each in comments}])


def audience_evidence(
    comments: CommentSources,
    grid: WindowGrid,
    *,
    words: Words | None = None,
    name: str = "",
    offset: Seconds = 0.0,
    notes: Notes | None = None,
) -> Evidence:
    """The viewers' score for each window of the recording, to add to the ranker's.

    `words` and `name` are the recording's. `offset` is added to the times that comments name, and
    to the chat's.
    """
    notes = Notes() if notes is None else notes
    chosen = _one_video(comments, None, "Give a file with this recording's comments alone.", notes)
    _note_uncertainties(chosen, offset, source_name(comments), notes)
    length = _video_duration(chosen)
    if length and not offset and abs(length - grid.duration) > KERNEL_RADIUS_S:
        notes.add(
            f"{source_name(comments)}: the comments are on a video of {clock(length)}, and the "
            f"audio lasts {clock(grid.duration)}. Their times hold only if the two start together."
        )
    audience = Audience(chosen, grid.duration, quotes=_quotes(chosen, words, name), offset=offset)
    if not audience.strength.any():
        notes.add(f"{source_name(comments)}: {_no_reactions(words)}")

    seconds = audience.strongest_seconds(grid)

    def reason(row: int) -> str:
        second = seconds[row]
        texts = [each for each in audience.reactions_near(second) if each.words]
        sample = f': "{_samples(texts)[0]}"' if texts else ""
        return " and ".join(audience.reasons(second)) + sample

    # Only windows that hold a local maximum score, so that its flanks give no second peak.
    moments = np.minimum(audience.maxima, np.nextafter(grid.end[-1], 0))
    holds = np.searchsorted(moments, grid.end) > np.searchsorted(moments, grid.start)
    # A moment must hold what viewers mean: the window's first maximum.
    instants = np.append(moments, np.nan)[np.searchsorted(moments, grid.start)]
    return Evidence(audience.strength[seconds] * holds, reason, instants)


def audience_peaks(
    comments: CommentSources,
    *,
    k: int = 3,
    window: Seconds = 10.0,
    transcript: PathLike | Words | None = None,
    video: str | None = None,
    duration: Seconds | None = None,
    offset: Seconds = 0.0,
    affect: AffectSource | None = None,
    output: PathLike | None = None,
) -> Findings:
    """The `k` moments that viewers react to most, as `AudiencePeak`s centred on them.

    Given the video's `transcript`, a comment that quotes it counts at that moment. `video` chooses
    among several in a file. `offset` is added to the times of comments and chat. Times past
    `duration`, or past the end that the file gives, are ignored. `affect` says what rates the
    comments; the default is the shipped comment model where its extra is installed. `output` names
    a file in any of `find`'s formats.

    >>> for peak in audience_peaks("talk.info.json"):
    ...     print(peak.start, peak.valence, peak.comments)
    """
    from peakfinder import export

    if k < 1:
        raise InputError(f"-k must be at least 1, not {k}.")
    check_affect(affect)
    path = None if isinstance(transcript, Words) else transcript
    check_outputs({"peaks": output}, [*comment_files(comments), path])
    if output is not None:
        export.check_peaks_format(output)
    notes = Notes()
    chosen = _one_video(comments, video, "Choose one with --video.", notes)
    _note_uncertainties(chosen, offset, source_name(comments), notes)
    if duration is None and (length := _video_duration(chosen)):
        duration = length + offset
    if duration is not None and not 0 < duration <= MAX_SECONDS:
        raise InputError(
            f"A video's length must be above 0 and at most {MAX_SECONDS:,.0f} seconds, "
            f"not {duration:g}. Give it with --duration."
        )
    WindowGrid(0, window)  # refuses a window that is not positive
    words = _timed_words(transcript, notes)
    quotes = _quotes(chosen, words, Path(path or "").stem)
    audience = Audience(chosen, duration, quotes=quotes, offset=offset, window=window)
    grid = WindowGrid(audience.duration, window)
    moments = audience.top_moments(grid, k)
    near = [audience.reactions_near(second) for _, second in moments]
    texts = [[each.words for each in reactions] for reactions in near]
    affects = mean_affect(texts, [each.text for each in chosen], affect, notes)
    peaks: list[Peak] = []
    for (row, second), reactions, (valence, arousal) in zip(moments, near, affects, strict=True):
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
    scores = audience.strength[audience.strongest_seconds(grid)]
    if not peaks:
        notes.add(_no_reactions(words))
    findings = Findings(tuple(peaks), episode, grid, scores, shareable_notes(notes, comments, path))
    if output is not None:
        export.write_peaks(findings, output, notes=notes)
    return findings
