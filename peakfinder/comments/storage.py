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
from peakfinder.io.output import replacing

FORMAT = "peakfinder-comments"
VERSION = "1"


def digest(description: str, tensors: Mapping[str, torch.Tensor]) -> str:
    """A SHA-256 of both. safetensors itself notices a cut file, but not a changed byte."""
    total = hashlib.sha256(description.encode())
    for name in sorted(tensors):
        total.update(name.encode())
        total.update(tensors[name].numpy().tobytes())
    return total.hexdigest()


def write(path: Path, description: dict[str, Any], tensors: Mapping[str, torch.Tensor]) -> None:
    """Replace `path`, all at once."""
    text = json.dumps(description, separators=(",", ":"))
    plain = {name: tensor.detach().cpu().clone() for name, tensor in tensors.items()}
    header = {"format": FORMAT, "version": VERSION, "description": text}
    with replacing(path) as draft:
        draft.write_bytes(save(plain, header | {"sha256": digest(text, plain)}))


def read(path: Path) -> tuple[dict[str, Any], dict[str, torch.Tensor]]:
    """What `write` was given."""
    try:
        with safe_open(existing_file(path), "pt") as file:
            header, names = file.metadata() or {}, file.keys()
            tensors = {name: file.get_tensor(name).clone() for name in names}
    except SafetensorError as error:
        raise damaged(path, error) from None
    if header.get("format") != FORMAT:
        raise InputError(f"{path}: this is not a model made by `peakfinder comments train`.")
    if header.get("version") != VERSION:
        raise InputError(
            f"{path}: the model has format version {header.get('version')}, and this peakfinder "
            f"reads version {VERSION}. Update peakfinder, or train the model again."
        )
    if header.get("sha256") != digest(header.get("description", ""), tensors):
        raise damaged(path, "its checksum does not match")
    return json.loads(header["description"]), tensors


def damaged(path: Path, cause: object) -> InputError:
    """The error for a file that is ours but cannot be used."""
    return InputError(f"{path}: the model is damaged ({cause}). Copy it again, or train it again.")
