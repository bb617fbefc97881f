import numpy as np
import pytest
from scipy import stats

from benchmarks.exoplanets import build, log_narrow_share
from examples.exoplanets import challenge
from examples.exoplanets.kepler import radial_velocity
from examples.exoplanets.likelihood import ELEMENTS, covariance


def by_bisection(t, period, amplitude, e, omega, mean_anomaly):
    mean = (2 * np.pi * t / period[:, None] + mean_anomaly[:, None]) % (2 * np.pi)
    e, omega = e[:, None], omega[:, None]
    anomaly = np.full_like(mean, np.pi)
    for halving in range(1, 55):
        anomaly -= np.sign(anomaly - e * np.sin(anomaly) - mean) * np.pi / 2**halving
    true = 2 * np.arctan(np.sqrt((1 + e) / (1 - e)) * np.tan(anomaly / 2))
    return amplitude[:, None] * (np.cos(true + omega) + e * np.cos(omega))


@pytest.mark.parametrize(
    "low, high, tolerance", [(0, 0.4, 1e-8), (0.4, 0.8, 3e-7), (0.8, 1, 1e-9), (0.9999, 1, 1e-7)]
)
def test_the_velocity_is_that_of_keplers_equation(low, high, tolerance):
    rng = np.random.default_rng(1)
    t, angles = np.linspace(0, 600, 500), rng.uniform(0, 2 * np.pi, (2, 200))
    orbit = (rng.uniform(1.25, 900, 200), np.ones(200), rng.uniform(low, high, 200), *angles)
    assert np.abs(radial_velocity(t, *orbit) - by_bisection(t, *orbit)).max() < tolerance


@pytest.mark.parametrize("planets", [0, 2])
def test_the_likelihood_is_the_full_normal_density(planets, public_data):
    public_data("eprv3/rvs_0001.txt")
    t, y, sigma = challenge.load({"number": 1})[["time", "velocity", "sigma"]].to_numpy().T
    model, rng = build(1, planets), np.random.default_rng(1)
    p = {name: rng.uniform(0.01, 0.99, 70) for name in model.priors}
    mean = p["C"][:, None] + sum(
        by_bisection(t, *(p[f"{name}{k + 1}"] for name in ELEMENTS)) for k in range(planets)
    )
    for i in (0, 69):
        noise = stats.multivariate_normal(y, covariance(t, sigma) + p["J"][i] ** 2 * np.eye(200))
        assert model.log_likelihood(p)[i] == pytest.approx(noise.logpdf(mean[i] + 0 * t), abs=1e-5)


def test_overlapping_period_ranges_are_not_counted_twice():
    assert log_narrow_share([(1.25, 1e4)] * 3) == pytest.approx(0)
    middle = np.sqrt(1.25e4)
    assert log_narrow_share([(1.25, middle), (middle, 1e4)]) == pytest.approx(np.log(0.5))
