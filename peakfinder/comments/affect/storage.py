"""Models and checkpoints on disk: one safetensors file with a version and a checksum."""

import hashlib
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save

from peakfinder.errors import InputError
from peakfinder.io.files import existing_file
from peakfinder.io.output import Drafts, replacing

FORMAT = "peakfinder-comments"
VERSION = "2"
_READABLE_VERSIONS = ("1", VERSION)  # version 1 does not list the videos that a model has seen


def checksum(description: str, tensors: Mapping[str, torch.Tensor]) -> str:
    """A SHA-256 of both. safetensors itself notices a cut file, but not a changed byte."""
    total = hashlib.sha256(description.encode())
    for name in sorted(tensors):
        total.update(name.encode())
        total.update(tensors[name].numpy().tobytes())
    return total.hexdigest()


def write_tensors(
    path: Path,
    description: dict[str, Any],
    tensors: Mapping[str, torch.Tensor],
    drafts: Drafts | None = None,
) -> None:
    """Write tensors and their description as JSON, atomically."""
    text = json.dumps(description, separators=(",", ":"))
    plain = {name: tensor.detach().cpu().clone() for name, tensor in tensors.items()}
    header = {"format": FORMAT, "version": VERSION, "description": text}
    with replacing(path, drafts) as draft:
        draft.write_bytes(save(plain, header | {"sha256": checksum(text, plain)}))


def read_tensors(path: Path) -> tuple[dict[str, Any], dict[str, torch.Tensor]]:
    """What `write_tensors` was given."""
    try:
        with safe_open(existing_file(path), "pt") as file:
            header, names = file.metadata() or {}, file.keys()
            tensors = {name: file.get_tensor(name).clone() for name in names}
    except SafetensorError as error:
        raise damaged_model(path, error) from None
    if header.get("format") != FORMAT:
        raise InputError(f"{path}: this is not a model made by `peakfinder comments train`.")
    if header.get("version") not in _READABLE_VERSIONS:
        raise InputError(
            f"{path}: the model has format version {header.get('version')}, and this peakfinder "
            f"reads up to version {VERSION}. Update peakfinder, or train the model again."
        )
    if header.get("sha256") != checksum(header.get("description", ""), tensors):
        raise damaged_model(path, "its checksum does not match")
    return json.loads(header["description"]), tensors


def damaged_model(path: Path, cause: object) -> InputError:
    """The error for a model file that cannot be used."""
    return InputError(f"{path}: the model is damaged ({cause}). Copy it again, or train it again.")
