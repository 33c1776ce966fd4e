"""Who speaks when, and who says each word, from all that the user gave."""

from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, NamedTuple, Self

from peakfinder.analysis.coverage import note_uncovered, transcribed
from peakfinder.analysis.inputs import Inputs
from peakfinder.analysis.speakers.naming import named_after_words, with_named_words
from peakfinder.analysis.speakers.turns import with_given_turns, with_turns
from peakfinder.core import Analysis, Turns, step_at, step_count
from peakfinder.core.series import in_ranges
from peakfinder.errors import InputError
from peakfinder.io.times import clock

if TYPE_CHECKING:
    from peakfinder.analysis.speakers.diarization import Embed, Voices


class SpeakerInputs(NamedTuple):
    """What `--turns` and `--speaker-model` name."""

    turns: Turns | None
    embed: "Embed | None"

    @classmethod
    def of(cls, inputs: Inputs) -> Self:
        settings, turns, embed = inputs.settings, None, None
        if settings.turns:
            from peakfinder.transcripts.turns import read_turns

            turns = read_turns(settings.turns, media=inputs.media, notes=inputs.notes)
        if settings.speaker_model and inputs.recording:
            from peakfinder.analysis.speakers.diarization import SpeakerModel

            embed = partial(SpeakerModel(settings.speaker_model).embed, inputs.recording.excerpts)
        return cls(turns, embed)


def with_speakers(
    analysis: Analysis, voices: "Voices | None", given: SpeakerInputs, inputs: Inputs
) -> Analysis:
    """The analysis with its turns, and a speaker for every word."""
    count, wanted, notes = step_count(analysis.duration), inputs.settings.num_speakers, inputs.notes
    if analysis.words and inputs.transcript is not None:
        problem = f"{inputs.transcript_name} has no words"
        note_uncovered(analysis, transcribed(analysis.words, count), problem, notes)
    if given.turns is None:
        analysis = with_turns(analysis, voices, num_speakers=wanted, embed=given.embed)
        if wanted not in (None, found := len(analysis.turns.speakers)):
            notes.add(f"--num-speakers is {wanted}, but the names, tracks and speech give {found}.")
        return with_named_words(analysis)
    name, turns = inputs.settings.turns, given.turns[given.turns.start < analysis.duration]
    if not len(turns):
        raise InputError(f"{name}: it has no turn before the end, at {clock(analysis.duration)}.")
    if late := len(given.turns) - len(turns):
        notes.add(f"{name}: {late} turn(s) lie past the end at {clock(analysis.duration)}.")
    covered = in_ranges(step_at(turns.start), step_at(turns.end) + 1, count)
    note_uncovered(analysis, covered, f"{name} has no turn", notes)
    analysis = with_given_turns(analysis, turns)
    return with_named_words(replace(analysis, turns=named_after_words(analysis.turns, analysis)))
