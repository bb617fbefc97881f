"""The priors that people put on a standard deviation."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.random import Generator
from scipy import stats

from benchmarks.generated.base import Truth, pick, span
from benchmarks.generated.quadrature import adaptive
from runners.arrays import Array


@dataclass(frozen=True)
class ScalePrior:
    """A prior on sd ** `power`: on the deviation itself, the variance or the precision."""

    name: str
    prior: Any
    power: int
    typical: float

    def sd(self, parameter: Array) -> Array:
        return parameter ** (1 / self.power)

    def log_density(self, log_sd: Array) -> Array:
        """Of ln sd."""
        u = self.power * log_sd
        return self.prior.logpdf(np.exp(u)) + u + np.log(abs(self.power))

    def edges(self, cells: int) -> Array:
        """In ln sd: over the support, within e²⁵ of the typical value."""
        ends = np.sort(np.log(self.prior.support()) / self.power)
        low, high = ends.clip(np.log(self.typical) - 25, np.log(self.typical) + 25)
        return np.linspace(low, high, cells + 1)

    def integrate(self, log_f: Callable[[Array], Array], fineness: int) -> Truth:
        """The prior mean of exp(log_f(sd)). `log_f` gets a column."""
        return adaptive(
            lambda u: log_f(np.exp(u)[:, None]) + self.log_density(u), [self.edges(50)], fineness
        )


def scale_prior(rng: Generator, typical: float, unbounded: bool = False) -> ScalePrior:
    """Half-Cauchy, half-normal or exponential, 0.5 to 100 times wider than `typical`; log-normal;
    Gamma(ε, ε) on the precision with ε from 0.001 to 1; inverse gamma on the variance; and unless
    `unbounded`, uniform up to 3 to 1,000 times `typical`, or log-uniform over 1 to 8 decades.
    """
    wide, small = typical * span(rng, 0.5, 100), pick(rng, 0.001, 0.01, 0.1, 1.0)
    low, high = typical / span(rng, 3, 1e5), typical * span(rng, 3, 1000)
    name, prior, power = pick(
        rng,
        *[
            ("half-Cauchy", stats.halfcauchy(0, wide), 1),
            ("half-normal", stats.halfnorm(0, wide), 1),
            ("exponential", stats.expon(0, wide), 1),
            ("log-normal", stats.lognorm(rng.uniform(1, 3), scale=wide / 5), 1),
            (f"Gamma({small:g})", stats.gamma(small, scale=1 / (small * typical**2)), -2),
            ("inverse gamma", stats.invgamma(rng.uniform(0.5, 3), scale=typical**2), 2),
            ("uniform", stats.uniform(0, high), 1),
            ("log-uniform", stats.loguniform(low, high), 1),
        ][: 6 if unbounded else 8],
    )
    return ScalePrior(name, prior, power, typical)
