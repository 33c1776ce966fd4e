"""The words of the cues' reasons, in a listener's terms and units. Thresholds are set by hand."""

from collections.abc import Callable

import numpy as np

from peakfinder.core import STEPS_PER_SECOND
from peakfinder.features.delivery import LEVEL_LIMIT_DB, PITCH_LIMITS_SEMITONES
from peakfinder.features.feature import Observation, Reason
from peakfinder.features.moments import Moment, loud_endings
from peakfinder.features.wording import Wording
from peakfinder.io.times import clock

Phrase = Callable[[Moment], str | None]  # None where the moment shows nothing to quote
_STRETCH_STEPS = 7  # of voiced speech; about a second of talk
_LEAST_RISE = 0.5  # semitones or dB
_SUSTAINED_SHARE = 0.6  # of the highest second, that a mean must reach to stand for it
_NEAR_LIMIT = 0.93  # of the highest rise that is measured
_MOST_QUOTED = 4  # words
_CLEARLY_EMOTIVE = 0.3  # of Wording.emotive; "summer" stays below it
_CLEARLY_SIGNIFICANT = 1.0  # of Wording.significance
_NOTABLE_SOUND = 3.0  # seconds
_MARKS = "\"'“”‘’«»()[].,;:?…-–—"


def when_above(above: Phrase | str | None, *, below: str | None = None) -> Reason:
    """A cue's reason. Most cues have none for a low value, and some none that a user would say."""

    def reason(seen: Observation) -> str | None:
        phrase = below if seen.value < seen.usual else above
        return phrase(seen.moment) if callable(phrase) else phrase

    return reason


def _rise(measure: str, phrase: str, limit: float) -> Phrase:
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
        sustained = mean >= _SUSTAINED_SHARE * stretches[best]
        rise = mean if sustained else stretches[best]
        amount = f"{rise:.1f}" if sustained else f"up to {rise:.1f}"
        if rise >= _NEAR_LIMIT * limit:  # the measure stops there, and the voice need not
            amount = f"{_NEAR_LIMIT * limit:.0f} or more"
        time = clock(delivery.step[own][best] / STEPS_PER_SECOND)
        return phrase.format(amount, usual) + ("" if sustained else f", at {time}")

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


def emotive_words(moment: Moment) -> str | None:
    """Only the clearly emotive words are quoted."""

    def clearly(said: Wording) -> np.ndarray:
        return (said.emotive >= _CLEARLY_EMOTIVE) * said.emotive * (1 + said.rarity)

    return _quote(clearly, "emotive words")(moment)


def significance(moment: Moment) -> str | None:
    """The words that make the passage matter, and agree with its tone."""

    def clearly(said: Wording) -> np.ndarray:
        fits = said.valence * {"pleasant": 1, "painful": -1}.get(moment.tone or "", 0) >= 0
        return (fits & (said.significance >= _CLEARLY_SIGNIFICANT)) * said.significance

    what = {"painful": "something painful", "pleasant": "something dear"}.get(moment.tone or "")
    return _quote(clearly, f"speaks of {what or 'something that matters'}")(moment)


def sound(kind: str, phrase: str) -> Phrase:
    """The longest sound of this kind. The phrase takes its length and its time."""

    def words(moment: Moment) -> str | None:
        if not moment.sounds or kind not in moment.sounds.kind:
            return None
        row = np.argmax(moment.sounds.seconds * (moment.sounds.kind == kind))
        start, seconds = moment.sounds.start[row], moment.sounds.end[row] - moment.sounds.start[row]
        length = f"{seconds:.0f} s of " if seconds >= _NOTABLE_SOUND else ""
        return phrase.format(length=length, time=clock(start))

    return words


def exchange(moment: Moment) -> str | None:
    """Short remarks are worth a mention only where people trade them."""
    speakers = moment.wording.words.speaker if moment.wording else np.zeros(0)
    return "a quick exchange" if np.sum(speakers[1:] != speakers[:-1]) >= 2 else None


def loud_ending(moment: Moment) -> str | None:
    """The loudest last word of a sentence."""
    if not (moment.wording and moment.delivery):
        return None
    loud = loud_endings(moment.wording, moment.delivery)
    word = moment.wording.words.text[loud.argmax()].strip(_MARKS + "!")
    return f'a sentence ends at full voice, on "{word}"' if loud.max() > 0.5 else None


higher_pitch = _rise("pitch", "pitch {} semitones above {}", PITCH_LIMITS_SEMITONES[1])
louder_voice = _rise("loudness_db", "a raised voice, {} dB louder than {}", LEVEL_LIMIT_DB)
pronouns = _quote(lambda said: said.words.pronoun, "told personally")
exclamations = _quote(lambda said: said.exclaims, "exclamations", _MARKS)
sentences = _number(lambda said: said.ends_sentence.sum(), "a quick run of {} short sentences", 4)
silence = _number(lambda said: said.pause.max(), "the talk breaks off for {:.1f} s", 1.5)
sentence_pause = _number(
    lambda said: (said.pause * (said.sentence_length > 2)).max(),
    "a remark, then a pause of {:.1f} s",
    1,
)
