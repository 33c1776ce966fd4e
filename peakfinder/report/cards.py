"""What the report shows of each peak: its sound, its picture, its words and its verdicts."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from peakfinder.core import (
    FRAMES_PER_STEP,
    Analysis,
    Findings,
    Peak,
    Span,
    Words,
    frame_at,
    step_at,
)
from peakfinder.core.contours import hertz
from peakfinder.features.moments import quoted_turns
from peakfinder.features.speaker_steps import SpeakerSteps
from peakfinder.features.wording import EMOTIVE_INTENSITY
from peakfinder.io.parallel import cores
from peakfinder.io.progress import progress
from peakfinder.io.tables.writing import csv_text
from peakfinder.lexicon import affect_intensity
from peakfinder.report import media
from peakfinder.report.drawing import WIDTH, Scale, Tick, clock_ticks, line, pitch_ticks

if TYPE_CHECKING:
    from peakfinder.audio import Recording

# All set by hand.
_LEAD_IN, _TAIL = 2.0, 1.0  # seconds heard before and after a peak
_LONGEST_PLAYED = 600.0  # seconds of a very long window that a card plays
_PITCH_POINTS = 800  # of one curve, at most
_PITCH_BREAK_OCTAVES = 1 / 3  # a larger leap is a tracking error or a new syllable, and not drawn
_PAGE_PIXELS = 20_000  # the width of all spectrograms together, so many peaks get coarser ones
_SPECTROGRAM_PIXELS = (300, 1400)  # the least and the greatest width of one


class CardWord(NamedTuple):
    """A word on a card. It is `inside` the peak, or else in its lead-in or tail."""

    text: str
    start: float  # seconds into the card's sound
    inside: bool
    tone: str  # "pleasant" or "painful"; empty for a word that is not emotive
    valence: float
    arousal: float


@dataclass(frozen=True)
class PitchCurves:
    """The pitch of each voice that is heard on a card."""

    paths: list[tuple[bool, str]]  # whether the voice is the peak's speaker, and its SVG path
    ticks: list[Tick]
    usual: Tick  # that speaker's median


@dataclass(frozen=True)
class Player:
    """A card's sound, and what is drawn over its spectrogram. Places are in percent."""

    sound: str
    picture: str
    pitch: PitchCurves | None
    ticks: list[Tick]
    left: float  # where the peak begins and ends
    right: float


@dataclass(frozen=True)
class Card:
    """One peak."""

    peak: Peak
    span: Span  # the peak with its lead-in and tail
    colour: int | None  # of its speaker's lane
    turns: list[tuple[str, list[CardWord]]]  # a speaker, and what they said
    player: Player | None
    verdicts: dict[str, str]  # each verdict's line of the verdicts CSV


def _quoted_words(words: Words, peak: Peak, span: Span) -> list[tuple[str, list[CardWord]]]:
    def shown(said: Words) -> list[CardWord]:
        inside = np.isin(said.midpoint, said.within(peak.start, peak.end).midpoint)
        emotive = inside & (affect_intensity(said.valence, said.arousal) > EMOTIVE_INTENSITY)
        tone = np.where(emotive, np.where(said.valence < 0, "painful", "pleasant"), "")
        start = np.maximum(said.start - span.start, 0).round(2)
        columns = said.text, start, inside, tone, said.valence, said.arousal
        return list(map(CardWord, *(column.tolist() for column in columns)))

    return [(turn.speaker[0], shown(turn)) for turn in quoted_turns(words.within(*span))]


def _steps_in(own: SpeakerSteps, start: float, end: float) -> np.ndarray:
    return own.step[slice(*np.searchsorted(own.step, step_at([start, end])))]


def _pitch_curves(
    episode: Analysis, speech: list[SpeakerSteps], peak: Peak, span: Span
) -> PitchCurves | None:
    present = [voice for voice in speech if len(_steps_in(voice, *span))]
    if not present:
        return None
    main = max(
        present,
        key=lambda voice: (
            voice.speaker == peak.speaker,
            len(_steps_in(voice, peak.start, peak.end)),
        ),
    )
    first, stop = frame_at(span).tolist()
    frames = np.arange(first, stop, (stop - first) // _PITCH_POINTS + 1)
    octaves = []
    for voice in present:
        pitch_hz = episode.contours[voice.track].pitch_hz.take(frames, mode="clip")
        steps = np.add.outer(_steps_in(voice, *span), [-1, 0, 1])  # with the vowels' edges
        own = np.isin(frames // FRAMES_PER_STEP, steps)
        octaves.append(np.log2(np.where(own, pitch_hz, np.nan)))
    usual_hz = float(hertz(np.median(main.semitones)))
    scale = Scale.around(np.concatenate(octaves), outliers=1, least=1.5)
    scale = Scale(min(scale.low, np.log2(usual_hz) - 0.3), max(scale.high, np.log2(usual_hz)) + 0.1)
    x = (frames - first + 0.5) / (stop - first) * WIDTH
    paths = []
    for voice, track in zip(present, octaves, strict=True):
        leap = np.abs(np.diff(track, prepend=np.nan)) > _PITCH_BREAK_OCTAVES
        paths.append((voice is main, line(x, scale(np.where(leap, np.nan, track)))))
    usual = Tick(float(scale(np.log2(usual_hz))), f"{usual_hz:.0f} Hz")
    return PitchCurves(paths, pitch_ticks(scale, gap=16), usual)


def _verdicts(episode: str, peak: Peak) -> dict[str, str]:
    def csv_line(verdict: str) -> str:
        cells = {"episode": episode, "start": peak.start, "end": peak.end, "verdict": verdict}
        table = {name: np.array([cell]) for name, cell in cells.items()}
        return "".join(csv_text(table)).partition("\n")[2]

    return {verdict: csv_line(verdict) for verdict in ("accept", "reject")}


def cards(
    findings: Findings,
    speech: list[SpeakerSteps],
    colours: dict[str, int],
    recording: "Recording | None",
) -> list[Card]:
    """A card per peak, best first."""
    episode = findings.episode
    spans = [
        Span(
            max(peak.start - _LEAD_IN, 0),
            min(min(peak.end, peak.start + _LONGEST_PLAYED) + _TAIL, episode.duration),
        )
        for peak in findings
    ]
    bit_rate = media.bit_rate_for(sum(span.end - span.start for span in spans))
    columns = int(np.clip(_PAGE_PIXELS // (len(spans) or 1), *_SPECTROGRAM_PIXELS))

    def player(peak: Peak, span: Span) -> Player | None:
        if recording is None:
            return None
        samples = recording.excerpt(*span, media.RATE_HZ)
        left, right = np.interp([peak.start, peak.end], span, [0, 100]).round(2).tolist()
        return Player(
            sound=media.sound(samples, bit_rate),
            picture=media.spectrogram(samples, columns),
            pitch=_pitch_curves(episode, speech, peak, span),
            ticks=clock_ticks(*span, most=7),
            left=left,
            right=right,
        )

    def card(peak: Peak, span: Span) -> Card:
        turns = [] if episode.words is None else _quoted_words(episode.words, peak, span)
        colour, heard = colours.get(peak.speaker or ""), player(peak, span)
        advance(1)
        return Card(peak, span, colour, turns, heard, _verdicts(episode.id, peak))

    with progress("Writing the report", len(spans)) as advance, ThreadPoolExecutor(cores()) as pool:
        return list(pool.map(card, findings, spans))
