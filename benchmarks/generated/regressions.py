"""Regressions with free scatter, and with heavy tails."""

from functools import partial

import numpy as np
from numpy.random import Generator
from scipy import special

from benchmarks.generated.base import Draft, count, pick, span, spans
from benchmarks.generated.linear import covariates, log_evidence, log_noise, normal_priors
from benchmarks.generated.quadrature import adaptive, around_peak
from benchmarks.generated.scales import scale_prior
from benchmarks.parts import log_normal, stacked
from runners import Model
from runners.arrays import Array, Parameters


def free_scatter(rng: Generator, fineness: int) -> Draft:
    """1 to 10 coefficients, and from 3 more points than that to 150.

    The scatter is 0.001 to 1,000, under any `scale_prior`; in a third of problems it adds to
    known errors of 0.1 to 10 times its size. The coefficients' normal priors are 1 to 10⁴ times
    wider than it. They integrate exactly, and the scatter by quadrature.
    """
    terms = count(rng, 1, 10)
    size, scatter = count(rng, terms + 3, 150), span(rng, 1e-3, 1e3)
    kind, design = covariates(rng, size, terms)
    prior_sd, scale = scatter * spans(rng, 1, 1e4, terms), scale_prior(rng, scatter)
    known = scatter * span(rng, 0.2, 5) * spans(rng, 0.5, 2, size)
    known = pick(rng, known, np.zeros(1), np.zeros(1))
    y = rng.normal(design @ rng.normal(0, prior_sd), np.hypot(scatter, known))

    def noise(sd: Array) -> Array:
        return np.sqrt(sd**2 + known**2) if known.any() else sd

    def log_likelihood(p: Parameters) -> Array:
        return log_noise(y - stacked(p, "b", terms) @ design.T, noise(scale.sd(p["s"])[:, None]))

    priors = normal_priors(0 * prior_sd, prior_sd) | {"s": scale.prior}
    role = "jitter" if known.any() else "scatter"
    return Draft(
        f"{terms} {kind} terms, {size} points, {scale.name} {role}",
        partial(Model, priors, log_likelihood, observed=y),
        scale.integrate(lambda sd: log_evidence(y, design, prior_sd, noise(sd)), fineness),
    )


def log_student(residual: Array, dof: float, scale: Array | float) -> Array:
    """Σ ln t(residual; dof, scale) along rows. `scale` is a number or a column."""
    kernel = np.log(1 + (residual / scale) ** 2 / dof).sum(axis=-1)
    constant = -special.betaln(0.5, dof / 2) - np.log(np.sqrt(dof) * np.ravel(scale))
    return residual.shape[-1] * constant - (dof + 1) / 2 * kernel


def heavy_tails(rng: Generator, fineness: int) -> Draft:
    """Student's t errors of 1 to 10 degrees of freedom, and of scale 0.001 to 1,000.

    A level and its scale, or a line of known scale, on 4 to 40 points, of which up to 45% form a
    cluster 5 to 100 scales away; or a line and its scale, or a plane, on 25 to 100 points with up
    to 10% outliers. Normal priors are 10 to 10⁴ scales wide. All is by quadrature.
    """
    terms, free = pick(rng, (1, True), (2, False), (2, True), (3, False))
    few = terms + free == 2
    size = count(rng, 4, 40) if few else count(rng, 25, 100)
    dof, width = pick(rng, 1, 1, 2, 3, 4, 5, 10), span(rng, 1e-3, 1e3)
    design = np.column_stack([np.ones(size), rng.normal(rng.uniform(0, 3), 1, (size, terms - 1))])
    prior_sd = width * spans(rng, 10, 1e4, terms)
    true, scale = rng.normal(0, prior_sd), scale_prior(rng, width, unbounded=not few)
    y = design @ true + width * rng.standard_t(dof, size)
    outliers = int(size * rng.uniform(0, 0.45 if few else 0.1))
    y[:outliers] += width * span(rng, 5, 100) * (1 if few else rng.normal(size=outliers))

    def log_likelihood(p: Parameters) -> Array:
        sd = scale.sd(p["s"])[:, None] if free else width
        return log_student(y - stacked(p, "b", terms) @ design.T, dof, sd)

    def log_f(*x: Array) -> Array:
        b = np.column_stack(x[:terms])
        total = log_student(y - b @ design.T, dof, np.exp(x[-1])[:, None] if free else width)
        return total + log_normal(b, 0, prior_sd).sum(1) + (scale.log_density(x[-1]) if free else 0)

    if few:
        # Cells widen with distance from the true values, until they hold the whole prior.
        reach = np.arcsinh(12 * prior_sd / width)
        edges = [
            b + width * np.sinh(np.linspace(-u, u, 25)) for b, u in zip(true, reach, strict=True)
        ]
        truth = adaptive(log_f, edges + [scale.edges(25)] * free, fineness)
    else:
        start = np.append(true, [np.log(width)] * free)
        steps = np.append([width] * terms, [1.0] * free) / np.sqrt(size)
        truth = around_peak(log_f, start, steps, fineness)
    priors = normal_priors(0 * prior_sd, prior_sd) | ({"s": scale.prior} if free else {})
    return Draft(
        f"t({dof}), {terms} terms, {size} points, {outliers} outliers, "
        f"{scale.name if free else 'known'} scale",
        partial(Model, priors, log_likelihood, observed=y),
        truth,
    )
