"""What a ranker is, and the file that keeps a trained one.

A model file is JSON and holds only names and numbers, so loading it runs no code.
"""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any, ClassVar, Protocol, Self

import numpy as np

from peakfinder import __version__
from peakfinder.core import WindowGrid
from peakfinder.errors import InputError
from peakfinder.features.table import FEATURE_SETS, FEATURE_VERSIONS
from peakfinder.io.files import PathLike
from peakfinder.io.notes import Notes
from peakfinder.io.output import replacing
from peakfinder.io.text import read_json
from peakfinder.lexicon.choice import load_lexicon
from peakfinder.ranking import RANKERS
from peakfinder.settings import Settings, SettingsKeywords

FORMAT = "peakfinder-model"
FORMAT_VERSION = 1
SHIPPED = Path(__file__).with_name("shipped.json")
_TRAIN_AGAIN = "Make it again with `peakfinder train`."


class Ranker(Protocol):
    """A scikit-learn estimator that orders windows. `X` has a row per window and may hold NaN."""

    def fit(self, X: np.ndarray, y: np.ndarray) -> Self:
        """Learn from windows that hit a true peak (`y` is 1) and windows that do not (0)."""

    def decision_function(self, X: np.ndarray) -> np.ndarray:
        """A score per window, higher for a likelier peak. A NaN is never picked."""


class StoredRanker(Ranker, Protocol):
    """A ranker that fits in a model file. It scores with numpy alone."""

    name: ClassVar[str]  # its key in RANKERS

    def state(self) -> dict[str, Any]:
        """All that was fitted, as lists and finite numbers."""

    @classmethod
    def from_state(cls, state: Mapping[str, Any]) -> Self:
        """The fitted ranker again. Raises ValueError, TypeError or LookupError on nonsense."""


def ranker_class(name: str) -> Any:
    """The class behind a key of RANKERS."""
    module, attribute = RANKERS[name]
    return getattr(import_module(f"peakfinder.ranking.{module}"), attribute)


@dataclass(frozen=True, eq=False)
class Model:
    """A fitted ranker, with the features and the windows that it was fitted on."""

    ranker: Any  # a Ranker; a StoredRanker if the model is to be saved
    features: str  # a key of FEATURE_SETS
    columns: tuple[str, ...]  # the set's columns that the ranker takes, in its order
    window: float = 10.0
    hop: float = 1.0
    about: Mapping[str, Any] = field(default_factory=dict)  # sources, licence and the like

    @property
    def flat_below(self) -> float:
        """The score that calm talk stays below, where the model's maker has measured it."""
        return float(self.about.get("flat_below", -np.inf))

    @property
    def intense_from(self) -> float:
        """Likewise, the score that speech keeps up if it is intense throughout."""
        return float(self.about.get("intense_from", np.inf))

    def settings(self, given: SettingsKeywords) -> Settings:
        """The `given` settings, with the training's window, hop and lexicon as defaults."""
        trained = Settings(window=self.window, hop=self.hop, lexicon=self.about.get("lexicon"))
        return replace(trained, **given)

    def check_lexicon(self, given: PathLike | None, notes: Notes) -> None:
        """Refuse to rate words with other ratings than the training's, unless they are `given`."""
        if not (name := self.about.get("lexicon")):
            return
        trained = f"The model was trained with --lexicon {name}"
        remedy = "Give that table's path with --lexicon."
        try:
            fingerprint = load_lexicon(given or name).fingerprint()
        except InputError as error:
            if given:
                raise
            cause = (
                remedy if Path(name).suffix else error
            )  # for a name, the error says how to get it
            raise InputError(f"{trained}, which cannot be read from here. {cause}") from None
        if fingerprint != self.about.get("lexicon_fingerprint", fingerprint):
            if not given:
                raise InputError(f"{trained}, but the {name} here has other ratings. {remedy}")
            notes.add(f"{trained}, and {given} has other ratings, so its scores may be off.")

    def save(self, path: PathLike) -> None:
        """Write the model file."""
        content = {
            "format": FORMAT,
            "version": FORMAT_VERSION,
            "written_by": f"peakfinder {__version__}",
            "about": dict(self.about),
            "features": self.features,
            "features_version": FEATURE_VERSIONS[self.features],
            "columns": list(self.columns),
            "window": self.window,
            "hop": self.hop,
            "ranker": self.ranker.name,
            "state": self.ranker.state(),
        }
        text = json.dumps(content | {"sha256": _checksum(content)}, indent=1, allow_nan=False)
        with replacing(path) as draft:
            draft.write_text(text + "\n", encoding="utf-8")


def _checksum(content: Mapping[str, Any]) -> str:
    """Of the values rather than the bytes, so that line ends and indentation may change."""
    values = json.loads(json.dumps(content), parse_int=float)
    values.pop("sha256", None)
    return hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()


def load_model(path: PathLike) -> Model:
    """Read a model file, or refuse it with the reason."""
    content = read_json(path)
    if not isinstance(content, dict) or content.get("format") != FORMAT:
        raise InputError(
            f"{path}: this is not a peakfinder model. Make one with `peakfinder train`."
        )
    try:
        return _model_from(content)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    except (ValueError, TypeError, LookupError, AttributeError, RecursionError) as error:
        cause = f"{error} is missing" if isinstance(error, KeyError) else error
        raise InputError(f"{path}: the model is damaged ({cause}). {_TRAIN_AGAIN}") from error


def _model_from(content: dict[str, Any]) -> Model:
    if content["version"] > FORMAT_VERSION:
        raise InputError(
            f"the model has format version {content['version']}, newer than the version "
            f"{FORMAT_VERSION} that this peakfinder reads. Upgrade peakfinder."
        )
    features, columns = content["features"], tuple(content["columns"])
    if features not in FEATURE_SETS:
        raise InputError(f"the model was made for other features ({features!r}). {_TRAIN_AGAIN}")
    if unknown := [name for name in columns if name not in FEATURE_SETS[features]]:
        raise InputError(
            f"the model was made for other features: {unknown[0]!r} is not one that this "
            f"peakfinder measures. {_TRAIN_AGAIN}"
        )
    if content["features_version"] != FEATURE_VERSIONS[features]:
        raise InputError(
            f"the model was made for other features: version {content['features_version']} of "
            f"{features!r}, where this peakfinder has {FEATURE_VERSIONS[features]}. {_TRAIN_AGAIN}"
        )
    if content["ranker"] not in RANKERS:
        raise InputError(
            f"the model's ranker {content['ranker']!r} is none of {', '.join(RANKERS)}. "
            "Upgrade peakfinder."
        )
    if content["sha256"] != _checksum(content):
        raise ValueError("its checksum does not match its content")
    ranker = ranker_class(content["ranker"]).from_state(content["state"])
    if ranker.decision_function(np.zeros((1, len(columns)))).shape != (1,):
        raise ValueError("its ranker does not fit its columns")
    grid = WindowGrid(0.0, float(content["window"]), float(content["hop"]))
    return Model(ranker, features, columns, grid.window, grid.hop, dict(content["about"]))


@cache
def shipped_model() -> Model:
    """The model in the wheel, which `find` uses unless it is given another."""
    return load_model(SHIPPED)


def chosen_model(model: PathLike | Model | None) -> Model:
    """The model that an option names: a file, a model itself or, by default, the shipped one."""
    if model is None:
        return shipped_model()
    return model if isinstance(model, Model) else load_model(model)
