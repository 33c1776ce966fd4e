"""Viewers' comments in affect space, after Ding, Kumaran, Yang and Höllerer (ICMI 2020).

The functions load on first use, and torch only once one of them needs it.
"""

from importlib import import_module
from typing import TYPE_CHECKING

__all__ = ["audience_peaks", "fuse", "score", "train"]

if TYPE_CHECKING:
    from peakfinder.comments.affect.scoring import score
    from peakfinder.comments.affect.training import train
    from peakfinder.comments.audience import audience_peaks
    from peakfinder.comments.fusion.experiment import fuse
else:
    _MODULES = {
        "audience_peaks": "audience",
        "fuse": "fusion.experiment",
        "score": "affect.scoring",
        "train": "affect.training",
    }

    def __getattr__(name: str) -> object:
        if name not in _MODULES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)

    def __dir__() -> list[str]:
        return __all__
