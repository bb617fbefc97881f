import tracemalloc

import numpy as np
import pytest
from scipy import special, stats

from runners import ModelError
from runners.evaluator import log_likelihood, pointwise_log_likelihood
from runners.problems.quasar import GROUPS, build, simulate_catalogue
from runners.problems.quasar.sky import lookback_distance


@pytest.fixture(scope="module")
def catalogue():
    return simulate_catalogue().sample(frac=1, random_state=1)


def draws(model, size=100):
    return model.prior.sample(size, np.random.default_rng(1))


def test_likelihood_is_the_papers_to_a_part_in_100_000(catalogue):
    model = build(catalogue, "dipole", "CAB", {})
    p = draws(model, 300)
    q = {name: values[:, None] for name, values in p.items()}
    ra, dec, z, da, sigma = catalogue[["ra", "dec", "z", "da", "sigma"]].to_numpy().T
    cosine = special.sindg(dec) * special.sindg(q["dec"])
    cosine += special.cosdg(dec) * special.cosdg(q["dec"]) * special.cosdg(ra - q["ra"])
    residual = da - q["m"] - q["B"] * lookback_distance(z) * cosine

    v = q["skew_keck_lc"] / np.hypot(1, q["skew_keck_lc"])
    w = q["scatter_keck_lc"] / np.sqrt(1 - 2 * v**2 / np.pi)
    xi, shape = q["bias_keck_lc"] - v * w * np.sqrt(2 / np.pi), v * w / np.hypot(sigma, w)
    densities = [
        stats.skewnorm.logpdf(residual, shape / np.sqrt(1 - shape**2), xi, np.hypot(sigma, w)),
        stats.norm.logpdf(residual, q["bias_keck_hc"], np.hypot(sigma, q["scatter_keck_hc"])),
        np.log(special.voigt_profile(residual - q["bias_vlt"], sigma, q["scatter_vlt"])),
    ]
    expected = np.select([(catalogue["group"] == g).to_numpy() for g in GROUPS], densities)

    np.testing.assert_allclose(pointwise_log_likelihood(model, p), expected, rtol=0, atol=2e-6)
    np.testing.assert_allclose(log_likelihood(model, p), expected.sum(axis=1), rtol=0, atol=1e-5)


@pytest.mark.parametrize("error_model", ["AB0C", "A0BC0", "DD0D"])
def test_likelihood_is_defined_far_into_the_priors_tails(catalogue, error_model):
    model = build(catalogue, "dipole", error_model, {"eta_concentration": 0.1})
    z = np.random.default_rng(1).normal(0, 5, (500, model.prior.dimension))
    assert np.isfinite(log_likelihood(model, model.prior.transform(z))).all()


@pytest.mark.parametrize(
    ("hypothesis", "error_model", "expected"),
    [
        ("null", "A0B0A0", {"scatter_scale"}),
        ("null", "D0D0D0", {"shift_scale"}),
        ("null", "C0DC0", {"scatter_scale", "skew_scale", "shift_scale", "eta_concentration"}),
        ("monopole", "AAA", {"monopole_mean", "monopole_scale", "bias_scale", "scatter_scale"}),
    ],
)
def test_only_the_hyperparameters_in_use_are_read(catalogue, hypothesis, error_model, expected):
    read = set()

    class Recording(dict):
        def get(self, name, default):
            read.add(name)
            return default

    build(catalogue, hypothesis, error_model, Recording())
    assert read == expected


@pytest.mark.parametrize(
    ("prior", "name", "expected"),
    [
        ({}, "B", stats.expon(0, 0.5)),
        ({"dipole_scale": 0.1, "dipole_width": 0.25}, "B", stats.gamma(16, 0, 0.1 / 16)),
        ({"monopole_mean": -0.2, "monopole_scale": 0.1}, "m", stats.norm(-0.2, 0.1)),
        ({"bias_scale": 0.1}, "bias_keck_lc", stats.norm(0, 0.1)),
        ({"scatter_scale": 1}, "scatter_keck_lc", stats.halfnorm(0, np.sqrt(2 * np.log(2)))),
        ({"skew_scale": 3}, "skew_keck_hc", stats.norm(0, 3)),
        ({"shift_scale": 2}, "shift_vlt", stats.halfnorm(0, 2)),
        ({"eta_concentration": 4}, "eta_vlt", stats.beta(4, 4)),
    ],
)
def test_each_hyperparameter_sets_its_prior(catalogue, prior, name, expected):
    values = draws(build(catalogue, "dipole", "BCD", prior), 5000)[name]
    assert stats.kstest(values, expected.cdf).pvalue > 0.001


def test_a_group_with_no_absorbers_keeps_its_parameters(catalogue):
    whole = build(catalogue, "dipole", "CAD", {})
    chosen = (catalogue["group"] == "vlt").to_numpy()
    part, p = build(catalogue[chosen], "dipole", "CAD", {}), draws(whole)
    assert part.prior.names == whole.prior.names
    np.testing.assert_allclose(log_likelihood(part, p), whole.pointwise(p)[:, chosen].sum(axis=1))


@pytest.mark.parametrize(
    ("hypothesis", "prior", "message"),
    [
        ("quadrupole", {}, "null, monopole, dipole"),
        ("null", {"bias_scale": 0}, "bias_scale must be above 0"),
        ("null", {"bias_scale": "wide"}, "bias_scale must be a finite number"),
    ],
)
def test_mistakes_are_named(catalogue, hypothesis, prior, message):
    with pytest.raises(ModelError, match=message):
        build(catalogue, hypothesis, "AAA", prior)


def test_a_table_that_is_no_catalogue_is_refused(catalogue):
    with pytest.raises(ModelError, match="king2012"):
        build(None, "null", "AAA", {})
    with pytest.raises(ModelError, match="keck_lc, keck_hc, vlt"):
        build(catalogue.assign(group="Subaru"), "null", "AAA", {})


def test_memory_is_bounded_at_100_000_rows(catalogue):
    model = build(catalogue.sample(100_000, replace=True, random_state=1), "dipole", "BC0D", {})
    p = draws(model, 100)
    log_likelihood(model, draws(model, 1))  # This builds the tables.
    tracemalloc.start()
    log_likelihood(model, p)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 30e6  # One array of draws × rows would take 80 MB.
