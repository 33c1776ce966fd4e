"""The settings of a training run: ours by default, or the paper's."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal, get_args

from peakfinder.errors import InputError, require_extra
from peakfinder.io.files import PathLike

Objective = Literal["vae", "c-vae", "cgm-vae"]
Encoder = Literal["gru", "bigru", "pretrained"]
OBJECTIVES, ENCODERS = get_args(Objective), get_args(Encoder)
PRETRAINED = "intfloat/e5-small-v2"  # trained on pairs of texts, with no sentiment labels


@dataclass(frozen=True, kw_only=True)
class TrainingOptions:
    """Every field is a keyword of `train`. The defaults were set by hand."""

    objective: Objective = "c-vae"
    encoder: Encoder = "gru"
    pretrained: PathLike = PRETRAINED  # a name on the model hub, or a folder
    glove: PathLike | None = None  # word vectors, kept fixed; without them they are learned
    seed: int = 0
    epochs: int | None = None  # None chooses by the amount of data
    batch_size: int = 128
    learning_rate: float = 3e-3
    decay: bool = True  # of the learning rate, in a straight line to zero
    anneal_epoch: float | None = None  # where the KL's weight passes a half; None scales to the run
    reconstruction: float = 1.0  # the weight of the decoder's loss
    consensus: float = 10.0  # the weight of `Prior.consensus`
    samples: int = 8  # for the mixture's KL
    mixture_bound: bool = False  # the paper's printed upper bound in place of that KL
    std_floor: float = 0.5  # of a video's ratings, as a share of the spread of all ratings
    words: int = 12_000  # in the encoder's vocabulary
    decoder_words: int = 1000  # in the decoder's, whose softmax is most of the cost of training
    validation: float = 0.1  # the share of videos that chooses the best epoch
    filter: bool = True  # section 5.2

    def __post_init__(self) -> None:
        for name, choices in (("objective", OBJECTIVES), ("encoder", ENCODERS)):
            if getattr(self, name) not in choices:
                raise InputError(f"The {name} must be one of {', '.join(choices)}.")
        for name, (low, high) in _RANGES.items():
            value = getattr(self, name)
            if value is not None and not low <= value <= high:
                option = name.replace("_", "-")
                raise InputError(f"--{option} is {value}. Choose from {low:g} to {high:g}.")
        if self.encoder == "pretrained" and self.glove:
            raise InputError("--glove is for the GRUs. Drop it, or choose --encoder gru or bigru.")
        if self.encoder != "pretrained" and self.pretrained != PRETRAINED:
            raise InputError("--pretrained names a sentence encoder. Add --encoder pretrained.")


_RANGES = {
    "seed": (0, 1e9),
    "epochs": (1, 1e4),
    "batch_size": (1, 8192),
    "learning_rate": (1e-7, 1),
    "anneal_epoch": (0, 1e4),
    "reconstruction": (0, 1000),
    "consensus": (0, 1000),
    "samples": (1, 1000),
    "std_floor": (0.01, 10),
    "words": (1, 1e6),
    "decoder_words": (1, 1e6),
    "validation": (0, 0.9),
}
# A sentence vector holds much besides affect. The scores come to encode that too, unless the
# reconstruction has little weight and the KL has its full weight from the start.
_FOR_PRETRAINED: dict[str, Any] = {
    "learning_rate": 1e-3,
    "reconstruction": 0.05,
    "anneal_epoch": 0.0,
}
# Sections 5.2 and 5.4; the epochs are Figure 3's. The paper names no floor and no vocabulary.
_PAPER: dict[str, Any] = {
    "epochs": 50,
    "learning_rate": 1e-3,
    "decay": False,
    "anneal_epoch": 15.0,
    "consensus": 0.0,
    "samples": 200,
    "words": 20_000,
    "decoder_words": 20_000,
    "validation": 0.2,
}


def choose_options(given: Mapping[str, Any], *, paper: bool = False) -> TrainingOptions:
    """The defaults or the paper's settings, overridden by those `given` that are not None."""
    given = {name: value for name, value in given.items() if value is not None}
    if paper and given.get("epochs"):  # a shorter run would end before the KL had any weight
        share = min(given["epochs"] / _PAPER["epochs"], 1)
        given.setdefault("anneal_epoch", share * _PAPER["anneal_epoch"])
    ours = _FOR_PRETRAINED if given.get("encoder") == "pretrained" else {}
    return TrainingOptions(**((_PAPER if paper else ours) | given))


def require_torch(purpose: str) -> None:
    """Refuse with the install command unless the extra is present."""
    require_extra("comments", "torch", "transformers", "safetensors", purpose=purpose)
