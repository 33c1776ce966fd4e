"""Find the moments of highest emotional intensity in recorded speech.

Each command is one function here. They load on first use, so that importing is instant.
"""

from importlib import import_module
from typing import Any

__version__ = "0.1.0"

_HOMES = {
    "extract": "api",
    "find": "api",
    "words": "api",
    "transcribe": "transcription",
    "batch": "archive",
    "evaluate": "evaluation.experiments",
    "train": "evaluation.experiments",
    "copy_sample": "sample",
    "clear_cache": "io.cache",
    "Settings": "settings",
    "Contours": "core",
    "Findings": "core",
    "Peak": "core",
    "WindowGrid": "core",
    "Words": "core",
    "InputError": "errors",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name == "comments":
        return import_module(f"{__name__}.{name}")
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
