"""Each form against the paper's definition, written here with SciPy and in its parameters."""

import numpy as np
import pytest
from scipy import integrate, optimize, stats

from runners.priors import JointPrior
from runners.problems.quasar.forms import FORMS

VALUES = {"bias": -0.4, "scatter": 1.3, "skew": -4.0, "shift": 0.9, "eta": 0.35}


def density(name, x, sigma, values=VALUES):
    p = {key: np.array([[value]]) for key, value in values.items()}
    x = np.atleast_1d(x).astype(float)
    return np.exp(FORMS[name].log_density(x[None], np.full(len(x), sigma), p)[0])


def paper_parameters(bias, scatter, skew):
    """ξ, w and v of the skew normal with this mean and standard deviation."""
    v = skew / np.hypot(1, skew)
    w = scatter / np.sqrt(1 - 2 * v**2 / np.pi)
    return bias - v * w * np.sqrt(2 / np.pi), w, v


def unexplained(name):
    bias = 0 if name.endswith("0") else VALUES["bias"]
    if name[0] == "C":
        xi, w, _ = paper_parameters(bias, VALUES["scatter"], VALUES["skew"])
        return stats.skewnorm(VALUES["skew"], xi, w)
    return {"A": stats.norm, "B": stats.cauchy}[name[0]](bias, VALUES["scatter"])


def convolved(name, x, sigma):
    explained = np.linspace(-10, 10, 2001) * sigma
    product = unexplained(name).pdf(np.reshape(x, (-1, 1)) - explained)
    return np.trapezoid(product * stats.norm.pdf(explained, 0, sigma), explained)


@pytest.mark.parametrize("sigma", [0.2, 1.0, 6.0])
@pytest.mark.parametrize("name", FORMS)
def test_density_integrates_to_one(name, sigma):
    angle = (np.arange(20_000) + 0.5) / 20_000 * np.pi - np.pi / 2
    total = np.pi * np.mean(density(name, np.tan(angle), sigma) / np.cos(angle) ** 2)
    assert total == pytest.approx(1, abs=1e-7)


@pytest.mark.parametrize("sigma", [0.2, 1.0, 3.0])
@pytest.mark.parametrize("name", ["A", "A0", "B", "B0", "C"])
def test_density_is_the_convolution_of_explained_and_unexplained_errors(name, sigma):
    x = np.linspace(-6, 3, 37)
    np.testing.assert_allclose(density(name, x, sigma), convolved(name, x, sigma), rtol=1e-6)


@pytest.mark.parametrize("sigma", [0.2, 1.0, 3.0])
def test_c0_is_the_convolution_moved_to_put_its_mode_at_zero(sigma):
    def mode(function):
        return optimize.minimize_scalar(lambda x: -function(x)[0], bracket=(-1, 1), tol=1e-10).x

    assert mode(lambda x: density("C0", x, sigma)) == pytest.approx(0, abs=1e-4)
    x, offset = np.linspace(-5, 2, 15), mode(lambda x: convolved("C0", x, sigma))
    np.testing.assert_allclose(
        density("C0", x, sigma), convolved("C0", x + offset, sigma), rtol=1e-5
    )


@pytest.mark.parametrize(("name", "eta"), [("D", VALUES["eta"]), ("D0", 0.5)])
def test_d_is_a_mixture_of_two_normals(name, eta):
    x, offset = np.linspace(-30, 30, 61), 2 * VALUES["shift"]
    mixture = eta * stats.norm.pdf(x, -offset, 2) + (1 - eta) * stats.norm.pdf(x, offset, 2)
    np.testing.assert_allclose(density(name, x, 2.0), mixture, rtol=1e-12)


def test_folding_the_shift_gives_the_evidence_of_folding_eta():
    x = np.random.default_rng(1).normal(0.5, 1.4, 12)

    def likelihood(shift, eta):
        p = {"shift": shift[:, None], "eta": eta[:, None]}
        residual = np.tile(x, (len(eta), 1))
        return np.exp(FORMS["D"].log_density(residual, np.ones(len(x)), p).sum(axis=1))

    def paper(points):
        gamma, eta = points.T
        return (
            likelihood(gamma, eta) * stats.norm.pdf(gamma, 0, 0.5) * 2 * stats.beta.pdf(eta, 15, 15)
        )

    def ours(points):
        shift, eta = points.T
        log_prior = JointPrior(FORMS["D"].priors({})).log_density({"shift": shift, "eta": eta})
        return likelihood(shift, eta) * np.exp(log_prior)

    expected = integrate.cubature(paper, [-4, 0], [4, 0.5]).estimate
    assert integrate.cubature(ours, [0, 0], [4, 1]).estimate == pytest.approx(expected, 1e-6, 0)


def test_form_c_has_the_papers_conditional_priors():
    draws = JointPrior(FORMS["C"].priors({})).sample(20_000, np.random.default_rng(1))
    xi, w, v = paper_parameters(**draws)
    for quantile in (
        stats.norm.cdf(v / np.sqrt(1 - v**2), 0, 10),
        stats.halfnorm.cdf(w, 0, 2 / np.sqrt(1 - 2 * v**2 / np.pi)),
        stats.norm.cdf(xi, -v * w * np.sqrt(2 / np.pi), 0.5),
    ):
        assert stats.kstest(quantile, "uniform").pvalue > 0.001


@pytest.mark.parametrize("name", FORMS)
def test_simulated_errors_follow_the_density(name):
    errors = FORMS[name].draw(np.full(50_000, 0.7), VALUES, np.random.default_rng(1))
    angle = np.linspace(-np.pi / 2, np.pi / 2, 20_001)[1:-1]
    x = np.tan(angle)
    cdf = integrate.cumulative_trapezoid(density(name, x, 0.7) * (1 + x**2), angle, initial=0)
    assert stats.kstest(errors, lambda e: np.interp(e, x, cdf)).pvalue > 0.001
