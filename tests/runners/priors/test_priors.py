import numpy as np
import pytest
from scipy import stats

from runners import Categorical, Direction, Distribution, ModelError, Periodic
from runners.priors import JointPrior
from runners.priors.angles import unit_vectors
from runners.priors.constraint import log_mass

CONTINUOUS = [
    stats.norm(3, 2),
    stats.uniform(-1, 4),
    stats.expon(scale=0.5),
    stats.halfnorm(1, scale=2),
    stats.gamma(3, scale=1e-5),
    stats.beta(a=2, b=5),
    stats.cauchy(),
    stats.loguniform(1e-3, 10),
    stats.truncnorm(-1, 2),
    stats.rv_histogram(([1, 0, 3], [0, 1, 2, 4]), density=True),
]


@pytest.mark.parametrize("frozen", CONTINUOUS)
def test_transform_and_density_are_scipys(frozen):
    z = np.linspace(-5.5, 5.5, 24)
    prior = JointPrior({"x": frozen})
    x = prior.transform(z[:, None])["x"]
    assert frozen.cdf(x) == pytest.approx(stats.norm.cdf(z), rel=1e-6)
    assert prior.log_density({"x": x}) == pytest.approx(frozen.logpdf(x))
    outside = np.array([-1e3, 1e3])
    assert prior.log_density({"x": outside}) == pytest.approx(frozen.logpdf(outside))


def test_scipys_newer_random_variables_serve_as_priors():
    prior = JointPrior({"x": stats.Normal(mu=3, sigma=2)})
    assert prior.transform(np.array([[-1.0], [2.0]]))["x"] == pytest.approx([1, 7])
    assert prior.log_density({"x": np.array([4.0])}) == pytest.approx(stats.norm.logpdf(4, 3, 2))


def test_a_conditional_prior_has_the_right_marginal():
    # A normal whose precision is gamma distributed is Student's t.
    prior = JointPrior(
        {"tau": stats.gamma(2, scale=0.5), "x": lambda p: stats.norm(0, p["tau"] ** -0.5)}
    )
    draws = prior.sample(20_000, np.random.default_rng(1))
    assert stats.kstest(draws["x"], stats.t(4).cdf).pvalue > 0.001


@pytest.mark.parametrize(
    ("given", "chances"),
    [
        (stats.randint(0, 3), [1 / 3] * 3),
        (stats.binom(2, 0.1), [0.81, 0.18, 0.01]),
        (Distribution(stats.binom, 2, p=0.5), [0.25, 0.5, 0.25]),
        (Categorical([0, 1, 2], [1, 2, 5]), [0.125, 0.25, 0.625]),
    ],
)
def test_discrete_priors_give_integers_with_their_chances(given, chances):
    prior = JointPrior({"k": given})
    draws = prior.sample(40_000, np.random.default_rng(2))["k"]
    assert np.bincount(draws) / len(draws) == pytest.approx(chances, abs=0.01)
    assert np.exp(prior.log_density({"k": np.arange(4)})) == pytest.approx([*chances, 0])
    assert prior.discrete_names() == ["k"]


@pytest.mark.parametrize("frozen", [stats.poisson(3), stats.betabinom(200, 30, 270)])
def test_a_discrete_priors_far_tail_is_exact(frozen):
    z = np.array([7.5, 9.0, 14.0])
    k = JointPrior({"k": frozen}).transform(z[:, None])["k"]
    beyond = np.array([frozen.pmf(np.arange(value + 1, 300)).sum() for value in k])
    assert (beyond <= stats.norm.sf(z)).all()
    assert (beyond + frozen.pmf(k) > stats.norm.sf(z)).all()


@pytest.mark.parametrize("axial", [False, True])
def test_directions_are_uniform_in_any_chart(axial):
    prior, centre = Direction(axial), np.array([200.0, -35.0])
    z = np.random.default_rng(3).standard_normal((20_000, 2))
    angles = prior.from_chart(z, centre)
    heights = stats.uniform(0, 1) if axial else stats.uniform(-1, 2)
    assert stats.kstest(unit_vectors(*angles.T)[:, 2], heights.cdf).pvalue > 0.001
    assert stats.kstest(angles[:, 0], stats.uniform(0, 360).cdf).pvalue > 0.001
    assert prior.to_chart(angles, centre) == pytest.approx(z, abs=1e-8)
    latitudes = np.arange(-89.95, 90, 0.1)
    density = np.exp(prior.log_density(np.column_stack([0 * latitudes, latitudes])))
    assert density.sum() * 0.1 * 360 == pytest.approx(1, abs=1e-5)


def test_a_phase_is_uniform_in_any_chart():
    prior, z = Periodic(-1, 3), np.random.default_rng(4).standard_normal((20_000, 1))
    phases = prior.from_chart(z, np.array([2.5]))
    assert stats.kstest(phases[:, 0], stats.uniform(-1, 4).cdf).pvalue > 0.001
    assert prior.to_chart(phases, np.array([2.5])) == pytest.approx(z, abs=1e-8)


def test_a_constraints_mass_is_found_within_its_error():
    prior = JointPrior(dict.fromkeys("abc", stats.norm()))
    value, error = log_mass(
        prior, lambda p: (p["a"] < p["b"]) & (p["b"] < p["c"]), 0.004, np.random.default_rng(5)
    )
    assert error <= 0.004
    assert abs(value + np.log(6)) < 4 * error


def test_a_constraint_too_tight_to_normalise_is_refused():
    with pytest.raises(ModelError, match="conditional priors"):
        log_mass(
            JointPrior({"a": stats.norm()}), lambda p: p["a"] > 5, 0.01, np.random.default_rng(6)
        )


def test_a_conditional_prior_is_not_asked_about_an_impossible_draw():
    def choice(p):
        return Categorical([0, 1], np.column_stack([p["share"], 1 - p["share"]]))

    prior = JointPrior({"share": stats.uniform(), "kind": choice})
    found = prior.log_density({"share": np.array([0.25, -0.5]), "kind": np.array([0, 0])})
    assert found == pytest.approx([np.log(0.25), -np.inf])
