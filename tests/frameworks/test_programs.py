"""PyMC and NumPyro, on a model with a simplex, a bound that moves, and a hierarchy."""

import numpy as np
import numpyro
import pymc as pm
import pytest
from numpyro import distributions as dist
from scipy import integrate, special, stats

from benchmarks.bridge import NUTS, bridged
from benchmarks.programs import nuts_chains
from runners import ModelError, estimate_evidence, from_numpyro, from_pymc
from runners.evidence.prior_change import NO_TRANSFORM, PriorChange
from runners.given import given_samples
from runners.methods.bridge.given import can_bridge

COUNTS, Y, QUICK = np.array([5, 2, 9]), 0.8, {"particles": 200}
LOG_Z = -np.log(special.comb(18, 2)) + np.log(
    integrate.quad(
        lambda top: np.diff(stats.norm.cdf([0, top], Y, 0.3))[0] * stats.gamma.pdf(top, 3) / top,
        *(0, 50),
    )[0]
)


def in_numpyro(shape=3.0):
    fractions = numpyro.sample("f", dist.Dirichlet(np.ones(3)))
    x = numpyro.sample("x", dist.Uniform(0, numpyro.sample("top", dist.Gamma(shape))))
    numpyro.deterministic("twice", 2 * x)
    numpyro.sample("counts", dist.Multinomial(16, fractions), obs=COUNTS)
    numpyro.sample("y", dist.Normal(x, 0.3), obs=Y)


def in_pymc(shape=3.0):
    with pm.Model() as model:
        fractions = pm.Dirichlet("f", np.ones(3))
        x = pm.Uniform("x", 0, pm.Gamma("top", shape, 1))
        pm.Deterministic("twice", 2 * x)
        pm.Multinomial("counts", 16, fractions, observed=COUNTS)
        pm.Normal("y", x, 0.3, observed=Y)
    return from_pymc(model)


def exact_draws():
    rng = np.random.default_rng(0)
    x = (top := rng.gamma(3, size=20_000)) * rng.random(20_000)
    kept = rng.random(len(x)) < np.exp(-0.5 * ((x - Y) / 0.3) ** 2)
    return {"f": rng.dirichlet(COUNTS + 1, kept.sum()), "top": top[kept], "x": x[kept]}


@pytest.mark.parametrize("build", [lambda *a: from_numpyro(in_numpyro, *a), in_pymc])
def test_given_draws_are_bridged_and_true_values_stored(build):
    result = estimate_evidence(model := build(), draws=exact_draws(), **QUICK)
    assert abs(result.log_z - LOG_Z) < 4 * result.log_z_error
    assert result.estimates["bridge"].log_z
    pool = result.chain.pool[np.arange(50)]
    fractions = np.column_stack([pool.parameters[f"f[{index}]"] for index in range(3)])
    top, x = pool.parameters["top"], pool.parameters["x"]
    expected = stats.multinomial.logpmf(COUNTS, 16, fractions) + stats.norm.logpdf(Y, x, 0.3)
    assert pool.log_likelihood == pytest.approx(expected)
    assert pool.log_prior == pytest.approx(np.log(2 / top) + stats.gamma.logpdf(top, 3))
    assert pool.derived["twice"] == pytest.approx(2 * x)
    assert model.observed.tolist() == [*COUNTS, Y]
    change = PriorChange(result.chain.pool, model)
    assert (change.evidence(model).shift, change.evidence(build(3.1)).reason) == (0, NO_TRANSFORM)


@pytest.mark.parametrize(
    ("prior", "words"),
    [
        (lambda: dist.ImproperUniform(dist.constraints.positive, (), ()), "prior of odd cannot be"),
        (lambda: dist.Normal().mask(False).expand([2]), "prior of odd is masked"),
        (lambda: dist.Poisson(2.0), "odd is discrete"),
        (lambda: numpyro.factor("soft", -1.0) or dist.Normal(), "factor soft may leave"),
    ],
)
def test_numpyro_refuses_by_name(prior, words):
    def model():
        odd = numpyro.sample("odd", prior())
        numpyro.sample("y", dist.Normal(odd.sum()), obs=Y)

    with pytest.raises(ModelError, match=words):
        from_numpyro(model)


@pytest.mark.parametrize(
    ("prior", "words"),
    [
        (lambda: pm.HalfFlat("odd"), "prior of odd cannot be drawn"),
        (
            lambda: pm.Normal("odd", shape=2, transform=pm.distributions.transforms.ordered),
            "prior of odd is not normalised",
        ),
        (lambda: pm.Poisson("odd", 2), "odd is discrete"),
        (lambda: pm.Potential("soft", -(pm.Normal("odd") ** 2)), "Potential soft may leave"),
    ],
)
def test_pymc_refuses_by_name(prior, words):
    with pm.Model() as model:
        pm.Normal("y", pm.Normal("fine") + prior().sum(), observed=Y)
    with pytest.raises(ModelError, match=words):
        from_pymc(model)


def test_a_density_that_lacks_its_constant_is_refused():
    class Doubled(dist.Normal):
        def log_prob(self, value):
            return super().log_prob(value) + np.log(2)

    def model():
        numpyro.sample("y", dist.Normal(numpyro.sample("odd", Doubled(1.0, 2.0))), obs=Y)

    with pytest.raises(ModelError, match=r"prior of odd is not normalised.*to (1\.9|2)"):
        estimate_evidence(from_numpyro(model))


def test_draws_in_single_precision_are_still_inside_the_prior():
    def model():
        factor = numpyro.sample("L", dist.LKJCholesky(2))
        numpyro.sample("y", dist.Normal(factor[1, 0]), obs=Y)

    adapted, r = from_numpyro(model), np.random.default_rng(0).uniform(-1, 1, 500)
    draws = np.float32([[r**0, 0 * r], [r, np.sqrt(1 - r**2)]]).transpose(2, 0, 1)
    assert can_bridge(adapted, given_samples({"L": draws}, None, adapted.prior.names))


def test_pymcs_angle_is_counted_once():
    with pm.Model() as model:
        pm.Normal("y", pm.VonMises("angle", 0, 4), 2, observed=Y)
    draws = {"angle": np.random.default_rng(0).vonmises(0, 4, 2000)}
    result = estimate_evidence(from_pymc(model), draws=draws, **QUICK)
    mean = stats.vonmises(4).expect(lambda angle: stats.norm.pdf(Y, angle, 2))
    assert abs(result.log_z - np.log(abs(mean))) < 4 * result.log_z_error


def test_nuts_draws_of_a_funnel_give_the_known_value(public_data):
    public_data("seeds.csv")
    run = bridged(NUTS["seeds"], nuts_chains("seeds", 1, 1)[0], 1)
    assert run["trusted"]
    assert run["errors_off"] < 4
