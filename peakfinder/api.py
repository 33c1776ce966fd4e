"""`find`, `extract` and `words`: each command as one function."""

import json
import os
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from peakfinder import __version__
from peakfinder.analysis.pipeline import Audio, Transcript, load_episode, open_inputs, timed_words
from peakfinder.core import Episode, Findings, Table, WindowGrid
from peakfinder.errors import InputError
from peakfinder.features import extraction
from peakfinder.io.files import PathLike
from peakfinder.io.notes import note
from peakfinder.io.output import check_folder, check_outputs, replacing
from peakfinder.io.tables.writing import check_table_format, write_table
from peakfinder.settings import Settings

if TYPE_CHECKING:
    import pandas as pd

    from peakfinder.ranking.model import Model


def find(
    audio: Audio | Transcript | None = None,
    transcript: Transcript | None = None,
    *,
    k: int = 3,
    sample_rate: float | None = None,
    model: "PathLike | Model | None" = None,
    comments: PathLike | None = None,
    output: PathLike | None = None,
    report: PathLike | None = None,
    plot: PathLike | None = None,
    clips: PathLike | None = None,
    fps: float | str | None = None,
    timeline_start: str | None = None,
    **settings: Any,
) -> Findings:
    """The `k` moments of highest affective intensity, best first, each with its reasons.

    `audio` is a file, several files with one speaker each, or an array with its `sample_rate`.
    The audio or the transcript may come alone. `model` is a file from `train`, and `comments` a
    file of viewers' comments. `output`, `report`, `plot` and `clips` name what to write. The other
    keywords are the fields of `Settings`.

    >>> for peak in find("interview.ogg", "interview.srt"):
    ...     print(peak.start, peak.speaker, peak.reasons)
    """
    from peakfinder import export, ranking
    from peakfinder.ranking.model import load_model, shipped_model

    if k < 1:
        raise InputError(f"-k must be at least 1, not {k}.")
    loaded = load_model(model) if isinstance(model, str | os.PathLike) else model or shipped_model()
    learned = {"window": loaded.window, "hop": loaded.hop, "lexicon": loaded.about.get("lexicon")}
    merged: dict[str, Any] = learned | settings
    chosen = Settings(**merged)
    recording, transcript = open_inputs(audio, transcript, chosen, sample_rate)
    if transcript or chosen.transcribe:
        loaded.check_lexicon(settings.get("lexicon"))
    media = recording.paths if recording else ()
    check_outputs(
        {"peaks": output, "report": report, "figure": plot},
        [*media, transcript, model, comments, chosen.lexicon],
    )
    if output is not None:
        export.check_peaks_format(output)
    if fps is not None:
        from peakfinder.export.timecode import parse_rate

        parse_rate(fps)
    if plot is not None:
        from peakfinder.export.plot import check_plot_format

        check_plot_format(plot)
    if clips is not None and recording is None:
        raise InputError("--clips cuts clips from a recording. Give it as well.")
    if clips is not None:
        check_folder(clips)
    WindowGrid(recording.duration if recording else 0, chosen.window, chosen.hop)

    episode = load_episode(recording, transcript, chosen)
    grid = WindowGrid(episode.duration, chosen.window, chosen.hop)
    evidence = None
    if comments is not None:
        from peakfinder.comments.audience import audience_evidence

        evidence = audience_evidence(comments, grid)
    findings = ranking.find_peaks(episode, grid, k=k, model=loaded, evidence=evidence)
    for message in findings.notes:
        note(message)

    if output is not None:
        export.write_peaks(findings, output, fps=fps, timeline_start=timeline_start)
    if report is not None:
        from peakfinder.report import write_report

        write_report(findings, report, recording)
    if plot is not None:
        from peakfinder.export.plot import write_plot

        write_plot(findings, plot)
    if clips is not None:
        from peakfinder.export.clips import write_clips

        write_clips(findings, clips, recording)
    return findings


def extract(
    audio: Audio | Transcript | None = None,
    transcript: Transcript | None = None,
    *,
    per: str = "window",
    sample_rate: float | None = None,
    output: PathLike | None = None,
    record: PathLike | None = None,
    **settings: Any,
) -> "pd.DataFrame":
    """The features of Jochems et al. (2010), a row `per` "window" or "utterance".

    `per="frame"` gives the 10 ms contours instead. The result's `attrs` hold the version and the
    settings, adapted pitch ranges included; `record` writes them as JSON. Inputs are as in `find`.

    >>> extract("interview.ogg", "interview.srt", window=5).pitch_mean.max()
    """
    import pandas as pd

    chosen = Settings(**settings)
    table, used = extract_table(audio, transcript, chosen, per, sample_rate, output, record)
    frame = pd.DataFrame(table)
    frame.attrs.update(used.items())
    return frame


def extract_table(
    audio: Audio | Transcript | None,
    transcript: Transcript | None,
    settings: Settings,
    per: str = "window",
    sample_rate: float | None = None,
    output: PathLike | None = None,
    record: PathLike | None = None,
) -> tuple[Table, dict[str, Any]]:
    """`extract` without pandas, whose import takes as long as measuring an hour of audio."""
    recording, transcript = open_inputs(audio, transcript, settings, sample_rate)
    media = recording.paths if recording else ()
    check_outputs({"features": output, "record": record}, [*media, transcript, settings.lexicon])
    if output is not None:
        check_table_format(output)
    if per not in ("window", "utterance", "frame"):
        raise InputError(f"--per must be window, utterance or frame, not {per!r}.")
    if per == "frame" and recording is None:
        raise InputError(f"{transcript}: --per frame needs the recording as well.")
    if per == "utterance" and transcript is None and not settings.transcribe:
        raise InputError("--per utterance needs a transcript, or --transcribe.")
    WindowGrid(recording.duration if recording else 0, settings.window, settings.hop)

    episode = load_episode(recording, transcript, settings)
    if per == "window":
        table = extraction.window_rows(
            episode, WindowGrid(episode.duration, settings.window, settings.hop)
        )
    else:
        table = (
            extraction.utterance_rows(episode)
            if per == "utterance"
            else extraction.frame_rows(episode)
        )
    used = _record(episode, settings)
    if output is not None:
        write_table(table, output)
    if record is not None:
        with replacing(record) as draft:
            draft.write_text(json.dumps(used, indent=2, default=str) + "\n", encoding="utf-8")
    return table, used


def _record(episode: Episode, settings: Settings) -> dict[str, Any]:
    return {
        "peakfinder": __version__,
        "format_version": 1,
        "media": [path.name for path in episode.media],
        "duration": episode.duration,
        "language": episode.words.language if episode.words is not None else None,
        "pitch_ranges": [
            {"voice": each.speaker, "floor_hz": span[0], "ceiling_hz": span[1]}
            for each in episode.contours
            if (span := each.pitch_range_hz)
        ],
        "settings": asdict(settings),
    }


def words(
    transcript: PathLike,
    *,
    audio: Audio | None = None,
    sample_rate: float | None = None,
    output: PathLike | None = None,
    **settings: Any,
) -> "pd.DataFrame":
    """What was read from a transcript: start, end, speaker and word.

    Text without times is aligned to `audio`.

    >>> words("interview.srt").groupby("speaker").size()
    """
    import pandas as pd

    return pd.DataFrame(words_table(transcript, audio, Settings(**settings), sample_rate, output))


def words_table(
    transcript: PathLike,
    audio: Audio | None,
    settings: Settings,
    sample_rate: float | None = None,
    output: PathLike | None = None,
) -> Table:
    """`words` without pandas."""
    recording, _ = open_inputs(audio, transcript, settings, sample_rate)
    check_outputs({"words": output}, [*(recording.paths if recording else ()), transcript])
    if output is not None:
        check_table_format(output)
    table = extraction.word_rows(timed_words(transcript, recording, settings))
    if output is not None:
        write_table(table, output)
    return table
