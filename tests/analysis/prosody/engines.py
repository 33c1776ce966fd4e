"""The prosody engines, as test parameters."""

from importlib.util import find_spec

import pytest

_NO_PRAAT = pytest.mark.skipif(
    not find_spec("parselmouth"), reason="Parselmouth has no wheel for this platform"
)
ENGINES = ["fast", pytest.param("praat", marks=_NO_PRAAT)]
