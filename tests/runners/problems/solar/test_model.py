import numpy as np
import pandas as pd
import pytest
from scipy import stats

from runners import ModelError
from runners.evaluator import log_likelihood, pointwise_log_likelihood
from runners.problems.solar import HYPOTHESES, build

POINT = {"B": 60.0, "a": 0.9, "c": 1e-3, "d": -2e-6, "p": 1.1, "sigma": 7.0, "rho": 0.6}


@pytest.fixture(scope="module")
def series():
    """Simulated years, with two gaps and a spotless one."""
    rng = np.random.default_rng(1)
    sunspots = np.r_[0, rng.uniform(0, 180, 11)]
    time = 1995.5 + np.array([0, 1, 2, 3, 5, 6, 7, 8, 9, 12, 13, 14])
    flux = 68 + 0.9 * sunspots + rng.normal(0, 3, 12)
    return pd.DataFrame({"time": time, "flux": flux, "sunspots": sunspots})


def point(model):
    return {name: np.array([POINT[name]] * 2) for name in model.prior.names}


def residuals(series, hypothesis):
    F, R = series["flux"].to_numpy(), series["sunspots"].to_numpy()
    B, a, c, d, p = (POINT[name] for name in "Bacdp")
    return {
        "F1": F - (B + a * R + c * R**2),
        "F2": F - (B + a * R**p),
        "F3": F - (B + a * R + c * R**2 + d * R**3),
        "R1": R - (a * (F - B) + c * (F - B) ** 2),
        "R2": R - a * np.abs(F - B) ** p,
        "R3": R - (a * (F - B) + c * (F - B) ** 2 + d * (F - B) ** 3),
    }[hypothesis]


def covariance(series):
    time = series["time"].to_numpy()
    return POINT["sigma"] ** 2 * POINT["rho"] ** np.abs(time - time[:, None])


@pytest.mark.parametrize("hypothesis", HYPOTHESES)
@pytest.mark.parametrize(
    ("error_model", "sigma", "power"),
    [("unit", 1, 1), ("normalised", 1, 1 / 12), ("scatter", 7, 1)],
)
def test_independent_residuals_are_normal(series, hypothesis, error_model, sigma, power):
    model = build(series, hypothesis, error_model, {})
    expected = power * stats.norm.logpdf(residuals(series, hypothesis), 0, sigma)
    np.testing.assert_allclose(pointwise_log_likelihood(model, point(model))[0], expected)
    np.testing.assert_allclose(log_likelihood(model, point(model)), expected.sum())


def test_ar1_is_the_multivariate_normal_with_gaps(series):
    model = build(series, "F2", "ar1", {})
    residual, full = residuals(series, "F2"), covariance(series)
    joint = stats.multivariate_normal.logpdf(residual, cov=full)
    np.testing.assert_allclose(log_likelihood(model, point(model)), joint)

    others = ~np.eye(len(series), dtype=bool)
    rest = [stats.multivariate_normal.logpdf(residual[k], cov=full[np.ix_(k, k)]) for k in others]
    np.testing.assert_allclose(model.pointwise(point(model))[0], joint - np.array(rest))


def test_ar1_simulates_that_normal(series):
    model, rng = build(series, "F1", "ar1", {}), np.random.default_rng(1)
    truth = {name: POINT[name] for name in model.prior.names}
    simulated = [residuals(model.simulate(truth, rng), "F1") for _ in range(1000)]
    white = np.linalg.solve(np.linalg.cholesky(covariance(series)), np.transpose(simulated))
    assert np.abs(white @ white.T / 1000 - np.eye(12)).max() < 4.5 * np.sqrt(2 / 1000)


def test_f_and_r_laws_explain_different_values(series):
    flux, sunspots = build(series, "F1", "unit", {}), build(series, "R1", "unit", {})
    np.testing.assert_array_equal(flux.observed, series["flux"])
    np.testing.assert_array_equal(sunspots.observed, series["sunspots"])


@pytest.mark.parametrize(
    ("hypothesis", "prior", "volume"),
    [
        ("F1", {}, 30 * 2 * 0.01),
        ("F2", {"B_min": 55, "p_max": 2.5}, 25 * 2 * 2),
        ("F3", {}, 30 * 2 * 0.02 * 1e-4),
        ("R3", {}, 30 * 4 * 0.02 * 1e-4),
    ],
)
def test_priors_are_uniform_over_their_ranges(series, hypothesis, prior, volume):
    model = build(series, hypothesis, "unit", prior)
    np.testing.assert_allclose(model.prior.log_density(point(model)), -np.log(volume))


@pytest.mark.parametrize("prior", [{}, {"B_max": 200}])
def test_r2_keeps_its_background_below_every_flux(series, prior):
    model = build(series, "R2", "unit", prior)
    highest = model.prior.transform(np.full((1, 3), 9.0))
    assert highest["B"] == pytest.approx(series["flux"].min())
    assert np.isfinite(log_likelihood(model, highest))


def test_mistakes_are_named(series):
    for data, hypothesis, error_model, prior, message in [
        (None, "F1", "unit", {}, "penticton"),
        (series, "F4", "unit", {}, "F1, F2"),
        (series, "F1", "ar2", {}, "scatter, ar1"),
        (series, "F1", "unit", {"a_min": 3}, "a_min below a_max"),
        (series, "R2", "unit", {"B_min": 75}, "below the least flux"),
        (series.drop(columns="time"), "F1", "ar1", {}, "column `time`"),
        (series.assign(time=2000), "F1", "ar1", {}, "order of time"),
    ]:
        with pytest.raises(ModelError, match=message):
            build(data, hypothesis, error_model, prior)
