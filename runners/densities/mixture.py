"""Mixtures of Student's t distributions: the reference density, and each rung's proposal."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.special import gammaln

from runners.arrays import Array, log_sum_exp
from runners.densities.folding import Folding
from runners.densities.warp import Warp


@dataclass(frozen=True)
class Mixture:
    """One mixture of k components in d dimensions for each of K rungs.

    Attributes:
        log_weights: (K, k).
        means: (K, k, d).
        factors: (K, k, d, d), the Cholesky factors of the scale matrices.
        warp, folding: lead to the straightened coordinates u, in which the components lie.
    """

    log_weights: Array
    means: Array
    factors: Array
    warp: Warp
    folding: Folding

    @classmethod
    def of(
        cls,
        weights: Array,
        means: Array,
        factors: Array,
        warp: Warp | None = None,
        folding: Folding | None = None,
    ) -> "Mixture":
        """The mixture of one rung; the arrays lack the first axis."""
        warp, folding = warp or Warp.identity(means.shape[1]), folding or Folding()
        return cls(np.log(weights / weights.sum())[None], means[None], factors[None], warp, folding)

    @classmethod
    def stack(cls, mixtures: Sequence["Mixture"]) -> "Mixture":
        """Single mixtures as the rungs of one, padded with components of no weight."""
        size = max(mixture.size for mixture in mixtures)
        rows = []
        for mixture in mixtures:
            index, warp = np.arange(size).clip(max=mixture.size - 1), mixture.warp
            padding = np.where(np.arange(size) < mixture.size, 0, -np.inf)
            components = mixture.log_weights[:, index] + padding, mixture.means[:, index]
            rows.append(
                (
                    *components,
                    mixture.factors[:, index],
                    warp.moments,
                    warp.mixing,
                    warp.shifts,
                    warp.log_scales,
                )
            )
        log_weights, means, factors, *trends = map(np.concatenate, zip(*rows, strict=True))
        warp = Warp(mixtures[0].warp.drivers, *trends)
        return cls(log_weights, means, factors, warp, mixtures[0].folding)

    def plus(self, weights: Array, means: Array, factors: Array) -> "Mixture":
        """This single mixture with more components, of the given weights against its own 1."""
        return Mixture.of(
            np.append(np.exp(self.log_weights[0]), weights),
            np.concatenate([self.means[0], means]),
            np.concatenate([self.factors[0], factors]),
            self.warp,
            self.folding,
        )

    def evened(self, share: float) -> "Mixture":
        """With that share of the weight spread equally over the components."""
        weights = (1 - share) * np.exp(self.log_weights) + share / self.size
        return replace(self, log_weights=np.log(weights))

    @property
    def size(self) -> int:
        return self.means.shape[1]

    @property
    def dimension(self) -> int:
        return self.means.shape[2]

    @property
    def freedom(self) -> float:
        """Degrees of freedom. Tails as heavy in many dimensions as in few would waste draws."""
        return 6.0 + self.dimension

    @property
    def covariances(self) -> Array:
        return self.factors @ self.factors.swapaxes(-1, -2)

    def straighten(self, z: Array) -> tuple[Array, Array]:
        """u at points z, (K, n, d), and ln of the density of z over that of u, (K, n)."""
        u, log_jacobian = self.warp.straighten(self.folding.fold(z))
        return u, log_jacobian + self.folding.log_share(z)

    def bend(self, u: Array, rng: np.random.Generator) -> Array:
        """Points that straighten to u. Some may be void: see `Folding.unfold`."""
        return self.folding.unfold(self.warp.bend(u), rng)

    def distances(self, u: Array) -> Array:
        """Squared Mahalanobis distances, (K, k, n), of straightened points (K, n, d)."""
        rungs, count, dimension = u.shape
        lifted = np.concatenate([u.swapaxes(1, 2), np.ones((rungs, 1, count))], axis=1)
        white = (self._whitening @ lifted).reshape(rungs, self.size, dimension, count)
        return np.einsum("rkdn,rkdn->rkn", white, white)

    def log_terms(self, distances: Array) -> Array:
        """ln (weight × density) of each component, (K, k, n)."""
        exponent = (self.freedom + self.dimension) / 2
        return self._log_heights[..., None] - exponent * np.log(1 + distances / self.freedom)

    def log_density(self, z: Array) -> Array:
        """(K, n), at points (K, n, d)."""
        step = max(2**16 // (self.size * self.dimension), 256)  # Stay near the cache.
        parts = [np.empty((len(z), 0))]
        for start in range(0, z.shape[1], step):
            u, log_jacobian = self.straighten(z[:, start : start + step])
            parts.append(log_sum_exp(self.log_terms(self.distances(u)), axis=1) + log_jacobian)
        return np.concatenate(parts, axis=1)

    def sample(self, count: int, rng: np.random.Generator) -> Array:
        """(K, count, d) independent draws."""
        components = choose(self.log_weights[..., None], (len(self.means), count), rng)
        spread = np.sqrt(self.freedom / rng.chisquare(self.freedom, components.shape))
        noise = spread[..., None] * self.noise(components, rng)
        return self.bend(self.centres(components) + noise, rng)

    def centres(self, components: Array) -> Array:
        """The means, (K, n, d), of the components numbered (K, n)."""
        return self.means[np.arange(len(components))[:, None], components]

    def noise(self, components: Array, rng: np.random.Generator) -> Array:
        """Normal draws, (K, n, d), with the scale matrices of the components numbered (K, n)."""
        rungs, count = components.shape
        noise = rng.standard_normal((rungs, count, self.dimension))
        if rungs > 1:
            factors = self.factors[np.arange(rungs)[:, None], components]
            return np.einsum("rnij,rnj->rni", factors, noise)
        for component, factor in enumerate(self.factors[0]):  # Many draws: copy no factors.
            chosen = np.flatnonzero(components[0] == component)
            noise[0, chosen] = noise[0, chosen] @ factor.T
        return noise

    @cached_property
    def _whitening(self) -> Array:
        inverse = np.linalg.inv(self.factors)
        affine = np.concatenate([inverse, -inverse @ self.means[..., None]], axis=-1)
        return affine.reshape(len(affine), -1, self.dimension + 1)

    @cached_property
    def _log_heights(self) -> Array:
        freedom, half = self.freedom, self.dimension / 2
        constant = (
            gammaln(freedom / 2 + half) - gammaln(freedom / 2) - half * np.log(freedom * np.pi)
        )
        log_volumes = np.log(np.diagonal(self.factors, axis1=-2, axis2=-1)).sum(axis=-1)
        return self.log_weights + constant - log_volumes


def choose(log_odds: Array, shape: tuple[int, ...], rng: np.random.Generator) -> Array:
    """Component numbers of the given shape (K, n), drawn with odds (K, k, n or 1)."""
    cumulative = np.cumsum(np.exp(log_odds - log_odds.max(axis=1, keepdims=True)), axis=1)
    return (cumulative < rng.random(shape)[:, None] * cumulative[:, -1:]).sum(axis=1)
