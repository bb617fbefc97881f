"""Priors in conflict with the data."""

from functools import partial
from typing import Any

import numpy as np
from numpy.random import Generator
from scipy import stats

from benchmarks.generated.base import Draft, Truth, count, pick, product, span, spans
from benchmarks.generated.linear import (
    covariates,
    linear_likelihood,
    log_evidence,
    log_noise,
    normal_priors,
)
from benchmarks.generated.quadrature import adaptive
from benchmarks.generated.regressions import log_student
from benchmarks.generated.scales import scale_prior
from benchmarks.parts import log_normal, stacked
from runners import Model
from runners.arrays import Array, Parameters

# A standard prior, and the range of the data's place in its tail.
TAILS: dict[str, tuple[Any, float, float]] = {
    "normal": (stats.norm, 4, 25),
    "half-normal": (stats.halfnorm, 4, 20),
    "truncated normal": (partial(stats.truncnorm, -1, np.inf), 4, 15),
    "Laplace": (stats.laplace, 6, 100),
    "logistic": (stats.logistic, 6, 100),
    "exponential": (stats.expon, 6, 100),
    "gamma": (partial(stats.gamma, 3), 12, 100),
    "Weibull": (partial(stats.weibull_min, 1.5), 4, 20),
    "log-normal": (partial(stats.lognorm, 0.5), 8, 1000),
    "Student": (partial(stats.t, 4), 10, 1e4),
    "Cauchy": (stats.cauchy, 100, 1e6),
}


def conflict(rng: Generator, fineness: int) -> Draft:
    """One of the four kinds below, in units of 0.001 to 1,000."""
    kind = pick(rng, _far_in_the_tail, _scatter_or_shift, _outliers_or_shift, _linear)
    return kind(rng, span(rng, 1e-3, 1e3), fineness)


def _over_location(prior: Any, log_l: Any, place: float, sd: float, fineness: int) -> Truth:
    """Cells are fine both at the prior's centre and at the data."""
    steps, spread = np.sinh(np.linspace(-18, 18, 145)), prior.ppf(0.75) - prior.median()
    edges = np.append(prior.median() + spread * steps, place + sd * steps)
    reach = abs(place) + 1e3 * spread
    edges = np.unique(edges.clip(-reach, reach).clip(*prior.support()))
    return adaptive(lambda x: prior.logpdf(x) + log_l(x), [edges], fineness)


def _far_in_the_tail(rng: Generator, unit: float, fineness: int) -> Draft:
    """1 to 4 parameters with priors from `TAILS`, each measured to 0.003 to 1 of its prior's
    scale. Each is by quadrature.
    """
    names = [pick(rng, *TAILS) for _ in range(count(rng, 1, 4))]
    priors = {f"x{k}": TAILS[name][0](scale=unit) for k, name in enumerate(names)}
    y = unit * np.array([span(rng, *TAILS[name][1:]) for name in names])
    y *= [pick(rng, -1, 1) if np.isinf(prior.support()[0]) else 1 for prior in priors.values()]
    sds = unit * spans(rng, 0.003, 1, len(y))
    parts = (
        _over_location(prior, partial(log_normal, value, sd=sd), value, sd, fineness)
        for prior, value, sd in zip(priors.values(), y, sds, strict=True)
    )
    return Draft(
        "far in the tail: " + ", ".join(names),
        partial(Model, priors, lambda p: log_noise(y - stacked(p, "x", len(y)), sds), observed=y),
        product(*parts),
    )


def _balance(rng: Generator, weight: float, sharpness: float) -> float:
    """A distance d, in prior widths, near that at which d² / 2 = weight × ln(d × sharpness)."""
    distance = 10.0
    for _ in range(10):
        distance = np.sqrt(2 * weight * np.log(distance * sharpness))
    return distance * span(rng, 0.7, 1.2)


def _scatter_or_shift(rng: Generator, unit: float, fineness: int) -> Draft:
    """Either a level is far out in its normal prior, or the scatter is large: two modes.

    1 to 4 coefficients, 6 to 60 points, and a scatter of 0.003 to 0.5 prior widths whose
    `scale_prior` has the prior's width. The level lies 0.7 to 1.2 times as far out as balances
    the modes. The coefficients integrate exactly, and the scatter by quadrature.
    """
    terms, size, scatter = count(rng, 1, 4), count(rng, 6, 60), span(rng, 0.003, 0.5)
    design = np.column_stack([np.ones(size), rng.normal(size=(size, terms - 1))])
    true = np.append(_balance(rng, size, 1 / scatter), rng.normal(size=terms - 1))
    y, prior_sd = unit * rng.normal(design @ true, scatter), np.full(terms, unit)
    scale = scale_prior(rng, unit)

    def log_likelihood(p: Parameters) -> Array:
        return log_noise(y - stacked(p, "b", terms) @ design.T, scale.sd(p["s"])[:, None])

    priors = normal_priors(0 * prior_sd, prior_sd) | {"s": scale.prior}
    return Draft(
        f"scatter or shift: {true[0]:.0f} widths, {terms} terms, {size} points, {scale.name}",
        partial(Model, priors, log_likelihood, observed=y),
        scale.integrate(partial(log_evidence, y, design, prior_sd), fineness),
    )


def _outliers_or_shift(rng: Generator, unit: float, fineness: int) -> Draft:
    """Either a level is far out in its normal prior, or all its data are outliers: two modes.

    1 to 3 such levels, each with 1 to 10 points of Student's t errors, of 1 to 5 degrees of
    freedom and 0.01 to 0.5 prior widths, placed as in `_scatter_or_shift`. Each is by quadrature.
    """
    levels, size, dof = count(rng, 1, 3), count(rng, 1, 10), count(rng, 1, 5)
    width, prior = span(rng, 0.01, 0.5), stats.norm(0, unit)
    places = [pick(rng, -1, 1) * _balance(rng, size * (dof + 1), 1 / width) for _ in range(levels)]
    y = unit * (np.array(places)[:, None] + width * rng.standard_t(dof, (levels, size)))

    def of_level(k: int, x: Array) -> Array:
        return log_student(y[k] - x[:, None], dof, unit * width)

    parts = (
        _over_location(prior, partial(of_level, k), unit * place, unit * width, fineness)
        for k, place in enumerate(places)
    )
    return Draft(
        f"outliers or shift: {levels} levels, {size} points each, t({dof})",
        lambda: Model(
            {f"x{k}": prior for k in range(levels)},
            lambda p: sum(of_level(k, p[f"x{k}"]) for k in range(levels)),
            observed=y.ravel(),
        ),
        product(*parts),
    )


def _linear(rng: Generator, unit: float, fineness: int) -> Draft:
    """2 to 12 coefficients, together 5 to 30 widths from the centre of their normal priors, and up
    to 80 points with known noise of 0.01 to 3 widths. In closed form.
    """
    terms, distance = count(rng, 2, 12), span(rng, 5, 30)
    size, noise = count(rng, terms + 3, 80), unit * span(rng, 0.01, 3)
    (kind, design), prior_sd = covariates(rng, size, terms), np.full(terms, unit)
    direction = rng.normal(size=terms)
    y = rng.normal(design @ (unit * distance * direction / np.linalg.norm(direction)), noise)
    priors = normal_priors(0 * prior_sd, prior_sd)
    return Draft(
        f"linear: {distance:.0f} widths, {terms} {kind} terms, {size} points",
        partial(Model, priors, linear_likelihood(y, design, noise), observed=y),
        Truth(log_evidence(y, design, prior_sd, np.array([[noise]]))[0]),
    )
