"""The encoders and the decoder of Ding et al. (2020), sections 5.3 and 5.4.

Randomness comes from the generator that is passed in, never from torch's global one, so runs
in several threads stay seeded. Without a generator there is no dropout.
"""

from typing import NamedTuple

import torch
from torch import Generator, Tensor, nn
from torch.nn.utils.rnn import pack_padded_sequence

from peakfinder.comments.affect.tokens import PAD, START, UNKNOWN

HIDDEN = 100  # units of a GRU or dense layer, as in the paper
DROPOUT = 0.2  # share of units and of words, as in the paper
# For sentence vectors; set by hand.
_VECTOR_HIDDEN = 256  # units
_MAX_Z = 6.0  # standard deviations, at which a component is clipped
_MIN_STD_SHARE = 0.3  # of the median over components, below which no standard deviation falls


class CommentBatch(NamedTuple):
    """The networks' input."""

    ids: Tensor  # (comments, tokens), from `word_ids`
    vectors: Tensor  # (comments, width) from a pretrained encoder; width 0 for the GRUs

    def rows(self, index: Tensor, device: torch.device) -> "CommentBatch":
        ids = self.ids[index]
        longest = int((ids != PAD).sum(1).max())
        return CommentBatch(
            ids[:, :longest].to(device).long(), self.vectors[index].to(device).float()
        )


def initialise(network: nn.Module, generator: Generator) -> None:
    """Draw the weights of every layer from `generator`."""
    for layer in network.modules():
        for weight in layer.parameters(recurse=False):
            if weight.dim() == 1:
                nn.init.zeros_(weight)
            elif isinstance(layer, nn.Embedding):
                nn.init.normal_(weight, std=0.1, generator=generator)
            elif isinstance(layer, nn.Linear | nn.GRU):
                nn.init.xavier_uniform_(weight, generator=generator)


def _dropout(units: Tensor, generator: Generator | None) -> Tensor:
    if generator is None:
        return units
    kept = torch.rand(units.shape, generator=generator, device=units.device) >= DROPOUT
    return units * kept / (1 - DROPOUT)


def _word_dropout(ids: Tensor, generator: Generator | None) -> Tensor:
    if generator is None:
        return ids
    dropped = torch.rand(ids.shape, generator=generator, device=ids.device) < DROPOUT
    return ids.masked_fill(dropped & (ids != PAD), UNKNOWN)


def _two_layers(inputs: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(nn.Linear(inputs, HIDDEN), nn.ReLU(), nn.Linear(HIDDEN, outputs))


def _packed(steps: Tensor, ids: Tensor) -> nn.utils.rnn.PackedSequence:
    lengths = (ids != PAD).sum(1).cpu()
    return pack_padded_sequence(steps, lengths, batch_first=True, enforce_sorted=False)


class GruEncoder(nn.Module):
    """One GRU layer, or two bidirectional ones, then two dense layers."""

    def __init__(self, words: int, width: int, outputs: int, *, bidirectional: bool) -> None:
        super().__init__()
        self.directions = 1 + bidirectional
        self.words = nn.Embedding(words, width)
        self.gru = nn.GRU(width, HIDDEN, num_layers=self.directions, bidirectional=bidirectional)
        self.head = _two_layers(self.directions * HIDDEN, outputs)

    def forward(self, batch: CommentBatch, generator: Generator | None = None) -> Tensor:
        packed = _packed(_word_dropout(batch.ids, generator), batch.ids)
        _, last = self.gru(packed._replace(data=_dropout(self.words(packed.data), generator)))
        return self.head(_dropout(torch.cat(list(last[-self.directions :]), dim=1), generator))


class VectorEncoder(nn.Module):
    """Two dense layers on a pretrained encoder's vectors, which are standardised first."""

    mean: Tensor
    std: Tensor

    def __init__(self, width: int, outputs: int) -> None:
        super().__init__()
        self.register_buffer("mean", torch.zeros(width))
        self.register_buffer("std", torch.ones(width))
        self.hidden = nn.Linear(width, _VECTOR_HIDDEN)
        self.output = nn.Linear(_VECTOR_HIDDEN, outputs)

    def standardise(self, vectors: Tensor) -> None:
        std, mean = torch.std_mean(vectors, dim=0, correction=0)
        # A component that hardly varies in training would give huge z-scores on other comments.
        self.mean, self.std = mean, std.clamp(min=max(_MIN_STD_SHARE * float(std.median()), 1e-3))

    def forward(self, batch: CommentBatch, generator: Generator | None = None) -> Tensor:
        standard = ((batch.vectors - self.mean) / self.std).clamp(-_MAX_Z, _MAX_Z)
        hidden = self.hidden(_dropout(standard, generator)).relu()
        return self.output(_dropout(hidden, generator))


class GruDecoder(nn.Module):
    """A GRU that starts from a point in affect space and predicts the comment word by word."""

    def __init__(self, words: int, width: int, dimensions: int) -> None:
        super().__init__()
        self.words = nn.Embedding(words, width)
        self.start = nn.Linear(dimensions, HIDDEN)
        self.gru = nn.GRU(width, HIDDEN)
        self.head = _two_layers(HIDDEN, words)

    def forward(self, ids: Tensor, point: Tensor, generator: Generator | None = None) -> Tensor:
        """The mean over comments of -log p(comment | point). Rarer words count as unknown."""
        ids = ids.masked_fill(ids >= self.words.num_embeddings, UNKNOWN)
        before = nn.functional.pad(_word_dropout(ids, generator)[:, :-1], (1, 0), value=START)
        packed = _packed(torch.stack([before, ids], dim=2), ids)
        embedded = _dropout(self.words(packed.data[:, 0]), generator)
        states, _ = self.gru(packed._replace(data=embedded), self.start(point).tanh()[None])
        logits = self.head(states.data)
        return nn.functional.cross_entropy(logits, packed.data[:, 1], reduction="sum") / len(ids)
