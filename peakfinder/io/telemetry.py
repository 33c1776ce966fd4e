"""Switching off the telemetry of the libraries that have any. Call these before using one.

Each library reads an environment variable as it loads. The caller's program may have loaded it
already, so it is also told directly.
"""

import os


def disable_onnxruntime_telemetry() -> None:
    """Otherwise onnxruntime reports to Microsoft (its Privacy.md)."""
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    onnxruntime.disable_telemetry_events()


def disable_hub_telemetry() -> None:
    """Otherwise Hugging Face's client describes the machine, even for a model that is on it."""
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    from huggingface_hub import constants

    constants.HF_HUB_DISABLE_TELEMETRY = True
