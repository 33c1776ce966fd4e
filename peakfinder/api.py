"""The commands that work on one recording, each as one function."""

import json
from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import TYPE_CHECKING, Any, NamedTuple, Unpack

from peakfinder import __version__
from peakfinder.analysis import storage
from peakfinder.analysis.inputs import Audio, FirstInput, Inputs, Transcript, recording_of
from peakfinder.analysis.pipeline import Needs, analyse_inputs
from peakfinder.core import Analysis, Findings, Table, WindowGrid, Words
from peakfinder.core.peaks import check_k
from peakfinder.errors import InputError
from peakfinder.features import extraction
from peakfinder.io.files import PathLike
from peakfinder.io.notes import Notes
from peakfinder.io.output import Drafts, check_outputs, check_suffix, write_text
from peakfinder.io.overwriting import remember_written
from peakfinder.io.tables.writing import check_table_format, write_table
from peakfinder.settings import Settings, SettingsKeywords, takes_settings

if TYPE_CHECKING:
    import pandas as pd

    from peakfinder.ranking.model import Model

RECORD_VERSION = 1


class TableResult(NamedTuple):
    """A table and its `attrs`. Commands print it without pandas, which is slow to import."""

    table: Table
    attrs: dict[str, Any]

    def to_frame(self) -> "pd.DataFrame":
        import pandas as pd

        frame = pd.DataFrame(self.table)
        frame.attrs.update(self.attrs.items())
        return frame


@takes_settings
def analyse(
    audio: FirstInput = None,
    transcript: Transcript | None = None,
    *,
    sample_rate: float | None = None,
    output: PathLike | None = None,
    **settings: Unpack[SettingsKeywords],
) -> Analysis:
    """All that is known of a recording. `find` and `extract` take it, and then decode nothing.

    `output` is a .npz file to save it in, for `load_analysis`. Inputs are as in `find`.

    >>> analysis = analyse("interview.ogg", "interview.srt")
    >>> find(analysis, k=5), extract(analysis, window=2)
    """
    inputs = Inputs(audio, transcript, Settings(**settings), sample_rate=sample_rate)
    check_outputs({"analysis": output}, inputs.files)
    if output is not None:
        check_suffix(output, "an analysis", [storage.SUFFIX])
    analysis = analyse_inputs(inputs)
    if output is not None:
        storage.save_analysis(analysis, output)
    return analysis


@takes_settings
def find(
    audio: FirstInput = None,
    transcript: Transcript | None = None,
    *,
    k: int = 3,
    length: str | tuple[float, float] | None = None,
    sample_rate: float | None = None,
    model: "PathLike | Model | None" = None,
    comments: PathLike | None = None,
    comments_offset: float = 0.0,
    output: PathLike | None = None,
    report: PathLike | None = None,
    plot: PathLike | None = None,
    clips: PathLike | None = None,
    reel: PathLike | None = None,
    fps: float | str | None = None,
    timeline_start: str | None = None,
    **settings: Unpack[SettingsKeywords],
) -> Findings:
    """The `k` moments of highest affective intensity, best first, each with its reasons.

    A moment is whole sentences, with a `length` between two numbers of seconds: 5 and 20 by
    default. Given a `window`, each peak is one window of that length instead.

    `audio` is a file, several files with one speaker each, an array with its `sample_rate`, or an
    analysis. The audio or the transcript may come alone. `model` is a file from `train`, and
    `comments` a file of viewers' comments, to whose times `comments_offset` is added. `output`,
    `report`, `plot`, `clips` and `reel` name what to write. Other keywords are those of `Settings`.

    >>> for peak in find("interview.ogg", "interview.srt"):
    ...     print(peak.start, peak.speaker, peak.reasons)
    """
    from peakfinder.export.outputs import PeakOutputs
    from peakfinder.ranking.finding import find_peaks
    from peakfinder.ranking.model import chosen_model
    from peakfinder.ranking.moment_spans import chosen_length

    check_k(k)
    ranking_model, notes = chosen_model(model), Notes()
    chosen = ranking_model.settings(settings)
    lengths = chosen_length(length, window="window" in settings)
    inputs = Inputs(audio, transcript, chosen, sample_rate=sample_rate)
    if inputs.transcript is not None or inputs.analysis is not None or chosen.transcribe:
        ranking_model.check_lexicon(settings.get("lexicon"), notes)
    outputs = PeakOutputs(output, report, plot, clips, reel, fps, timeline_start)
    outputs.check(inputs, [model, comments, chosen.lexicon])
    _check_grid(inputs)

    analysis = analyse_inputs(inputs)
    grid, evidence = WindowGrid(analysis.duration, chosen.window, chosen.hop), None
    if comments is not None:
        from peakfinder.comments.audience import audience_evidence

        evidence = audience_evidence(
            comments,
            grid,
            words=analysis.words,
            name=analysis.id,
            offset=comments_offset,
            notes=notes,
        )
    findings = find_peaks(
        analysis, grid, k=k, length=lengths, model=ranking_model, evidence=evidence
    )
    notes.extend(findings.notes[len(analysis.notes) :])
    recording = recording_of(analysis, inputs, notes) if report or clips or reel else None
    findings = replace(findings, notes=analysis.notes + notes.shareable([comments, chosen.lexicon]))
    with Drafts() as drafts:
        outputs.write(findings, recording, drafts, notes)
        if report is not None:
            from peakfinder.report import write_report

            write_report(findings, report, recording, drafts)
    return replace(findings, notes=analysis.notes + notes.shareable([comments, chosen.lexicon]))


def _check_grid(inputs: Inputs) -> None:
    """Refuse too many windows before the long work."""
    duration = inputs.recording.duration if inputs.recording else 0
    WindowGrid(duration, inputs.settings.window, inputs.settings.hop)


@takes_settings
def extract(
    audio: FirstInput = None,
    transcript: Transcript | None = None,
    *,
    features: str | Sequence[str] = "paper",
    per: str = "window",
    sample_rate: float | None = None,
    output: PathLike | None = None,
    record: PathLike | None = None,
    **settings: Unpack[SettingsKeywords],
) -> "pd.DataFrame":
    """Features, a row `per` "window" or "utterance".

    `features` is "paper" for those of Jochems et al. (2010), "affect" for arousal, or both in a
    list. `per="frame"` gives the 10 ms contours instead. The result's `attrs` hold the notes, the
    version and the settings, adapted pitch ranges included; `record` writes them as JSON. Inputs
    are as in `find`.

    >>> extract("interview.ogg", "interview.srt", window=5).pitch_mean.max()
    """
    inputs = Inputs(audio, transcript, Settings(**settings), sample_rate=sample_rate)
    return feature_rows(inputs, features=features, per=per, output=output, record=record).to_frame()


def feature_rows(
    inputs: Inputs,
    *,
    features: str | Sequence[str],
    per: str,
    output: PathLike | None,
    record: PathLike | None,
) -> TableResult:
    """`extract` without pandas."""
    settings = inputs.settings
    check_outputs({"features": output, "record": record}, [*inputs.files, settings.lexicon])
    if output is not None:
        check_table_format(output)
    if record is not None:
        check_suffix(record, "a record", [".json"])
    sets = [features] if isinstance(features, str) else list(features)
    if not sets or not set(sets) <= set(extraction.FEATURE_CHOICES):
        raise InputError(
            f"--features must be {' or '.join(extraction.FEATURE_CHOICES)}, not {features!r}."
        )
    if per not in ("window", "utterance", "frame"):
        raise InputError(f"--per must be window, utterance or frame, not {per!r}.")
    if per == "frame" and sets != ["paper"]:
        raise InputError(
            "--per frame gives the contours. For arousal over time, use a short --window."
        )
    _check_grid(inputs)
    needs = Needs.PROSODY | Needs.RATINGS if "paper" in sets else Needs.NOTHING
    needs |= Needs.AROUSAL if "affect" in sets else Needs.NOTHING
    analysis = analyse_inputs(inputs, needs | Needs.NAMES if per == "utterance" else needs)
    if per == "window":
        grid = WindowGrid(analysis.duration, settings.window, settings.hop)
        table = extraction.window_table(analysis, grid, sets)
    elif per == "utterance":
        table = extraction.utterance_table(analysis, sets)
    else:
        table = extraction.frame_table(analysis)
    rows = TableResult(table, _record(analysis, settings))
    with Drafts() as drafts:
        if output is not None:
            write_table(rows.table, output, drafts)
        if record is not None:
            write_text(record, json.dumps(rows.attrs, indent=2, default=str) + "\n", drafts)
    return rows


def _record(analysis: Analysis, settings: Settings) -> dict[str, Any]:
    return {
        "peakfinder": __version__,
        "format_version": RECORD_VERSION,
        "notes": list(analysis.notes),
        "media": [path.name for path in analysis.media],
        "duration": analysis.duration,
        "language": analysis.words.language if analysis.words is not None else None,
        "pitch_ranges": [
            {"voice": each.speaker, "floor_hz": span[0], "ceiling_hz": span[1]}
            for each in analysis.contours
            if (span := each.pitch_range_hz)
        ],
        "settings": asdict(settings),
    }


@takes_settings
def words(
    transcript: PathLike,
    *,
    audio: Audio | None = None,
    sample_rate: float | None = None,
    output: PathLike | None = None,
    **settings: Unpack[SettingsKeywords],
) -> "pd.DataFrame":
    """What was read from a transcript: start, end, speaker and word. `attrs` holds the notes.

    Text without times is aligned to `audio`.

    >>> words("interview.srt").groupby("speaker").size()
    """
    inputs = Inputs(audio, transcript, Settings(**settings), sample_rate=sample_rate)
    return word_rows(inputs, output=output).to_frame()


def word_rows(inputs: Inputs, *, output: PathLike | None) -> TableResult:
    """`words` without pandas."""
    check_outputs({"words": output}, inputs.files)
    if output is not None:
        check_table_format(output)
    analysis = analyse_inputs(inputs, Needs.NAMES)
    if analysis.words is None:
        raise InputError(f"{inputs.files[0]}: this is no transcript. `transcribe` makes one.")
    table = extraction.word_table(analysis.words)
    if output is not None:
        write_table(table, output)
        remember_written(output, "words")
    return TableResult(table, {"notes": list(analysis.notes)})


@takes_settings
def transcribe(
    audio: Audio,
    *,
    output: PathLike | None = None,
    sample_rate: float | None = None,
    **settings: Unpack[SettingsKeywords],
) -> Words:
    """The timed words of a recording, by Whisper. `find` and `extract` take them as a transcript.

    `audio` is a file, several files with one speaker each, or an array with its `sample_rate`.
    `output` is a .json, .srt, .vtt, .txt or .csv file to write. The language is detected unless it
    is given. The result's `notes` are those of the run.

    >>> " ".join(transcribe("interview.ogg").within(0, 10).text)
    """
    from peakfinder.export.transcript import check_transcript_format, write_transcript

    chosen = replace(Settings(**settings), transcribe=True)
    inputs = Inputs(audio, None, chosen, sample_rate=sample_rate)
    if output is not None:
        check_transcript_format(output)
    check_outputs({"words": output}, inputs.files)
    analysis = analyse_inputs(inputs, Needs.NAMES)
    assert analysis.words is not None
    recognised = replace(analysis.words, notes=analysis.notes)
    if output is not None:
        write_transcript(recognised, output)
        remember_written(output, "words")
    return recognised


@takes_settings
def speakers(
    audio: FirstInput = None,
    transcript: Transcript | None = None,
    *,
    sample_rate: float | None = None,
    output: PathLike | None = None,
    **settings: Unpack[SettingsKeywords],
) -> "pd.DataFrame":
    """Who speaks when: start, end and speaker, a row per turn. `attrs` holds the notes.

    `output` is a .csv, .rttm, .TextGrid or .eaf file to write. Inputs are as in `find`.

    >>> speakers("interview.ogg", names=["Ana", "Ben"])
    """
    inputs = Inputs(audio, transcript, Settings(**settings), sample_rate=sample_rate)
    return span_rows(inputs, "turns", output=output).to_frame()


@takes_settings
def sounds(
    audio: FirstInput = None,
    transcript: Transcript | None = None,
    *,
    sample_rate: float | None = None,
    output: PathLike | None = None,
    **settings: Unpack[SettingsKeywords],
) -> "pd.DataFrame":
    """Laughter, crying, screams, applause, coughs and music: start, end, sound and confidence.

    `output` is a .csv, .TextGrid or .eaf file to write. Inputs are as in `find`.

    >>> sounds("interview.ogg").query("sound == 'laughter'")
    """
    inputs = Inputs(audio, transcript, Settings(**settings), sample_rate=sample_rate)
    return span_rows(inputs, "sounds", output=output).to_frame()


def span_rows(inputs: Inputs, kind: str, *, output: PathLike | None) -> TableResult:
    """`speakers`, whose `kind` is "turns", or `sounds` without pandas."""
    from peakfinder.export import turns

    check_outputs({kind: output}, inputs.files)
    if output is not None:
        turns.check_spans_format(output, kind)
    analysis = analyse_inputs(inputs, Needs.TURNS if kind == "turns" else Needs.SOUNDS)
    table = turns.turns_table(analysis) if kind == "turns" else turns.sounds_table(analysis)
    notes = Notes()
    if kind == "turns" and not len(analysis.turns):
        notes.add("No speech was found." if analysis.contours else "The transcript names nobody.")
    if output is not None:
        turns.write_spans(table, analysis, output, kind)
        remember_written(output, kind)
    return TableResult(table, {"notes": [*analysis.notes, *notes]})
