"""The decoder's attention heads that time words.

CTranslate2 does not check them, and crashes on a head that the decoder lacks. Distilled
checkpoints often name such heads, since they keep the list of the model that taught them.
"""

import os
import re
import struct
from itertools import product
from pathlib import Path
from typing import Any, BinaryIO


def usable_heads(named: list[list[int]] | None, layers: int, heads: int) -> list[list[int]]:
    """The `named` (layer, head) pairs if all exist, else Whisper's default: the upper half."""
    existing = [list(pair) for pair in product(range(layers), range(heads))]
    if named and all(pair in existing for pair in named):
        return named
    return existing[layers // 2 * heads :]


def decoder_size(model_file: Path) -> tuple[int, int]:
    """The layers of the decoder in a CTranslate2 model.bin, and the heads in each.

    The library does not tell them. The file's layout is that of its ModelSpec._serialize.
    """
    layers = heads = 0
    with model_file.open("rb") as file:
        _read_number(file, "I")  # the format's version
        file.read(_read_number(file, "H"))  # the architecture's name
        _read_number(file, "I")  # and its revision
        for _ in range(_read_number(file, "I")):
            name = file.read(_read_number(file, "H")).rstrip(b"\0")
            file.read(4 * _read_number(file, "B") + 1)  # the variable's shape and type
            size = _read_number(file, "I")
            if name == b"decoder/num_heads":
                heads = int.from_bytes(file.read(size), "little")
            else:
                file.seek(size, os.SEEK_CUR)
            if layer := re.match(rb"decoder/layer_(\d+)/", name):
                layers = max(layers, int(layer[1]) + 1)
    if not (layers and heads):
        raise ValueError("model.bin has no decoder")
    return layers, heads


def _read_number(file: BinaryIO, kind: str) -> Any:
    return struct.unpack(f"<{kind}", file.read(struct.calcsize(kind)))[0]
