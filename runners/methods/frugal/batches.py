"""Independent draws from blends of reference densities, and their importance weights."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from runners.arrays import Array, log_standard_normal, log_sum_exp, normalised
from runners.densities.mixture import Mixture
from runners.run import Run
from runners.tempering.reference import THIN

CANDIDATES = 8  # For each draw. They cost no calls.


@dataclass(frozen=True)
class Batch:
    """Draws from the first few references, in these `shares`. A void one is NaN, with L = 0."""

    shares: Array
    z: Array
    log_likelihood: Array

    def joined(self, more: "Batch") -> "Batch":
        values = np.append(self.log_likelihood, more.log_likelihood)
        return Batch(self.shares, np.vstack([self.z, more.z]), values)


@dataclass(frozen=True)
class Pooled:
    """The n draws of positive likelihood from some batches, weighted against all their references.

    This is adaptive multiple importance sampling (Cornuet et al. 2012).

    Attributes:
        log_ratios: (references, n), ln of prior × L over each reference.
        log_weights: (n,). Their sum estimates Z.
    """

    z: Array
    log_likelihood: Array
    log_ratios: Array
    log_weights: Array

    @classmethod
    def of(cls, references: Sequence[Mixture], batches: Sequence[Batch]) -> "Pooled":
        log_likelihood = np.concatenate([batch.log_likelihood for batch in batches])
        possible = np.isfinite(log_likelihood)
        z, log_likelihood = np.vstack([b.z for b in batches])[possible], log_likelihood[possible]
        log_ratios = log_ratios_at(references, z, log_likelihood)
        counts = sum(
            len(b.z) * np.pad(b.shares, (0, len(references) - len(b.shares))) for b in batches
        )
        return cls(z, log_likelihood, log_ratios, blended(log_ratios, np.asarray(counts)))

    @property
    def log_z(self) -> float:
        """Before a constrained prior is normalised."""
        return float(log_sum_exp(np.append(self.log_weights, -np.inf)))

    def inefficiency(self, shares: Array) -> float:
        """The χ² divergence of the posterior from a blend: the variance of one draw's weight."""
        if len(self.z) < 2:
            return np.inf
        return max(float(normalised(self.log_weights) @ self._ratios(shares)) - 1, 0.01)

    def neglected(self, shares: Array) -> float:
        """The share of Z in excess of `THIN` times the blend's density."""
        if len(self.z) < 2:
            return 1.0
        return float(normalised(self.log_weights) @ (1 - THIN / self._ratios(shares)).clip(min=0))

    def _ratios(self, shares: Array) -> Array:
        return np.exp((blended(self.log_ratios, shares) - self.log_z).clip(-100, 10))

    def best_shares(self) -> Array:
        """Of the least variance, by a fixed-point iteration (Douc et al. 2007)."""
        shares = np.full(len(self.log_ratios), 1 / len(self.log_ratios))
        for _ in range(20 * bool(len(self.z))):
            log_ratios = blended(self.log_ratios, shares)
            gains = np.exp(log_ratios - self.log_ratios) @ normalised(self.log_weights + log_ratios)
            shares = shares * gains**0.5 + 1e-6
            shares /= shares.sum()
        return shares


def draw(run: Run, references: Sequence[Mixture], shares: Array, size: int, fit: Mixture) -> Batch:
    """Stratified by the weights that they would have if the `fit` were the posterior.

    Each is still a draw from the blend. They come in the order of their strata.
    """
    counts = run.rng.multinomial(CANDIDATES * size, shares)
    pairs = zip(references, counts, strict=True)
    z = np.vstack([reference.sample(count, run.rng)[0] for reference, count in pairs if count])
    with np.errstate(invalid="ignore"):  # At void draws
        ratios = blended(log_ratios_at(references, z, fit.log_density(z[None])[0]), shares)
        order = np.argsort(ratios - log_standard_normal(z))
    z = z[order[CANDIDATES * np.arange(size) + run.rng.integers(CANDIDATES, size=size)]]
    return Batch(shares, z, run.evaluator.log_likelihood(z))


def log_ratios_at(references: Sequence[Mixture], z: Array, log_likelihood: Array) -> Array:
    densities = np.array([reference.log_density(z[None])[0] for reference in references])
    return log_likelihood + log_standard_normal(z) - densities


def blended(log_ratios: Array, shares: Array) -> Array:
    """ln of prior × L over the sum of the references, with these weights."""
    with np.errstate(divide="ignore"):
        return -log_sum_exp(np.log(shares)[:, None] - log_ratios, axis=0)
