"""Options are visible to people, editors and mypy."""

import ast
import inspect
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
