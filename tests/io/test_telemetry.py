"""Telemetry is off before each library loads, and importing peakfinder changes nothing."""

import os
import subprocess
import sys

import pytest

VARIABLES = {"onnxruntime": "ORT_DISABLE_TELEMETRY", "huggingface_hub": "HF_HUB_DISABLE_TELEMETRY"}
# Prints a library's variable at the moment when it is imported, and stops there.
WATCH = """
import os, sys
import numpy as np
import peakfinder

def watch(event, arguments):
    if event == "import" and arguments[0].partition(".")[0] == "{library}":
        print(os.environ["{variable}"], flush=True)
        os._exit(0)

sys.addaudithook(watch)
"""
TRANSCRIBE = "peakfinder.transcribe(np.zeros(16_000), sample_rate=16_000, whisper='.')"
ENCODE = "from peakfinder.comments.affect import pretrained; pretrained.SentenceEncoder('.', None)"


def printed(script, folder):
    environment = os.environ | dict.fromkeys(VARIABLES.values(), "0")
    command = [sys.executable, "-c", script]
    return subprocess.check_output(command, cwd=folder, env=environment, text=True).strip()


@pytest.mark.parametrize(
    ("library", "call"),
    [
        ("onnxruntime", "peakfinder.speakers(np.zeros(16_000), sample_rate=16_000)"),
        ("onnxruntime", TRANSCRIBE),
        ("huggingface_hub", TRANSCRIBE),
        ("huggingface_hub", ENCODE),
    ],
    ids=["networks", "speech detector", "whisper", "sentence encoder"],
)
def test_it_is_off_before_the_library_loads(library, call, tmp_path):
    script = WATCH.format(library=library, variable=VARIABLES[library]) + call
    assert printed(script, tmp_path) == "1"


def test_it_is_off_where_the_hubs_client_was_loaded_first(tmp_path):
    script = (
        "from peakfinder.io.telemetry import disable_hub_telemetry;"
        "import huggingface_hub.constants as c; print(c.HF_HUB_DISABLE_TELEMETRY);"
        "disable_hub_telemetry(); print(c.HF_HUB_DISABLE_TELEMETRY)"
    )
    assert printed(script, tmp_path).split() == ["False", "True"]


def test_an_import_leaves_the_environment_alone(tmp_path):
    script = (
        "import os; before = dict(os.environ);"
        "import peakfinder.analysis.network, peakfinder.analysis.recognition;"
        "print(dict(os.environ) == before)"
    )
    assert printed(script, tmp_path) == "True"
