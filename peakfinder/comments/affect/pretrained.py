"""Comments as the vectors of a frozen sentence encoder, from the model hub or a folder."""

import hashlib
import json
import re
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import numpy as np
import torch

from peakfinder.comments.affect.tokens import emphasis, spelled
from peakfinder.errors import InputError
from peakfinder.io.cache import cached
from peakfinder.io.notes import logger
from peakfinder.io.progress import progress
from peakfinder.io.telemetry import disable_hub_telemetry

_DEPTHS = (1 / 2, 5 / 6)  # shares of the depth; the top layers added nothing about affect
# Set by hand.
_MAX_PIECES = 128  # word pieces of a comment
_CPU_BATCH_PIECES = 1024  # so that activations stay in the processor's cache
_GPU_BATCH_PIECES = 16384
_COMMENTS_PER_CACHE_ENTRY = 8192  # the most that an interruption loses
_loading = threading.Lock()  # transformers patches torch while it loads


def _fastest_dtype(device: torch.device) -> torch.dtype:
    """bfloat16 is three times as fast on processors that have it, and slower on the others."""
    native = device.type == "cpu" and torch.cpu.get_capabilities().get("avx512_bf16")
    return torch.bfloat16 if native and torch.backends.mkldnn.is_available() else torch.float32


@contextmanager
def _without_progress_bars() -> Iterator[None]:
    """Turn off the bars that transformers draws, and restore the caller's setting afterwards."""
    from transformers.utils import logging

    was_enabled = logging.is_progress_bar_enabled()
    logging.disable_progress_bar()
    try:
        yield
    finally:
        if was_enabled:
            logging.enable_progress_bar()


def _load_encoder(name: str, dtype: torch.dtype) -> tuple[Any, Any]:
    """The tokenizer and the network. A copy on this machine is used without asking the hub."""
    from transformers import AutoModel, AutoTokenizer

    def load(local: bool) -> tuple[Any, Any]:
        options: dict[str, Any] = {"local_files_only": local, "trust_remote_code": False}
        network = AutoModel.from_pretrained(name, use_safetensors=True, dtype=dtype, **options)
        return AutoTokenizer.from_pretrained(name, **options), network

    with suppress(Exception):
        return load(local=True)
    logger.info(f"Fetching the encoder {name} from the model hub, once.")
    try:
        return load(local=False)
    except Exception as error:
        cause = str(error).partition("\n")[0].rstrip(".")
        raise InputError(
            f"{name}: this encoder cannot be loaded ({cause}). Check the name. Its first use needs "
            "a connection to the model hub; a folder needs safetensors weights."
        ) from error


class SentenceEncoder:
    """The means over a comment's pieces of two layers of a transformer, then its `emphasis`."""

    def __init__(self, name: str, device: torch.device) -> None:
        disable_hub_telemetry()
        with _loading, _without_progress_bars():
            self.tokenizer, network = _load_encoder(name, _fastest_dtype(device))
        self.network, self.device = network.to(device).eval(), device
        self.prefix = "query: " if re.search(r"\be5\b", Path(name).name) else ""  # E5's model card
        depth = network.config.num_hidden_layers
        self.layers = [max(round(share * depth), 1) for share in _DEPTHS]
        # Drop the layers above those that we read. BERT-like models keep theirs in this list.
        if hasattr(getattr(network, "encoder", None), "layer"):
            del network.encoder.layer[max(self.layers) :]
        # The vector of a fixed sentence identifies the encoder's weights.
        self.signature = self._embed(["What a day! I laughed, I cried."], lambda count: None)[0]
        self.width = len(self.signature) + len(emphasis(""))

    def __call__(self, texts: Sequence[str], *, cache: bool = False) -> torch.Tensor:
        """One vector per text."""
        plain = [spelled(text) for text in texts]
        distinct = sorted(dict.fromkeys(plain), key=len)
        vectors = np.empty((len(distinct), len(self.signature)), np.float32)
        with progress("Reading comments", len(distinct)) as advance:
            for first in range(0, len(distinct), _COMMENTS_PER_CACHE_ENTRY):
                part = distinct[first : first + _COMMENTS_PER_CACHE_ENTRY]
                embed = self._cached if cache else self._embed
                vectors[first : first + len(part)] = embed(part, advance)
        row = {text: index for index, text in enumerate(distinct)}
        marks = np.array([emphasis(text) for text in texts], np.float32)
        return torch.from_numpy(np.hstack([vectors[[row[text] for text in plain]], marks]))

    def _cached(self, texts: list[str], advance: Callable[[float], None]) -> np.ndarray:
        key = hashlib.sha256(self.signature.tobytes() + json.dumps(texts).encode()).hexdigest()
        return cached("comments", key, lambda: {"vectors": self._embed(texts, advance)})["vectors"]

    @torch.no_grad()
    def _embed(self, texts: list[str], advance: Callable[[float], None]) -> np.ndarray:
        """Each batch holds texts of one length, so that none needs padding."""
        texts = [self.prefix + text for text in texts]
        pieces = self.tokenizer(texts, truncation=True, max_length=_MAX_PIECES)["input_ids"]
        lengths = np.array([len(each) for each in pieces])
        vectors = np.zeros(
            (len(texts), len(self.layers) * self.network.config.hidden_size), np.float32
        )
        size = _CPU_BATCH_PIECES if self.device.type == "cpu" else _GPU_BATCH_PIECES
        for length in np.unique(lengths[lengths > 0]):
            same_length = np.flatnonzero(lengths == length)
            for rows in np.array_split(same_length, -(-len(same_length) * length // size)):
                ids = torch.tensor([pieces[row] for row in rows], device=self.device)
                states = self.network(input_ids=ids, output_hidden_states=True).hidden_states
                means = [states[layer].mean(1, dtype=torch.float32) for layer in self.layers]
                vectors[rows] = torch.cat(means, dim=1).cpu().numpy()
                advance(len(rows))
        return vectors
