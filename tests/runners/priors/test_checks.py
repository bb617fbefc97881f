import numpy as np
import pytest
from scipy import special, stats

from runners import Categorical, Direction, Distribution, ModelError, Periodic, Prior
from runners.priors import JointPrior
from runners.priors.checks import require_normalised, require_resolved
from runners.problems.cmb.priors import JointEpsilon

NORMAL = np.random.default_rng(0).standard_normal(300)
GRID = np.linspace(-5, 5, 201)


class Custom(Prior):
    def __init__(self, transform, log_density=stats.norm.logpdf, discrete=False):
        self._transform, self._log_density, self.discrete = transform, log_density, discrete

    def transform(self, z):
        return self._transform(z)

    def log_density(self, values):
        return self._log_density(values[:, 0])


class Falling(stats.rv_continuous):
    def _pdf(self, x, height):
        return height * np.exp(-x)


def check(priors, z, log_likelihood):
    """Returns the number of likelihood calls."""
    prior, calls = JointPrior(priors), []

    def of_z(points):
        calls.append(len(points))
        return log_likelihood(prior.transform(points))

    require_resolved(prior, z.reshape(len(z), -1), np.zeros(prior.dimension), of_z)
    return sum(calls)


def measured(given, value, width, z=None):
    if z is None:
        wanted = {"x": value + width * NORMAL}
        z = JointPrior({"x": given}).locate(np.zeros((300, 1)), wanted, np.zeros(1))
    return check({"x": given}, z, lambda p: stats.norm.logpdf(p["x"], value, width))


@pytest.mark.parametrize(
    ("given", "value", "width"),
    [
        (stats.uniform(-1e15, 2e15), 3.7, 0.1),
        (stats.uniform(-1, 2), 3e-17, 1e-17),
        (stats.norm(0, 1e30), 3.7, 0.1),
        (stats.truncnorm(0, np.inf), 9, 0.1),
        (stats.halfcauchy(), 1e9, 1e6),
        (stats.exponnorm(1.5), 300, 1),
        (stats.gamma(0.001, scale=1000), 0.1, 0.01),
        (stats.uniform(2459000, 1), 2459000.3, 1e-8),
        (JointEpsilon({2: (0, 1, 2), 3: (0, 3)}), 0.01, 0.002),
        (JointEpsilon({2: (0, 1, 2), 3: (0, 3)}), 0.5, 1e-6),
    ],
)
def test_a_resolved_posterior_passes(given, value, width):
    measured(given, value, width)


@pytest.mark.parametrize(
    "given",
    [
        stats.poisson(3),
        stats.randint(0, 3),
        stats.vonmises(2),
        stats.rv_histogram(([1, 0, 3, 0], [0, 1, 2, 4, 5]), density=True),
        stats.Mixture([stats.Normal(mu=-50, sigma=1), stats.Uniform(a=0, b=1)]),
        Categorical([3, 1]),
        Periodic(),
        Custom(np.abs, stats.halfnorm.logpdf),
        Custom(lambda z: np.interp(special.ndtr(z), special.ndtr(GRID), GRID)),
        Custom(lambda z: 1.0 * (z > 0), stats.bernoulli(0.5).logpmf, discrete=True),
        lambda p: stats.skewnorm(p["a"]),
        lambda p: stats.binom(5, special.expit(p["a"])),
    ],
)
def test_sound_priors_pass_with_no_likelihood_call(given):
    priors = {"a": stats.norm(), "x": given, ("ra", "dec"): Direction()}
    z = np.random.default_rng(1).standard_normal((300, 4))
    assert check(priors, z, None) == 0
    assert check(priors, np.sign(z) + 1e-4 * z, None) == 0


@pytest.mark.parametrize(
    "vague", [stats.gamma(0.001), stats.invgamma(0.001), stats.beta(0.001, 0.001)]
)
def test_a_held_value_matters_only_if_the_likelihood_changes_there(vague):
    priors = {"v": vague, "m": stats.norm()}
    priors |= {f"t{i}": lambda p: Distribution(stats.norm, p["m"], p["v"] ** 0.5) for i in range(8)}
    z = np.random.default_rng(2).standard_normal((300, 10))
    assert check(priors, z, lambda p: 1 / (1 + p["v"]) + np.tanh(p["t0"])) <= 256
    with pytest.raises(ModelError, match="prior of v"):
        check(priors, z, lambda p: 0.01 * np.log(p["v"]))


@pytest.mark.parametrize(
    ("given", "value", "width"),
    [
        (stats.uniform(0, 1e17), 1e17 - 1000, 0.1),
        (stats.uniform(0, 1e17), 1e17 - 16, 0.1),
        (stats.uniform(-1e15, 3e15), 3.7, 0.1),
        (stats.norm(1e15, 1e15), 3.7, 0.1),
        (Custom(lambda z: z.astype(np.float32)), 1.3, 1e-7),
    ],
)
def test_a_coarse_transform_is_refused(given, value, width):
    z = JointPrior({"x": given}).locate(
        np.zeros((300, 1)), {"x": value + width * NORMAL}, np.zeros(1)
    )
    with pytest.raises(ModelError, match="prior of x is too coarse"):
        measured(given, value, width, z)


@pytest.mark.parametrize(
    ("given", "edge"),
    [
        (stats.gamma(2), 37.5),
        (stats.poisson(3), 37.5),
        (Custom(lambda z: special.ndtri(special.ndtr(z))), 8.3),
    ],
)
def test_a_posterior_beyond_a_priors_reach_is_refused(given, edge):
    with pytest.raises(ModelError, match=r"push x .* into the tail of its prior"):
        measured(given, 5000, 0.5, edge + np.abs(NORMAL) / edge)


@pytest.mark.parametrize(
    "given",
    [
        Custom(lambda z: 2 * z),
        Custom(lambda z: z, lambda x: stats.norm.logpdf(x) + 0.01),
        Custom(lambda z: 1.0 * (z > 0), stats.bernoulli(0.4).logpmf, discrete=True),
    ],
)
def test_a_transform_must_agree_with_its_density(given):
    with pytest.raises(ModelError, match="prior of x does not give the values"):
        measured(given, 1, 0.1, 0.5 + 0.05 * NORMAL)


@pytest.mark.parametrize("height", [1, 3])
@pytest.mark.parametrize("conditional", [False, True])
def test_a_users_density_must_integrate_to_one(height, conditional):
    family = Falling(a=0)
    given = (lambda p: family(height + 0 * p["a"])) if conditional else family(height)
    prior = JointPrior({"a": stats.norm(), "x": given})
    if height == 1:
        require_normalised(prior)
    else:
        with pytest.raises(ModelError, match="integrates to 3"):
            require_normalised(prior)
