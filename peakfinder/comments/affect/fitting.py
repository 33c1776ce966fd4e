"""The training loop. A run is seeded, and can be saved and resumed between any two epochs."""

import math
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from peakfinder.comments.affect import storage
from peakfinder.comments.affect.agreement import Agreement, video_agreement
from peakfinder.comments.affect.examples import RatedComments
from peakfinder.comments.affect.glove import read_glove
from peakfinder.comments.affect.model import AffectModel, ModelLayout
from peakfinder.comments.affect.networks import CommentBatch, VectorEncoder, initialise
from peakfinder.comments.affect.objectives import Gaussian, Prior, centre
from peakfinder.comments.affect.options import TrainingOptions
from peakfinder.comments.affect.pretrained import SentenceEncoder
from peakfinder.comments.affect.tokens import RESERVED, common_words
from peakfinder.errors import InputError
from peakfinder.io.notes import logger
from peakfinder.io.progress import progress

History = list[dict[str, float]]

# Set by hand, except where a source is given.
_DEFAULT_STEPS = 1000  # of the optimiser, in a run whose epochs are not given
_MIN_EPOCHS, _MAX_EPOCHS = 3, 100  # of such a run
_ANNEAL_SHARE = 0.1  # of the run, after which the KL's weight passes a half by default
_ANNEAL_STEEPNESS = 15.0  # so the paper's sigmoid, centred on epoch 15, has a slope of 1 an epoch
_TIE_RATIO = 1.02  # validation errors within this ratio are tied, and the later epoch is kept
_GROUP_SIZE = 16  # comments of one video that stay together in a batch


def kl_weight(epoch: float, midpoint: float) -> float:
    """Sigmoid annealing (Bowman et al. 2016), stretched to pass a half at `midpoint`."""
    return 1 / (1 + math.exp(_ANNEAL_STEEPNESS * (1 - epoch / midpoint))) if midpoint else 1.0


def _new_model(
    train: RatedComments, valid: RatedComments, options: TrainingOptions, device: torch.device
) -> AffectModel:
    """A model with seeded weights, whose vocabulary is that of the training comments."""
    layout = ModelLayout(
        dimensions=train.ratings.dimensions,
        encoder=options.encoder,
        seen_videos=train.ratings.names_of(np.union1d(train.videos, valid.videos)),
    )
    sentences, glove = None, {}
    if options.encoder == "pretrained":
        folder = Path(options.pretrained)
        name = str(folder.resolve() if folder.is_dir() else options.pretrained)
        sentences = SentenceEncoder(name, device)
        layout = replace(layout, pretrained=name, vector_width=sentences.width)
    vocabulary = common_words(train.texts, options.decoder_words if sentences else options.words)
    if options.glove:
        glove = read_glove(options.glove, vocabulary)
        vocabulary = [word for word in vocabulary if word in glove]
        layout = replace(layout, word_width=len(glove[vocabulary[0]]))
    decoded = min(options.decoder_words, len(vocabulary))
    model = AffectModel(replace(layout, vocabulary=vocabulary, decoder_words=decoded), sentences)
    initialise(model, torch.Generator().manual_seed(options.seed))
    if isinstance(model.encoder, VectorEncoder):
        # Random weights would add noise to the scores that video ratings are slow to train away.
        torch.nn.init.zeros_(model.encoder.output.weight)
    elif glove:
        vectors = torch.from_numpy(np.stack([glove[word] for word in vocabulary]))
        for table in (model.encoder.words.weight, model.decoder.words.weight):
            table.requires_grad_(False)[RESERVED:] = vectors[: len(table) - RESERVED]
    return model


def _standard_ratings(model: AffectModel, examples: RatedComments, floor: float) -> Gaussian:
    """The videos' ratings as z-scores. Their mean and spread are stored in `model`."""
    mean, std = (
        torch.tensor(part[examples.videos])
        for part in (examples.ratings.mean, examples.ratings.std)
    )
    overall = centre(Gaussian(mean, std**2))
    spread = overall.variance.sqrt().clamp(min=1e-9)
    model.centre, model.spread = overall.mean.float(), spread.float()
    standard = (mean - overall.mean) / spread, (std / spread).clamp(min=floor) ** 2
    return Gaussian(*(part.float() for part in standard))


def _batches(
    video: np.ndarray, size: int, random: np.random.Generator, grouped: bool
) -> tuple[Tensor, ...]:
    """Shuffled batches of rows. `grouped` keeps a video's comments close, for the consensus."""
    order = random.permutation(len(video))
    if grouped:
        order = order[np.argsort(video[order], kind="stable")]
        place = np.arange(len(order)) - np.searchsorted(video[order], video[order])
        groups = np.ceil(np.bincount(video) / _GROUP_SIZE).astype(int)
        group = (groups.cumsum() - groups)[video[order]] + place % groups[video[order]]
        order = order[np.argsort(random.permutation(groups.sum())[group], kind="stable")]
    return torch.from_numpy(order).split(size)


class TrainingRun:
    """A model in training, with everything that a checkpoint must hold."""

    def __init__(
        self,
        train: RatedComments,
        valid: RatedComments,
        options: TrainingOptions,
        device: torch.device,
    ) -> None:
        self.options, self.train, self.valid = options, train, valid
        self.model = model = _new_model(train, valid, options, device)
        both = model.prepare([*train.texts, *valid.texts], cache=True)
        self.inputs = CommentBatch(*(part[: len(train)] for part in both))
        self.valid_inputs = CommentBatch(*(part[len(train) :] for part in both))
        if isinstance(model.encoder, VectorEncoder):
            model.encoder.standardise(self.inputs.vectors)
        videos = _standard_ratings(model, train, options.std_floor)
        self.video = np.searchsorted(train.videos, train.video)
        self.prior = Prior(
            videos, options.objective, device, samples=options.samples, bound=options.mixture_bound
        )
        model.to(device)
        self.optimiser = torch.optim.AdamW(
            [each for each in model.parameters() if each.requires_grad], fused=True
        )
        self.steps = math.ceil(len(train) / options.batch_size)
        self.epochs = options.epochs or min(
            max(round(_DEFAULT_STEPS / self.steps), _MIN_EPOCHS), _MAX_EPOCHS
        )
        given = options.anneal_epoch
        self.midpoint = _ANNEAL_SHARE * self.epochs if given is None else given
        self.history: History = []
        self.best: dict[str, Tensor] = {}

    @property
    def finished(self) -> bool:
        return len(self.history) == self.epochs

    def epoch(self) -> None:
        """Train once through the comments. Each epoch has its own seed, so resuming is exact."""
        model, options, done = self.model, self.options, len(self.history)
        random = np.random.default_rng([options.seed, done])
        generator = torch.Generator(model.device).manual_seed(int(random.integers(2**62)))
        totals = torch.zeros(2, device=model.device)
        with progress(f"Epoch {done + 1} of {self.epochs}", self.steps) as advance:
            for step, rows in enumerate(
                _batches(self.video, options.batch_size, random, options.consensus > 0)
            ):
                now = done + step / self.steps
                share = 1 - now / self.epochs if options.decay else 1
                self.optimiser.param_groups[0]["lr"] = options.learning_rate * share
                batch = self.inputs.rows(rows, model.device)
                video = torch.from_numpy(self.video)[rows].to(model.device)
                q = model(batch, generator)
                words = model.decoder(batch.ids, q.sample(generator=generator), generator)
                kl = self.prior.kl(q, video, generator).mean()
                loss = options.reconstruction * words + kl_weight(now, self.midpoint) * kl
                loss = loss + options.consensus * self.prior.consensus(q, video).mean()
                self.optimiser.zero_grad()
                loss.backward()
                self.optimiser.step()
                totals += torch.stack([words, kl]).detach() * len(rows) / len(self.train)
                advance(1)
        if not totals.isfinite().all():
            raise InputError("Training diverged. Choose a lower --learning-rate.")
        self._record(dict(zip(("reconstruction", "kl"), totals.tolist(), strict=True)))

    def _record(self, losses: dict[str, float]) -> None:
        line = f"Epoch {len(self.history) + 1} of {self.epochs}: "
        line += f"reconstruction {losses['reconstruction']:.2f}, KL {losses['kl']:.3f}"
        if len(self.valid):
            losses["validation_mae"] = float(self.validate().mae.mean())
            line += f", validation MAE {losses['validation_mae']:.3f}"
        logger.info(line)
        self.history.append(losses)
        if self.best_epoch == len(self.history) - 1:
            self.best = {name: each.clone() for name, each in self.model.state_dict().items()}

    @property
    def best_epoch(self) -> int:
        """The last epoch, from 0, tied for the lowest validation error since the KL's midpoint."""
        best, lowest = len(self.history) - 1, math.inf
        for epoch in range(int(self.midpoint), len(self.history)):
            error = self.history[epoch].get("validation_mae", 0)
            lowest = min(lowest, error)
            if error <= lowest * _TIE_RATIO:
                best = epoch
        return best

    def best_model(self) -> AffectModel:
        """End the run, going back to the best epoch's weights."""
        self.model.load_state_dict(self.best)
        return self.model

    def validate(self) -> Agreement:
        """How well the validation videos' mean scores agree with their ratings."""
        scores, constant = self.model.predict(self.valid_inputs), self.model.centre.cpu().numpy()
        return video_agreement(scores, self.valid.video, self.valid.ratings, constant)

    def fingerprint(self) -> str:
        """A hash of the settings and the data, which names the run's checkpoint."""
        ratings, parts = self.train.ratings, (self.train, self.valid)
        arrays = [
            ratings.mean,
            ratings.std,
            *(a for part in parts for a in (part.texts, part.video)),
        ]
        given = self.options, self.model.layout, [each.tolist() for each in arrays]
        return storage.checksum(repr(given), {})[:12]

    def save(self, path: Path) -> None:
        """Write a checkpoint: the current and the best weights, and the optimiser's state."""
        groups = {
            "now": self.model.state_dict(),
            "best": self.best,
            **self.optimiser.state_dict()["state"],
        }
        tensors = {
            f"{group}/{name}": each for group in groups for name, each in groups[group].items()
        }
        storage.write_tensors(path, {"history": self.history}, tensors)

    def resume(self, path: Path) -> None:
        """Continue from a checkpoint."""
        description, tensors = storage.read_tensors(path)
        groups: dict[str, dict[str, Tensor]] = {}
        for key, tensor in tensors.items():
            group, name = key.split("/")
            groups.setdefault(group, {})[name] = tensor
        self.model.load_state_dict(groups.pop("now"))
        self.best, self.history = groups.pop("best"), description["history"]
        moments = {int(index): each for index, each in groups.items()}
        self.optimiser.load_state_dict(self.optimiser.state_dict() | {"state": moments})
        logger.info(f"Resuming after epoch {len(self.history)} of {self.epochs}.")
