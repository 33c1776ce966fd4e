"""The KL terms of Ding et al. (2020), section 4. Every Gaussian has a diagonal covariance.

A comment's posterior q is pulled towards the ratings of its video. `vae` has that term alone.
`c-vae` shares it with a pull towards one Gaussian fitted to all videos (Eq. 2), and `cgm-vae`
with a pull towards the equal mixture of all videos (Eq. 3, corrected).
"""

import math
from typing import NamedTuple

import torch
from torch import Tensor

VIDEO_SHARE = 0.5  # the paper's lambda, section 5.4
_MAX_LOG_RATIO = 30  # nats below the nearest component; beyond this, float32 adds nothing


class Gaussian(NamedTuple):
    """Means and variances, each of shape (..., dimensions)."""

    mean: Tensor
    variance: Tensor

    def rows(self, index: Tensor) -> "Gaussian":
        return Gaussian(self.mean[index], self.variance[index])

    def to(self, device: torch.device) -> "Gaussian":
        return Gaussian(self.mean.to(device), self.variance.to(device))

    def sample(self, *count: int, generator: torch.Generator | None = None) -> Tensor:
        """Draws of shape (*count, ..., dimensions), through which gradients flow."""
        shape = (*count, *self.mean.shape)
        noise = torch.randn(shape, generator=generator, device=self.mean.device)
        return self.mean + self.variance.sqrt() * noise


class Mixture(NamedTuple):
    """Distinct components, and the share of the videos that has each."""

    components: Gaussian
    weights: Tensor

    @classmethod
    def of(cls, videos: Gaussian) -> "Mixture":
        distinct, counts = torch.cat(videos, dim=1).unique(dim=0, return_counts=True)
        return cls(Gaussian(*distinct.chunk(2, dim=1)), counts / counts.sum())

    def log_density(self, points: Tensor) -> Tensor:
        """Each component's log density is linear in (x², x, 1), so all take one product."""
        mean, variance = self.components
        offset = self.weights.log() - 0.5 * (mean**2 / variance + variance.log()).sum(1)
        slopes = torch.cat([-0.5 / variance, mean / variance], dim=1)
        terms = torch.nn.functional.linear(torch.cat([points**2, points], dim=-1), slopes, offset)
        # Far components underflow, and arithmetic on denormal numbers is very slow.
        terms = terms.clamp(min=terms.detach().amax(-1, keepdim=True) - _MAX_LOG_RATIO)
        return terms.logsumexp(-1) - 0.5 * mean.shape[1] * math.log(2 * math.pi)


def centre(videos: Gaussian) -> Gaussian:
    """The mean and variance of all ratings together (section 4.1)."""
    spread = videos.mean.var(0, correction=0)
    return Gaussian(videos.mean.mean(0), videos.variance.mean(0) + spread)


def gaussian_kl(q: Gaussian, p: Gaussian) -> Tensor:
    """KL(q || p), in closed form."""
    ratio = q.variance / p.variance
    return 0.5 * (ratio - ratio.log() - 1 + (q.mean - p.mean) ** 2 / p.variance).sum(-1)


def mixture_kl(
    q: Gaussian, mixture: Mixture, samples: int, generator: torch.Generator | None = None
) -> Tensor:
    """KL(q || mixture): the entropy of q in closed form, the cross-entropy by Monte Carlo."""
    entropy = 0.5 * (2 * math.pi * math.e * q.variance).log().sum(-1)
    return -entropy - mixture.log_density(q.sample(samples, generator=generator)).mean(0)


def mixture_kl_bound(q: Gaussian, mixture: Mixture) -> Tensor:
    """The mean KL to the components: the upper bound that the paper's printed sum estimates."""
    each = gaussian_kl(Gaussian(q.mean[:, None], q.variance[:, None]), mixture.components)
    return each @ mixture.weights


class Prior:
    """One objective's KL term, over the videos of a training set."""

    def __init__(
        self, videos: Gaussian, objective: str, device: torch.device, *, samples: int, bound: bool
    ) -> None:
        self.objective, self.samples, self.bound = objective, samples, bound
        self.videos, self.centre = videos.to(device), centre(videos).to(device)
        components, weights = Mixture.of(videos)  # on the CPU: not every GPU has `unique`
        self.mixture = Mixture(components.to(device), weights.to(device))

    def kl(self, q: Gaussian, video: Tensor, generator: torch.Generator | None = None) -> Tensor:
        """The term for each comment; `video` is the row of its video."""
        own = gaussian_kl(q, self.videos.rows(video))
        if self.objective == "vae":
            return own
        if self.objective == "c-vae":
            shared = gaussian_kl(q, self.centre)
        elif self.bound:
            shared = mixture_kl_bound(q, self.mixture)
        else:
            shared = mixture_kl(q, self.mixture, self.samples, generator)
        return VIDEO_SHARE * own + (1 - VIDEO_SHARE) * shared

    def consensus(self, q: Gaussian, video: Tensor) -> Tensor:
        """For each comment, how far the mean of its video's comments lies from the rating.

        This term is not in the paper. The KL alone asks every comment to repeat its video's
        rating, which rewards guessing the topic. Asking it of their mean lets them disagree.
        """
        together = (video[:, None] == video).to(q.mean.dtype)
        pooled = together @ q.mean / together.sum(1, keepdim=True)
        return 0.5 * ((pooled - self.videos.mean[video]) ** 2 / self.centre.variance).sum(-1)
