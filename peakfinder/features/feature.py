"""One entry of the table of features."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from peakfinder.core import Table

if TYPE_CHECKING:
    from peakfinder.features.moments import Moment

VOICE, WORDS, SOUNDS = "voice", "words", "sounds"  # the inputs


class Observation(NamedTuple):
    """What a reason is worded from: a peak's moment, and one feature's value in it."""

    moment: "Moment"
    value: float
    usual: float  # the feature's value in the recording's median window
    unit: str


Reason = Callable[[Observation], str | None]  # None where the moment shows nothing to quote


@dataclass(frozen=True)
class Feature:
    """A column with a value per window. Features that share a `reason` are explained together."""

    name: str
    inputs: tuple[str, ...]  # of VOICE, WORDS and SOUNDS
    function: Callable[..., np.ndarray]  # takes the measures of each input, in that order
    unit: str
    reason: Reason
    scale: float = 1.0  # of a cue: the departure, in its unit, that counts as 1
    zero: float | None = None  # of a cue: the value that counts as 0; None for the median window's


def beside_usual(label: str) -> Reason:
    """A reason that gives the value and the usual one."""

    def reason(seen: Observation) -> str:
        value, usual = (f"{each:.3g} {seen.unit}".strip() for each in (seen.value, seen.usual))
        return f"{label} {value}, where {usual} is usual"

    return reason


def computed(features: Iterable[Feature], measures: Mapping[str, object], rows: int) -> Table:
    """Each feature's column, from the `measures` of each input. NaN where an input is None."""
    table = {}
    for feature in features:
        arguments = [measures[name] for name in feature.inputs]
        known = all(each is not None for each in arguments)
        table[feature.name] = feature.function(*arguments) if known else np.full(rows, np.nan)
    return table
