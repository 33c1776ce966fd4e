"""Options are visible to people, editors and mypy."""

import ast
import inspect
import re
import subprocess
import sys
from pathlib import Path
from typing import get_type_hints

import pytest

import peakfinder
from peakfinder.settings import Settings, SettingsKeywords

FUNCTIONS = [
    "analyse",
    "find",
    "extract",
    "words",
    "transcribe",
    "speakers",
    "sounds",
    "batch",
    "evaluate",
    "train",
]


def test_the_keywords_are_the_fields_of_settings():
    assert get_type_hints(SettingsKeywords) == get_type_hints(Settings)


@pytest.mark.parametrize("name", FUNCTIONS)
def test_help_shows_each_setting_with_its_default(name):
    parameters = inspect.signature(getattr(peakfinder, name)).parameters
    assert (parameters["engine"].default, parameters["hop"].annotation) == ("fast", float)
    assert all(each.kind != each.VAR_KEYWORD for each in parameters.values())


def test_type_checkers_see_every_public_name():
    source = Path(peakfinder.__file__)
    imports = (n for n in ast.walk(ast.parse(source.read_bytes())) if isinstance(n, ast.alias))
    assert {each.asname for each in imports if each.asname} == {*peakfinder.__all__, "comments"}
    assert source.with_name("py.typed").exists()


SCRIPT = """
import peakfinder
from peakfinder import comments

analysis: peakfinder.Analysis = peakfinder.analyse("a.ogg", "a.srt", pitch_floor_hz=60)
findings = peakfinder.find(analysis, k=5, length=(5, 15), speaker="Ana")
start: float = findings[0].start
reasons: list[tuple[str, ...]] = [peak.reasons for peak in findings]
words = peakfinder.transcribe(["a.wav", "b.wav"], language="en")
mean = peakfinder.extract("a.ogg", words, window=2).pitch_mean.mean()
episode = peakfinder.Episode.of(analysis, [(41, 51)])
precision: float = peakfinder.evaluate([episode], ranker="shipped")["shipped"].precision
peakfinder.find("a.ogg", model=peakfinder.train("manifest", "labelled"))
peakfinder.batch("recordings", "results", jobs=2, lexicon="nl")
comments.score("comments.csv", by="video")
peakfinder.find("a.ogg", pitch_flor_hz=60)  # call-arg
peakfinder.extract("a.ogg", window="long")  # arg-type
peakfinder.evaluate("icsi", hops=2)  # call-arg
comments.train("comments.csv", "ratings.csv", "model", epoch=3)  # call-arg
findings[0].stat  # attr-defined
peakfinder.fnid("a.ogg")  # attr-defined
"""


def test_mypy_passes_a_users_script_and_catches_its_mistakes(tmp_path):
    (tmp_path / "script.py").write_text(SCRIPT, encoding="utf-8")
    root = Path(__file__).parents[1]  # so that it shares the cache of `make lint`
    command = [sys.executable, "-m", "mypy", tmp_path / "script.py"]
    printed = subprocess.run(command, cwd=root, capture_output=True, text=True).stdout
    found = re.findall(r"script\.py:(\d+): error: .*\[([\w-]+)\]$", printed, re.MULTILINE)
    lines = enumerate(SCRIPT.splitlines(), 1)
    assert found == [(str(n), line.split("# ")[1]) for n, line in lines if "# " in line], printed
