"""The cues: the features of the project's own ranker, as departures from what is usual.

A cue is 0 in the recording's median window, or at its own `zero`, and 1 at its `scale`: about its
standard deviation. Thresholds were set by hand, on the ICSI meetings and on spliced EmoDB.
A square root evens out a skewed cue, and the small number under it keeps its slope finite at 0.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from peakfinder.analysis.coverage import transcribed
from peakfinder.core import STEPS_PER_SECOND, Analysis, Table, WindowGrid, step_at, step_count
from peakfinder.core.series import sigmoid
from peakfinder.core.spans import SpanStatistics
from peakfinder.features import phrases
from peakfinder.features.averages import AROUND, NEARBY, SoundAverages, VoiceAverages, WordAverages
from peakfinder.features.delivery import Delivery, measure_delivery
from peakfinder.features.feature import SOUNDS, VOICE, WORDS, Feature, computed
from peakfinder.features.moments import Moment, loud_endings
from peakfinder.features.phrases import when_above
from peakfinder.features.reactions import measure_reactions
from peakfinder.features.wording import RARE_AFTER, Wording, measure_wording

LEAST_SPEECH = 0.3  # seconds of voiced speech in a window that can be a peak
_ORDINARY_AROUSAL, _ORDINARY_SIGNIFICANCE = 0.35, 0.15  # of calm, everyday talk
_HIGH_AROUSAL = 0.55
_BASELINE_WORDS = 150  # that show what is usual in a transcript; about a minute of talk


def _above(values: np.ndarray, threshold: float) -> np.ndarray:
    return np.maximum(values - threshold, 0)


def _pitch(voice: VoiceAverages) -> np.ndarray:
    return voice.mean(voice.delivery.pitch)


def _raised_pitch(voice: VoiceAverages) -> np.ndarray:
    """Phrases more than 2 semitones above the usual."""
    return np.sqrt(voice.mean(_above(voice.delivery.phrase_pitch, 2)) + 0.05)


def _effort(voice: VoiceAverages) -> np.ndarray:
    """Loudness where the pitch is raised too, as it is not when a microphone is moved."""
    effort = _above(voice.delivery.loudness, 0.5) * sigmoid(voice.delivery.pitch - 1)
    return np.sqrt(voice.mean(effort) + 0.02)


def _strain(voice: VoiceAverages) -> np.ndarray:
    """Raised pitch, which counts most where the voice is brighter too."""
    bright = 0.3 + 0.7 * sigmoid(voice.delivery.brightness_db / 2 - 1)
    return np.sqrt(voice.mean(_above(voice.delivery.phrase_pitch, 1.5) * bright) + 0.05)


def _accents(voice: VoiceAverages) -> np.ndarray:
    """High syllables in phrases that are not high: a long shout would lift its calm neighbours."""
    accents = _above(voice.delivery.pitch, 4) * sigmoid(2 * (4 - voice.delivery.phrase_pitch))
    return np.sqrt(voice.mean(accents, AROUND) + 0.02)


def _emotive_words(text: WordAverages) -> np.ndarray:
    """A word counts double where it is rare, and where those near it have the same valence."""
    emotive = text.wording.emotive * (1 + text.wording.rarity) / 2
    net = text.rate(emotive * np.sign(np.nan_to_num(text.wording.words.valence)))
    return (text.rate(emotive) + np.abs(net)) / 2


def _pronouns(text: WordAverages) -> np.ndarray:
    return np.sqrt(text.mean(np.nan_to_num(text.wording.words.pronoun)) + 0.02)


def _exclamations(text: WordAverages) -> np.ndarray:
    return np.sqrt(text.rate(text.wording.exclaims) + 0.05)


def _sentences(text: WordAverages) -> np.ndarray:
    return np.sqrt(text.rate(text.wording.ends_sentence) + 0.05)


def _loud_endings(voice: VoiceAverages, text: WordAverages) -> np.ndarray:
    """Less the usual ending's loudness, so that this cue does not count the sentences again."""
    loud, ends = loud_endings(text.wording, voice.delivery), text.wording.ends_sentence
    return text.rate(loud - loud.sum() / max(ends.sum(), 1) * ends)


def _silences(text: WordAverages) -> np.ndarray:
    """The part of each pause from 1.5 to 5 s."""
    return np.sqrt(text.mean(text.wording.pause.clip(1.5, 5) - 1.5) + 0.02)


def _rare_words(text: WordAverages) -> np.ndarray:
    """Scaled down in a recording too short to show that a word is rare."""
    certainty = min(np.ptp(text.wording.time) / RARE_AFTER, 1)
    return np.sqrt(text.mean(text.wording.rarity) + 0.02) * certainty


def _jargon(text: WordAverages) -> np.ndarray:
    """Words of over seven letters that recur."""
    return np.sqrt(text.mean((text.wording.letters > 7) * (1 - text.wording.rarity)) + 0.02)


def _lively_words(text: WordAverages) -> np.ndarray:
    return text.mean(text.wording.arousal, NEARBY)


def _sentence_pauses(text: WordAverages) -> np.ndarray:
    """Pauses of 0.7 to 4 s after a whole sentence, in which listeners laugh or take it in."""
    pause = (text.wording.sentence_length > 2) * (text.wording.pause.clip(0.7, 4) - 0.7)
    return np.sqrt(text.rate(pause, NEARBY) + 0.02)


def _short_sentences(text: WordAverages) -> np.ndarray:
    """Sentences of two to eight words."""
    length = text.wording.sentence_length
    return np.sqrt(text.mean((length >= 2) & (length <= 8), AROUND) + 0.005)


def _questions(text: WordAverages) -> np.ndarray:
    return np.sqrt(text.mean(text.wording.asks, AROUND) + 0.005)


def _significance(text: WordAverages) -> np.ndarray:
    return text.mean(text.wording.significance)


def _significance_nearby(text: WordAverages) -> np.ndarray:
    return text.mean(text.wording.significance, NEARBY)


def _arousal_rise(voice: VoiceAverages) -> np.ndarray:
    return voice.mean(voice.delivery.arousal_rise)


def _arousal(voice: VoiceAverages) -> np.ndarray:
    return voice.absolute_mean(voice.delivery.arousal - _ORDINARY_AROUSAL)


def _high_arousal(voice: VoiceAverages) -> np.ndarray:
    """Beyond what calm voices reach, which differ among themselves."""
    return _above(_arousal(voice) + _ORDINARY_AROUSAL, _HIGH_AROUSAL)


def _sound(kind: str, phrase: str) -> Feature:
    """A cue that is 1 for a second of a sound, and 2 for four seconds."""
    reason = when_above(phrases.sound(kind, phrase))
    return Feature(
        kind,
        (SOUNDS,),
        lambda sounds: np.sqrt(sounds.amount(kind) + 0.04),
        "√ seconds",
        reason,
        scale=0.8,
        zero=0.2,
    )


_PITCH_REASON = when_above(phrases.higher_pitch, below="lower pitch than usual")
_WORDS_REASON = when_above(phrases.emotive_words)
_SIGNIFICANCE_REASON = when_above(phrases.significance)
_AROUSAL_REASON = when_above("an agitated or excited voice")
_NO_REASON = when_above(None)
# Stored models name their cues, so none is renamed or removed.
CUES = (
    Feature("pitch", (VOICE,), _pitch, "semitones", _PITCH_REASON, scale=1.0),
    Feature("raised_pitch", (VOICE,), _raised_pitch, "√ semitones", _PITCH_REASON, scale=0.2),
    Feature(
        "effort",
        (VOICE,),
        _effort,
        "√ standard deviations",
        when_above(phrases.louder_voice, below="a softer voice than usual"),
        scale=0.11,
    ),
    Feature("strain", (VOICE,), _strain, "√ semitones", _PITCH_REASON, scale=0.15),
    Feature(
        "accents_around",
        (VOICE,),
        _accents,
        "√ semitones",
        when_above("lively intonation"),
        scale=0.07,
    ),
    Feature("emotive_words", (WORDS,), _emotive_words, "words a second", _WORDS_REASON, scale=0.05),
    Feature(
        "pronouns",
        (WORDS,),
        _pronouns,
        "√ share of words",
        when_above(phrases.pronouns),
        scale=0.07,
    ),
    Feature(
        "exclamations",
        (WORDS,),
        _exclamations,
        "√ exclamations a second",
        when_above(phrases.exclamations),
        scale=0.08,
    ),
    Feature(
        "sentences",
        (WORDS,),
        _sentences,
        "√ sentences a second",
        when_above(phrases.sentences),
        scale=0.2,
    ),
    Feature(
        "loud_endings",
        (VOICE, WORDS),
        _loud_endings,
        "standard deviations a second",
        when_above(phrases.loud_ending),
        scale=0.15,
    ),
    Feature(
        "silences", (WORDS,), _silences, "√ seconds a word", when_above(phrases.silence), scale=0.07
    ),
    Feature("fresh_words", (WORDS,), _rare_words, "√ share of words", _NO_REASON, scale=0.07),
    Feature("jargon", (WORDS,), _jargon, "√ share of words", _NO_REASON, scale=0.07),
    Feature("lively_words", (WORDS,), _lively_words, "deviations", _WORDS_REASON, scale=0.1),
    Feature(
        "sentence_pauses",
        (WORDS,),
        _sentence_pauses,
        "√ share of time",
        when_above(phrases.sentence_pause),
        scale=0.12,
    ),
    Feature(
        "banter_around",
        (WORDS,),
        _short_sentences,
        "√ sentences a word",
        when_above(phrases.exchange),
        scale=0.04,
    ),
    Feature(
        "questions_around", (WORDS,), _questions, "√ questions a word", _NO_REASON, scale=0.035
    ),
    Feature("arousal_rise", (VOICE,), _arousal_rise, "", _AROUSAL_REASON, scale=0.05),
    Feature("arousal", (VOICE,), _arousal, "", _AROUSAL_REASON, scale=0.1),
    # From here on, a cue has the same zero in every recording, so that recordings compare.
    Feature("high_arousal", (VOICE,), _high_arousal, "", _AROUSAL_REASON, scale=0.1, zero=0),
    Feature(
        "significance",
        (WORDS,),
        _significance,
        "",
        _SIGNIFICANCE_REASON,
        scale=0.1,
        zero=_ORDINARY_SIGNIFICANCE,
    ),
    Feature(
        "significance_nearby",
        (WORDS,),
        _significance_nearby,
        "",
        _SIGNIFICANCE_REASON,
        scale=0.1,
        zero=_ORDINARY_SIGNIFICANCE,
    ),
    _sound("laughter", "draws {length}laughter, at {time}"),
    _sound("applause", "draws {length}applause, at {time}"),
    _sound("crying", "someone weeps, at {time}"),
    _sound("scream", "a scream, at {time}"),
)


@dataclass(frozen=True, eq=False)
class Cues:
    """An analysis measured on a window grid. Without speech or words, their averages are None."""

    analysis: Analysis
    grid: WindowGrid
    voice: VoiceAverages | None
    text: WordAverages | None
    sounds: SoundAverages | None
    uncovered: np.ndarray | None  # for each step of the voice: the transcript does not cover it

    def on(self, grid: WindowGrid) -> "Cues":
        """The same measures on another grid."""
        voice = VoiceAverages(self.voice.delivery, grid) if self.voice else None
        text = WordAverages(self.text.wording, grid) if self.text else None
        sounds = SoundAverages(self.sounds.reactions, grid) if self.sounds else None
        return replace(self, grid=grid, voice=voice, text=text, sounds=sounds)

    @cached_property
    def covered(self) -> np.ndarray:
        """The share of each window's speech that the transcript covers."""
        if self.voice is None or self.uncovered is None:
            return np.ones(len(self.grid))
        weight = self.voice.delivery.weight
        return 1 - (
            self.voice.rate(weight * self.uncovered) / (self.voice.rate(weight) + 1e-3)
        ).clip(0, 1)

    @property
    def speech(self) -> np.ndarray:
        """Each window's seconds of voiced speech, scaled up in a short window."""
        averages = self.voice or self.text
        return (averages.speech if averages else np.zeros(len(self.grid))).astype(np.float32)

    @property
    def whole(self) -> Moment:
        """The whole recording as one moment."""
        delivery = self.voice.delivery if self.voice else None
        wording = self.text.wording if self.text else None
        return Moment(
            delivery,
            wording,
            self.sounds.reactions if self.sounds else None,
            self.analysis.turns.speakers,
        )

    @cached_property
    def table(self) -> Table:
        """`speech`, then every cue; NaN where the audio or the transcript is missing.

        A cue of the words is usual wherever the transcript does not cover the speech.
        """
        table = {"speech": self.speech}
        spoken = table["speech"] >= min(table["speech"].max(), 1)
        written = spoken & (self.covered >= min(self.covered[spoken].max(), 0.5))
        certainty = min(len(self.text.wording.time) / _BASELINE_WORDS, 1) if self.text else 1
        measures = {VOICE: self.voice, WORDS: self.text, SOUNDS: self.sounds}
        for cue in CUES:
            values, of_words = computed([cue], measures, len(spoken))[cue.name], WORDS in cue.inputs
            zero = (
                np.median(values[written if of_words else spoken]) if cue.zero is None else cue.zero
            )
            values = (values - zero) / cue.scale
            if of_words:
                values *= self.covered * (certainty if cue.zero is None else 1)
            table[cue.name] = values.astype(np.float32)
        return table


def measure_cues(episode: Analysis, grid: WindowGrid) -> Cues:
    """The cues of every window of an analysis, in the result's `table`."""
    delivery = measure_delivery(episode)
    wording = measure_wording(episode.words) if episode.words else None
    uncovered = None
    if wording and delivery:
        uncovered = ~transcribed(wording.words, step_count(episode.duration))[delivery.step]
        wording = _without_false_pauses(wording, delivery, uncovered)
    voice = VoiceAverages(delivery, grid) if delivery else None
    text, reactions = WordAverages(wording, grid) if wording else None, measure_reactions(episode)
    sounds = SoundAverages(reactions, grid) if reactions else None
    return Cues(episode, grid, voice, text, sounds, uncovered)


def _without_false_pauses(wording: Wording, delivery: Delivery, uncovered: np.ndarray) -> Wording:
    """A gap in the transcript is no pause if it holds a second of speech."""
    end = wording.words.end
    edges = np.searchsorted(delivery.step, step_at([end, end + wording.pause.clip(0)]))
    spoken = SpanStatistics.of_rows(*edges).sum(delivery.weight * uncovered)
    return replace(wording, pause=np.where(spoken > STEPS_PER_SECOND, 0, wording.pause))
