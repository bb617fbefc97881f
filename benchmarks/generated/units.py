"""Ordinary problems in extreme units: very large, very small, or far from zero."""

from functools import partial

import numpy as np
from numpy.random import Generator
from scipy import stats

from benchmarks.generated.base import Draft, Truth, count, pick, span, spans
from benchmarks.generated.linear import (
    covariates,
    linear_likelihood,
    log_evidence,
    log_noise,
    normal_priors,
)
from benchmarks.generated.quadrature import adaptive
from benchmarks.generated.scales import scale_prior
from benchmarks.parts import uniform
from runners import Model
from runners.arrays import Array, Parameters


def units(rng: Generator, fineness: int) -> Draft:
    """One of the four kinds below, with noise of 10⁻³⁰ to 10³⁰."""
    kind = pick(rng, _vague_regression, _trend_in_dates, _many_digits, _decay)
    return kind(rng, span(rng, 1e-30, 1e30), fineness)


def _wide_priors(rng: Generator, words: str, design: Array, noise: float, widest: float) -> Draft:
    """Each prior is normal or flat, and 100 to `widest` times wider than its posterior."""
    terms, norms = design.shape[1], np.linalg.norm(design, axis=0)
    posterior_sd = noise * np.linalg.norm(np.linalg.pinv(design / norms), axis=1) / norms
    widths, flat = posterior_sd * spans(rng, 100, widest, terms), rng.random(terms) < 0.5
    true = rng.uniform(-0.7, 0.7, terms) * np.minimum(widths, posterior_sd * span(rng, 1, 1e4))
    y = rng.normal(design @ true, noise)
    priors = normal_priors(0 * widths, widths)
    priors |= {f"b{k}": uniform(-widths[k], widths[k]) for k in np.flatnonzero(flat)}
    # A flat prior that holds all the likelihood is a far wider normal, up to a known factor.
    stretch = 1e5
    log_z = log_evidence(y, design, np.where(flat, stretch, 1) * widths, np.array([[noise]]))[0]
    return Draft(
        f"{words}, noise {noise:.0e}, priors to {(widths / posterior_sd).max():.0e} times wider",
        partial(Model, priors, linear_likelihood(y, design, noise), observed=y),
        Truth(log_z + np.sum(flat) * np.log(stretch * np.sqrt(np.pi / 2)), 1e-5),
    )


def _vague_regression(rng: Generator, noise: float, fineness: int) -> Draft:
    """1 to 6 terms, each in its own unit of 10⁻²⁰ to 10²⁰, on 10 to 100 points. Priors are up to
    10¹⁰ times wider than the posterior. In closed form.
    """
    terms = count(rng, 1, 6)
    kind, design = covariates(rng, count(rng, 10, 100), terms)
    design = design * spans(rng, 1e-20, 1e20, terms)
    return _wide_priors(rng, f"{terms} {kind} terms", design, noise, 1e10)


def _trend_in_dates(rng: Generator, noise: float, fineness: int) -> Draft:
    """A line in dates 10 to 10⁶ spans from their zero, or a parabola in dates 10 to 1,000 spans
    from it, on 10 to 100 points. Priors are up to 10⁵ times wider. In closed form.
    """
    terms = pick(rng, 2, 3)
    offset = span(rng, 10, 1e6 if terms == 2 else 1e3)
    dates = span(rng, 1e-3, 1e9) * (offset + rng.random(count(rng, 10, 100)))
    design = np.vander(dates, terms, increasing=True)
    return _wide_priors(rng, f"{terms} terms in dates {offset:.0e} spans out", design, noise, 1e5)


def _many_digits(rng: Generator, noise: float, fineness: int) -> Draft:
    """A value 10³ to 10¹⁰ times its free scatter, from 5 to 100 points. Its normal prior is from
    10 scatters wide to as wide as the value. It integrates exactly, and the scatter by quadrature.
    """
    size, digits, scale = count(rng, 5, 100), span(rng, 1e3, 1e10), scale_prior(rng, noise)
    centre, prior_sd = noise * digits, np.array([noise * span(rng, 10, digits)])
    y = rng.normal(rng.normal(centre, prior_sd), noise, size)

    def log_likelihood(p: Parameters) -> Array:
        return log_noise(y - p["value"][:, None], scale.sd(p["s"])[:, None])

    priors = {"value": stats.norm(centre, prior_sd[0]), "s": scale.prior}
    return Draft(
        f"a value of {digits:.0e} scatters, noise {noise:.0e}, {scale.name}",
        partial(Model, priors, log_likelihood, observed=y),
        scale.integrate(partial(log_evidence, y - centre, np.ones((size, 1)), prior_sd), fineness),
    )


def _decay(rng: Generator, noise: float, fineness: int) -> Draft:
    """A decay of 3 to 1,000 noises over a background, on 15 to 80 points. Its lifetime is 10⁻²⁵ to
    10²⁰, and log-uniform over 2 to 40 decades; it is by quadrature, and the rest is exact.
    """
    size, lifetime, height = count(rng, 15, 80), span(rng, 1e-25, 1e20), span(rng, 3, 1000)
    t = lifetime * span(rng, 1, 10) * np.linspace(0, 1, size)
    prior_sd = noise * height * spans(rng, 1, 1000, 2)
    y = noise * rng.normal(height * (np.exp(-t / lifetime) + rng.random()))
    low, high = np.log(lifetime) + np.log(10) * spans(rng, 1, 20, 2) * [-1, 1]

    def fading(lifetimes: Array) -> Array:
        return np.exp(np.maximum(-t / lifetimes[:, None], -100))  # Underflows are slow.

    def log_likelihood(p: Parameters) -> Array:
        return log_noise(y - p["b0"][:, None] - p["b1"][:, None] * fading(p["lifetime"]), noise)

    def log_f(u: Array) -> Array:
        design = np.stack(np.broadcast_arrays(1.0, fading(np.exp(u))), axis=-1)
        return log_evidence(y, design, prior_sd, np.array([[noise]])) - np.log(high - low)

    priors = normal_priors(0 * prior_sd, prior_sd)
    priors["lifetime"] = stats.loguniform(np.exp(low), np.exp(high))
    return Draft(
        f"a lifetime of {lifetime:.0e} among {(high - low) / np.log(10):.0f} decades, "
        f"noise {noise:.0e}",
        partial(Model, priors, log_likelihood, observed=y),
        adaptive(log_f, [np.linspace(low, high, 101)], fineness),
    )
