"""The words of the cues' reasons, in a listener's terms and units. Thresholds are set by hand."""

from collections.abc import Callable

import numpy as np

from peakfinder.core import STEPS_PER_SECOND
from peakfinder.features.feature import Observation, Reason
from peakfinder.features.moments import Moment, loud_endings
from peakfinder.features.wording import Wording
from peakfinder.io.times import clock

Phrase = Callable[[Moment], str | None]  # None where the moment shows nothing to quote
_STRETCH_STEPS = 7  # of voiced speech; about a second of talk
_LEAST_RISE = 0.5  # semitones or dB
_MOST_QUOTED = 4  # words
_CLEARLY_EMOTIVE = 0.3  # of Wording.emotive; "summer" stays below it
_MARKS = "\"'“”‘’«»()[].,;:?…-–—"


def above_or_below(above: Phrase | str, below: str) -> Reason:
    """A cue's reason, for a value above the usual and for one below."""

    def reason(seen: Observation) -> str | None:
        if seen.value < seen.usual:
            return below
        return above if isinstance(above, str) else above(seen.moment)

    return reason


def _rise(measure: str, phrase: str) -> Phrase:
    """The raised voice's mean, or its highest second where the mean would hide that."""

    def words(moment: Moment) -> str | None:
        if not (delivery := moment.delivery):
            return None
        speaker = moment.raised_speaker()
        own = delivery.speaker == speaker
        values, weight = getattr(delivery, measure)[own], delivery.weight[own]
        box = np.ones(min(_STRETCH_STEPS, len(values)))
        stretches = np.convolve(values * weight, box, "valid") / np.convolve(weight, box, "valid")
        best, mean = stretches.argmax(), weight @ values / weight.sum()
        usual = f"{moment.speakers[speaker]}'s usual"
        if stretches[best] < _LEAST_RISE:
            return None
        if mean >= 0.6 * stretches[best]:
            return phrase.format(f"{mean:.1f}", usual)
        time = clock(delivery.step[own][best] / STEPS_PER_SECOND)
        return phrase.format(f"up to {stretches[best]:.1f}", usual) + f", at {time}"

    return words


def _quote(
    measure: Callable[[Wording], np.ndarray], phrase: str, marks: str = _MARKS + "!"
) -> Phrase:
    """The words that have the most of a measure."""

    def words(moment: Moment) -> str | None:
        if not moment.wording:
            return None
        values = np.nan_to_num(measure(moment.wording) * 1.0)
        rows = np.argsort(-values, kind="stable")[: np.count_nonzero(values > 0.2 * values.max())]
        quoted: dict[str, str] = {}
        for text in moment.wording.words.text[rows]:
            quoted.setdefault(text.strip(marks).casefold(), f'"{text.strip(marks)}"')
        return f"{phrase}: {', '.join(list(quoted.values())[:_MOST_QUOTED])}" if quoted else None

    return words


def _number(measure: Callable[[Wording], float], phrase: str, least: float) -> Phrase:
    def words(moment: Moment) -> str | None:
        value = measure(moment.wording) if moment.wording else 0
        return phrase.format(value) if value >= least else None

    return words


def emotive_words(moment: Moment) -> str:
    """Only the clearly emotive words are quoted."""

    def clearly(said: Wording) -> np.ndarray:
        return (said.emotive >= _CLEARLY_EMOTIVE) * said.emotive * (1 + said.rarity)

    quoted = _quote(clearly, "emotive words")(moment)
    return quoted or "livelier wording than usual, here or close by"


def loud_ending(moment: Moment) -> str | None:
    """The loudest last word of a sentence."""
    if not (moment.wording and moment.delivery):
        return None
    loud = loud_endings(moment.wording, moment.delivery)
    word = moment.wording.words.text[loud.argmax()].strip(_MARKS + "!")
    return f'a sentence ends at full voice, on "{word}"' if loud.max() > 0.5 else None


higher_pitch = _rise("pitch", "pitch {} semitones above {}")
louder_voice = _rise("loudness_db", "a raised voice, {} dB louder than {}")
pronouns = _quote(lambda said: said.words.pronoun, "more personal than usual")
exclamations = _quote(lambda said: said.exclaims, "exclamations", _MARKS)
rare_words = _quote(lambda said: said.rarity * said.letters, "words that are rare in this talk")
sentences = _number(lambda said: said.ends_sentence.sum(), "short sentences: {} end here", 3)
silence = _number(lambda said: said.pause.max(), "the talk breaks off for {:.1f} s", 1.5)
sentence_pause = _number(
    lambda said: (said.pause * (said.sentence_length > 2)).max(),
    "a remark, then a pause of {:.1f} s",
    1,
)
