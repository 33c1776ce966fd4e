"""A model that places comments in affect space, and its file."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from peakfinder.comments.affect import storage
from peakfinder.comments.affect.folder import MODEL_FILE, summary_videos
from peakfinder.comments.affect.networks import CommentBatch, GruDecoder, GruEncoder, VectorEncoder
from peakfinder.comments.affect.objectives import Gaussian
from peakfinder.comments.affect.pretrained import SentenceEncoder
from peakfinder.comments.affect.tokens import RESERVED, word_ids
from peakfinder.errors import InputError
from peakfinder.io.files import PathLike
from peakfinder.io.output import Drafts

SHIPPED = Path(__file__).with_name("shipped.safetensors")
_BATCH_SIZE = 1024  # comments
_COMMENTS_AT_ONCE = 50_000  # bounds the memory that sentence vectors take
_SIGNATURE_TOLERANCE = 0.05  # relative distance; bfloat16 moves a signature by about 0.01
_LOG_VARIANCE_RANGE = -15, 10  # set by hand, to keep the KL finite


def choose_device(name: str | None = None) -> torch.device:
    """The named device, or else a GPU where there is one."""
    accelerator = torch.accelerator.current_accelerator(check_available=True)
    try:
        device = torch.device(name or accelerator or "cpu")
        torch.Generator(device)
        torch.zeros(1, device=device)
    except (AssertionError, ImportError, RuntimeError):
        raise InputError(f"--device {name}: torch finds no such device here. Try cpu.") from None
    return device


@dataclass(frozen=True, kw_only=True)
class ModelLayout:
    """The sizes and vocabulary from which a model's networks are rebuilt, and its sources."""

    dimensions: Sequence[str]
    encoder: str
    vocabulary: Sequence[str] = ()
    word_width: int = 100
    decoder_words: int = 0
    pretrained: str = ""
    vector_width: int = 0
    credit: str = ""
    seen_videos: Sequence[str] | None = None  # in training or validation; None if unknown


class AffectModel(nn.Module):
    """The networks work in z-scores; `centre` and `spread` convert them to the ratings' scale."""

    centre: Tensor
    spread: Tensor
    signature: Tensor

    def __init__(self, layout: ModelLayout, sentences: SentenceEncoder | None = None) -> None:
        super().__init__()
        self.layout, self.sentences = layout, sentences
        count, words = len(layout.dimensions), RESERVED + len(layout.vocabulary)
        self.encoder: GruEncoder | VectorEncoder
        if layout.encoder == "pretrained":
            self.encoder = VectorEncoder(layout.vector_width, 2 * count)
        else:
            both_ways = layout.encoder == "bigru"
            self.encoder = GruEncoder(words, layout.word_width, 2 * count, bidirectional=both_ways)
        self.decoder = GruDecoder(RESERVED + layout.decoder_words, layout.word_width, count)
        self.register_buffer("centre", torch.zeros(count))
        self.register_buffer("spread", torch.ones(count))
        self.register_buffer("signature", torch.tensor(sentences.signature if sentences else []))

    @property
    def device(self) -> torch.device:
        return self.centre.device

    def prepare(self, texts: Sequence[str], *, cache: bool = False) -> CommentBatch:
        """The networks' input for these texts, on the CPU."""
        ids = torch.from_numpy(word_ids(texts, self.layout.vocabulary))
        vectors = self.sentences(texts, cache=cache) if self.sentences else torch.zeros(len(ids), 0)
        return CommentBatch(ids, vectors)

    def forward(self, batch: CommentBatch, generator: torch.Generator | None = None) -> Gaussian:
        """Each comment's posterior."""
        mean, log_variance = self.encoder(batch, generator).chunk(2, dim=1)
        return Gaussian(mean, log_variance.clamp(*_LOG_VARIANCE_RANGE).exp())

    @torch.no_grad()
    def predict(self, prepared: CommentBatch) -> np.ndarray:
        """The posterior means, on the ratings' scale: (comments, dimensions)."""
        batches = torch.arange(len(prepared.ids)).split(_BATCH_SIZE)
        means = torch.cat([self(prepared.rows(rows, self.device)).mean for rows in batches])
        return (self.centre + self.spread * means).cpu().numpy().astype(float)

    def score(self, texts: Sequence[str]) -> np.ndarray:
        """One row per text. An empty text gets the mean of all ratings."""
        scores = np.tile(self.centre.cpu().numpy().astype(float), (len(texts), 1))
        filled = [row for row, text in enumerate(texts) if text.strip()]
        for first in range(0, len(filled), _COMMENTS_AT_ONCE):
            rows = filled[first : first + _COMMENTS_AT_ONCE]
            scores[rows] = self.predict(self.prepare([texts[row] for row in rows]))
        return scores

    def save(self, path: Path, drafts: Drafts | None = None) -> None:
        storage.write_tensors(path, asdict(self.layout), self.state_dict(), drafts)


def load_affect_model(path: PathLike | None = None, *, device: str | None = None) -> AffectModel:
    """The model in a folder made by `train`, or else the shipped one. Loading runs no code."""
    file = SHIPPED if path is None else Path(path)
    if file.is_dir():
        if not (file / MODEL_FILE).exists():
            raise InputError(
                f"{file}: this folder holds no {MODEL_FILE}. Name one that `peakfinder comments "
                "train` has made; if that was interrupted, run it again to finish."
            )
        file /= MODEL_FILE
    description, tensors = storage.read_tensors(file)
    if "seen_videos" not in description:  # format version 1
        description["seen_videos"] = () if file == SHIPPED else summary_videos(file.parent)
    target = choose_device(device)
    name = description.get("pretrained")
    sentences = SentenceEncoder(name, target) if name else None
    if sentences and not _same_encoder(sentences.signature, tensors.get("signature")):
        raise InputError(
            f"{file}: the encoder {name} is not the one that this model was trained on. "
            "Restore that encoder, or train the model again."
        )
    try:
        with torch.device("meta"):  # takes no memory, whatever sizes the file claims
            model = AffectModel(ModelLayout(**description), sentences)
        model.load_state_dict(tensors, assign=True)
    except (RuntimeError, TypeError, ValueError):
        raise storage.damaged_model(file, "its weights do not fit its description") from None
    return model.to(target)


def _same_encoder(signature: np.ndarray, saved: Tensor | None) -> bool:
    if saved is None or saved.shape != signature.shape:
        return False
    return bool(np.linalg.norm(signature - saved.numpy()) <= _SIGNATURE_TOLERANCE * saved.norm())
