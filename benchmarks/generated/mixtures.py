"""Mixtures whose labels can switch, by exact sums over the allocations of points to components."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import permutations
from typing import Any

import numpy as np
from numpy.random import Generator
from scipy import special, stats

from benchmarks.generated.base import Draft, Truth, count, disguised, pick, span
from benchmarks.parts import log_normal, numbered, stacked
from runners import Distribution, Model
from runners.arrays import Array, Parameters, log_sum_exp


def mixture(rng: Generator, fineness: int) -> Draft:
    """One of the three kinds below.

    Weights are equal, fixed and unequal, or Dirichlet of concentration 0.5 to 4, written as a
    broken stick or as normalised gammas. A quarter of those with known widths have their means
    ordered by a constraint, unless the weights are unequal. Widths are 0.001 to 1,000.
    """
    return pick(rng, _few_points, _counts, _clusters)(rng)


@dataclass(frozen=True)
class Weights:
    form: str
    fixed: Array
    concentration: float

    @classmethod
    def draw(cls, rng: Generator, size: int) -> "Weights":
        form = pick(rng, "equal", "unequal", "stick", "gamma")
        fixed = rng.dirichlet([5] * size) if form == "unequal" else np.full(size, 1 / size)
        return cls(form, fixed, pick(rng, 0.5, 1, 1, 2, 4))

    def priors(self) -> dict[str, Any]:
        size, a = len(self.fixed), self.concentration
        if self.form == "stick":
            return {f"w{k}": stats.beta(a, a * (size - 1 - k)) for k in range(size - 1)}
        return numbered("w", size, stats.gamma(a)) if self.form == "gamma" else {}

    def values(self, p: Parameters) -> Array:
        """Shape (components, draws or 1)."""
        if self.form == "gamma":
            gammas = stacked(p, "w", len(self.fixed)).T
            return gammas / gammas.sum(axis=0)
        if self.form == "stick":
            breaks = stacked(p, "w", len(self.fixed) - 1).T
            ones = np.ones_like(breaks[:1])
            return np.vstack([breaks, ones]) * np.vstack([ones, np.cumprod(1 - breaks, axis=0)])
        return self.fixed[:, None]

    def log_factor(self, k: int, members: Array, points: int) -> Array:
        """Component k's factor in the prior probability of an allocation."""
        if self.form in ("equal", "unequal"):
            return members * np.log(self.fixed[k])
        a, size = self.concentration, len(self.fixed)
        shared = special.gammaln(size * a) - special.gammaln(size * a + points)
        return special.gammaln(a + members) - special.gammaln(a) + shared / size

    def log_likelihood(self, p: Parameters, log_densities: Array) -> Array:
        """At each point, from densities of shape (components, draws, points)."""
        with np.errstate(divide="ignore"):
            terms = log_densities + np.log(self.values(p))[..., None]
        peak = terms.max(axis=0)  # The floor avoids slow underflows.
        return peak + np.log(np.exp(np.maximum(terms - peak, -100)).sum(axis=0))


def over_allocations(log_factors: list[Array], points: int) -> float:
    """ln Σ Π factor_k(the points given to k), where factors are indexed by bit masks."""
    sets = parts = np.zeros(1, int)
    for bit in 2 ** np.arange(points):  # A point is outside the set, in its rest, or in its part.
        sets, parts = np.r_[sets, sets + bit, sets + bit], np.r_[parts, parts, parts + bit]
    total = log_factors[0]
    for factor in log_factors[1:-1]:
        terms, total = total[sets - parts] + factor[parts], np.full(2**points, -np.inf)
        np.logaddexp.at(total, sets, terms)
    return float(log_sum_exp(total + log_factors[-1][::-1]))


def _normal_marginal(members: Array, y: Array, ratio: float, sd: float | None) -> Array:
    """Of the points in each row of a 0/1 matrix, under a mean of prior N(0, `ratio` × width).

    With no `sd`, the variance is InvGamma(2, 1).
    """
    n, total = members.sum(axis=1), members @ y
    squares = members @ y**2 - total**2 / (n + ratio**-2)
    shared = -0.5 * (n * np.log(2 * np.pi) + np.log(1 + n * ratio**2))
    if sd is None:
        return shared + special.gammaln(2 + n / 2) - (2 + n / 2) * np.log(1 + squares / 2)
    return shared - n * np.log(sd) - squares / (2 * sd**2)


def _with_known_shape(
    rng: Generator,
    y: Array,
    weights: Weights,
    prior: Any,
    log_likelihood: Callable[[Parameters], Array],
) -> tuple[str, Callable[[], Model]]:
    means = numbered("m", len(weights.fixed), prior)
    ordered = weights.form != "unequal" and rng.random() < 0.25
    build = disguised(rng, means | weights.priors(), log_likelihood, y, list(means) * ordered)
    return f"{len(y)} points, {weights.form} weights" + ", ordered" * ordered, build


def _normals(
    rng: Generator, y: Array, weights: Weights, ratio: float, sd: float
) -> tuple[str, Callable[[], Model]]:
    def log_likelihood(p: Parameters) -> Array:
        means = stacked(p, "m", len(weights.fixed)).T[..., None]
        return weights.log_likelihood(p, log_normal(y, means, sd)).sum(axis=1)

    return _with_known_shape(rng, y, weights, stats.norm(0, ratio * sd), log_likelihood)


def _few_points(rng: Generator) -> Draft:
    """2 to 4 normals for 8 to 12 points that come from as many or fewer. The means' priors are 2 to
    30 widths wide. Half have a free variance for each. Every allocation is summed.
    """
    size, points, ratio = count(rng, 2, 4), count(rng, 8, 12), span(rng, 2, 30)
    weights, unit, free = Weights.draw(rng, size), span(rng, 1e-3, 1e3), pick(rng, True, False)
    standard = rng.normal(rng.choice(rng.normal(0, ratio, size), points))
    y = unit * standard
    members = np.arange(2**points)[:, None] >> np.arange(points) & 1
    marginal = _normal_marginal(members, standard, ratio, None if free else 1)
    factors = [marginal + weights.log_factor(k, members.sum(axis=1), points) for k in range(size)]
    truth = Truth(over_allocations(factors, points) - points * np.log(unit))
    if not free:
        words, build = _normals(rng, y, weights, ratio, unit)
        return Draft(f"{size} normals, {words}", build, truth)

    def log_likelihood(p: Parameters) -> Array:
        means, variances = (stacked(p, stem, size).T[..., None] for stem in "mv")
        return weights.log_likelihood(p, log_normal(y, means, np.sqrt(variances))).sum(axis=1)

    priors = numbered("v", size, stats.invgamma(2, scale=unit**2)) | weights.priors()
    for k in range(size):
        priors[f"m{k}"] = lambda p, k=k: Distribution(stats.norm, 0, ratio * np.sqrt(p[f"v{k}"]))
    return Draft(
        f"{size} normals of free widths, {points} points, {weights.form} weights",
        lambda: Model(priors, log_likelihood, observed=y),
        truth,
    )


def _counts(rng: Generator) -> Draft:
    """Two Poisson rates, of 0.5 to 10 and 1 to 5 times that, for 20 to 150 counts, under gamma
    priors. An allocation matters only by its size and sum, and those of each are counted.
    """
    points, weights, rate = count(rng, 20, 150), Weights.draw(rng, 2), span(rng, 0.5, 10)
    share = rng.uniform(0.1, 0.9)
    y = rng.poisson(rng.choice([rate, rate * span(rng, 1, 5)], points, p=[share, 1 - share]))
    shape, scale = span(rng, 0.5, 3), rate * span(rng, 1, 30)
    ways = np.zeros((points + 1, y.sum() + 1))
    ways[0, 0] = 1
    for value in y:
        ways[1:, value:] += ways[:-1, : ways.shape[1] - value].copy()
    n, total = np.nonzero(ways)
    constant = special.gammaln(y + 1).sum()

    def factor(k: int, n: Array, total: Array) -> Array:
        integral = special.gammaln(shape + total) - (shape + total) * np.log(n + 1 / scale)
        prior = special.gammaln(shape) + shape * np.log(scale)
        return integral - prior + weights.log_factor(k, n, points)

    values, repeats = np.unique(y, return_counts=True)

    def log_likelihood(p: Parameters) -> Array:
        rates = stacked(p, "m", 2).T[..., None]
        return weights.log_likelihood(p, special.xlogy(values, rates) - rates) @ repeats - constant

    terms = np.log(ways[n, total]) + factor(0, n, total) + factor(1, points - n, y.sum() - total)
    words, build = _with_known_shape(
        rng, y, weights, stats.gamma(shape, scale=scale), log_likelihood
    )
    return Draft(f"2 Poissons, {words}", build, Truth(float(log_sum_exp(terms)) - constant))


def _clusters(rng: Generator) -> Draft:
    """2 to 5 normals of known width, 14 to 50 widths apart, with 4 to 20 points each. The means'
    prior is 1 to 10 times the furthest. Only relabellings of the true allocation count.
    """
    size, unit = pick(rng, 2, 3, 4, 5), span(rng, 1e-3, 1e3)
    weights, means = Weights.draw(rng, size), np.cumsum([span(rng, 14, 50) for _ in range(size)])
    means -= means.mean()
    ratio, sizes = np.abs(means).max() * span(rng, 1, 10), rng.integers(4, 21, size)
    labels = rng.permutation(np.repeat(np.arange(size), sizes))
    y = unit * rng.normal(means[labels])
    members = (labels == np.arange(size)[:, None]).astype(int)
    chances = [
        sum(weights.log_factor(k, n, len(y)) for k, n in enumerate(order))
        for order in permutations(sizes)
    ]
    log_z = _normal_marginal(members, y, ratio, unit).sum() + log_sum_exp(np.array(chances))
    words, build = _normals(rng, y, weights, ratio, unit)
    return Draft(f"{size} clusters, {words}", build, Truth(log_z, 1e-5))
