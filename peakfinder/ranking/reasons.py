"""Why a window scored as it did, in a listener's terms and units.

A cue's part in a score is what the score would lose if that cue were usual. Reasons are the largest
parts, largest first, whatever the ranker.
"""

from collections.abc import Callable, Iterator

import numpy as np

from peakfinder.analysis.speakers.ticks import TICKS_PER_SECOND
from peakfinder.features.cues import loud_endings
from peakfinder.features.wording import Wording
from peakfinder.io.times import clock
from peakfinder.ranking.model import Model
from peakfinder.ranking.moments import Moment

Reason = tuple[float, str]  # its part in the score, and its words
Phrase = Callable[[Moment], str | None]  # None where the window itself shows nothing to quote
_STRETCH = 7  # voiced ticks, about a second of talk
_QUOTED = 4
_CLEAR = 0.3  # of a word's charge
_MARKS = "\"'“”‘’«»()[].,;:?…-–—"


def _rise(measure: str, phrase: str) -> Phrase:
    """The raised voice's mean, or its highest second where the mean would hide that."""

    def words(moment: Moment) -> str | None:
        if not (delivery := moment.delivery):
            return None
        voice = moment.raised_voice()
        own = delivery.voice == voice
        values, weight = getattr(delivery, measure)[own], delivery.weight[own]
        box = np.ones(min(_STRETCH, len(values)))
        stretches = np.convolve(values * weight, box, "valid") / np.convolve(weight, box, "valid")
        best, mean = stretches.argmax(), weight @ values / weight.sum()
        usual = f"{moment.names[voice] or 'the speaker'}'s usual"
        if stretches[best] < 0.5:
            return None
        if mean >= 0.6 * stretches[best]:
            return phrase.format(f"{mean:.1f}", usual)
        time = clock(delivery.tick[own][best] / TICKS_PER_SECOND)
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
        return f"{phrase}: {', '.join(list(quoted.values())[:_QUOTED])}" if quoted else None

    return words


def _count(measure: Callable[[Wording], float], phrase: str, least: float) -> Phrase:
    def words(moment: Moment) -> str | None:
        value = measure(moment.wording) if moment.wording else 0
        return phrase.format(value) if value >= least else None

    return words


def _emotive_words(moment: Moment) -> str | None:
    """Only clear ones are quoted: nobody would call "summer" emotive."""
    quote = _quote(
        lambda said: (said.charge >= _CLEAR) * said.charge * (1 + said.fresh), "emotive words"
    )
    return quote(moment) or "livelier wording than usual, here or close by"


def _loud_ending(moment: Moment) -> str | None:
    if not (moment.wording and moment.delivery):
        return None
    loud = loud_endings(moment.wording, moment.delivery)
    word = moment.wording.words.text[loud.argmax()].strip(_MARKS + "!")
    return f'a sentence ends at full voice, on "{word}"' if loud.max() > 0.5 else None


# The cues behind each reason; its words when they are above the usual, and when they are below.
_CUE_REASONS: dict[tuple[str, ...], tuple[Phrase | str, str]] = {
    ("pitch", "raised_pitch", "strain"): (
        _rise("pitch", "pitch {} semitones above {}"),
        "lower pitch than usual",
    ),
    ("effort",): (
        _rise("loudness_db", "a raised voice, {} dB louder than {}"),
        "a softer voice than usual",
    ),
    ("accents_around",): ("lively intonation in the minute around it", "a calm minute around it"),
    ("emotive_words", "lively_words"): (
        _emotive_words,
        "fewer emotive words than usual",
    ),
    ("pronouns",): (
        _quote(lambda said: said.words.pronoun, "more personal than usual"),
        "less personal than usual",
    ),
    ("exclamations",): (
        _quote(lambda said: said.exclaims, "exclamations", _MARKS),
        "fewer exclamations than usual",
    ),
    ("sentences",): (
        _count(lambda said: said.ends.sum(), "short sentences: {} end here", 3),
        "longer sentences than usual",
    ),
    ("loud_endings",): (_loud_ending, "sentences that trail off"),
    ("silences",): (
        _count(lambda said: said.pause.max(), "the talk breaks off for {:.1f} s", 1.5),
        "fewer silences than usual",
    ),
    ("sentence_pauses",): (
        _count(
            lambda said: (said.pause * (said.closes > 2)).max(),
            "a remark, then a pause of {:.1f} s",
            1,
        ),
        "fewer pauses than usual",
    ),
    ("fresh_words",): (
        _quote(lambda said: said.fresh * said.length, "words that are rare in this talk"),
        "words that the talk keeps using",
    ),
    ("jargon",): ("more of the talk's long, recurring words", "plainer words than usual"),
    ("banter_around",): (
        "more short remarks than usual in the minute around it",
        "long speeches around it",
    ),
    ("questions_around",): (
        "more questions than usual in the minute around it",
        "statements rather than questions in the minute around it",
    ),
}
_OF_THE_VOICE = ("pitch", "effort", "intensity")
_PAPER_WORDS = {
    "pitch": ("pitch", " Hz"),
    "intensity": ("loudness", " dB"),
    "syllables": ("syllables", ""),
    "speech_rate": ("speech rate", " words a second"),
    "affect_intensity": ("emotive words", " on average"),
    "pronouns": ("first and second person pronouns", ""),
}
_STATISTICS = {
    "mean": "mean {}",
    "min": "lowest {}",
    "max": "highest {}",
    "range": "range of {}",
    "std": "variation in {}",
    "delta_prev": "{} against the window before",
    "delta_next": "{} against the window after",
}


def reasons_for(
    model: Model, X: np.ndarray, rows: list[int], moments: list[Moment], least: float
) -> Iterator[tuple[list[Reason], bool]]:
    """For each picked row, its reasons worth `least` or more, and whether the voice leads them."""
    picked, columns = X[rows], model.columns
    if model.features == "cues":
        usual, groups = np.zeros(len(columns)), list(_CUE_REASONS)
    else:
        usual, groups = (
            np.ma.median(np.ma.masked_invalid(X), axis=0).filled(np.nan),
            [(c,) for c in columns],
        )
    masks = [np.isin(columns, group) & ~np.isnan(picked) for group in groups]
    score = model.ranker.decision_function
    parts = score(picked) - np.array([score(np.where(mask, usual, picked)) for mask in masks])
    values = np.array([picked.max(axis=1, where=mask, initial=-np.inf) for mask in masks])
    vocal = np.array([group[0].startswith(_OF_THE_VOICE) for group in groups])
    for moment, part, value in zip(moments, parts.T, values.T, strict=True):
        reasons = []
        for index in np.flatnonzero(part >= least):
            if model.features == "cues":
                words = _CUE_REASONS[groups[index]][bool(value[index] < 0)]
                text = words if isinstance(words, str) else words(moment)
            else:
                text = _paper_reason(columns[index], value[index], usual[index])
            if text:
                reasons.append((float(part[index]), text))
        yield reasons, bool(vocal[part.argmax()])


def _paper_reason(column: str, value: float, usual: float) -> str:
    measure, _, statistic = (column, "", "") if column in _PAPER_WORDS else column.partition("_")
    name, unit = _PAPER_WORDS[measure]
    name = _STATISTICS.get(statistic, "{}").format(name)
    return f"{name} {value:.3g}{unit}, where {usual:.3g}{unit} is usual"
