import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import integrate, stats

torch = pytest.importorskip("torch")

from peakfinder.comments.affect.fitting import kl_weight  # noqa: E402
from peakfinder.comments.affect.objectives import (  # noqa: E402
    Gaussian,
    Mixture,
    Prior,
    centre,
    gaussian_kl,
    mixture_kl,
    mixture_kl_bound,
)

MEANS = np.array([[-1.0, 0.5], [1.0, 0.0], [1.0, 0.0], [0.2, -1.0]])  # two videos are alike
STDS = np.array([[0.5, 0.8], [0.3, 0.6], [0.3, 0.6], [1.0, 0.4]])
Q = np.array([0.4, -0.2]), np.array([0.5, 0.3])
AXIS = np.linspace(-6, 6, 401)
GRID = np.stack(np.meshgrid(AXIS, AXIS), axis=-1)


def gaussian(mean, std):
    return Gaussian(
        torch.tensor(np.atleast_2d(mean)).float(), torch.tensor(np.atleast_2d(std) ** 2).float()
    )


def density(mean, std):
    return stats.norm.pdf(GRID, mean, std).prod(axis=-1)


def integral(values):
    return integrate.simpson(integrate.simpson(values, x=AXIS), x=AXIS)


def quadrature_kl(p):
    q = density(*Q)
    return integral(q * (np.log(q) - np.log(p)))


MIXTURE = np.mean([density(*each) for each in zip(MEANS, STDS, strict=True)], axis=0)
CENTRE = [integral(MIXTURE * GRID[..., i]) for i in range(2)]
SPREAD = [integral(MIXTURE * (GRID[..., i] - CENTRE[i]) ** 2) ** 0.5 for i in range(2)]


@given(st.lists(st.tuples(*[st.floats(-3, 3), st.floats(0.1, 3)] * 2), min_size=1, max_size=6))
def test_gaussian_kl_agrees_with_torch_distributions(dimensions):
    m, s, n, t = np.array(dimensions).T
    normal = lambda *parts: torch.distributions.Normal(*map(torch.tensor, parts))  # noqa: E731
    expected = torch.distributions.kl_divergence(normal(m, s), normal(n, t)).sum()
    assert gaussian_kl(gaussian(m, s), gaussian(n, t)).item() == pytest.approx(
        expected.item(), rel=1e-4, abs=1e-5
    )


def test_the_centre_has_the_moments_of_the_mixture():
    mean, variance = centre(gaussian(MEANS, STDS))
    assert mean.tolist() == pytest.approx(CENTRE, abs=1e-5)
    assert variance.sqrt().tolist() == pytest.approx(SPREAD, abs=1e-5)


def test_identical_components_merge_and_keep_their_weight():
    assert sorted(Mixture.of(gaussian(MEANS, STDS)).weights.tolist()) == [0.25, 0.25, 0.5]


def test_mixture_kl_agrees_with_quadrature_and_the_printed_form_bounds_it():
    mixture = Mixture.of(gaussian(MEANS, STDS))
    true = mixture_kl(gaussian(*Q), mixture, 100_000, torch.Generator().manual_seed(0)).item()
    bound = mixture_kl_bound(gaussian(*Q), mixture).item()
    each = [quadrature_kl(density(*video)) for video in zip(MEANS, STDS, strict=True)]
    assert true == pytest.approx(quadrature_kl(MIXTURE), abs=0.005)
    assert bound == pytest.approx(np.mean(each), abs=1e-4)
    assert bound > true + 1


def test_a_mixture_of_one_gives_the_closed_form_and_its_gradient_in_six_dimensions():
    p, gradients = gaussian(np.arange(6) / 6, np.full(6, 0.7)), []
    generator = torch.Generator().manual_seed(0)
    for kl in (
        lambda q: gaussian_kl(q, p),
        lambda q: mixture_kl(q, Mixture.of(p), 100_000, generator),
    ):
        q = Gaussian(*(part.requires_grad_() for part in gaussian(np.zeros(6), np.full(6, 0.5))))
        value = kl(q)
        value.backward()
        gradients.append([value.item(), *q.mean.grad[0].tolist(), *q.variance.grad[0].tolist()])
    assert gradients[1] == pytest.approx(gradients[0], abs=0.03)


@pytest.mark.parametrize("objective", ["vae", "c-vae", "cgm-vae"])
def test_each_objective_agrees_with_quadrature(objective):
    prior = Prior(
        gaussian(MEANS, STDS), objective, torch.device("cpu"), samples=100_000, bound=False
    )
    own = density(MEANS[3], STDS[3])
    shared = {"vae": own, "c-vae": density(CENTRE, SPREAD), "cgm-vae": MIXTURE}[objective]
    found = prior.kl(gaussian(*Q), torch.tensor([3]), torch.Generator().manual_seed(0)).item()
    assert found == pytest.approx((quadrature_kl(own) + quadrature_kl(shared)) / 2, abs=0.005)


def test_consensus_asks_only_for_the_mean_of_a_videos_comments():
    prior = Prior(gaussian(MEANS, STDS), "vae", torch.device("cpu"), samples=1, bound=False)
    places = np.array([MEANS[0] + 2, MEANS[1] + [SPREAD[0], 0], MEANS[0] - 2])
    found = prior.consensus(gaussian(places, np.ones((3, 2))), torch.tensor([0, 1, 0]))
    assert found.tolist() == pytest.approx([0, 0.5, 0], abs=1e-4)


def test_annealing_is_the_papers_sigmoid_and_scales_to_a_short_run():
    assert [kl_weight(epoch, 15) for epoch in (0, 14, 15, 50)] == pytest.approx(
        stats.logistic.cdf([-15, -1, 0, 35])
    )
    assert kl_weight(0.28, 0.3) == pytest.approx(kl_weight(14, 15))
    assert kl_weight(0, 0) == 1
