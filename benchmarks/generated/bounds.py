"""Posteriors that press on a prior's bound, on a constraint, or on a region of zero likelihood."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from numpy.random import Generator
from scipy import special, stats
from scipy.integrate import cumulative_trapezoid

from benchmarks.generated.base import Draft, Truth, ascend, count, pick, product, span, spans
from benchmarks.generated.linear import (
    covariates,
    linear_likelihood,
    log_evidence,
    log_noise,
    normal_priors,
)
from benchmarks.generated.quadrature import adaptive, compare
from benchmarks.parts import log_normal, numbered, stacked, uniform
from runners import Model
from runners.arrays import Array, Parameters

# Standard priors whose support starts at zero. The last two have an infinite density there.
FROM_ZERO: dict[str, Any] = {
    "uniform": stats.uniform,
    "exponential": stats.expon,
    "half-normal": stats.halfnorm,
    "gamma(2)": partial(stats.gamma, 2),
    "gamma(0.5)": partial(stats.gamma, 0.5),
    "beta(0.5, 2)": partial(stats.beta, 0.5, 2),
}


def bounds(rng: Generator, fineness: int) -> Draft:
    """One of the five kinds below, in units of 0.001 to 1,000."""
    kind = pick(rng, _at_prior_bounds, _at_prior_bounds, _half_space, _ball, _monotone, _edges)
    return kind(rng, span(rng, 1e-3, 1e3), fineness)


def _direct(y: Array, sd: Array | float) -> Callable[[Parameters], Array]:
    return lambda p: log_noise(y - stacked(p, "b", len(y)), sd)


def _cut(
    rng: Generator,
    words: str,
    whole: Model,
    inside: Callable[[Parameters], Array],
    truth: Truth,
    log_prior_mass: float,
) -> Draft:
    """Cuts a model by a constraint or by ln L = −∞. `truth` is the evidence of the latter."""
    make = partial(Model, whole.priors, observed=whole.observed)
    if pick(rng, True, False):
        build = partial(make, whole.log_likelihood, constraint=inside)
        return Draft(f"{words}, by constraint", build, product(truth, Truth(-log_prior_mass)))
    build = partial(make, lambda p: np.where(inside(p), whole.log_likelihood(p), -np.inf))
    return Draft(f"{words}, by zero likelihood", build, truth)


def _at_prior_bounds(rng: Generator, unit: float, fineness: int) -> Draft:
    """1 to 10 parameters with one prior from `FROM_ZERO`, measured to 10⁻⁴ to 0.1 of its scale,
    from 8 errors outside the bound to 2 inside. Half of uniform priors are met at the upper end.
    Each is by quadrature, over the square root so that the integrand is smooth.
    """
    size, name = count(rng, 1, 10), pick(rng, *FROM_ZERO)
    prior, sds = FROM_ZERO[name](scale=unit), unit * spans(rng, 1e-4, 0.1, size)
    y = sds * rng.uniform(-8, 2, size)

    def part(value: float, sd: float) -> Truth:
        edges = np.linspace(0, np.sqrt(min(12 * sd, prior.support()[1])), 13)
        return adaptive(
            lambda r: prior.logpdf(r * r) + log_normal(value, r * r, sd) + np.log(2 * r),
            [edges],
            fineness,
        )

    truth = product(*map(part, y, sds))
    if name == "uniform":
        y = np.where(rng.random(size) < 0.5, y, unit - y)
    build = partial(Model, numbered("b", size, prior), _direct(y, sds), observed=y)
    return Draft(f"{size} at the bound of {name} priors", build, truth)


def _half_space(rng: Generator, unit: float, fineness: int) -> Draft:
    """A regression of 2 to 8 terms, with noise of 0.01 to 1 prior widths, cut by a plane that lies
    from 2 posterior widths short of the peak to 5 beyond. In closed form.
    """
    terms, noise = count(rng, 2, 8), unit * span(rng, 0.01, 1)
    (_, design), prior_sd = covariates(rng, count(rng, 12, 80), terms), np.full(terms, unit)
    y = rng.normal(design @ rng.normal(0, 0.7 * prior_sd), noise)
    covariance = np.linalg.inv(design.T @ design / noise**2 + np.eye(terms) / unit**2)
    normal, depth = rng.normal(size=terms), rng.uniform(-2, 5)
    level = normal @ covariance @ design.T @ y / noise**2
    normal, level = np.sign(-level) * normal, -abs(level)  # The larger part of the prior is kept.
    level += depth * np.sqrt(normal @ covariance @ normal)
    uncut = log_evidence(y, design, prior_sd, np.array([[noise]]))[0]
    return _cut(
        rng,
        f"{terms} terms cut by a plane at {depth:+.1f} widths",
        Model(
            normal_priors(0 * prior_sd, prior_sd), linear_likelihood(y, design, noise), observed=y
        ),
        lambda p: stacked(p, "b", terms) @ normal > level,
        Truth(uncut + special.log_ndtr(-depth)),
        special.log_ndtr(-level / (unit * np.linalg.norm(normal))),
    )


def _ball(rng: Generator, unit: float, fineness: int) -> Draft:
    """2 to 8 normal parameters within a ball that holds 2% to 90% of the prior, measured to 0.01
    to 0.3 of its radius, from 2 errors inside its surface to 4 outside. In closed form.
    """
    size, mass = count(rng, 2, 8), span(rng, 0.02, 0.9)
    radius = unit * stats.chi.ppf(mass, size)
    sd, direction = radius * span(rng, 0.01, 0.3), rng.normal(size=size)
    y = (radius + sd * rng.uniform(-2, 4)) * direction / np.linalg.norm(direction)
    variance = 1 / (sd**-2 + unit**-2)
    kept = stats.ncx2.logcdf(radius**2 / variance, size, variance * (y @ y) / sd**4)
    return _cut(
        rng,
        f"{size} in a ball",
        Model(numbered("b", size, stats.norm(0, unit)), _direct(y, sd), observed=y),
        lambda p: np.linalg.norm(stacked(p, "b", size), axis=1) < radius,
        Truth(float(log_noise(y, np.hypot(sd, unit)) + kept)),
        np.log(mass),
    )


def _monotone(rng: Generator, unit: float, fineness: int) -> Draft:
    """2 to 6 uniform means that must ascend, measured to 0.003 to 0.1 of their range, and truly
    0 to 2 errors apart. By nested cumulative sums.
    """
    size, sd = count(rng, 2, 6), unit * span(rng, 0.003, 0.1)
    y = rng.normal(unit * rng.uniform(0, 0.5) + sd * np.cumsum(rng.uniform(0, 2, size)), sd)

    def on_grid(nodes: int) -> float:
        x = np.linspace(max(y.min() - 10 * sd, 0), min(y.max() + 10 * sd, unit), nodes * fineness)
        below = np.ones(len(x))
        for value in y:
            density = np.exp(log_normal(value, x, sd)) / unit
            below = cumulative_trapezoid(below * density, x, initial=0)
        return np.log(below[-1])

    return _cut(
        rng,
        f"{size} ascending means",
        Model(numbered("b", size, uniform(0, unit)), _direct(y, sd), observed=y),
        lambda p: ascend(stacked(p, "b", size)),
        compare(on_grid(10_000), on_grid(20_000)),
        -math.lgamma(size + 1),
    )


def _edges(rng: Generator, unit: float, fineness: int) -> Draft:
    """Both ends of a uniform distribution, from 4 to 150 points: the peak is a corner of a region
    of zero likelihood. The flat priors reach 1 to 100 ranges further. In closed form.
    """
    size, reach = count(rng, 4, 150), unit * span(rng, 1, 100)
    y = unit * rng.random(size)
    least, most, low, high = y.min(), y.max(), -reach, unit + reach

    def log_likelihood(p: Parameters) -> Array:
        covers = (p["start"] <= least) & (p["end"] >= most)
        return np.where(covers, -size * np.log(np.where(covers, p["end"] - p["start"], 1)), -np.inf)

    corners = np.array([most - least, high - least, most - low, high - low])
    log_z = special.logsumexp((2 - size) * np.log(corners), b=[1, -1, -1, 1])
    log_z -= np.log((size - 1) * (size - 2)) + 2 * np.log(high - low)
    priors = {"start": uniform(low, high), "end": uniform(low, high)}
    build = partial(Model, priors, log_likelihood, observed=y)
    return Draft(f"the ends of {size} uniform points", build, Truth(log_z))
