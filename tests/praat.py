"""Praat, as the tests' reference. Where Parselmouth is absent, a test that uses it skips."""

from importlib.util import find_spec

import pytest

_REASON = "Parselmouth has no wheel for this platform"
needs_praat = pytest.mark.skipif(not find_spec("parselmouth"), reason=_REASON)
ENGINES = ["fast", pytest.param("praat", marks=needs_praat)]


def parselmouth():
    return pytest.importorskip("parselmouth", reason=_REASON)


def call(*arguments):
    """Run one of Praat's commands."""
    return parselmouth().praat.call(*arguments)
