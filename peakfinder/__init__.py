"""Find the moments of highest emotional intensity in recorded speech.

Each command is one function here. They load on first use, so that importing is instant.
"""

from importlib import import_module
from typing import TYPE_CHECKING

__version__ = "0.2.0"

_NAMES = {
    "api": ("analyse", "extract", "find", "sounds", "speakers", "transcribe", "words"),
    "analysis.storage": ("load_analysis",),
    "archive": ("batch",),
    "core": (
        "Analysis",
        "Contours",
        "Episode",
        "Findings",
        "Peak",
        "Sound",
        "Turns",
        "WindowGrid",
        "Words",
    ),
    "errors": ("InputError",),
    "evaluation.experiments": ("evaluate", "train"),
    "io.cache": ("clear_cache",),
    "sample": ("copy_sample",),
    "settings": ("Settings",),
}

if TYPE_CHECKING:  # for editors and mypy; a test keeps these in step with the table
    from peakfinder import comments as comments
    from peakfinder.analysis.storage import load_analysis as load_analysis
    from peakfinder.api import analyse as analyse
    from peakfinder.api import extract as extract
    from peakfinder.api import find as find
    from peakfinder.api import sounds as sounds
    from peakfinder.api import speakers as speakers
    from peakfinder.api import transcribe as transcribe
    from peakfinder.api import words as words
    from peakfinder.archive import batch as batch
    from peakfinder.core import Analysis as Analysis
    from peakfinder.core import Contours as Contours
    from peakfinder.core import Episode as Episode
    from peakfinder.core import Findings as Findings
    from peakfinder.core import Peak as Peak
    from peakfinder.core import Sound as Sound
    from peakfinder.core import Turns as Turns
    from peakfinder.core import WindowGrid as WindowGrid
    from peakfinder.core import Words as Words
    from peakfinder.errors import InputError as InputError
    from peakfinder.evaluation.experiments import evaluate as evaluate
    from peakfinder.evaluation.experiments import train as train
    from peakfinder.io.cache import clear_cache as clear_cache
    from peakfinder.sample import copy_sample as copy_sample
    from peakfinder.settings import Settings as Settings
else:
    _MODULE_OF = {name: module for module, names in _NAMES.items() for name in names}
    __all__ = list(_MODULE_OF)

    def __getattr__(name: str) -> object:
        if name == "comments":
            return import_module(f"{__name__}.{name}")
        if name not in _MODULE_OF:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_MODULE_OF[name]}"), name)

    def __dir__() -> list[str]:
        return __all__
