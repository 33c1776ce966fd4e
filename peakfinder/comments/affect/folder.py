"""The folder that `train` fills: the model, and a summary of its training."""

from contextlib import suppress
from pathlib import Path

from peakfinder.errors import InputError
from peakfinder.io.output import check_folder, check_outputs
from peakfinder.io.text import read_json

MODEL_FILE = "model.safetensors"
SUMMARY_FILE = "training.json"


def check_model_folder(folder: Path) -> None:
    """Refuse a folder that cannot be written, or where other files have the model's names."""
    check_folder(folder)
    if folder.is_dir():
        files = {"comment model": folder / MODEL_FILE, "training summary": folder / SUMMARY_FILE}
        check_outputs(files, [])


def summary_videos(folder: Path) -> list[str] | None:
    """The training and validation videos that the summary lists; None without a summary."""
    with suppress(InputError, KeyError, TypeError):  # scoring does not depend on this file
        summary = read_json(folder / SUMMARY_FILE)
        return [*summary["training_videos"], *summary["validation_videos"]]
    return None
