"""Groups drawn from a population. The two families differ only in how they are written."""

from functools import partial

import numpy as np
from numpy.random import Generator
from scipy import special, stats

from benchmarks.generated.base import Draft, count, pick, span, spans
from benchmarks.generated.linear import log_evidence, log_noise, normal_priors
from benchmarks.generated.scales import scale_prior
from benchmarks.parts import numbered, stacked
from runners import Distribution, Model
from runners.arrays import Array, Parameters


def centred(rng: Generator, fineness: int) -> Draft:
    """Each group has a conditional prior. Three quarters are `_means`, the rest `_rates`."""
    return pick(rng, _means, _means, _means, _rates)(rng, fineness, True)


def non_centred(rng: Generator, fineness: int) -> Draft:
    """Each group has a standard variate, which the likelihood scales. Otherwise as `centred`."""
    return pick(rng, _means, _means, _means, _rates)(rng, fineness, False)


def _means(rng: Generator, fineness: int, is_centred: bool) -> Draft:
    """4 to 30 normal means, with known errors within a factor 2 of 0.001 to 1,000.

    Their spread is 0.05 to 20 errors, under any `scale_prior`, about a level or in a third of
    problems a line, with normal priors 1 to 100 times the data's scatter. All but the spread
    integrate exactly, and that by quadrature.
    """
    groups, terms, error = count(rng, 4, 30), pick(rng, 1, 1, 2), span(rng, 1e-3, 1e3)
    spread, errors = error * span(rng, 0.05, 20), error * spans(rng, 0.5, 2, groups)
    design = np.vander(rng.normal(size=groups), terms, increasing=True)
    scatter = np.hypot(spread, error)
    prior_sd, scale = scatter * spans(rng, 1, 100, terms), scale_prior(rng, scatter)
    y = rng.normal(design @ rng.normal(0, prior_sd), np.hypot(spread, errors))

    def of_group(j: int, p: Parameters) -> Distribution:
        return Distribution(stats.norm, stacked(p, "b", terms) @ design[j], scale.sd(p["tau"]))

    def log_likelihood(p: Parameters) -> Array:
        means = stacked(p, "g", groups)
        if not is_centred:
            means = stacked(p, "b", terms) @ design.T + scale.sd(p["tau"])[:, None] * means
        return log_noise(y - means, errors)

    priors = normal_priors(0 * prior_sd, prior_sd) | {"tau": scale.prior}
    priors |= {f"g{j}": partial(of_group, j) if is_centred else stats.norm() for j in range(groups)}
    return Draft(
        f"{groups} means, spread {spread / error:.2g} errors, {terms} terms, {scale.name}",
        partial(Model, priors, log_likelihood, observed=y),
        scale.integrate(
            lambda sd: log_evidence(y, design, prior_sd, np.hypot(sd, errors)), fineness
        ),
    )


def _rates(rng: Generator, fineness: int, is_centred: bool) -> Draft:
    """4 to 20 Poisson rates from a gamma population of known shape, 0.7 to 30, that give 2 to 300
    counts on average. Its mean, 0.001 to 1,000, has any `scale_prior` and is by quadrature.
    """
    groups, shape, mean = count(rng, 4, 20), span(rng, 0.7, 30), span(rng, 1e-3, 1e3)
    exposure = span(rng, 2, 300) / mean * spans(rng, 0.3, 3, groups)
    y, scale = (
        rng.poisson(exposure * rng.gamma(shape, mean / shape, groups)),
        scale_prior(rng, mean),
    )
    constant = special.gammaln(y + 1).sum()

    def log_likelihood(p: Parameters) -> Array:
        expected = stacked(p, "g", groups) * exposure
        if not is_centred:
            expected *= scale.sd(p["mean"])[:, None]
        return (special.xlogy(y, expected) - expected).sum(axis=1) - constant

    def of_group(p: Parameters) -> Distribution:
        return Distribution(stats.gamma, shape, scale=scale.sd(p["mean"]) / shape)

    def negative_binomial(means: Array) -> Array:
        odds = means * exposure / shape
        terms = special.gammaln(shape + y) + y * np.log(odds) - (shape + y) * np.log1p(odds)
        return (terms - special.gammaln(shape)).sum(axis=1) - constant

    each = of_group if is_centred else stats.gamma(shape, scale=1 / shape)
    priors = {"mean": scale.prior} | numbered("g", groups, each)
    return Draft(
        f"{groups} rates, shape {shape:.2g}, {y.mean():.0f} counts each, {scale.name}",
        partial(Model, priors, log_likelihood, observed=y),
        scale.integrate(negative_binomial, fineness),
    )
