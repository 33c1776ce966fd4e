"""The settings of a fusion run."""

from dataclasses import dataclass

from peakfinder.errors import InputError


@dataclass(frozen=True, kw_only=True)
class FusionOptions:
    """The defaults are those of Tsai et al. for MOSEI."""

    epochs: int = 20
    batch_size: int = 16
    learning_rate: float = 1e-3
    width: int = 40
    heads: int = 8
    layers: int = 4
    seed: int = 0

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            if not (value > 0 or (name, value) == ("seed", 0)):
                raise InputError(f"--{name.replace('_', '-')} must be positive, not {value}.")
        if self.width % self.heads or self.width % 2:
            raise InputError(f"--width must be even and a multiple of the {self.heads} heads.")
